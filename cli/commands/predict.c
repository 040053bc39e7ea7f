/* predict: streams the points, unless their covariance needs them all at once. */
#include "cli/cautions.h"
#include "cli/points.h"

#include "common/memory.h"
#include "io/tables/writer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const RESULTS[] = {"mean",      "sd",           "lower",       "upper",
                                      "latent_sd", "latent_lower", "latent_upper"};

static const char *const DIFFERENCES[] = {"difference", "difference_sd", "difference_lower",
                                          "difference_upper", "probability_greater"};

enum {
    MEAN = 0,
    LOWER = 2,
    UPPER = 3,
    LATENT_LOWER = 5
};

typedef struct {
    session *s;
    const bf_model *model;
    table_reader *reader;
    FILE *out;
    text_list names;  /* of the results */
    size_t predicted; /* so many come from bf_predict, and the rest from bf_contrast */
    double **outputs;
    bool has_header;
    double *results;
    size_t room; /* in rows */
    size_t missing;
    size_t skewed; /* rows whose mean is above their interval */
    unseen_levels unseen;
    cautions cautions;
} prediction;

/* Normal noise on a scale such as the log is skewed, and its median is a result of its own. */
static bool is_skewed(const bf_model *model) {
    return *bf_model_scale(model) != '\0' && strcmp(bf_model_family(model), "normal") == 0;
}

static bf_status add_result(prediction *p, text_span name) {
    for (size_t k = 0; k < p->names.count; k++) {
        if (span_equals(name, span_of(p->names.items[k]))) {
            return BF_FAIL(p->s->error, BF_ERROR_DATA, "two results would be called '%.100s'%s",
                           p->names.items[k], *name.start == 'q' ? "" : "; rename an input");
        }
    }
    return list_add(&p->names, name, &p->s->arena, p->s->error);
}

/* Adds "q0.1" for each number of the list, as the user wrote it. */
static bf_status add_quantiles(prediction *p, const char *list) {
    session *s = p->s;
    for (const char *start = list; start != NULL;) {
        start += strspn(start, " ");
        int length = (int)strcspn(start, ", ");
        double probability = bf_scan_number(start, NULL);
        char name[64];
        if (!(probability > 0 && probability < 1) || length + 1 >= (int)sizeof name) {
            return BF_FAIL(s->error, BF_ERROR_USAGE,
                           "--quantiles must lie between 0 and 1, such as 0.1,0.9, not '%.*s'",
                           length < 40 ? length : 40, start);
        }
        snprintf(name, sizeof name, "q%.*s", length, start);
        BF_TRY(add_result(p, span_of(name)));
        start = strchr(start, ',');
        start = start != NULL ? start + 1 : NULL;
    }
    return BF_OK;
}

/* Adds a name, and the same with "_sd". */
static bf_status add_pair(prediction *p, const char *prefix, const char *rest) {
    session *s = p->s;
    size_t size = strlen(prefix) + strlen(rest) + sizeof "_sd";
    char *name = NULL;
    BF_TRY(BF_NEW(&s->arena, name, size, s->error));
    snprintf(name, size, "%s%s_sd", prefix, rest);
    for (text_span text = {name, name + size - sizeof "_sd"}; text.end < name + size;
         text.end += strlen("_sd")) {
        BF_TRY(add_result(p, text));
    }
    return BF_OK;
}

