/* The vector type and its operations for the instruction set being compiled. This is the only
 * file that differs between paths. */
#ifndef BF_SIMD_VECTOR_H
#define BF_SIMD_VECTOR_H

#include "simd/simd.h"

#include <sleef.h>
#include <string.h>

#if defined(BF_PATH_AVX512)
#include <immintrin.h>
typedef __m512d vec;
#define PATH avx512
#define LANES 8
#define REGISTERS 32
#define SLEEF(function, accuracy) Sleef_##function##d8_##accuracy##avx512f
#define vec_of _mm512_set1_pd
#define vec_sqrt _mm512_sqrt_pd
#define vec_min _mm512_min_pd
#define vec_max _mm512_max_pd
#define vec_fused _mm512_fmadd_pd
#elif defined(BF_PATH_AVX2)
#include <immintrin.h>
typedef __m256d vec;
#define PATH avx2
#define LANES 4
#define REGISTERS 16
#define SLEEF(function, accuracy) Sleef_##function##d4_##accuracy##avx2
#define vec_of _mm256_set1_pd
#define vec_sqrt _mm256_sqrt_pd
#define vec_min _mm256_min_pd
#define vec_max _mm256_max_pd
#define vec_fused _mm256_fmadd_pd
#elif defined(__x86_64__)
#include <emmintrin.h>
typedef __m128d vec;
#define PATH baseline
#define LANES 2
#define REGISTERS 16
#define SLEEF(function, accuracy) Sleef_##function##d2_##accuracy##sse2
#define vec_of _mm_set1_pd
#define vec_sqrt _mm_sqrt_pd
#define vec_min _mm_min_pd
#define vec_max _mm_max_pd
#else
#include <arm_neon.h>
typedef float64x2_t vec;
#define PATH neon
#define LANES 2
#define REGISTERS 32
#define SLEEF(function, accuracy) Sleef_##function##d2_##accuracy##advsimd
#define vec_of vdupq_n_f64
#define vec_sqrt vsqrtq_f64
#define vec_min vminq_f64
#define vec_max vmaxq_f64
#define vec_fused(a, b, c) vfmaq_f64(c, a, b)
#endif

#define vec_exp SLEEF(exp, u10)
#define vec_log1p SLEEF(log1p, u10)
#define vec_sin SLEEF(sin, u35)
#define vec_cos SLEEF(cos, u35)

#define INLINE static inline __attribute__((always_inline))

typedef long long vec_bits __attribute__((vector_size(sizeof(vec))));

/* Loads the first `count` lanes, or all if there are more; the rest are 0. */
INLINE vec load_some(const double *source, size_t count) {
    vec value = vec_of(0);
    if (count >= LANES) {
        memcpy(&value, source, sizeof value);
        return value;
    }
    double lanes[LANES] = {0};
    memcpy(lanes, source, count * sizeof(double));
    memcpy(&value, lanes, sizeof value);
    return value;
}

INLINE void store_some(double *destination, size_t count, vec value) {
    if (count >= LANES) {
        memcpy(destination, &value, sizeof value);
        return;
    }
    double lanes[LANES];
    memcpy(lanes, &value, sizeof value);
    memcpy(destination, lanes, count * sizeof(double));
}

INLINE vec load(const double *source) {
    return load_some(source, LANES);
}

INLINE void store(double *destination, vec value) {
    store_some(destination, LANES, value);
}

INLINE double lane_sum(vec value) {
#if LANES == 8
    return _mm512_reduce_add_pd(value);
#elif LANES == 4
    return (value[0] + value[2]) + (value[1] + value[3]);
#else
    return value[0] + value[1];
#endif
}

/* `value` where `test` is positive, else 0. */
INLINE vec where_positive(vec test, vec value) {
    return (vec)((vec_bits)value & (vec_bits)(test > vec_of(0)));
}

/* To the nearest whole number, for magnitudes below 2^51. */
INLINE vec vec_round(vec value) {
    vec shift = vec_of(0x1.8p52);
    return (value + shift) - shift;
}

#ifdef vec_fused

INLINE vec multiply_add(vec a, vec b, vec c) {
    return vec_fused(a, b, c);
}

/* a b - near, to full precision where `near` is close to the product. */
INLINE vec product_minus(vec a, vec b, vec near) {
    return vec_fused(a, b, -near);
}

#else

INLINE vec multiply_add(vec a, vec b, vec c) {
    return a * b + c;
}

INLINE vec upper_half(vec value) {
    vec spread = value * vec_of(0x1p27 + 1);
    return spread - (spread - value);
}

/* Without a fused multiply-add, Dekker's halves multiply exactly. */
INLINE vec product_minus(vec a, vec b, vec near) {
    vec a_high = upper_half(a);
    vec b_high = upper_half(b);
    vec a_low = a - a_high;
    vec b_low = b - b_high;
    vec product = a * b;
    vec rest = (((a_high * b_high - product) + a_high * b_low) + a_low * b_high) + a_low * b_low;
    return (product - near) + rest;
}

#endif

#endif
