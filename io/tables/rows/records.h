/* Cuts a text into batches of the table's rows, in bounded memory. It passes over comments, blank
 * rows and repeats of the header, and then has each batch sifted for notes and totals. */
#ifndef BELLFIT_IO_TABLES_ROWS_RECORDS_H
#define BELLFIT_IO_TABLES_ROWS_RECORDS_H

#include "io/tables/rows/line_list.h"
#include "io/tables/settings.h"
#include "io/tables/source/text.h"

enum {
    MOST_HEAD_ROWS = 8
};

/* What the table's rows are like. Cells count from the record's first. */
typedef struct {
    size_t width;      /* the usual number of cells */
    size_t margin;     /* empty cells before the first column */
    size_t extent;     /* cells up to the last column */
    size_t most_cells; /* if those after the last column are empty */
    uint64_t valued;   /* a bit for each of the first cells that holds numbers or dates */
    uint64_t worded;   /* and for each that holds words */
    /* The lines above the longest run of rows, if most of them are unlike its rows; else 0. */
    size_t lines_before_run;
    bool starts_with_digits;          /* the first column has values, and not such as May 2001 */
    size_t lines_above;               /* before the header, or else the first row */
    const char *head[MOST_HEAD_ROWS]; /* the text of the header and the rows under it, or NULL */
} row_pattern;

/* The cells that make the column `date`; see date_parts.h. */
typedef struct {
    size_t cells[MOST_DATE_PARTS];
    const char *names[MOST_DATE_PARTS];
    size_t count;
    size_t column; /* that they make, in the rewritten records */
    bool keeps_parts;
    byte_buffer text; /* of the latest batch, rewritten */
} date_recipe;

/* What is to become of a record in the latest batch. */
typedef enum {
    ROW_KEPT,
    ROW_LIKE_TOTAL, /* by its label; running_sums.h has the last word */
    ROW_DROPPED     /* until records_close_gaps */
} row_fate;

/* Starts as {.source.bytes.file = ..., .settings = ...}. */
typedef struct {
    text_source source;
    const read_settings *settings;
    byte_buffer text;
    size_t start; /* of the text that no batch has had yet */
    size_t lines_passed;

    /* Set once the layout is known. */
    dialect syntax;
    row_pattern pattern;
    date_recipe date;

    line_list noted[LINE_KIND_COUNT];
    bool has_totals; /* an earlier batch had some */
    size_t rows_given;
    bool is_past_table;
    bool has_peeked_at_all; /* the latest peek reached the table's end */

    /* The latest batch. */
    text_span *records;
    size_t *lines;
    unsigned char *fates; /* each a row_fate */
    size_t count;
    size_t room;
    bool has_odd_rows; /* some have a word first, where the others have a value */
} record_stream;

/* Opens the source, and reads enough to detect its layout. */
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

/* A batch of rows from all over the file, without line numbers, whose text goes to `text`. It is
 * empty if too few can be told apart. `row_size` is their usual length in bytes. */
bf_status records_spread(record_stream *stream, size_t row_size, byte_buffer *text,
                         bf_error *error);

/* Removes the records that are marked as dropped, none of which lies above `first`. */
void records_close_gaps(record_stream *stream, size_t first);

/* As many threads as are worth starting for the latest batch. */
int records_threads(const record_stream *stream);

/* What messages call a record. */
static inline const char *records_place_word(const record_stream *stream) {
    return stream->source.bytes.packing == PACKED_WORKBOOK ? "row" : "line";
}

/* Whether a blank line, or any other that was passed over, lies just above the row. */
bool records_follow_gap(const record_stream *stream, size_t row);

/* How many of the nearest rows above have the text in that cell, and more beside it. */
size_t records_count_above(const record_stream *stream, size_t row, size_t cell, text_span text);

typedef struct {
    char text[100];
} skip_advice;

/* Says how to pass over the row's line if it seems to be part of a preamble. Else it is empty. */
skip_advice records_advise_skip(const record_stream *stream, size_t row);

/* Fails if a record of the latest batch has too few or too many cells. */
bf_status records_check_width(const record_stream *stream, size_t row, bf_error *error);

/* Goes back to the first line. */
bf_status records_rewind(record_stream *stream, bf_error *error);

void records_close(record_stream *stream);

#endif
