/* Estimates a GP's hyperparameters. */
#ifndef BF_SELECT_HYPERPARAMETERS_ESTIMATE_H
#define BF_SELECT_HYPERPARAMETERS_ESTIMATE_H

#include "gp/uncertainty.h"
#include "select/monitor.h"
#include "spec/spec.h"

/* What an estimation is given. */
typedef struct {
    const bf_spec *spec;
    const bf_extent *extents;
    bf_monitor *monitor;

    /* The kernel is one of many, so it gets its priors, constant noise and a rough optimum. */
    bool is_candidate;
    bool is_rough; /* it gets only what a candidate gets, but from as many sites as the last fit */
    /* Where the sites stand in for other rows, those. The problem's values are then the only start.
     * NULL to take the sites for normal. */
    const struct bf_observations *observations;
    const double *goal; /* the log evidence that a candidate must approach to matter, or NULL */
    /* If the kernel's starts come from an earlier fit: that fit's noise sd and its number of sites.
     * Otherwise both are 0. */
    double start_noise;
    size_t start_size;
    bool is_partner; /* of a member that is averaged with another, whose kernel was chosen */
    bool is_brief;   /* it starts from another fit of many rows, and takes only a few rounds */
} bf_estimation;

/* What an estimation gives back, besides the values. */
typedef struct {
    double log_evidence; /* with exact repeats counted once */
    double sites;        /* that the evidence amounts to; 0 if nothing was estimated */
    size_t count;        /* of values that were estimated */
    double log_occam_factor;
    bool converged;
    bf_uncertainty uncertainty; /* not of a candidate */
} bf_estimation_result;

/* Returns how many of the problem's sites its values are estimated from. */
size_t bf_estimation_size(const bf_gp_problem *problem);

/* Sets the problem's values, its noise if that is learnt, and the jitter that they need. The result
 * points into the arena. */
bf_status bf_estimate_hyperparameters(bf_gp_problem *problem, const bf_estimation *estimation,
                                      bf_arena *arena, bf_estimation_result *result,
                                      bf_error *error);

#endif
