/* The first records of a text in one dialect, with what their cells look like. */
#ifndef IO_TABLES_LAYOUT_SAMPLE_H
#define IO_TABLES_LAYOUT_SAMPLE_H

#include "io/tables/columns/column.h"

enum {
    SAMPLE_ROWS = 300,
    SAMPLE_COLUMNS = 64 /* whose cells are looked at */
};

typedef struct {
    text_span text;
    size_t line;
    size_t last_line;
    text_span comment; /* the nearest one between it and the row before; may be empty */
    size_t comment_line;
    text_span earlier_comment; /* the one before that */
    record_shape shape;
    bool is_malformed;
    uint64_t values; /* a bit for each cell that is a number or a date */
    uint64_t words;
} sample_row;

/* Without comments, and rows that hold nothing. */
typedef struct {
    dialect syntax;
    sample_row rows[SAMPLE_ROWS];
    size_t count;
    size_t width; /* the commonest above 1, or else 1 */
} text_sample;

sample_row study_row(const dialect *syntax, text_span record, const read_settings *settings);
void take_sample(record_cursor cursor, dialect syntax, const read_settings *settings,
                 text_sample *sample);

/* Whether a cell has a name that a flag or a model expects. */
bool has_expected_name(const dialect *syntax, text_span record, const read_settings *settings);

static inline size_t count_bits(uint64_t bits) {
    return (size_t)__builtin_popcountll(bits);
}

/* Finds the dialect of the text, and samples it in that. Moves the cursor past a line "sep=;". */
void detect_dialect(record_cursor *cursor, char newline, const read_settings *settings,
                    text_sample *sample);

#endif
