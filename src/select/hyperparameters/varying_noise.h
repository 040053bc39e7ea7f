/* Lets the noise of a fitted GP vary with the inputs. */
#ifndef BF_SELECT_HYPERPARAMETERS_VARYING_NOISE_H
#define BF_SELECT_HYPERPARAMETERS_VARYING_NOISE_H

#include "select/hyperparameters/objective.h"

/* Gives the problem a noise shape in `arena`, and adds its weights to the hyperparameters and to
 * their optimum. */
bf_status bf_estimate_varying_noise(bf_gp_problem *problem, const bf_estimation *estimation,
                                    bf_hyperparameters *h, bf_arena *arena, bf_arena *scratch,
                                    bf_optimum *best, bf_error *error);

#endif
