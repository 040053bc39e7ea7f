/* Describes the cycles that the survey has taken, for the members' kernels. */
#include "fit/series/scout.h"

#include "base/sort.h"

/* Where a cycle's shape drifts, a surprise comes again one period later. With less than the first
 * correlation no harmonic drifts. Above the second the sharp ones do too, whose states are costly.
 */
static const double FAINT_ECHO = 0.02;
static const double CLEAR_ECHO = 0.15;
static const double MOST_DRIFTING = 12;

/* Returns the share of a cycle outside the widest gap in its rows' phases, beyond one step. */
static double share_seen(const bf_scout *s, double period) {
    double *phases = bf_at(s->tested, 0, BF_LINE_COLUMNS);
    for (size_t i = 0; i < s->count; i++) {
        phases[i] = fmod(s->clock[i] - *s->clock + period, period);
    }
    bf_sort_numbers(phases, s->count);
    double widest = period + *phases - phases[s->count - 1];
    for (size_t i = 1; i < s->count; i++) {
        widest = fmax(widest, phases[i] - phases[i - 1]);
    }
    return fmin(1, 1 - (widest - s->series->step) / period);
}

/* Returns the correlation between the surprises of rows that are one period apart. */
static double echo_of(const bf_scout *s, const double *surprises, double period) {
    double reach = s->series->step / 2;
    double products = 0;
    double squares = 0;
    for (size_t i = 0, before = 0; i < s->count; i++) {
        while (before < i && s->clock[i] - s->clock[before] > period + reach) {
            before++;
        }
        if (s->clock[i] - s->clock[before] >= period - reach) {
            products += surprises[i] * surprises[before];
            squares += (pow(surprises[i], 2) + pow(surprises[before], 2)) / 2;
        }
    }
    return squares > 0 ? products / squares : 0;
}

static bf_status count_drifting(const bf_scout *s, double period, size_t *count) {
    bf_surprises surprises;
    BF_TRY(bf_find_surprises(&s->whitener, s->residuals, &s->call->scratch, &surprises,
                             s->call->error));
    double echo = echo_of(s, surprises.innovations, period);
    double most = echo > CLEAR_ECHO ? MOST_DRIFTING : echo > FAINT_ECHO ? BF_BROAD_HARMONICS : 0;
    *count = (size_t)fmin(most, fmax(1, period / s->series->step / 2));
    return BF_OK;
}

/* Of the cycles in the basis only the shortest repeats often enough to show a drift. */
bf_status bf_list_cycles(const bf_scout *s) {
    bf_series *series = s->series;
    bool is_shortest = true;
    for (size_t k = 0; k < s->found_count; k++) {
        series->cycles[series->cycle_count++] =
            (bf_cycle){s->found[k].period, s->found[k].size, 1, .is_measured = true};
    }
    for (const bf_calendar_period *one = s->calendar;
         one < s->calendar + s->calendar_count && series->cycle_count < BF_MOST_CYCLES; one++) {
        bf_cycle cycle = {.period = one->period, .size = one->size};
        if (one->is_taken && !bf_is_basis_cycle(s, one->period)) {
            cycle.seen = share_seen(s, one->period);
        } else if (one->is_taken && is_shortest) {
            BF_TRY(count_drifting(s, one->period, &cycle.drifting));
        }
        if (cycle.seen > 0 || cycle.drifting > 0) {
            series->cycles[series->cycle_count++] = cycle;
        }
        is_shortest &= !one->is_taken;
    }
    return BF_OK;
}
