/* Reads a table as batches of typed columns. Only the columns in use must be valid. */
#ifndef BELLFIT_IO_TABLES_READER_H
#define BELLFIT_IO_TABLES_READER_H

#include "io/tables/columns/typing.h"

typedef struct {
    const char *label; /* for messages */
    read_settings settings;
    bf_arena arena;
    record_stream stream;
    table_layout layout;
    column_format *formats;
    bool *is_used; /* whether a batch has had the column */
    bool is_at_start;
    text_list warnings;

    bf_table *header; /* the columns, with some of the first rows */
    byte_buffer preview;
    bf_table *batch;
    byte_buffer values;
} table_reader;

/* Takes over the file, and studies its start. Close the reader even if this fails. It must not
 * move while it is open. */
bf_status reader_open(table_reader *reader, FILE *file, const char *label,
                      const read_settings *settings, bf_error *error);

/* Does nothing to a reader that is all zeros. */
void reader_close(table_reader *reader);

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

bool reader_can_rewind(const table_reader *reader);
bf_status reader_rewind(table_reader *reader, bf_error *error);

/* The file as a stream for the library, which also gets the warnings. */
const bf_table *reader_as_stream(table_reader *reader);

#endif
