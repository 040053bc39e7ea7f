/* se, the Materns and rq: sd^2 times a profile of r^2. The profiles are in simd/kernel_loops.h, and
 * the ways to measure r^2 in distances.h. */
#include "kernel/distances.h"

#include <math.h>

enum {
    ALPHA = BF_LENGTH_SLOT + 1
};

static const bf_distance *distance_of(const bf_kernel_node *leaf) {
    static const bf_distance *const ALL[] = {[BF_GEOMETRY_PLAIN] = &BF_PLAIN_DISTANCE,
                                             [BF_GEOMETRY_SPHERE] = &BF_SPHERE_DISTANCE,
                                             [BF_GEOMETRY_ROTATED] = &BF_ROTATED_DISTANCE};
    return ALL[leaf->geometry];
}

static bool has_alpha(const bf_kernel_node *leaf) {
    return leaf->type->profile == BF_PROFILE_RQ;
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
    distance_of(leaf)->squares(e, leaf, out);
    apply_profile(e, leaf, out, out, NULL);
}

static void differentiate_stationary(const bf_evaluator *e, const bf_kernel_node *leaf,
                                     const double *factor, double *scratch, double *out) {
    double *work = scratch;
    double *slope = scratch + e->size;
    distance_of(leaf)->squares(e, leaf, work);
    apply_profile(e, leaf, work, out, slope);
    bf_tile_weigh(e, factor, out);
    bf_tile_weigh(e, factor, slope);
    if (has_alpha(leaf) && bf_leaf_is_free(e, leaf, ALPHA, 0)) {
        e->simd->rq_shape_slope(e->size, work, out, bf_leaf_value(e, leaf, ALPHA, 0), work);
        bf_leaf_emit(e, leaf, ALPHA, 0, work);
    }
    distance_of(leaf)->differentiate(e, leaf, slope, work);
}

/* Only a diagonal has a mixed derivative, and there the slope is 0. */
static void slope_stationary(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                             double *scratch, bf_jet out) {
    double *derivative = bf_is_diagonal(e) ? out.mixed : out.slope;
    distance_of(leaf)->squares(e, leaf, scratch);
    apply_profile(e, leaf, scratch, out.value, derivative);
    distance_of(leaf)->slope(e, leaf, bf_leaf_find_column(leaf, column), derivative);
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
