/* Maximises an evidence over hyperparameters by Newton steps, and integrates them out. */
#ifndef BF_OPTIMIZE_NEWTON_H
#define BF_OPTIMIZE_NEWTON_H

#include "linalg/matrix.h"

/* A normal prior and hard bounds, on the scale that is optimised (mostly logarithmic). */
typedef struct {
    double mean;
    double sd;
    double low;
    double high;
} bf_hyperprior;

typedef struct {
    size_t count;
    const bf_hyperprior *priors;
    bool ignores_priors; /* maximise the evidence alone, within the bounds */
    double tolerance;    /* stop when a step promises less than this gain */

    /* Computes the log evidence, which is -infinity where it cannot be computed. */
    bf_status (*value)(void *context, const double *theta, double *log_evidence, bf_error *error);
    /* Computes, at the point of the latest value, the gradient and a positive semi-definite
     * stand-in for minus the Hessian. */
    bf_status (*derivatives)(void *context, double *gradient, bf_matrix information,
                             bf_error *error);
    void *context;
    double last_gain; /* a step that gains less ends the climb, which spares its derivatives */
    int most_steps;   /* 0 for the usual limit; more are tried until one is accepted */
    /* If not NULL, the climb gives up once its steps promise far too little to reach this log
     * evidence. */
    const double *goal;
    /* Optional. Fails if the caller wants to stop. See bf_objective_check_cancel. */
    bf_status (*check_cancel)(void *context, bf_error *error);
    /* Optional. Tells whether the climb must end where it is, without having converged. */
    bool (*is_late)(void *context);
} bf_objective;

typedef struct {
    double *theta;
    /* If it has rows, it receives the lower Cholesky factor of the posterior's precision. */
    bf_matrix root;
    double log_evidence;
    double score; /* the log evidence, plus the log prior unless that is ignored */
    /* Added to the log evidence at theta, this gives Laplace's approximation to its integral over
     * the priors. */
    double log_occam_factor;
    bool converged;
} bf_optimum;

/* Returns the log density of the normal prior, without regard to its bounds. */
double bf_hyperprior_log_density(bf_hyperprior prior, double theta);

/* Moves theta within the bounds and evaluates what bf_maximise maximises. */
bf_status bf_objective_score(const bf_objective *objective, double *theta, double *score,
                             bf_error *error);

/* Calls the objective's check_cancel, if it has so many hyperparameters that the algebra between
 * two values takes long. bf_maximise does so after derivatives and before each step. */
bf_status bf_objective_check_cancel(const bf_objective *objective, bf_error *error);

/* Climbs from optimum->theta to a local maximum, in place, and sets the rest of the optimum. A
 * start that cannot be evaluated scores -infinity. */
bf_status bf_maximise(const bf_objective *objective, bf_optimum *optimum, bf_error *error);

#endif
