#include "io/tables/columns/tally.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"

#include <math.h>

enum {
    LONGEST_CODE = 3
};

static text_span keep_text(text_span text, char copy[KEPT_LENGTH]) {
    size_t length = bf_min(span_length(text), KEPT_LENGTH);
    memcpy(copy, text.start, length);
    return (text_span){copy, copy + length};
}

static void add_distinct(few_texts *texts, text_span text) {
    uint32_t hash = 0;
    for (const char *letter = text.start; texts->count < FEW_TEXTS && letter < text.end; letter++) {
        hash = 31 * hash + (unsigned char)*letter;
    }
    bool is_new = texts->count < FEW_TEXTS;
    for (size_t i = 0; is_new && i < texts->count; i++) {
        is_new = texts->hashes[i] != hash;
    }
    if (is_new) {
        texts->hashes[texts->count++] = hash;
    }
}

/* Whether a number is also a date, in years in which few other numbers lie. The bounds for ten
 * digits keep out the Unix times of these decades. */
static bool is_compact_date(text_span text, double value) {
    size_t digits = span_length(text);
    if (digits < 8 || digits > 14 || digits % 2 != 0 || value < 16e6) {
        return false;
    }
    double year = value / pow(10, (double)digits - 4);
    return (digits == 8 ? year < 2300 : year > 1880 && year < 2100) &&
           read_written_date(text, &(written_date){0});
}

static bool tally_stored_number(column_tally *tally, csv_cell cell, const read_settings *settings) {
    double value = 0;
    if (cell.type == STORED_TEXT || !span_is_number(cell.text, &value)) {
        return false;
    }
    if (!is_missing_code(value, settings)) {
        tally->numbers++;
        tally->stored_numbers++;
        tally->stored_percentages += cell.type == STORED_PERCENT;
        tally->stored_plain_numbers += cell.type != STORED_PERCENT && value != 0;
        tally->compact_dates += is_compact_date(cell.text, value);
        tally->compact_months += span_length(cell.text) == 6 && value > 18e4 && value < 22e4 &&
                                 read_written_date(cell.text, &(written_date){0});
        add_distinct(&tally->distinct_values, cell.text);
    }
    return true;
}

static bool tally_number(column_tally *tally, text_span text, const read_settings *settings) {
    written_number point;
    written_number comma;
    bool is_point = read_written_number(text, '.', &point);
    /* Once the mark is known, the usual case need not be read twice. */
    bool is_comma = !(is_point && tally->with_point > tally->with_comma &&
                      memchr(text.start, ',', span_length(text)) == NULL) &&
                    read_written_number(text, ',', &comma);
    const written_number *number = is_point ? &point : &comma;
    if (!is_point && !is_comma) {
        return false;
    }
    if (is_missing_code(number->value, settings)) {
        return true;
    }
    tally->numbers++;
    tally->with_point += !is_comma;
    tally->with_comma += !is_point;
    tally->with_both += memchr(text.start, ',', span_length(text)) != NULL &&
                        memchr(text.start, '.', span_length(text)) != NULL;
    if (is_point && is_comma && point.value != comma.value) {
        tally->doubtful = keep_text(text, tally->doubtful_text);
        tally->doubtful_count++;
    }
    bool may_be_month = span_length(text) == 7 ? text.start[2] == '.'
                                               : span_length(text) == 6 && number->value > 18e4 &&
                                                     number->value < 22e4;
    if (may_be_month && read_written_date(text, &(written_date){0})) {
        tally->compact_months++;
        tally->padded_months += *text.start == '0';
    }
    if (span_length(number->unit) > 0 && tally->with_unit++ == 0) {
        tally->unit = keep_text(number->unit, tally->unit_text);
    }
    tally->compact_dates += is_compact_date(text, number->value);
    add_distinct(&tally->distinct_values, text);
    return true;
}

void narrow_orders(column_format *format, const written_date *date) {
    unsigned orders = format->open_orders & date->orders;
    format->open_orders = orders != 0 ? orders : format->open_orders;
    for (size_t order = 1; order < ORDER_COUNT; order++) {
        format->has_order |= date->days[order] != date->days[0];
        for (size_t other = 0; other < order; other++) {
            format->needs_order |= (orders >> order & orders >> other & 1) != 0 &&
                                   date->days[order] != date->days[other];
        }
    }
    if (__builtin_popcount(format->open_orders) == 1) {
        format->needs_order = false;
        format->order = (date_order)__builtin_ctz(format->open_orders);
    }
}

static void extend_path(date_path *path, double days) {
    if (!isnan(days)) {
        path->length += path->count++ > 0 ? fabs(days - path->latest) : 0;
        path->latest = days;
    }
}

