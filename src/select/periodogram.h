/* Likely periods of a series, evenly spaced or not. */
#ifndef BF_SELECT_PERIODOGRAM_H
#define BF_SELECT_PERIODOGRAM_H

#include "common/arena.h"

enum {
    BF_PEAK_COUNT = 4
};

/* The periods of the strongest peaks, from twice `spacing` up, once a quadratic trend is removed.
 * Where there are fewer peaks, the rest repeat the last. */
bf_status bf_find_periods(size_t count, const double *x, const double *y, double spacing,
                          double periods[BF_PEAK_COUNT], bf_arena *scratch, bf_error *error);

#endif
