#include "io/tables/reader.h"

#include "io/tables/batch.h"
#include "io/tables/cells/number_text.h"

#include <math.h>
#include <stdlib.h>

enum {
    BATCH_ROWS = 1 << 16,
    BATCH_CELLS = 1 << 20,
    PREVIEW_ROWS = 1 << 12,
    PREVIEW_CELLS = 1 << 15,
    FEWEST_PREVIEW_ROWS = 32,
    WARNING_SIZE = 400,
    MANY_NUMERIC_LEVELS = 8
};

static bf_status warn(table_reader *reader, bf_error *error, const char *format, ...) BF_PRINTF(3);

static bf_status warn(table_reader *reader, bf_error *error, const char *format, ...) {
    char text[WARNING_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    bf_error one_line;
    bf_set_message(&one_line, "%s", text);
    for (size_t i = 0; i < reader->warnings.count; i++) {
        if (strcmp(reader->warnings.items[i], one_line.message) == 0) {
            return BF_OK;
        }
    }
    BF_TRY(list_add(&reader->warnings, span_of(one_line.message), &reader->arena, error));
    return bf_table_add_warning(reader->header, one_line.message, error);
}

/* Thins the batch to rows spread over it, the first and the last among them. */
static void keep_preview(record_stream *stream, size_t columns) {
    size_t most = bf_max(FEWEST_PREVIEW_ROWS, bf_min(PREVIEW_ROWS, PREVIEW_CELLS / columns));
    for (size_t i = 1; stream->count > most && i < most; i++) {
        /* Uneven steps, since even ones could fall in with a cycle in the rows. */
        size_t first = i * stream->count / most;
        size_t gap = (i + 1) * stream->count / most - first;
        size_t row = i + 1 < most ? first + (i * 2654435761U >> 16) % gap : stream->count - 1;
        stream->records[i] = stream->records[row];
        stream->lines[i] = stream->lines[row];
    }
    stream->count = bf_min(stream->count, most);
}

bf_status reader_open(table_reader *reader, FILE *file, const char *label,
                      const read_settings *settings, bf_error *error) {
    *reader = (table_reader){.label = label, .settings = *settings, .is_at_start = true};
    reader->stream = (record_stream){.source.bytes.file = file, .settings = &reader->settings};
    BF_TRY(records_open(&reader->stream, error));
    BF_TRY(find_layout(&reader->stream, &reader->arena, &reader->layout, error));
    BF_TRY(records_peek(&reader->stream, error));
    keep_preview(&reader->stream, reader->layout.column_count);
    BF_TRY(find_formats(&reader->stream, &reader->layout, &reader->arena, &reader->formats, error));
    BF_TRY(BF_NEW(&reader->arena, reader->is_used, reader->layout.column_count, error));
    return read_batch(reader, NULL, &reader->preview, &reader->header, error);
}

void reader_close(table_reader *reader) {
    records_close(&reader->stream);
    bf_table_free(reader->header);
    bf_table_free(reader->batch);
    free(reader->preview.bytes);
    free(reader->values.bytes);
    bf_arena_free(&reader->arena);
}

bf_status reader_use_column(table_reader *reader, size_t column, bf_error *error) {
    column_format *format = &reader->formats[column];
    const char *name = reader->layout.names[column];
    if (format->type == BF_COLUMN_DATE) {
        BF_TRY(settle_date_order(&reader->stream, reader->layout.margin + column, format, error));
    }
    reader->is_used[column] = true;
    return format->warning != NULL
               ? warn(reader, error, "column '%.80s': %s", name, format->warning)
               : BF_OK;
}

static bf_status add_line(byte_buffer *text, const char *name, const char *first,
                          const char *second, bf_error *error) {
    const char *const parts[] = {name, "=", first, *second != '\0' ? " " : "", second, "\n"};
    for (size_t i = 0;
         i < BF_LENGTH(parts) && strchr(first, '\n') == NULL && strchr(second, '\n') == NULL; i++) {
        BF_TRY(buffer_append(text, parts[i], strlen(parts[i]), error));
    }
    return BF_OK;
}

/* What a model needs to read later files alike, as lines NAME=VALUE. */
static bf_status remember_reading(table_reader *reader, byte_buffer *text, bf_error *error) {
    for (size_t i = 0; i < reader->settings.missing.count; i++) {
        BF_TRY(add_line(text, "missing", reader->settings.missing.items[i], "", error));
    }
    bool has_comma = false;
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const column_format *format = &reader->formats[j];
        if (!reader->is_used[j]) {
            continue;
        }
        has_comma |= shows_decimal_comma(format);
        if (shows_date_order(format)) {
            BF_TRY(add_line(text, "date_order", date_order_name(format->order), "", error));
        }
        if (*unit_to_remember(format) != '\0') {
            BF_TRY(
                add_line(text, "unit", unit_to_remember(format), reader->layout.names[j], error));
        }
    }
    BF_TRY(has_comma ? add_line(text, "decimal", "comma", "", error) : BF_OK);
    BF_TRY(buffer_append(text, "", 1, error));
    return text->size > 1 ? bf_table_set_reading(reader->header, text->bytes, error) : BF_OK;
}

