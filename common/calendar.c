#include "common/calendar.h"

#include "common/status.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    DAYS_BEFORE_1970 = 719162, /* from 0001-01-01 */
    DAYS_BEFORE_10000 = 3652059
};

static const double MEAN_YEAR = 365.2425;

static bool is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int days_before_month(int year, int month) {
    static const int DAYS[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    return DAYS[month - 1] + (month > 2 && is_leap(year));
}

static int day_number(bf_date date) {
    int past = date.year - 1;
    return 365 * past + past / 4 - past / 100 + past / 400 +
           days_before_month(date.year, date.month) + date.day - 1 - DAYS_BEFORE_1970;
}

int bf_days_in_month(int year, int month) {
    return days_before_month(year, month + 1) - days_before_month(year, month);
}

bool bf_date_exists(bf_date date) {
    return date.year >= 1 && date.year <= 9999 && date.month >= 1 && date.month <= 12 &&
           date.day >= 1 && date.day <= bf_days_in_month(date.year, date.month);
}

double bf_days_of(bf_date date, double seconds) {
    /* One rounding, so that an instant has one value however its zone divides it up. */
    return (day_number(date) * BF_DAY_SECONDS + seconds) / BF_DAY_SECONDS;
}

bool bf_is_in_calendar(double days) {
    return days >= -DAYS_BEFORE_1970 && days < DAYS_BEFORE_10000 - DAYS_BEFORE_1970 - 1e-8;
}

bf_date bf_date_of(double days, double *seconds) {
    double milliseconds = round(days * BF_DAY_SECONDS * 1000);
    int number = (int)floor(milliseconds / (BF_DAY_SECONDS * 1000));
    if (seconds != NULL) {
        *seconds = (milliseconds - number * BF_DAY_SECONDS * 1000) / 1000;
    }
    bf_date date = {(int)((number + DAYS_BEFORE_1970) / MEAN_YEAR) + 2, 1, 1};
    while (day_number(date) > number) {
        date.year--;
    }
    date.month = 12;
    while (day_number(date) > number) {
        date.month--;
    }
    date.day += number - day_number(date);
    return date;
}

double bf_add_months(double days, double months, int day) {
    double seconds = 0;
    bf_date date = bf_date_of(days, &seconds);
    double index = 12.0 * date.year + date.month - 1 + months;
    if (!(index >= 12 && index < 120000)) {
        return NAN;
    }
    date.year = (int)index / 12;
    date.month = (int)index % 12 + 1;
    int last = bf_days_in_month(date.year, date.month);
    date.day = day < last ? day : last;
    return bf_days_of(date, seconds);
}

int bf_weekday(double days) {
    return (day_number(bf_date_of(days, NULL)) + DAYS_BEFORE_1970) % 7;
}

bf_date_detail bf_date_detail_of(double days) {
    double milliseconds = round(days * BF_DAY_SECONDS * 1000);
    if (fmod(milliseconds, 1000) != 0) {
        return BF_SHOW_MILLISECONDS;
    }
    return fmod(milliseconds, BF_DAY_SECONDS * 1000) != 0 ? BF_SHOW_SECONDS : BF_SHOW_DAY;
}

bf_date_text bf_format_date(double days, bf_date_detail detail) {
    static const size_t LENGTHS[] = {
        [BF_SHOW_DAY] = 10, [BF_SHOW_SECONDS] = 19, [BF_SHOW_MILLISECONDS] = 23};
    bf_date_text result = {""};
    if (bf_is_in_calendar(days)) {
        double seconds = 0;
        bf_date date = bf_date_of(days, &seconds);
        int ticks = (int)round(seconds * 1000);
        snprintf(result.text, sizeof result.text, "%04d-%02d-%02dT%02d:%02d:%02d.%03d", date.year,
                 date.month % 100, date.day % 100, ticks / 3600000, ticks / 60000 % 60,
                 ticks / 1000 % 60, ticks % 1000);
        result.text[LENGTHS[detail]] = '\0';
    }
    return result;
}

const char *bf_scan_digits(const char *start, const char *end, int least, int most, int *value) {
    const char *letter = start;
    *value = 0;
    for (; start != NULL && letter < end && letter - start < most && bf_is_digit(*letter);
         letter++) {
        *value = 10 * *value + (*letter - '0');
    }
    return start != NULL && letter - start >= least ? letter : NULL;
}

/* Past `symbol` and two digits; NULL if they are not there. */
static const char *scan_field(const char *start, const char *end, char symbol, int *value) {
    bool has_symbol = start != NULL && start < end && *start == symbol;
    return has_symbol ? bf_scan_digits(start + 1, end, 2, 2, value) : NULL;
}

const char *bf_scan_clock(const char *start, const char *end, double *seconds) {
    int hours = 0;
    int minutes = 0;
    int whole = 0;
    const char *after = scan_field(bf_scan_digits(start, end, 1, 6, &hours), end, ':', &minutes);
    const char *further = scan_field(after, end, ':', &whole);
    if (after == NULL || minutes > 59 || whole > 60) {
        return NULL;
    }
    *seconds = 3600.0 * hours + 60 * minutes + (further != NULL ? whole : 0);
    if (further == NULL || end - further < 2 || (*further != '.' && *further != ',') ||
        !bf_is_digit(further[1])) {
        return further != NULL ? further : after;
    }
    int fraction = 0;
    after = bf_scan_digits(further + 1, end, 1, 9, &fraction);
    *seconds += fraction / pow(10, (double)(after - further - 1));
    return after;
}

const char *bf_scan_zone(const char *start, const char *end, double *seconds) {
    *seconds = 0;
    if (start == end || (*start != '+' && *start != '-')) {
        return start < end && *start == 'Z' ? start + 1 : NULL;
    }
    int hours = 0;
    int minutes = 0;
    const char *after = bf_scan_digits(start + 1, end, 1, 2, &hours);
    if (after != NULL && after < end && (*after == ':' || bf_is_digit(*after))) {
        after = bf_scan_digits(after + (*after == ':'), end, 2, 2, &minutes);
    }
    *seconds = (*start == '-' ? -60 : 60) * (60 * hours + minutes);
    return hours <= 14 && minutes <= 59 ? after : NULL;
}

const char *bf_scan_iso_date(const char *start, const char *end, double *days) {
    bf_date date = {0};
    const char *after =
        scan_field(bf_scan_digits(start, end, 4, 4, &date.year), end, '-', &date.month);
    const char *further = scan_field(after, end, '-', &date.day);
    date.day = further != NULL ? date.day : 1;
    if (after == NULL || !bf_date_exists(date)) {
        return NULL;
    }
    double seconds = 0;
    double ahead = 0;
    after = further != NULL ? further : after;
    if (further != NULL && further < end && *further == 'T') {
        after = bf_scan_clock(further + 1, end, &seconds);
        if (after == NULL || seconds > BF_DAY_SECONDS) {
            return NULL;
        }
        further = bf_scan_zone(after, end, &ahead);
        seconds -= further != NULL ? ahead : 0;
        after = further != NULL ? further : after;
    }
    *days = bf_days_of(date, seconds);
    return after;
}

/* Longest first. Months and weeks are read, but not chosen for writing. */
static const bf_time_unit UNITS[] = {
    {"y", 31556952, 12}, {"d", 86400, 0},  {"h", 3600, 0},     {"min", 60, 0},
    {"s", 1, 0},         {"ms", 0.001, 0}, {"mo", 2629746, 1}, {"w", 604800, 0},
};

const bf_time_unit *bf_find_time_unit(const char *name, size_t length) {
    for (size_t i = 0; i < BF_LENGTH(UNITS); i++) {
        if (strlen(UNITS[i].name) == length && memcmp(UNITS[i].name, name, length) == 0) {
            return &UNITS[i];
        }
    }
    return NULL;
}

const bf_time_unit *bf_time_unit_for(double days) {
    const bf_time_unit *unit = UNITS;
    while (unit->seconds >= 1 && fabs(days) * BF_DAY_SECONDS < 0.95 * unit->seconds) {
        unit++;
    }
    return unit;
}

double bf_duration_days(double count, const bf_time_unit *unit) {
    return unit->seconds == BF_DAY_SECONDS ? count : count * unit->seconds / BF_DAY_SECONDS;
}
