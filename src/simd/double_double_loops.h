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

#endif
