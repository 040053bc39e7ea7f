/* Steps are tried from fine to coarse, until the labels have room. */
#include "io/pictures/draw/ticks.h"

#include "common/calendar.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double ROUND_STEPS[] = {1, 2, 5};

/* False if there is no room for it. */
static bool add_tick(ticks *t, double value, tick **added) {
    if (t->count == MOST_TICKS) {
        return false;
    }
    *added = &t->items[t->count++];
    **added = (tick){.value = value};
    return true;
}

static bool have_room(const ticks *t, const chart_axis *axis, tick_room room) {
    for (const tick *next = t->items + 1; next < t->items + t->count; next++) {
        double gap =
            room.length * (axis_share(axis, next->value) - axis_share(axis, next[-1].value));
        size_t letters = bf_max(strlen(next->label) + strlen(next[-1].label),
                                strlen(next->second_line) + strlen(next[-1].second_line));
        if (gap < fmax(room.spacing, room.letter * ((double)letters / 2 + 2))) {
            return false;
        }
    }
    return true;
}

/* `last` and `first` are the powers of ten of the axis's last and first digits. */
static void label_number(tick *t, int last, int first) {
    bool is_short = first - last < 4;
    if (t->value == 0) {
        strcpy(t->label, "0");
    } else if (first < -4 || first > 14 || (first > 5 && is_short)) {
        snprintf(t->label, sizeof t->label, "%.*fe%d", first > last ? first - last : 0,
                 t->value / pow(10, first), first);
    } else {
        snprintf(t->label, sizeof t->label, "%.*f", last < 0 ? -last : 0, t->value);
    }
}

static bool try_step(const chart_axis *axis, double multiple, int power, ticks *t) {
    double step = multiple * pow(10, power);
    double start = ceil(axis->range.low / step - 1e-9);
    double size = fmax(fabs(start), fabs(floor(axis->range.high / step + 1e-9))) * step;
    tick *added = NULL;
    t->count = 0;
    for (int k = 0; (start + k) * step <= axis->range.high + 1e-9 * step; k++) {
        if (!add_tick(t, (start + k) * step, &added)) {
            return false;
        }
        if (axis->is_percent) {
            snprintf(added->label, sizeof added->label, "%g%%", 100 * added->value + 0.0);
        } else {
            label_number(added, power, (int)floor(log10(fmax(size, step)) + 1e-9));
        }
    }
    return true;
}

static ticks number_ticks(const chart_axis *axis, tick_room room) {
    int finest = (int)floor(log10(interval_width(axis->range) / MOST_TICKS));
    ticks t = {0};
    ticks finer = {0};
    for (int k = 0; k < 12; k++) {
        if (try_step(axis, ROUND_STEPS[k % 3], finest + k / 3, &t)) {
            if (have_room(&t, axis, room)) {
                break;
            }
            finer = t;
        }
    }
    /* One tick gives no scale, so take the ends of the finer ones. */
    if (t.count < 2 && finer.count >= 2) {
        finer.items[1] = finer.items[finer.count - 1];
        finer.count = 2;
        return finer;
    }
    return t;
}

/* At 1, 2 and 5 in each decade if `decades` is 0, and else at every so many powers of ten. */
static bool try_decades(const chart_axis *axis, int decades, ticks *t) {
    tick *added = NULL;
    t->count = 0;
    for (int power = (int)floor(log10(axis->range.low)); pow(10, power) <= axis->range.high;
         power++) {
        for (size_t k = 0; k < (decades == 0 ? 3 : power % decades == 0); k++) {
            double value = ROUND_STEPS[k] * pow(10, power);
            if (value < axis->range.low || value > axis->range.high) {
                continue;
            }
            if (!add_tick(t, value, &added)) {
                return false;
            }
            label_number(added, power, power);
        }
    }
    return true;
}

static ticks log_ticks(const chart_axis *axis, tick_room room) {
    ticks t = {0};
    room.spacing /= 2;
    for (int decades = 0; decades < 600; decades++) {
        if (try_decades(axis, decades, &t) && have_room(&t, axis, room)) {
            break;
        }
    }
    return t;
}

