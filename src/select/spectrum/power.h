/* The power of a target at each frequency along one input, once smooth trends are removed. */
#ifndef BF_SELECT_SPECTRUM_POWER_H
#define BF_SELECT_SPECTRUM_POWER_H

#include "select/spectrum/periodogram.h"

enum {
    /* Frequencies per cycle over the whole span. A period must be well within one such cycle for
     * Newton's steps to reach it. */
    BF_OVERSAMPLING = 6,
    BF_MOST_FREQUENCIES = 1 << 20
};

typedef struct {
    size_t count;
    double span; /* of the input */
    double *power;
    bool *is_taken; /* by a peak; all false at first */
    bool is_whitened;
} bf_spectrum;

bf_status bf_measure_spectrum(const bf_period_search *search, bf_arena *scratch, bf_spectrum *s,
                              bf_error *error);

#endif
