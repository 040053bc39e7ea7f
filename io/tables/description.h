/* How a file was read, in words. */
#ifndef BELLFIT_IO_TABLES_DESCRIPTION_H
#define BELLFIT_IO_TABLES_DESCRIPTION_H

#include "io/tables/reader.h"

/* As --delimiter takes it; "none" for a single column. */
const char *delimiter_name(const table_reader *reader);
const char *encoding_name(const table_reader *reader);

/* NULL unless it is a workbook. */
const char *sheet_name(const table_reader *reader);

/* One line, and only if the file is more than a plain CSV with a header. */
void print_unusual_reading(FILE *out, const table_reader *reader);

/* Shows control characters as text, so that a file cannot command the terminal. */
void print_safely(FILE *out, const char *text);

#endif
