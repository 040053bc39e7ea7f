/* Finds where another table starts, under the one that is being read. */
#ifndef BELLFIT_IO_TABLES_ROWS_SECOND_TABLE_H
#define BELLFIT_IO_TABLES_ROWS_SECOND_TABLE_H

#include "io/tables/rows/row_view.h"

/* If another table starts with this record, the line of that table's header; else 0. */
size_t find_other_header(const record_stream *stream, size_t row, const row_view *view,
                         bool is_after_note);

/* Ends the table above the row, if it is clear that this table is the one that is meant. Pairs of
 * a word and a value may be mere settings, above the real table. */
bf_status end_before_table(record_stream *stream, size_t row, size_t line, bool is_in_footer,
                           bf_error *error);

#endif
