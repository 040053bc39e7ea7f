#include "io/tables/rows/records.h"

#include "common/calendar.h"
#include "io/tables/columns/column.h"

#include <stdlib.h>

enum {
    USUAL_TEXT = 1 << 21,
    LONGEST_RECORD = 32 << 20,
    STUDIED_FOR_NEWLINE = 1 << 16,
    /* So many records wait for the next batch, in case they turn out to be the last. */
    HELD_BACK = 24
};

static size_t count_letter(text_span text, char wanted) {
    size_t count = 0;
    for (const char *letter = text.start; letter < text.end; letter++) {
        count += *letter == wanted;
    }
    return count;
}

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
        size_t ends = count_letter(records_cursor(stream).rest, stream->syntax.newline);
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
         (letter < text.start + STUDIED_FOR_NEWLINE || feeds + lone_returns == 0);
         letter++) {
        feeds += *letter == '\n';
        lone_returns +=
            *letter == '\r' && (letter + 1 == text.end || !is_one_of(letter[1], "\r\n"));
    }
    return lone_returns > feeds ? '\r' : '\n';
}

bf_status records_open(record_stream *stream, bf_error *error) {
    stream->syntax.newline = '\n';
    BF_TRY(text_open(&stream->source, stream->settings->encoding, stream->settings->sheet, error));
    BF_TRY(records_look_further(stream, error));
    stream->syntax.newline = usual_newline(records_cursor(stream).rest);
    BF_TRY(records_skip_to(stream, stream->settings->skip, error));
    BF_TRY(read_up_to(stream, USUAL_TEXT, error));
    /* Very wide rows need more text before there are a few to study. */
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

/* A line may be passed more than once, but counts once. */
static void note_line(skipped_lines *skipped, size_t line) {
    if (line < skipped->first_line || line > skipped->last_line) {
        skipped->first_line = skipped->count++ == 0 ? line : bf_min(line, skipped->first_line);
        skipped->last_line = bf_max(line, skipped->last_line);
    }
}

/* Whether the record is a row of the table. */
static bool is_row(record_stream *stream, text_span record, size_t line) {
    const dialect *syntax = &stream->syntax;
    text_span unmarked = record;
    unmarked.start +=
        span_length(record) > 3 && memcmp(record.start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (stream->header != NULL && record.start < record.end && *unmarked.start == *stream->header &&
        stream->width > 1 && span_equals(unmarked, span_of(stream->header))) {
        note_line(&stream->repeated_headers, line);
        return false;
    }
    if (record.start < record.end && bf_is_digit(record.end[-1]) && bf_is_digit(*record.start)) {
        return true;
    }
    if (is_comment(syntax, record)) {
        if (stream->width > 1 && syntax->delimiter != ' ' &&
            shape_of(syntax, record).width == stream->width) {
            note_line(&stream->commented_rows, line);
        }
        return false;
    }
    csv_cell first = cell_at(syntax, record.start, record.end);
    if (first.text.start == first.text.end) {
        record_shape shape = shape_of(syntax, record);
        if (shape.filled == 0) {
            return stream->settings->keeps_empty_rows && shape.width == stream->width;
        }
    }
    return !is_decoration(record) || stream->width == 1;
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
        if (records == NULL || lines == NULL) {
            return BF_FAIL_MEMORY(error);
        }
        stream->room = room;
    }
    stream->records[stream->count] = record;
    stream->lines[stream->count++] = line;
    return BF_OK;
}

/* Whether each line of a record would be a whole row if quotes were text, as ditto marks are. */
static bool joins_rows(const record_stream *stream, text_span record) {
    dialect plain = stream->syntax;
    record_cursor lines = {.rest = record, .is_final = true};
    bool are_rows = stream->width > 1;
    plain.quote = 0;
    for (text_span line; are_rows && cursor_next(&lines, &plain, &line);) {
        are_rows = shape_of(&plain, line).width == stream->width;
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
            note_line(&stream->joined_rows, line);
        }
        BF_TRY(is_row(stream, record, line) ? add_record(stream, record, line, error) : BF_OK);
    }
    return BF_OK;
}

static size_t count_above(const record_stream *stream, size_t row, size_t column, text_span label) {
    size_t count = 0;
    for (size_t above = row - bf_min(row, 1000); above < row; above++) {
        count += span_equals(label, nth_cell(&stream->syntax, stream->records[above], column).text);
    }
    return count;
}

