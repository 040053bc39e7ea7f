/* From row statistics to a fitted linear model. */
#ifndef BF_LINEAR_POSTERIOR_H
#define BF_LINEAR_POSTERIOR_H

#include "linear/prior.h"

/* The least degrees of freedom under the default prior: above 2, so that sds exist. */
#define BF_LEAST_DEGREES 2.5

typedef enum {
    BF_ESTIMATE_BAYES,
    BF_ESTIMATE_MAP,
    BF_ESTIMATE_MLE
} bf_estimate;

typedef struct {
    bf_prior_request prior;
    bf_estimate estimate;
    double noise;     /* NaN to estimate it */
    bool is_weighted; /* the statistics' rows are divided by their noise sds */
    bool was_learnt;  /* then, whether `noise` came from these rows */
} bf_linear_request;

/* What every model has, a GP too. A value that does not apply is NaN. */
typedef struct {
    bf_weights prior; /* without columns if it is flat */
    bf_weights weights;
    double noise_sd;
    /* Student-t where finite, and then the weights' maps and noise_sd are scales, not sds. */
    double degrees;
    double log_evidence;
    double log_occam_factor;
    double r_squared;
    bool converged;

    /* Linear models only. */
    double log_likelihood;
    double residual_sd;
    double ridge;
    double map_noise; /* the sigma, in the statistics' weighting, that scales the weights' map */
    /* The sum of squares behind an estimated noise, and its terms: leaving a row out changes both.
     */
    double squares;
    double square_count;
    double score; /* what a search over other hyperparameters should maximise */
} bf_posterior;

bf_posterior bf_posterior_blank(void);

bf_status bf_linear_posterior(const bf_linear_request *request, const bf_basis *basis,
                              const bf_row_statistics *statistics, bf_arena *arena,
                              bf_posterior *posterior, bf_error *error);

#endif
