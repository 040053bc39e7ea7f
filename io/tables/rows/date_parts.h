/* Rewrites records so that the cells of --date, such as a year and a month, become one date. */
#ifndef BELLFIT_IO_TABLES_ROWS_DATE_PARTS_H
#define BELLFIT_IO_TABLES_ROWS_DATE_PARTS_H

#include "io/tables/rows/records.h"

enum {
    YEAR_PART,
    MONTH_PART,
    DAY_PART,
    HOUR_PART
};

/* Whether the cell, counted from the record's first, is one of the parts. */
bool is_date_part(const date_recipe *recipe, size_t cell);

/* Rewrites the latest batch by the stream's recipe, if it has one. The date takes the place of the
 * leftmost part, or stands before it if the parts are kept. The records lose their margins. */
bf_status join_date_parts(record_stream *stream, bf_error *error);

/* Whether the number can be that part, where 0 is the year and 5 the second. */
bool is_in_range_of_part(double value, size_t part);

#endif
