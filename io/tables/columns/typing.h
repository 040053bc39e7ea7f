/* Decides each column's type and format from the first rows. */
#ifndef IO_TABLES_COLUMNS_TYPING_H
#define IO_TABLES_COLUMNS_TYPING_H

#include "io/tables/columns/column.h"
#include "io/tables/layout/layout.h"

/* From the stream's latest batch. */
bf_status find_formats(const record_stream *stream, const table_layout *layout, bf_arena *arena,
                       column_format **formats, bf_error *error);

/* Reads ahead, as far as it must, for a date that shows whether day or month comes first. Gives
 * the column a problem if none does. The stream's latest batch is lost. */
bf_status settle_date_order(record_stream *stream, size_t cell_index, column_format *format,
                            bf_error *error);

#endif
