/* The commands that answer a question with a model: suggest, invert and sensitivity. */
#include "cli/append.h"
#include "cli/result_table.h"

#include "common/names.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Columns at the end of a table of runs: the results, which no file can stand in for. */
enum {
    RUN_RESULTS = 5
};

static bf_status open_picture(session *s, FILE **picture) {
    BF_TRY(open_side_output(s, "picture", picture));
    return *picture != NULL ? bf_options_set(s->options, "curves", "true", s->error) : BF_OK;
}

static bool has_role(const bf_model *model, const char *name, bool takes_target) {
    static const char *const ROLES[] = {"offset", "noise_column", "exposure", "trials", "target"};
    bool found = takes_target && bf_are_same_name(name, "observed");
    for (size_t k = 0; k < BF_LENGTH(ROLES) - !takes_target; k++) {
        const char *own = bf_model_column(model, ROLES[k]);
        found |= own != NULL && bf_are_same_name(name, own);
    }
    for (size_t k = 0; k < bf_model_input_count(model); k++) {
        found |= bf_are_same_name(name, bf_model_input_name(model, k));
    }
    for (size_t k = 0; bf_model_group(model, k) != NULL; k++) {
        found |= bf_are_same_name(name, bf_model_group(model, k));
    }
    return found;
}

/* Reads the columns that the model knows, any of which may be absent; without a model, all. */
static bf_status read_known_columns(session *s, const bf_model *model, bool takes_target,
                                    table_reader *reader, const bf_table **table) {
    const table_layout *layout = &reader->layout;
    bool *wanted = NULL;
    BF_TRY(BF_NEW(&s->arena, wanted, layout->column_count, s->error));
    for (size_t j = 0; j < layout->column_count; j++) {
        wanted[j] = model == NULL || layout->column_count == 1 ||
                    has_role(model, layout->names[j], takes_target);
    }
    BF_TRY(session_name_file(s, reader, reader_rest(reader, wanted, table, s->error)));
    session_warn_of_reading(s, reader);
    return BF_OK;
}

/* A second value would silently take the place of the first. */
static bf_status require_once(session *s, const char *option_name, const char *advice) {
    size_t count = 0;
    for (size_t i = 0; i < s->arguments.option_count; i++) {
        count += strcmp(s->arguments.options[i].which.name, option_name) == 0;
    }
    return count <= 1 ? BF_OK
                      : BF_FAIL(s->error, BF_ERROR_USAGE, "--%s can be given only once; %s",
                                option_name, advice);
}

static bf_status read_runs(session *s, const char *option_name, const bf_model *model,
                           table_reader **reader, const bf_table **table) {
    const char *path = session_value(s, option_name);
    if (path == NULL) {
        return BF_OK;
    }
    BF_TRY(require_once(s, option_name, "put the rows in one file"));
    BF_TRY(session_read(s, path, model, reader));
    return read_known_columns(s, model, false, *reader, table);
}

static bf_status find_sources(session *s, const table_reader *candidates, source_rows *source) {
    size_t count = bf_table_row_count(s->table);
    size_t *rows = NULL;
    BF_TRY(BF_NEW(&s->arena, rows, count, s->error));
    for (size_t i = 0; candidates != NULL && i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "candidate_rows.%zu", i);
        rows[i] = (size_t)bf_summary_number(s->summary, path) - 1;
    }
    *source = (source_rows){candidates, rows, bf_table_column_count(s->table) - RUN_RESULTS};
    return BF_OK;
}