static const char *const MONTHS[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

static void label_time(tick *t, double step) {
    double seconds = 0;
    bf_date date = bf_date_of(t->value, &seconds);
    if (step >= BF_DAY_SECONDS) {
        snprintf(t->label, sizeof t->label, "%d %s", date.day, MONTHS[date.month - 1]);
        snprintf(t->second_line, sizeof t->second_line, "%d", date.year);
        return;
    }
    bf_date_text text = bf_format_date(t->value, BF_SHOW_MILLISECONDS);
    snprintf(t->label, sizeof t->label, "%.*s",
             step >= 60  ? 5
             : step >= 1 ? 8
                         : 12,
             text.text + strlen("2001-02-03T"));
    if (floor(t->value) != 0) { /* times alone count as on the first day */
        snprintf(t->second_line, sizeof t->second_line, "%d %s %d", date.day,
                 MONTHS[date.month - 1], date.year);
    }
}

static bool try_seconds(const chart_axis *axis, double step, ticks *t) {
    double monday = step >= 7 * BF_DAY_SECONDS ? 4 : 0;
    double start = ceil((axis->range.low - monday) * BF_DAY_SECONDS / step);
    tick *added = NULL;
    t->count = 0;
    for (int k = 0; monday + (start + k) * step / BF_DAY_SECONDS <= axis->range.high; k++) {
        if (!add_tick(t, monday + (start + k) * step / BF_DAY_SECONDS, &added)) {
            return false;
        }
        label_time(added, step);
    }
    return true;
}

static bool try_months(const chart_axis *axis, int step, ticks *t) {
    bf_date first = bf_date_of(axis->range.low, NULL);
    bf_date last = bf_date_of(axis->range.high, NULL);
    tick *added = NULL;
    t->count = 0;
    for (int month = (12 * first.year + first.month - 1 + step - 1) / step * step;
         month < 12 * last.year + last.month; month += step) {
        double value = bf_days_of((bf_date){month / 12, month % 12 + 1, 1}, 0);
        if (value < axis->range.low) {
            continue;
        }
        if (!add_tick(t, value, &added)) {
            return false;
        }
        if (step >= 12) {
            snprintf(added->label, sizeof added->label, "%d", month / 12);
        } else {
            snprintf(added->label, sizeof added->label, "%s", MONTHS[month % 12]);
            snprintf(added->second_line, sizeof added->second_line, "%d", month / 12);
        }
    }
    return true;
}

static void drop_repeated_second_lines(ticks *t) {
    for (size_t i = t->count; i-- > 1;) {
        if (strcmp(t->items[i].second_line, t->items[i - 1].second_line) == 0) {
            t->items[i].second_line[0] = '\0';
        }
    }
}

static ticks date_ticks(const chart_axis *axis, tick_room room) {
    static const double SECONDS[] = {0.001, 0.005, 0.02,  0.1,    0.2,    0.5,    1,
                                     2,     5,     10,    15,     30,     60,     120,
                                     300,   600,   900,   1800,   3600,   7200,   10800,
                                     21600, 43200, 86400, 172800, 604800, 1209600};
    static const int MONTH_STEPS[] = {1,   2,   3,    6,    12,   24,    60,    120,
                                      240, 600, 1200, 2400, 6000, 12000, 24000, 60000};
    ticks t = {0};
    for (size_t k = 0; k < BF_LENGTH(SECONDS) + BF_LENGTH(MONTH_STEPS); k++) {
        bool fits = k < BF_LENGTH(SECONDS)
                        ? try_seconds(axis, SECONDS[k], &t)
                        : try_months(axis, MONTH_STEPS[k - BF_LENGTH(SECONDS)], &t);
        drop_repeated_second_lines(&t);
        bool are_hours_of_many_days = k < BF_LENGTH(SECONDS) && SECONDS[k] < BF_DAY_SECONDS &&
                                      interval_width(axis->range) > 4;
        if (fits && !are_hours_of_many_days && have_room(&t, axis, room)) {
            break;
        }
    }
    return t;
}

ticks ticks_of(const chart_axis *axis, tick_room room) {
    if (axis->type == BF_COLUMN_CATEGORY) {
        return (ticks){0};
    }
    if (axis->shows_only_zero) {
        return (ticks){.items = {{.label = "0"}}, .count = 1};
    }
    if (axis->type == BF_COLUMN_DATE && bf_is_in_calendar(axis->range.low) &&
        bf_is_in_calendar(axis->range.high)) {
        return date_ticks(axis, room);
    }
    return axis->has_log_spacing && axis->range.high > 10 * axis->range.low
               ? log_ticks(axis, room)
               : number_ticks(axis, room);
}
