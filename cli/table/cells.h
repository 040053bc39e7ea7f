/* The syntax of CSV (RFC 4180): records, and the cells within one. */
#ifndef BELLFIT_CLI_TABLE_CELLS_H
#define BELLFIT_CLI_TABLE_CELLS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    DELIMITER = ','
};

typedef struct {
    const char *start;
    const char *end;
} text_span;

typedef struct {
    text_span text;    /* without its quotes or the spaces around it */
    bool is_quoted;    /* then two quotes in the text stand for one */
    bool is_malformed; /* something follows the closing quote */
    const char *next;  /* the next cell's start; NULL after the last */
} csv_cell;

csv_cell cell_at(const char *start, const char *record_end);

/* The `newline` that ends the record at `start`, not counting those within quotes; NULL if there
 * is none before `end`. Sets *is_in_quotes if a quote was still open there. */
const char *record_end(const char *start, const char *end, char newline, bool *is_in_quotes);

/* Whether the cell is empty or a usual word for a missing value. */
bool cell_is_missing(csv_cell cell);

/* Whether all of the text is one number, which may be infinite. */
bool span_is_number(text_span text, double *value);

/* Copies the text with its doubled quotes undone, and a terminator. */
void cell_copy(csv_cell cell, char *copy);

#endif
