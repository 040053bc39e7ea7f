/* Learns a linear model's noise sd and its prior's scales by evidence. */
#ifndef BF_LINEAR_SCALES_H
#define BF_LINEAR_SCALES_H

#include "linear/scale_evidence.h"

typedef struct {
    double target_scale;
    bool learns_noise;
    bool learns_signal;
    bool ignores_priors;
    double noise;  /* given, or learnt */
    double signal; /* the sd of each scaled column */
    /* Results only. */
    double effective_terms; /* the rows' worth of information on the noise that they use up */
    double log_occam_factor;
    bool converged;
} bf_scales;

/* Leaves the prior as it is. */
bf_status bf_learn_scales(const bf_linear_system *system, const bf_weight_prior *prior,
                          bf_scales *scales, bf_error *error);

/* From the result of bf_learn_scales, applied to the prior, makes a prior in the arena that gives
 * each scaled column a scale of its own, which is 0 for a term that the evidence does not support.
 */
bf_status bf_learn_relevance(const bf_linear_system *system, bf_weight_prior *prior,
                             bf_scales *scales, bf_arena *arena, bf_error *error);

/* The posterior mean and variance of the log of a learnt noise sd, relative to its learnt value,
 * with the signal's sd integrated out. `scales` has been learnt, and applied to the prior. */
bf_status bf_noise_moments(const bf_linear_system *system, const bf_weight_prior *prior,
                           const bf_scales *scales, bf_moments *log_noise, bf_error *error);

#endif
