/* Decides each column's type and format from a tally of some rows. */
#ifndef BELLFIT_IO_TABLES_COLUMNS_TYPING_H
#define BELLFIT_IO_TABLES_COLUMNS_TYPING_H

#include "io/tables/columns/tally.h"

/* Makes formats that leave everything open, for tally_rows to narrow. */
bf_status start_formats(const table_layout *layout, const read_settings *settings, bf_arena *arena,
                        column_format **formats, bf_error *error);

bf_status settle_formats(const record_stream *stream, const table_layout *layout,
                         const column_tally *tallies, bf_arena *arena, column_format *formats,
                         bf_error *error);

#endif