static bf_status warn_of_layout(table_reader *reader, bf_error *error) {
    const table_layout *layout = &reader->layout;
    if (layout->has_odd_header && reader->settings.header == DETECT &&
        !reader->settings.follows_model) {
        BF_TRY(
            warn(reader, error,
                 "line %zu has numbers, but was taken as the header; --header no reads it as data",
                 layout->header_line));
    }
    if (layout->units_line > 0 && reader->settings.units == DETECT &&
        (reader->settings.follows_model || reader->settings.keeps_empty_rows)) {
        BF_TRY(warn(reader, error,
                    "line %zu was skipped as a row of units; --units no reads it as data",
                    layout->units_line));
    }
    return BF_OK;
}

static bf_status use_columns(table_reader *reader, const bool *wanted, bf_error *error) {
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const column_format *format = &reader->formats[j];
        BF_TRY(wanted[j] && !reader->is_used[j] ? reader_use_column(reader, j, error) : BF_OK);
        if (wanted[j] && format->problem != NULL) {
            return BF_FAIL(error, BF_ERROR_DATA, "column '%.80s': %s", reader->layout.names[j],
                           format->problem);
        }
    }
    BF_TRY(warn_of_layout(reader, error));
    byte_buffer text = {0};
    bf_status status = remember_reading(reader, &text, error);
    free(text.bytes);
    return status;
}

/* Words may fill most of a column of measurements, or all of its first rows. */
static bf_status warn_of_numeric_levels(table_reader *reader, bf_error *error) {
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const bf_dictionary *levels = &reader->formats[j].levels;
        size_t numbers = 0;
        for (size_t i = 0;
             reader->is_used[j] && !reader->formats[j].is_demanded && i < levels->count; i++) {
            written_number number;
            if (read_any_number(span_of(levels->texts[i]), &number)) {
                numbers += number.value != floor(number.value) ? MANY_NUMERIC_LEVELS : 1;
            }
            if (numbers >= MANY_NUMERIC_LEVELS) {
                BF_TRY(warn(reader, error,
                            "column '%.80s' is read as a category, but has numbers such as %.40s; "
                            "for a number, give --type and name its words with --missing",
                            reader->layout.names[j], levels->texts[i]));
                break;
            }
        }
    }
    return BF_OK;
}

static bf_status warn_at_end(table_reader *reader, bf_error *error) {
    const record_stream *stream = &reader->stream;
    const struct {
        const skipped_lines *lines;
        const char *reason;
    } KINDS[] = {
        {&stream->commented_rows, "skipped as a comment; --comment none reads such rows"},
        {&stream->repeated_headers, "skipped as a repeat of the header"},
        {&stream->totals, "skipped as a row of totals"},
        {&stream->notes, "skipped as a note under the table"},
        {&stream->possible_totals,
         "kept, though labelled like a total or an average; remove it if it is one"},
        {&stream->joined_rows,
         "joined with later lines by a quote, though these look like rows; see --quote none"},
    };
    for (size_t i = 0; i < BF_LENGTH(KINDS); i++) {
        skipped_lines lines = *KINDS[i].lines;
        if (lines.count == 1) {
            BF_TRY(warn(reader, error, "line %zu was %s", lines.first_line, KINDS[i].reason));
        } else if (lines.count > 1) {
            BF_TRY(warn(reader, error, "line %zu and %zu more were each %s", lines.first_line,
                        lines.count - 1, KINDS[i].reason));
        }
    }
    return warn_of_numeric_levels(reader, error);
}

static bf_status read_rows(table_reader *reader, const bool *wanted, size_t most, bf_error *error) {
    BF_TRY(reader->is_at_start ? use_columns(reader, wanted, error) : BF_OK);
    reader->is_at_start = false;
    BF_TRY(records_next(&reader->stream, most, error));
    BF_TRY(read_batch(reader, wanted, &reader->values, &reader->batch, error));
    return reader->stream.count == 0 || most == SIZE_MAX ? warn_at_end(reader, error) : BF_OK;
}

bf_status reader_next(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error) {
    BF_TRY(read_rows(reader, wanted,
                     bf_min(BATCH_ROWS, 1 + BATCH_CELLS / reader->layout.column_count), error));
    *batch = reader->stream.count > 0 ? reader->batch : NULL;
    return BF_OK;
}

bf_status reader_rest(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error) {
    BF_TRY(read_rows(reader, wanted, SIZE_MAX, error));
    *batch = reader->batch;
    return BF_OK;
}

static bf_status next_batch(const bool *wanted, const bf_table **batch, void *context,
                            bf_error *error) {
    return reader_next(context, wanted, batch, error);
}

bool reader_can_rewind(const table_reader *reader) {
    const byte_source *bytes = &reader->stream.source.bytes;
    return bytes->origin >= 0 || bytes->packing == PACKED_WORKBOOK;
}

bf_status reader_rewind(table_reader *reader, bf_error *error) {
    if (reader->is_at_start) {
        return BF_OK;
    }
    reader->is_at_start = true;
    BF_TRY(records_rewind(&reader->stream, error));
    return records_skip_to(&reader->stream, reader->layout.lines_before_rows, error);
}

static bf_status rewind_file(void *context, bf_error *error) {
    return reader_rewind(context, error);
}

const bf_table *reader_as_stream(table_reader *reader) {
    bf_table_set_stream(reader->header, next_batch, reader_can_rewind(reader) ? rewind_file : NULL,
                        reader);
    return reader->header;
}
