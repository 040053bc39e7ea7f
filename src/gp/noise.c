#include "gp/noise.h"

#include <math.h>

enum {
    TERMS,
    LOW,
    HIGH,
    AXIS_FIELDS
};

/* The line goes on beyond the range by this share of it, and then levels off. */
static const double REACH = 0.5;

bf_status bf_noise_shape_new(const bf_inputs *inputs, const bf_extent *extents, size_t waves,
                             bf_arena *arena, bf_noise_shape *shape, bf_error *error) {
    *shape = (bf_noise_shape){.inputs = inputs};
    BF_TRY(bf_matrix_new(AXIS_FIELDS, inputs->count, arena, &shape->axes, error));
    for (size_t d = 0; d < inputs->count; d++) {
        bf_range range = extents[d].range;
        size_t terms =
            inputs->items[d].type == BF_COLUMN_CATEGORY ? inputs->items[d].levels.count : 1 + waves;
        bool is_last_form = bf_last_form(inputs, inputs->items[d].source) == d;
        terms = is_last_form && range.low < range.high && terms <= BF_MOST_NOISE_TERMS ? terms : 0;
        *bf_at(shape->axes, TERMS, d) = (double)terms;
        *bf_at(shape->axes, LOW, d) = range.low;
        *bf_at(shape->axes, HIGH, d) = range.high;
        shape->count += terms;
    }
    return BF_NEW(arena, shape->weights, shape->count, error);
}

bf_status bf_noise_shape_widen(const bf_noise_shape *narrow, const bf_inputs *inputs,
                               bf_arena *arena, bf_noise_shape *shape, bf_error *error) {
    *shape = (bf_noise_shape){.inputs = inputs};
    if (narrow->axes.rows == 0) {
        return BF_OK;
    }
    BF_TRY(bf_matrix_new(AXIS_FIELDS, inputs->count, arena, &shape->axes, error));
    BF_TRY(BF_NEW(arena, shape->weights, BF_MOST_NOISE_TERMS * inputs->count, error));
    bf_matrix_copy(narrow->axes, shape->axes);
    const double *old = narrow->weights;
    for (size_t d = 0; d < inputs->count; old += bf_noise_term_count(narrow, d++)) {
        const bf_input *input = &inputs->items[d];
        size_t terms = bf_noise_term_count(narrow, d);
        bool has_levels = input->type == BF_COLUMN_CATEGORY && terms > 0;
        size_t wide = has_levels ? bf_min(input->levels.count, BF_MOST_NOISE_TERMS) : terms;
        for (size_t j = 0; j < wide; j++) {
            size_t source =
                has_levels ? bf_find_level(&narrow->inputs->items[d], input->levels.items[j]) : j;
            shape->weights[shape->count++] = source < terms ? old[source] : 0;
        }
        *bf_at(shape->axes, TERMS, d) = (double)wide;
    }
    return BF_OK;
}

void bf_noise_terms(const bf_noise_shape *shape, size_t input, double x, double *terms) {
    size_t count = bf_noise_term_count(shape, input);
    if (shape->inputs->items[input].type == BF_COLUMN_CATEGORY) {
        for (size_t j = 0; j < count; j++) {
            terms[j] = x == (double)j;
        }
        return;
    }
    double low = *bf_at(shape->axes, LOW, input);
    double place = (x - low) / (*bf_at(shape->axes, HIGH, input) - low);
    double first = count > 1 ? cos(M_PI * fmin(1, fmax(0, place))) : 0;
    for (size_t j = 0; j < count; j++) {
        terms[j] = j == 0 ? 1 : j == 1 ? first : 2 * first * terms[j - 1] - terms[j - 2];
    }
    terms[0] = 2 * fmin(1 + REACH, fmax(-REACH, place)) - 1;
}

double bf_noise_factor(const bf_noise_shape *shape, bf_matrix points, size_t i) {
    if (shape->count == 0) {
        return 1;
    }
    double sum = 0;
    const double *weight = shape->weights;
    for (size_t d = 0; d < points.columns; d++) {
        double terms[BF_MOST_NOISE_TERMS] = {0};
        bf_noise_terms(shape, d, *bf_at(points, i, d), terms);
        for (size_t j = 0; j < bf_noise_term_count(shape, d); j++) {
            sum += terms[j] * *weight++;
        }
    }
    return exp(sum);
}
