/* Reads the cells of one sheet. */
#ifndef BELLFIT_IO_TABLES_WORKBOOK_SHEET_H
#define BELLFIT_IO_TABLES_WORKBOOK_SHEET_H

#include "io/tables/workbook/context.h"

/* Writes the sheet as typed CSV (see stored_type), a line for each row. Leaves `csv` empty if the
 * sheet is. */
bf_status sheet_to_csv(const package *book, const char *part, const sheet_context *context,
                       byte_buffer *csv, bf_error *error);

#endif
