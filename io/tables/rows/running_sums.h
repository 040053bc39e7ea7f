/* Finds totals by their numbers alone, once those are read. So it finds the ones whose label is in
 * no list or absent, and those that sum more rows than a batch has. */
#ifndef BELLFIT_IO_TABLES_ROWS_RUNNING_SUMS_H
#define BELLFIT_IO_TABLES_ROWS_RUNNING_SUMS_H

#include "io/tables/rows/records.h"

enum {
    SUMMED_COLUMNS = 4 /* are enough to tell, and cost little */
};

typedef struct {
    double rows;
    double sums[SUMMED_COLUMNS];
    double largest[SUMMED_COLUMNS]; /* in size */
} row_sums;

/* Starts as zeros. The three parts hold each row so far once, and no total. */
typedef struct {
    row_sums run;     /* since the latest line that was passed over */
    row_sums group;   /* before that, since the latest total */
    row_sums earlier; /* before that */
    size_t last_line;
    double misses; /* rows that were large enough to be totals, and were none */
} running_sums;

/* Columns of numbers from the stream's latest batch, the same ones each time. */
typedef struct {
    const double *values[SUMMED_COLUMNS];
    size_t count;
} summed_columns;

/* Adds the latest batch to the sums. Marks its totals as dropped, and notes both those and the rows
 * that stay in doubt. Returns the first total's row, or the number of rows if there is none. */
size_t mark_summed_rows(running_sums *sums, const summed_columns *columns, record_stream *stream);

#endif
