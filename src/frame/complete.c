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

/* Returns the doubt of moving a value so far, as a number of missing ones. */
static double doubts_of(double excess, bf_range range) {
    return fmin(MOST_DOUBTS, SDS_IN_A_RANGE * excess / (range.high - range.low));
}

static bool limit_input(const bf_inputs *inputs, size_t d, bf_range range, bf_block *block) {
    const bf_input *input = &inputs->items[d];
    double least = inputs->items[bf_last_form(inputs, d)].least;
    double *x = bf_at(block->inputs, 0, d);
    bool has_moved = false;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double limited = fmax(range.low - input->margin, fmin(range.high + input->margin, x[i]));
        double doubts = doubts_of(fabs(x[i] - limited), range);
        if (limited > 0 && limited < least && limited < range.low) { /* its log is wild */
            doubts = fmax(doubts, fmin(1, log(least / limited)));
            limited = fmin(least, range.low);
        }
        if (limited != x[i]) {
            double *noise = &block->values[BF_NOISE][i];
            *noise = hypot(*noise, doubts * input->fill_sd);
            x[i] = limited;
            has_moved = true;
        }
    }
    return has_moved;
}

bool bf_limit_points(const bf_inputs *inputs, const bf_range *ranges, bf_block *block) {
    bool has_moved = false;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        has_moved |= inputs->items[d].margin > 0 && limit_input(inputs, d, ranges[d], block);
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
            double own = input->transform->takes_dates ? bf_zone_clock(&inputs->zone, x[i]) : x[i];
            values[i] = input->transform->value(is_replaced ? input->least : own);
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
