#include "io/tables/reader.h"

#include "common/names.h"
#include "io/tables/batch.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/columns/dates.h"
#include "io/tables/remembered.h"
#include "io/tables/rows/one_level.h"
#include "io/tables/warnings.h"

#include <stdlib.h>

enum {
    BATCH_ROWS = 1 << 16,
    BATCH_CELLS = 1 << 20,
    PREVIEW_ROWS = 1 << 12,
    PREVIEW_CELLS = 1 << 15,
    FEWEST_PREVIEW_ROWS = 32
};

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

/* Leaves the stream with a sample of the rows: from all over the file if it can be read again, and
 * else from its start. Sets `is_fair` unless rows may follow of which the sample knows nothing. */
static bf_status sample_rows(table_reader *reader, column_tally *tallies, byte_buffer *text,
                             bool *is_fair, bf_error *error) {
    record_stream *stream = &reader->stream;
    size_t columns = reader->layout.column_count;
    BF_TRY(records_peek(stream, error));
    size_t row_size = span_length(records_cursor(stream).rest) / bf_max(stream->count, 1);
    keep_preview(stream, columns);
    tally_rows(stream, &reader->layout, tallies, reader->formats);
    *is_fair = stream->has_peeked_at_all;
    if (*is_fair || !reader_can_rewind(reader)) {
        return BF_OK;
    }
    BF_TRY(records_spread(stream, row_size, text, error));
    *is_fair = stream->count > 0;
    if (!*is_fair) {
        BF_TRY(records_peek(stream, error));
    }
    keep_preview(stream, columns);
    if (*is_fair) {
        tally_rows(stream, &reader->layout, tallies, reader->formats);
    }
    return BF_OK;
}

/* `text` holds the sample's rows. */
static bf_status detect_formats(table_reader *reader, bf_arena *scratch, byte_buffer *text,
                                bf_error *error) {
    const read_settings *settings = &reader->settings;
    size_t count = reader->layout.column_count;
    column_tally *tallies = NULL;
    bool is_fair = false;
    BF_TRY(BF_NEW(scratch, tallies, count, error));
    BF_TRY(BF_NEW(&reader->arena, reader->is_used, count, error));
    BF_TRY(BF_NEW(&reader->arena, reader->notes, count, error));
    BF_TRY(start_formats(&reader->layout, settings, &reader->arena, &reader->formats, error));
    BF_TRY(sample_rows(reader, tallies, text, &is_fair, error));
    BF_TRY(settle_formats(&reader->stream, &reader->layout, tallies, &reader->arena,
                          reader->formats, error));
    bool are_judged = !is_fair && !settings->follows_model && !settings->keeps_empty_rows &&
                      !settings->has_listed_inputs;
    for (size_t j = 0; are_judged && j < count; j++) {
        size_t filled =
            tallies[j].numbers + tallies[j].dates + tallies[j].words - tallies[j].placeholders;
        reader->notes[j].is_watched = 2 * filled < reader->stream.count &&
                                      !settings_mention(settings, reader->layout.names[j]);
    }
    BF_TRY(read_batch(reader, NULL, &reader->preview, &reader->header, error));
    for (size_t j = 0; j < count; j++) {
        reader->formats[j].levels = (bf_dictionary){0}; /* to be numbered as the rows bring them */
    }
    return BF_OK;
}

static bf_status check_sheet(const table_reader *reader, bf_error *error) {
    const workbook_sheets *sheets = &reader->stream.source.bytes.sheets;
    const read_settings *settings = &reader->settings;
    if (sheets->sheet_with_column == NULL || settings->names.count > 0 ||
        settings->date_parts.count > 0 || bf_position_in(settings->needed_name) != SIZE_MAX) {
        return BF_OK;
    }
    return BF_FAIL(
        error, BF_ERROR_DATA,
        "sheet '%.60s' has no column '%.60s', but sheet '%.60s' has; choose it with --sheet",
        sheets->names[sheets->chosen], settings->needed_name, sheets->sheet_with_column);
}

