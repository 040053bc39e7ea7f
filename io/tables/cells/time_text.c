#include "io/tables/cells/time_text.h"

#include "common/calendar.h"
#include "common/status.h"

#include <math.h>

enum {
    HOUR = 3600,
    NOON = 12 * HOUR,
    LONGEST_ZONE_ABBREVIATION = 5
};

static void skip(text_span *text, const char *letters) {
    while (text->start < text->end && is_one_of(*text->start, letters)) {
        text->start++;
    }
}

static bool take_word(text_span *text, const char *words) {
    text_span rest = *text;
    bool found = text->start < text->end && is_word_letter(*text->start) &&
                 span_is_among(span_take_word(&rest), words, true);
    *text = found ? rest : *text;
    return found;
}

/* Reads 14, 1430, 143000 or 143000.5. Returns where it ends, or NULL. */
static const char *scan_compact_clock(text_span text, double *seconds) {
    static const int UNITS[] = {HOUR, 60, 1};
    static const int MOST[] = {24, 59, 60};
    const char *after = text.start;
    size_t count = 0;
    *seconds = 0;
    for (int value = 0;
         count < BF_LENGTH(UNITS) && bf_scan_digits(after, text.end, 2, 2, &value) != NULL;
         count++) {
        if (value > MOST[count]) {
            return NULL;
        }
        *seconds += value * UNITS[count];
        after += 2;
    }
    int fraction = 0;
    const char *further = count == BF_LENGTH(UNITS) && after < text.end && *after == '.'
                              ? bf_scan_digits(after + 1, text.end, 1, 9, &fraction)
                              : NULL;
    *seconds += further != NULL ? fraction / pow(10, (double)(further - after - 1)) : 0;
    return further != NULL ? further : count > 0 ? after : NULL;
}

/* After a space or a dash, bare digits are more likely another cell or a serial number. */
static bool take_clock(text_span *text, time_place place, double *seconds) {
    char joint = *text->start;
    bool may_be_compact = place != TIME_ALONE && is_one_of(joint, "Tt");
    if (place == TIME_AFTER_DIGITS) {
        may_be_compact |= bf_is_digit(joint) || joint == ':' ||
                          (joint == '_' && span_length(*text) == sizeof "_143000" - 1);
        skip(text, ":");
    }
    skip(text, place == TIME_ALONE ? "" : " ,Tt_");
    const char *after = bf_is_digit(joint) && place != TIME_ALONE
                            ? NULL
                            : bf_scan_clock(text->start, text->end, seconds);
    after = after == NULL && may_be_compact ? scan_compact_clock(*text, seconds) : after;
    if (after == NULL) {
        return false;
    }
    bool has_fraction = span_find((text_span){text->start, after}, '.') != NULL ||
                        span_find((text_span){text->start, after}, ',') != NULL;
    text->start = after;
    skip(text, has_fraction ? "0123456789" : ""); /* digits beyond a nanosecond */
    return true;
}

/* Only abbreviations that have one meaning in practice. CST and IST have three each. */
static bool take_zone_name(text_span *text, double *ahead) {
    static const struct {
        const char *names;
        double hours;
    } ZONES[] = {{"utc|gmt|ut|z|wet", 0},
                 {"cet|mez|west|bst", 1},
                 {"cest|mesz|eet|sast", 2},
                 {"eest|msk", 3},
                 {"awst|hkt|sgt", 8},
                 {"jst|kst", 9},
                 {"acst", 9.5},
                 {"aest", 10},
                 {"acdt", 10.5},
                 {"aedt", 11},
                 {"nzst", 12},
                 {"nzdt", 13},
                 {"edt", -4},
                 {"est|cdt", -5},
                 {"mdt", -6},
                 {"mst|pdt", -7},
                 {"pst|akdt", -8},
                 {"akst", -9},
                 {"hst", -10}};
    for (size_t i = 0; i < BF_LENGTH(ZONES); i++) {
        if (take_word(text, ZONES[i].names)) {
            *ahead = ZONES[i].hours * HOUR;
            return true;
        }
    }
    return false;
}

/* Whether all of the text is a name such as CST or Europe/Berlin. */
static bool looks_like_zone(text_span text) {
    bool is_abbreviation = span_length(text) >= 2 && span_length(text) <= LONGEST_ZONE_ABBREVIATION;
    for (const char *letter = text.start; letter < text.end; letter++) {
        is_abbreviation &= *letter >= 'A' && *letter <= 'Z';
    }
    return is_abbreviation || (is_word_letter(*text.start) && span_find(text, '/') != NULL &&
                               span_find(text, ' ') == NULL);
}

/* Whether all of the text is a zone: a name, an offset, UTC+1, or an offset and then its name. */
static bool read_zone(text_span text, written_time *time) {
    double ahead = 0;
    time->has_zone = true;
    bool is_named = take_zone_name(&text, &ahead);
    if (!is_named && looks_like_zone(text)) {
        time->has_unknown_zone = true;
        return true;
    }
    if (text.start < text.end && ahead == 0) {
        text.start = bf_scan_zone(text.start, text.end, &ahead);
        if (text.start == NULL) {
            return false;
        }
        skip(&text, " ");
        if (text.start < text.end &&
            (looks_like_zone(text) || (*text.start == '[' && text.end[-1] == ']'))) {
            text.start = text.end;
        }
    }
    time->seconds -= ahead;
    time->has_offset = ahead != 0;
    return text.start == text.end;
}

bool read_written_time(text_span text, time_place place, written_time *time) {
    *time = (written_time){0};
    bool is_negative = place == TIME_ALONE && *text.start == '-' && span_length(text) > 1;
    text.start += is_negative;
    if (!take_clock(&text, place, &time->seconds) ||
        (time->seconds > BF_DAY_SECONDS && place != TIME_ALONE)) {
        return false;
    }
    if (is_negative) {
        time->seconds = -time->seconds;
    }
    if (is_negative || text.start == text.end) {
        return text.start == text.end;
    }
    skip(&text, " \xE2\x80\xAF");
    bool is_afternoon = take_word(&text, "pm");
    if (is_afternoon || take_word(&text, "am")) {
        if (time->seconds >= NOON + HOUR) {
            return false;
        }
        time->seconds = fmod(time->seconds, NOON) + (is_afternoon ? NOON : 0);
    }
    skip(&text, " ");
    if (place == TIME_ALONE) { /* where -10:30 is more likely the end of a range than a zone */
        time->has_zone = take_word(&text, "utc|gmt");
        return text.start == text.end;
    }
    return text.start == text.end || read_zone(text, time);
}
