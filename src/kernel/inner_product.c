/* linear:   sd^2 sum (x - center)(x' - center) / length^2.
 * features: sd^2 phi(x)^T phi(x').
 * constant: sd^2. */
#include "kernel/types.h"

enum {
    CENTER = 1,
    LENGTH = 2
};

static double weight_of(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d) {
    double length = bf_leaf_value(e, leaf, LENGTH, d);
    double ratio = bf_leaf_value(e, leaf, 0, 0) / length;
    return ratio * ratio;
}

static void fill_linear(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                        double *out) {
    (void)scratch;
    for (size_t first = 0; first < leaf->column_count; first += BF_SPANS_AT_ONCE) {
        size_t count = bf_min(BF_SPANS_AT_ONCE, leaf->column_count - first);
        bf_span spans[BF_SPANS_AT_ONCE];
        double centers[BF_SPANS_AT_ONCE];
        double weights[BF_SPANS_AT_ONCE];
        for (size_t k = 0; k < count; k++) {
            spans[k] = bf_leaf_span(e, leaf, first + k);
            centers[k] = bf_leaf_value(e, leaf, CENTER, first + k);
            weights[k] = weight_of(e, leaf, first + k);
        }
        e->simd->add_products(spans, count, centers, weights, first > 0, out);
    }
}

static void center_derivative(const bf_span *span, double center, double weight, double *out) {
    for (size_t j = 0; j < span->columns; j++) {
        for (size_t i = 0; i < span->rows; i++) {
            double second = span->b[bf_partner(span->pairing, i, j)];
            out[i + j * span->rows] = weight * ((center - span->a[i]) + (center - second));
        }
    }
}

static void differentiate_linear(const bf_evaluator *e, const bf_kernel_node *leaf,
                                 const double *factor, double *scratch, double *out) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_span span = bf_leaf_span(e, leaf, d);
        double center = bf_leaf_value(e, leaf, CENTER, d);
        if (bf_leaf_is_free(e, leaf, LENGTH, d)) {
            e->simd->add_products(&span, 1, &center, &(double){-2 * weight_of(e, leaf, d)}, false,
                                  out);
            bf_tile_weigh(e, factor, out);
            bf_leaf_emit(e, leaf, LENGTH, d, out);
        }
        if (bf_leaf_is_free(e, leaf, CENTER, d)) {
            center_derivative(&span, center, weight_of(e, leaf, d), out);
            bf_tile_weigh(e, factor, out);
            bf_leaf_emit(e, leaf, CENTER, d, out);
        }
    }
    fill_linear(e, leaf, scratch, out);
    bf_tile_weigh(e, factor, out);
}

static void fill_features(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                          double *out) {
    (void)scratch;
    double a[BF_TILE_ROWS];
    double b[BF_TILE_ROWS];
    double low[BF_TILE_ROWS];
    bf_matrix padded_a = bf_rows_of(e->a, 0, e->rows);
    bf_span span = bf_span_of(e, a, bf_is_diagonal(e) ? a : b);
    bf_tile_set(e, 0, out);
    for (size_t t = 1; t < leaf->basis->term_count; t++) {
        bf_term_values(leaf->basis, t, NULL, padded_a, (bf_dd_row){a, low});
        if (!bf_is_diagonal(e)) {
            bf_term_values(leaf->basis, t, NULL, e->b, (bf_dd_row){b, low});
        }
        bf_tile_product(e, &span, bf_leaf_variance(e, leaf), true, out);
    }
}

static void fill_constant(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                          double *out) {
    (void)scratch;
    bf_tile_set(e, bf_leaf_variance(e, leaf), out);
}

static void slope_linear(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                         double *scratch, bf_jet out) {
    size_t d = bf_leaf_find_column(leaf, column);
    const double *a = bf_at(e->a, 0, column);
    fill_linear(e, leaf, scratch, out.value);
    bf_tile_set(e, weight_of(e, leaf, d), out.mixed);
    for (size_t k = 0; k < e->size; k++) {
        out.slope[k] = out.mixed[k] * (a[k % e->rows] - bf_leaf_value(e, leaf, CENTER, d));
    }
}

static void slope_features(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                           double *scratch, bf_jet out) {
    double values[BF_TILE_ROWS];
    double slopes[BF_TILE_ROWS];
    bf_matrix padded_a = bf_rows_of(e->a, 0, e->rows);
    bf_span span = bf_span_of(e, values, slopes);
    bf_span both = bf_span_of(e, slopes, slopes);
    fill_features(e, leaf, scratch, out.value);
    for (size_t t = 1; t < leaf->basis->term_count; t++) {
        bf_term_values(leaf->basis, t, NULL, padded_a, (bf_dd_row){values, slopes});
        bf_term_slopes(leaf->basis, t, NULL, bf_is_diagonal(e) ? padded_a : e->b, column, slopes);
        bf_tile_product(e, &span, bf_leaf_variance(e, leaf), true, out.slope);
        if (bf_is_diagonal(e)) {
            bf_tile_product(e, &both, bf_leaf_variance(e, leaf), true, out.mixed);
        }
    }
}

const bf_kernel_type BF_LINEAR_TYPE = {
    .name = "linear",
    .traits = {.models = BF_KERNEL_LINEAR},
    BF_SLOTS({"center", BF_PARAMETER_CENTER}, {"length", BF_PARAMETER_LINEAR_LENGTH}),
    .fill = fill_linear,
    .differentiate = differentiate_linear,
    .slope = slope_linear,
};

const bf_kernel_type BF_FEATURES_TYPE = {
    .name = "features",
    .traits = {.models = BF_KERNEL_FEATURES},
    .operands = BF_TAKES_BASIS,
    .fill = fill_features,
    .slope = slope_features,
};

const bf_kernel_type BF_CONSTANT_TYPE = {
    .name = "constant",
    .traits = {.models = BF_KERNEL_CONSTANT},
    .operands = BF_TAKES_NOTHING,
    .fill = fill_constant,
};
