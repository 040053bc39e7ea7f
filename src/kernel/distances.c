/* The plain distance: r^2 = sum (delta / length)^2. */
#include "kernel/distances.h"

void bf_column_add_squares(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d,
                           double *out) {
    bf_span span = bf_leaf_span(e, leaf, d);
    e->simd->add_squares(&span, 1, &(double){1 / bf_leaf_length(e, leaf, d)}, true, out);
}

void bf_column_differentiate(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d,
                             const double *weight, double *work) {
    size_t axis = bf_leaf_axis(leaf, d);
    if (bf_leaf_is_free(e, leaf, BF_LENGTH_SLOT, axis)) {
        bf_span span = bf_leaf_span(e, leaf, d);
        e->simd->weigh_squares(&span, 1 / bf_leaf_length(e, leaf, d), weight, work);
        bf_leaf_emit(e, leaf, BF_LENGTH_SLOT, axis, work);
    }
}

void bf_column_slope(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d, double *tile) {
    double length = bf_leaf_length(e, leaf, d);
    bf_span span = bf_leaf_span(e, leaf, d);
    for (size_t k = 0; k < e->size; k++) {
        tile[k] /= length * length;
    }
    for (size_t j = 0; !bf_is_diagonal(e) && j < span.columns; j++) {
        for (size_t i = 0; i < span.rows; i++) {
            tile[i + j * span.rows] *= span.a[i] - span.b[bf_partner(e->pairing, i, j)];
        }
    }
}

static void plain_squares(const bf_evaluator *e, const bf_kernel_node *leaf, double *out) {
    for (size_t first = 0; first < leaf->column_count; first += BF_SPANS_AT_ONCE) {
        size_t count = bf_min(BF_SPANS_AT_ONCE, leaf->column_count - first);
        bf_span spans[BF_SPANS_AT_ONCE];
        double scales[BF_SPANS_AT_ONCE];
        for (size_t k = 0; k < count; k++) {
            spans[k] = bf_leaf_span(e, leaf, first + k);
            scales[k] = 1 / bf_leaf_length(e, leaf, first + k);
        }
        e->simd->add_squares(spans, count, scales, first > 0, out);
    }
}

static void differentiate_plain(const bf_evaluator *e, const bf_kernel_node *leaf,
                                const double *weight, double *work) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_column_differentiate(e, leaf, d, weight, work);
    }
}

const bf_distance BF_PLAIN_DISTANCE = {plain_squares, differentiate_plain, bf_column_slope};
