/* Searches for the mode of a GP's hyperparameters. */
#ifndef BF_SELECT_HYPERPARAMETERS_SEARCH_H
#define BF_SELECT_HYPERPARAMETERS_SEARCH_H

#include "select/hyperparameters/objective.h"

/* Finds the best mode that its starts lead to, on all the problem's sites, and sets the
 * estimation's `sites`. There must be a free hyperparameter. The mode lives in `scratch`. */
bf_status bf_find_mode(bf_hyperparameters *h, bf_estimation *estimation, bf_arena *scratch,
                       bf_optimum *best, bf_error *error);

#endif
