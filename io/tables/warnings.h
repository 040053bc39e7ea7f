/* Tells the user what the reader passed over, took liberties with, or doubts. */
#ifndef BELLFIT_IO_TABLES_WARNINGS_H
#define BELLFIT_IO_TABLES_WARNINGS_H

#include "io/tables/reader.h"

/* Adds a warning to the reader and its table, unless they have it. */
bf_status reader_warn(table_reader *reader, bf_error *error, const char *format, ...) BF_PRINTF(3);

/* Warns of what is known once the columns in use are. */
bf_status warn_at_start(table_reader *reader, bf_error *error);

/* Warns of what is known after the last row. */
bf_status warn_at_end(table_reader *reader, bf_error *error);

#endif
