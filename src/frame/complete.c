#include "frame/complete.h"

#include <math.h>

/* A value that is moved by the rows' range has the doubt of so many missing ones, since a fill is
 * off by about an sd. More than the second figure would throw the mean of a log far off. */
static const double SDS_IN_A_RANGE = 4;
static const double MOST_DOUBTS = 3;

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

static bf_range limits_of(const bf_inputs *inputs, size_t d, bf_range range) {
    double margin = inputs->items[d].margin;
    double least = inputs->items[bf_last_form(inputs, d)].least;
    double low = range.low - margin;
    return (bf_range){least > 0 ? fmax(low, fmin(least, range.low)) : low, range.high + margin};
}

bool bf_limit_points(const bf_inputs *inputs, const bf_range *ranges, bf_block *block) {
    bool has_moved = false;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        const bf_input *input = &inputs->items[d];
        if (!(input->margin > 0)) {
            continue;
        }
        bf_range limits = limits_of(inputs, d, ranges[d]);
        double *x = bf_at(block->inputs, 0, d);
        for (size_t i = 0; i < block->inputs.rows; i++) {
            double excess = fmax(limits.low - x[i], x[i] - limits.high);
            if (excess > 0) {
                double doubts = SDS_IN_A_RANGE * excess / (ranges[d].high - ranges[d].low);
                double *noise = &block->values[BF_NOISE][i];
                *noise = hypot(*noise, fmin(doubts, MOST_DOUBTS) * input->fill_sd);
                x[i] = x[i] < limits.low ? limits.low : limits.high;
                has_moved = true;
            }
        }
    }
    return has_moved;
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
