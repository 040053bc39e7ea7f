/* Keeps only the rows that have one label in some column. */
#ifndef BELLFIT_IO_TABLES_ROWS_ONE_LEVEL_H
#define BELLFIT_IO_TABLES_ROWS_ONE_LEVEL_H

#include "io/tables/rows/records.h"

/* A whole number is the same label with ".0", as it is to the library. */
bool are_same_label(const char *first, const char *second);

/* Drops the batch's records whose cell at that place has another label, or none. */
bf_status keep_one_level(record_stream *stream, size_t place, const char *level, bf_error *error);

#endif
