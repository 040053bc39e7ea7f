/* Loops over tiles of kernel values. simd.h says what each computes. */
#ifndef BF_SIMD_KERNEL_LOOPS_H
#define BF_SIMD_KERNEL_LOOPS_H

#include "simd/vector.h"

enum {
    SUMMED_COLUMNS = 4
};

typedef struct {
    vec value;
    vec slope;
} profile_point;

INLINE profile_point se_at(vec square, vec shape) {
    (void)shape;
    vec value = vec_exp(vec_of(-0.5) * square);
    return (profile_point){value, value};
}

INLINE profile_point matern12_at(vec square, vec shape) {
    (void)shape;
    vec r = vec_sqrt(square);
    vec value = vec_exp(-r);
    return (profile_point){value, where_positive(r, value / r)};
}

INLINE profile_point matern32_at(vec square, vec shape) {
    (void)shape;
    vec s = vec_sqrt(vec_of(3) * square);
    vec decay = vec_exp(-s);
    return (profile_point){where_positive(decay, multiply_add(s, decay, decay)), vec_of(3) * decay};
}

INLINE profile_point matern52_at(vec square, vec shape) {
    (void)shape;
    vec s = vec_sqrt(vec_of(5) * square);
    vec decay = vec_exp(-s);
    vec linear = where_positive(decay, multiply_add(s, decay, decay));
    vec curved = where_positive(decay, vec_of(5.0 / 3) * square * decay);
    return (profile_point){linear + curved, vec_of(5.0 / 3) * linear};
}

INLINE profile_point rq_at(vec square, vec alpha) {
    vec ratio = square * (vec_of(0.5) / alpha);
    vec value = vec_exp(-alpha * vec_log1p(ratio));
    return (profile_point){value, value / (vec_of(1) + ratio)};
}

