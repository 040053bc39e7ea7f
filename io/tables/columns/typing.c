#include "io/tables/columns/typing.h"

#include "common/names.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/columns/tally.h"

#include <math.h>
#include <stdio.h>

enum {
    NOTE_SIZE = 200
};

/* Stray words do not make a category: they must be most of the cells, and as varied. */
static bf_column_type type_of(const column_tally *tally) {
    size_t values = tally->numbers + tally->dates;
    if (tally->words > values && tally->distinct_words.count >= tally->distinct_values.count) {
        return BF_COLUMN_CATEGORY;
    }
    if (tally->dates > 1 && tally->fiscal_years == tally->dates &&
        tally->distinct_values.count > 1) {
        return BF_COLUMN_CATEGORY;
    }
    bool are_compact =
        (tally->compact_dates > 0 && 20 * tally->compact_dates > 19 * tally->numbers) ||
        (tally->padded_months > 0 && tally->compact_months == tally->numbers);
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
            formats[match.index].earlier_unit = demand.unit;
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

static bf_status refuse_doubt(text_span example, bf_arena *arena, column_format *format,
                              bf_error *error) {
    return write_note(arena, &format->problem, error,
                      "%.*s could have a decimal mark or a thousands separator; say which mark is "
                      "decimal with --decimal point or comma",
                      (int)bf_min(span_length(example), 40), example.start);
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
    return refuse_doubt(example, arena, format, error);
}

/* One cell's mark must not make thousands of a whole column. */
static bool is_outvoted(const column_tally *tally, char decimal) {
    bool are_thousands =
        span_length(tally->doubtful) > 0 &&
        memchr(tally->doubtful.start, decimal, span_length(tally->doubtful)) == NULL;
    return are_thousands && tally->with_both == 0 &&
           tally->doubtful_count > bf_max(tally->with_point, tally->with_comma);
}

static bf_status settle_decimal(const record_stream *stream, const column_tally *tally, char usual,
                                bf_arena *arena, column_format *format, bf_error *error) {
    char delimiter = stream->syntax.delimiter;
    char own = tally->with_point > tally->with_comma ? '.' : ',';
    bool is_doubtful = tally->doubtful_count > 0;
    bool is_bare_point =
        is_doubtful && delimiter == ',' && span_is_number(tally->doubtful, &(double){0});
    usual = (char)(usual != '\0' ? usual : stream->settings->usual_decimal);
    if (stream->settings->decimal != '\0') {
        format->decimal = stream->settings->decimal;
    } else if (is_bare_point &&
               (stream->source.bytes.packing == PACKED_WORKBOOK || is_outvoted(tally, own)) &&
               tally->with_comma > 0) {
        format->decimal = '.';
    } else if (tally->with_point != tally->with_comma) {
        format->decimal = own;
        return is_outvoted(tally, own) && delimiter != ','
                   ? refuse_doubt(tally->doubtful, arena, format, error)
                   : BF_OK;
    } else if (usual != '\0' && (!is_bare_point || stream->width == 1)) {
        format->decimal = usual;
    } else if (is_doubtful) {
        return settle_doubt(tally->doubtful, delimiter, arena, format, error);
    } else {
        format->decimal = delimiter == ';' ? ',' : '.';
        format->is_mark_assumed = true;
    }
    return BF_OK;
}

static bf_status settle_unit(const column_tally *tally, bf_arena *arena, column_format *format,
                             bf_error *error) {
    /* A currency may be written on some rows only, as on the first row of accounts. */
    bool has_unit = tally->with_unit > 0 && (2 * tally->with_unit >= tally->numbers ||
                                             span_is_among(tally->unit, "$|€|£|¥", false));
    const char *earlier = format->earlier_unit;
    BF_TRY(has_unit
               ? BF_ASSIGN(format->unit,
                           bf_arena_text(arena, tally->unit.start, span_length(tally->unit)), error)
               : BF_OK);
    if (earlier != NULL && has_unit && strcmp(earlier, format->unit) != 0) {
        return write_note(arena, &format->problem, error,
                          "its unit is %s, but the model was fitted in %.40s", format->unit,
                          earlier);
    }
    if (earlier != NULL && !has_unit && strcmp(earlier, "%") == 0) {
        format->warning = "the model was fitted to percentages, so 5 is read as 5%";
    }
    if (!format->is_demanded && tally->numbers > 2 && tally->compact_months == tally->numbers &&
        tally->distinct_values.count > 2) {
        format->warning = "it is read as numbers, but could be years and months; see --type";
    }
    return BF_OK;
}

static const char *doubt_about_dates(const column_tally *tally, const read_settings *settings,
                                     const column_format *format) {
    if (format->has_order && settings->order == ORDER_UNKNOWN && format->order != ORDER_UNKNOWN &&
        settings->usual_order != ORDER_UNKNOWN && format->order != settings->usual_order) {
        return "its dates have day and month in another order than those that the model was fitted "
               "to";
    }
    if (format->is_clock && tally->midnights > 0 && tally->midnights == tally->falls) {
        return "its times pass midnight, but all count as one day; give them their dates";
    }
    if (tally->last_days > 0) {
        return "it has a date in 9999; if that stands for none, name it with --missing";
    }
    if (tally->with_short_year > 0) {
        return "two-digit years are read as 1969 to 2068";
    }
    return tally->with_zone > 0 && tally->with_zone < tally->dates
               ? "only some times have a zone, and the others are read as UTC"
               : NULL;
}

static void settle_dates(const column_tally *tally, const read_settings *settings,
                         column_format *format) {
    format->is_clock = 2 * tally->clocks > tally->dates;
    format->warning = doubt_about_dates(tally, settings, format);
    if (settings->order != ORDER_UNKNOWN) {
        format->order = settings->order;
        format->needs_order = false;
    }
    if (tally->turn_of_century == 3 && !format->needs_order) {
        format->problem = "its two-digit years run across 1968 to 1969, so their century is "
                          "unclear; save them with four digits";
    }
    if (format->earlier_unit != NULL && tally->dates > 0 &&
        strcmp(format->earlier_unit, unit_to_remember(format)) != 0) {
        format->problem = format->is_clock
                              ? "it has times alone, but the model was fitted to dates"
                              : "it has dates, but the model was fitted to times alone";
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
            BF_TRY(settle_decimal(stream, &tallies[j], decimal, arena, &formats[j], error));
            BF_TRY(settle_unit(&tallies[j], arena, &formats[j], error));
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
