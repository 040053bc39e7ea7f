#include "io/tables/columns/tally.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"

#include <math.h>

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
        tally->doubtful = text;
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
        tally->unit = number->unit;
    }
    tally->compact_dates += span_length(text) == 8 && number->value > 16e6 &&
                            number->value < 23e6 && read_written_date(text, &(written_date){0});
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
    tally->with_zone += date.has_zone;
    tally->with_short_year += date.has_short_year;
    narrow_orders(format, &date);
    if (date.has_short_year) {
        tally->turn_of_century |= (day.year >= 2060 ? 1U : 0) | (day.year <= 1975 ? 2U : 0);
    }
    add_distinct(&tally->distinct_values, text);
    return true;
}

void tally_rows(const record_stream *stream, const table_layout *layout, column_tally *tallies,
                column_format *formats) {
    for (size_t row = 0; row < stream->count; row++) {
        text_span record = stream->records[row];
        const char *start = record.start;
        for (size_t j = 0; j < layout->margin + layout->column_count && start != NULL; j++) {
            csv_cell cell = cell_at(&stream->syntax, start, record.end);
            text_span text = span_trimmed(cell.text);
            size_t column = j - layout->margin;
            start = cell.next;
            if (j >= layout->margin && !is_missing(text, false, stream->settings) &&
                !tally_number(&tallies[column], text, stream->settings) &&
                !tally_date(&tallies[column], &formats[column], text)) {
                tallies[column].words++;
                add_distinct(&tallies[column].distinct_words, text);
            }
        }
    }
}
