/* Seeks periods that no calendar gives. The periodogram suggests them, and whitened least squares
 * with a few harmonics decides between them, their aliases and the calendar's. */
#include "fit/series/scout.h"

#include "select/spectrum/periodogram.h"

#include <string.h>

static const size_t HARMONICS[] = {1, 2, 4, 6};

/* In log likelihood: the price of a harmonic, and what a period must gain beyond the log of the
 * number of frequencies. Real series pass a lower margin too often by chance, and then forecast
 * worse. Uneven rows are mostly taken to find one period, and noise passes theirs once in twenty.
 */
static const double PRICE = 2.5;
static const double MARGIN = 9;
static const double MARGIN_OF_UNEVEN_ROWS = 4.5;

/* Beside a known cycle, a long series has many faint peaks, from holidays and the like. Another
 * cycle must also take 6% off the variance, which is this gain for each row. */
static const double LEAST_GAIN_PER_ROW = 0.03;

/* Few cycles are weaker than their second harmonic, so twice a peak's period must gain this more.
 */
static const double PRICE_OF_DOUBLING = 3;

/* A candidate that falls so far short is not worth refining. */
static const double HOPELESS = 4;

/* In cycles over the span. Nearer to a known cycle's harmonic, a peak is that cycle's drift. */
static const double SIDE_BAND = 2.5;

/* Likewise: the first and the last step by which a frequency is refined. */
static const double FIRST_STEP = 0.08;
static const double LAST_STEP = 1e-4;
static const double LEAST_GAIN = 0.1; /* that is worth another step of the same size */

static const double FEWEST_REPEATS = 2.5;

/* Uneven rows are searched down to periods of this share of their gap. */
static const double FINEST_SHARE = 0.02;

/* An alias that is less probable is not worth a member, or a word. */
static const double LEAST_PROBABILITY = 0.05;

enum {
    MOST_CANDIDATES = 2 * BF_PEAK_COUNT + 1,
    MOST_REFINEMENTS = 10,
    HIGHEST_HARMONIC = 24
};

typedef struct {
    double period;
    size_t harmonics;
    double gain;
} candidate;

static void fill_waves(const bf_scout *s, double period, size_t harmonics) {
    for (size_t i = 0; i < s->count; i++) {
        double angle = 2 * M_PI * (s->clock[i] - *s->clock) / period;
        double first[2] = {cos(angle), sin(angle)};
        double wave[2] = {1, 0};
        for (size_t h = 0; h < harmonics; h++) {
            double cosine = wave[0] * first[0] - wave[1] * first[1];
            wave[1] = wave[0] * first[1] + wave[1] * first[0];
            wave[0] = cosine;
            *bf_at(s->tested, i, BF_LINE_COLUMNS + 2 * h) = wave[0];
            *bf_at(s->tested, i, BF_LINE_COLUMNS + 2 * h + 1) = wave[1];
        }
    }
}

/* The columns take up rows, which the score does not know of. */
static double gain_of(bf_scout *s, double period, size_t harmonics) {
    fill_waves(s, period, harmonics);
    double gain = bf_whitened_score(&s->whitener, bf_test_of(s, 2 * harmonics)) - s->score;
    return gain * (1 - (double)(harmonics + 2) / (double)s->count) -
           PRICE * (double)(harmonics - 1);
}

static candidate try_period(bf_scout *s, double period) {
    candidate best = {period, 1, -INFINITY};
    for (size_t k = 0; k < BF_LENGTH(HARMONICS) && 4 * HARMONICS[k] < s->count; k++) {
        double gain = gain_of(s, period, HARMONICS[k]);
        best = gain > best.gain ? (candidate){period, HARMONICS[k], gain} : best;
    }
    return best;
}

/* Climbs by parabolas through three frequencies, ever closer together. */
static candidate refine(bf_scout *s, candidate best) {
    double span = s->series->span;
    double step = FIRST_STEP / (double)best.harmonics;
    for (size_t round = 0; round < MOST_REFINEMENTS && step > LAST_STEP; round++) {
        double cycles = span / best.period;
        double below = gain_of(s, span / (cycles - step), best.harmonics);
        double above = gain_of(s, span / (cycles + step), best.harmonics);
        double bend = 2 * best.gain - below - above;
        double move =
            bend > 0 ? fmax(-3, fmin(3, (above - below) / (2 * bend))) : copysign(1, above - below);
        candidate next = {span / (cycles + move * step), best.harmonics, 0};
        next.gain = gain_of(s, next.period, next.harmonics);
        step /= next.gain > best.gain + LEAST_GAIN && fabs(move) >= 1 ? 1 : 6;
        best = next.gain > best.gain ? next : best;
    }
    return best;
}