bf_status run_suggest(session *s) {
    const bf_model *model = NULL;
    table_reader *readers[2] = {NULL, NULL};
    const bf_table *candidates = NULL;
    const bf_table *pending = NULL;
    FILE *out = NULL;
    FILE *picture = NULL;
    if (s->arguments.operand_count > 0) {
        BF_TRY(session_load(s, s->arguments.operands[0], &model));
    }
    BF_TRY(read_runs(s, "from", model, &readers[0], &candidates));
    BF_TRY(read_runs(s, "pending", model, &readers[1], &pending));
    BF_TRY(session_write(s, "output", 0, &out));
    BF_TRY(open_picture(s, &picture));
    session_show_progress(s);
    BF_TRY(bf_suggest(model, candidates, pending, s->options, &s->summary, &s->table, s->error));
    progress_clear(&s->progress);
    source_rows source;
    BF_TRY(find_sources(s, readers[0], &source));
    BF_TRY(protect_results(s, source));
    if (session_value(s, "append") != NULL) {
        BF_TRY(append_runs(s, model, source));
    }
    BF_TRY(write_summary_picture(s, picture));
    BF_TRY(write_result_table(s, s->table, source, out));
    return session_print_summary(s, false);
}

/* Makes a table of the numbers in --observed. */
static bf_status list_readings(session *s, const char *list) {
    double *values = NULL;
    size_t count = 0;
    BF_TRY(BF_NEW(&s->arena, values, strlen(list), s->error));
    for (const char *rest = list; rest != NULL; count++) {
        char *end = NULL;
        values[count] = bf_scan_number(rest, &end);
        bool is_number = end != rest && isfinite(values[count]);
        end += strspn(end, " ");
        if (!is_number || (*end != ',' && *end != '\0')) {
            return BF_FAIL(s->error, BF_ERROR_USAGE,
                           "--observed must be numbers separated by commas, not '%.80s'; a file of "
                           "readings follows MODEL",
                           list);
        }
        rest = *end == ',' ? end + 1 : NULL;
    }
    BF_TRY(bf_table_new(count, &s->readings, s->error));
    return bf_table_add_numbers(s->readings, "observed", values, 1, s->error);
}

static bf_status read_readings(session *s, const bf_model *model, table_reader **reader,
                               const bf_table **readings) {
    const char *list = session_value(s, "observed");
    const char *path = s->arguments.operands[1];
    BF_TRY(require_once(s, "observed", "list the readings with commas"));
    if ((list != NULL) == (path != NULL)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "give the readings %s as a file or with --observed",
                       path != NULL ? "in one way only:" : "either");
    }
    if (list != NULL && access(list, F_OK) == 0 &&
        list[strspn(list, "0123456789+-.,eE ")] != '\0') {
        path = list;
    }
    if (path == NULL) {
        BF_TRY(list_readings(s, list));
        *readings = s->readings;
        return BF_OK;
    }
    BF_TRY(session_read_points(s, path, model, reader));
    return read_known_columns(s, model, true, *reader, readings);
}

bf_status run_invert(session *s) {
    const bf_model *model = NULL;
    const bf_table *readings = NULL;
    table_reader *reader = NULL;
    FILE *out = NULL;
    FILE *picture = NULL;
    BF_TRY(session_load(s, s->arguments.operands[0], &model));
    BF_TRY(read_readings(s, model, &reader, &readings));
    BF_TRY(session_write(s, "output", 0, &out));
    BF_TRY(open_picture(s, &picture));
    BF_TRY(session_name_file(
        s, reader, bf_invert(model, readings, s->options, &s->summary, &s->table, s->error)));
    BF_TRY(write_summary_picture(s, picture));
    BF_TRY(write_result_table(s, s->table, (source_rows){reader, NULL, 1}, out));
    return session_print_summary(s, false);
}

bf_status run_sensitivity(session *s) {
    FILE *picture = NULL;
    BF_TRY(session_load_all(s));
    BF_TRY(open_picture(s, &picture));
    session_show_progress(s);
    BF_TRY(bf_sensitivity(s->models[0], s->options, &s->summary, s->error));
    progress_clear(&s->progress);
    BF_TRY(write_summary_picture(s, picture));
    BF_TRY(session_commit(s));
    return session_print_summary(s, true);
}
