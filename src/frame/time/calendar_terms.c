/* The transforms of a date. Each is given the time on the model's clock. */
#include "frame/transforms.h"

#include "common/arena.h"
#include "common/calendar.h"

#include <math.h>

/* Levels sort by their bytes, so each starts with its number. */
static const char *const NUMBERS[] = {
    "00", "01", "02", "03", "04", "05", "06", "07", "08", "09", "10", "11", "12", "13", "14", "15",
    "16", "17", "18", "19", "20", "21", "22", "23", "24", "25", "26", "27", "28", "29", "30", "31"};
static const char *const WEEKDAYS[] = {"1-Mon", "2-Tue", "3-Wed", "4-Thu",
                                       "5-Fri", "6-Sat", "7-Sun"};

static double clock_of(double days) {
    return days;
}

static double hour_of(double days) {
    double seconds = NAN;
    if (bf_is_in_calendar(days)) {
        bf_date_of(days, &seconds);
    }
    return floor(seconds / 3600);
}

static double weekday_of(double days) {
    return bf_is_in_calendar(days) ? (double)bf_weekday(days) : NAN;
}

static double monthday_of(double days) {
    return bf_is_in_calendar(days) ? (double)bf_date_of(days, NULL).day - 1 : NAN;
}

static double month_of(double days) {
    return bf_is_in_calendar(days) ? (double)bf_date_of(days, NULL).month - 1 : NAN;
}

/* A term that is a category has no slope of its own to multiply this. */
static double unit_slope(double days) {
    (void)days;
    return 1;
}

#define OF_DATE(word, function)                                                                    \
    .name = (word), .domain = "a date in the years 1 to 9999", .value = (function),                \
    .slope = unit_slope, .takes_dates = true

const bf_transform BF_CLOCK_TRANSFORM = {OF_DATE("{clock}", clock_of)};
const bf_transform BF_HOUR_TRANSFORM = {OF_DATE("hour", hour_of), .levels = NUMBERS,
                                        .level_count = 24, .period = 1};
const bf_transform BF_WEEKDAY_TRANSFORM = {OF_DATE("weekday", weekday_of), .levels = WEEKDAYS,
                                           .level_count = BF_LENGTH(WEEKDAYS), .period = 7};
const bf_transform BF_MONTHDAY_TRANSFORM = {OF_DATE("monthday", monthday_of), .levels = NUMBERS + 1,
                                            .level_count = 31, .period = BF_YEAR_DAYS / 12};
const bf_transform BF_MONTH_TRANSFORM = {OF_DATE("month", month_of), .levels = NUMBERS + 1,
                                         .level_count = 12, .period = BF_YEAR_DAYS};
