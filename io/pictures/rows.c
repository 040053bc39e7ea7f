/* The rows to draw: those that a GP keeps, and those of --data. */
#include "io/pictures/studio.h"

#include "cli/points.h"
#include "common/memory.h"
#include "common/names.h"

#include <math.h>

/* SIZE_MAX if there is none. */
static size_t column_of(const table_reader *data, const char *name) {
    return name != NULL ? bf_match_column(data->layout.names, data->layout.column_count, name).index
                        : SIZE_MAX;
}

static bf_status want_columns(const subject *m, table_reader *data, bool *wanted) {
    static const char *const ROLES[] = {"target", "count_column"};
    size_t count = data->layout.column_count;
    bool *used = NULL;
    BF_TRY(BF_NEW(m->st->arena, used, count, m->st->error));
    BF_TRY(bf_model_columns_used(m->model, data->header, used, m->st->error));
    for (size_t j = 0; j < count; j++) {
        wanted[j] |= used[j];
    }
    for (size_t k = 0; k < BF_LENGTH(ROLES); k++) {
        size_t column = column_of(data, bf_model_column(m->model, ROLES[k]));
        if (column != SIZE_MAX) {
            wanted[column] = true;
        }
    }
    return BF_OK;
}

bf_status read_data(studio *st, table_reader *data, const bf_table **table) {
    bool *wanted = NULL;
    BF_TRY(BF_NEW(st->arena, wanted, data->layout.column_count, st->error));
    for (size_t i = 0; i < st->count; i++) {
        BF_TRY(want_columns(&st->subjects[i], data, wanted));
    }
    return reader_rest(data, wanted, table, st->error);
}

static bf_status remove_offset(const subject *m, const double *offsets, row_set *rows) {
    double *shown = NULL;
    rows->shown = rows->target;
    if (offsets == NULL) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(m->st->arena, shown, rows->count, m->st->error));
    for (size_t i = 0; i < rows->count; i++) {
        shown[i] = m->is_log ? rows->target[i] * exp(-offsets[i]) : rows->target[i] - offsets[i];
    }
    rows->shown = shown;
    return BF_OK;
}

static bf_status take_own_rows(const subject *m, row_set *rows) {
    studio *st = m->st;
    size_t count = bf_model_kept_row_count(m->model);
    size_t width = m->input_count;
    double *cells = NULL;
    *rows = (row_set){.label = "data", .count = count};
    BF_TRY(bf_require_memory((double)count * (double)(2 * width + 12), st->error,
                             "drawing %zu rows", count));
    BF_TRY(BF_NEW(st->arena, cells, count * (2 * width + 4), st->error));
    BF_TRY(BF_NEW(st->arena, rows->inputs, width, st->error));
    double *roles = cells + count * width;
    double *by_row = roles + 4 * count;
    bf_model_kept_rows(m->model, by_row, roles, roles + count, roles + 2 * count,
                       roles + 3 * count);
    for (size_t d = 0; d < width; d++) {
        rows->inputs[d] = cells + d * count;
        for (size_t i = 0; i < count; i++) {
            cells[d * count + i] = by_row[i * width + d];
        }
    }
    rows->target = roles;
    rows->noise = bf_model_column(m->model, "noise_column") != NULL ? roles + 2 * count : NULL;
    rows->counts = roles + 3 * count;
    return remove_offset(m, bf_model_column(m->model, "offset") != NULL ? roles + count : NULL,
                         rows);
}

static const double *values_of(const table_reader *data, const char *name) {
    size_t column = column_of(data, name);
    return column != SIZE_MAX ? reader_values(data, column) : NULL;
}

/* From the file's numbering of the levels to the model's. */
static bf_status translate_levels(const subject *m, size_t input, const table_reader *data,
                                  const double **values) {
    studio *st = m->st;
    const char *name = bf_model_input_name(m->model, input);
    const bf_dictionary *levels = &data->formats[column_of(data, name)].levels;
    double *indices = NULL;
    double *translated = NULL;
    BF_TRY(BF_NEW(st->arena, indices, levels->count, st->error));
    BF_TRY(BF_NEW(st->arena, translated, data->stream.count, st->error));
    const char *level = NULL;
    for (size_t k = 0; (level = bf_model_input_level(m->model, input, k)) != NULL; k++) {
        size_t found = bf_dictionary_find(levels, level, strlen(level));
        if (found != SIZE_MAX) {
            indices[found] = (double)k + 1;
        }
    }
    for (size_t i = 0; i < data->stream.count; i++) {
        double value = (*values)[i];
        double index = value >= 0 && value < (double)levels->count ? indices[(size_t)value] : 0;
        translated[i] = index > 0 ? index - 1 : NAN;
    }
    *values = translated;
    return BF_OK;
}

static bf_status take_given_rows(const subject *m, const table_reader *data, row_set *rows) {
    rows->count = data->stream.count;
    rows->lines = data->stream.lines;
    rows->target = values_of(data, bf_model_column(m->model, "target"));
    rows->noise = values_of(data, bf_model_column(m->model, "noise_column"));
    rows->counts = values_of(data, bf_model_column(m->model, "count_column"));
    BF_TRY(BF_NEW(m->st->arena, rows->inputs, m->input_count, m->st->error));
    for (size_t d = 0; d < m->input_count; d++) {
        const char *name = bf_model_input_name(m->model, d);
        rows->inputs[d] = values_of(data, name);
        if (rows->inputs[d] == NULL) {
            return BF_FAIL(m->st->error, BF_ERROR_DATA, "there is no column '%.100s' to draw",
                           name);
        }
        if (bf_model_input_type(m->model, d) == BF_COLUMN_CATEGORY) {
            BF_TRY(translate_levels(m, d, data, &rows->inputs[d]));
        }
    }
    if (rows->target == NULL) {
        return BF_FAIL(m->st->error, BF_ERROR_DATA, "there is no column '%.100s' to draw",
                       bf_model_column(m->model, "target"));
    }
    return remove_offset(m, values_of(data, bf_model_column(m->model, "offset")), rows);
}

bf_status subject_take_rows(subject *m, const table_reader *data, const bf_table *table) {
    bool are_training = false;
    size_t known = 0;
    BF_TRY(m->is_gp ? take_own_rows(m, &m->training) : BF_OK);
    if (data == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_model_was_fitted_to(m->model, table, &are_training, &known, m->st->error));
    if (m->is_gp && (are_training || known == data->stream.count)) {
        return BF_OK;
    }
    row_set *rows = are_training ? &m->training : &m->others;
    const char *slash = strrchr(data->label, '/');
    *rows = (row_set){.label = are_training    ? "data"
                               : slash != NULL ? slash + 1
                                               : data->label,
                      .known = known,
                      .table = table};
    return take_given_rows(m, data, rows);
}