static bf_status list_results(prediction *p) {
    session *s = p->s;
    for (size_t k = 0; k < BF_LENGTH(RESULTS); k++) {
        BF_TRY(list_add(&p->names, span_of(RESULTS[k]), &s->arena, s->error));
    }
    if (is_skewed(p->model) && session_value(s, "averaged") == NULL) {
        BF_TRY(list_add(&p->names, span_of("median"), &s->arena, s->error));
    }
    BF_TRY(add_quantiles(p, session_value(s, "quantiles")));
    if (session_value(s, "above") != NULL || session_value(s, "below") != NULL) {
        BF_TRY(add_result(p, span_of("probability")));
        BF_TRY(add_result(p, span_of("latent_probability")));
    }
    for (size_t k = 0;
         session_value(s, "components") != NULL && k < bf_model_component_count(p->model); k++) {
        char number[32];
        snprintf(number, sizeof number, "%zu", k + 1);
        BF_TRY(add_pair(p, "component_", number));
    }
    size_t before = p->names.count;
    for (size_t d = 0; session_value(s, "gradient") != NULL && d < bf_model_input_count(p->model);
         d++) {
        bool has_slope = bf_model_input_type(p->model, d) != BF_COLUMN_CATEGORY;
        if (has_slope) {
            BF_TRY(add_pair(p, "slope_", bf_model_input_name(p->model, d)));
        }
    }
    if (session_value(s, "gradient") != NULL && p->names.count == before) {
        return BF_FAIL(s->error, BF_ERROR_DATA,
                       "the model has no gradient, since no input is a number or a date");
    }
    p->predicted = p->names.count;
    for (size_t k = 0; session_value(s, "versus") != NULL && k < BF_LENGTH(DIFFERENCES); k++) {
        BF_TRY(add_result(p, span_of(DIFFERENCES[k])));
    }
    return BF_NEW(&s->arena, p->outputs, p->names.count, s->error);
}

/* The header waits for the first results, so that an early failure prints nothing. */
static bf_status write_header_once(prediction *p) {
    const char *prefix = session_value(p->s, "prefix");
    if (p->has_header) {
        return BF_OK;
    }
    p->has_header = true;
    return write_header(p->out, &p->reader->layout, prefix != NULL ? prefix : "", p->names.items,
                        p->names.count, p->s->error);
}

static bf_status predict_batch(prediction *p, const bf_table *batch) {
    session *s = p->s;
    size_t rows = p->reader->stream.count;
    if (rows >= p->room) {
        p->room = rows + rows / 2 + 1;
        BF_TRY(BF_NEW(&s->arena, p->results, p->room * p->names.count, s->error));
    }
    double **outputs = p->outputs;
    for (size_t k = 0; k < p->names.count; k++) {
        outputs[k] = p->results + k * rows;
    }
    BF_TRY(
        bf_predict(p->model, batch, s->options, p->predicted, p->names.items, outputs, s->error));
    if (p->predicted < p->names.count) {
        BF_TRY(bf_contrast(p->model, batch, s->options, p->names.count - p->predicted,
                           p->names.items + p->predicted, outputs + p->predicted, s->error));
    }
    BF_TRY(write_header_once(p));
    BF_TRY(write_rows(p->out, p->reader, (row_results){p->results, p->names.count, 1, rows},
                      s->error));
    BF_TRY(count_unseen(s, p->model, p->reader, batch, &p->unseen));
    BF_TRY(count_cautions(s, p->model, batch, &p->cautions));
    for (size_t i = 0; i < rows; i++) {
        p->skewed += outputs[MEAN][i] > outputs[UPPER][i];
        p->missing += isnan(outputs[MEAN][i]) ||
                      (isnan(outputs[LOWER][i]) && !isnan(outputs[LATENT_LOWER][i]));
    }
    return BF_OK;
}

static bf_status predict_stream(prediction *p, const bool *used) {
    const bf_table *batch = NULL;
    BF_TRY(reader_next(p->reader, used, &batch, p->s->error));
    while (batch != NULL && !ferror(p->out)) {
        BF_TRY(predict_batch(p, batch));
        BF_TRY(reader_next(p->reader, used, &batch, p->s->error));
    }
    return write_header_once(p);
}

