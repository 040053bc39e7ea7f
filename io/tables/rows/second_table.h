/* Finds where another table starts, under the one that is being read. */
#ifndef BELLFIT_IO_TABLES_ROWS_SECOND_TABLE_H
#define BELLFIT_IO_TABLES_ROWS_SECOND_TABLE_H

#include "io/tables/rows/row_view.h"

/* Whether the record is a row of names with rows of values under it. */
bool starts_table(const record_stream *stream, size_t row, const row_view *view);

/* Ends the table above the row, if it is clear that this table is the one that is meant. Pairs of
 * a word and a value may be mere settings, above the real table. */
bf_status end_before_table(record_stream *stream, size_t row, bool is_in_footer, bf_error *error);

#endif
