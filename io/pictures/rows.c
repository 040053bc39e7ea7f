/* The rows to draw: those that a GP keeps, and those of --data. */
#include "io/pictures/context.h"

#include "common/dictionary.h"
#include "common/memory.h"
#include "common/names.h"
#include "io/open_file.h"

#include <math.h>

static bf_status find_net_target(const model_view *m, const double *offsets, row_set *rows) {
    double *net_target = NULL;
    rows->net_target = rows->target;
    if (offsets == NULL && rows->sizes == NULL) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(m->ctx->arena, net_target, rows->count, m->ctx->error));
    for (size_t i = 0; i < rows->count; i++) {
        double value = rows->target[i] / (rows->sizes != NULL ? rows->sizes[i] : 1);
        net_target[i] = offsets != NULL ? shifted_on_scale(m, value, -offsets[i]) : value;
    }
    rows->net_target = net_target;
    return BF_OK;
}

/* Signs the rows whose side is not 0. One at a floor or a ceiling was seen there, and is no limit.
 */
static void mark_limits(const model_view *m, const double *sides, row_set *rows) {
    for (size_t i = 0; sides != NULL && i < rows->count; i++) {
        if (sides[i] < 0 && !(rows->target[i] <= m->family.floor)) {
            rows->signs[i] = SIGN_BELOW;
        } else if (sides[i] > 0 && !(rows->target[i] >= m->family.ceiling)) {
            rows->signs[i] = SIGN_ABOVE;
        }
    }
}

static bf_status take_own_details(const model_view *m, row_set *rows) {
    double *details = NULL;
    bool has_sizes = m->family.size_column != NULL;
    BF_TRY(BF_NEW(m->ctx->arena, rows->signs, rows->count, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, details, rows->count, m->ctx->error));
    bf_model_kept_details(m->model, has_sizes ? details : NULL, has_sizes ? NULL : details);
    rows->sizes = has_sizes ? details : NULL;
    mark_limits(m, has_sizes ? NULL : details, rows);
    return BF_OK;
}

static bf_status take_own_rows(const model_view *m, row_set *rows) {
    picture_context *ctx = m->ctx;
    size_t count = bf_model_kept_row_count(m->model);
    size_t width = m->input_count;
    double *cells = NULL;
    *rows = (row_set){.label = "data", .count = count};
    BF_TRY(bf_require_memory((double)count * (double)(2 * width + 14), ctx->error,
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
    BF_TRY(take_own_details(m, rows));
    return find_net_target(m, bf_model_column(m->model, "offset") != NULL ? roles + count : NULL,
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

/* Returns the word of a category's cell, or NULL if it is missing. */
static const char *level_at(const given_table *data, size_t column, double cell) {
    bool is_index = cell >= 0 && cell <= UINT32_MAX;
    return is_index ? bf_table_column_level(data->table, column, (size_t)cell) : NULL;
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
        level = level_at(data, column, (*values)[i]);
        size_t found =
            level != NULL ? bf_dictionary_find(&model_levels, level, strlen(level)) : SIZE_MAX;
        translated[i] = found != SIZE_MAX ? (double)found : NAN;
    }
    *values = translated;
    return BF_OK;
}

static double class_value(const model_view *m, const char *word) {
    const char *classes[] = {class_text(m, 0), class_text(m, 1)};
    size_t index = bf_match_name(classes, BF_LENGTH(classes), word).index;
    return index != SIZE_MAX ? (double)index : NAN;
}

static double side_value(const model_view *m, const char *word) {
    (void)m;
    return span_is_among(span_of(word), "left|-1", true)
               ? -1
               : span_is_among(span_of(word), "right|true|1", true);
}

/* As values_of, but a column of words gives the number that each stands for. */
static bf_status meanings_of(const model_view *m, const given_table *data, const char *name,
                             double (*meaning)(const model_view *, const char *),
                             const double **values) {
    size_t column = column_of(data, name);
    size_t rows = bf_table_row_count(data->table);
    double *numbers = NULL;
    BF_TRY(values_of(data, name, values));
    if (*values == NULL || bf_table_column_type(data->table, column) != BF_COLUMN_CATEGORY) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(m->ctx->arena, numbers, rows, m->ctx->error));
    for (size_t i = 0; i < rows; i++) {
        const char *word = level_at(data, column, (*values)[i]);
        numbers[i] = word != NULL ? meaning(m, word) : NAN;
    }
    *values = numbers;
    return BF_OK;
}

/* Takes the target, with its sizes and its limits. */
static bf_status take_given_target(const model_view *m, const given_table *data, row_set *rows) {
    const char *target = bf_model_column(m->model, "target");
    const double *sides = NULL;
    BF_TRY(require_values(data, target, &rows->target));
    BF_TRY(meanings_of(m, data, target, class_value, &rows->target));
    BF_TRY(values_of(data, m->family.size_column, &rows->sizes));
    BF_TRY(meanings_of(m, data, bf_model_column(m->model, "censored"), side_value, &sides));
    BF_TRY(BF_NEW(m->ctx->arena, rows->signs, rows->count, m->ctx->error));
    mark_limits(m, sides, rows);
    mark_limits(m, bf_table_column_censoring(data->table, column_of(data, target)), rows);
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
    BF_TRY(take_given_target(m, &data, rows));
    BF_TRY(values_of(&data, bf_model_column(m->model, "noise_column"), &rows->noise));
    BF_TRY(values_of(&data, bf_model_column(m->model, "count_column"), &rows->counts));
    BF_TRY(values_of(&data, bf_model_column(m->model, "offset"), &offsets));
    return find_net_target(m, offsets, rows);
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
