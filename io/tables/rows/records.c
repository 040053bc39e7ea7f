#include "io/tables/rows/records.h"

#include "common/calendar.h"
#include "io/tables/rows/date_parts.h"
#include "io/tables/rows/notes.h"
#include "io/tables/rows/totals.h"
#include "io/tables/source/probe.h"

#include <stdlib.h>

enum {
    BYTES_PER_THREAD = 1 << 16,
    USUAL_TEXT = 1 << 21,
    LONGEST_RECORD = 32 << 20,
    SAMPLED_FOR_NEWLINE = 1 << 16,
    /* So many records wait for the next batch, in case they turn out to be the last. */
    FEWEST_HELD_BACK = 24,
    MOST_HELD_BACK = 200,
    ROWS_PER_HELD_BACK = 64, /* as those are cut twice */
    COMPARED_ROWS = 200,
    /* Pieces from all over a file have so many bytes in all, and each has a few rows. */
    SPREAD_TEXT = 1 << 20,
    SMALLEST_PIECE = 1 << 13,
    ROWS_PER_PIECE = 8,
    FEWEST_PIECES = 8
};

record_cursor records_cursor(const record_stream *stream) {
    const byte_buffer *text = &stream->text;
    return (record_cursor){.rest = {text->bytes + stream->start, text->bytes + text->size},
                           .is_final = text_is_at_end(&stream->source),
                           .lines_passed = stream->lines_passed};
}

/* Moves the unread text to the front, and reads until there are `size` bytes. */
static bf_status read_up_to(record_stream *stream, size_t size, bf_error *error) {
    byte_buffer *text = &stream->text;
    if (stream->start > 0) {
        text->size -= stream->start;
        memmove(text->bytes, text->bytes + stream->start, text->size);
        stream->start = 0;
    }
    bf_status status = buffer_reserve(text, 1, error);
    while (status == BF_OK && text->size < size && !text_is_at_end(&stream->source)) {
        status = text_read(&stream->source, text, error);
    }
    if (status == BF_ERROR_DATA) {
        size_t ends = span_count(records_cursor(stream).rest, stream->syntax.newline);
        bf_set_message(error, "line %zu: %s", stream->lines_passed + ends + 1, error->message);
    }
    return status;
}

bf_status records_look_further(record_stream *stream, bf_error *error) {
    return read_up_to(stream, bf_max(USUAL_TEXT, 2 * (stream->text.size - stream->start)), error);
}

static bf_status fail_too_long(size_t line, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA, "line %zu is longer than %d MB", line,
                   LONGEST_RECORD >> 20);
}

/* For when the text holds no whole record. */
static bf_status complete_record(record_stream *stream, const record_cursor *cursor,
                                 bf_error *error) {
    bool is_too_long = span_length(cursor->rest) >= LONGEST_RECORD;
    if (cursor->is_in_quotes && (cursor->is_final || is_too_long)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "line %zu: a quote is never closed; --quote none reads quotes as text",
                       cursor->lines_passed + 1);
    }
    if (is_too_long) {
        return fail_too_long(cursor->lines_passed + 1, error);
    }
    return cursor->is_final ? BF_OK : records_look_further(stream, error);
}

static char usual_newline(text_span text) {
    size_t lone_returns = 0;
    size_t feeds = 0;
    for (const char *letter = text.start;
         letter < text.end &&
         (letter < text.start + SAMPLED_FOR_NEWLINE || feeds + lone_returns == 0);
         letter++) {
        feeds += *letter == '\n';
        lone_returns +=
            *letter == '\r' && (letter + 1 == text.end || !is_one_of(letter[1], "\r\n"));
    }
    return lone_returns > feeds ? '\r' : '\n';
}

bf_status records_open(record_stream *stream, bf_error *error) {
    stream->syntax.newline = '\n';
    sheet_choice sheet = {stream->settings->sheet, stream->settings->needed_name};
    BF_TRY(text_open(&stream->source, stream->settings->encoding, &sheet, error));
    BF_TRY(records_look_further(stream, error));
    stream->syntax.newline = usual_newline(records_cursor(stream).rest);
    BF_TRY(records_skip_to(stream, stream->settings->skip, error));
    BF_TRY(read_up_to(stream, USUAL_TEXT, error));
    /* Very wide rows need more text before there are a few to sample. */
    for (;;) {
        record_cursor cursor = records_cursor(stream);
        text_span line;
        size_t count = 0;
        while (count < 4 && cursor_next(&cursor, &stream->syntax, &line)) {
            count++;
        }
        if (count == 4 || cursor.is_final) {
            return BF_OK;
        }
        BF_TRY(complete_record(stream, &cursor, error));
    }
}

