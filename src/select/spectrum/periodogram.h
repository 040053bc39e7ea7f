/* Finds likely periods along one input, evenly spaced or not. */
#ifndef BF_SELECT_SPECTRUM_PERIODOGRAM_H
#define BF_SELECT_SPECTRUM_PERIODOGRAM_H

#include "select/spectrum/spacing.h"
#include "select/tuning.h"

typedef struct {
    bf_matrix inputs;
    size_t column;
    const double *target;
    /* A category, each of whose levels may have a phase of its own. 0 levels for none. */
    size_t group_column;
    size_t levels;
    double spacing; /* nothing shorter than twice this is sought */
    bool is_even;   /* most gaps are exactly that spacing */
    double low;     /* further bounds on the period; NaN for none */
    double high;
    bool has_harmonics; /* then a peak may be a harmonic of a longer cycle */
    bool is_whitened;   /* then no frequency is expected to have more power than another */
    bool is_rough;      /* then the caller refines the peaks, so that a coarser spectrum will do */
} bf_period_request;

/* Sets up a request for the periods of the sites' residuals, without bounds. A constant column has
 * the spacing `fallback_gap`. */
bf_status bf_period_request_new(const bf_sites *sites, const bf_inputs *inputs, size_t column,
                                double fallback_gap, bf_period_request *request, bf_error *error);

/* Lets a request on uneven rows reach down to that period, or as far as their times resolve. */
void bf_reach_below_spacing(bf_period_request *request, double shortest);

typedef struct {
    double periods[BF_PEAK_COUNT];
    bool is_clear[BF_PEAK_COUNT]; /* noise would seldom make such a peak */
} bf_peaks;

/* Finds the strongest peaks, once smooth trends are removed. Where there are too few, the rest
 * repeat the last period, or the span if there is none. */
bf_status bf_find_periods(const bf_period_request *request, bf_peaks *peaks, bf_error *error);

#endif
