/* Sorting and selection, in linear time where there is much to sort. */
#ifndef BF_BASE_SORT_H
#define BF_BASE_SORT_H

#include "common/arena.h"

/* The indices in order of their values, none of which is NaN. Equal values keep their order. */
bf_status bf_sort_order(const double *values, size_t count, bf_arena *arena, size_t **order,
                        bf_error *error);

/* Moves the `rank` smallest keys before keys[rank], and the others after it. */
void bf_select_key(uint64_t *keys, size_t count, size_t rank);

/* The value that sorting would put at `rank`. It reorders the values. */
double bf_select_number(double *values, size_t count, size_t rank);

/* Keys that sort as the numbers do. */
uint64_t bf_key_of(double value);

#endif
