/* Rewrites records so that the cells of --date, such as a year and a month, become one date. */
#ifndef BELLFIT_IO_TABLES_ROWS_DATE_PARTS_H
#define BELLFIT_IO_TABLES_ROWS_DATE_PARTS_H

#include "io/tables/rows/records.h"

/* Whether the cell, counted from the record's first, is one of the parts. */
bool is_date_part(const date_recipe *recipe, size_t cell);

/* Rewrites the latest batch by the stream's recipe, if it has one. The date takes the place of the
 * leftmost part, or stands before it if the parts are kept. The records lose their margins. */
bf_status join_date_parts(record_stream *stream, bf_error *error);

#endif
