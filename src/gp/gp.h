/* A Gaussian process conditioned on its rows. */
#ifndef BF_GP_GP_H
#define BF_GP_GP_H

#include "gp/calibration/calibration.h"
#include "gp/solver.h"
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
    BF_HELD_OUT_SITES = 2048,
    BF_LEFT_OUT_SALT = 3 /* so that all models of the same sites leave out the same ones */
};

/* Scores of the rows of sites spread evenly, each left out in turn. */
typedef struct {
    double count;
    double rmse;
    double coverage; /* of 95% intervals */
    double spread;   /* the RMSE of the plain mean; 0 if that is not known */
    double steps;    /* up to which they were forecast instead; else 0 */
} bf_held_out;

struct bf_gp {
    bf_kernel kernel;
    const bf_basis *basis; /* of its trend */
    bf_block rows;         /* distinct; none in a prior */
    double rows_seen;      /* under a solver that streams: those of which `rows` is a sample */
    bool has_stand_ins;    /* its rows are not normal, so its sites stand in for them */
    bf_gp_problem problem;
    bf_uncertainty uncertainty;

    /* Set by conditioning. */
    bf_matrix dual; /* what the solver weighs to predict: a column for each row of trend weights */
    double *residuals;      /* as in bf_conditioned; not in a loaded model */
    double variance_factor; /* on the kernel's part of a prediction; 1 unless tuning raised it */
    bf_held_out held_out;   /* unless the solver is exact */
    void *own;              /* what else the solver must save, which no other code reads */
    bf_solver_cache *cache;

    bf_calibration calibration; /* of all that it predicts for the whole function */
};

/* Makes a GP without a kernel or rows. Release it with bf_gp_release before the arena, even after a
 * failure. */
bf_status bf_gp_new(const bf_basis *basis, bf_arena *arena, bf_gp **gp, bf_error *error);
void bf_gp_release(bf_gp *gp);

/* The linear part of a GP: its basis, and the prior of its weights. */
struct bf_trend {
    const bf_basis *basis;
    const bf_row_statistics *statistics;
    bf_weight_prior prior;
};

/* Conditions on the rows with the problem's values and noise, raising its jitter as far as it
 * must, and tunes the solver. Sets the posterior's weights, noise, evidence and r_squared. It
 * supplies the job's scratch. Of stand-ins, r_squared and the held-out scores are the caller's. */
bf_status bf_gp_condition(bf_gp *gp, bf_conditioning job, bf_arena *arena, bf_posterior *posterior,
                          bf_error *error);

/* Gives the solver's state, and first builds it if the GP was loaded. Safe from many threads. */
bf_status bf_gp_state(const bf_gp *gp, const void **state, bf_error *error);

/* Returns the solver's state if it is built already, and else NULL. */
const void *bf_gp_built_state(const bf_gp *gp);

/* ---- leave_out.c ---- */

/* Leaves out one copy of each distinct row of at most so many sites, spread evenly, and writes its
 * target less the prediction, and the variance of that. Other rows' entries stay as they are. */
bf_status bf_gp_leave_some_out(const bf_gp *gp, size_t most, double *errors, double *variances,
                               bf_error *error);

/* Returns the prediction that gave a row that error and variance. */
bf_plain_prediction bf_left_out_prediction(const bf_gp *gp, size_t row, double error,
                                           double variance);

/* Sets an approximation's held-out scores, and the residuals at those sites. */
bf_status bf_gp_hold_out(bf_gp *gp, bf_arena *scratch, bf_error *error);

#endif