static void extend_paths(column_tally *tally, const written_date *date) {
    bf_date day = {LEAP_YEAR, date->month, date->day};
    for (size_t order = 0; order < ORDER_COUNT; order++) {
        extend_path(&tally->paths[order], date->days[order]);
    }
    extend_path(&tally->path_without_years, bf_date_exists(day) ? bf_days_of(day, 0) : NAN);
    tally->leap_days += day.month == 2 && day.day == 29;
}

static bool tally_date(column_tally *tally, column_format *format, text_span text) {
    written_date date;
    if (!read_written_date(text, &date)) {
        return false;
    }
    double days = date.days[__builtin_ctz(date.orders)];
    bf_date day = bf_is_in_calendar(days) ? bf_date_of(days, NULL) : (bf_date){0};
    tally->fiscal_years += span_length(text) == 7 && is_one_of(text.start[4], "-/") &&
                           day.month == (day.year + 1) % 100;
    tally->last_days += day.year == 9999;
    tally->falls += tally->dates > 0 && days < tally->latest;
    tally->midnights += tally->dates > 0 && days < tally->latest - 0.5;
    tally->latest = days;
    tally->dates++;
    tally->clocks += date.is_clock;
    tally->ordinals += date.is_ordinal;
    extend_paths(tally, &date);
    tally->with_zone += date.has_zone;
    format->has_zones |= date.has_zone;
    format->has_offsets |= date.has_offset;
    tally->with_short_year += date.has_short_year;
    narrow_orders(format, &date);
    if (date.has_short_year) {
        tally->has_last_short_years |= day.year >= START_OF_LAST_SHORT_YEARS;
        tally->has_first_short_years |= day.year <= END_OF_FIRST_SHORT_YEARS;
    }
    add_distinct(&tally->distinct_values, text);
    return true;
}

static bool is_code(text_span text) {
    bool is_short_and_capital = span_length(text) <= LONGEST_CODE;
    for (const char *letter = text.start; is_short_and_capital && letter < text.end; letter++) {
        is_short_and_capital = *letter >= 'A' && *letter <= 'Z';
    }
    return is_short_and_capital;
}

/* A flagged number counts as a word, since 3* may be a level, but shows its marks and unit. */
static void tally_word(column_tally *tally, text_span text, const read_settings *settings) {
    text_span bare = without_flag(text);
    few_texts values = tally->distinct_values;
    size_t numbers = tally->numbers;
    bool is_flagged = bare.end < text.end && tally_number(tally, bare, settings);
    tally->distinct_values = values;
    if (is_flagged || is_abbreviated_number(text)) {
        tally->near_numbers++;
        tally->flagged_numbers += tally->numbers - numbers;
        tally->near_fractions += span_find(text, '.') != NULL || span_find(text, ',') != NULL;
    }
    tally->placeholders += is_placeholder(text);
    tally->unstated_limits += is_unstated_limit(text);
    tally->long_words += !is_code(text);
    tally->words++;
    add_distinct(&tally->distinct_words, text);
}

/* A limit shows its marks and unit as any number does, but <5 may also be a level. */
static bool tally_limit(column_tally *tally, text_span text) {
    text_span number = text;
    int side = take_limit_sign(&number);
    if (side == 0) {
        return false;
    }
    few_texts values = tally->distinct_values;
    if (!tally_number(tally, without_flag(number), &WITHOUT_CODES)) {
        return false;
    }
    tally->distinct_values = values;
    tally->limits++;
    tally->lower_limits += side > 0;
    tally->long_words++;
    tally->stored_plain_numbers += span_find(number, '%') == NULL;
    add_distinct(&tally->distinct_words, text);
    return true;
}

static void tally_cell(column_tally *tally, column_format *format, csv_cell cell,
                       const read_settings *settings) {
    text_span text = span_trimmed(cell.text);
    settings = settings_for_cell(text, format, settings);
    if (cell.type == STORED_UNCALCULATED) {
        tally->numbers++;
    } else if (cell.type == STORED_ERROR || is_missing(text, false, settings)) {
        tally->na_cells += span_equals(text, span_of("NA"));
    } else if (!tally_stored_number(tally, cell, settings) &&
               !tally_number(tally, text, settings) && !tally_limit(tally, text) &&
               !tally_date(tally, format, text)) {
        tally_word(tally, text, settings);
    }
}

void tally_rows(const record_stream *stream, const table_layout *layout, column_tally *tallies,
                column_format *formats) {
    for (size_t row = 0; row < stream->count; row++) {
        text_span record = stream->records[row];
        const char *start = record.start;
        for (size_t j = 0; j < layout->margin + layout->column_count && start != NULL; j++) {
            csv_cell cell = cell_at(&stream->syntax, start, record.end);
            start = cell.next;
            if (j >= layout->margin) {
                tally_cell(&tallies[j - layout->margin], &formats[j - layout->margin], cell,
                           stream->settings);
            }
        }
    }
}
