/* The plain log evidence of a problem, by coordinates that no data have scaled: the log of each
 * free parameter, a position itself, or the logit of a correlation; then the log of the noise sd,
 * if that is free. There are no priors and no jitter, and every copy of a row counts. */
#ifndef BF_SELECT_HYPERPARAMETERS_SURFACE_H
#define BF_SELECT_HYPERPARAMETERS_SURFACE_H

#include "gp/solver.h"
#include "optimize/newton.h"

typedef struct {
    bf_gp_problem problem;
    const bf_options *options; /* for progress and the seed */
    size_t kernel_count;
    size_t count;
    bf_evidence evidence;
    double *gradient; /* with the noise's, even if that is fixed */
    bf_matrix information;
} bf_evidence_surface;

/* Readies a surface whose problem and options are set. The noise is free if it is NaN. */
bf_status bf_evidence_surface_open(bf_evidence_surface *surface, bf_arena *arena, bf_error *error);

/* Computes the log evidence and, unless that is NULL, the gradient, which is 0 at -infinity. */
bf_status bf_evidence_surface_at(bf_evidence_surface *surface, const double *theta,
                                 double *log_evidence, double *gradient, bf_error *error);

/* Moves optimum->theta to a local maximum within the bounds. */
bf_status bf_evidence_surface_climb(bf_evidence_surface *surface, const double *low,
                                    const double *high, bf_arena *scratch, bf_optimum *optimum,
                                    bf_error *error);

#endif
