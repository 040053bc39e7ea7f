/* Chooses a GP's solver. */
#ifndef BF_SELECT_SOLVER_CHOICE_H
#define BF_SELECT_SOLVER_CHOICE_H

#include "gp/gp.h"
#include "spec/spec.h"

/* Sets the problem's solver to the one that the spec asks for, or else chooses by the size, the
 * kernel and the memory. Fails if that solver cannot take the problem. `values` is NULL until they
 * are known. Only the function below chooses the sparse solver, since that needs the values. */
bf_status bf_choose_solver(bf_gp_problem *problem, const double *values, const bf_spec *spec,
                           bf_error *error);

/* Chooses between Vecchia and the sparse solver, by how well each predicts held-out rows. The GP's
 * solver must be Vecchia, and its values known. */
bf_status bf_choose_solver_by_holdout(const bf_gp *gp, const bf_trend *trend, uint64_t seed,
                                      const bf_solver **chosen, bf_error *error);

#endif
