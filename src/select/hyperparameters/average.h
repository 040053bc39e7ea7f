/* The posterior of a GP's hyperparameters around its mode. */
#ifndef BF_SELECT_HYPERPARAMETERS_AVERAGE_H
#define BF_SELECT_HYPERPARAMETERS_AVERAGE_H

#include "select/hyperparameters/objective.h"

/* By Laplace's approximation. */
bf_status bf_spread_hyperparameters(const bf_hyperparameters *h, const bf_optimum *mode,
                                    bf_arena *arena, bf_uncertainty *uncertainty, bf_error *error);

/* After that: draws the nodes to average over, and refines the spreads. */
bf_status bf_average_hyperparameters(bf_level *l, const bf_optimum *mode, bf_arena *arena,
                                     bf_arena *scratch, bf_uncertainty *uncertainty,
                                     bf_error *error);

#endif
