/* A likelihood in names and numbers, from which other code can find the mean and the sd of an
 * observation without this library. */
#ifndef BF_LIKELIHOOD_RECIPE_H
#define BF_LIKELIHOOD_RECIPE_H

#include "likelihood/likelihood.h"

enum {
    BF_MOST_WARP_CONSTANTS = 8
};

typedef struct {
    const char *family_name;
    /* A mixture on the model's scale counts as one normal. If not, each part is observed apart. */
    bool pools_parts;

    /* Where the noise is normal. */
    const char *warp_name; /* "identity" if there is none */
    double constants[BF_MOST_WARP_CONSTANTS];
    size_t constant_count;
    double bounds[4]; /* the floor and the ceiling, in the target's units and then warped */
    double skew;      /* the variances by which the mass of a target's square lies above the mean */

    /* Where it is not. */
    const char *link_name;
    double shift;
    double slope;
    double sd_per_noise; /* on the link's scale */
} bf_recipe;

bf_recipe bf_recipe_of(const bf_likelihood *likelihood);

#endif
