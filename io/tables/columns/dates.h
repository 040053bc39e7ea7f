/* Decides how a column's dates are written: the order of their parts, and what is in doubt. */
#ifndef BELLFIT_IO_TABLES_COLUMNS_DATES_H
#define BELLFIT_IO_TABLES_COLUMNS_DATES_H

#include "io/tables/columns/tally.h"

void settle_dates(const column_tally *tally, const read_settings *settings, column_format *format);

/* Reads ahead, as far as it must, for a date that shows whether day or month comes first. Gives
 * the column a problem if none does. The stream's latest batch is lost. */
bf_status settle_date_order(record_stream *stream, size_t cell_index, column_format *format,
                            bf_error *error);

#endif
