/* What the cells of a workbook's sheets refer to: its strings, its styles and its settings. */
#ifndef BELLFIT_IO_TABLES_WORKBOOK_CONTEXT_H
#define BELLFIT_IO_TABLES_WORKBOOK_CONTEXT_H

#include "io/tables/workbook/package.h"

typedef enum {
    SHOWN_AS_NUMBER,
    SHOWN_AS_PERCENT,
    SHOWN_AS_DATE,
    SHOWN_AS_CLOCK
} cell_style;

typedef struct {
    byte_buffer strings; /* each with its terminator */
    byte_buffer offsets; /* a size_t for each string */
    byte_buffer styles;  /* a cell_style in each byte */
    bool counts_from_1904;
    bool awaits_calculation; /* its writer asks whoever opens it to work out the formulas */
} sheet_context;

bf_status read_shared_strings(const package *book, const char *part, sheet_context *context,
                              bf_error *error);
bf_status read_styles(const package *book, const char *part, sheet_context *context,
                      bf_error *error);

/* A string may come in runs, among which those of its pronunciation do not count. */
typedef struct {
    byte_buffer *text;
    bool is_pronunciation;
} string_runs;

/* Call these at each tag. They append the runs to the text, with escapes such as _x000D_ undone. */
void start_run(string_runs *runs, const char *name);
bf_status end_run(string_runs *runs, const char *name, const char *text, bf_error *error);

#endif
