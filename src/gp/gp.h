/* A Gaussian process conditioned on its rows. */
#ifndef BF_GP_GP_H
#define BF_GP_GP_H

#include "gp/sparse/summary.h"
#include "gp/uncertainty.h"
#include "linear/posterior.h"

#include <pthread.h>

/* What the solver works out from the rows, such as a factor. A loaded model builds its state at
 * first use. */
typedef struct {
    pthread_mutex_t lock;
    bf_arena arena;
    const void *state;
    bf_arena row_arena; /* for the rows and the sites */
} bf_solver_cache;

enum {
    BF_HELD_OUT_SITES = 2048
};

/* Of the rows of sites spread evenly, each left out in turn. */
typedef struct {
    double count;
    double rmse;
    double coverage; /* of 95% intervals */
} bf_held_out;

/* What an approximate solver has chosen, and how well that predicts. */
typedef struct {
    bf_held_out held_out;
    double variance_factor; /* on the kernel's part of a prediction; 1 except under Vecchia */
    /* Vecchia. */
    size_t prediction_neighbors;
    size_t gap_neighbors; /* at least as many, for points far from any site */
    size_t rings;
    bf_matrix metric;
    /* Sparse. */
    bf_sparse_summary summary;
    bf_matrix remainders;
    double rows_seen; /* of which the GP's own are a sample */
} bf_approximation;

struct bf_gp {
    bf_kernel kernel;
    bf_block rows; /* distinct; none in a prior */
    bf_gp_problem problem;
    /* What the solver weighs to predict. It has a column for each row of the trend's weights. */
    bf_matrix dual;
    double *misses; /* see solver.h; not in a loaded model */
    bf_solver_cache *cache;
    bf_uncertainty uncertainty;
    bf_approximation approximation;
};

/* Release it with bf_gp_release before the arena, even after a failure. */
bf_status bf_gp_new(bf_arena *arena, bf_gp **gp, bf_error *error);
void bf_gp_release(bf_gp *gp);

/* The linear part of a GP: its basis, and the prior of its weights. */
struct bf_trend {
    const bf_basis *basis;
    const bf_row_summary *summary;
    bf_weight_prior prior;
};

/* The doubles that so many rows take, on their way to being a GP's. */
double bf_gp_row_memory(double rows, size_t inputs, size_t terms);

/* Checks the rows against the problem's kernel and noise, and reduces them to its sites. The
 * first `kept` rows are those of an earlier GP, and stay as they are. They may be its own. */
bf_status bf_gp_set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                         bf_error *error);

/* Chooses a sparse GP's inducing points among its sites, for a summary without rows. `missed` is
 * as in bf_inducing. */
bf_status bf_gp_start_summary(bf_gp *gp, const bf_trend *trend, uint64_t seed, bf_arena *arena,
                              double *missed, bf_error *error);

/* Conditions on the rows with the problem's values and noise, raising its jitter as far as it
 * must. The job's first three members are set. Sets the posterior's weights, noise, evidence and
 * r_squared. */
bf_status bf_gp_condition(bf_gp *gp, bf_conditioning job, bf_arena *arena, bf_posterior *posterior,
                          bf_error *error);

/* Safe from many threads. */
bf_status bf_gp_state(const bf_gp *gp, const void **state, bf_error *error);

/* NULL unless it is built already. */
const void *bf_gp_built_state(const bf_gp *gp);

/* ---- leave_out.c ---- */

/* For each distinct row of at most so many sites, spread evenly, with one copy of it left out: its
 * target less the prediction, and the variance of that. Other rows' entries stay as they are. */
bf_status bf_gp_leave_some_out(const bf_gp *gp, size_t most, double *errors, double *variances,
                               bf_error *error);

/* Sets an approximation's held-out scores, and the misses at those sites. */
bf_status bf_gp_hold_out(bf_gp *gp, bf_arena *scratch, bf_error *error);

/* ---- solvers/sparse_solver.c ---- */

/* After a run: the variance at point i that is owed to the weights of the features. */
double bf_sparse_fitted_variance(const bf_query *query, size_t i);

#endif
