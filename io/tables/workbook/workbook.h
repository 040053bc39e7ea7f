/* Turns one sheet of an xlsx workbook into typed CSV (see stored_type), a line for each row. */
#ifndef BELLFIT_IO_TABLES_WORKBOOK_WORKBOOK_H
#define BELLFIT_IO_TABLES_WORKBOOK_WORKBOOK_H

#include "common/arena.h"
#include "io/tables/source/buffer.h"

/* Starts as {0}; free the arena. */
typedef struct {
    bf_arena arena;
    const char **names;
    size_t count;
    size_t chosen;
    const char
        *sheet_with_column; /* another that has the needed column, if the chosen one lacks it */
} workbook_sheets;

typedef struct {
    const char *name; /* or a number from 1; NULL for the first sheet that is shown and not empty */
    const char *needed_column; /* may be NULL */
} sheet_choice;

bf_status workbook_to_csv(const byte_buffer *packed, const sheet_choice *sheet,
                          workbook_sheets *sheets, byte_buffer *csv, bf_error *error);

#endif
