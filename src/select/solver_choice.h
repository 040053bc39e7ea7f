/* Chooses a GP's solver. */
#ifndef BF_SELECT_SOLVER_CHOICE_H
#define BF_SELECT_SOLVER_CHOICE_H

#include "gp/gp.h"

/* Returns the solver that the options ask for, by name or by one of its settings; NULL for auto. */
const bf_solver *bf_solver_asked(const bf_options *definition);

/* Sets the solver and its settings from the options, or else from the size, the kernel and the
 * memory. `values` is NULL until they are known. It leaves sparse to the trial below. */
bf_status bf_choose_solver(bf_gp_problem *problem, const double *values,
                           const bf_options *definition, bf_error *error);

/* Tells whether the sparse solver predicts held-out rows and blocks as well as Vecchia does. The
 * GP's solver is Vecchia, and its values are known. */
bf_status bf_sparse_does_as_well(const bf_gp *gp, const bf_trend *trend, uint64_t seed, bool *does,
                                 bf_error *error);

#endif
