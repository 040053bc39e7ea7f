/* How the sites are spaced along one input. */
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

/* Measures the gaps along a column. A constant column has one gap, of `fallback`. */
bf_status bf_measure_gaps(const bf_sites *sites, size_t column, double fallback, bf_gaps *found,
                          bf_error *error);

#endif
