/* Element-by-element loops in doubles. simd.h says what each computes. */
#ifndef BF_SIMD_ARRAY_LOOPS_H
#define BF_SIMD_ARRAY_LOOPS_H

#include "simd/vector.h"

static void multiply(size_t count, double scale, const double *a, const double *b, double *out) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        store(out + i, vec_of(scale) * load(a + i) * load(b + i));
    }
    for (; i < count; i++) {
        out[i] = scale * a[i] * b[i];
    }
}

static void add_scaled(size_t count, double scale, const double *x, double *y) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        store(y + i, multiply_add(vec_of(scale), load(x + i), load(y + i)));
    }
    if (i < count) {
        vec sum =
            multiply_add(vec_of(scale), load_some(x + i, count - i), load_some(y + i, count - i));
        store_some(y + i, count - i, sum);
    }
}

static double dot(size_t count, const double *a, const double *b) {
    enum {
        CHAINS = 4,
        STEP = CHAINS * LANES
    };
    vec sums[CHAINS] = {0};
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        for (size_t k = 0; k < CHAINS; k++) {
            sums[k] = multiply_add(load(a + i + k * LANES), load(b + i + k * LANES), sums[k]);
        }
    }
    double rest = 0;
    for (; i < count; i++) {
        rest += a[i] * b[i];
    }
    return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3])) + rest;
}

#endif
