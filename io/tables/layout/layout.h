/* Where a table lies in its file: titles, header, units and blank columns at its sides. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_LAYOUT_H
#define BELLFIT_IO_TABLES_LAYOUT_LAYOUT_H

#include "io/tables/rows/records.h"

typedef struct {
    size_t titles;      /* rows above the table, comments and blank lines aside */
    size_t header_line; /* 0 if there is none */
    bool has_odd_header;
    size_t other_table_line; /* of a small table among the titles, or 0 */
    size_t units_line;       /* the first row of units or labels, or 0 */
    size_t last_units_line;
    bool has_label_row;
    size_t lines_before_rows;
    size_t margin; /* empty cells before the first column */
    size_t column_count;
    const char **names;
} table_layout;

/* Also sets the stream's dialect, and moves it to the first row. */
bf_status find_layout(record_stream *stream, bf_arena *arena, table_layout *layout,
                      bf_error *error);

#endif
