/* Points that fill the unit cube more evenly than random ones: Halton's sequence, with its digits
 * scrambled so that high dimensions do not line up. */
#ifndef BF_BASE_QUASI_RANDOM_H
#define BF_BASE_QUASI_RANDOM_H

#include "base/random.h"

/* Writes `count` points, each of `dimensions` contiguous numbers in (0, 1). */
void bf_quasi_random_points(bf_random *random, size_t count, size_t dimensions, double *points);

/* Returns the index's digits in that base, mirrored behind the point: one unscrambled coordinate.
 */
double bf_radical_inverse(size_t index, size_t base);

#endif
