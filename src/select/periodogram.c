#include "select/periodogram.h"

#include "simd/simd.h"

#include <math.h>

/* Frequencies per cycle over the whole span. A period must be well within one such cycle for
 * Newton's steps to reach it. */
enum {
    OVERSAMPLING = 6,
    MOST_FREQUENCIES = 1 << 16
};

/* Removes the projection on `direction` from `values`. */
static void project_out(size_t count, const double *direction, double *values) {
    const bf_simd_loops *simd = bf_simd();
    double norm = simd->dot(count, direction, direction);
    if (norm > 1e-20) {
        simd->add_scaled(count, -simd->dot(count, direction, values) / norm, direction, values);
    }
}

/* `powers` has room for three columns. */
static void detrend(size_t count, const double *position, double *powers, double *values) {
    for (size_t degree = 0; degree < 3; degree++) {
        double *power = powers + degree * count;
        for (size_t i = 0; i < count; i++) {
            power[i] = pow(position[i], (double)degree);
        }
        for (size_t lower = 0; lower < degree; lower++) {
            project_out(count, powers + lower * count, power);
        }
        project_out(count, power, values);
    }
}

/* |sum y exp(2 pi i k position / OVERSAMPLING)|^2 for each k, by turning every term one step at a
 * time. `real` holds y on entry, and `work` has room for three columns. */
static void measure_power(size_t count, const double *position, double *restrict real,
                          double *restrict work, size_t frequencies, double *power) {
    double *imaginary = work;
    double *cosine = work + count;
    double *sine = work + 2 * count;
    for (size_t i = 0; i < count; i++) {
        imaginary[i] = 0;
        cosine[i] = cos(2 * M_PI * position[i] / OVERSAMPLING);
        sine[i] = sin(2 * M_PI * position[i] / OVERSAMPLING);
    }
    for (size_t k = 0; k < frequencies; k++) {
        double real_sum = 0;
        double imaginary_sum = 0;
#pragma omp simd reduction(+ : real_sum, imaginary_sum)
        for (size_t i = 0; i < count; i++) {
            real_sum += real[i];
            imaginary_sum += imaginary[i];
            double turned = real[i] * cosine[i] - imaginary[i] * sine[i];
            imaginary[i] = real[i] * sine[i] + imaginary[i] * cosine[i];
            real[i] = turned;
        }
        power[k] = real_sum * real_sum + imaginary_sum * imaginary_sum;
    }
}

/* Takes the highest peak, and clears its side lobes. Returns its place, or 0 if there is none.
 * Power is weighed by frequency, so that the slow wiggles of a trend do not hide every cycle. */
static double take_peak(double *power, size_t frequencies) {
    size_t best = 0;
    for (size_t k = OVERSAMPLING; k + 1 < frequencies; k++) {
        bool is_peak = power[k] > power[k - 1] && power[k] >= power[k + 1] && power[k - 1] >= 0 &&
                       power[k + 1] >= 0;
        if (is_peak && power[k] * sqrt((double)k) > power[best] * sqrt((double)best)) {
            best = k;
        }
    }
    if (best == 0) {
        return 0;
    }
    double bend = 2 * power[best] - power[best - 1] - power[best + 1];
    double place = (double)best + 0.5 * (power[best + 1] - power[best - 1]) / bend;
    size_t reach = 2 * (size_t)OVERSAMPLING;
    for (size_t k = best - bf_min(best - 1, reach); k < bf_min(frequencies, best + reach); k++) {
        power[k] = -1;
    }
    return place;
}

bf_status bf_find_periods(size_t count, const double *x, const double *y, double spacing,
                          double periods[BF_PEAK_COUNT], bf_arena *scratch, bf_error *error) {
    double low = x[0];
    double high = x[0];
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, x[i]);
        high = fmax(high, x[i]);
    }
    double span = fmax(high - low, spacing);
    size_t frequencies = (size_t)fmin(MOST_FREQUENCIES, OVERSAMPLING * span / (2 * spacing) + 2.5);
    double *position = NULL;
    double *values = NULL;
    double *work = NULL;
    double *power = NULL;
    BF_TRY(BF_NEW(scratch, position, count, error));
    BF_TRY(BF_COPY(scratch, values, y, count, error));
    BF_TRY(BF_NEW(scratch, work, 3 * count, error));
    BF_TRY(BF_NEW(scratch, power, frequencies, error));
    for (size_t i = 0; i < count; i++) {
        position[i] = (x[i] - low) / span - 0.5;
    }
    detrend(count, position, work, values);
    measure_power(count, position, values, work, frequencies, power);
    for (size_t rank = 0; rank < BF_PEAK_COUNT; rank++) {
        double place = take_peak(power, frequencies);
        double fallback = rank > 0 ? periods[rank - 1] : span;
        periods[rank] = place > 0 ? span * OVERSAMPLING / place : fallback;
    }
    return BF_OK;
}
