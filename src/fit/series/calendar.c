/* The cycles that a series is expected to have, before its values are seen. */
#include "fit/series/scout.h"

#include "common/calendar.h"
#include "common/names.h"

/* In residual variances. With the price of the terms, chance pays the first in about one series of
 * fifty. The second is for a period that is only a guess among several. */
static const double FEE = 4.5;
static const double FEE_OF_A_GUESS = 9;

/* With fewer repeats a cycle cannot be told from a bend. */
static const double FEWEST_REPEATS = 1.7;

/* Of a calendar period. Rows that span less are not expected to show it. */
static const double NOTABLE_SHARE = 0.4;

/* Each day of the month needs so many rows. */
static const double FEWEST_MONTHS = 5;

static void add_period(bf_scout *s, double period, double fee) {
    bool is_new = s->calendar_count < BF_MOST_CALENDAR_PERIODS;
    for (size_t k = 0; k < s->calendar_count; k++) {
        is_new &= fabs(s->calendar[k].period / period - 1) * s->series->span / period > 1;
    }
    if (is_new && period >= BF_FEWEST_CYCLE_STEPS * s->series->step &&
        FEWEST_REPEATS * period <= s->series->span) {
        s->calendar[s->calendar_count++] =
            (bf_calendar_period){.period = period, .fee = fee, .is_a_guess = fee == FEE_OF_A_GUESS};
    }
}

/* A column of numbers has the periods that its name gives it, or else the usual counts of steps. */
static void add_periods_of_numbers(bf_scout *s, const char *name) {
    static const struct {
        const char *name;
        double periods[2];
    } UNITS[] = {{"year", {1}},
                 {"month", {12}},
                 {"week", {BF_YEAR_DAYS / 7}},
                 {"day", {7, BF_YEAR_DAYS}},
                 {"hour", {24, 168}}};
    static const double COUNTS[] = {12, 7, 24, 4};
    for (size_t k = 0; k < BF_LENGTH(UNITS); k++) {
        if (bf_are_same_name(name, UNITS[k].name)) {
            add_period(s, UNITS[k].periods[0], FEE);
            add_period(s, UNITS[k].periods[1], FEE);
            return;
        }
    }
    double step = s->series->step;
    if (s->is_even && step < 0.5) {
        add_period(s, 1, FEE_OF_A_GUESS);
    }
    for (size_t k = 0; s->is_even && step == round(step) && k < BF_LENGTH(COUNTS); k++) {
        add_period(s, COUNTS[k] * step, FEE_OF_A_GUESS);
    }
}

void bf_list_calendar_periods(bf_scout *s) {
    const bf_input *time = &s->inputs.items[s->series->time];
    if (time->type != BF_COLUMN_DATE) {
        add_periods_of_numbers(s, time->name);
        return;
    }
    double step = s->series->step;
    add_period(s, 1, FEE);
    if (step <= 1) {
        add_period(s, 7, FEE);
    }
    add_period(s, BF_YEAR_DAYS, FEE);
    double shortest = bf_shortest_calendar_period(step);
    if (s->calendar_count == 0 && s->is_even && BF_FEWEST_CYCLE_STEPS * step <= shortest &&
        s->series->span >= NOTABLE_SHARE * shortest) {
        s->series->unseen_period = shortest;
    }
}

static bool has_dates(const bf_scout *s) {
    return s->inputs.items[s->series->time].type == BF_COLUMN_DATE &&
           bf_is_in_calendar(*s->clock) && bf_is_in_calendar(s->clock[s->count - 1]);
}

/* A week of hours has too many harmonics for a kernel, however few its rows. */
bool bf_is_basis_cycle(const bf_scout *s, double period) {
    double steps = period / s->series->step;
    bool is_week = has_dates(s) && period == BF_WEEKDAY_TRANSFORM.period;
    bool is_long = s->count > BF_MOST_SHORT_ROWS;
    return is_week ? is_long || steps > period
                   : is_long && steps > (double)BF_MONTH_TRANSFORM.level_count + 1;
}

bool bf_may_show_weekdays(const bf_scout *s) {
    return has_dates(s) && s->series->step <= 1;
}

bool bf_may_show_monthdays(const bf_scout *s) {
    return bf_may_show_weekdays(s) &&
           s->series->span >= FEWEST_MONTHS * BF_MONTHDAY_TRANSFORM.period;
}
