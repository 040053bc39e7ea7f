/* The cells of a sheet, and the strings and styles that they refer to. */
#ifndef IO_TABLES_WORKBOOK_SHEET_H
#define IO_TABLES_WORKBOOK_SHEET_H

#include "io/tables/workbook/package.h"

typedef enum {
    SHOWN_AS_NUMBER,
    SHOWN_AS_DATE,
    SHOWN_AS_CLOCK
} cell_style;

typedef struct {
    byte_buffer strings; /* each with its terminator */
    byte_buffer offsets; /* a size_t for each string */
    byte_buffer styles;  /* a cell_style in each byte */
    bool counts_from_1904;
} sheet_context;

bf_status read_shared_strings(const package *book, const char *part, sheet_context *context,
                              bf_error *error);
bf_status read_styles(const package *book, const char *part, sheet_context *context,
                      bf_error *error);

/* Leaves `csv` empty if the sheet is. */
bf_status sheet_to_csv(const package *book, const char *part, const sheet_context *context,
                       byte_buffer *csv, bf_error *error);

#endif