bf_status reader_open(table_reader *reader, FILE *file, const char *label,
                      const read_settings *settings, bf_error *error) {
    *reader = (table_reader){.label = label, .settings = *settings, .is_at_start = true};
    reader->stream = (record_stream){.source.bytes.file = file, .settings = &reader->settings};
    BF_TRY(records_open(&reader->stream, error));
    BF_TRY(check_sheet(reader, error));
    BF_TRY(find_layout(&reader->stream, &reader->arena, &reader->layout, error));
    bf_arena scratch = {0};
    byte_buffer text = {0};
    bf_status status = detect_formats(reader, &scratch, &text, error);
    reader->stream.count = 0;
    free(text.bytes);
    bf_arena_free(&scratch);
    return status;
}

static void free_batch_memory(batch_memory *memory) {
    free(memory->values.bytes);
    free(memory->sides.bytes);
}

void reader_close(table_reader *reader) {
    records_close(&reader->stream);
    bf_table_free(reader->header);
    bf_table_free(reader->batch);
    free_batch_memory(&reader->preview);
    free_batch_memory(&reader->latest);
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
               ? reader_warn(reader, error, "column '%.80s': %s", name, format->warning)
               : BF_OK;
}

void reader_note_liberty(table_reader *reader, size_t row, size_t column, text_span text,
                         cell_liberty liberty) {
    liberty_record *taken = &reader->notes[column].liberties[liberty];
    size_t line = reader->stream.lines[row];
#pragma omp critical
    if (taken->count++ == 0 || line < taken->line) {
        size_t length = bf_utf8_length(text.start, bf_min(span_length(text), EXAMPLE_SIZE - 1));
        memcpy(taken->example, text.start, length);
        taken->example[length] = '\0';
        taken->line = line;
    }
}

static bf_status use_columns(table_reader *reader, const bool *wanted, bf_error *error) {
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const column_format *format = &reader->formats[j];
        reader->notes[j] = (column_notes){.is_watched = reader->notes[j].is_watched};
        if (wanted[j] && !reader->is_used[j]) {
            BF_TRY(reader_use_column(reader, j, error));
        }
        if (wanted[j] && format->problem != NULL) {
            return BF_FAIL(error, BF_ERROR_DATA, "column '%.80s': %s", reader->layout.names[j],
                           format->problem);
        }
    }
    return remember_reading(reader, error);
}

static void count_watched_cells(table_reader *reader) {
    const record_stream *stream = &reader->stream;
    size_t end = reader->layout.column_count;
    while (end > 0 && (!reader->notes[end - 1].is_watched || reader->is_used[end - 1])) {
        end--;
    }
    for (size_t row = 0; end > 0 && row < stream->count; row++) {
        text_span record = stream->records[row];
        csv_cell cell = nth_cell(&stream->syntax, record, reader->layout.margin);
        for (size_t j = 0; j < end; j++) {
            column_notes *notes = &reader->notes[j];
            notes->filled += notes->is_watched && !reader->is_used[j] &&
                             !is_placeholder(cell.text) &&
                             !is_missing(cell.text, false, &reader->settings);
            cell = cell_at(&stream->syntax, cell.next != NULL ? cell.next : record.end, record.end);
        }
    }
}

static bf_status read_rows(table_reader *reader, const bool *wanted, size_t most, bf_error *error) {
    if (reader->is_at_start) {
        reader->sums = (running_sums){0};
        BF_TRY(use_columns(reader, wanted, error));
        BF_TRY(warn_at_start(reader, error));
    }
    reader->is_at_start = reader->is_in_pass = false;
    bool had_records = false;
    do { /* again if they were all totals, or of other levels */
        BF_TRY(records_next(&reader->stream, most, error));
        had_records = reader->stream.count > 0;
        if (reader->only_level != NULL) {
            BF_TRY(keep_one_level(&reader->stream, reader->layout.margin + reader->level_column,
                                  reader->only_level, error));
        }
        BF_TRY(read_batch(reader, wanted, &reader->latest, &reader->batch, error));
    } while (had_records && reader->stream.count == 0);
    count_watched_cells(reader);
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

bool reader_can_rewind(const table_reader *reader) {
    return bytes_can_rewind(&reader->stream.source.bytes);
}

bf_status reader_rewind(table_reader *reader, bf_error *error) {
    if (reader->is_at_start) {
        return BF_OK;
    }
    reader->is_at_start = true;
    BF_TRY(records_rewind(&reader->stream, error));
    return records_skip_to(&reader->stream, reader->layout.lines_before_rows, error);
}
