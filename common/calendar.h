/* Dates as days since 1970-01-01 00:00 UTC in the Gregorian calendar, and durations in days.
 * Nothing here depends on the locale or the time zone. */
#ifndef BF_COMMON_CALENDAR_H
#define BF_COMMON_CALENDAR_H

#include <stdbool.h>
#include <stddef.h>

#define BF_DAY_SECONDS 86400.0
#define BF_YEAR_DAYS 365.2425 /* the unit y */

typedef struct {
    int year;
    int month;
    int day;
} bf_date;

static inline bool bf_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

int bf_days_in_month(int year, int month);
bool bf_date_exists(bf_date date);

/* `seconds` count from the date's midnight, and may leave the day. */
double bf_days_of(bf_date date, double seconds);

/* Whether it lies in the years 1 to 9999, as the next three functions need. */
bool bf_is_in_calendar(double days);

/* To the nearest millisecond. `seconds` may be NULL. */
bf_date bf_date_of(double days, double *seconds);

/* The same time of day, some months later, on `day` or else the last day of that month. */
double bf_add_months(double days, double months, int day);

/* 0 for Monday. */
int bf_weekday(double days);

typedef enum {
    BF_SHOW_DAY,
    BF_SHOW_SECONDS,
    BF_SHOW_MILLISECONDS
} bf_date_detail;

typedef struct {
    char text[48];
} bf_date_text;

/* The least detail that shows all of it, to the millisecond. */
bf_date_detail bf_date_detail_of(double days);

/* As 2001-02-03T04:05:06.789, or a start of that. Outside the calendar it is empty. */
bf_date_text bf_format_date(double days, bf_date_detail detail);

/* These read from `start`, and return where they stopped, or NULL if the text is no such thing. */

/* `least` to `most` digits. */
const char *bf_scan_digits(const char *start, const char *end, int least, int most, int *value);

/* 4:05, 04:05:06 or 04:05:06.789, with any number of hours. */
const char *bf_scan_clock(const char *start, const char *end, double *seconds);

/* Z, +01, -0130 or +01:30: the seconds ahead of UTC. */
const char *bf_scan_zone(const char *start, const char *end, double *seconds);

/* 2001-02 or 2001-02-03, the latter with an optional T, clock and zone. */
const char *bf_scan_iso_date(const char *start, const char *end, double *days);

typedef struct {
    const char *name;
    double seconds;
    double months; /* 0 unless it is a unit of the calendar */
} bf_time_unit;

#define BF_TIME_UNIT_NAMES "y, mo, w, d, h, min, s or ms"

/* NULL if these `length` letters name none. */
const bf_time_unit *bf_find_time_unit(const char *name, size_t length);

/* The unit in which a duration reads best. */
const bf_time_unit *bf_time_unit_for(double days);

double bf_duration_days(double count, const bf_time_unit *unit);

/* A cycle of under two steps is an alias. The margin is for rounded times. */
#define BF_FEWEST_CYCLE_STEPS 1.9

/* Returns the first of a day, a week and a year that rows `step` days apart are expected to show.
 */
static inline double bf_shortest_calendar_period(double step) {
    return BF_FEWEST_CYCLE_STEPS * step <= 1 ? 1 : step <= 1 ? 7 : BF_YEAR_DAYS;
}

#endif
