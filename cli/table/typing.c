#include "cli/table/typing.h"

#include "cli/table/number_text.h"
#include "common/calendar.h"
#include "common/names.h"

#include <math.h>
#include <stdio.h>

enum {
    FEW_TEXTS = 32,
    NOTE_SIZE = 200
};

/* The first few distinct ones, by their hashes. */
typedef struct {
    uint32_t hashes[FEW_TEXTS];
    size_t count;
} few_texts;

typedef struct {
    size_t numbers;
    size_t dates;
    size_t words;
    size_t compact_dates; /* numbers such as 19580329 */
    few_texts distinct_values;
    few_texts distinct_words;

    size_t with_point; /* numbers that only a decimal point explains */
    size_t with_comma;
    text_span doubtful; /* one such as 1,234 */
    size_t with_unit;
    text_span unit;

    size_t clocks;
    size_t with_zone;
    size_t with_short_year;
    unsigned turn_of_century; /* bits for short years read as the 2060s, and as 1969 to 1975 */
} column_tally;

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
    bool is_comma = !(is_point && tally->with_point > tally->with_comma) &&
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
    tally->doubtful = is_point && is_comma && point.value != comma.value ? text : tally->doubtful;
    if (span_length(number->unit) > 0 && tally->with_unit++ == 0) {
        tally->unit = number->unit;
    }
    tally->compact_dates += span_length(text) == 8 && number->value > 16e6 &&
                            number->value < 23e6 && read_written_date(text, &(written_date){0});
    add_distinct(&tally->distinct_values, text);
    return true;
}

/* A date that no open order allows is left to fail when its row is read. */
static void narrow_orders(column_format *format, const written_date *date) {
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
    tally->dates++;
    tally->clocks += date.is_clock;
    tally->with_zone += date.has_zone;
    tally->with_short_year += date.has_short_year;
    narrow_orders(format, &date);
    if (date.has_short_year) {
        int year = bf_date_of(date.days[__builtin_ctz(date.orders)], NULL).year;
        tally->turn_of_century |= (year >= 2060 ? 1U : 0) | (year <= 1975 ? 2U : 0);
    }
    add_distinct(&tally->distinct_values, text);
    return true;
}

static void tally_rows(const record_stream *stream, const table_layout *layout,
                       column_tally *tallies, column_format *formats) {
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

/* Stray words do not make a category: they must be most of the cells, and as varied. */
static bf_column_type type_of(const column_tally *tally) {
    size_t values = tally->numbers + tally->dates;
    if (tally->words > values && tally->distinct_words.count >= tally->distinct_values.count) {
        return BF_COLUMN_CATEGORY;
    }
    bool are_compact = tally->compact_dates > 0 && 20 * tally->compact_dates > 19 * tally->numbers;
    return tally->dates > tally->numbers || are_compact ? BF_COLUMN_DATE : BF_COLUMN_NUMBER;
}

static bf_status apply_demands(const read_settings *settings, const table_layout *layout,
                               column_format *formats, bf_error *error) {
    for (size_t i = 0; i < settings->demand_count; i++) {
        column_demand demand = settings->demands[i];
        bf_match match = bf_match_column(layout->names, layout->column_count, demand.column);
        if (demand.is_given && (match.index == SIZE_MAX || match.rival != SIZE_MAX)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "--type names '%.60s', but %s column is called that", demand.column,
                           match.index == SIZE_MAX ? "no" : "more than one");
        }
        if (match.index != SIZE_MAX) {
            formats[match.index].type = demand.type;
            formats[match.index].is_demanded = true;
        }
    }
    return BF_OK;
}

static bf_status write_note(bf_arena *arena, const char **note, bf_error *error, const char *format,
                            ...) BF_PRINTF(4);

