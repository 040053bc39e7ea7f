#include "select/periodogram.h"

#include "frame/statistics.h"
#include "simd/simd.h"

#include <math.h>

enum {
    /* Frequencies per cycle over the whole span. A period must be well within one such cycle for
     * Newton's steps to reach it. */
    OVERSAMPLING = 6,
    MOST_FREQUENCIES = 1 << 16,
    MAIN_LOBE = OVERSAMPLING,
    NEIGHBOURHOOD = 8 * OVERSAMPLING,
    HIGHEST_HARMONIC = 24,
    MOST_GROUPS = 12,
    FEWEST_IN_A_GROUP = 16,
    /* Degrees of the polynomials removed along the input itself, and along each other one. */
    OWN_DEGREE = 2,
    OTHER_DEGREE = 8
};

/* Noise passes these multiples of its median power once in 4,000 times, and once in 30. */
static const double CONVINCING = 12;
static const double SUGGESTIVE = 5;

typedef struct {
    size_t count;
    double *power;
    bool *is_taken;
    bool is_whitened;
} spectrum;

/* Removes the projection on `direction` from `values`. */
static void project_out(size_t count, const double *direction, double *values) {
    const bf_simd_loops *simd = bf_simd();
    double norm = simd->dot(count, direction, direction);
    if (norm > 1e-20) {
        simd->add_scaled(count, -simd->dot(count, direction, values) / norm, direction, values);
    }
}

/* Maps a column to [-1/2, 1/2], and returns its span. */
static double find_positions(bf_matrix column, double *position) {
    bf_range range = bf_range_of(column.rows, column.data);
    double span = range.high - range.low;
    for (size_t i = 0; i < column.rows; i++) {
        position[i] = span > 0 ? (column.data[i] - range.low) / span - 0.5 : 0;
    }
    return span;
}

/* `powers` has room for degree + 1 columns. */
static void remove_polynomial(const double *position, size_t degree, bf_matrix powers,
                              double *values) {
    size_t count = powers.rows;
    bf_matrix_fill(bf_columns(powers, 0, 1), 1);
    project_out(count, powers.data, values);
    for (size_t d = 1; d <= degree; d++) {
        double *power = bf_at(powers, 0, d);
        bf_simd()->multiply(count, 4, position, bf_at(powers, 0, d - 1), power);
        for (size_t lower = 0; lower < d; lower++) {
            project_out(count, bf_at(powers, 0, lower), power);
        }
        project_out(count, power, values);
    }
}

/* Adds |sum y exp(2 pi i k position / OVERSAMPLING)|^2 for each k, by turning every term one step
 * at a time. `real` holds y on entry, and `work` has room for three columns. */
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
        power[k] += real_sum * real_sum + imaginary_sum * imaginary_sum;
    }
}

/* The median power around frequency k. */
static double background(const spectrum *s, size_t k) {
    double nearby[2 * NEIGHBOURHOOD + 1];
    size_t count = 0;
    for (size_t j = k - bf_min(k, NEIGHBOURHOOD); j <= k + NEIGHBOURHOOD && j < s->count; j++) {
        nearby[count++] = s->power[j];
    }
    bf_sort_numbers(nearby, count);
    return count > 0 ? nearby[count / 2] : 0;
}

/* The best peak between two frequencies, or 0 if there is none. Allowing for the background keeps
 * the slow wiggles of a trend from hiding every cycle, and of equal aliases the slowest wins. */
static double find_peak(const spectrum *s, double lowest, double highest) {
    const double *power = s->power;
    size_t best = 0;
    double best_score = 0;
    for (size_t k = OVERSAMPLING; k + 1 < s->count; k++) {
        if (s->is_taken[k] || power[k] <= power[k - 1] || power[k] < power[k + 1] ||
            (double)k + 1 < lowest || (double)k - 1 > highest) {
            continue;
        }
        double usual = background(s, k) + 1e-3 * power[k];
        double score = power[k] / (s->is_whitened ? usual : sqrt(usual)) / pow((double)k, 0.1);
        best = score > best_score ? k : best;
        best_score = fmax(score, best_score);
    }
    if (best == 0) {
        return 0;
    }
    double bend = 2 * power[best] - power[best - 1] - power[best + 1];
    return (double)best + 0.5 * (power[best + 1] - power[best - 1]) / bend;
}

