/* The first records of a text in one dialect, with what their cells look like. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_SAMPLE_H
#define BELLFIT_IO_TABLES_LAYOUT_SAMPLE_H

#include "io/tables/rows/typed_row.h"

enum {
    SAMPLE_ROWS = 300,
    LONGEST_NAME = 255 /* that is looked for among a row's cells */
};

/* The comments between a row and the one before. */
typedef struct {
    text_span nearest; /* may be empty */
    size_t line;
    text_span earlier; /* the one just before that */
} row_comments;

/* Without comments, and rows that hold nothing. */
typedef struct {
    dialect syntax;
    typed_row rows[SAMPLE_ROWS];
    row_comments comments[SAMPLE_ROWS];
    size_t count;
    size_t width;    /* the commonest above 1, or else 1 */
    uint64_t valued; /* a bit for each cell that holds mostly numbers or dates */
} text_sample;

void take_sample(record_cursor cursor, dialect syntax, const read_settings *settings,
                 text_sample *sample);

/* Counts the cells that have a name which a flag or a model expects. */
size_t count_expected_names(const dialect *syntax, text_span record, const read_settings *settings);

static inline bool has_expected_name(const dialect *syntax, text_span record,
                                     const read_settings *settings) {
    return count_expected_names(syntax, record, settings) > 0;
}

/* Finds the dialect of the text, and samples it in that. `known` has its line end, and whether it
 * is typed. Moves the cursor past a line "sep=;". */
void detect_dialect(record_cursor *cursor, dialect known, const read_settings *settings,
                    text_sample *sample);

#endif
