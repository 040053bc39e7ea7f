/* The rows to draw: those that a GP keeps, and those of --data. */
#include "io/pictures/context.h"

#include "common/dictionary.h"
#include "common/memory.h"
#include "common/names.h"
#include "io/open_file.h"

#include <math.h>

static bf_status remove_offset(const model_view *m, const double *offsets, row_set *rows) {
    double *net_target = NULL;
    rows->net_target = rows->target;
    if (offsets == NULL) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(m->ctx->arena, net_target, rows->count, m->ctx->error));
    for (size_t i = 0; i < rows->count; i++) {
        net_target[i] = shifted_on_scale(m, rows->target[i], -offsets[i]);
    }
    rows->net_target = net_target;
    return BF_OK;
}

static bf_status take_own_rows(const model_view *m, row_set *rows) {
    picture_context *ctx = m->ctx;
    size_t count = bf_model_kept_row_count(m->model);
    size_t width = m->input_count;
    double *cells = NULL;
    *rows = (row_set){.label = "data", .count = count};
    BF_TRY(bf_require_memory((double)count * (double)(2 * width + 12), ctx->error,
                             "drawing %zu rows", count));
    BF_TRY(BF_NEW(ctx->arena, cells, count * (2 * width + 4), ctx->error));
    BF_TRY(BF_NEW(ctx->arena, rows->inputs, width, ctx->error));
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

/* A caller's table, with its names in the form that bf_match_column takes. */
typedef struct {
    picture_context *ctx;
    const bf_table *table;
    const char **names;
} given_table;

/* Returns SIZE_MAX if `name` is NULL, or there is no such column. */
static size_t column_of(const given_table *data, const char *name) {
    size_t count = bf_table_column_count(data->table);
    return name != NULL ? bf_match_column(data->names, count, name).index : SIZE_MAX;
}

/* Gives a column's values without gaps between them, or NULL where column_of finds none. */
static bf_status values_of(const given_table *data, const char *name, const double **values) {
    size_t rows = bf_table_row_count(data->table);
    size_t column = column_of(data, name);
    ptrdiff_t stride = 0;
    const double *first = bf_table_column_values(data->table, column, &stride);
    double *copy = NULL;
    *values = first;
    if (column == SIZE_MAX || (stride == 1 && rows > 0)) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(data->ctx->arena, copy, rows, data->ctx->error));
    for (size_t i = 0; i < rows; i++) {
        copy[i] = first[(ptrdiff_t)i * stride];
    }
    *values = copy;
    return BF_OK;
}

static bf_status require_values(const given_table *data, const char *name, const double **values) {
    BF_TRY(values_of(data, name, values));
    return *values != NULL ? BF_OK
                           : BF_FAIL(data->ctx->error, BF_ERROR_DATA,
                                     "there is no column '%.100s' to draw", name);
}

/* Turns the table's numbering of an input's levels into the model's; a new level becomes NaN. */
static bf_status translate_levels(const model_view *m, size_t input, const given_table *data,
                                  const double **values) {
    picture_context *ctx = m->ctx;
    size_t column = column_of(data, bf_model_input_name(m->model, input));
    size_t rows = bf_table_row_count(data->table);
    bf_dictionary model_levels = {0};
    const char *level = NULL;
    for (size_t k = 0; (level = bf_model_input_level(m->model, input, k)) != NULL; k++) {
        BF_TRY(bf_dictionary_add(&model_levels, level, strlen(level), ctx->arena, &(size_t){0},
                                 ctx->error));
    }
    double *translated = NULL;
    BF_TRY(BF_NEW(ctx->arena, translated, rows, ctx->error));
    for (size_t i = 0; i < rows; i++) {
        double value = (*values)[i];
        bool is_index = value >= 0 && value <= UINT32_MAX;
        level = is_index ? bf_table_column_level(data->table, column, (size_t)value) : NULL;
        size_t found =
            level != NULL ? bf_dictionary_find(&model_levels, level, strlen(level)) : SIZE_MAX;
        translated[i] = found != SIZE_MAX ? (double)found : NAN;
    }
    *values = translated;
    return BF_OK;
}

static bf_status take_given_rows(const model_view *m, row_set *rows) {
    picture_context *ctx = m->ctx;
    given_table data = {ctx, rows->table, NULL};
    const double *offsets = NULL;
    BF_TRY(BF_NEW(ctx->arena, data.names, bf_table_column_count(data.table), ctx->error));
    for (size_t j = 0; j < bf_table_column_count(data.table); j++) {
        data.names[j] = bf_table_column_name(data.table, j);
    }
    rows->count = bf_table_row_count(data.table);
    rows->lines = bf_table_lines(data.table);
    BF_TRY(BF_NEW(ctx->arena, rows->inputs, m->input_count, ctx->error));
    for (size_t d = 0; d < m->input_count; d++) {
        BF_TRY(require_values(&data, bf_model_input_name(m->model, d), &rows->inputs[d]));
        if (bf_model_input_type(m->model, d) == BF_COLUMN_CATEGORY) {
            BF_TRY(translate_levels(m, d, &data, &rows->inputs[d]));
        }
    }
    BF_TRY(require_values(&data, bf_model_column(m->model, "target"), &rows->target));
    BF_TRY(values_of(&data, bf_model_column(m->model, "noise_column"), &rows->noise));
    BF_TRY(values_of(&data, bf_model_column(m->model, "count_column"), &rows->counts));
    BF_TRY(values_of(&data, bf_model_column(m->model, "offset"), &offsets));
    return remove_offset(m, offsets, rows);
}

/* Takes the table as the training rows or as new ones, unless the model keeps all those rows
 * already. */
static bf_status take_table(model_view *m, const bf_table *data, const char *name) {
    bool are_training = false;
    size_t seen_count = 0;
    BF_TRY(bf_model_was_fitted_to(m->model, data, &are_training, &seen_count, m->ctx->error));
    if (bf_model_kept_row_count(m->model) > 0 &&
        (are_training || seen_count == bf_table_row_count(data))) {
        return BF_OK;
    }
    row_set *rows = are_training ? &m->training : &m->new_rows;
    const char *slash = strrchr(name, '/');
    const char *without_folders = slash != NULL ? slash + 1 : name;
    *rows = (row_set){
        .label = are_training ? "data" : without_folders, .seen_count = seen_count, .table = data};
    return take_given_rows(m, rows);
}

bf_status take_rows(model_view *m, const bf_table *data) {
    const char *name = io_option_or_default(m->ctx->options, "data_name");
    if (bf_model_kept_row_count(m->model) > 0) {
        BF_TRY(take_own_rows(m, &m->training));
    }
    return data != NULL ? name_file_in_error(name, take_table(m, data, name), m->ctx->error)
                        : BF_OK;
}
