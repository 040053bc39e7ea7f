/* The derivatives of a basis's terms by one input. */
#include "basis/basis.h"

#include <math.h>
#include <string.h>

static size_t find_dimension(const bf_factor *factor, size_t column) {
    size_t d = 0;
    while (d < factor->dimensions && factor->columns[d] != column) {
        d++;
    }
    return d;
}

bool bf_factor_has_column(const bf_factor *factor, size_t column) {
    return find_dimension(factor, column) < factor->dimensions;
}

static void factor_slopes(const bf_factor *factor, size_t column, bf_matrix points,
                          double *slopes) {
    const double *x = bf_at(points, 0, column);
    size_t d = find_dimension(factor, column);
    bool is_sine = factor->kind == BF_FACTOR_SINE;
    bool is_wave = is_sine || factor->kind == BF_FACTOR_COSINE;
    bf_factor partner = *factor;
    partner.kind = !is_wave ? factor->kind : is_sine ? BF_FACTOR_COSINE : BF_FACTOR_SINE;
    bf_factor_values(&partner, points, slopes);
    for (size_t i = 0; i < points.rows; i++) {
        if (is_wave) {
            slopes[i] *= (is_sine ? 2 : -2) * M_PI * factor->harmonic / factor->period;
        } else if (factor->kind == BF_FACTOR_BUMP) {
            slopes[i] *= -2 * (x[i] - factor->center[d]) / pow(factor->bandwidth[d], 2);
        } else if (factor->kind == BF_FACTOR_SQRT) {
            slopes[i] = 0.5 / slopes[i];
        } else {
            slopes[i] = factor->kind == BF_FACTOR_LOG ? 1 / x[i] : factor->kind == BF_FACTOR_COLUMN;
        }
    }
}

void bf_term_slopes(const bf_basis *basis, size_t term, const double *centers, bf_matrix points,
                    size_t column, double *slopes) {
    memset(slopes, 0, points.rows * sizeof(double));
    for (size_t k = 0; k < basis->terms[term].count; k++) {
        bf_term lowered = basis->terms[term];
        const bf_factor *factor = &basis->factors[lowered.powers[k].factor];
        if (!bf_factor_has_column(factor, column) || factor->kind == BF_FACTOR_LEVEL) {
            continue;
        }
        double high[BF_BLOCK_ROWS];
        double low[BF_BLOCK_ROWS];
        bf_basis alone = *basis;
        alone.terms = &lowered;
        double exponent = (double)lowered.powers[k].exponent--;
        bf_term_values(&alone, 0, centers, points, (bf_dd_row){high, low});
        factor_slopes(factor, column, points, low);
        for (size_t i = 0; i < points.rows; i++) {
            slopes[i] += exponent * high[i] * low[i];
        }
    }
}
