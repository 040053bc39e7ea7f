#include "cli/points.h"

#include "common/names.h"

#include <math.h>

/* The roles that an observation needs but a point may lack, and what then happens. */
static const char *const OPTIONAL_ROLES[][2] = {
    {"noise_column", "only the common noise is included"},
    {"exposure", "each point has an exposure of 1"},
    {"trials", "each point is one trial"}};

bool has_generated_points(const session *s) {
    return session_value(s, "at") != NULL || session_value(s, "grid") != NULL ||
           session_value(s, "ahead") != NULL;
}

bf_status open_points(session *s, const char *path, const bf_model *model, table_reader **reader) {
    BF_TRY(io_options_check_step(s->io_options, s->error));
    if (path != NULL && model != NULL && session_value(s, "ahead") != NULL &&
        bf_model_input_count(model) > 1) {
        return generate_points(s, path, model, reader);
    }
    if ((path != NULL) == has_generated_points(s)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "give the points %s as a file or with --at%s",
                       path != NULL ? "in one way only:" : "either",
                       model != NULL ? ", --grid or --ahead" : " or --grid");
    }
    return path != NULL ? session_read_points(s, path, model, reader)
                        : generate_points(s, NULL, model, reader);
}

bf_status find_used_columns(session *s, const bf_model *model, const table_reader *reader,
                            bool wants_noise, bool **used) {
    BF_TRY(BF_NEW(&s->arena, *used, reader->layout.column_count, s->error));
    BF_TRY(session_name_file(s, reader,
                             bf_model_columns_used(model, reader->header, *used, s->error)));
    for (size_t k = 0; wants_noise && k < BF_LENGTH(OPTIONAL_ROLES); k++) {
        const char *name = bf_model_column(model, OPTIONAL_ROLES[k][0]);
        if (name != NULL &&
            bf_match_column(reader->layout.names, reader->layout.column_count, name).index ==
                SIZE_MAX) {
            session_warn(s, "there is no column '%s', so %s", name, OPTIONAL_ROLES[k][1]);
        }
    }
    return BF_OK;
}

size_t count_missing(const double *results, size_t rows, size_t stride) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        count += isnan(results[i * stride]) != 0;
    }
    return count;
}

void warn_of_missing_inputs(const session *s, size_t count) {
    if (count > 0) {
        session_warn(s, "%zu %s a missing value, so %s results are empty", count,
                     count == 1 ? "row has" : "rows have", count == 1 ? "its" : "their");
    }
}

/* Returns whether the model has a category or a group, without which no level can be new. */
static bool has_category(const bf_model *model) {
    bool found = bf_model_group(model, 0) != NULL;
    for (size_t d = 0; d < bf_model_input_count(model); d++) {
        found |= bf_model_input_type(model, d) == BF_COLUMN_CATEGORY;
    }
    return found;
}

static void describe_unseen(const table_reader *reader, size_t row, const char *input,
                            unseen_levels *unseen) {
    const table_layout *layout = &reader->layout;
    size_t column = bf_match_column(layout->names, layout->column_count, input).index;
    text_span level =
        nth_cell(&reader->stream.syntax, reader->stream.records[row], layout->margin + column).text;
    bf_set_message(&unseen->first, "'%.*s' in column '%.80s'", (int)bf_min(span_length(level), 60),
                   level.start, input);
}

bf_status count_unseen(session *s, const bf_model *model, const table_reader *reader,
                       const bf_table *batch, unseen_levels *unseen) {
    size_t rows = reader->stream.count;
    if (!has_category(model)) {
        return BF_OK;
    }
    if (rows >= unseen->room) {
        unseen->room = 2 * rows + 1;
        BF_TRY(BF_NEW(&s->arena, unseen->inputs, unseen->room, s->error));
    }
    BF_TRY(
        bf_predict(model, batch, NULL, 1, (const char *[]){"unseen"}, &unseen->inputs, s->error));
    for (size_t row = 0; row < rows; row++) {
        if (unseen->inputs[row] > 0 && unseen->count++ == 0) {
            size_t index = (size_t)unseen->inputs[row] - 1;
            size_t inputs = bf_model_input_count(model);
            unseen->is_group = index >= inputs;
            describe_unseen(reader, row,
                            unseen->is_group ? bf_model_group(model, index - inputs)
                                             : bf_model_input_name(model, index),
                            unseen);
        }
    }
    return BF_OK;
}

void warn_of_unseen(const session *s, const unseen_levels *unseen) {
    if (unseen->count > 0) {
        session_warn(
            s,
            "%zu %s a level that the model has not seen (%s%s), which gets %s and a wider interval",
            unseen->count, unseen->count == 1 ? "row has" : "rows have",
            unseen->count == 1 ? "" : "first ", unseen->first.message,
            unseen->is_group ? "the population's curve" : "the average of the known levels");
    }
}
