#include "frame/complete.h"

#include <math.h>

static double fill_of(const bf_input *input) {
    if (input->type != BF_COLUMN_CATEGORY) {
        return input->fill;
    }
    size_t level = bf_find_level(input, BF_MISSING_LEVEL);
    return level != SIZE_MAX ? (double)level : bf_unseen_gap(input);
}

static void add_doubt(const bf_input *input, bf_block *block, size_t i) {
    block->values[BF_NOISE][i] = hypot(block->values[BF_NOISE][i], input->fill_sd);
}

/* Of a log that the fit chose, and so must take any number. */
static bool is_outside(const bf_input *input, double x) {
    return x <= 0 && x < input->least;
}

void bf_fill_row(const bf_inputs *inputs, bf_block *block, size_t i) {
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        double *cell = bf_at(block->inputs, i, d);
        if (isnan(*cell)) {
            *cell = fill_of(&inputs->items[d]);
            add_doubt(&inputs->items[d], block, i);
        }
    }
}

bf_status bf_derive_inputs(const bf_inputs *inputs, bf_block *block, bf_error *error) {
    for (size_t d = bf_first_derived(inputs); d < inputs->count; d++) {
        const bf_input *input = &inputs->items[d];
        const double *x = bf_at(block->inputs, 0, input->source);
        double *values = bf_at(block->inputs, 0, d);
        for (size_t i = 0; i < block->inputs.rows; i++) {
            bool is_replaced = is_outside(input, x[i]);
            values[i] = input->transform->value(is_replaced ? input->least : x[i]);
            if (is_replaced) {
                add_doubt(&inputs->items[input->source], block, i);
            }
            if (!(fabs(values[i]) <= BF_LARGEST_VALUE)) {
                return BF_FAIL(error, BF_ERROR_DATA, "%s %zu, column '%s': %s needs %s, not %g",
                               block->place_word, block->places[i],
                               inputs->items[input->source].name, input->name,
                               input->transform->domain, x[i]);
            }
        }
    }
    return BF_OK;
}

double bf_slope_of_form(const bf_inputs *inputs, size_t form, bf_matrix points, size_t i) {
    const bf_input *input = &inputs->items[form];
    double x = *bf_at(points, i, input->source);
    return input->transform == NULL ? 1 : is_outside(input, x) ? 0 : input->transform->slope(x);
}
