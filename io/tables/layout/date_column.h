/* The column that --date makes from others. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_DATE_COLUMN_H
#define BELLFIT_IO_TABLES_LAYOUT_DATE_COLUMN_H

#include "io/tables/columns/column.h"
#include "io/tables/layout/layout.h"

/* If the settings have parts of a date, gives the stream its recipe, and the layout the columns
 * that the rewritten records have. */
bf_status add_date_column(record_stream *stream, bf_arena *arena, table_layout *layout,
                          bf_error *error);

/* Finds columns that look like the parts of one date, the coarsest first. Returns their number,
 * which is 0 or at least 2. */
size_t find_date_parts(const table_layout *layout, const column_format *formats,
                       size_t columns[MOST_DATE_PARTS]);

#endif
