/* Tells the notes within and under a table from its rows. Above the footer, a row that has the
 * table's shape and one of its values is never a note, so a mistyped one stays, and causes an
 * error. */
#ifndef BELLFIT_IO_TABLES_ROWS_NOTES_H
#define BELLFIT_IO_TABLES_ROWS_NOTES_H

#include "io/tables/rows/records.h"

/* Takes notes out of the latest batch, and cuts remarks off the ends of its rows. Where another
 * table follows, it ends this one, or fails if either could be the one that is meant. */
bf_status drop_notes(record_stream *stream, bool is_last, bf_error *error);

#endif
