/* How the sites lie along one input, and where along it something seems to change. */
#ifndef BF_SELECT_SPECTRUM_SPACING_H
#define BF_SELECT_SPECTRUM_SPACING_H

#include "gp/sites.h"

/* The typical gap between a column's distinct values, and how many gaps there are. */
typedef struct {
    double median;
    double mean;
    double count;
    bool is_even;
} bf_gaps;

/* A constant column has the gap `fallback`. */
bf_status bf_measure_gaps(const bf_sites *sites, size_t column, double fallback, bf_gaps *found,
                          bf_error *error);

enum {
    BF_PLACE_COUNT = 5
};

/* Where the residual's level changes most, where its roughness does, its largest jump, and the
 * points a third and two thirds of the way through the sites. */
bf_status bf_find_places(const bf_sites *sites, size_t column, bf_arena *scratch,
                         double places[BF_PLACE_COUNT], bf_error *error);

#endif