/* Tells whether a period is within so many cycles, over the span, of a harmonic of another. */
static bool is_harmonic(const bf_scout *s, double period, double of, double cycles) {
    double harmonic = round(of / period);
    return harmonic >= 1 && harmonic <= HIGHEST_HARMONIC &&
           fabs(1 / period - harmonic / of) * s->series->span < cycles;
}

/* A short span resolves little, so a side band reaches at most a quarter of the way to the next. */
static bool is_side_band(const bf_scout *s, double period, double of) {
    return is_harmonic(s, period, of, fmin(SIDE_BAND, fmax(1, s->series->span / of / 4)));
}

static bool is_known(const bf_scout *s, double period) {
    bool is = false;
    for (size_t k = 0; k < s->found_count; k++) {
        is |= is_side_band(s, period, s->found[k].period);
    }
    for (size_t k = 0; k < s->calendar_count; k++) {
        is |= s->calendar[k].is_taken && is_side_band(s, period, s->calendar[k].period);
    }
    return is;
}

/* Also gives the number of frequencies that it searched. */
static bf_status find_peaks(const bf_scout *s, const double *values, bool is_whitened,
                            bf_peaks *peaks, double *frequencies) {
    bf_matrix times = bf_matrix_of((double *)s->clock, s->count, 1);
    bf_period_request request = {.inputs = times,
                                 .target = values,
                                 .spacing = s->series->step,
                                 .is_even = s->is_even,
                                 .low = NAN,
                                 .high = s->series->span / FEWEST_REPEATS,
                                 .has_harmonics = s->is_even,
                                 .is_rough = s->is_even,
                                 .is_whitened = is_whitened};
    bf_reach_below_spacing(&request, FINEST_SHARE * s->series->step);
    *frequencies = s->series->span / request.spacing / 2;
    return bf_find_periods(&request, peaks, s->call->error);
}

/* Uneven rows are searched over a vast range, most of whose frequencies are unlikely. So each
 * octave has an equal chance, and a frequency pays for the others in its own. */
static double fee_of(const bf_scout *s, double period) {
    return s->is_even ? 0 : log(s->series->span / period);
}

static void add_candidate(bf_scout *s, double period, double bar, candidate *all, size_t *count) {
    bool is_new = !is_known(s, period) && FEWEST_REPEATS * period <= s->series->span;
    for (size_t k = 0; k < *count; k++) {
        is_new &= fabs(1 / period - 1 / all[k].period) * s->series->span > 0.5;
    }
    if (!is_new) {
        return;
    }
    candidate own = try_period(s, period);
    double fee = fee_of(s, period);
    for (size_t refined = 0; own.gain - fee > bar - HOPELESS && own.harmonics > refined;) {
        refined = own.harmonics;
        own = try_period(s, refine(s, own).period);
    }
    own.gain -= fee;
    size_t place = (*count)++;
    for (; place > 0 && all[place - 1].gain < own.gain; place--) {
        all[place] = all[place - 1];
    }
    all[place] = own;
}

static void try_twice_the_best(bf_scout *s, double bar, candidate *all, size_t *count) {
    candidate twice;
    size_t found = 0;
    add_candidate(s, 2 * all->period, bar, &twice, &found);
    if (found > 0 && twice.gain > all->gain + PRICE_OF_DOUBLING) {
        memmove(all + 1, all, (*count)++ * sizeof *all);
        *all = twice;
    }
}

/* Harmonics of the best are no aliases, since its kernel covers them. */
static void weigh_aliases(bf_scout *s, const candidate *all, size_t count) {
    bf_series *series = s->series;
    double total = 1;
    for (size_t k = 1; k < count && series->alias_count < BF_MOST_ALIASES; k++) {
        double odds = exp(all[k].gain - all->gain);
        if (odds > LEAST_PROBABILITY * total && !is_harmonic(s, all[k].period, all->period, 1) &&
            !is_harmonic(s, all->period, all[k].period, 1)) {
            series->aliases[series->alias_count++] = (bf_alias){all[k].period, odds};
            total += odds;
        }
    }
    for (size_t k = 0; k < series->alias_count; k++) {
        series->aliases[k].probability /= total;
    }
}

