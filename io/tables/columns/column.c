#include "io/tables/columns/column.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"

#include <math.h>

enum {
    LONGEST_USUAL_WORD = 4
};

const read_settings WITHOUT_CODES = NO_READ_SETTINGS;

const char UNSTATED_LIMIT_FAULT[] =
    "gives no number for its limit; write <LIMIT or >LIMIT, as in <0.5, or else give --missing";

static bool is_listed(text_span text, const text_list *list) {
    bool found = false;
    for (size_t i = 0; !found && i < list->count; i++) {
        found = span_equals(text, span_of(list->items[i]));
    }
    return found;
}

bool is_missing(text_span text, bool is_category, const read_settings *settings) {
    text = span_trimmed(text);
    bool is_usual =
        (span_length(text) <= LONGEST_USUAL_WORD &&
         span_is_among(text, "|NA|NaN|nan|-nan|#N/A|?|N/A|n/a|NULL|<NA>|NaT|\\N", !is_category)) ||
        (is_category && is_formula_error(text));
    return (is_usual && !(is_category && is_listed(text, &settings->kept_words))) ||
           is_listed(text, &settings->missing);
}

static bool is_side(text_span text) {
    written_number number;
    return read_any_number(text, &number) ? is_side_code(number.value)
                                          : span_is_among(text, "left|right|none|true|false", true);
}

const read_settings *settings_for_cell(text_span text, const column_format *format,
                                       const read_settings *settings) {
    return format->holds_sides && is_side(text) ? &WITHOUT_CODES : settings;
}

cell_kind kind_of_text(text_span text, const read_settings *settings) {
    written_number number;
    written_date date;
    text = span_trimmed(text);
    if (read_any_number(text, &number)) {
        return CELL_NUMBER;
    }
    if (is_missing(text, false, settings)) {
        return CELL_MISSING;
    }
    if (is_placeholder(text)) {
        return CELL_PLACEHOLDER;
    }
    if (is_limit(text)) {
        return CELL_LIMIT;
    }
    text_span bare = without_flag(text);
    if (bare.end < text.end && read_any_number(bare, &number)) {
        return CELL_NUMBER;
    }
    return read_written_date(bare, &date) ? CELL_DATE : CELL_WORD;
}

cell_kind kind_of_cell(csv_cell cell, const read_settings *settings) {
    if (cell.type == STORED_ERROR || cell.type == STORED_UNCALCULATED) {
        return cell.type == STORED_ERROR ? CELL_MISSING : CELL_NUMBER;
    }
    return cell.is_malformed ? CELL_WORD : kind_of_text(cell.text, settings);
}

/* A cell that holds a measurement must not be called missing, which would bias the fit. */
static const char *why_no_number(text_span text, const column_format *format) {
    if (read_written_number(text, format->decimal == '.' ? ',' : '.', &(written_number){0})) {
        return format->decimal == '.'
                   ? "has a decimal comma, but the column is read with a point; see --decimal"
                   : "has a decimal point, but the column is read with a comma; see --decimal";
    }
    if (is_abbreviated_number(text)) {
        return "is not a number; write it in full, without a letter for its size";
    }
    if (text.start < text.end && bf_is_digit(*text.start)) {
        return format->is_demanded ? "is not a number; correct it"
                                   : "is not a number; correct it, or if the column is a category, "
                                     "say so with --type";
    }
    return format->is_demanded
               ? "is not a number; if it marks a missing value, name it with --missing"
               : "is not a number; if it marks a missing value, name it with --missing, or if "
                 "the column is a category, say so with --type";
}

static const char *read_number(text_span text, const column_format *format, double *value) {
    written_number number;
    if (!read_written_number(text, format->decimal, &number)) {
        return why_no_number(text, format);
    }
    *value = number.value;
    if (format->is_mark_assumed && span_find(text, format->decimal) == NULL &&
        span_find(text, format->decimal == '.' ? ',' : '.') != NULL) {
        return "could have a decimal mark or a thousands separator; see --decimal";
    }
    /* Among percentages, a bare 0.5 could be either a half or a two-hundredth. */
    bool may_be_bare = *format->unit != '%' || number.value == 0;
    if (format->is_fraction && span_equals(number.unit, span_of("%"))) {
        *value /= 100;
    } else if (span_length(number.unit) > 0 ? !span_equals(number.unit, span_of(format->unit))
                                            : !may_be_bare) {
        return "is not in the same unit as the rest of the column";
    }
    return isfinite(*value) ? NULL : "is not a finite number";
}

static cell_reading read_number_or_limit(text_span text, const column_format *format) {
    text_span number = text;
    int side = take_limit_sign(&number);
    double value = NAN;
    const char *fault = read_number(number, format, &value);
    if (fault == NULL) {
        return (cell_reading){.value = value, .side = side};
    }
    return (cell_reading){.value = value,
                          .fault = is_unstated_limit(text) ? UNSTATED_LIMIT_FAULT : fault};
}

