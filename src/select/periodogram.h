/* Likely periods along one input, evenly spaced or not. */
#ifndef BF_SELECT_PERIODOGRAM_H
#define BF_SELECT_PERIODOGRAM_H

#include "linalg/matrix.h"

enum {
    BF_PEAK_COUNT = 5
};

typedef struct {
    bf_matrix inputs;
    size_t column;
    const double *target;
    double spacing; /* nothing shorter than twice this is sought */
    bool is_even;   /* most gaps are exactly that spacing */
    double low;     /* further bounds on the period; NaN for none */
    double high;
    bool has_harmonics; /* then a peak may be a harmonic of a longer cycle */
} bf_period_search;

/* The periods of the strongest peaks, once smooth trends are removed. Where there are fewer
 * peaks, the rest repeat the last. */
bf_status bf_find_periods(const bf_period_search *search, double periods[BF_PEAK_COUNT],
                          bf_arena *scratch, bf_error *error);

#endif
