/* se, the Materns and rq: sd^2 times a profile of r^2 = sum (delta / length)^2. The profiles are
 * in simd/kernel_loops.h. */
#include "kernel/types.h"

#include <math.h>

enum {
    LENGTH = 1,
    ALPHA = 2
};

static void squared_distances(const bf_evaluator *e, const bf_kernel_node *leaf, double *squares) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_span span = bf_leaf_span(e, leaf, d);
        e->simd->add_squares(&span, 1 / bf_leaf_value(e, leaf, LENGTH, d), d > 0, squares);
    }
}

static bool has_alpha(const bf_kernel_node *leaf) {
    return leaf->slot_count > ALPHA;
}

static void apply_profile(const bf_evaluator *e, const bf_kernel_node *leaf, const double *squares,
                          double *value, double *slope) {
    double alpha = has_alpha(leaf) ? bf_leaf_value(e, leaf, ALPHA, 0) : 0;
    e->simd->profiles[leaf->type->profile](e->size, squares, bf_leaf_variance(e, leaf), alpha,
                                           value, slope);
}

static void fill_stationary(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                            double *out) {
    (void)scratch;
    squared_distances(e, leaf, out);
    apply_profile(e, leaf, out, out, NULL);
}

static void differentiate_stationary(const bf_evaluator *e, const bf_kernel_node *leaf,
                                     const double *factor, double *scratch, double *out) {
    double *work = scratch;
    double *slope = scratch + e->size;
    squared_distances(e, leaf, work);
    apply_profile(e, leaf, work, out, slope);
    bf_tile_weigh(e, factor, out);
    bf_tile_weigh(e, factor, slope);
    if (has_alpha(leaf) && bf_leaf_is_free(e, leaf, ALPHA, 0)) {
        e->simd->rq_shape_slope(e->size, work, out, bf_leaf_value(e, leaf, ALPHA, 0), work);
        bf_leaf_emit(e, leaf, ALPHA, 0, work);
    }
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (bf_leaf_is_free(e, leaf, LENGTH, d)) {
            bf_span span = bf_leaf_span(e, leaf, d);
            e->simd->weigh_squares(&span, 1 / bf_leaf_value(e, leaf, LENGTH, d), slope, work);
            bf_leaf_emit(e, leaf, LENGTH, d, work);
        }
    }
}

static void slope_stationary(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                             double *scratch, bf_jet out) {
    size_t d = bf_leaf_find_column(leaf, column);
    double length = bf_leaf_value(e, leaf, LENGTH, d);
    bf_span span = bf_leaf_span(e, leaf, d);
    squared_distances(e, leaf, scratch);
    apply_profile(e, leaf, scratch, out.value, out.mixed);
    for (size_t k = 0; k < e->size; k++) {
        out.mixed[k] /= length * length;
    }
    for (size_t j = 0; !bf_is_diagonal(e) && j < span.columns; j++) {
        for (size_t i = 0; i < span.rows; i++) {
            out.slope[i + j * span.rows] =
                out.mixed[i + j * span.rows] * (span.a[i] - span.b[bf_partner(e->pairing, i, j)]);
        }
    }
}

#define MATERN(word, order, shape, slope_function)                                                 \
    {                                                                                              \
        .name = (word), .traits = {.models = BF_KERNEL_STATIONARY, .matern_order = (order)},       \
        .profile = (shape), BF_SLOTS({"length", BF_PARAMETER_LENGTH}), .fill = fill_stationary,    \
        .differentiate = differentiate_stationary, .slope = (slope_function)                       \
    }

const bf_kernel_type BF_SE_TYPE = MATERN("se", INFINITY, BF_PROFILE_SE, slope_stationary);
const bf_kernel_type BF_MATERN12_TYPE = MATERN("matern12", 0.5, BF_PROFILE_MATERN12, NULL);
const bf_kernel_type BF_MATERN32_TYPE =
    MATERN("matern32", 1.5, BF_PROFILE_MATERN32, slope_stationary);
const bf_kernel_type BF_MATERN52_TYPE =
    MATERN("matern52", 2.5, BF_PROFILE_MATERN52, slope_stationary);

const bf_kernel_type BF_RQ_TYPE = {
    .name = "rq",
    .traits = {.models = BF_KERNEL_STATIONARY},
    .profile = BF_PROFILE_RQ,
    BF_SLOTS({"length", BF_PARAMETER_LENGTH}, {"alpha", BF_PARAMETER_ALPHA}),
    .fill = fill_stationary,
    .differentiate = differentiate_stationary,
    .slope = slope_stationary,
};
