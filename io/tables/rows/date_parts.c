#include "io/tables/rows/date_parts.h"

#include "common/calendar.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/columns/column.h"

#include <math.h>
#include <stdio.h>

enum {
    LONGEST_PART = 40,
    JOINED_SIZE = 2 * LONGEST_PART + 2,
    SPARE_PER_CELL = 3 /* a delimiter, and NA for a cell that a short row lacks */
};

typedef struct {
    char text[JOINED_SIZE];
} joined_date;

bool is_date_part(const date_recipe *recipe, size_t cell) {
    bool found = false;
    for (size_t k = 0; k < recipe->count; k++) {
        found |= recipe->cells[k] == cell;
    }
    return found;
}

bool is_in_range_of_part(double value, size_t part) {
    static const double LEAST[] = {1000, 1, 1, 0, 0, 0};
    static const double MOST[] = {9999, 12, 31, 24, 59, 60};
    return value >= LEAST[part] && value <= MOST[part];
}

/* Reads the part as a count of its unit, from the year to the second. NaN if it is none. */
static double read_part(text_span text, size_t part, bool is_finest) {
    written_number number = {.value = NAN};
    written_date clock;
    if (part == MONTH_PART && month_named(text) > 0) {
        return month_named(text);
    }
    text.start += part == MONTH_PART && *text.start == 'M'; /* as in M01 */
    /* 0015 is a quarter past midnight. */
    bool has_minutes = part == HOUR_PART && span_length(text) > 2 && bf_is_digit(text.start[2]) &&
                       bf_is_digit(text.start[1]);
    if (part == HOUR_PART && is_finest && read_written_date(text, &clock) && clock.is_clock) {
        number.value = 24 * clock.days[0];
    } else if (has_minutes || !read_any_number(text, &number) ||
               (number.value != floor(number.value) && !(is_finest && part >= HOUR_PART))) {
        return NAN;
    }
    return is_in_range_of_part(number.value, part) ? number.value : NAN;
}

/* Returns the index of a faulty part, or their count. */
static size_t join_numbers(const text_span *parts, size_t count, joined_date *joined) {
    double values[MOST_DATE_PARTS] = {0, 1, 1};
    for (size_t k = 0; k < count; k++) {
        values[k] = read_part(parts[k], k, k + 1 == count);
        if (isnan(values[k])) {
            return k;
        }
    }
    bf_date date = {(int)values[0], (int)values[1], (int)values[2]};
    if (!bf_date_exists(date)) {
        return DAY_PART;
    }
    double days = bf_days_of(date, 3600 * values[3] + 60 * values[4] + values[5]);
    snprintf(joined->text, sizeof joined->text, "%s",
             bf_format_date(days, bf_date_detail_of(days)).text);
    return count;
}

/* The date stays as it is written, since its column decides the order of day and month. */
static bool join_date_and_time(const text_span *parts, joined_date *joined) {
    written_date date;
    if (span_length(parts[0]) > LONGEST_PART || span_length(parts[1]) > LONGEST_PART ||
        !read_written_date(parts[0], &date)) {
        return false;
    }
    snprintf(joined->text, sizeof joined->text, "%.*sT%.*s", (int)span_length(parts[0]),
             parts[0].start, (int)span_length(parts[1]), parts[1].start);
    /* Without its colon, 130 could be half past one or a faulty hour. */
    return span_find(parts[1], ':') != NULL && read_written_date(span_of(joined->text), &date);
}

static bool lacks_value(text_span text, const read_settings *settings) {
    double value = 0;
    return is_missing(text, false, settings) || is_placeholder(text) ||
           (span_is_number(text, &value) && is_missing_code(value, settings));
}

/* Leaves the text empty if a part is missing. */
static bf_status join(const record_stream *stream, size_t row, joined_date *joined,
                      bf_error *error) {
    static const char *const UNITS[] = {"year of four digits", "month",  "day of that month",
                                        "hour from 0 to 24",   "minute", "second"};
    const date_recipe *recipe = &stream->date;
    text_span parts[MOST_DATE_PARTS] = {0};
    for (size_t k = 0; k < recipe->count; k++) {
        parts[k] = nth_text(&stream->syntax, stream->records[row], recipe->cells[k]);
        if (lacks_value(parts[k], stream->settings)) {
            return BF_OK;
        }
    }
    size_t fault = join_numbers(parts, recipe->count, joined);
    if (fault == recipe->count || (recipe->count == 2 && join_date_and_time(parts, joined))) {
        return BF_OK;
    }
    bool has_whole_date = recipe->count == 2 && read_written_date(parts[0], &(written_date){0}) &&
                          span_length(parts[0]) > 4;
    fault = has_whole_date ? 1 : fault;
    *joined->text = '\0';
    return BF_FAIL(error, BF_ERROR_DATA,
                   "%s %zu, column '%.80s': '%.*s' is no %s, as --date needs there",
                   records_place_word(stream), stream->lines[row], recipe->names[fault],
                   (int)bf_min(span_length(parts[fault]), LONGEST_PART), parts[fault].start,
                   has_whole_date ? "time such as 14:30" : UNITS[fault]);
}

static void put_cell(byte_buffer *text, const dialect *syntax, text_span cell, bool is_quoted) {
    if (span_length(cell) == 0 && syntax->delimiter == ' ') {
        cell = span_of("NA");
    }
    is_quoted &= syntax->quote != 0;
    text->bytes[text->size] = syntax->quote;
    text->size += is_quoted;
    memcpy(text->bytes + text->size, cell.start, span_length(cell));
    text->size += span_length(cell);
    text->bytes[text->size] = syntax->quote;
    text->size += is_quoted;
    text->bytes[text->size++] = syntax->delimiter;
}

static text_span rewrite(record_stream *stream, text_span record, const joined_date *joined) {
    date_recipe *recipe = &stream->date;
    const char *first = recipe->text.bytes + recipe->text.size;
    const char *start = record.start;
    bool has_date = false;
    for (size_t j = 0; j < stream->pattern.extent; j++) {
        const char *next = start != NULL ? cell_at(&stream->syntax, start, record.end).next : NULL;
        text_span cell = {start != NULL ? start : record.end, next != NULL ? next - 1 : record.end};
        if (is_date_part(recipe, j) && !has_date) {
            put_cell(&recipe->text, &stream->syntax, span_of(joined->text), true);
            has_date = true;
        }
        if (j >= stream->pattern.margin && (recipe->keeps_parts || !is_date_part(recipe, j))) {
            put_cell(&recipe->text, &stream->syntax, cell, false);
        }
        start = next;
    }
    return (text_span){first, recipe->text.bytes + recipe->text.size - 1};
}

bf_status join_date_parts(record_stream *stream, bf_error *error) {
    date_recipe *recipe = &stream->date;
    if (recipe->count == 0) {
        return BF_OK;
    }
    size_t room = 0;
    for (size_t row = 0; row < stream->count; row++) {
        BF_TRY(records_check_width(stream, row, error));
        room += span_length(stream->records[row]) + JOINED_SIZE +
                SPARE_PER_CELL * (stream->pattern.extent + 2);
    }
    recipe->text.size = 0;
    BF_TRY(buffer_reserve(&recipe->text, room, error));
    for (size_t row = 0; row < stream->count; row++) {
        joined_date joined = {""};
        bf_status status = join(stream, row, &joined, error);
        /* A row without a line is only a sample, and fails when it is read in its turn. */
        if (status != BF_OK && stream->lines[row] > 0) {
            return status;
        }
        stream->records[row] = rewrite(stream, stream->records[row], &joined);
    }
    return BF_OK;
}