static void advance(record_stream *stream, const record_cursor *cursor) {
    stream->start = (size_t)(cursor->rest.start - stream->text.bytes);
    stream->lines_passed = cursor->lines_passed;
}

bf_status records_skip_to(record_stream *stream, size_t count, bf_error *error) {
    const dialect lines = {.newline = stream->syntax.newline};
    while (stream->lines_passed < count) {
        record_cursor cursor = records_cursor(stream);
        text_span line;
        if (cursor_next(&cursor, &lines, &line)) {
            advance(stream, &cursor);
        } else if (cursor.is_final) {
            break;
        } else {
            BF_TRY(complete_record(stream, &cursor, error));
        }
    }
    return BF_OK;
}

/* Whether the record repeats the header, or a row under it that follows such a repeat. */
static bool repeats_head(const record_stream *stream, text_span record, size_t line) {
    const char *const *head = stream->pattern.head;
    size_t latest = stream->noted[LINES_OF_HEADERS].last;
    size_t count = latest > 0 && line <= latest + 1 ? MOST_HEAD_ROWS : 1;
    record.start += span_length(record) > 3 && memcmp(record.start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (size_t i = 0; i < count && head[i] != NULL && record.start < record.end; i++) {
        if (*record.start == *head[i] && stream->pattern.width > 1 &&
            span_equals(record, span_of(head[i]))) {
            return true;
        }
    }
    return false;
}

/* Whether the record may be a row of the table. */
static bool is_row(record_stream *stream, text_span record, size_t line) {
    const dialect *syntax = &stream->syntax;
    if (repeats_head(stream, record, line)) {
        note_line(&stream->noted[LINES_OF_HEADERS], line);
        return false;
    }
    if (record.start < record.end &&
        (bf_is_digit(*record.start) || is_word_letter(*record.start) ||
         (*record.start == '-' && bf_is_digit(record.end[-1]))) &&
        *record.start != syntax->delimiter) {
        return true;
    }
    if (is_comment(syntax, record)) {
        if (stream->pattern.width > 1 && syntax->delimiter != ' ' &&
            shape_of(syntax, record).width == stream->pattern.width) {
            note_line(&stream->noted[LINES_COMMENTED], line);
        }
        return false;
    }
    csv_cell first = cell_at(syntax, record.start, record.end);
    if (first.text.start == first.text.end) {
        record_shape shape = shape_of(syntax, record);
        if (shape.filled == 0) {
            return stream->settings->keeps_empty_rows && shape.width == stream->pattern.width;
        }
    }
    return !is_decoration(record) || stream->pattern.width == 1;
}

static bf_status add_record(record_stream *stream, text_span record, size_t line, bf_error *error) {
    if (span_length(record) > LONGEST_RECORD) {
        return fail_too_long(line, error);
    }
    if (stream->count == stream->room) {
        size_t room = bf_max(1024, 2 * stream->room);
        text_span *records = realloc(stream->records, room * sizeof *records);
        stream->records = records != NULL ? records : stream->records;
        size_t *lines = realloc(stream->lines, room * sizeof *lines);
        stream->lines = lines != NULL ? lines : stream->lines;
        unsigned char *fates = realloc(stream->fates, room * sizeof *fates);
        stream->fates = fates != NULL ? fates : stream->fates;
        if (records == NULL || lines == NULL || fates == NULL) {
            return BF_FAIL_MEMORY(error);
        }
        stream->room = room;
    }
    stream->records[stream->count] = record;
    stream->fates[stream->count] = ROW_KEPT;
    stream->lines[stream->count++] = line;
    return BF_OK;
}

/* Whether each line of a record would be a whole row if quotes were text, as ditto marks are. */
static bool joins_rows(const record_stream *stream, text_span record) {
    dialect plain = stream->syntax;
    record_cursor lines = {.rest = record, .is_final = true};
    bool are_rows = stream->pattern.width > 1;
    plain.quote = 0;
    for (text_span line; are_rows && cursor_next(&lines, &plain, &line);) {
        are_rows = shape_of(&plain, line).width == stream->pattern.width;
    }
    return are_rows;
}

/* Adds the rows up to the cursor's end, or until there are `most`. */
static bf_status split(record_stream *stream, record_cursor *cursor, size_t most, bf_error *error) {
    text_span record;
    size_t line = cursor->lines_passed + 1;
    for (; stream->count < most && cursor_next(cursor, &stream->syntax, &record);
         line = cursor->lines_passed + 1) {
        if (cursor->lines_passed > line && joins_rows(stream, record)) {
            note_line(&stream->noted[LINES_JOINED], line);
        }
        if (is_row(stream, record, line)) {
            BF_TRY(add_record(stream, record, line, error));
        }
    }
    return BF_OK;
}

/* Takes the notes and the totals out of the batch, and makes its dates. */
static bf_status finish_batch(record_stream *stream, bool is_last, bf_error *error) {
    if (stream->pattern.width > 1 && !stream->settings->is_generated && stream->count > 0) {
        BF_TRY(drop_notes(stream, is_last, error));
        BF_TRY(drop_totals(stream, is_last || stream->is_past_table, error));
    }
    return join_date_parts(stream, error);
}

static void forget_lines(record_stream *stream) {
    memset(stream->noted, 0, sizeof stream->noted);
    stream->is_past_table = false;
    stream->has_totals = false;
}

bf_status records_peek(record_stream *stream, bf_error *error) {
    record_cursor cursor = records_cursor(stream);
    stream->count = 0;
    BF_TRY(split(stream, &cursor, SIZE_MAX, error));
    bf_status status = finish_batch(stream, cursor.is_final, error);
    stream->has_peeked_at_all = cursor.is_final || stream->is_past_table;
    forget_lines(stream);
    return status;
}

/* A piece may start within a quoted cell, so only lines that are whole rows count. */
static bool is_whole_row(const record_stream *stream, text_span line) {
    const row_pattern *pattern = &stream->pattern;
    record_shape shape = shape_of(&stream->syntax, line);
    bool is_wide_enough = shape.width >= pattern->extent || stream->settings->has_short_rows;
    return is_wide_enough && shape.width <= pattern->most_cells &&
           shape.extent <= pattern->extent && shape.filled > 0 && shape.first >= pattern->margin &&
           span_count(line, stream->syntax.quote) % 2 == 0;
}

bf_status records_spread(record_stream *stream, size_t row_size, byte_buffer *text,
                         bf_error *error) {
    probe_plan plan = {.size = bf_round_up(bf_max(SMALLEST_PIECE, ROWS_PER_PIECE * row_size), 4),
                       .newline = stream->syntax.newline};
    plan.count = bf_max(FEWEST_PIECES, SPREAD_TEXT / plan.size);
    stream->count = 0;
    BF_TRY(buffer_reserve(text, 1, error));
    if (plan.size <= SPREAD_TEXT) {
        BF_TRY(probe_text(&stream->source, plan, text, error));
    }
    const dialect lines = {.newline = plan.newline};
    record_cursor cursor = {.rest = {text->bytes, text->bytes + text->size}};
    size_t candidates = 0;
    for (text_span line; cursor_next(&cursor, &lines, &line);) {
        bool is_candidate = is_row(stream, line, 0);
        candidates += is_candidate;
        if (is_candidate && is_whole_row(stream, line)) {
            BF_TRY(add_record(stream, line, 0, error));
        }
    }
    stream->count = 2 * stream->count > candidates ? stream->count : 0;
    return join_date_parts(stream, error);
}

int records_threads(const record_stream *stream) {
    size_t bytes = stream->count > 0
                       ? (size_t)(stream->records[stream->count - 1].end - stream->records[0].start)
                       : 0;
    return (int)bf_min((size_t)stream->settings->threads, 1 + bytes / BYTES_PER_THREAD);
}

void records_close_gaps(record_stream *stream, size_t first) {
    size_t kept = bf_min(first, stream->count);
    for (size_t row = kept; row < stream->count; row++) {
        if (stream->fates[row] != ROW_DROPPED) {
            stream->records[kept] = stream->records[row];
            stream->fates[kept] = stream->fates[row];
            stream->lines[kept++] = stream->lines[row];
        }
    }
    stream->count = kept;
}

bool records_follow_gap(const record_stream *stream, size_t row) {
    return row > 0 &&
           (stream->lines[row] > stream->lines[row - 1] + 1 +
                                     span_count(stream->records[row - 1], stream->syntax.newline) ||
            shape_of(&stream->syntax, stream->records[row - 1]).filled == 0);
}

size_t records_count_above(const record_stream *stream, size_t row, size_t cell, text_span text) {
    size_t count = 0;
    for (size_t above = row - bf_min(row, COMPARED_ROWS); above < row; above++) {
        text_span record = stream->records[above];
        count += span_equals(text, nth_text(&stream->syntax, record, cell)) &&
                 shape_of(&stream->syntax, record).filled > 1;
    }
    return count;
}

skip_advice records_advise_skip(const record_stream *stream, size_t row) {
    size_t lines = stream->pattern.lines_before_run;
    skip_advice advice = {""};
    if (stream->lines[row] <= lines) {
        snprintf(advice.text, sizeof advice.text, "if the rows start on line %zu, give --skip %zu",
                 lines + 1, lines);
    }
    return advice;
}

bf_status records_check_width(const record_stream *stream, size_t row, bf_error *error) {
    const row_pattern *pattern = &stream->pattern;
    record_shape shape = shape_of(&stream->syntax, stream->records[row]);
    if (shape.first < bf_min(pattern->margin, shape.width)) {
        return BF_FAIL(error, BF_ERROR_DATA, "line %zu has a cell to the left of the table",
                       stream->lines[row]);
    }
    if ((shape.width >= pattern->extent || stream->settings->has_short_rows) &&
        shape.extent <= pattern->extent && shape.width <= pattern->most_cells) {
        return BF_OK;
    }
    size_t columns = pattern->extent - pattern->margin;
    size_t cells = shape.width - bf_min(shape.width, pattern->margin);
    cells = shape.extent > pattern->extent ? shape.extent - pattern->margin : cells;
    const char *advice =
        "a cell that holds the delimiter needs quotes, or if the table starts here, see --skip";
    if (cells <= columns) {
        advice = stream->syntax.delimiter == ' '
                     ? "between spaces an empty cell needs a mark such as NA, but if only last "
                       "cells are ever missing, give --short-rows"
                     : "if its last cells are missing, give --short-rows";
    }
    skip_advice skip = records_advise_skip(stream, row);
    advice = *skip.text != '\0' ? skip.text : advice;
    return BF_FAIL(error, BF_ERROR_DATA, "line %zu has %zu %s, but the %s %zu; %s",
                   stream->lines[row], cells, cells == 1 ? "cell" : "cells",
                   pattern->head[0] != NULL ? "header has" : "other rows have", columns, advice);
}

static void hold_back(record_stream *stream) {
    size_t wanted =
        bf_max(FEWEST_HELD_BACK, bf_min(MOST_HELD_BACK, stream->count / ROWS_PER_HELD_BACK));
    size_t kept = stream->count - bf_min(wanted, stream->count - 1);
    if (kept < stream->count) {
        stream->start = (size_t)(stream->records[kept].start - stream->text.bytes);
        stream->lines_passed = stream->lines[kept] - 1;
        stream->count = kept;
    }
}

/* Cuts the next records, which may all turn out to be notes. */
static bf_status cut_batch(record_stream *stream, size_t most, bool *is_last, bf_error *error) {
    if (most == SIZE_MAX || stream->text.size - stream->start < USUAL_TEXT / 4) {
        BF_TRY(read_up_to(stream, most == SIZE_MAX ? most : USUAL_TEXT, error));
    }
    for (;;) {
        record_cursor cursor = records_cursor(stream);
        BF_TRY(split(stream, &cursor, most == SIZE_MAX ? most : most + FEWEST_HELD_BACK, error));
        advance(stream, &cursor);
        *is_last = cursor.is_final && cursor.rest.start == cursor.rest.end;
        if (*is_last) {
            return BF_OK;
        }
        if (stream->count > 0 && !(cursor.is_final && cursor.is_in_quotes)) {
            hold_back(stream);
            return BF_OK;
        }
        BF_TRY(complete_record(stream, &cursor, error));
    }
}

bf_status records_next(record_stream *stream, size_t most, bf_error *error) {
    stream->count = 0;
    for (bool is_last = false; stream->count == 0 && !is_last && !stream->is_past_table;) {
        BF_TRY(cut_batch(stream, most, &is_last, error));
        BF_TRY(finish_batch(stream, is_last, error));
    }
    stream->rows_given += stream->count;
    return BF_OK;
}

bf_status records_rewind(record_stream *stream, bf_error *error) {
    stream->text.size = 0;
    stream->start = 0;
    stream->lines_passed = 0;
    stream->rows_given = 0;
    forget_lines(stream);
    return text_rewind(&stream->source, error);
}

void records_close(record_stream *stream) {
    text_close(&stream->source);
    free(stream->text.bytes);
    free(stream->date.text.bytes);
    free(stream->records);
    free(stream->lines);
    free(stream->fates);
}
