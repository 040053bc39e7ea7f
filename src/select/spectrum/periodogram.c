#include "select/spectrum/power.h"

#include "base/sort.h"
#include "base/threads.h"
#include "frame/statistics.h"

#include <math.h>

enum {
    NEIGHBOURHOOD = BF_BACKGROUND_CYCLES * BF_OVERSAMPLING,
    SIDE_LOBES = BF_SIDE_LOBE_CYCLES * BF_OVERSAMPLING,
    OPERATIONS_PER_FREQUENCY = 200 /* of scoring the peaks, roughly */
};

/* Returns the median power around frequency k. */
static double background(const bf_spectrum *s, size_t k) {
    double nearby[2 * NEIGHBOURHOOD + 1];
    size_t count = 0;
    for (size_t j = k - bf_min(k, NEIGHBOURHOOD); j <= k + NEIGHBOURHOOD && j < s->count; j++) {
        nearby[count++] = s->power[j];
    }
    return count > 0 ? bf_select_number(nearby, count, count / 2) : 0;
}

/* Scores how well each peak stands out, and leaves 0 elsewhere. Allowing for the background keeps
 * the slow wiggles of a trend from hiding every cycle, and of equal aliases the slowest wins. */
static void score_peaks(const bf_spectrum *s, double *scores) {
    const double *power = s->power;
#pragma omp parallel for num_threads(bf_threads_for(OPERATIONS_PER_FREQUENCY *(double)s->count))
    for (size_t k = BF_OVERSAMPLING + 1; k < s->count; k++) {
        size_t top = k - 1;
        if (power[top] > power[top - 1] && power[top] >= power[k]) {
            double usual = background(s, top) + BF_FAINT_POWER * power[top];
            scores[top] = power[top] / (s->is_whitened ? usual : sqrt(usual)) /
                          pow((double)top, BF_SLOW_PEAK_PREFERENCE);
        }
    }
}

/* Returns the best peak between two frequencies, or 0 if there is none. */
static double find_peak(const bf_spectrum *s, const double *scores, double lowest, double highest) {
    const double *power = s->power;
    size_t best = 0;
    for (size_t k = 0; k < s->count; k++) {
        if (scores[k] > scores[best] && !s->is_taken[k] && (double)k + 1 >= lowest &&
            (double)k - 1 <= highest) {
            best = k;
        }
    }
    if (best == 0) {
        return 0;
    }
    double bend = 2 * power[best] - power[best - 1] - power[best + 1];
    return (double)best + 0.5 * (power[best + 1] - power[best - 1]) / bend;
}

static bool stands_out(const bf_spectrum *s, double frequency, double peak, double multiple) {
    size_t k = (size_t)lround(frequency);
    return k < s->count && !s->is_taken[k] &&
           s->power[k] > BF_FAINT_POWER * s->power[lround(peak)] &&
           s->power[k] > multiple * background(s, k);
}

static bool are_coprime(size_t a, size_t b) {
    return b == 0 ? a == 1 : are_coprime(b, a % b);
}

/* Returns the frequency of the cycle that the peak is a harmonic of, or else its own. That cycle
 * must have power itself, or in most of the harmonics that no shorter cycle has. */
static double find_fundamental(const bf_spectrum *s, double peak, double lowest) {
    for (size_t m = BF_HIGHEST_HARMONIC; m > 1; m--) {
        double frequency = peak / (double)m;
        if (frequency < fmax(lowest, BF_REPEATS_OF_A_FUNDAMENTAL * BF_OVERSAMPLING)) {
            continue;
        }
        int balance = 0;
        for (size_t h = 1;
             h < bf_max(m, BF_HARMONICS_CONSULTED) && (double)h * frequency < (double)s->count;
             h++) {
            if (are_coprime(h, m)) {
                balance += stands_out(s, (double)h * frequency, peak, BF_SUGGESTIVE_POWER) ? 1 : -1;
            }
        }
        if (balance > 0 || stands_out(s, frequency, peak, BF_CONVINCING_POWER)) {
            return frequency;
        }
    }
    return peak;
}

/* Tells whether a short period only imitates the cycle on evenly spaced rows. On daily rows a
 * period of 7/3 repeats every 7 days too, so the evidence cannot tell it from a week, but between
 * the rows it is wrong. */
