/* Estimates the hyperparameters of a GP whose sites stand in for rows that are not normal. */
#ifndef BF_SELECT_HYPERPARAMETERS_REFINE_H
#define BF_SELECT_HYPERPARAMETERS_REFINE_H

#include "select/hyperparameters/objective.h"

/* Moves the optimum from its theta to the nearest mode of the rows' evidence, and matches the
 * problem's sites there. Gives the sites that its evidence amounts to. */
bf_status bf_refine_with_observations(bf_hyperparameters *h, const bf_estimation *estimation,
                                      bf_arena *scratch, bf_optimum *best, double *sites,
                                      bf_error *error);

#endif
