/* Estimates a GP's hyperparameters. */
#ifndef BF_SELECT_ESTIMATE_H
#define BF_SELECT_ESTIMATE_H

#include "gp/problem.h"

typedef struct {
    bool learns_noise;
    const bf_extent *extents;
    const bf_options *definition; /* for `hyper` and `seed` */
    const bf_options *options;    /* for progress */
    /* Results. */
    double log_occam_factor;
    bool converged;
} bf_estimation;

/* Sets the problem's values, its noise if that is learnt, and the jitter that they need. */
bf_status bf_estimate_hyperparameters(bf_gp_problem *problem, bf_estimation *estimation,
                                      bf_error *error);

#endif
