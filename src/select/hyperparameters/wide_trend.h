/* Finds the mode for a long series whose trend has many terms. A filter would carry each term
 * through every evaluation. So many rows pin the terms' weights down, so the hyperparameters are
 * estimated from what those weights leave. */
#ifndef BF_SELECT_HYPERPARAMETERS_WIDE_TREND_H
#define BF_SELECT_HYPERPARAMETERS_WIDE_TREND_H

#include "select/hyperparameters/objective.h"

/* Tells whether the problem is such a series. */
bool bf_has_wide_trend(const bf_gp_problem *problem, const bf_spec *spec);

/* Does as bf_find_mode. The optimum's evidence is that of the rows less the trend. */
bf_status bf_find_mode_beside_trend(bf_hyperparameters *h, const bf_estimation *estimation,
                                    bf_arena *scratch, bf_optimum *best, double *sites,
                                    bf_error *error);

#endif