/* A cycle takes the place of those that are its harmonics. */
static void take(bf_scout *s, candidate best) {
    size_t kept = 0;
    for (size_t k = 0; k < s->found_count; k++) {
        bf_found_period earlier = s->found[k];
        if (is_harmonic(s, earlier.period, best.period, 0.5)) {
            best.harmonics = bf_max(
                best.harmonics, earlier.harmonics * (size_t)round(best.period / earlier.period));
            s->series->alias_count *= k > 0;
        } else {
            s->found[kept++] = earlier;
        }
    }
    s->found[kept] = (bf_found_period){best.period, bf_min(best.harmonics, HIGHEST_HARMONIC), 0};
    s->found_count = kept + 1;
}

/* A calendar period that is yet to be tried was not sought, and so has no bar to clear. One that is
 * only a guess must beat its own harmonic. */
static bool loses_to_calendar(bf_scout *s, candidate best, double bar) {
    bool loses = false;
    for (size_t k = 0; !loses && k < s->calendar_count; k++) {
        double period = s->calendar[k].period;
        bool divides = is_harmonic(s, best.period, period, 0.1);
        if (s->calendar[k].is_taken) {
            continue;
        }
        if (s->calendar[k].is_a_guess && divides && period > 1.5 * best.period) {
            loses = try_period(s, period).gain > best.gain;
        } else {
            loses = divides || try_period(s, period).gain > best.gain - bar;
        }
    }
    return loses;
}

/* A long series that follows the calendar has such peaks from its holidays. */
static void note_loose_cycle(bf_scout *s, const bf_peaks *peaks) {
    bool may_have_one = s->is_even && !(s->has_calendar_terms && s->count > BF_MOST_SHORT_ROWS);
    s->series->loose_period = 0;
    for (size_t k = BF_PEAK_COUNT; may_have_one && k-- > 0;) {
        if (peaks->is_clear[k] && !is_known(s, peaks->periods[k])) {
            s->series->loose_period = peaks->periods[k];
        }
    }
}

/* The whitener was fitted without the cycle, and on a few uneven rows it can pass for a slow one.
 */
static bool clears_bar(bf_scout *s, candidate best, double bar) {
    if (best.gain > bar || s->is_even || s->count > BF_MOST_SHORT_ROWS) {
        return best.gain > bar;
    }
    bf_scout plain = *s;
    plain.whitener.values = BF_NO_WHITENING;
    return gain_of(&plain, best.period, best.harmonics) - fee_of(s, best.period) > bar;
}

static bf_status seek(bf_scout *s, bf_arena *arena, bool *has_found) {
    candidate all[MOST_CANDIDATES];
    size_t count = 0;
    bf_surprises surprises;
    bf_peaks peaks[2];
    double frequencies = 0;
    BF_TRY(bf_find_surprises(&s->whitener, s->residuals, arena, &surprises, s->call->error));
    BF_TRY(find_peaks(s, s->residuals, false, &peaks[0], &frequencies));
    BF_TRY(find_peaks(s, surprises.innovations, true, &peaks[1], &frequencies));
    double bar = log(s->is_even ? frequencies : log(frequencies)) +
                 (s->is_even || s->found_count > 0 ? MARGIN : MARGIN_OF_UNEVEN_ROWS);
    bar += s->found_count > 0 || s->has_calendar_terms ? LEAST_GAIN_PER_ROW * (double)s->count : 0;
    note_loose_cycle(s, peaks);
    for (size_t k = 0; k < 2 * (size_t)BF_PEAK_COUNT; k++) {
        add_candidate(s, peaks[k % 2].periods[k / 2], bar, all, &count);
    }
    if (count == 0 || !clears_bar(s, *all, bar)) {
        return BF_OK;
    }
    try_twice_the_best(s, bar, all, &count);
    if (loses_to_calendar(s, *all, bar)) {
        return BF_OK;
    }
    if (s->found_count == 0 && !s->is_even) {
        weigh_aliases(s, all, count);
    }
    take(s, *all);
    s->series->loose_period = 0;
    *has_found = true;
    return BF_OK;
}

bf_status bf_seek_period(bf_scout *s, bool *has_found) {
    if (s->count < BF_FEWEST_SITES_FOR_A_CYCLE || s->found_count == BF_LENGTH(s->found)) {
        return BF_OK;
    }
    bf_arena arena = {0};
    bf_status status = seek(s, &arena, has_found);
    bf_arena_free(&arena);
    return status;
}
