/* Tells titles, the header and a row of units from the data under them. */
#ifndef IO_TABLES_LAYOUT_HEADER_H
#define IO_TABLES_LAYOUT_HEADER_H

#include "io/tables/layout/sample.h"

typedef struct {
    size_t titles;
    text_span header; /* starts at NULL if there is none */
    size_t header_line;
    bool is_odd; /* it has numbers where the rows do */
    size_t units_line;
    size_t first_row; /* in the sample */
} table_top;

/* Where there is doubt a row counts as data, so that it causes an error and is not lost. */
table_top find_top(const text_sample *sample, const read_settings *settings);

#endif
