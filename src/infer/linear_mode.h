/* Fits a linear model under a likelihood that is not normal, by Laplace's approximation. */
#ifndef BF_INFER_LINEAR_MODE_H
#define BF_INFER_LINEAR_MODE_H

#include "infer/linear_step.h"

/* Adds the sums of all the rows at a point. */
typedef struct bf_sums_source {
    bf_status (*add)(void *context, const bf_linear_point *point, double *sums, bf_error *error);
    void *context;
} bf_sums_source;

typedef struct {
    const bf_basis *basis;
    const bf_row_statistics *statistics; /* of all the rows, earlier ones too */
    bf_linear_request request;
    bool learns_degrees;
    bf_sums_source rows;
    bf_sums_source sample;           /* of those, to start from; its `add` may be NULL */
    const bf_linear_memory *earlier; /* as bf_linear_problem has it */
    bf_moments earlier_function;
    const bf_options *options; /* for progress */
} bf_linear_job;

typedef struct {
    bf_posterior
        posterior; /* its map_noise is the factor by which the noise's uncertainty widens it */
    bf_linear_memory memory;
    bf_moments function; /* which scale the priors */
    double censored;     /* of the rows that the passes had */
} bf_linear_fit;

/* Sets the likelihood's degrees of freedom too, if those are learnt. Fails if a flat prior leaves
 * no mode, as where the classes are separable. The results live in the arena. */
bf_status bf_fit_linear_mode(const bf_linear_job *job, bf_likelihood *likelihood, bf_arena *arena,
                             bf_linear_fit *fit, bf_error *error);

#endif
