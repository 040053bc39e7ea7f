/* The least-squares problem that is left once the rows are summed and a prior is chosen.
 *
 * With R^T R the Gram matrix and weights = B u + m, the residuals have the same norm as t - A u,
 * where A = R B. A standard normal prior on u adds the rows sigma I, and rotating those in gives
 * the posterior's precision U^T U / sigma^2 without ever forming A^T A.
 *
 * Levels that are set apart are integrated out first, one at a time. R then holds the rows' scatter
 * within the levels, and has one more row for each level: its mean, times the root of its weight.
 * That row counts by as much as the prior keeps the level's effect from fitting it. */
#ifndef BF_LINEAR_SYSTEM_H
#define BF_LINEAR_SYSTEM_H

#include "linear/prior.h"

typedef struct {
    /* Both are of the terms that are not set apart. */
    const bf_basis *basis;
    const bf_row_statistics *statistics;
    bf_precise factor; /* R, with the target's column */
    bf_level_terms apart;
    const char *category;  /* the name of those levels' input */
    bf_precise level_sums; /* as in the row statistics */
} bf_linear_system;

/* How a level's effect is shared out between its rows' mean residual, and the prior's 0. */
typedef struct {
    double of_rows;
    double of_prior;
} bf_level_share;

typedef struct {
    /* [U^-1 mode; 0 1], which takes standard normals (times sigma) to the posterior of u. */
    bf_precise update;
    double log_determinant; /* of U^T U */
    double squares;         /* the residuals' and, times sigma^2, the mode's */
    double residual_squares;
} bf_linear_solution;

/* Tells whether the prior gives each level's effect the same sd, independently. */
bool bf_treats_levels_alike(const bf_prior_request *request);

/* The statistics' levels may be set apart only for such a prior. */
bf_status bf_linear_system_new(const bf_basis *basis, const bf_row_statistics *statistics,
                               bool may_set_apart, bf_arena *arena, bf_linear_system *system,
                               bf_error *error);

/* Counts the prior's normals, with those of the levels. */
static inline size_t bf_normal_count(const bf_linear_system *system, const bf_weight_prior *prior) {
    return bf_prior_rank(prior) +
           (prior->has_reference_effect ? system->apart.levels : system->apart.count);
}

static inline double bf_level_weight(const bf_linear_system *system, size_t level) {
    return bf_precise_get(system->level_sums, level, 0).high;
}

bf_level_share bf_level_share_of(const bf_linear_system *system, const bf_weight_prior *prior,
                                 double noise, size_t level);

/* [A t], with a row per term, one that holds the residual which no weights remove, and the levels'.
 */
bf_status bf_linear_reduce(const bf_linear_system *system, const bf_weight_prior *prior,
                           bf_arena *arena, bf_precise *reduced, bf_error *error);

bf_status bf_linear_reduce_to_doubles(const bf_linear_system *system, const bf_weight_prior *prior,
                                      bf_arena *arena, bf_matrix *reduced, bf_error *error);

/* `noise` is sigma; a flat prior ignores it, and fails on dependent terms, naming them. */
bf_status bf_linear_solve(const bf_linear_system *system, const bf_weight_prior *prior,
                          double noise, bf_arena *arena, bf_linear_solution *solution,
                          bf_error *error);

/* Fails, naming them, if least squares cannot tell some terms apart. */
bf_status bf_check_independent_terms(const bf_prior_request *flat, const bf_basis *basis,
                                     const bf_row_statistics *statistics, bf_arena *scratch,
                                     bf_error *error);

#endif
