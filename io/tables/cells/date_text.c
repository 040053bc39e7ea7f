#include "io/tables/cells/date_text.h"

#include "common/calendar.h"
#include "common/status.h"
#include "io/tables/cells/time_text.h"

#include <math.h>
#include <strings.h>

enum {
    LONGEST_DATE = 80,
    DATE_DIGITS = 8, /* as in 20010203 */
    ALL_ORDERS = (1U << ORDER_COUNT) - 1
};

typedef struct {
    int value;
    int digits; /* 0 for a month's name */
} date_field;

typedef struct {
    date_field fields[3];
    size_t count;
    char separator; /* the first */
    bool has_mixed_separators;
    size_t named; /* which field is a month's name, from 1; else 0 */
} date_fields;

const char *date_order_name(date_order order) {
    static const char *const NAMES[] = {"dmy", "mdy", "ymd", NULL};
    return NAMES[order];
}

/* Of ASCII, or a byte of an accented letter in a month's name. */
static bool is_letter(char letter) {
    return is_one_of(letter, "\xC3\xA4\xA9\xBB") ||
           ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

static text_span word_at(text_span text) {
    text_span word = {text.start, text.start};
    while (word.end < text.end && is_letter(*word.end)) {
        word.end++;
    }
    return word;
}

static void skip(text_span *text, const char *letters) {
    while (text->start < text->end && is_one_of(*text->start, letters)) {
        text->start++;
    }
}

static bool take_word(text_span *text, const char *words) {
    text_span word = word_at(*text);
    bool found = word.start < word.end && span_is_among(word, words, true);
    text->start = found ? word.end : text->start;
    return found;
}

/* 0 if it is none. English, German and French. */
static int take_month(text_span *text) {
    static const char *const MONTHS[] = {"jan|january|januar|janvier",
                                         "feb|february|februar|février",
                                         "mar|march|mrz|mär|märz|mars",
                                         "apr|april|avril",
                                         "may|mai",
                                         "jun|june|juni|juin",
                                         "jul|july|juli|juillet",
                                         "aug|august|août",
                                         "sep|sept|september|septembre",
                                         "oct|october|okt|oktober|octobre",
                                         "nov|november|novembre",
                                         "dec|december|dez|dezember|décembre"};
    for (size_t i = 0; text->start < text->end && is_letter(*text->start) && i < BF_LENGTH(MONTHS);
         i++) {
        if (take_word(text, MONTHS[i])) {
            return (int)i + 1;
        }
    }
    return 0;
}

int month_named(text_span text) {
    int month = take_month(&text);
    skip(&text, ".");
    return text.start == text.end ? month : 0;
}

/* Stops at the time of day. */
static void take_fields(text_span *text, date_fields *found) {
    *found = (date_fields){0};
    while (found->count < BF_LENGTH(found->fields)) {
        text_span rest = *text;
        date_field field = {0};
        skip(&rest, found->count > 0 ? " -/.," : "");
        char separator = *(rest.start > text->start ? text->start : "");
        const char *after = bf_scan_digits(rest.start, rest.end, 1, DATE_DIGITS, &field.value);
        if (after == rest.start + DATE_DIGITS && found->count == 0) {
            *found = (date_fields){.fields = {{field.value, DATE_DIGITS}}, .count = 1};
            text->start = after;
            return;
        }
        if (after != NULL && (after == rest.end || (*after != ':' && !bf_is_digit(*after)))) {
            field.digits = (int)(after - rest.start);
            rest.start = after;
            take_word(&rest, "st|nd|rd|th");
        } else if (found->named == 0 && (field.value = take_month(&rest)) > 0) {
            found->named = found->count + 1;
        } else {
            return;
        }
        found->has_mixed_separators |= found->count == 2 && separator != found->separator;
        if (found->count == 1) {
            found->separator = separator;
        }
        found->fields[found->count++] = field;
        *text = rest;
    }
}

static double days_of_fields(date_field year, date_field month, date_field day,
                             written_date *date) {
    bool is_short = year.digits == 2;
    int century = year.value < 69 ? 2000 : 1900;
    bf_date whole = {year.value + (is_short ? century : 0), month.value, day.value};
    if ((!is_short && year.digits != 4) || month.digits > 2 || day.digits > 2 ||
        !bf_date_exists(whole)) {
        return NAN;
    }
    date->has_short_year = is_short;
    return bf_days_of(whole, 0);
}

static void set_days(written_date *date, double days) {
    for (size_t order = 0; order < ORDER_COUNT; order++) {
        date->days[order] = days;
    }
    date->orders = isnan(days) ? 0 : ALL_ORDERS;
}

static double days_with_named_month(const date_fields *found, written_date *date) {
    const date_field *f = found->fields;
    if (found->count == 2) {
        /* "Mar 15" is a day without a year, while Excel's "Mar-15" is a month. */
        date_field year = f[2 - found->named];
        bool is_year = year.digits == 4 || (found->named == 1 && found->separator != ' ');
        return is_year ? days_of_fields(year, f[found->named - 1], (date_field){1, 1}, date) : NAN;
    }
    if (found->count != 3 || found->named == 3) {
        return NAN;
    }
    if (found->named == 1) {
        return days_of_fields(f[2], f[0], f[1], date);
    }
    return f[0].digits == 4 ? days_of_fields(f[0], f[1], f[2], date)
                            : days_of_fields(f[2], f[1], f[0], date);
}

/* Adds the unlikely readings: 21-Mar-01 with its year first, and Mar-15 as a day. */
static void set_days_with_named_month(const date_fields *found, written_date *date) {
    const date_field *f = found->fields;
    set_days(date, days_with_named_month(found, date));
    if (date->orders != 0 && found->count == 3 && found->named == 2 && date->has_short_year &&
        f[0].digits == 2) {
        date->days[ORDER_YMD] = days_of_fields(f[0], f[1], f[2], date);
        date->orders &= ~(1U << ORDER_YMD);
    }
    if (found->count == 2 && date->has_short_year) {
        date->month = f[0].value;
        date->day = f[1].value;
    }
}

static double days_of_ordinal(date_field year, date_field day) {
    bf_date first = {year.value, 1, 1};
    bool exists = bf_date_exists(first) && day.value >= 1 &&
                  day.value <= 337 + bf_days_in_month(year.value, 2);
    return exists ? bf_days_of(first, 0) + day.value - 1 : NAN;
}

static void set_days_in_each_order(const date_fields *found, written_date *date) {
    const date_field *f = found->fields;
    date->days[ORDER_DMY] = days_of_fields(f[2], f[1], f[0], date);
    date->days[ORDER_MDY] = days_of_fields(f[2], f[0], f[1], date);
    date->days[ORDER_YMD] = days_of_fields(f[0], f[1], f[2], date);
    for (size_t order = 0; order < ORDER_COUNT; order++) {
        date->orders |= isnan(date->days[order]) ? 0 : 1U << order;
    }
    /* A short year comes first with dashes, and otherwise only if nothing else fits. */
    if (found->separator != '-' && date->orders != 1U << ORDER_YMD) {
        date->orders &= ~(1U << ORDER_YMD);
    }
}

static void read_fields(const date_fields *found, written_date *date) {
    static const date_field FIRST = {1, 1};
    const date_field *f = found->fields;
    set_days(date, NAN);
    if (found->named > 0) {
        set_days_with_named_month(found, date);
    } else if (found->count == 2 && found->separator == '-' && f[0].digits == 4 &&
               f[1].digits == 3) {
        set_days(date, days_of_ordinal(f[0], f[1]));
        date->is_ordinal = true;
    } else if (found->count == 1 && f[0].digits == DATE_DIGITS) {
        set_days(date, days_of_fields((date_field){f[0].value / 10000, 4},
                                      (date_field){f[0].value / 100 % 100, 2},
                                      (date_field){f[0].value % 100, 2}, date));
    } else if (found->count == 1 && f[0].digits == 6) {
        set_days(date, days_of_fields((date_field){f[0].value / 100, 4},
                                      (date_field){f[0].value % 100, 2}, FIRST, date));
    } else if (found->count == 2 && is_one_of(found->separator, f[1].digits == 4 ? "-/." : "-/") &&
               (f[0].digits == 4 || f[1].digits == 4)) {
        size_t year = f[1].digits == 4;
        set_days(date, days_of_fields(f[year], f[1 - year], FIRST, date));
    } else if (found->count == 3 && is_one_of(found->separator, "-/.") &&
               !found->has_mixed_separators) {
        if (f[0].digits == 4) {
            set_days(date, days_of_fields(f[0], f[1], f[2], date));
        } else {
            set_days_in_each_order(found, date);
        }
    }
}

/* An ISO week starts on a Monday, and the first one holds 4 January. */
static double days_of_week(int year, int week, int weekday) {
    double fourth = bf_days_of((bf_date){year, 1, 4}, 0);
    double monday = fourth - bf_weekday(fourth) + 7.0 * (week - 1);
    bool exists = week >= 1 && week <= 53 && weekday >= 1 && weekday <= 7 &&
                  monday + 3 <= bf_days_of((bf_date){year, 12, 31}, 0);
    return exists ? monday + weekday - 1 : NAN;
}

/* The start of 2020-Q1, Q1 2020, 2020M01, 2020-W05 or 2020-W05-3; else NaN. */
static double days_of_period(text_span text) {
    int year = 0;
    int number = 0;
    int weekday = 1;
    const char *after_year = bf_scan_digits(text.start, text.end, 4, 4, &year);
    text.start = after_year != NULL ? after_year : text.start;
    skip(&text, after_year != NULL ? " -/" : "");
    char kind =
        (char)(text.start < text.end && is_letter(*text.start) ? *text.start++ & ~' ' : '\0');
    text.start =
        is_one_of(kind, "QMW") ? bf_scan_digits(text.start, text.end, 1, 2, &number) : NULL;
    if (text.start != NULL && text.start < text.end &&
        (after_year == NULL ? kind == 'Q' : kind == 'W')) {
        skip(&text, " -/");
        int digits = after_year == NULL ? 4 : 1;
        text.start = bf_scan_digits(text.start, text.end, digits, digits,
                                    after_year == NULL ? &year : &weekday);
    }
    bf_date date = {year, kind == 'Q' ? 3 * number - 2 : number, 1};
    if (text.start != text.end || year == 0) {
        return NAN;
    }
    if (kind == 'W') {
        return days_of_week(year, number, weekday);
    }
    return bf_date_exists(date) ? bf_days_of(date, 0) : NAN;
}

bool read_written_date(text_span text, written_date *date) {
    *date = (written_date){0};
    if (span_length(text) < 4 || span_length(text) > LONGEST_DATE) {
        return false;
    }
    set_days(date, days_of_period(text));
    if (date->orders != 0) {
        return true;
    }
    if (is_letter(*text.start) &&
        take_word(&text, "mon|monday|tue|tuesday|wed|wednesday|thu|thursday|fri|friday|sat|"
                         "saturday|sun|sunday")) {
        skip(&text, " ,.");
    }
    date_fields found;
    written_time time = {0};
    take_fields(&text, &found);
    read_fields(&found, date);
    date->is_clock = found.count == 0 && text.start < text.end;
    if (date->is_clock) {
        set_days(date, 0);
    }
    time_place place = date->is_clock     ? TIME_ALONE
                       : found.count == 1 ? TIME_AFTER_DIGITS
                                          : TIME_AFTER_DATE;
    if (date->orders == 0 || (text.start < text.end && !read_written_time(text, place, &time))) {
        return false;
    }
    date->has_zone = time.has_zone;
    date->has_offset = time.has_offset;
    date->has_unknown_zone = time.has_unknown_zone;
    for (size_t order = 0; time.seconds != 0 && order < ORDER_COUNT; order++) {
        double days = date->days[order];
        date->days[order] = isnan(days) ? NAN : bf_days_of(bf_date_of(days, NULL), time.seconds);
    }
    return true;
}
