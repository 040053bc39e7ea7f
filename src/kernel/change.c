/* change: sd^2 ((1 - s)(1 - s') K1 + s s' K2), with s the logistic function of (x - at) / width. */
#include "kernel/types.h"

#include <math.h>

enum {
    AT = 1,
    WIDTH = 2
};

/* One side's share at each point, and the derivative of its log by `at` and by log width. */
typedef struct {
    double share[BF_TILE_ROWS];
    double by[2][BF_TILE_ROWS];
} gate;

static void compute_gate(const bf_evaluator *e, const bf_kernel_node *leaf, bool is_after,
                         const double *x, size_t count, gate *g) {
    double width = bf_leaf_value(e, leaf, WIDTH, 0);
    double sign = is_after ? 1 : -1;
    for (size_t i = 0; i < count; i++) {
        double z = sign * (x[i] - bf_leaf_value(e, leaf, AT, 0)) / width;
        g->share[i] = 1 / (1 + exp(-z));
        g->by[0][i] = -sign * (1 - g->share[i]) / width;
        g->by[1][i] = g->share[i] < 1 ? -z * (1 - g->share[i]) : 0;
    }
}

/* Computes one side's gates at both points of each pair, and writes their product. */
static void compute_gates(const bf_evaluator *e, const bf_kernel_node *leaf,
                          const bf_kernel_node *side, gate gates[2], double *weight) {
    bf_span span = bf_leaf_span(e, leaf, 0);
    compute_gate(e, leaf, side != leaf->first, span.a, span.rows, &gates[0]);
    compute_gate(e, leaf, side != leaf->first, span.b, bf_is_diagonal(e) ? span.rows : e->b.rows,
                 &gates[1]);
    span = bf_span_of(e, gates[0].share, gates[1].share);
    bf_tile_product(e, &span, bf_leaf_variance(e, leaf), false, weight);
}

static void fill_change(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                        double *out) {
    double *weight = scratch + e->size;
    gate gates[2];
    bf_tile_set(e, 0, out);
    for (const bf_kernel_node *side = leaf->first; side != NULL; side = side->next) {
        bf_node_fill(e, side, scratch + e->size, scratch);
        compute_gates(e, leaf, side, gates, weight);
        bf_tile_weigh(e, weight, scratch);
        e->simd->add_scaled(e->size, 1, scratch, out);
    }
}

static void differentiate_change(const bf_evaluator *e, const bf_kernel_node *leaf,
                                 const double *factor, double *scratch, double *out) {
    double *weight = scratch;
    double *value = scratch + e->size;
    gate gates[2];
    bf_tile_set(e, 0, out);
    for (const bf_kernel_node *side = leaf->first; side != NULL; side = side->next) {
        compute_gates(e, leaf, side, gates, weight);
        bf_tile_weigh(e, factor, weight);
        bf_node_differentiate(e, side, weight, value);
        bf_node_fill(e, side, value + e->size, value);
        bf_tile_weigh(e, weight, value);
        e->simd->add_scaled(e->size, 1, value, out);
        for (size_t slot = AT; slot <= WIDTH; slot++) {
            for (size_t k = 0; bf_leaf_is_free(e, leaf, slot, 0) && k < e->size; k++) {
                size_t i = k % e->rows;
                size_t j = bf_partner(e->pairing, i, k / e->rows);
                weight[k] = value[k] * (gates[0].by[slot - AT][i] + gates[1].by[slot - AT][j]);
            }
            if (bf_leaf_is_free(e, leaf, slot, 0)) {
                bf_leaf_emit(e, leaf, slot, 0, weight);
            }
        }
    }
}

static void slope_change(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                         double *scratch, bf_jet out) {
    bf_jet part = bf_jet_at(e, scratch);
    bf_jet weight = bf_jet_at(e, scratch + BF_JET_TILES * e->size);
    gate gates[2];
    bf_jet_zero(e, out);
    for (const bf_kernel_node *side = leaf->first; side != NULL; side = side->next) {
        bf_node_slope(e, side, column, weight.value, part);
        bf_jet_zero(e, weight);
        compute_gates(e, leaf, side, gates, weight.value);
        for (size_t k = 0; column == leaf->columns[0] && k < e->size; k++) {
            double rate = -gates[1].by[0][bf_partner(e->pairing, k % e->rows, k / e->rows)];
            weight.slope[k] = weight.value[k] * rate;
            weight.mixed[k] = weight.slope[k] * rate;
        }
        bf_jet_multiply(e, weight, part);
        e->simd->add_scaled(BF_JET_TILES * e->size, 1, part.value, out.value);
    }
}

const bf_kernel_type BF_CHANGE_TYPE = {
    .name = "change",
    .traits = {.models = BF_KERNEL_CHANGE},
    .operands = BF_TAKES_KERNELS,
    BF_SLOTS({"at", BF_PARAMETER_PLACE}, {"width", BF_PARAMETER_WIDTH}),
    .fill = fill_change,
    .differentiate = differentiate_change,
    .slope = slope_change,
};
