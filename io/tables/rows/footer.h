/* Finds the notes and legends under a table. */
#ifndef BELLFIT_IO_TABLES_ROWS_FOOTER_H
#define BELLFIT_IO_TABLES_ROWS_FOOTER_H

#include "io/tables/rows/records.h"

enum {
    /* A block under the table is a mere appendix if it is this short, and so many times shorter. */
    LONGEST_APPENDIX = 24,
    APPENDIX_RATIO = 3
};

/* The first of the records that end the file and are no part of the table, or else their count. The
 * stream holds its last batch. */
size_t find_footer(const record_stream *stream);

/* Whether the records from this one on are few enough for an appendix. */
bool is_appendix(const record_stream *stream, size_t row);

#endif
