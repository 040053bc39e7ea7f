/* The least-squares problem that is left once the rows are summed and a prior is chosen.
 *
 * With R^T R the Gram matrix and weights = B u + m, the residuals have the same norm as t - A u,
 * where A = R B. A standard normal prior on u adds the rows sigma I, and rotating those in gives
 * the posterior's precision U^T U / sigma^2 without ever forming A^T A. */
#ifndef BF_LINEAR_SYSTEM_H
#define BF_LINEAR_SYSTEM_H

#include "linear/prior.h"

typedef struct {
    const bf_basis *basis;
    const bf_row_statistics *statistics;
    bf_precise factor; /* R, with the target's column */
} bf_linear_system;

typedef struct {
    /* [U^-1 mode; 0 1], which takes standard normals (times sigma) to the posterior of u. */
    bf_precise update;
    double log_determinant; /* of U^T U */
    double squares;         /* the residuals' and, times sigma^2, the mode's */
    double residual_squares;
} bf_linear_solution;

bf_status bf_linear_system_new(const bf_basis *basis, const bf_row_statistics *statistics,
                               bf_arena *arena, bf_linear_system *system, bf_error *error);

/* [A t], with a row per term and one more that holds the residual which no weights remove. */
bf_status bf_linear_reduce(const bf_linear_system *system, const bf_weight_prior *prior,
                           bf_arena *arena, bf_precise *reduced, bf_error *error);

/* `noise` is sigma; a flat prior ignores it, and fails on dependent terms, naming them. */
bf_status bf_linear_solve(const bf_linear_system *system, const bf_weight_prior *prior,
                          double noise, bf_arena *arena, bf_linear_solution *solution,
                          bf_error *error);

#endif
