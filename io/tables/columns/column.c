#include "io/tables/columns/column.h"

#include "io/tables/cells/number_text.h"

#include <math.h>

enum {
    LONGEST_USUAL_WORD = 4
};

bool is_missing(text_span text, bool is_category, const read_settings *settings) {
    text = span_trimmed(text);
    bool found =
        span_length(text) <= LONGEST_USUAL_WORD &&
        span_is_among(text, "|NA|NaN|nan|-nan|#N/A|?|N/A|n/a|NULL|<NA>|NaT|\\N", !is_category);
    for (size_t i = 0; !found && i < settings->missing.count; i++) {
        found = span_equals(text, span_of(settings->missing.items[i]));
    }
    return found;
}

cell_kind kind_of_cell(text_span text, const read_settings *settings) {
    written_number number;
    written_date date;
    text = span_trimmed(text);
    if (read_any_number(text, &number)) {
        return CELL_NUMBER;
    }
    if (is_missing(text, false, settings)) {
        return CELL_MISSING;
    }
    return read_written_date(text, &date) ? CELL_DATE : CELL_WORD;
}

static const char *read_number(text_span text, const column_format *format, double *value) {
    written_number number;
    if (!read_written_number(text, format->decimal, &number)) {
        if (read_written_number(text, format->decimal == '.' ? ',' : '.', &number)) {
            return format->decimal == '.'
                       ? "has a decimal comma, but the column is read with a point; see --decimal"
                       : "has a decimal point, but the column is read with a comma; see --decimal";
        }
        return format->is_demanded
                   ? "is not a number; if it marks a missing value, name it with --missing"
                   : "is not a number; if it marks a missing value, name it with --missing, or if "
                     "the column is a category, say so with --type";
    }
    *value = number.value;
    if (format->is_mark_assumed && memchr(text.start, format->decimal, span_length(text)) == NULL &&
        memchr(text.start, format->decimal == '.' ? ',' : '.', span_length(text)) != NULL) {
        return "could have a decimal mark or a thousands separator; see --decimal";
    }
    /* Among percentages, a bare 0.5 could be either a half or a two-hundredth. */
    bool may_be_bare = strcmp(format->unit, "%") != 0 || number.value == 0;
    if (span_length(number.unit) > 0 ? !span_equals(number.unit, span_of(format->unit))
                                     : !may_be_bare) {
        return "is not in the same unit as the rest of the column";
    }
    return isfinite(*value) ? NULL : "is not a finite number";
}

static const char *read_date(text_span text, const column_format *format, double *value) {
    written_date date;
    if (!read_written_date(text, &date)) {
        return "is not a date; if it marks a missing value, name it with --missing, or give the "
               "column another type with --type";
    }
    if (date.is_clock != format->is_clock) {
        return "is not like the rest: the column mixes dates with times alone";
    }
    if (format->order == ORDER_UNKNOWN) {
        *value = NAN;
        for (size_t order = 0; order < ORDER_COUNT; order++) {
            bool is_likely = (date.orders >> order & 1) != 0;
            if (is_likely && !isnan(*value) && *value != date.days[order]) {
                return "could be day-first or month-first; say which with --date-order dmy or mdy";
            }
            *value = is_likely ? date.days[order] : *value;
        }
        return NULL;
    }
    *value = date.days[format->order];
    return isnan(*value) ? "is no date in the column's order of day and month; see --date-order"
                         : NULL;
}

const char *read_value(text_span text, const column_format *format, const read_settings *settings,
                       double *value) {
    text = span_trimmed(text);
    if (is_missing(text, false, settings)) {
        *value = NAN;
        return NULL;
    }
    if (format->type == BF_COLUMN_DATE) {
        return read_date(text, format, value);
    }
    *value = NAN;
    const char *fault = read_number(text, format, value);
    if (is_missing_code(*value, settings)) {
        *value = NAN;
        return NULL;
    }
    return fault;
}
