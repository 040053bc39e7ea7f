/* Guesses where along one input the target changes its behaviour. */
#ifndef BF_SELECT_HYPERPARAMETERS_CHANGE_PLACES_H
#define BF_SELECT_HYPERPARAMETERS_CHANGE_PLACES_H

#include "gp/sites.h"

enum {
    BF_PLACE_COUNT = 5
};

/* Finds, in this order: where the residual's mean changes most, where its roughness does, its
 * largest jump, and the points a third and two thirds of the way through the sites. */
bf_status bf_find_places(const bf_sites *sites, size_t column, bf_arena *scratch,
                         double places[BF_PLACE_COUNT], bf_error *error);

#endif
