/* One Newton step of a linear model under a likelihood that is not normal. The sums of a pass are
 * those of a weighted normal problem, whose posterior linear/ finds under any prior. */
#ifndef BF_INFER_LINEAR_STEP_H
#define BF_INFER_LINEAR_STEP_H

#include "infer/linear_sums.h"
#include "linear/posterior.h"
#include "optimize/newton.h"

/* All that a linear model keeps of its rows' likelihood: its quadratic form at the mode. */
typedef struct {
    /* As a Gram matrix of row statistics, with their centres. The log likelihood of some weights is
     * `constant` less half their squares under it. It has no rows if there is none. */
    bf_precise gram;
    double constant;
    /* Of the posterior of each of the family's coordinates. */
    double modes[BF_FAMILY_COORDINATES];
    double precisions[BF_FAMILY_COORDINATES];
} bf_linear_memory;

/* What stays the same over the steps of a fit. */
typedef struct {
    const bf_basis *basis;
    bf_row_statistics statistics; /* of all the rows, with the function's moments as the target's */
    bf_linear_request request;
    bool is_learnt[BF_FAMILY_COORDINATES];
    bf_hyperprior priors[BF_FAMILY_COORDINATES];
    const bf_linear_memory *earlier; /* of rows that no pass has, in the same terms; may be NULL */
} bf_linear_problem;

typedef struct {
    bf_posterior posterior; /* of the normal problem */
    bf_linear_memory memory;
    double *change;   /* of each coordinate */
    double value;     /* the log likelihood before the step, with the earlier rows' */
    double slope;     /* of that along the change */
    double curvature; /* minus its second derivative there, where that is positive */
    double effective_terms;
    double noise_share; /* of the weights' sds, that follows the noise */
} bf_linear_step;

/* Returns the row statistics of the normal problem, with unit noise, that has that Gram matrix. */
static inline bf_row_statistics bf_working_statistics(const bf_row_statistics *own,
                                                      bf_precise gram) {
    bf_row_statistics working = *own;
    working.counted = bf_row_statistics_counted(own);
    working.gram = gram;
    working.log_noise = 0;
    return working;
}

/* Returns the log likelihood of the earlier rows at a point; 0 if there are none. */
double bf_earlier_log_likelihood(const bf_linear_problem *problem, const double *theta);

/* Takes the step from theta, whose sums it uses up. `effective_terms` are those of the step before.
 * The results live in the arena. */
bf_status bf_take_linear_step(const bf_linear_problem *problem, const double *theta, double *sums,
                              double effective_terms, bf_arena *arena, bf_linear_step *step,
                              bf_error *error);

#endif
