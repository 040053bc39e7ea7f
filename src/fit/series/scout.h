/* The state of a series' survey, which its steps share. Each step tests terms by least squares
 * under the whitener, which is then fitted anew to what they leave. */
#ifndef BF_FIT_SERIES_SCOUT_H
#define BF_FIT_SERIES_SCOUT_H

#include "fit/series/series.h"
#include "fit/series/whitener.h"

enum {
    BF_MOST_STEPS = 4,
    BF_MOST_CALENDAR_PERIODS = 4
};

/* A period that is always tried. */
typedef struct {
    double period;
    double fee; /* in residual variances, beside the price of its terms */
    bool is_a_guess;
    bool is_taken;
    double size;
} bf_calendar_period;

/* A period that the rows suggested. */
typedef struct {
    double period;
    size_t harmonics;
    double size;
} bf_found_period;

typedef struct {
    bf_call *call;
    bf_series *series;
    bf_inputs inputs; /* the model's, and the calendar terms that may be of use */
    bf_block rows;    /* distinct, in order of time, with those inputs */
    size_t count;
    const double *times;
    const double *clock; /* the times that cycles follow */
    bool is_even;
    double *targets;   /* on the scale that suits them best */
    double *residuals; /* those less the terms so far */
    size_t term_count; /* of those */
    bf_whitener whitener;
    double score;     /* of the residuals alone */
    bf_matrix tested; /* a line, and then room for the columns of a test */

    bf_calendar_period calendar[BF_MOST_CALENDAR_PERIODS];
    size_t calendar_count;
    bf_found_period found[BF_MOST_CYCLES - BF_MOST_CALENDAR_PERIODS + 1];
    size_t found_count;
    double steps[BF_MOST_STEPS]; /* their times */
    size_t step_count;
    double *errors;    /* by row: 0, or by how much the other rows miss an outlier */
    const char *basis; /* of the terms that no kernel has */
    bool has_calendar_terms;
} bf_scout;

enum {
    BF_LINE_COLUMNS = 2
};

/* Returns the line, so many tested columns, and the residuals after them. */
static inline bf_matrix bf_test_of(const bf_scout *s, size_t columns) {
    size_t last = BF_LINE_COLUMNS + columns;
    bf_matrix_copy(bf_matrix_of(s->residuals, s->count, 1), bf_columns(s->tested, last, 1));
    return bf_columns(s->tested, 0, last + 1);
}

/* ---- calendar.c ---- */

/* Lists the periods that the time's type, name and spacing suggest. */
void bf_list_calendar_periods(bf_scout *s);

/* Tells whether a calendar cycle's fixed shape goes in the basis. In a kernel it would be costly.
 */
bool bf_is_basis_cycle(const bf_scout *s, double period);

/* Tell whether the rows can show an effect of that calendar term. */
bool bf_may_show_weekdays(const bf_scout *s);
bool bf_may_show_monthdays(const bf_scout *s);

/* ---- terms.c ---- */

/* Chooses among the calendar's terms, if it `uses_time`, and the other inputs', beside the periods
 * and steps that were found. Sets the residuals and the basis. */
bf_status bf_choose_series_terms(bf_scout *s, bool uses_time);

/* ---- periods.c ---- */

/* Seeks one more period in the residuals, and sets *has_found if there is one. */
bf_status bf_seek_period(bf_scout *s, bool *has_found);

/* ---- cycles.c ---- */

/* Gives the series the cycles that need a kernel. */
bf_status bf_list_cycles(const bf_scout *s);

/* ---- breaks.c ---- */

/* Seeks one more step or far outlier, likewise. */
bf_status bf_seek_break(bf_scout *s, bool *has_found);

/* Judges every row anew as an outlier, and sets *has_changed if that changes any. */
bf_status bf_judge_outliers(bf_scout *s, bool *has_changed);

#endif
