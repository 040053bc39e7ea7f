/* Tells titles, the header and a row of units from the data under them. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_HEADER_H
#define BELLFIT_IO_TABLES_LAYOUT_HEADER_H

#include "io/tables/layout/sample.h"

typedef struct {
    size_t titles;
    text_span header; /* starts at NULL if there is none */
    size_t header_line;
    bool is_odd;             /* it has numbers where the rows do */
    size_t other_table_line; /* of a small table among the titles, or 0 */
    size_t head_rows;        /* of units or labels, under the header */
    size_t units_line;       /* the first of those */
    bool has_label_row;
    text_span
        first_name;   /* a row that only names the first column, as pandas writes; may be empty */
    size_t first_row; /* in the sample */
} table_top;

/* Where there is doubt a row counts as data, so that it causes an error and is not lost. */
table_top find_top(const text_sample *sample, const read_settings *settings);

#endif
