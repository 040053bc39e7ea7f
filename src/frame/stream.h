/* Reading a table that comes in batches. */
#ifndef BF_FRAME_STREAM_H
#define BF_FRAME_STREAM_H

#include "frame/table.h"

/* Goes to the first row, if it can. */
bf_status bf_table_rewind(const bf_table *stream, bf_error *error);

/* Fetches the next batch, and checks that it has the stream's columns. */
bf_status bf_table_next(const bf_table *stream, const bool *wanted, const bf_table **batch,
                        bf_error *error);

/* Reads the wanted columns into a table in memory, which the caller frees even after a failure. */
bf_status bf_table_collect(const bf_table *stream, const bool *wanted, bf_table **table,
                           bf_error *error);

#endif
