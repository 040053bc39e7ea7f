/* An exact fit of a few thousand sites spends nearly all its time on a few Newton steps over them
 * all. An even sample would be cheaper, but hides the short scales by which they predict. So an
 * automatic fit climbs on a problem that keeps those: in few inputs, all the sites under the local
 * solver; and in more, a sample that is whole around one place and thins out from there. */
#ifndef BF_SELECT_HYPERPARAMETERS_LARGE_EXACT_H
#define BF_SELECT_HYPERPARAMETERS_LARGE_EXACT_H

#include "select/hyperparameters/objective.h"

bool bf_is_large_exact_fit(const bf_gp_problem *problem, const bf_estimation *estimation);

/* Does for such a fit what bf_find_mode does. */
bf_status bf_find_mode_of_large_exact(bf_hyperparameters *h, const bf_estimation *estimation,
                                      bf_arena *scratch, bf_optimum *best, double *sites,
                                      bf_error *error);

#endif
