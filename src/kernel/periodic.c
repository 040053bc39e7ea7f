/* periodic: sd^2 exp(-2 sum sin^2(pi delta / period) / length^2).
 * cosine:   sd^2 product cos(2 pi delta / period). */
#include "kernel/types.h"

#include <math.h>

enum {
    PERIOD = 1,
    LENGTH = 2
};

typedef struct {
    double *sine;
    double *cosine;
    double *angle;
} wave;

static bf_span clock_span(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d) {
    size_t column = bf_clock_form(e->kernel->inputs, leaf->columns[d]);
    return bf_span_of(e, bf_at(e->a, 0, column), bf_at(e->b, 0, column));
}

/* Along column d, in three scratch tiles, with angle = multiple pi delta / period. */
static wave wave_along(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d, double multiple,
                       double *scratch) {
    wave w = {scratch, scratch + e->size, scratch + 2 * e->size};
    bf_span span = clock_span(e, leaf, d);
    e->simd->waves(&span, bf_leaf_value(e, leaf, PERIOD, d) / multiple, w.sine, w.cosine, w.angle);
    return w;
}

/* 4 / length^2, so that the kernel is se's profile of sum weight sin^2. */
static double weight_of(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d) {
    double length = bf_leaf_value(e, leaf, LENGTH, d);
    return 4 / (length * length);
}

static void fill_periodic(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                          double *out) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        double *part = d == 0 ? out : scratch;
        bf_span span = clock_span(e, leaf, d);
        e->simd->waves(&span, bf_leaf_value(e, leaf, PERIOD, d), part, NULL, NULL);
        e->simd->multiply(e->size, weight_of(e, leaf, d), part, part, part);
        if (d > 0) {
            e->simd->add_scaled(e->size, 1, part, out);
        }
    }
    e->simd->profiles[BF_PROFILE_SE](e->size, out, bf_leaf_variance(e, leaf), 0, out, NULL);
}

/* By log length: k weight sin^2. By log period: k weight sin cos angle. */
static void differentiate_periodic(const bf_evaluator *e, const bf_kernel_node *leaf,
                                   const double *factor, double *scratch, double *out) {
    fill_periodic(e, leaf, scratch, out);
    bf_tile_weigh(e, factor, out);
    double *shared = scratch + 3 * e->size;
    for (size_t d = 0; d < leaf->column_count; d++) {
        wave w = wave_along(e, leaf, d, 1, scratch);
        e->simd->multiply(e->size, weight_of(e, leaf, d), out, w.sine, shared);
        if (bf_leaf_is_free(e, leaf, LENGTH, d)) {
            bf_tile_weigh(e, shared, w.sine);
            bf_leaf_emit(e, leaf, LENGTH, d, w.sine);
        }
        if (bf_leaf_is_free(e, leaf, PERIOD, d)) {
            bf_tile_weigh(e, w.cosine, w.angle);
            bf_tile_weigh(e, shared, w.angle);
            bf_leaf_emit(e, leaf, PERIOD, d, w.angle);
        }
    }
}

/* The product, with column `varied` (if any) replaced by its derivative by log period. */
static void cosine_product(const bf_evaluator *e, const bf_kernel_node *leaf, size_t varied,
                           double *scratch, double *out) {
    bf_tile_set(e, bf_leaf_variance(e, leaf), out);
    for (size_t d = 0; d < leaf->column_count; d++) {
        wave w = wave_along(e, leaf, d, 2, scratch);
        if (d == varied) {
            e->simd->multiply(e->size, 1, w.sine, w.angle, w.cosine);
        }
        bf_tile_weigh(e, w.cosine, out);
    }
}

static void fill_cosine(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                        double *out) {
    cosine_product(e, leaf, SIZE_MAX, scratch, out);
}

static void differentiate_cosine(const bf_evaluator *e, const bf_kernel_node *leaf,
                                 const double *factor, double *scratch, double *out) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (bf_leaf_is_free(e, leaf, PERIOD, d)) {
            cosine_product(e, leaf, d, scratch, out);
            bf_tile_weigh(e, factor, out);
            bf_leaf_emit(e, leaf, PERIOD, d, out);
        }
    }
    fill_cosine(e, leaf, scratch, out);
    bf_tile_weigh(e, factor, out);
}

static void slope_periodic(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                           double *scratch, bf_jet out) {
    size_t d = bf_leaf_find_column(leaf, column);
    double rate = M_PI / bf_leaf_value(e, leaf, PERIOD, d);
    fill_periodic(e, leaf, scratch, out.value);
    wave w = wave_along(e, leaf, d, 1, scratch);
    e->simd->multiply(e->size, weight_of(e, leaf, d) * rate, w.sine, w.cosine, out.slope);
    bf_tile_weigh(e, out.value, out.slope);
    e->simd->add_scaled(e->size, weight_of(e, leaf, d) * rate * rate, out.value, out.mixed);
}

static void slope_cosine(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                         double *scratch, bf_jet out) {
    double rate = 2 * M_PI / bf_leaf_value(e, leaf, PERIOD, bf_leaf_find_column(leaf, column));
    bf_tile_set(e, bf_leaf_variance(e, leaf), out.value);
    bf_tile_set(e, bf_leaf_variance(e, leaf) * rate, out.slope);
    for (size_t d = 0; d < leaf->column_count; d++) {
        wave w = wave_along(e, leaf, d, 2, scratch);
        bf_tile_weigh(e, w.cosine, out.value);
        bf_tile_weigh(e, leaf->columns[d] == column ? w.sine : w.cosine, out.slope);
    }
    e->simd->add_scaled(e->size, rate * rate, out.value, out.mixed);
}

const bf_kernel_type BF_PERIODIC_TYPE = {
    .name = "periodic",
    .traits = {.models = BF_KERNEL_CYCLE, .has_harmonics = true},
    BF_SLOTS({"period", BF_PARAMETER_PERIOD}, {"length", BF_PARAMETER_PERIODIC_LENGTH}),
    .fill = fill_periodic,
    .differentiate = differentiate_periodic,
    .slope = slope_periodic,
};

const bf_kernel_type BF_COSINE_TYPE = {
    .name = "cosine",
    .traits = {.models = BF_KERNEL_CYCLE},
    BF_SLOTS({"period", BF_PARAMETER_PERIOD}),
    .fill = fill_cosine,
    .differentiate = differentiate_cosine,
    .slope = slope_cosine,
};
