/* A GP's free hyperparameters as the optimiser sees them: their priors, and starts from the data.
 * Theta holds the kernel's free parameters in order, and then the noise sd if that is free. Each
 * is a log, except a center, which is in sds of its column, and a correlation, which is a logit. */
#ifndef BF_SELECT_HYPERPARAMETERS_H
#define BF_SELECT_HYPERPARAMETERS_H

#include "gp/problem.h"
#include "optimize/newton.h"
#include "select/periodogram.h"

typedef struct {
    size_t index; /* among the kernel's parameters */
    double unit;  /* of a center; else 0 */
    /* For a length: the range that its column would have without outliers or gaps between
     * clusters. */
    double dense_range;
    double periods[BF_PEAK_COUNT];
} bf_free_parameter;

typedef struct {
    const bf_gp_problem *problem;
    size_t kernel_count;
    size_t count;
    bf_free_parameter *free;
    bf_hyperprior *priors;
    double *variances; /* scratch, by parameter */
    double *values;    /* scratch */
    bf_evaluator evaluator;
} bf_hyperparameters;

bf_status bf_hyperparameters_new(const bf_gp_problem *problem, bool learns_noise,
                                 const bf_extent *extents, bf_arena *arena, bf_hyperparameters *h,
                                 bf_error *error);

/* Writes all of the kernel's values, fixed ones too. */
void bf_hyperparameters_apply(const bf_hyperparameters *h, const double *theta, double *values);

/* The value that the expression gives the k-th free parameter, as theta; NaN if none. */
double bf_hyperparameter_given(const bf_hyperparameters *h, size_t k);

/* Sets each log sd in theta from the share of the target's scale that it holds on entry to the
 * value that gives its term that share, whatever units the rest of the term has. */
void bf_hyperparameters_size_terms(bf_hyperparameters *h, double *theta);

static inline const bf_parameter *bf_free_parameter_at(const bf_hyperparameters *h, size_t k) {
    return &h->problem->kernel->parameters[h->free[k].index];
}

#endif
