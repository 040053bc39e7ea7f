/* Integrates the trend out. It stays out of K, whose conditioning a wide prior would ruin. Whitened
 * by a root L of K, it is a small ridge regression: the QR factor of [L^-1 H, L^-1 r; I, 0] is
 * [U q; 0 rho], and -2 log evidence = N log 2 pi + log det K + log det U^T U + rho^2. */
#ifndef BF_GP_REGRESSION_H
#define BF_GP_REGRESSION_H

#include "gp/problem.h"

typedef struct {
    bf_matrix stack; /* the triangle so far, and below it rows that wait */
    size_t filled;
    double *work;
    double log_determinant; /* of K; the caller adds to it */

    /* Results. */
    bf_matrix update; /* [X mode; 0 1] */
    double quadratic; /* rho^2 */
} bf_regression;

bf_status bf_regression_new(const bf_gp_problem *problem, bf_arena *arena, bf_regression *r,
                            bf_error *error);
void bf_regression_reset(bf_regression *r);

/* Reduces the rows that wait to the triangle. */
void bf_regression_fold(bf_regression *r);

/* Adds a whitened row of [H r], whose values are `stride` apart, times `scale`. */
static inline void bf_regression_add(bf_regression *r, const double *row, size_t stride,
                                     double scale) {
    if (r->filled == r->stack.rows) {
        bf_regression_fold(r);
    }
    for (size_t j = 0; j < r->stack.columns; j++) {
        *bf_at(r->stack, r->filled, j) = scale * row[j * stride];
    }
    r->filled++;
}

void bf_regression_merge(bf_regression *part, bf_regression *whole);

/* Returns the log density of `count` whitened rows. */
double bf_regression_finish(bf_regression *r, bool is_flat, double count);

/* Z = [-H X, r - H mode], from the matrix [H r]. */
void bf_remainders(bf_matrix update, bf_matrix trend_and_residual, bf_matrix remainders);

static inline bf_matrix bf_trend_and_residual(const bf_sites *sites) {
    return bf_columns(sites->trend, 0, sites->trend.columns + 1); /* the residual follows */
}

/* From one site's diagonal of K^-1 and its row of K^-1 Z: the error and variance without it. */
void bf_leave_site_out(double precision, const double *dual, size_t stride, size_t columns,
                       double *error, double *variance);

#endif
