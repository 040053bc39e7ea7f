/* Tells the table from a preamble that is long enough, or regular enough, to be taken for it. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_PREAMBLE_H
#define BELLFIT_IO_TABLES_LAYOUT_PREAMBLE_H

#include "io/tables/layout/header.h"

/* Takes the sample and the top that were found at the cursor. If their rows are prose or settings,
 * and a table with a header follows them, replaces all three with that table's. */
void pass_preamble(record_cursor *cursor, const read_settings *settings, text_sample *sample,
                   table_top *top);

/* Returns the number of lines above the longest run of rows, if most of those under the header are
 * unlike that run's, so that the header is in doubt. Else returns 0. */
size_t count_lines_before_run(const text_sample *sample, const table_top *top);

/* Returns the line on which a table of another width starts among the titles, or 0. */
size_t find_table_in_titles(const text_sample *sample, const table_top *top);

#endif
