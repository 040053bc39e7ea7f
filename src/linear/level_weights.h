/* Gives back their weights to the levels that a linear system has set apart. */
#ifndef BF_LINEAR_LEVEL_WEIGHTS_H
#define BF_LINEAR_LEVEL_WEIGHTS_H

#include "linear/system.h"

/* A Gaussian over the system's terms, and over an effect of each level, the first one too. */
typedef struct {
    bf_precise map;
    bf_precise effects; /* a row for each level, on the map's normals */
    double *own_sds;    /* of each effect, given those normals */
} bf_split_weights;

/* Finds the effects' posterior from the split's map. The prior was solved with `noise`, and the
 * posterior's sds are in proportion to `scale`. */
bf_status bf_level_posterior(const bf_linear_system *system, const bf_weight_prior *prior,
                             double noise, double scale, bf_arena *arena, bf_split_weights *split,
                             bf_error *error);

/* Sets the map to the prior's, and the effects to their prior. */
bf_status bf_level_prior(const bf_linear_system *system, const bf_weight_prior *prior,
                         bf_arena *arena, bf_split_weights *split, bf_error *error);

/* Makes the weights of the whole basis, in which the first level's effect is part of the intercept.
 */
bf_status bf_join_weights(const bf_linear_system *system, const bf_split_weights *split,
                          bf_arena *scratch, bf_arena *arena, bf_weights *weights, bf_error *error);

#endif
