/* Looks for the table under a preamble that is long enough to be taken for it. */
#ifndef BELLFIT_IO_TABLES_LAYOUT_PREAMBLE_H
#define BELLFIT_IO_TABLES_LAYOUT_PREAMBLE_H

#include "io/tables/layout/header.h"

/* Takes the sample and the top that were found at the cursor. If their rows are prose or settings,
 * and a table with a header follows them, replaces all three with that table's. */
void pass_preamble(record_cursor *cursor, const read_settings *settings, text_sample *sample,
                   table_top *top);

#endif
