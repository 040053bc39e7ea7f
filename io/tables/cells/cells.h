/* The syntax of delimited text (RFC 4180 and its relatives): records, and the cells within one. */
#ifndef BELLFIT_IO_TABLES_CELLS_CELLS_H
#define BELLFIT_IO_TABLES_CELLS_CELLS_H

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

/* The first place of the letter, or NULL. */
static inline const char *span_find(text_span text, char letter) {
    return text.start < text.end ? memchr(text.start, letter, span_length(text)) : NULL;
}

size_t span_count(text_span text, char wanted);

/* Whether the byte is an ASCII letter, or part of a character beyond ASCII. */
static inline bool is_word_letter(char letter) {
    return (unsigned char)letter >= 0x80 || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

/* Takes the next run of such letters from the text. It is empty if none is left. */
text_span span_take_word(text_span *text);

/* Whether it is one of the words, which are separated by '|'. */
bool span_is_among(text_span text, const char *words, bool ignores_case);

/* A zero stands for none. */
typedef struct {
    char delimiter; /* a space stands for any run of spaces and tabs */
    char quote;
    char comment;
    char newline;
    bool is_typed; /* made from a workbook: only quoted cells are text */
} dialect;

/* What a cell is known to be. In a typed dialect, the last three are bytes before its text. */
typedef enum {
    STORED_TEXT,
    STORED_VALUE,       /* a number with a decimal point, or an ISO date */
    STORED_PERCENT,     /* a fraction that is shown as a percentage */
    STORED_ERROR,       /* such as #REF! */
    STORED_UNCALCULATED /* a formula that has never been worked out */
} stored_type;

typedef struct {
    text_span text;    /* without its quotes, or else without the spaces around it */
    text_span padded;  /* with those spaces */
    char quote;        /* 0 if it had none; two in the text stand for one */
    bool is_malformed; /* something follows the closing quote */
    const char *next;  /* the next cell's start; NULL after the last */
    stored_type type;
} csv_cell;

/* Whether a spreadsheet would run the text. Such a cell is written with an apostrophe before it,
 * which cell_at takes off again. */
bool looks_like_formula(text_span text);

/* Whether it is what a spreadsheet shows for a formula that failed, such as #REF!. */
bool is_formula_error(text_span text);

csv_cell cell_at(const dialect *syntax, const char *start, const char *record_end);

/* An empty cell if the record is shorter. */
csv_cell nth_cell(const dialect *syntax, text_span record, size_t index);

/* That cell's text, trimmed. */
static inline text_span nth_text(const dialect *syntax, text_span record, size_t index) {
    return span_trimmed(nth_cell(syntax, record, index).text);
}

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
    size_t lines_passed;
    bool is_final;     /* no text follows, so the last record needs no line end */
    bool is_in_quotes; /* why it stopped early */
} record_cursor;

/* False if no whole record is left. Comments come as records too. */
bool cursor_next(record_cursor *cursor, const dialect *syntax, text_span *record);

bool is_comment(const dialect *syntax, text_span record);

/* Whether it is blank, or only draws a line, as under the header of a Markdown table. */
bool is_decoration(text_span record);

#endif