/* A workbook's number is as it is stored, whatever marks the column's texts have. */
static const char *read_stored_number(csv_cell cell, const column_format *format, double *value) {
    if (!span_is_number(cell.text, value)) {
        *value = NAN;
        return "is a date among numbers; if a spreadsheet made it one, type the number again";
    }
    if (strcmp(format->unit, "%") != 0 || format->is_fraction) {
        return NULL;
    }
    *value *= cell.type == STORED_PERCENT ? 100 : 1;
    return cell.type == STORED_PERCENT || *value == 0
               ? NULL
               : "is not in the same unit as the rest of the column";
}

static const char *read_date_in_any_order(const written_date *date, double *value) {
    for (size_t order = 0; order < ORDER_COUNT; order++) {
        bool is_likely = (date->orders >> order & 1) != 0;
        if (is_likely && !isnan(*value) && *value != date->days[order]) {
            return "could be day-first or month-first; say which with --date-order dmy or mdy";
        }
        *value = is_likely ? date->days[order] : *value;
    }
    return NULL;
}

static const char *read_date(text_span text, const column_format *format, double *value) {
    written_date date;
    if (!read_written_date(text, &date)) {
        return "is not a date; if it marks a missing value, name it with --missing, or give the "
               "column another type with --type";
    }
    if (date.has_unknown_zone) {
        return "ends with a zone whose name gives no single offset from UTC; write the offset, as "
               "in -06:00, or leave the column out with --ignore";
    }
    if (date.is_clock != format->is_clock) {
        return "is not like the rest: the column mixes dates with times alone";
    }
    if (format->assumed_year != 0 && date.month != 0) {
        bf_date day = {format->assumed_year, date.month, date.day};
        *value = bf_date_exists(day) ? bf_days_of(day, 0) : NAN;
        return isnan(*value) ? "is no day of the year; write the dates with their years" : NULL;
    }
    if (format->order == ORDER_UNKNOWN) {
        return read_date_in_any_order(&date, value);
    }
    *value = date.days[format->order];
    return isnan(*value) ? "is no date in the column's order of day and month; see --date-order"
                         : NULL;
}

static cell_reading read_filled_cell(csv_cell cell, const column_format *format) {
    cell_reading reading = {.value = NAN};
    if (format->type == BF_COLUMN_DATE) {
        reading.fault = read_date(cell.text, format, &reading.value);
    } else if (cell.type != STORED_TEXT) {
        reading.fault = read_stored_number(cell, format, &reading.value);
    } else {
        return read_number_or_limit(cell.text, format);
    }
    return reading;
}

/* Gives a faulty cell a second chance, as a placeholder or without its flag. */
static cell_reading read_leniently(csv_cell cell, const column_format *format,
                                   cell_reading strict) {
    if (is_placeholder(cell.text)) {
        return (cell_reading){.value = NAN, .liberty = PLACEHOLDER_AS_MISSING};
    }
    cell.text = without_flag(cell.text);
    cell_reading bare = read_filled_cell(cell, format);
    bare.liberty = FLAG_IGNORED;
    return bare.fault == NULL ? bare : strict;
}

cell_reading read_cell(csv_cell cell, const column_format *format, const read_settings *settings) {
    bool is_category = format->type == BF_COLUMN_CATEGORY;
    cell.text = span_trimmed(cell.text);
    settings = settings_for_cell(cell.text, format, settings);
    if (cell.type == STORED_UNCALCULATED) {
        return (cell_reading){.value = NAN,
                              .fault = "is a formula without a saved value; open the workbook in a "
                                       "spreadsheet program, and save it"};
    }
    /* None of the usual words for no value ends with a digit. */
    bool may_be_missing = span_length(cell.text) == 0 || !bf_is_digit(cell.text.end[-1]) ||
                          settings->missing.count > 0;
    if (cell.type == STORED_ERROR ||
        (may_be_missing && is_missing(cell.text, is_category, settings))) {
        bool is_error = (cell.type == STORED_ERROR || is_formula_error(cell.text)) &&
                        !span_equals(cell.text, span_of("#N/A"));
        bool is_na = format->may_have_na_level && span_equals(cell.text, span_of("NA"));
        cell_liberty liberty = is_error ? FORMULA_ERROR_AS_MISSING
                               : is_na  ? NA_AS_MISSING
                                        : NO_LIBERTY;
        return (cell_reading){.value = NAN,
                              .liberty =
                                  is_listed(cell.text, &settings->missing) ? NO_LIBERTY : liberty};
    }
    if (is_category) {
        return (cell_reading){0};
    }
    cell_reading reading = read_filled_cell(cell, format);
    reading = reading.fault != NULL ? read_leniently(cell, format, reading) : reading;
    bool is_code = format->type == BF_COLUMN_NUMBER && reading.side == 0 &&
                   is_missing_code(reading.value, settings);
    return is_code ? (cell_reading){.value = NAN} : reading;
}

const char *read_value(text_span text, const column_format *format, const read_settings *settings,
                       double *value) {
    cell_reading reading = read_cell((csv_cell){.text = text}, format, settings);
    *value = reading.value;
    return reading.fault;
}
