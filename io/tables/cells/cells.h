/* The syntax of delimited text (RFC 4180 and its relatives): records, and the cells within one. */
#ifndef IO_TABLES_CELLS_CELLS_H
#define IO_TABLES_CELLS_CELLS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *start;
    const char *end;
} text_span;

static inline text_span span_of(const char *text) {
    return (text_span){text, text + strlen(text)};
}

static inline size_t span_length(text_span text) {
    return (size_t)(text.end - text.start);
}

static inline bool is_one_of(char letter, const char *letters) {
    return letter != '\0' && strchr(letters, letter) != NULL;
}

/* Without the spaces around it, no-break spaces included. */
text_span span_trimmed(text_span text);

bool span_equals(text_span a, text_span b);

/* Whether it is one of the words, which are separated by '|'. */
bool span_is_among(text_span text, const char *words, bool ignores_case);

/* A zero stands for none. */
typedef struct {
    char delimiter; /* a space stands for any run of spaces and tabs */
    char quote;
    char comment;
    char newline;
} dialect;

typedef struct {
    text_span text;    /* without its quotes, or else without the spaces around it */
    text_span padded;  /* with those spaces */
    char quote;        /* 0 if it had none; two in the text stand for one */
    bool is_malformed; /* something follows the closing quote */
    const char *next;  /* the next cell's start; NULL after the last */
} csv_cell;

csv_cell cell_at(const dialect *syntax, const char *start, const char *record_end);

/* An empty cell if the record is shorter. */
csv_cell nth_cell(const dialect *syntax, text_span record, size_t index);

/* Copies the text with its doubled quotes undone, and a terminator. Returns its length. */
size_t cell_copy(csv_cell cell, char *copy);

typedef struct {
    size_t width;  /* in cells */
    size_t filled; /* those that are not empty */
    size_t first;  /* the first of those; the width if there is none */
    size_t extent; /* up to the last of those */
} record_shape;

record_shape shape_of(const dialect *syntax, text_span record);

/* Walks through text a record at a time. */
typedef struct {
    text_span rest;
    bool is_final; /* no text follows, so the last record needs no line end */
    size_t lines_passed;
    bool is_in_quotes; /* why it stopped early */
} record_cursor;

/* False if no whole record is left. Comments come as records too. */
bool cursor_next(record_cursor *cursor, const dialect *syntax, text_span *record);

bool is_comment(const dialect *syntax, text_span record);

/* Whether it is blank, or only draws a line, as under the header of a Markdown table. */
bool is_decoration(text_span record);

#endif