#define DEFINE_PROFILE_LOOP(name)                                                                  \
    static void name##_loop(size_t count, const double *squares, double variance, double shape,    \
                            double *value, double *slope) {                                        \
        for (size_t i = 0; i < count; i += LANES) {                                                \
            profile_point point = name##_at(load(squares + i), vec_of(shape));                     \
            store(value + i, vec_of(variance) * point.value);                                      \
            if (slope != NULL) {                                                                   \
                store(slope + i, vec_of(variance) * point.slope);                                  \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_PROFILE_LOOP(se)
DEFINE_PROFILE_LOOP(matern12)
DEFINE_PROFILE_LOOP(matern32)
DEFINE_PROFILE_LOOP(matern52)
DEFINE_PROFILE_LOOP(rq)

static void rq_shape_slope(size_t count, const double *squares, const double *value, double alpha,
                           double *out) {
    for (size_t i = 0; i < count; i += LANES) {
        vec ratio = load(squares + i) * vec_of(0.5 / alpha);
        vec factor = ratio / (vec_of(1) + ratio) - vec_log1p(ratio);
        store(out + i, vec_of(alpha) * load(value + i) * factor);
    }
}

/* The loops below copy the span, which stores could otherwise alias. */
INLINE vec second_of_pair(const bf_span *span, size_t i, size_t j) {
    const double *second = span->b + bf_partner(span->pairing, i, j);
    return span->pairing == BF_PAIR_ALL ? vec_of(*second) : load(second);
}

/* The difference comes before any scaling, so that large offsets cancel exactly. */
INLINE vec scaled_difference(const bf_span *span, size_t i, size_t j, double scale) {
    return (load(span->a + i) - second_of_pair(span, i, j)) * vec_of(scale);
}

typedef struct {
    const bf_span *spans;
    size_t count;
    const double *scales;
    const double *centers; /* NULL to sum squares, and not products */
    bool add;
} span_sum;

/* Sums all the spans over one vector of rows and `width` columns, which stay in registers. */
INLINE void sum_patch_of_spans(span_sum sum, bf_pairing pairing, size_t i, size_t left,
                               size_t width, double *restrict out) {
    size_t rows = sum.spans->rows;
    vec totals[SUMMED_COLUMNS];
    for (size_t j = 0; j < width; j++) {
        totals[j] = sum.add ? load(out + (left + j) * rows + i) : vec_of(0);
    }
    for (size_t d = 0; d < sum.count; d++) {
        bf_span span = {sum.spans[d].a, sum.spans[d].b, .pairing = pairing};
        for (size_t j = 0; j < width; j++) {
            if (sum.centers == NULL) {
                vec delta = scaled_difference(&span, i, left + j, sum.scales[d]);
                totals[j] = multiply_add(delta, delta, totals[j]);
            } else {
                vec center = vec_of(sum.centers[d]);
                vec product =
                    (load(span.a + i) - center) * (second_of_pair(&span, i, left + j) - center);
                totals[j] = multiply_add(product, vec_of(sum.scales[d]), totals[j]);
            }
        }
    }
    for (size_t j = 0; j < width; j++) {
        store(out + (left + j) * rows + i, totals[j]);
    }
}

INLINE void sum_paired_spans(span_sum sum, bf_pairing pairing, double *restrict out) {
    bf_span shape = *sum.spans;
    size_t j = 0;
    for (; j + SUMMED_COLUMNS <= shape.columns; j += SUMMED_COLUMNS) {
        for (size_t i = 0; i < shape.rows; i += LANES) {
            sum_patch_of_spans(sum, pairing, i, j, SUMMED_COLUMNS, out);
        }
    }
    for (; j < shape.columns; j++) {
        for (size_t i = 0; i < shape.rows; i += LANES) {
            sum_patch_of_spans(sum, pairing, i, j, 1, out);
        }
    }
}

/* Each pairing gets loops of its own. */
INLINE void sum_spans(span_sum sum, double *restrict out) {
    if (sum.spans->pairing == BF_PAIR_ALL) {
        sum_paired_spans(sum, BF_PAIR_ALL, out);
    } else if (sum.spans->pairing == BF_PAIR_LANES) {
        sum_paired_spans(sum, BF_PAIR_LANES, out);
    } else {
        sum_paired_spans(sum, BF_PAIR_DIAGONAL, out);
    }
}

static void add_squares(const bf_span *spans, size_t count, const double *scales, bool add,
                        double *restrict out) {
    sum_spans((span_sum){spans, count, scales, NULL, add}, out);
}

__attribute__((nonnull)) static void add_products(const bf_span *spans, size_t count,
                                                  const double *centers, const double *scales,
                                                  bool add, double *restrict out) {
    sum_spans((span_sum){spans, count, scales, centers, add}, out);
}

static void weigh_squares(const bf_span *shared, double scale, const double *weight,
                          double *restrict out) {
    bf_span span = *shared;
    for (size_t j = 0; j < span.columns; j++, out += span.rows, weight += span.rows) {
        for (size_t i = 0; i < span.rows; i += LANES) {
            vec delta = scaled_difference(&span, i, j, scale);
            store(out + i, load(weight + i) * delta * delta);
        }
    }
}

typedef struct {
    bf_span spans[3];
    double scales[3];
    bool has_third;
} span_mix;

INLINE span_mix mix_of(const bf_span *spans, size_t count, const double *scales) {
    return (span_mix){{spans[0], spans[1], spans[count - 1]},
                      {scales[0], scales[1], scales[count - 1]},
                      count > 2};
}

INLINE vec mixed_difference(const span_mix *mix, size_t i, size_t j) {
    vec sum = scaled_difference(&mix->spans[0], i, j, mix->scales[0]) +
              scaled_difference(&mix->spans[1], i, j, mix->scales[1]);
    if (mix->has_third) {
        sum += scaled_difference(&mix->spans[2], i, j, mix->scales[2]);
    }
    return sum;
}

static void add_mixed_squares(const bf_span *spans, size_t count, const double *scales,
                              double *restrict out) {
    span_mix mix = mix_of(spans, count, scales);
    bf_span span = *spans;
    for (size_t j = 0; j < span.columns; j++, out += span.rows) {
        for (size_t i = 0; i < span.rows; i += LANES) {
            vec delta = mixed_difference(&mix, i, j);
            store(out + i, multiply_add(delta, delta, load(out + i)));
        }
    }
}

static void weigh_mixed_products(const bf_span *spans, size_t count, const double *scales,
                                 size_t own, double scale, const double *weight,
                                 double *restrict out) {
    span_mix mix = mix_of(spans, count, scales);
    bf_span span = spans[own];
    for (size_t j = 0; j < span.columns; j++, out += span.rows, weight += span.rows) {
        for (size_t i = 0; i < span.rows; i += LANES) {
            store(out + i, load(weight + i) * mixed_difference(&mix, i, j) *
                               scaled_difference(&span, i, j, scale));
        }
    }
}

static void weigh_matches(const bf_span *given, double same, double different, const double *tile,
                          double *out) {
    bf_span span = *given;
    for (size_t j = 0; j < span.columns; j++, tile += span.rows, out += span.rows) {
        for (size_t i = 0; i < span.rows; i += LANES) {
            vec_bits is_same = (vec_bits)(load(span.a + i) == second_of_pair(&span, i, j));
            vec_bits weight =
                ((vec_bits)vec_of(same) & is_same) | ((vec_bits)vec_of(different) & ~is_same);
            store(out + i, load(tile + i) * (vec)weight);
        }
    }
}

static void waves(const bf_span *shared, double period, double *sine, double *cosine,
                  double *angle) {
    bf_span span = *shared;
    for (size_t j = 0; j < span.columns; j++) {
        for (size_t i = 0; i < span.rows; i += LANES) {
            size_t at = i + j * span.rows;
            vec turns = scaled_difference(&span, i, j, 0.5 / period);
            /* Dropping whole turns is exact, and keeps the sine on its fast path. */
            vec reduced = vec_of(2 * M_PI) * (turns - vec_round(turns));
            store(sine + at, vec_sin(reduced));
            if (cosine != NULL) {
                store(cosine + at, vec_cos(reduced));
                store(angle + at, vec_of(2 * M_PI) * turns);
            }
        }
    }
}

static double contract(size_t rows, size_t columns, const double *tile, const double *weight,
                       const double *u, const double *v, double *restrict row_sums,
                       double *restrict column_sums) {
    vec total = vec_of(0);
    for (size_t j = 0; j < columns; j++, tile += rows, weight += rows) {
        vec weighted = vec_of(0);
        vec column = vec_of(0);
        for (size_t i = 0; i < rows; i += LANES) {
            vec entry = load(tile + i);
            weighted = multiply_add(entry, load(weight + i), weighted);
            column = multiply_add(entry, load(u + i), column);
            store(row_sums + i, multiply_add(entry, vec_of(v[j]), load(row_sums + i)));
        }
        total += weighted;
        column_sums[j] += lane_sum(column);
    }
    return lane_sum(total);
}

#endif
