/* The posterior of a GP's hyperparameters around its mode. */
#ifndef BF_SELECT_HYPERPARAMETERS_AVERAGE_H
#define BF_SELECT_HYPERPARAMETERS_AVERAGE_H

#include "select/hyperparameters/objective.h"

/* Sets the spreads, from which hyperparameters get their intervals, by Laplace's approximation. */
bf_status bf_spread_hyperparameters(const bf_hyperparameters *h, const bf_optimum *mode,
                                    bf_arena *arena, bf_uncertainty *uncertainty, bf_error *error);

/* Draws the nodes: the sets of values that predictions average over. Where the draws allow, it
 * also refines the spreads, which must have been set. */
bf_status bf_average_hyperparameters(bf_subsample *sample, const bf_optimum *mode, bf_arena *arena,
                                     bf_arena *scratch, bf_uncertainty *uncertainty,
                                     bf_error *error);

#endif
