/* Reads a table as batches of typed columns. Only the columns in use must be valid. */
#ifndef BELLFIT_IO_TABLES_READER_H
#define BELLFIT_IO_TABLES_READER_H

#include "io/tables/columns/typing.h"
#include "io/tables/rows/running_sums.h"

enum {
    EXAMPLE_SIZE = 24
};

/* The cells of one column with which one kind of liberty was taken. */
typedef struct {
    size_t count;
    size_t line; /* of the first */
    char example[EXAMPLE_SIZE];
} liberty_record;

/* What is learnt of a column while the rows are read. */
typedef struct {
    liberty_record liberties[LIBERTY_COUNT];
    bool is_watched; /* it seemed mostly empty, in a file of which only the start was seen */
    size_t filled;   /* cells of a watched column that is not in use */
} column_notes;

/* What a table of the reader's borrows. */
typedef struct {
    byte_buffer values;
    byte_buffer sides; /* of the columns that have limits */
} batch_memory;

typedef struct {
    const char *label; /* for messages */
    read_settings settings;
    bf_arena arena;
    record_stream stream;
    table_layout layout;
    column_format *formats;
    bool *is_used; /* whether a batch has had the column */
    column_notes *notes;
    const char *only_level; /* NULL, or rows with another in `level_column` are passed over */
    size_t level_column;
    running_sums sums;
    bool is_at_start;
    bool is_in_pass; /* the latest batch went to a fit or a score, which wants more */
    text_list warnings;

    bf_table *header; /* the columns, with a sample of the rows */
    batch_memory preview;
    bf_table *batch;
    batch_memory latest;
} table_reader;

/* Takes over the file, and detects its layout and types. Close the reader even if this fails. It
 * must not move while it is open. */
bf_status reader_open(table_reader *reader, FILE *file, const char *label,
                      const read_settings *settings, bf_error *error);

/* Does nothing to a reader that is all zeros. */
void reader_close(table_reader *reader);

/* Counts a liberty that was taken with a cell of the latest batch. Threads may call it at once. */
void reader_note_liberty(table_reader *reader, size_t row, size_t column, text_span text,
                         cell_liberty liberty);

/* Settles what only matters for a column in use. The calls below do so themselves. */
bf_status reader_use_column(table_reader *reader, size_t column, bf_error *error);

/* The next rows, or NULL at the end. reader->stream has their text. */
bf_status reader_next(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error);

/* All the remaining rows, even if there are none. */
bf_status reader_rest(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error);

/* A wanted column of the latest batch. A category's are indices into its format's levels. */
const double *reader_values(const table_reader *reader, size_t column);

/* The same for any column of reader->header. */
const double *reader_preview_values(const table_reader *reader, size_t column);

bool reader_can_rewind(const table_reader *reader);
bf_status reader_rewind(table_reader *reader, bf_error *error);

#endif
