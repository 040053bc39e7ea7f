/* Cuts a text into batches of whole records, in bounded memory. It passes over comments, blank
 * rows and repeats of the header, and holds back notes and totals at the end. */
#ifndef IO_TABLES_ROWS_RECORDS_H
#define IO_TABLES_ROWS_RECORDS_H

#include "io/tables/settings.h"
#include "io/tables/source/text.h"

/* Lines of one kind, to warn of. */
typedef struct {
    size_t count;
    size_t first_line;
    size_t last_line;
} skipped_lines;

/* Starts as {.source.bytes.file = ..., .settings = ...}. */
typedef struct {
    text_source source;
    const read_settings *settings;
    byte_buffer text;
    size_t start; /* of the text that no batch has had yet */
    size_t lines_passed;

    /* Set once the layout is known. */
    dialect syntax;
    size_t width;
    const char *header; /* its text, or NULL */

    skipped_lines commented_rows; /* comments with as many cells as a row */
    skipped_lines repeated_headers;
    skipped_lines notes;
    skipped_lines totals;
    /* These are kept. */
    skipped_lines possible_totals;
    skipped_lines joined_rows;

    /* The latest batch. */
    text_span *records;
    size_t *lines;
    size_t count;
    size_t room;
} record_stream;

/* Opens the source, and reads enough to study. */
bf_status records_open(record_stream *stream, bf_error *error);

/* The text that has been read but not yet given out. */
record_cursor records_cursor(const record_stream *stream);

/* Reads as much text again. */
bf_status records_look_further(record_stream *stream, bf_error *error);

/* Passes lines until `count` have been passed since the start, whatever they hold. */
bf_status records_skip_to(record_stream *stream, size_t count, bf_error *error);

/* The next batch of at most `most` records; none at the end. SIZE_MAX reads all the rest. */
bf_status records_next(record_stream *stream, size_t most, bf_error *error);

/* A batch of all the records in the text read so far, which will come again. */
bf_status records_peek(record_stream *stream, bf_error *error);

/* Goes back to the first line. */
bf_status records_rewind(record_stream *stream, bf_error *error);

void records_close(record_stream *stream);

#endif