static bf_status predict_jointly(prediction *p, const bool *used, FILE *covariance_out) {
    session *s = p->s;
    const bf_table *points = NULL;
    double *covariance = NULL;
    BF_TRY(reader_rest(p->reader, used, &points, s->error));
    size_t rows = p->reader->stream.count;
    BF_TRY(bf_require_memory((double)rows * (double)rows, s->error, "the covariance of %zu points",
                             rows));
    BF_TRY(BF_NEW(&s->arena, covariance, rows * rows, s->error));
    BF_TRY(bf_predict_covariance(p->model, points, s->options, covariance, s->error));
    BF_TRY(predict_batch(p, points));
    write_matrix(covariance_out, covariance, rows, rows);
    return BF_OK;
}

static bf_status predict_average(prediction *p, const bool *used) {
    static const char *const BY_POINT[] = {"quantiles",  "above",    "below",
                                           "components", "gradient", "covariance"};
    session *s = p->s;
    const char *prefix = session_value(s, "prefix");
    const bf_table *points = NULL;
    for (size_t k = 0; k < BF_LENGTH(BY_POINT); k++) {
        if (session_value(s, BY_POINT[k]) != NULL) {
            return BF_FAIL(s->error, BF_ERROR_USAGE, "--%s does not go with --averaged",
                           BY_POINT[k]);
        }
    }
    BF_TRY(reader_rest(p->reader, used, &points, s->error));
    size_t rows = bf_table_row_count(points);
    BF_TRY(BF_NEW(&s->arena, p->results, bf_max(rows, p->names.count), s->error));
    BF_TRY(bf_predict(p->model, points, s->options, 1, RESULTS, &p->results, s->error));
    size_t left_out = count_missing(p->results, rows, 1);
    for (size_t k = 0; k < p->names.count; k++) {
        p->outputs[k] = p->results + k;
    }
    BF_TRY(bf_contrast(p->model, points, s->options, p->names.count, p->names.items, p->outputs,
                       s->error));
    BF_TRY(write_header(p->out, &(table_layout){0}, prefix != NULL ? prefix : "", p->names.items,
                        p->names.count, s->error));
    write_numbers(p->out, true, p->results, p->names.count, 1);
    if (left_out > 0) {
        session_warn(s, "the average leaves out %zu of the rows, for a missing value", left_out);
    }
    BF_TRY(count_unseen(s, p->model, p->reader, points, &p->unseen));
    return count_cautions(s, p->model, points, &p->cautions);
}

bf_status run_predict(session *s) {
    prediction p = {.s = s};
    bool *used = NULL;
    FILE *covariance_out = NULL;
    BF_TRY(session_load(s, s->arguments.operands[0], &p.model));
    BF_TRY(list_results(&p));
    BF_TRY(open_points(s, s->arguments.operands[1], p.model, &p.reader));
    BF_TRY(find_used_columns(s, p.model, p.reader, true, &used));
    BF_TRY(session_write(s, "output", 0, &p.out));
    if (session_value(s, "covariance") != NULL) {
        BF_TRY(session_write(s, "covariance", 0, &covariance_out));
    }
    if (covariance_out == p.out) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--covariance - needs -o for the predictions");
    }
    bf_status status = session_value(s, "averaged") != NULL ? predict_average(&p, used)
                       : covariance_out != NULL ? predict_jointly(&p, used, covariance_out)
                                                : predict_stream(&p, used);
    BF_TRY(session_name_file(s, p.reader, status));
    session_warn_of_reading(s, p.reader);
    warn_of_unseen(s, &p.unseen);
    warn_of_cautions(s, p.model, &p.cautions);
    if (bf_model_level_count(p.model) > 0 && p.missing > 0) {
        session_warn(s,
                     "%zu of the results %s empty, for a missing value or a level whose fit failed",
                     p.missing, p.missing == 1 ? "is" : "are");
    } else {
        warn_of_missing_inputs(s, p.missing);
    }
    if (p.skewed > 0 && is_skewed(p.model)) {
        session_warn(s,
                     "in %zu %s the %s is so uncertain that the mean lies above the interval; use "
                     "the median",
                     p.skewed, p.skewed == 1 ? "row" : "rows", bf_model_scale(p.model));
    }
    return BF_OK;
}
