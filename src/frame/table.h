/* Named columns that belong to the caller, in memory or as a stream of batches. */
#ifndef BF_FRAME_TABLE_H
#define BF_FRAME_TABLE_H

#include "base/text.h"

typedef struct {
    const double *values;
    ptrdiff_t stride;
} bf_column;

struct bf_table {
    bf_arena arena;
    size_t rows;
    bf_strings names;
    bf_column *columns;
    const size_t *lines;
    bf_next_function next; /* NULL unless it is a stream */
    bf_rewind_function rewind;
    void *context;
};

/* Fails, suggesting the nearest name, unless exactly one column is called `name`. */
bf_status bf_table_find(const bf_table *table, const char *name, size_t *index, bf_error *error);

/* Reads the wanted columns of a stream into a table in memory, which the caller frees even after
 * a failure. */
bf_status bf_table_collect(const bf_table *stream, const bool *wanted, bf_table **table,
                           bf_error *error);

/* Goes to a stream's first row, if it can. */
bf_status bf_table_rewind(const bf_table *stream, bf_error *error);

/* Fetches a stream's next batch, and checks that it has the stream's columns. */
bf_status bf_table_next(const bf_table *stream, const bool *wanted, const bf_table **batch,
                        bf_error *error);

#endif
