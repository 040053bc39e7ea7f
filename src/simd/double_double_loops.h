/* Loops in double-double precision. simd.h says what each computes. */
#ifndef BF_SIMD_DOUBLE_DOUBLE_LOOPS_H
#define BF_SIMD_DOUBLE_DOUBLE_LOOPS_H

#include "simd/vector.h"

typedef struct {
    vec high;
    vec low;
} pair;

INLINE pair pair_of(bf_dd value) {
    return (pair){vec_of(value.high), vec_of(value.low)};
}

INLINE pair load_pair(bf_dd_row row, size_t i, size_t count) {
    return (pair){load_some(row.high + i, count - i), load_some(row.low + i, count - i)};
}

INLINE void store_pair(bf_dd_row row, size_t i, size_t count, pair value) {
    store_some(row.high + i, count - i, value.high);
    store_some(row.low + i, count - i, value.low);
}

INLINE pair exact_sum(vec a, vec b) {
    vec sum = a + b;
    vec b_part = sum - a;
    return (pair){sum, (a - (sum - b_part)) + (b - b_part)};
}

INLINE pair pair_add(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

/* The low part may exceed half a unit of the high one, until the next sum. */
INLINE pair pair_product(pair a, pair b) {
    vec product = a.high * b.high;
    vec rest = multiply_add(a.high, b.low, product_minus(a.high, b.high, product));
    return (pair){product, multiply_add(a.low, b.high, rest)};
}

static bool dd_shift(size_t count, const double *x, double center, bf_dd_row out) {
    vec_bits inexact = {0};
    for (size_t i = 0; i < count; i += LANES) {
        pair shifted = exact_sum(load_some(x + i, count - i), vec_of(-center));
        inexact |= (vec_bits)(shifted.low != vec_of(0));
        store_pair(out, i, count, shifted);
    }
    long long any = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any |= inexact[lane];
    }
    return any != 0;
}

static void dd_multiply(size_t count, bf_dd_row x, bf_dd_row y) {
    for (size_t i = 0; i < count; i += LANES) {
        pair product = pair_product(load_pair(x, i, count), load_pair(y, i, count));
        store_pair(y, i, count, exact_sum(product.high, product.low));
    }
}

static void dd_add_scaled(size_t count, bf_dd scale, bf_dd_row x, bf_dd_row y) {
    for (size_t i = 0; i < count; i += LANES) {
        pair product = pair_product(pair_of(scale), load_pair(x, i, count));
        store_pair(y, i, count, pair_add(product, load_pair(y, i, count)));
    }
}

static void dd_rotate(size_t count, bf_dd c, bf_dd s, bf_dd_row x, bf_dd_row y) {
    pair cosine = pair_of(c);
    pair sine = pair_of(s);
    pair minus_sine = pair_of(bf_dd_negate(s));
    for (size_t i = 0; i < count; i += LANES) {
        pair a = load_pair(x, i, count);
        pair b = load_pair(y, i, count);
        store_pair(x, i, count, pair_add(pair_product(cosine, a), pair_product(sine, b)));
        store_pair(y, i, count, pair_add(pair_product(cosine, b), pair_product(minus_sine, a)));
    }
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
                size_t at = (top + p) * width + left + q;
                bf_dd part = {lane_sum(work.sums[p][q].high - vec_of(bias[p][q])),
                              lane_sum(work.sums[p][q].low)};
                bf_dd total = bf_dd_add((bf_dd){gram.high[at], gram.low[at]}, part);
                gram.high[at] = total.high;
                gram.low[at] = total.low;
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

#endif
