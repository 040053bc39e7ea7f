/* The priors that linear models and GPs share, so that their evidences compare. Each scales with
 * the data, so that results follow a change of units. */
#ifndef BF_OPTIMIZE_DEFAULT_PRIORS_H
#define BF_OPTIMIZE_DEFAULT_PRIORS_H

#include "optimize/newton.h"

#include <math.h>

/* The intercept's prior sd, in sds of the target. */
#define BF_INTERCEPT_WIDTH 10.0

/* On the log of the noise sd, which stays above `least` times the target's scale. */
static inline bf_hyperprior bf_noise_prior(double target_scale, double least) {
    double center = log(target_scale);
    return (bf_hyperprior){center - 1.5, 2, center + log(least), center + 30};
}

/* On the log of the sd of a signal: a kernel, or a basis. */
static inline bf_hyperprior bf_signal_prior(double scale) {
    double center = log(scale);
    return (bf_hyperprior){center, 1.25, center - 14, center + 14};
}

#endif
