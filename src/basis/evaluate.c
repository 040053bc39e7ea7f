/* The values of a basis at points, and the map between its centrings. */
#include "basis/basis.h"

#include <math.h>
#include <string.h>

bf_status bf_basis_check_domain(const bf_basis *basis, const bf_block *block, bf_error *error) {
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        bool needs_positive = factor->kind == BF_FACTOR_LOG;
        const double *x = bf_at(block->inputs, 0, *factor->columns);
        for (size_t i = 0;
             (needs_positive || factor->kind == BF_FACTOR_SQRT) && i < block->inputs.rows; i++) {
            if (x[i] < 0 || (needs_positive && x[i] == 0)) {
                return BF_FAIL(error, BF_ERROR_DATA, "%s %zu, column '%s': %s needs %s, not %g",
                               block->place_word, block->places[i],
                               basis->inputs->items[*factor->columns].name, factor->name,
                               needs_positive ? "a positive number" : "0 or more", x[i]);
            }
        }
    }
    return BF_OK;
}

static void bump_values(const bf_factor *bump, bf_matrix points, double *values) {
    const bf_simd_loops *simd = bf_simd();
    _Alignas(64) double squares[BF_BLOCK_ROWS];
    size_t padded = bf_round_up(points.rows, BF_PAD);
    for (size_t d = 0; d < bump->dimensions; d++) {
        bf_span span = {bf_at(points, 0, bump->columns[d]), &bump->center[d], padded, 1, false};
        simd->add_squares(&span, 1, &(double){M_SQRT2 / bump->bandwidth[d]}, d > 0, squares);
    }
    simd->profiles[BF_PROFILE_SE](padded, squares, 1, 0, squares, NULL);
    memcpy(values, squares, points.rows * sizeof(double));
}

static double factor_at(const bf_factor *factor, double x) {
    if (factor->kind == BF_FACTOR_LOG) {
        return log(x);
    }
    return factor->kind == BF_FACTOR_SQRT ? sqrt(x) : x >= *factor->center;
}

void bf_factor_values(const bf_factor *factor, bf_matrix points, double *values) {
    const double *x = bf_at(points, 0, factor->period > 0 ? factor->clock : *factor->columns);
    if (factor->kind == BF_FACTOR_COLUMN) {
        memcpy(values, x, points.rows * sizeof(double));
    } else if (factor->kind == BF_FACTOR_BUMP) {
        bump_values(factor, points, values);
    } else if (factor->kind == BF_FACTOR_SINE || factor->kind == BF_FACTOR_COSINE) {
        double phase = factor->kind == BF_FACTOR_COSINE ? 0.25 : 0;
        bf_simd()->harmonic(points.rows, x, factor->period, factor->harmonic, phase, values);
    } else {
        for (size_t i = 0; i < points.rows; i++) {
            values[i] = factor_at(factor, x[i]);
        }
    }
}

static void power_base_values(const bf_basis *basis, const bf_power *power, bf_matrix points,
                              double *values) {
    const bf_factor *factor = &basis->factors[power->factor];
    if (factor->kind != BF_FACTOR_LEVEL) {
        bf_factor_values(factor, points, values);
        return;
    }
    const double *x = bf_at(points, 0, *factor->columns);
    double levels = (double)bf_factor_input(basis, power->factor)->levels.count;
    double level = (double)power->level;
    double share = 1 / levels;
    for (size_t i = 0; i < points.rows; i++) {
        values[i] = (x[i] == level ? 1 : 0) + (x[i] >= levels ? share : 0);
    }
}

bool bf_term_values(const bf_basis *basis, size_t term, const double *centers, bf_matrix points,
                    bf_dd_row values) {
    const bf_simd_loops *simd = bf_simd();
    const bf_term *t = &basis->terms[term];
    size_t count = points.rows;
    if (t->count == 1 && t->powers[0].exponent == 1) {
        double center = centers != NULL ? centers[t->powers[0].factor] : 0;
        power_base_values(basis, &t->powers[0], points, values.high);
        return center != 0 && simd->dd_shift(count, values.high, center, values);
    }
    for (size_t i = 0; i < count; i++) {
        values.high[i] = 1;
        values.low[i] = 0;
    }
    for (size_t k = 0; k < t->count; k++) {
        double high[BF_BLOCK_ROWS];
        double low[BF_BLOCK_ROWS];
        bf_dd_row factor = {high, low};
        power_base_values(basis, &t->powers[k], points, high);
        simd->dd_shift(count, high, centers != NULL ? centers[t->powers[k].factor] : 0, factor);
        for (size_t e = 0; e < t->powers[k].exponent; e++) {
            simd->dd_multiply(count, factor, values);
        }
    }
    return t->count > 0;
}

void bf_basis_values(const bf_basis *basis, const double *centers, bf_matrix points,
                     bf_matrix values) {
    double low[BF_BLOCK_ROWS];
    for (size_t top = 0; top < points.rows; top += BF_BLOCK_ROWS) {
        bf_matrix some = bf_rows_of(points, top, bf_min(BF_BLOCK_ROWS, points.rows - top));
        for (size_t t = 0; t < basis->term_count; t++) {
            bf_term_values(basis, t, centers, some, (bf_dd_row){bf_at(values, top, t), low});
        }
    }
}

typedef struct {
    const bf_basis *basis;
    const double *from;
    const double *to;
    bf_precise shift;
    size_t row;
} expansion;

/* Applies the binomial theorem to the row's k-th factor and those after it:
 * (f - to)^e = sum over j of C(e, j) (from - to)^j (f - from)^(e - j). */
static void expand_powers(const expansion *x, size_t k, size_t term, bf_dd coefficient) {
    const bf_term *original = &x->basis->terms[x->row];
    if (k == original->count) {
        bf_basis_express(x->basis, term, coefficient, bf_precise_row(x->shift, x->row, 0));
        return;
    }
    bf_power power = original->powers[k];
    bf_dd gap = bf_dd_sum(x->from != NULL ? x->from[power.factor] : 0,
                          x->to != NULL ? -x->to[power.factor] : 0);
    expand_powers(x, k + 1, term, coefficient);
    for (size_t j = 1; gap.high != 0 && j <= power.exponent; j++) {
        bf_dd ratio = bf_dd_divide(bf_dd_of((double)(power.exponent - j + 1)), bf_dd_of((double)j));
        coefficient = bf_dd_multiply(bf_dd_multiply(coefficient, gap), ratio);
        const bf_term *higher = &x->basis->terms[term];
        term = higher->powers[bf_term_find_power(higher, power.factor)].lowered;
        expand_powers(x, k + 1, term, coefficient);
    }
}

bf_status bf_basis_shift(const bf_basis *basis, const double *from, const double *to, size_t size,
                         bf_arena *arena, bf_precise *shift, bf_error *error) {
    BF_TRY(bf_precise_new(size, size, arena, shift, error));
    for (size_t t = 0; t < size; t++) {
        if (t < basis->term_count) {
            expand_powers(&(expansion){basis, from, to, *shift, t}, 0, t, bf_dd_of(1));
        } else {
            bf_precise_set(*shift, t, t, bf_dd_of(1));
        }
    }
    return BF_OK;
}
