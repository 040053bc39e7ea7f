/* A GP's free hyperparameters as the optimiser sees them: a vector of coordinates, theta. It holds
 * the kernel's free parameters in order, and then the noise sd if that is free. Each is a log,
 * except a position, which is in sds of its column, a tilt, which is itself, and a correlation,
 * which is a logit. The weights of a noise that varies come last. */
#ifndef BF_SELECT_HYPERPARAMETERS_COORDINATES_H
#define BF_SELECT_HYPERPARAMETERS_COORDINATES_H

#include "gp/problem.h"
#include "optimize/newton.h"
#include "select/tuning.h"

typedef struct {
    size_t index; /* among the kernel's parameters */
    double unit;  /* of a position; else 0 */
    /* For a length: the range that its column would have without outliers or gaps between
     * clusters. */
    double dense_range;
    double guesses[BF_PEAK_COUNT]; /* of a period, or of the place of a change */
} bf_free_parameter;

typedef struct {
    const bf_gp_problem *problem;
    size_t kernel_count; /* of the kernel's coordinates, and so the index of the noise's */
    size_t count;
    bool forgets_starts; /* then the lengths and sds that the expression gives count as left out */
    bf_free_parameter *free;
    bf_hyperprior *priors;
    double *variances; /* scratch, by parameter */
    double *values;    /* scratch */
    bf_evaluator evaluator;
} bf_hyperparameters;

/* Lists the problem's free hyperparameters, and gives each a prior and guesses from the data. */
bf_status bf_hyperparameters_new(const bf_gp_problem *problem, bool learns_noise,
                                 const bf_extent *extents, bf_arena *arena, bf_hyperparameters *h,
                                 bf_error *error);

/* Writes all of the kernel's values, fixed ones too. */
void bf_hyperparameters_apply(const bf_hyperparameters *h, const double *theta, double *values);

/* Sets the values and the noise of a problem with the same kernel. */
void bf_hyperparameters_set(const bf_hyperparameters *h, const double *theta,
                            bf_gp_problem *problem);

/* Tells whether the parameter is a period or a place whose starts are guessed from the data. That
 * is so unless the expression gives it a start without bounds or a prior. */
bool bf_parameter_needs_guesses(const bf_parameter *parameter);

/* Converts a value of the k-th free parameter to its coordinate. */
double bf_coordinate_of(const bf_hyperparameters *h, size_t k, double value);

/* Returns the coordinate at which the expression starts the k-th free parameter, or NaN. */
double bf_hyperparameter_given(const bf_hyperparameters *h, size_t k);

/* Converts the sds in theta from shares to coordinates. On entry each is the log of the share of
 * the target's scale that its term should have, whatever units the rest of the term is in. */
void bf_hyperparameters_size_terms(bf_hyperparameters *h, double *theta);

static inline bool bf_noise_is_free(const bf_hyperparameters *h) {
    return h->count > h->kernel_count;
}

static inline const bf_parameter *bf_free_parameter_at(const bf_hyperparameters *h, size_t k) {
    return &h->problem->kernel->parameters[h->free[k].index];
}

#endif
