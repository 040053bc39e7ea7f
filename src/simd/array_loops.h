/* Element-by-element loops in doubles. simd.h says what each computes. */
#ifndef BF_SIMD_ARRAY_LOOPS_H
#define BF_SIMD_ARRAY_LOOPS_H

#include "simd/vector.h"

#include <math.h>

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

/* Whole periods are taken off exactly, and then half turns. So the result is exactly 0 at those,
 * and a wave that the sampling cancels is really 0. */
static void harmonic(size_t count, const double *x, double period, double number, double phase,
                     double *out) {
    for (size_t i = 0; i < count; i += LANES) {
        vec at = load_some(x + i, count - i);
        vec rest = -product_minus(vec_round(at / vec_of(period)), vec_of(period), at);
        vec halves = vec_of(2) * (vec_of(number) * rest / vec_of(period) + vec_of(phase));
        vec whole = vec_round(halves);
        vec odd = whole - vec_of(2) * vec_round(vec_of(0.5) * whole);
        vec sign = vec_of(1) - vec_of(2) * odd * odd;
        store_some(out + i, count - i, sign * SLEEF(sin, u10)(vec_of(M_PI) * (halves - whole)));
    }
}

/* On `chains` vectors of rows at once. Only a lone one may be short. */
INLINE void substitute_rows(size_t chains, size_t last_count, size_t size, double scale,
                            const double *rows, double *b, ptrdiff_t stride) {
    for (size_t j = 0; j < size; j++, rows += size) {
        double *column = b + (ptrdiff_t)j * stride;
        vec sums[6];
        for (size_t c = 0; c < chains; c++) {
            sums[c] = vec_of(scale) * load_some(column + c * LANES, last_count);
        }
        for (const double *solved = b, *weight = rows; solved != column;
             solved += stride, weight++) {
            for (size_t c = 0; c < chains; c++) {
                sums[c] = multiply_add(vec_of(*weight), load_some(solved + c * LANES, last_count),
                                       sums[c]);
            }
        }
        for (size_t c = 0; c < chains; c++) {
            store_some(column + c * LANES, last_count, sums[c] * vec_of(rows[j]));
        }
    }
}

static void substitute(size_t count, size_t size, double scale, const double *rows, double *b,
                       ptrdiff_t stride) {
    enum {
        STEP = 6 * LANES
    };
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        substitute_rows(6, LANES, size, scale, rows, b + i, stride);
    }
    if (i + STEP / 2 <= count) {
        substitute_rows(3, LANES, size, scale, rows, b + i, stride);
        i += STEP / 2;
    }
    for (; i + LANES <= count; i += LANES) {
        substitute_rows(1, LANES, size, scale, rows, b + i, stride);
    }
    if (i < count) {
        substitute_rows(1, count - i, size, scale, rows, b + i, stride);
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

static bf_range range(size_t count, const double *x) {
    vec lows[2] = {vec_of(x[0]), vec_of(x[0])};
    vec highs[2] = {vec_of(x[0]), vec_of(x[0])};
    vec zeros[2] = {0}; /* NaN after any value that is not finite */
    size_t i = 0;
    for (; i + 2 * (size_t)LANES <= count; i += 2 * (size_t)LANES) {
        for (size_t k = 0; k < 2; k++) {
            vec value = load(x + i + k * LANES);
            lows[k] = vec_min(lows[k], value);
            highs[k] = vec_max(highs[k], value);
            zeros[k] = multiply_add(value, vec_of(0), zeros[k]);
        }
    }
    double zero = lane_sum(zeros[0] + zeros[1]);
    vec low = vec_min(lows[0], lows[1]);
    vec high = vec_max(highs[0], highs[1]);
    bf_range found = {x[0], x[0]};
    for (size_t k = 0; k < LANES; k++) {
        found.low = low[k] < found.low ? low[k] : found.low;
        found.high = high[k] > found.high ? high[k] : found.high;
    }
    for (; i < count; i++) {
        found.low = x[i] < found.low ? x[i] : found.low;
        found.high = x[i] > found.high ? x[i] : found.high;
        zero += x[i] * 0;
    }
    return (bf_range){found.low + zero, found.high + zero};
}

#endif
