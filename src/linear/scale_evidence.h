/* A linear model's log evidence, as a function of its noise sd and of the signal: the factor on the
 * sds of its prior's scaled columns. */
#ifndef BF_LINEAR_SCALE_EVIDENCE_H
#define BF_LINEAR_SCALE_EVIDENCE_H

#include "linear/system.h"

/* The least noise sd, relative to the target's scale: just above the statistics' own rounding. */
#define BF_LEAST_LINEAR_NOISE 1e-12

/* By the log noise, and then by the log signal. */
typedef struct {
    double gradient[2];
    double information[2][2];
    double effective_terms; /* the rows' worth of information on the noise that the weights use */
} bf_scale_derivatives;

typedef struct {
    /* Variances count relative to the target's, which keeps the value small and free of units. */
    double (*value)(void *state, double noise, double signal);
    bf_scale_derivatives (*derivatives)(void *state); /* at the latest value */
    void *state;
    bool has_null_space;  /* the scaled columns do not span the terms */
    double other_squares; /* of the residuals that no weights remove */
    double rounding;      /* a gain for each row that the value is sure to show */
} bf_scale_evidence;

/* With P terms, each value costs O(P), after one SVD. */
bf_status bf_spectral_evidence(const bf_linear_system *system, const bf_weight_prior *prior,
                               double target_scale, bf_arena *arena, bf_scale_evidence *evidence,
                               bf_error *error);

/* For a system with L levels set apart, and P other terms. Each value costs O(L P^2). */
bf_status bf_evidence_with_levels(const bf_linear_system *system, const bf_weight_prior *prior,
                                  double target_scale, bf_arena *arena, bf_scale_evidence *evidence,
                                  bf_error *error);

#endif
