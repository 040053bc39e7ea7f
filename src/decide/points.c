#include "decide/points.h"

#include "frame/complete.h"

#include <math.h>

void bf_default_other_cells(const bf_roles *roles, double *point) {
    const bf_inputs *inputs = &roles->inputs;
    for (size_t k = bf_own_count(inputs); k < bf_cell_count(roles); k++) {
        if (isnan(point[k])) {
            point[k] = k < inputs->count ? bf_unseen_gap(&inputs->items[k])
                                         : bf_neutral_value(roles, (bf_role)(k - inputs->count));
        }
    }
}

/* Gives the table's column for an input or a role, as a category wherever the input is one. */
static bf_status find_column(bf_call *call, const bf_table *table, const bf_input *input,
                             bf_column *column) {
    size_t index = 0;
    BF_TRY(bf_table_find(table, input->name, &index, call->error));
    *column = table->columns[index];
    if (column->type == BF_COLUMN_CATEGORY) {
        BF_TRY(bf_table_check_levels(table, index, call->error));
    } else if (input->type == BF_COLUMN_CATEGORY) {
        BF_TRY(bf_label_numbers(column, table->rows, &call->scratch, call->error));
    }
    if (column->type != input->type) {
        return BF_FAIL(call->error, BF_ERROR_DATA, "column '%.100s' has the type %s, and needs %s",
                       input->name, bf_type_name(column->type), bf_type_name(input->type));
    }
    return BF_OK;
}

/* Reads one cell of every point. A missing one stays as it is, unless `takes_gaps`. */
static bf_status read_cells(bf_call *call, const bf_table *table, const bf_input *input,
                            bool takes_gaps, bf_matrix cells) {
    bf_column column;
    BF_TRY(find_column(call, table, input, &column));
    for (size_t i = 0; i < table->rows; i++) {
        double value = bf_cell(&column, i);
        if (fabs(value) > BF_LARGEST_VALUE) {
            return BF_FAIL(call->error, BF_ERROR_DATA, "%s %zu, column '%.100s': %g is too large",
                           table->lines != NULL ? "line" : "row",
                           table->lines != NULL ? table->lines[i] : i + 1, input->name, value);
        }
        if (input->type == BF_COLUMN_CATEGORY && !isnan(value)) {
            size_t level = bf_match_label(input, column.levels[(size_t)value]);
            value = level != SIZE_MAX ? (double)level : (double)input->levels.count + value;
        }
        if (takes_gaps || !isnan(value)) {
            *bf_at(cells, 0, i) = value;
        }
    }
    return BF_OK;
}

static bool is_read_for_points(const bf_roles *roles, size_t k) {
    size_t first_role = roles->inputs.count;
    return k < bf_first_derived(&roles->inputs) || k == first_role + BF_OFFSET ||
           k == first_role + BF_NOISE ||
           (k == first_role + BF_DETAIL && bf_detail_is_size(roles->detail));
}

bf_status bf_read_points(bf_call *call, const bf_roles *roles, const bf_table *table,
                         const double *base, bf_matrix *points) {
    if (table->next != NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "points must be a table in memory, not a stream");
    }
    BF_TRY(bf_matrix_new(bf_cell_count(roles), table->rows, &call->scratch, points, call->error));
    for (size_t k = 0; k < points->rows; k++) {
        bf_input role = {.name = bf_roles_column(roles, k)};
        bf_matrix_fill(bf_rows_of(*points, k, 1), base[k]);
        if (is_read_for_points(roles, k) && role.name != NULL && bf_table_has(table, role.name)) {
            BF_TRY(read_cells(call, table,
                              k < roles->inputs.count ? &roles->inputs.items[k] : &role,
                              k < bf_own_count(&roles->inputs), bf_rows_of(*points, k, 1)));
        }
    }
    return BF_OK;
}

size_t bf_first_open_input(const bf_roles *roles, const double *point) {
    for (size_t d = 0; d < bf_own_count(&roles->inputs); d++) {
        if (isnan(point[d])) {
            return d;
        }
    }
    return SIZE_MAX;
}

static bool has_log_factor(const bf_basis *basis, size_t input) {
    bool found = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        found |= basis->factors[f].kind == BF_FACTOR_LOG && *basis->factors[f].columns == input;
    }
    return found;
}

double bf_log_origin_of(const bf_model *model, size_t input) {
    const bf_inputs *inputs = &model->roles.inputs;
    size_t form = bf_find_derived(inputs, input, &BF_LOG_TRANSFORM);
    if (form != SIZE_MAX && model->ranges[input].low <= 0) {
        return -inputs->items[form].least; /* which stands in for 0 */
    }
    if (form != SIZE_MAX || has_log_factor(&bf_lead(model)->resolved.basis, input) ||
        bf_find_derived(inputs, input, bf_transform_named("log10")) != SIZE_MAX) {
        return 0;
    }
    return bf_find_derived(inputs, input, &BF_LOG1P_TRANSFORM) != SIZE_MAX ? -1 : NAN;
}

double bf_place_in(bf_range range, double origin, double value) {
    if (isnan(origin)) {
        return (value - range.low) / (range.high - range.low);
    }
    double low = range.low - origin;
    return value > origin ? log((value - origin) / low) / log((range.high - origin) / low) : -1;
}

double bf_value_in(bf_range range, double origin, double place) {
    if (place == 0 || place == 1) {
        return place == 0 ? range.low : range.high;
    }
    double low = range.low - origin;
    return isnan(origin) ? range.low + place * (range.high - range.low)
                         : origin + low * pow((range.high - origin) / low, place);
}

bf_status bf_batch_new(const bf_model *model, size_t capacity, bf_arena *arena, bf_batch *batch,
                       bf_error *error) {
    batch->model = model;
    BF_TRY(bf_block_new(capacity, model->roles.inputs.count, arena, &batch->block, error));
    batch->block.place_word = "trial point";
    return BF_NEW(arena, batch->own, model->roles.inputs.count, error);
}

size_t bf_batch_add(bf_batch *batch, const double *point) {
    bf_block *block = &batch->block;
    size_t row = block->inputs.rows++;
    bf_matrix cells = bf_block_cells(block);
    for (size_t k = 0; k < cells.columns; k++) {
        *bf_at(cells, row, k) = point[k];
    }
    block->places[row] = row + 1;
    return row;
}

bf_status bf_batch_complete(bf_batch *batch, bf_error *error) {
    const bf_inputs *inputs = &batch->model->roles.inputs;
    const bf_options *options = bf_lead(batch->model)->options;
    bf_block *block = &batch->block;
    bf_limit_points(inputs, batch->model->ranges, block);
    BF_TRY(bf_derive_inputs(inputs, block, error));
    bf_pad_points(block->inputs);
    for (size_t i = 0; options->mean != NULL && i < block->inputs.rows; i++) {
        bf_get_point(block->inputs, i, batch->own);
        block->values[BF_OFFSET][i] +=
            options->mean(batch->own, bf_own_count(inputs), options->mean_context);
    }
    return BF_OK;
}

bf_status bf_batch_load(bf_batch *batch, bf_matrix points, bf_error *error) {
    bf_batch_clear(batch);
    for (size_t i = 0; i < points.columns; i++) {
        bf_batch_add(batch, bf_at(points, 0, i));
    }
    return bf_batch_complete(batch, error);
}
