/* How a record compares with the table's rows, and whether it reads like a note. */
#ifndef BELLFIT_IO_TABLES_ROWS_ROW_VIEW_H
#define BELLFIT_IO_TABLES_ROWS_ROW_VIEW_H

#include "io/tables/rows/records.h"
#include "io/tables/rows/typed_row.h"

enum {
    LONG_PROSE_WORDS = 6 /* more than a name has */
};

typedef struct {
    typed_row cells;
    text_span label;
    bool has_word_first;
    bool is_out_of_place; /* that word is in a column of values */
    bool fits;            /* it has as many cells as a row */
    bool has_value;       /* in a column of values */
} row_view;

row_view view_row(const record_stream *stream, size_t row);

size_t count_words(text_span text);

/* Whether it has a space, or ends with a colon. */
bool is_sentence(text_span text);

/* Whether it starts as "Source: ..." does. */
bool has_key(text_span text);

/* Whether it has such a key, or too many words for a level. */
bool is_prose(text_span text);

/* Whether the record is a note, wherever it stands. */
bool is_note(const record_stream *stream, const row_view *view);

/* Whether the rows just above lack its label. */
bool is_new_label(const record_stream *stream, size_t row, const row_view *view);

/* Whether it has a label such as Total in a column of values. */
bool is_summary(const record_stream *stream, const row_view *view);

#endif
