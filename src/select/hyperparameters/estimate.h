/* Estimates a GP's hyperparameters. */
#ifndef BF_SELECT_HYPERPARAMETERS_ESTIMATE_H
#define BF_SELECT_HYPERPARAMETERS_ESTIMATE_H

#include "gp/uncertainty.h"
#include "select/watch.h"

typedef struct {
    /* The task. */
    bool learns_noise;
    const bf_extent *extents;
    const bf_options *definition;
    bf_watch *watch;

    /* The kernel is one of many, so it gets its priors, constant noise and a rough optimum. */
    bool is_candidate;
    const double *goal; /* the log evidence that a candidate must approach to matter, or NULL */
    /* If the kernel's starts come from an earlier fit: its noise and its sites. Else zeros. */
    double start_noise;
    size_t start_size;

    /* Results. */
    double log_evidence; /* with exact repeats counted once */
    double sites;        /* that the evidence amounts to */
    size_t count;        /* of values that were estimated */
    double log_occam_factor;
    bool converged;
    bf_uncertainty uncertainty; /* not of a candidate */
} bf_estimation;

/* Returns how many of the problem's sites its values are estimated from. */
size_t bf_estimation_size(const bf_gp_problem *problem);

/* Sets the problem's values, its noise if that is learnt, and the jitter that they need. Results
 * live in the arena. */
bf_status bf_estimate_hyperparameters(bf_gp_problem *problem, bf_estimation *estimation,
                                      bf_arena *arena, bf_error *error);

#endif
