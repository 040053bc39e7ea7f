#include "frame/tail.h"

#include "common/calendar.h"
#include "frame/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Merges ascending values into the tail, from the top down. */
static void merge_into_tail(bf_tail *tail, size_t count, const double *ascending) {
    double merged[BF_TAIL_SIZE];
    size_t start = BF_TAIL_SIZE;
    size_t kept = tail->count;
    while (start > 0 && (kept > 0 || count > 0)) {
        bool takes_new = kept == 0 || (count > 0 && ascending[count - 1] > tail->values[kept - 1]);
        double value = takes_new ? ascending[--count] : tail->values[--kept];
        if (start == BF_TAIL_SIZE || value < merged[start]) {
            merged[--start] = value;
        }
    }
    tail->count = BF_TAIL_SIZE - start;
    memcpy(tail->values, merged + start, tail->count * sizeof(double));
}

static bool belongs_in_tail(const bf_tail *tail, double value) {
    if (tail->count == BF_TAIL_SIZE) {
        if (value <= tail->values[0] || value > tail->values[BF_TAIL_SIZE - 1]) {
            return value > tail->values[0];
        }
    }
    return bsearch(&value, tail->values, tail->count, sizeof value, bf_compare_numbers) == NULL;
}

void bf_tail_add(bf_tail *tail, size_t count, const double *values) {
    for (size_t i = 0; i < count;) {
        double entering[BF_TAIL_SIZE];
        size_t found = 0;
        for (; i < count && found < BF_TAIL_SIZE; i++) {
            if (belongs_in_tail(tail, values[i])) {
                entering[found++] = values[i];
            }
        }
        if (found > 0) {
            bf_sort_numbers(entering, found);
            merge_into_tail(tail, found, entering);
        }
    }
}

/* Rounded values make single gaps uneven, and missing rows make some double. So the typical gap
 * only counts the steps, and the step is the whole span over that count. */
static double typical_step(const bf_tail *tail) {
    size_t count = tail->count - 1;
    double gaps[BF_TAIL_SIZE];
    for (size_t i = 0; i < count; i++) {
        gaps[i] = tail->values[i + 1] - tail->values[i];
    }
    bf_sort_numbers(gaps, count);
    double median = gaps[(count - 1) / 2];
    double typical_sum = 0;
    double typical_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(gaps[i] - median) < 0.4 * median) {
            typical_sum += gaps[i];
            typical_count++;
        }
    }
    double steps = 0;
    for (size_t i = 0; i < count; i++) {
        steps += round(gaps[i] * typical_count / typical_sum);
    }
    return (tail->values[count] - tail->values[0]) / steps;
}

typedef struct {
    double size;
    double months; /* instead of the size, unless 0 */
    int day;       /* of the month, for those */
    bool skips_weekends;
} stride;

/* The day of the month that all the dates fall on, or would if their months were long enough.
 * Dates in the middle of their months may differ by a day or two. 0 if there is none. */
static int common_day(const bf_tail *tail) {
    int earliest = 31;
    int latest = 1;
    bool are_ends = true;
    for (size_t i = 0; i < tail->count; i++) {
        bf_date date = bf_date_of(tail->values[i], NULL);
        bool is_end = date.day == bf_days_in_month(date.year, date.month);
        earliest = !is_end && date.day < earliest ? date.day : earliest;
        latest = date.day > latest ? date.day : latest;
        are_ends &= is_end;
    }
    if (are_ends || earliest == latest) {
        return earliest;
    }
    return latest - earliest <= 2 && tail->count >= 6 ? (earliest + latest) / 2 : 0;
}

/* 0 unless each date is in a month of its own. */
static double step_in_months(const bf_tail *tail) {
    bf_tail months = {.count = tail->count};
    for (size_t i = 0; i < tail->count; i++) {
        bf_date date = bf_date_of(tail->values[i], NULL);
        months.values[i] = 12 * date.year + date.month;
        if (i > 0 && months.values[i] == months.values[i - 1]) {
            return 0;
        }
    }
    return round(typical_step(&months));
}

static bool has_only_working_days(const bf_tail *tail) {
    bool only = tail->values[tail->count - 1] - tail->values[0] >= 7;
    for (size_t i = 0; i < tail->count; i++) {
        only &= bf_weekday(tail->values[i]) < 5;
    }
    return only;
}

/* Whole days stay whole days, and whole seconds whole seconds. */
static stride own_date_stride(const bf_tail *tail) {
    static const double TICKS_IN_A_DAY[] = {[BF_SHOW_DAY] = 1,
                                            [BF_SHOW_SECONDS] = BF_DAY_SECONDS,
                                            [BF_SHOW_MILLISECONDS] = 1000 * BF_DAY_SECONDS};
    bf_date_detail detail = BF_SHOW_DAY;
    for (size_t i = 1; i < tail->count; i++) {
        bf_date_detail needed = bf_date_detail_of(tail->values[i] - tail->values[0]);
        detail = needed > detail ? needed : detail;
    }
    double ticks = TICKS_IN_A_DAY[detail];
    stride found = {.size = fmax(1, round(typical_step(tail) * ticks)) / ticks,
                    .day = common_day(tail)};
    found.months = found.day != 0 ? step_in_months(tail) : 0;
    found.skips_weekends = found.size == 1 && has_only_working_days(tail);
    return found;
}

static bf_status read_stride(const bf_tail *tail, bool is_date, const char *text, stride *given,
                             bf_error *error) {
    char *end = NULL;
    double count = bf_scan_number(text, &end);
    const bf_time_unit *unit = bf_find_time_unit(end, strlen(end));
    if (!(count > 0 && isfinite(count)) || (is_date ? unit == NULL : *end != '\0')) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--step must be a positive %s, not '%.60s'",
                       is_date ? "duration such as 7d, in " BF_TIME_UNIT_NAMES : "number", text);
    }
    *given = (stride){.size = is_date ? bf_duration_days(count, unit) : count};
    if (is_date && count * unit->months == round(count * unit->months)) {
        int day = common_day(tail);
        given->months = count * unit->months;
        given->day = day != 0 ? day : bf_date_of(tail->values[tail->count - 1], NULL).day;
    }
    return BF_OK;
}

static double value_after(double last, stride by, size_t steps) {
    if (by.months != 0) {
        return bf_add_months(last, by.months * (double)steps, by.day);
    }
    size_t weekends = by.skips_weekends ? ((size_t)bf_weekday(last) + steps) / 5 : 0;
    return last + by.size * (double)(steps + 2 * weekends);
}

bf_status bf_tail_continue(const bf_tail *tail, bool is_date, const char *step, size_t count,
                           double *values, bf_error *error) {
    double last = tail->values[tail->count - 1];
    if (is_date && !(bf_is_in_calendar(tail->values[0]) && bf_is_in_calendar(last))) {
        return BF_FAIL(error, BF_ERROR_DATA, "the model's dates are not in the years 1 to 9999");
    }
    stride by;
    if (step != NULL) {
        BF_TRY(read_stride(tail, is_date, step, &by, error));
    } else if (tail->count < 2) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "the model saw only one value of its input, so give --step");
    } else {
        by = is_date ? own_date_stride(tail) : (stride){.size = typical_step(tail)};
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = value_after(last, by, i + 1);
        if (is_date && !bf_is_in_calendar(values[i])) {
            return BF_FAIL(error, BF_ERROR_USAGE, "step %zu ahead is past the year 9999", i + 1);
        }
    }
    return BF_OK;
}