static bool is_alias(const bf_period_request *request, double harmonic, double cycle) {
    double harmonic_steps = harmonic / request->spacing;
    double multiple = cycle / harmonic;
    return request->is_even && harmonic_steps < BF_MOST_ALIAS_STEPS &&
           fabs(remainder(harmonic_steps, 1)) > BF_ALIAS_OFF_GRID && round(multiple) > 1 &&
           fabs(remainder(multiple, 1)) < BF_ALIAS_WHOLE_TOLERANCE &&
           fabs(remainder(cycle / request->spacing, 1)) < BF_ALIAS_WHOLE_TOLERANCE;
}

/* Marks a frequency, its nearest side lobes and its first `harmonics` multiples. */
static void take(bf_spectrum *s, double frequency, size_t harmonics) {
    for (size_t h = 1; h <= harmonics; h++) {
        size_t center = (size_t)lround((double)h * frequency);
        size_t reach = h == 1 ? SIDE_LOBES : BF_OVERSAMPLING / 2;
        for (size_t k = center - bf_min(center, reach); k < bf_min(s->count, center + reach); k++) {
            s->is_taken[k] = true;
        }
    }
}

bf_status bf_period_request_new(const bf_sites *sites, const bf_inputs *inputs, size_t column,
                                double fallback_gap, bf_period_request *request, bf_error *error) {
    bf_gaps gaps;
    BF_TRY(bf_measure_gaps(sites, column, fallback_gap, &gaps, error));
    *request =
        (bf_period_request){.inputs = sites->inputs,
                            .column = column,
                            .target = sites->residual,
                            .spacing = fmax(gaps.median, BF_LEAST_SHARE_OF_MEAN_GAP * gaps.mean),
                            .is_even = gaps.is_even,
                            .low = NAN,
                            .high = NAN};
    for (size_t d = bf_first_derived(inputs); d-- > 0;) {
        size_t levels = inputs->items[d].levels.count;
        if (levels > 1 && levels <= BF_MOST_PHASE_LEVELS &&
            levels * BF_SITES_PER_PHASE_LEVEL <= sites->all.rows) {
            request->group_column = d;
            request->levels = levels;
        }
    }
    return BF_OK;
}

/* Returns the least gap if the times keep to a lattice of that, as whole days do; else 0. Rows that
 * are out of order make it no finer than it is. */
static double lattice_of(const bf_period_request *request) {
    const double *times = bf_at(request->inputs, 0, request->column);
    double least = INFINITY;
    for (size_t i = 1; i < request->inputs.rows; i++) {
        least = times[i] != times[i - 1] ? fmin(least, fabs(times[i] - times[i - 1])) : least;
    }
    bool is_lattice = isfinite(least);
    for (size_t i = 1; is_lattice && i < request->inputs.rows; i++) {
        is_lattice = fabs(remainder(times[i] - *times, least)) < BF_LATTICE_TOLERANCE * least;
    }
    return is_lattice ? least : 0;
}

void bf_reach_below_spacing(bf_period_request *request, double shortest) {
    if (request->is_even || !(shortest < 2 * request->spacing)) {
        return;
    }
    bf_range range = bf_range_of(request->inputs.rows, bf_at(request->inputs, 0, request->column));
    double frequencies = (double)bf_max(BF_FREQUENCIES_ALWAYS_ALLOWED, request->inputs.rows);
    double finest = fmax(BF_OVERSAMPLING * (range.high - range.low) / frequencies, shortest) / 2;
    request->spacing = fmin(request->spacing, fmax(finest, lattice_of(request)));
}

/* Tells whether noise would seldom make such a peak. The largest of n powers of noise is about
 * log2(n) times their median. A cycle that wanders has a broad peak, so it is also enough to stand
 * that far above the rest of two octaves. */
static bool is_clear(const bf_spectrum *s, double peak, double *work) {
    size_t k = (size_t)lround(peak);
    size_t count = 0;
    for (size_t j = k / 2; k >= NEIGHBOURHOOD && j <= 2 * k && j < s->count; j++) {
        work[count++] = s->power[j];
    }
    double usual = count > 0 ? fmin(background(s, k), BF_OCTAVES_BACKGROUND_FACTOR *
                                                          bf_select_number(work, count, count / 2))
                             : background(s, k);
    return s->power[k] > (log2((double)s->count / BF_OVERSAMPLING) + BF_CLEAR_PEAK_MARGIN) * usual;
}

