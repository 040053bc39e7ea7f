/* Turns a batch of records into columns, in parallel. */
#ifndef BELLFIT_IO_TABLES_BATCH_H
#define BELLFIT_IO_TABLES_BATCH_H

#include "io/tables/reader.h"

/* Makes a table of the stream's latest batch, with its numbers in `values`. If `wanted` is NULL it
 * is a preview: it has every column, and a faulty cell is no error. */
bf_status read_batch(table_reader *reader, const bool *wanted, batch_memory *memory,
                     bf_table **table, bf_error *error);

/* Names the place, the cell and its fault. */
bf_status fail_cell(const table_reader *reader, size_t row, size_t column, csv_cell cell,
                    const char *fault, bf_error *error);

#endif
