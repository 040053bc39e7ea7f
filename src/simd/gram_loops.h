/* Adds a block's Gram matrix to a double-double total. simd.h says what each loop computes. */
#ifndef BF_SIMD_GRAM_LOOPS_H
#define BF_SIMD_GRAM_LOOPS_H

#include "simd/double_double_loops.h"

INLINE void add_entry(bf_dd_row gram, size_t at, bf_dd part) {
    bf_dd total = bf_dd_add((bf_dd){gram.high[at], gram.low[at]}, part);
    gram.high[at] = total.high;
    gram.low[at] = total.low;
}

/* A patch of the Gram matrix whose sums all stay in registers. */
enum {
    PATCH_ROWS = 2,
    PATCH_COLUMNS = REGISTERS / 8
};

typedef struct {
    const double *a[PATCH_ROWS];
    const double *b[PATCH_COLUMNS];
    pair sums[PATCH_ROWS][PATCH_COLUMNS];
} patch;

/* Inner products to 30 digits in four operations a term. Each sum starts at a bias of 4 |a| |b|,
 * which no partial sum can move by more than a quarter. So what an addition really added, new
 * sum minus old, is exact, and the product minus that is the part that rounding lost.
 * Inlined, this loop spills registers. */
__attribute__((noinline)) static void sum_patch(size_t rows, patch *shared) {
    pair sums[PATCH_ROWS][PATCH_COLUMNS];
    memcpy(sums, shared->sums, sizeof sums);
    for (size_t i = 0; i < rows; i += LANES) {
#pragma GCC unroll 4
        for (size_t q = 0; q < PATCH_COLUMNS; q++) {
#pragma GCC unroll 2
            for (size_t p = 0; p < PATCH_ROWS; p++) {
                vec first = load(shared->a[p] + i);
                vec second = load(shared->b[q] + i);
                vec sum = multiply_add(first, second, sums[p][q].high);
                sums[p][q].low += product_minus(first, second, sum - sums[p][q].high);
                sums[p][q].high = sum;
            }
        }
    }
    memcpy(shared->sums, sums, sizeof sums);
}

INLINE void add_gram_patch(size_t rows, size_t width, const double *x, size_t stride,
                           const double *norms, bf_dd_row gram, size_t top, size_t left) {
    patch work;
    double bias[PATCH_ROWS][PATCH_COLUMNS];
    for (size_t p = 0; p < PATCH_ROWS; p++) {
        for (size_t q = 0; q < PATCH_COLUMNS; q++) {
            size_t row = top + p < width ? top + p : top;
            size_t column = left + q < width ? left + q : left;
            work.a[p] = x + row * stride;
            work.b[q] = x + column * stride;
            bias[p][q] = 4 * norms[row] * norms[column];
            work.sums[p][q] = (pair){vec_of(bias[p][q]), vec_of(0)};
        }
    }
    sum_patch(rows, &work);
    for (size_t p = 0; p < PATCH_ROWS; p++) {
        for (size_t q = 0; q < PATCH_COLUMNS; q++) {
            if (top + p <= left + q && left + q < width) {
                bf_dd part = {lane_sum(work.sums[p][q].high - vec_of(bias[p][q])),
                              lane_sum(work.sums[p][q].low)};
                add_entry(gram, (top + p) * width + left + q, part);
            }
        }
    }
}

static void dd_add_gram(size_t rows, size_t width, const double *x, size_t stride,
                        const double *norms, bf_dd_row gram) {
    for (size_t left = 0; left < width; left += PATCH_COLUMNS) {
        for (size_t top = 0; top < left + PATCH_COLUMNS && top < width; top += PATCH_ROWS) {
            add_gram_patch(rows, width, x, stride, norms, gram, top, left);
        }
    }
}

/* Plain sums need half the registers, so their patch is larger. */
enum {
    PLAIN_ROWS = REGISTERS == 32 ? 4 : 3,
    PLAIN_COLUMNS = 4
};

typedef struct {
    const double *a[PLAIN_ROWS];
    const double *b[PLAIN_COLUMNS];
    double sums[PLAIN_ROWS][PLAIN_COLUMNS];
} plain_patch;

__attribute__((noinline)) static void sum_plain_patch(size_t rows, plain_patch *shared) {
    vec sums[PLAIN_ROWS][PLAIN_COLUMNS] = {0};
    for (size_t i = 0; i < rows; i += LANES) {
#pragma GCC unroll 4
        for (size_t q = 0; q < PLAIN_COLUMNS; q++) {
#pragma GCC unroll 4
            for (size_t p = 0; p < PLAIN_ROWS; p++) {
                sums[p][q] =
                    multiply_add(load(shared->a[p] + i), load(shared->b[q] + i), sums[p][q]);
            }
        }
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < (size_t)PLAIN_ROWS * PLAIN_COLUMNS; at++) {
        shared->sums[at / PLAIN_COLUMNS][at % PLAIN_COLUMNS] =
            lane_sum(sums[at / PLAIN_COLUMNS][at % PLAIN_COLUMNS]);
    }
}

static void add_plain_gram(size_t rows, size_t width, const double *x, size_t stride,
                           bf_dd_row gram) {
    plain_patch work;
    for (size_t left = 0; left < width; left += PLAIN_COLUMNS) {
        for (size_t q = 0; q < PLAIN_COLUMNS; q++) {
            work.b[q] = x + (left + q < width ? left + q : left) * stride;
        }
        for (size_t top = 0; top < left + PLAIN_COLUMNS && top < width; top += PLAIN_ROWS) {
            for (size_t p = 0; p < PLAIN_ROWS; p++) {
                work.a[p] = x + (top + p < width ? top + p : top) * stride;
            }
            sum_plain_patch(rows, &work);
            for (size_t q = 0; q < PLAIN_COLUMNS && left + q < width; q++) {
                for (size_t p = 0; p < PLAIN_ROWS && top + p <= left + q; p++) {
                    add_entry(gram, (top + p) * width + left + q, bf_dd_of(work.sums[p][q]));
                }
            }
        }
    }
}

#endif
