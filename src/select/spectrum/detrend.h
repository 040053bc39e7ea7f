/* Removes smooth trends from a target, which would otherwise fill its periodogram. */
#ifndef BF_SELECT_SPECTRUM_DETREND_H
#define BF_SELECT_SPECTRUM_DETREND_H

#include "linalg/matrix.h"

/* Maps a column to [-1/2, 1/2], or to 0 if it is constant, and returns its span. */
double bf_unit_positions(bf_matrix column, double *position);

/* Subtracts from `values` a least-squares polynomial in each input in turn. The one in `column`,
 * along which cycles are sought, comes last and has a low degree. */
bf_status bf_remove_trends(bf_matrix inputs, size_t column, double *values, bf_error *error);

#endif
