/* The power of a target at each frequency along one input, once smooth trends are removed. */
#ifndef BF_SELECT_SPECTRUM_POWER_H
#define BF_SELECT_SPECTRUM_POWER_H

#include "select/spectrum/periodogram.h"

typedef struct {
    size_t count;
    double span;    /* of the input */
    double *power;  /* entry k is of k / BF_OVERSAMPLING cycles over the span */
    bool *is_taken; /* by a peak; all false at first */
    bool is_whitened;
} bf_spectrum;

/* Computes the power at each frequency up to half the rate of the spacing. With a category, it is
 * the sum of the powers of its levels. */
bf_status bf_measure_spectrum(const bf_period_request *request, bf_arena *scratch, bf_spectrum *s,
                              bf_error *error);

#endif