/* What a row at the end is, if it is a total or a note; else NULL. The batch's first row shows
 * whether its first words could be a category's level. */
static skipped_lines *kind_of_footer(record_stream *stream, size_t row) {
    const dialect *syntax = &stream->syntax;
    record_shape shape = shape_of(syntax, stream->records[row]);
    text_span label = nth_cell(syntax, stream->records[row], shape.first).text;
    if (stream->width == 1 || stream->settings->is_generated ||
        kind_of_cell(label, stream->settings) != CELL_WORD) {
        return NULL;
    }
    cell_kind above =
        kind_of_cell(nth_cell(syntax, stream->records[0], shape.first).text, stream->settings);
    bool is_out_of_place = above == CELL_NUMBER || above == CELL_DATE;
    text_span word = {label.start, label.end - (label.end[-1] == ':')};
    bool is_total =
        span_is_among(word, "total|totals|grand total|subtotal|sum|summe|gesamt|insgesamt", true);
    if (is_total ||
        span_is_among(word, "all|mean|average|avg|median|min|max|sd|std|stdev|count", true)) {
        size_t repeats = count_above(stream, row, shape.first, label);
        if (is_out_of_place || (is_total && repeats == 0 && !stream->settings->keeps_empty_rows)) {
            return &stream->totals;
        }
        if (!stream->settings->keeps_empty_rows && (is_total || repeats == 0)) {
            note_line(&stream->possible_totals, stream->lines[row]);
        }
    }
    bool is_sentence = memchr(label.start, ' ', span_length(label)) != NULL || word.end < label.end;
    bool is_alone =
        shape.filled == 1 && (is_out_of_place || (is_sentence && shape.width != stream->width));
    bool is_prose = shape.width != stream->width && is_out_of_place &&
                    (is_sentence || syntax->delimiter == ' ');
    return is_alone || is_prose ? &stream->notes : NULL;
}

static void drop_footer(record_stream *stream) {
    size_t lowest = stream->count > HELD_BACK ? stream->count - HELD_BACK : 1;
    for (size_t row = stream->count; row-- > lowest;) {
        skipped_lines *kind = kind_of_footer(stream, row);
        if (kind != NULL) {
            note_line(kind, stream->lines[row]);
            stream->count = row;
        } else if (shape_of(&stream->syntax, stream->records[row]).filled > 0) {
            break;
        }
    }
}

bf_status records_peek(record_stream *stream, bf_error *error) {
    record_cursor cursor = records_cursor(stream);
    stream->count = 0;
    BF_TRY(split(stream, &cursor, SIZE_MAX, error));
    if (cursor.is_final) {
        drop_footer(stream);
    }
    return BF_OK;
}

static void hold_back(record_stream *stream) {
    size_t kept = stream->count - bf_min(HELD_BACK, stream->count - 1);
    if (kept < stream->count) {
        stream->start = (size_t)(stream->records[kept].start - stream->text.bytes);
        stream->lines_passed = stream->lines[kept] - 1;
        stream->count = kept;
    }
}

bf_status records_next(record_stream *stream, size_t most, bf_error *error) {
    stream->count = 0;
    if (most == SIZE_MAX || stream->text.size - stream->start < USUAL_TEXT / 4) {
        BF_TRY(read_up_to(stream, most == SIZE_MAX ? most : USUAL_TEXT, error));
    }
    for (;;) {
        record_cursor cursor = records_cursor(stream);
        BF_TRY(split(stream, &cursor, most == SIZE_MAX ? most : most + HELD_BACK, error));
        advance(stream, &cursor);
        if (cursor.is_final && cursor.rest.start == cursor.rest.end) {
            drop_footer(stream);
            return BF_OK;
        }
        if (stream->count > 0 && !(cursor.is_final && cursor.is_in_quotes)) {
            hold_back(stream);
            return BF_OK;
        }
        BF_TRY(complete_record(stream, &cursor, error));
    }
}

bf_status records_rewind(record_stream *stream, bf_error *error) {
    stream->text.size = 0;
    stream->start = 0;
    stream->lines_passed = 0;
    return text_rewind(&stream->source, error);
}

void records_close(record_stream *stream) {
    text_close(&stream->source);
    free(stream->text.bytes);
    free(stream->records);
    free(stream->lines);
}
