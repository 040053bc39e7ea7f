/* The log evidence of a problem's rows as a function of its hyperparameters: the solver's density
 * of the sites' means, times that of the rows' scatter around them. */
#ifndef BF_GP_EVIDENCE_H
#define BF_GP_EVIDENCE_H

#include "gp/solver.h"
#include "likelihood/scatter.h"

/* Readies the problem's solver for many evaluations. The problem must outlive the evidence. */
bf_status bf_evidence_open(const bf_gp_problem *problem, bf_arena *arena, bf_evidence *evidence,
                           bf_error *error);

/* Sets `log_evidence` and `quadratic` for the problem's present values, noise and jitter. */
bf_status bf_evidence_value(bf_evidence *evidence, bf_error *error);

/* Writes the gradient of the latest value, which must be finite, and an information matrix. Both
 * are by the kernel's free parameters, the log of the noise sd, and its shape's weights. */
bf_status bf_evidence_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                  bf_error *error);

/* Sums the scatter's terms over all the sites. */
bf_scatter_terms bf_problem_scatter_terms(const bf_gp_problem *problem);

#endif
