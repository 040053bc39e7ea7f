/* Finds the rows that sum up others. A label alone does not make one, since Total or Average may be
 * a level: the row's numbers or its place must bear it out. */
#ifndef BELLFIT_IO_TABLES_ROWS_TOTALS_H
#define BELLFIT_IO_TABLES_ROWS_TOTALS_H

#include "io/tables/rows/records.h"

/* Takes such rows out of the latest batch, and marks those that stay in doubt. */
bf_status drop_totals(record_stream *stream, bool is_last, bf_error *error);

#endif
