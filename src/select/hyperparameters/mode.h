/* Finds the mode of a GP's hyperparameters. */
#ifndef BF_SELECT_HYPERPARAMETERS_MODE_H
#define BF_SELECT_HYPERPARAMETERS_MODE_H

#include "select/hyperparameters/objective.h"

/* Finds the best mode that its starts lead to, on all the problem's sites, and the sites that
 * its evidence amounts to. There must be a free hyperparameter. The mode lives in `scratch`. */
bf_status bf_find_mode(bf_hyperparameters *h, const bf_estimation *estimation, bf_arena *scratch,
                       bf_optimum *best, double *sites, bf_error *error);

#endif
