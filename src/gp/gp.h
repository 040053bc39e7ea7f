/* A Gaussian process conditioned on its rows. */
#ifndef BF_GP_GP_H
#define BF_GP_GP_H

#include "gp/uncertainty.h"
#include "linear/posterior.h"

#include <pthread.h>

/* The N x N factor, which only variances need. A loaded model builds it at first use. */
typedef struct {
    pthread_mutex_t lock;
    bf_arena arena;
    bf_matrix factor; /* no data until it is built */
} bf_factor_cache;

typedef struct {
    bf_kernel kernel;
    bf_block rows; /* distinct; none in a prior */
    bf_gp_problem problem;
    /* A row per site and a column per row of the trend's weights. At a point with kernel values k
     * against the sites, k^T dual adds to the trend's loadings and mean. */
    bf_matrix dual;
    bf_factor_cache *cache;
    bf_uncertainty uncertainty;
} bf_gp;

/* Release it with bf_gp_release before the arena, even after a failure. */
bf_status bf_gp_new(bf_arena *arena, bf_gp **gp, bf_error *error);
void bf_gp_release(bf_gp *gp);

/* The linear part of a GP: its basis, and the prior of its weights. */
typedef struct {
    const bf_basis *basis;
    const bf_row_summary *summary;
    bf_weight_prior prior;
} bf_trend;

/* Checks the rows against the problem's kernel and noise, and reduces them to its sites. The
 * first `kept` rows are those of an earlier GP, and stay as they are. */
bf_status bf_gp_set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                         bf_arena *arena, bf_error *error);

/* Conditions on the rows with the problem's values and noise, raising its jitter as far as it
 * must. Sets the posterior's weights, noise, evidence and r_squared. `earlier` is the factor of
 * the first sites, and may have none. */
bf_status bf_gp_condition(bf_gp *gp, const bf_trend *trend, bf_matrix earlier, bf_arena *arena,
                          bf_posterior *posterior, bf_error *error);

/* The factor L of the sites' covariance. Safe from many threads. */
bf_status bf_gp_factor(const bf_gp *gp, bf_matrix *factor, bf_error *error);

/* The part of it that holds when rows are appended; it has no rows if the factor is not built. */
bf_matrix bf_gp_factor_to_extend(const bf_gp *gp);

/* For each distinct row, with one copy of it left out: its target less the prediction, and the
 * variance of that. */
bf_status bf_gp_leave_one_out(const bf_gp *gp, double *errors, double *variances, bf_error *error);

#endif
