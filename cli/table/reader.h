/* Reads a CSV file as batches of numeric columns. Only the columns in use must be numbers. */
#ifndef BELLFIT_CLI_TABLE_READER_H
#define BELLFIT_CLI_TABLE_READER_H

#include "cli/table/records.h"
#include "common/arena.h"

typedef struct {
    const char *label; /* for messages */
    bf_arena arena;
    record_stream stream;
    off_t origin; /* where the file starts; -1 if it cannot be read again */
    int threads;
    bool has_header;
    bool is_generated; /* its rows have no lines that the user could look up */
    const char **names;
    size_t column_count;

    bf_table *header; /* the columns, without rows */
    bf_table *batch;
    double *values;
    size_t values_room;
} table_reader;

/* Takes over the file, and reads its header. Close the reader even if this fails. It must not
 * move while it is open. */
bf_status reader_open(table_reader *reader, FILE *file, const char *label, int threads,
                      bf_error *error);

/* Does nothing to a reader that is all zeros. */
void reader_close(table_reader *reader);

/* The next rows, or NULL at the end. reader->stream has their text. */
bf_status reader_next(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error);

/* All the remaining rows, even if there are none. */
bf_status reader_rest(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error);

/* The file as a stream for the library. */
const bf_table *reader_as_stream(table_reader *reader);

#endif
