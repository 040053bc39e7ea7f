/* Checks whether a row's numbers are the sums or the means of other rows. */
#ifndef BELLFIT_IO_TABLES_ROWS_SUMS_H
#define BELLFIT_IO_TABLES_ROWS_SUMS_H

#include "io/tables/rows/records.h"

/* Rows of the latest batch, from `first` up to but not with `end`. */
typedef struct {
    size_t first;
    size_t end;
    const bool *is_left_out; /* for each row of the batch */
} row_range;

/* Counts of columns. */
typedef struct {
    size_t compared;   /* in which the row has a number, unless the range repeats that number */
    size_t repeats;    /* in which the range does */
    size_t sums;       /* of at least two numbers */
    size_t large_sums; /* those of the sums that are unlikely to be chance */
    size_t means;      /* of at least three */
} agreement;

/* Compares the row with the range, allowing for rounding and for either decimal mark. */
agreement compare_with_rows(const record_stream *stream, size_t row, row_range range);

/* Whether `found` is near enough to `stated` that some rounding could explain the gap. */
bool is_within_largest_gap(double found, double stated);

/* Whether `stated` is the sum of so many numbers, if each was rounded to a multiple of `step`. */
bool is_rounded_sum(double sum, double count, double stated, double step);

#endif