static bool stands_out(const spectrum *s, double frequency, double peak, double multiple) {
    size_t k = (size_t)lround(frequency);
    return k < s->count && !s->is_taken[k] && s->power[k] > 1e-3 * s->power[lround(peak)] &&
           s->power[k] > multiple * background(s, k);
}

static bool are_coprime(size_t a, size_t b) {
    return b == 0 ? a == 1 : are_coprime(b, a % b);
}

/* The peak is the m-th harmonic of a cycle that has power itself, or in most of the harmonics that
 * no shorter cycle has. */
static double find_fundamental(const spectrum *s, double peak, double lowest) {
    for (size_t m = HIGHEST_HARMONIC; m > 1; m--) {
        double frequency = peak / (double)m;
        if (frequency < fmax(lowest, 2 * OVERSAMPLING)) {
            continue;
        }
        int balance = 0;
        for (size_t h = 1; h < bf_max(m, 6) && (double)h * frequency < (double)s->count; h++) {
            if (are_coprime(h, m)) {
                balance += stands_out(s, (double)h * frequency, peak, SUGGESTIVE) ? 1 : -1;
            }
        }
        if (balance > 0 || stands_out(s, frequency, peak, CONVINCING)) {
            return frequency;
        }
    }
    return peak;
}

/* On daily rows a period of 7/3 repeats every 7 days too, so it fits a week as well as 7 does. The
 * evidence cannot tell them apart, but between the rows it is wrong. */
static bool is_alias(const bf_period_search *search, double harmonic, double cycle) {
    double harmonic_steps = harmonic / search->spacing;
    return search->is_even && harmonic_steps < 10 && fabs(remainder(harmonic_steps, 1)) > 0.05 &&
           cycle > 1.5 * harmonic && fabs(remainder(cycle / harmonic, 1)) < 0.1 &&
           fabs(remainder(cycle / search->spacing, 1)) < 0.1;
}

/* Marks a frequency, its nearest side lobes and its first `harmonics` multiples. */
static void take(spectrum *s, double frequency, size_t harmonics) {
    for (size_t h = 1; h <= harmonics; h++) {
        size_t center = (size_t)lround((double)h * frequency);
        size_t reach = h == 1 ? 2 * (size_t)MAIN_LOBE : MAIN_LOBE / 2;
        for (size_t k = center - bf_min(center, reach); k < bf_min(s->count, center + reach); k++) {
            s->is_taken[k] = true;
        }
    }
}

static bf_status measure_spectrum(const bf_period_search *search, bf_arena *scratch, spectrum *s,
                                  double *span, bf_error *error) {
    size_t count = search->inputs.rows;
    double *position = NULL;
    double *values = NULL;
    bf_matrix work;
    BF_TRY(BF_NEW(scratch, position, count, error));
    BF_TRY(BF_COPY(scratch, values, search->target, count, error));
    BF_TRY(bf_matrix_new(count, OTHER_DEGREE + 1, scratch, &work, error));
    for (size_t d = 0; d < search->inputs.columns; d++) {
        if (d != search->column) {
            find_positions(bf_columns(search->inputs, d, 1), position);
            remove_polynomial(position, bf_min(OTHER_DEGREE, count / 8 / search->inputs.columns),
                              work, values);
        }
    }
    *span = fmax(search->spacing,
                 find_positions(bf_columns(search->inputs, search->column, 1), position));
    remove_polynomial(position, OWN_DEGREE, work, values);
    s->count = (size_t)fmin(MOST_FREQUENCIES, OVERSAMPLING * *span / (2 * search->spacing) + 2.5);
    BF_TRY(BF_NEW(scratch, s->power, s->count, error));
    BF_TRY(BF_NEW(scratch, s->is_taken, s->count, error));
    for (size_t level = 0; level < bf_max(1, search->levels); level++) {
        double *own_position = bf_at(work, 0, 3);
        double *own_values = bf_at(work, 0, 4);
        size_t own = 0;
        for (size_t i = 0; i < count; i++) {
            own_position[own] = position[i];
            own_values[own] = values[i];
            own += search->levels == 0 ||
                   *bf_at(search->inputs, i, search->group_column) == (double)level;
        }
        measure_power(own, own_position, own_values, work.data, s->count, s->power);
    }
    return BF_OK;
}

