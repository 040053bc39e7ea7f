/* The priors that linear models and GPs share, so that their evidences compare. Each scales with
 * the data, so that results follow a change of units. */
#ifndef BF_OPTIMIZE_DEFAULT_PRIORS_H
#define BF_OPTIMIZE_DEFAULT_PRIORS_H

#include "optimize/newton.h"

#include <math.h>

/* The intercept's prior sd, in sds of the target. */
#define BF_INTERCEPT_WIDTH 10.0

/* The prior sd of each standardised term of a GP's trend, in sds of the target. */
#define BF_TREND_WIDTH 2.0

/* The rest are in logs. The noise sd's median is about a fifth of the target's scale, and its prior
 * is wide, since data range from nearly exact to pure noise. A signal is of about the size expected
 * of it. The bounds only keep the values computable. */
#define BF_NOISE_PRIOR_SHIFT (-1.5)
#define BF_NOISE_PRIOR_SD 2.0
#define BF_NOISE_RANGE_ABOVE 30.0
#define BF_SIGNAL_PRIOR_SD 1.25
#define BF_SIGNAL_HALF_RANGE 14.0

/* Returns the prior of the log noise sd, which stays above `least` times the target's scale. */
static inline bf_hyperprior bf_noise_prior(double target_scale, double least) {
    double center = log(target_scale);
    return (bf_hyperprior){center + BF_NOISE_PRIOR_SHIFT, BF_NOISE_PRIOR_SD, center + log(least),
                           center + BF_NOISE_RANGE_ABOVE};
}

/* Returns the prior of the log sd of a signal, which is a kernel or a basis. */
static inline bf_hyperprior bf_signal_prior(double scale) {
    double center = log(scale);
    return (bf_hyperprior){center, BF_SIGNAL_PRIOR_SD, center - BF_SIGNAL_HALF_RANGE,
                           center + BF_SIGNAL_HALF_RANGE};
}

#endif
