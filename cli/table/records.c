#include "cli/table/records.h"

#include "common/arena.h"
#include "common/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 2 << 20,
    LONGEST_RECORD = 32 << 20
};

static bf_status study_start(record_stream *stream, bf_error *error) {
    static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
    if (memchr(stream->buffer, '\0', bf_min(stream->end, 4096)) != NULL) {
        return BF_FAIL(
            error, BF_ERROR_DATA,
            "this is not a UTF-8 text file (it has zero bytes); save it as CSV in UTF-8");
    }
    if (stream->end >= 3 && memcmp(stream->buffer, BYTE_ORDER_MARK, 3) == 0) {
        stream->start = 3;
    }
    bool has_line_feed = memchr(stream->buffer, '\n', stream->end) != NULL;
    bool has_return = memchr(stream->buffer, '\r', stream->end) != NULL;
    stream->newline = has_return && !has_line_feed ? '\r' : '\n';
    return BF_OK;
}

/* Moves the unread bytes to the front and reads more, growing the buffer if they fill it. */
static bf_status read_more(record_stream *stream, bf_error *error) {
    size_t unread = stream->end - stream->start;
    if (unread == stream->capacity) {
        size_t capacity = bf_max(FIRST_CAPACITY, 2 * stream->capacity);
        BF_TRY(
            bf_require_memory((double)capacity / sizeof(double), error, "holding the whole file"));
        char *larger = realloc(stream->buffer, capacity);
        if (larger == NULL) {
            return BF_FAIL_MEMORY(error);
        }
        stream->buffer = larger;
        stream->capacity = capacity;
    }
    memmove(stream->buffer, stream->buffer + stream->start, unread);
    stream->start = 0;
    stream->end =
        unread + fread(stream->buffer + unread, 1, stream->capacity - unread, stream->file);
    stream->is_at_end = stream->end < stream->capacity;
    if (ferror(stream->file)) {
        return BF_FAIL(error, BF_ERROR_FILE, "cannot be read: %s", strerror(errno));
    }
    return stream->newline == 0 ? study_start(stream, error) : BF_OK;
}

static bf_status add_record(record_stream *stream, text_span record, bf_error *error) {
    record.end -= record.end > record.start && record.end[-1] == '\r';
    const char *letter = record.start;
    while (letter < record.end && (*letter == ' ' || *letter == '\t')) {
        letter++;
    }
    if (letter == record.end && !stream->keeps_blank_lines) {
        return BF_OK;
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
    stream->lines[stream->count++] = stream->lines_passed + 1;
    return BF_OK;
}

static size_t count_newlines(text_span text, char newline) {
    size_t count = 0;
    for (const char *letter = text.start; letter < text.end; letter++) {
        count += *letter == newline;
    }
    return count;
}

/* Takes the whole records that the buffer holds. */
static bf_status split(record_stream *stream, size_t most, bf_error *error) {
    const char *end = stream->buffer + stream->end;
    const char *start = stream->buffer + stream->start;
    const char *quote = memchr(start, '"', (size_t)(end - start));
    while (start < end && stream->count < most) {
        const char *stop = memchr(start, stream->newline, (size_t)(end - start));
        bool has_quote = quote != NULL && (stop == NULL || quote < stop);
        bool is_in_quotes = false;
        stop = has_quote ? record_end(start, end, stream->newline, &is_in_quotes) : stop;
        if (is_in_quotes && (stream->is_at_end || end - start >= LONGEST_RECORD)) {
            return BF_FAIL(error, BF_ERROR_DATA, "line %zu: a quote is never closed",
                           stream->lines_passed + 1);
        }
        if (stop == NULL && !stream->is_at_end) {
            break;
        }
        text_span record = {start, stop != NULL ? stop : end};
        BF_TRY(add_record(stream, record, error));
        stream->lines_passed += 1 + (has_quote ? count_newlines(record, stream->newline) : 0);
        start = stop != NULL ? stop + 1 : end;
        quote = has_quote ? memchr(start, '"', (size_t)(end - start)) : quote;
    }
    stream->start = (size_t)(start - stream->buffer);
    return BF_OK;
}

bf_status records_next(record_stream *stream, size_t most, bf_error *error) {
    stream->count = 0;
    while (!stream->is_at_end && (most == SIZE_MAX || stream->newline == 0)) {
        BF_TRY(read_more(stream, error));
    }
    BF_TRY(split(stream, most, error));
    while (stream->count == 0 && !stream->is_at_end) {
        if (stream->end - stream->start >= LONGEST_RECORD) {
            return BF_FAIL(error, BF_ERROR_DATA, "line %zu is longer than %d MB",
                           stream->lines_passed + 1, LONGEST_RECORD >> 20);
        }
        BF_TRY(read_more(stream, error));
        BF_TRY(split(stream, most, error));
    }
    return BF_OK;
}

void records_put_back(record_stream *stream) {
    stream->start = (size_t)(stream->records[0].start - stream->buffer);
    stream->lines_passed = stream->lines[0] - 1;
}

void records_restart(record_stream *stream) {
    stream->start = 0;
    stream->end = 0;
    stream->is_at_end = false;
    stream->newline = 0;
    stream->keeps_blank_lines = false;
    stream->lines_passed = 0;
}

void records_free(record_stream *stream) {
    free(stream->buffer);
    free(stream->records);
    free(stream->lines);
}
