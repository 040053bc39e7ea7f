/* Turns one sheet of an xlsx workbook into CSV, a line for each row, with dates in ISO form. */
#ifndef IO_TABLES_WORKBOOK_WORKBOOK_H
#define IO_TABLES_WORKBOOK_WORKBOOK_H

#include "common/arena.h"
#include "io/tables/source/buffer.h"

/* Starts as {0}; free the arena. */
typedef struct {
    bf_arena arena;
    const char **names;
    size_t count;
    size_t chosen;
} workbook_sheets;

/* `sheet` is a name, a number from 1, or NULL for the first sheet that is shown and not empty. */
bf_status workbook_to_csv(const byte_buffer *packed, const char *sheet, workbook_sheets *sheets,
                          byte_buffer *csv, bf_error *error);

#endif