bf_status bf_period_search_new(const bf_sites *sites, const bf_inputs *inputs, size_t column,
                               double fallback_gap, bf_arena *scratch, bf_period_search *search,
                               bf_error *error) {
    bf_gaps gaps;
    BF_TRY(bf_measure_gaps(sites, column, fallback_gap, scratch, &gaps, error));
    /* Rows in tight bursts resolve no shorter cycles than the bursts do. */
    *search = (bf_period_search){.inputs = sites->inputs,
                                 .column = column,
                                 .target = sites->residual,
                                 .spacing = fmax(gaps.median, gaps.mean / 4),
                                 .is_even = gaps.is_even,
                                 .low = NAN,
                                 .high = NAN};
    for (size_t d = inputs->count; d-- > 0;) {
        size_t levels = inputs->items[d].levels.count;
        if (levels > 1 && levels <= MOST_GROUPS && levels * FEWEST_IN_A_GROUP <= sites->all.rows) {
            search->group_column = d;
            search->levels = levels;
        }
    }
    return BF_OK;
}

/* The largest of n powers of noise is about log2(n) times their median. A cycle that wanders has a
 * broad peak, so it is also enough to stand that far above the rest of two octaves. */
static bool is_clear(const spectrum *s, double peak, double *work) {
    size_t k = (size_t)lround(peak);
    size_t count = 0;
    for (size_t j = k / 2; k >= NEIGHBOURHOOD && j <= 2 * k && j < s->count; j++) {
        work[count++] = s->power[j];
    }
    bf_sort_numbers(work, count);
    double usual = count > 0 ? fmin(background(s, k), 2 * work[count / 2]) : background(s, k);
    return s->power[k] > (log2((double)s->count / OVERSAMPLING) + 5) * usual;
}

bf_status bf_find_periods(const bf_period_search *search, bf_peaks *peaks, bf_arena *scratch,
                          bf_error *error) {
    double *periods = peaks->periods;
    spectrum s = {.is_whitened = search->is_whitened};
    *peaks = (bf_peaks){0};
    double span = 0;
    BF_TRY(measure_spectrum(search, scratch, &s, &span, error));
    double *work = NULL;
    BF_TRY(BF_NEW(scratch, work, s.count, error));
    double unit = span * OVERSAMPLING; /* a period is this over its frequency */
    double lowest = fmax(0, unit / search->high);
    size_t found = 0;
    while (found < BF_PEAK_COUNT) {
        double peak = find_peak(&s, lowest, fmin(INFINITY, unit / search->low));
        if (peak == 0) {
            break;
        }
        /* A cycle and its strongest harmonic are both offered, for the evidence to choose. */
        double cycle = search->has_harmonics ? find_fundamental(&s, peak, lowest) : peak;
        bool is_imitation = is_alias(search, unit / peak, unit / cycle);
        for (size_t k = 0; k < found; k++) {
            is_imitation |= is_alias(search, unit / peak, periods[k]);
        }
        if (!is_imitation) {
            peaks->is_clear[found] = is_clear(&s, peak, work);
            periods[found++] = unit / peak;
        }
        if (cycle < peak && found < BF_PEAK_COUNT) {
            peaks->is_clear[found] = is_clear(&s, peak, work);
            periods[found++] = unit / cycle;
        }
        /* A cycle seen only a few times may be a trend, and its multiples cycles of their own. */
        bool owns_multiples = search->has_harmonics && cycle >= 3 * OVERSAMPLING;
        take(&s, cycle, owns_multiples ? HIGHEST_HARMONIC : 1);
        take(&s, peak, 1);
    }
    for (; found < BF_PEAK_COUNT; found++) {
        periods[found] = found > 0 ? periods[found - 1] : span;
    }
    return BF_OK;
}