static bf_status find_periods(const bf_period_request *request, bf_spectrum s, bf_peaks *peaks,
                              bf_arena *scratch, bf_error *error) {
    double *periods = peaks->periods;
    double span = s.span;
    *peaks = (bf_peaks){0};
    double *work = NULL;
    BF_TRY(BF_NEW(scratch, work, s.count, error));
    double *scores = NULL;
    BF_TRY(BF_NEW(scratch, scores, s.count, error));
    score_peaks(&s, scores);
    double unit = span * BF_OVERSAMPLING; /* a period is this over its frequency */
    double lowest = fmax(0, unit / request->high);
    size_t found = 0;
    while (found < BF_PEAK_COUNT) {
        double peak = find_peak(&s, scores, lowest, fmin(INFINITY, unit / request->low));
        if (peak == 0) {
            break;
        }
        /* A cycle and its strongest harmonic are both offered, for the evidence to choose. */
        double cycle = request->has_harmonics ? find_fundamental(&s, peak, lowest) : peak;
        bool is_an_alias = is_alias(request, unit / peak, unit / cycle);
        for (size_t k = 0; k < found; k++) {
            is_an_alias |= is_alias(request, unit / peak, periods[k]);
        }
        if (!is_an_alias) {
            peaks->is_clear[found] = is_clear(&s, peak, work);
            periods[found++] = unit / peak;
        }
        if (cycle < peak && found < BF_PEAK_COUNT) {
            peaks->is_clear[found] = is_clear(&s, peak, work);
            periods[found++] = unit / cycle;
        }
        /* A cycle seen only a few times may be a trend, and its multiples cycles of their own. */
        bool owns_multiples =
            request->has_harmonics && cycle >= BF_REPEATS_TO_HIDE_HARMONICS * BF_OVERSAMPLING;
        take(&s, cycle, owns_multiples ? BF_HIGHEST_HARMONIC : 1);
        take(&s, peak, 1);
    }
    for (; found < BF_PEAK_COUNT; found++) {
        periods[found] = found > 0 ? periods[found - 1] : span;
    }
    return BF_OK;
}

/* Finds periods in the latest rows, over the span that one spectrum resolves to the spacing. */
static bf_status find_in_latest_rows(const bf_period_request *whole, bf_peaks *peaks,
                                     bf_arena *scratch, bf_error *error) {
    bf_period_request request = *whole;
    const double *times = bf_at(whole->inputs, 0, whole->column);
    double start = bf_range_of(whole->inputs.rows, times).high -
                   2 * whole->spacing * BF_MOST_FREQUENCIES / BF_OVERSAMPLING;
    size_t count = 0;
    for (size_t i = 0; i < whole->inputs.rows; i++) {
        count += times[i] >= start;
    }
    double *target = NULL;
    BF_TRY(bf_matrix_new(count, whole->inputs.columns, scratch, &request.inputs, error));
    BF_TRY(BF_NEW(scratch, target, count, error));
    for (size_t i = 0, k = 0; i < whole->inputs.rows; i++) {
        if (times[i] >= start) {
            bf_matrix_copy(bf_rows_of(whole->inputs, i, 1), bf_rows_of(request.inputs, k, 1));
            target[k++] = whole->target[i];
        }
    }
    request.target = target;
    bf_spectrum s;
    BF_TRY(bf_measure_spectrum(&request, scratch, &s, error));
    return find_periods(&request, s, peaks, scratch, error);
}

/* Finds the periods. A very long series has more frequencies than one spectrum holds, so its short
 * cycles come from its latest rows. */
static bf_status find_in_all_rows(const bf_period_request *request, bf_peaks *peaks,
                                  bf_arena *scratch, bf_error *error) {
    bf_spectrum s;
    bf_peaks latest;
    BF_TRY(bf_measure_spectrum(request, scratch, &s, error));
    BF_TRY(find_periods(request, s, peaks, scratch, error));
    if (s.count < BF_MOST_FREQUENCIES ||
        request->inputs.rows < BF_MOST_FREQUENCIES / BF_OVERSAMPLING) {
        return BF_OK;
    }
    BF_TRY(find_in_latest_rows(request, &latest, scratch, error));
    for (size_t k = BF_MOST_PEAKS_OF_LATEST_ROWS; k-- > 0;) {
        if (latest.is_clear[k] && latest.periods[k] < s.span * BF_OVERSAMPLING / (double)s.count) {
            for (size_t j = BF_PEAK_COUNT - 1; j > 0; j--) {
                peaks->periods[j] = peaks->periods[j - 1];
                peaks->is_clear[j] = peaks->is_clear[j - 1];
            }
            peaks->periods[0] = latest.periods[k];
            peaks->is_clear[0] = true;
        }
    }
    return BF_OK;
}

bf_status bf_find_periods(const bf_period_request *request, bf_peaks *peaks, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = find_in_all_rows(request, peaks, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
