/* Numbers held as the sum of two doubles, about 32 digits (Dekker, 1971). These rely on every
 * operation being rounded as written, so the project compiles with -ffp-contract=off. */
#ifndef BF_BASE_DOUBLE_DOUBLE_H
#define BF_BASE_DOUBLE_DOUBLE_H

#include <math.h>

typedef struct {
    double high;
    double low;
} bf_dd;

static inline bf_dd bf_dd_of(double value) {
    return (bf_dd){value, 0};
}

/* Exactly a + b. */
static inline bf_dd bf_dd_sum(double a, double b) {
    double sum = a + b;
    double b_part = sum - a;
    return (bf_dd){sum, (a - (sum - b_part)) + (b - b_part)};
}

static inline bf_dd bf_dd_negate(bf_dd a) {
    return (bf_dd){-a.high, -a.low};
}

static inline bf_dd bf_dd_add(bf_dd a, bf_dd b) {
    bf_dd sum = bf_dd_sum(a.high, b.high);
    return bf_dd_sum(sum.high, sum.low + (a.low + b.low));
}

static inline bf_dd bf_dd_subtract(bf_dd a, bf_dd b) {
    return bf_dd_add(a, bf_dd_negate(b));
}

static inline bf_dd bf_dd_multiply(bf_dd a, bf_dd b) {
    double product = a.high * b.high;
    double rest = fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high);
    return bf_dd_sum(product, rest);
}

static inline bf_dd bf_dd_divide(bf_dd a, bf_dd b) {
    double quotient = a.high / b.high;
    bf_dd remainder = bf_dd_subtract(a, bf_dd_multiply(bf_dd_of(quotient), b));
    return bf_dd_sum(quotient, remainder.high / b.high);
}

/* For a > 0. */
static inline bf_dd bf_dd_sqrt(bf_dd a) {
    bf_dd root = bf_dd_of(sqrt(a.high));
    bf_dd remainder = bf_dd_subtract(a, bf_dd_multiply(root, root));
    return bf_dd_sum(root.high, remainder.high / (2 * root.high));
}

#endif