static bf_status write_note(bf_arena *arena, const char **note, bf_error *error, const char *format,
                            ...) {
    char text[NOTE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return BF_COPY_TEXT(arena, *note, text, error);
}

/* The mark that is given, or that the columns without doubt agree on; else 0. */
static char decimal_of_file(const record_stream *stream, const column_tally *tallies,
                            const column_format *formats, size_t count) {
    bool has_point = false;
    bool has_comma = false;
    for (size_t j = 0; j < count; j++) {
        bool is_number = formats[j].type == BF_COLUMN_NUMBER;
        has_point |= is_number && tallies[j].with_point > tallies[j].with_comma;
        has_comma |= is_number && tallies[j].with_comma > tallies[j].with_point;
    }
    if (stream->settings->decimal != '\0' || has_point == has_comma) {
        return stream->settings->decimal;
    }
    return has_point ? '.' : ',';
}

/* For a column whose numbers all look like 1,234 or like 1.234. */
static bf_status settle_doubt(text_span example, char delimiter, bf_arena *arena,
                              column_format *format, bf_error *error) {
    bool has_comma = memchr(example.start, ',', span_length(example)) != NULL;
    int length = (int)bf_min(span_length(example), 40);
    if (!has_comma && delimiter != ';') {
        return BF_OK;
    }
    if (has_comma && (delimiter == ',' || delimiter == ';')) {
        format->decimal = delimiter == ';' ? ',' : '.';
        return write_note(arena, &format->warning, error,
                          "the comma in %.*s is read as %s; --decimal %s reads it the other way",
                          length, example.start,
                          delimiter == ';' ? "a decimal mark" : "a thousands separator",
                          delimiter == ';' ? "point" : "comma");
    }
    return write_note(arena, &format->problem, error,
                      "%.*s could have a decimal mark or a thousands separator; say which mark is "
                      "decimal with --decimal point or comma",
                      length, example.start);
}

static bf_status settle_numbers(const record_stream *stream, const column_tally *tally,
                                char usual_decimal, bf_arena *arena, column_format *format,
                                bf_error *error) {
    /* A currency may be written on some rows only, as on the first row of accounts. */
    bool has_unit = 2 * tally->with_unit >= tally->numbers ||
                    (tally->with_unit > 0 && span_is_among(tally->unit, "$|€|£|¥", false));
    if (tally->with_unit > 0 && has_unit) {
        BF_TRY(BF_ASSIGN(format->unit,
                         bf_arena_text(arena, tally->unit.start, span_length(tally->unit)), error));
    }
    bool is_doubtful = span_length(tally->doubtful) > 0;
    bool is_bare_point = is_doubtful && stream->syntax.delimiter == ',' &&
                         span_is_number(tally->doubtful, &(double){0});
    if (stream->settings->decimal != '\0') {
        format->decimal = stream->settings->decimal;
    } else if (tally->with_point != tally->with_comma) {
        format->decimal = tally->with_point > tally->with_comma ? '.' : ',';
    } else if (usual_decimal != '\0' && !is_bare_point) {
        format->decimal = usual_decimal;
    } else if (is_doubtful) {
        return settle_doubt(tally->doubtful, stream->syntax.delimiter, arena, format, error);
    }
    return BF_OK;
}

static void settle_dates(const column_tally *tally, const read_settings *settings,
                         column_format *format) {
    format->is_clock = 2 * tally->clocks > tally->dates;
    if (settings->order != ORDER_UNKNOWN) {
        format->order = settings->order;
        format->needs_order = false;
    }
    if (tally->turn_of_century == 3 && !format->needs_order) {
        format->problem = "its two-digit years run across 1968 to 1969, so their century is "
                          "unclear; save them with four digits";
    } else if (tally->with_short_year > 0) {
        format->warning = "two-digit years are read as 1969 to 2068";
    } else if (tally->with_zone > 0 && tally->with_zone < tally->dates) {
        format->warning = "only some times have a zone, and the others are read as UTC";
    }
}

static bf_status decide(const record_stream *stream, const table_layout *layout,
                        column_tally *tallies, bf_arena *arena, column_format *formats,
                        bf_error *error) {
    size_t count = layout->column_count;
    for (size_t j = 0; j < count; j++) {
        formats[j] = (column_format){.decimal = '.',
                                     .unit = "",
                                     .order = ORDER_UNKNOWN,
                                     .open_orders = (1U << ORDER_COUNT) - 1};
    }
    tally_rows(stream, layout, tallies, formats);
    for (size_t j = 0; j < count; j++) {
        formats[j].type = type_of(&tallies[j]);
    }
    BF_TRY(apply_demands(stream->settings, layout, formats, error));
    char decimal = decimal_of_file(stream, tallies, formats, count);
    for (size_t j = 0; j < count; j++) {
        if (formats[j].type == BF_COLUMN_DATE) {
            settle_dates(&tallies[j], stream->settings, &formats[j]);
        } else if (formats[j].type == BF_COLUMN_NUMBER) {
            BF_TRY(settle_numbers(stream, &tallies[j], decimal, arena, &formats[j], error));
        }
    }
    return BF_OK;
}

bf_status find_formats(const record_stream *stream, const table_layout *layout, bf_arena *arena,
                       column_format **formats, bf_error *error) {
    bf_arena scratch = {0};
    column_tally *tallies = NULL;
    BF_TRY(BF_NEW(arena, *formats, layout->column_count, error));
    BF_TRY(BF_NEW(&scratch, tallies, layout->column_count, error));
    bf_status status = decide(stream, layout, tallies, arena, *formats, error);
    bf_arena_free(&scratch);
    return status;
}

bf_status settle_date_order(record_stream *stream, size_t cell_index, column_format *format,
                            bf_error *error) {
    for (size_t row = 0; format->needs_order;) {
        BF_TRY(records_peek(stream, error));
        for (; row < stream->count && format->needs_order; row++) {
            written_date date;
            csv_cell cell = nth_cell(&stream->syntax, stream->records[row], cell_index);
            if (read_written_date(span_trimmed(cell.text), &date)) {
                narrow_orders(format, &date);
            }
        }
        if (!format->needs_order || records_cursor(stream).is_final) {
            break;
        }
        BF_TRY(records_look_further(stream, error));
    }
    date_order usual = stream->settings->usual_order;
    if (format->needs_order && (format->open_orders >> usual & 1) != 0) {
        format->order = usual;
    } else if (format->needs_order) {
        format->problem = (format->open_orders >> ORDER_YMD & 1) != 0
                              ? "no date shows the order of day, month and year; give it with "
                                "--date-order dmy, mdy or ymd"
                              : "no date shows whether the day or the month comes first; say which "
                                "with --date-order dmy or mdy";
    }
    format->needs_order = false;
    return BF_OK;
}
