#include "frame/time/ahead.h"

#include "common/calendar.h"
#include "frame/statistics.h"

#include <math.h>
#include <string.h>

/* Of the dates that a rule of working days must give. Holidays move the rest. */
static const double MOST_DATES = 0.85;

/* Of the days that are not closed. With rows on fewer, the closed ones may be chance. */
static const double MOST_OPEN_DAYS = 0.8;

static const double HALF_A_MILLISECOND = 0.0005 / BF_DAY_SECONDS;

/* Sets of weekdays, from Monday in the lowest bit. */
enum {
    WEEKEND = 0x60,
    EVERY_DAY = 0x7F
};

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
    int other_day; /* a later one, if each month has two; else 0 */
    int roll;      /* -1 or 1 if a day at a weekend gives way to the working day on that side */
    unsigned closed_days; /* a bit for each weekday on which there is no step */
    bf_range hours; /* in days from midnight: the first and last step of a day; else 0 twice */
} stride;

/* Returns the stride's day in the month that is so many after that of `from`. */
static double day_in_month(double from, double months, stride by) {
    double day = bf_add_months(from, months, by.day);
    while (by.roll != 0 && bf_is_in_calendar(day) && bf_weekday(day) >= 5) {
        day += by.roll;
    }
    return day;
}

static size_t count_matches(const bf_tail *tail, stride by) {
    size_t count = 0;
    for (size_t i = 0; i < tail->count; i++) {
        count += day_in_month(tail->values[i], 0, by) == tail->values[i];
    }
    return count;
}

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

static bool is_closed(stride by, double time) {
    return bf_is_in_calendar(time) && (by.closed_days >> (unsigned)bf_weekday(time) & 1) != 0;
}

/* Returns the weekdays without a row, if the rows come on most of the other days. A week shows
 * that of a weekend, and two weeks of any days. */
static unsigned find_closed_days(const bf_tail *tail, double size) {
    double first = floor(*tail->values);
    double span = floor(tail->values[tail->count - 1]) - first;
    stride by = {.closed_days = EVERY_DAY};
    double days = 0;
    for (size_t i = 0; i < tail->count; i++) {
        by.closed_days &= ~(1U << (unsigned)bf_weekday(tail->values[i]));
        days += i == 0 || floor(tail->values[i]) != floor(tail->values[i - 1]);
    }
    double open_days = (span + 1) * (7 - __builtin_popcount(by.closed_days)) / 7;
    if (size < 7 && span >= 14 && days >= MOST_OPEN_DAYS * open_days) {
        return by.closed_days;
    }
    return size <= 1 && span >= 7 && (by.closed_days & WEEKEND) == WEEKEND ? WEEKEND : 0;
}

/* Returns the hours within which the rows of three days or more lie, if they pause at night. */
static bf_range find_hours(const bf_tail *tail, double size) {
    bf_range hours = {1, 0};
    double days = 0;
    for (size_t i = 0; i < tail->count; i++) {
        double hour = tail->values[i] - floor(tail->values[i]);
        hours = bf_range_merge(hours, (bf_range){hour, hour});
        days += i == 0 || floor(tail->values[i]) != floor(tail->values[i - 1]);
    }
    bool pauses = days >= 3 && hours.high > hours.low && 1 - (hours.high - hours.low) > 2.5 * size;
    return pauses ? hours : (bf_range){0, 0};
}

/* Gives a monthly stride its day, which is 0 if the dates have none. A rule of working days, such
 * as the last of each month, must give more of the dates than a plain day does. */
static void find_day_of_month(const bf_tail *tail, stride *by) {
    by->day = common_day(tail);
    double most =
        fmax(MOST_DATES * (double)tail->count, by->day != 0 ? (double)count_matches(tail, *by) : 0);
    for (int day = 31; day >= 1; day--) {
        for (int roll = -1; roll <= 1; roll += 2) {
            double matches = (double)count_matches(tail, (stride){.day = day, .roll = roll});
            if (matches > most) {
                most = matches;
                by->day = day;
                by->roll = roll;
            }
        }
    }
}

