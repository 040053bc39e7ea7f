/* sample: draws from a saved model, or from a prior that the options describe. */
#include "cli/points.h"

#include "common/memory.h"
#include "common/spelling.h"
#include "io/numbers.h"
#include "io/tables/writer.h"

typedef struct {
    session *s;
    const bf_model *model;
    table_reader *reader; /* NULL if only weights are drawn and no points were given */
    const bf_table *points;
    size_t draws;
    FILE *out;
} sampling;

static bf_status make_prior(sampling *job) {
    session *s = job->s;
    bool *used = NULL;
    if (s->arguments.operand_count > 1) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "--basis and --kernel stand in place of MODEL; give one or the other");
    }
    BF_TRY(open_points(s, s->arguments.operands[0], NULL, &job->reader));
    BF_TRY(BF_NEW(&s->arena, used, job->reader->layout.column_count, s->error));
    bf_model **model = session_new_model(s);
    bf_status status =
        bf_expression_columns_used(NULL, job->reader->header, s->options, used, s->error);
    if (status == BF_OK) {
        status = reader_rest(job->reader, used, &job->points, s->error);
    }
    if (status == BF_OK) {
        status = bf_prior_model(job->points, s->options, model, s->error);
    }
    job->model = *model;
    return session_name_file(s, job->reader, status);
}

static bf_status load_model(sampling *job) {
    session *s = job->s;
    for (size_t i = 0; i < s->arguments.option_count; i++) {
        const option *given = &s->arguments.options[i].which;
        if (share_a_word(given->groups, "prior")) {
            return BF_FAIL(
                s->error, BF_ERROR_USAGE,
                "%s describes a prior, so it goes with --basis or --kernel and not with a model",
                bf_flag_of(given->name).text);
        }
    }
    if (s->arguments.operand_count == 0) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "sample needs a model, or --basis or --kernel");
    }
    BF_TRY(session_load(s, s->arguments.operands[0], &job->model));
    const char *path = s->arguments.operands[1];
    if (session_value(s, "weights") != NULL && path == NULL && !has_generated_points(s)) {
        return BF_OK;
    }
    bool *used = NULL;
    BF_TRY(open_points(s, path, job->model, &job->reader));
    BF_TRY(find_used_columns(s, job->model, job->reader, session_value(s, "noisy") != NULL, &used));
    return session_name_file(s, job->reader,
                             reader_rest(job->reader, used, &job->points, s->error));
}

/* Allocates the draws, and makes their columns' names. */
static bf_status allocate(const sampling *job, size_t rows, double **values, const char ***names) {
    session *s = job->s;
    char *text = NULL;
    BF_TRY(bf_require_memory(((double)rows + 5) * (double)job->draws, s->error,
                             "making %zu draws of %zu values", job->draws, rows));
    BF_TRY(BF_NEW(&s->arena, *values, rows * job->draws, s->error));
    BF_TRY(BF_NEW(&s->arena, *names, job->draws, s->error));
    BF_TRY(BF_NEW(&s->arena, text, job->draws * NUMBER_SIZE, s->error));
    for (size_t k = 0; k < job->draws; k++, text += NUMBER_SIZE) {
        snprintf(text, NUMBER_SIZE, "draw_%zu", k + 1);
        (*names)[k] = text;
    }
    return BF_OK;
}

static bf_status write_weights(const sampling *job, const char *prefix) {
    session *s = job->s;
    size_t count = bf_model_coefficient_count(job->model);
    double *values = NULL;
    const char **names = NULL;
    if (count == 0) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "--weights needs a basis or an intercept, and this model has neither");
    }
    BF_TRY(allocate(job, count, &values, &names));
    BF_TRY(bf_sample_weights(job->model, s->options, job->draws, values, s->error));
    table_layout labels = {.names = (const char *[]){"name"}, .column_count = 1};
    BF_TRY(write_header(job->out, &labels, prefix, names, job->draws, s->error));
    for (size_t k = 0; k < count; k++) {
        BF_TRY(write_text(job->out, bf_model_coefficient_name(job->model, k), s->error));
        write_numbers(job->out, false, values + k * job->draws, job->draws, 1);
    }
    return BF_OK;
}

static bf_status write_functions(const sampling *job, const char *prefix) {
    session *s = job->s;
    size_t rows = job->reader->stream.count;
    double *values = NULL;
    const char **names = NULL;
    BF_TRY(allocate(job, rows, &values, &names));
    BF_TRY(bf_sample(job->model, job->points, s->options, job->draws, values, s->error));
    BF_TRY(write_header(job->out, &job->reader->layout, prefix, names, job->draws, s->error));
    BF_TRY(write_rows(job->out, job->reader, (row_results){values, job->draws, job->draws, 1},
                      s->error));
    unseen_levels unseen = {0};
    BF_TRY(count_unseen(s, job->model, job->reader, job->points, &unseen));
    session_warn_of_reading(s, job->reader);
    warn_of_unseen(s, &unseen);
    warn_of_missing_inputs(s, count_missing(values, rows, job->draws));
    return BF_OK;
}

bf_status run_sample(session *s) {
    sampling job = {.s = s};
    bool is_prior = session_value(s, "basis") != NULL || session_value(s, "kernel") != NULL;
    const char *prefix = session_value(s, "prefix") != NULL ? session_value(s, "prefix") : "";
    BF_TRY(arguments_count(&s->arguments, "draws", 1, &job.draws, s->error));
    if (is_prior) {
        BF_TRY(make_prior(&job));
    } else {
        BF_TRY(load_model(&job));
    }
    BF_TRY(session_write(s, "output", 0, &job.out));
    if (job.reader == NULL || session_value(s, "weights") != NULL) {
        return write_weights(&job, prefix);
    }
    return session_name_file(s, job.reader, write_functions(&job, prefix));
}
