/* Derivatives of a kernel by one input, which give the slope of a GP and its variance. */
#include "kernel/types.h"

#include <string.h>

void bf_jet_zero(const bf_evaluator *e, bf_jet jet) {
    memset(jet.value, 0, BF_JET_TILES * e->size * sizeof(double));
}

/* Where the points coincide, the slopes by either one are equal. */
void bf_jet_multiply(const bf_evaluator *e, bf_jet factor, bf_jet jet) {
    for (size_t k = 0; k < e->size; k++) {
        jet.mixed[k] = jet.mixed[k] * factor.value[k] + 2 * jet.slope[k] * factor.slope[k] +
                       jet.value[k] * factor.mixed[k];
        jet.slope[k] = jet.slope[k] * factor.value[k] + jet.value[k] * factor.slope[k];
        jet.value[k] *= factor.value[k];
    }
}

size_t bf_leaf_find_column(const bf_kernel_node *leaf, size_t column) {
    size_t d = 0;
    while (d < leaf->column_count && leaf->columns[d] != column) {
        d++;
    }
    return d;
}

bool bf_node_has_column(const bf_kernel_node *node, size_t column) {
    bool found = bf_leaf_find_column(node, column) < node->column_count;
    for (size_t f = 0; node->basis != NULL && f < node->basis->factor_count; f++) {
        found |= bf_factor_has_column(&node->basis->factors[f], column);
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        found |= bf_node_has_column(child, column);
    }
    return found;
}

size_t bf_node_form_of(const bf_kernel_node *node, const bf_inputs *inputs, size_t source,
                       size_t first) {
    for (size_t d = bf_max(first, source); node != NULL && d < inputs->count;
         d = bf_max(d + 1, bf_own_count(inputs))) {
        if (inputs->items[d].source == source && bf_node_has_column(node, d)) {
            return d;
        }
    }
    return SIZE_MAX;
}

void bf_node_slope(const bf_evaluator *e, const bf_kernel_node *node, size_t column,
                   double *scratch, bf_jet out) {
    bf_jet_zero(e, out);
    if (!bf_node_has_column(node, column)) {
        bf_node_fill(e, node, scratch, out.value);
        return;
    }
    if (node->kind == BF_EXPR_CALL) {
        node->type->slope(e, node, column, scratch, out);
        return;
    }
    bf_jet part = bf_jet_at(e, scratch);
    bf_node_slope(e, node->first, column, scratch, out);
    for (const bf_kernel_node *child = node->first->next; child != NULL; child = child->next) {
        bf_node_slope(e, child, column, scratch + BF_JET_TILES * e->size, part);
        if (node->kind == BF_EXPR_SUM) {
            e->simd->add_scaled(BF_JET_TILES * e->size, 1, part.value, out.value);
        } else {
            bf_jet_multiply(e, part, out);
        }
    }
}

const bf_kernel_node *bf_kernel_rough_leaf(const bf_kernel *kernel, size_t column) {
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_kernel_node *leaf = kernel->parameters[p].leaf;
        if (leaf->type->slope == NULL && bf_node_has_column(leaf, column)) {
            return leaf;
        }
    }
    return NULL;
}
