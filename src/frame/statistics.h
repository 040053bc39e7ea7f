/* Small summaries of columns. Each can be merged, and is independent of the order of rows. */
#ifndef BF_FRAME_STATISTICS_H
#define BF_FRAME_STATISTICS_H

#include "frame/block.h"
#include "simd/simd.h"

/* Starts as {0}. */
typedef struct {
    double count;
    double mean;
    double squares; /* of the deviations from the mean */
} bf_moments;

/* Of `values`, weighted by `counts` unless that is NULL. */
bf_moments bf_moments_of(size_t size, const double *values, const double *counts);
bf_moments bf_moments_merge(bf_moments a, bf_moments b);

/* A positive scale: the sd, or if `around_zero` the root mean square. Constant values fall back
 * on their size, and zeros on 1. */
double bf_moments_scale(bf_moments moments, bool around_zero);

/* By least squares. Both are NaN if x or y is constant. */
typedef struct {
    double slope;
    double share; /* of y's variance */
} bf_line;

bf_line bf_line_through(size_t count, const double *x, const double *y);

/* Identifies a multiset of target values; the hash of a union is the sum. */
uint64_t bf_target_hash(const bf_block *block);

/* Of at least one value. Both ends are NaN unless all are finite. */
bf_range bf_range_of(size_t count, const double *values);
bf_range bf_range_merge(bf_range a, bf_range b);

/* Each input's least and greatest value, and its moments. */
typedef struct {
    bf_range range;
    bf_moments moments;
} bf_extent;

/* Extents start as {0}. */
void bf_extents_add(bf_extent *extents, const bf_block *block);

int bf_compare_numbers(const void *a, const void *b);
void bf_sort_numbers(double *values, size_t count);

#endif