/* Gives the stride two days, if the dates take turns at those in each month. */
static void find_two_days(const bf_tail *tail, stride *by) {
    bf_tail halves[2] = {{0}, {0}};
    for (size_t i = 0; i < tail->count; i++) {
        bf_tail_add(&halves[i % 2], 1, &tail->values[i]);
    }
    int days[2] = {0, 0};
    for (size_t k = 0; k < 2 && halves[k].count > 1 && step_in_months(&halves[k]) == 1; k++) {
        int day = common_day(&halves[k]);
        days[k] = day != 0 && count_matches(&halves[k], (stride){.day = day}) == halves[k].count
                      ? day
                      : 0;
    }
    if (days[0] != 0 && days[1] != 0 && days[0] != days[1]) {
        by->day = days[0] < days[1] ? days[0] : days[1];
        by->other_day = days[0] + days[1] - by->day;
    }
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
    stride found = {.size = fmax(1, round(typical_step(tail) * ticks)) / ticks};
    double months = step_in_months(tail);
    if (months != 0) {
        find_day_of_month(tail, &found);
        found.months = found.day != 0 ? months : 0;
    } else {
        find_two_days(tail, &found);
    }
    found.closed_days = find_closed_days(tail, found.size);
    found.hours = find_hours(tail, found.size);
    found.size = found.closed_days != 0 ? fmin(1, found.size) : found.size;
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
        given->months = count * unit->months;
        find_day_of_month(tail, given);
        if (given->day == 0) {
            given->day = bf_date_of(tail->values[tail->count - 1], NULL).day;
        }
    }
    return BF_OK;
}

static double value_after(double last, stride by, size_t steps) {
    if (by.other_day != 0) {
        size_t half = steps + (bf_add_months(last, 0, by.other_day) == last);
        size_t months = half / 2;
        return bf_add_months(last, (double)months, half % 2 == 0 ? by.day : by.other_day);
    }
    if (by.months != 0) {
        return day_in_month(last, by.months * (double)steps, by);
    }
    return last + by.size * (double)steps;
}

/* Returns the step after `time`, of a stride that pauses at night or on some weekdays. */
static double next_open_time(double time, stride by) {
    double next = time + by.size;
    if (by.hours.high > 0 && next - floor(time) > by.hours.high + by.size / 2) {
        next = floor(time) + 1 + by.hours.low;
    }
    while (is_closed(by, next + HALF_A_MILLISECOND)) {
        next++;
    }
    return round(next * 1000 * BF_DAY_SECONDS) / (1000 * BF_DAY_SECONDS);
}

/* Counts the gaps that are no whole number of steps, or for steps of a day or more, of days. */
static size_t count_uneven_gaps(const bf_tail *tail, double step) {
    size_t count = 0;
    for (size_t i = 1; i < tail->count; i++) {
        count +=
            fabs(remainder(tail->values[i] - tail->values[i - 1], fmin(step, 1))) * BF_DAY_SECONDS >
            1;
    }
    return count;
}

/* Tells whether the dates keep to the zone's clock, which `shown` has, and not to elapsed time.
 * Where no change of the clock decides, steps of a day or more do. */
static bool follows_clock(const bf_tail *tail, const bf_tail *shown, double step) {
    size_t by_clock = count_uneven_gaps(shown, step);
    size_t by_time = count_uneven_gaps(tail, step);
    return by_clock < by_time || (by_clock == by_time && step >= 1);
}

static bf_status find_stride(const bf_tail *tail, bool is_date, const char *step, stride *by,
                             bf_error *error) {
    if (step != NULL) {
        return read_stride(tail, is_date, step, by, error);
    }
    if (tail->count < 2) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "the model saw only one value of its input, so give --step");
    }
    *by = is_date ? own_date_stride(tail) : (stride){.size = typical_step(tail)};
    return BF_OK;
}

bf_status bf_continue_times(const bf_tail *tail, const bf_zone *zone, const char *step,
                            size_t count, double *values, bf_error *error) {
    bool is_date = zone != NULL;
    bf_tail shown = {0};
    stride by = {0};
    for (size_t i = 0; i < tail->count; i++) {
        double value = is_date ? bf_zone_clock(zone, tail->values[i]) : tail->values[i];
        if (is_date && !bf_is_in_calendar(value)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "the model's dates are not in the years 1 to 9999");
        }
        bf_tail_add(&shown, 1, &value);
    }
    BF_TRY(find_stride(shown.count > 1 ? &shown : tail, is_date, step, &by, error));
    bool is_by_clock = is_date && zone->count > 0 && follows_clock(tail, &shown, by.size);
    if (is_date && zone->count > 0 && !is_by_clock) {
        BF_TRY(find_stride(tail, is_date, step, &by, error));
    }
    double last = is_by_clock ? shown.values[shown.count - 1] : tail->values[tail->count - 1];
    bool pauses = by.closed_days != 0 || by.hours.high > 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = pauses ? next_open_time(last, by) : value_after(last, by, i + 1);
        last = pauses ? values[i] : last;
        if (is_date && !bf_is_in_calendar(values[i])) {
            return BF_FAIL(error, BF_ERROR_USAGE, "step %zu ahead is past the year 9999", i + 1);
        }
        values[i] = is_by_clock ? bf_zone_instant(zone, values[i]) : values[i];
    }
    return BF_OK;
}
