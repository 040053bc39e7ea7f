/* Turns joint moments on the model's scale into those in the target's units. */
#ifndef BF_LIKELIHOOD_CONVERT_H
#define BF_LIKELIHOOD_CONVERT_H

#include "likelihood/likelihood.h"

/* Jointly normal values of the function at some points. */
typedef struct {
    double *means;
    bf_matrix covariance;    /* its lower triangle */
    double *noise_variances; /* by point */
} bf_joint_moments;

/* Tells whether a member's nodes are mixed before their moments are converted, and not after. */
bool bf_converts_mixed_moments(const bf_likelihood *likelihood, bool is_noisy);

/* Converts the means and the covariance in place: to those of new observations if it `is_noisy`,
 * and else of the function. `details` are the points' cells of the detail column. */
bf_status bf_likelihood_convert_moments(const bf_likelihood *likelihood, bool is_noisy,
                                        const double *details, bf_joint_moments moments,
                                        bf_arena *scratch, bf_error *error);

/* The joint moments, on the model's scale, of the function and its slope at one point. */
typedef struct {
    double mean;
    double variance;
    double noise_variance;
    double slope_mean;
    double slope_sd;
    double covariance; /* of the function and its slope */
} bf_slope_moments;

/* Gives the mean and the sd of the slope of an observation's mean, in the target's units. Only for
 * a likelihood that is not plain. */
void bf_likelihood_convert_slope(const bf_likelihood *likelihood, const bf_slope_moments *moments,
                                 double detail, double *mean, double *sd);

#endif
