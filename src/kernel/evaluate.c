/* Walks the kernel's tree over a tile. Scratch tiles are used as a stack. */
#include "kernel/distances.h"

#include <string.h>

bf_status bf_evaluator_new(const bf_kernel *kernel, const double *values, bf_arena *arena,
                           bf_evaluator *evaluator, bf_error *error) {
    *evaluator = (bf_evaluator){.kernel = kernel,
                                .values = values,
                                .root = kernel->root,
                                .slope_column = SIZE_MAX,
                                .simd = bf_simd()};
    size_t tiles = BF_JET_TILES * (kernel->depth + 1) + BF_LEAF_TILES;
    BF_TRY(BF_NEW(arena, evaluator->tiles, tiles * BF_TILE_SIZE, error));
    return BF_NEW(arena, evaluator->points, 2 * kernel->inputs->count, error);
}

static void take_pairs(bf_evaluator *e, bf_matrix a, bf_matrix b, bf_pairing pairing) {
    e->a = a;
    e->b = b;
    e->pairing = pairing;
    e->rows = bf_round_up(a.rows, BF_PAD);
    e->size = e->rows * bf_tile_columns(e);
}

void bf_node_fill(const bf_evaluator *e, const bf_kernel_node *node, double *scratch, double *out) {
    if (node->kind == BF_EXPR_CALL) {
        node->type->fill(e, node, scratch, out);
        return;
    }
    bf_node_fill(e, node->first, scratch, out);
    for (const bf_kernel_node *child = node->first->next; child != NULL; child = child->next) {
        bf_node_fill(e, child, scratch + e->size, scratch);
        if (node->kind == BF_EXPR_SUM) {
            e->simd->add_scaled(e->size, 1, scratch, out);
        } else {
            bf_tile_weigh(e, scratch, out);
        }
    }
}

static bool has_free_parameter(const bf_kernel *kernel, const bf_kernel_node *node) {
    bool found = false;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        found |= has_free_parameter(kernel, child);
    }
    for (size_t s = 0; s < node->slot_count; s++) {
        for (size_t k = 0; k < node->slots[s].count; k++) {
            found |= kernel->parameters[node->slots[s].first + k].is_free;
        }
    }
    return found;
}

static void differentiate_leaf(const bf_evaluator *e, const bf_kernel_node *leaf,
                               const double *factor, double *scratch) {
    double *value = scratch;
    if (leaf->type->differentiate != NULL) {
        leaf->type->differentiate(e, leaf, factor, scratch + e->size, value);
    } else {
        leaf->type->fill(e, leaf, scratch + e->size, value);
        bf_tile_weigh(e, factor, value);
    }
    if (bf_leaf_is_free(e, leaf, 0, 0)) {
        e->simd->add_scaled(e->size, 1, value, value); /* by log sd, it is twice the value */
        bf_leaf_emit(e, leaf, 0, 0, value);
    }
}

/* Emits the derivatives of `factor` times the node. Within a product, a child's factor includes
 * its siblings. */
void bf_node_differentiate(const bf_evaluator *e, const bf_kernel_node *node, const double *factor,
                           double *scratch) {
    if (node->kind == BF_EXPR_CALL) {
        differentiate_leaf(e, node, factor, scratch);
        return;
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        if (!has_free_parameter(e->kernel, child)) {
            continue;
        }
        const double *child_factor = factor;
        for (const bf_kernel_node *sibling = node->first;
             node->kind == BF_EXPR_PRODUCT && sibling != NULL; sibling = sibling->next) {
            if (sibling != child) {
                double *value = child_factor == scratch ? scratch + e->size : scratch;
                bf_node_fill(e, sibling, scratch + 2 * e->size, value);
                bf_tile_weigh(e, child_factor, value);
                child_factor = value;
            }
        }
        bf_node_differentiate(e, child, child_factor, scratch + 2 * e->size);
    }
}

/* Without a slope column, all three are the values. */
static bf_jet evaluate(bf_evaluator *e, bf_matrix a, bf_matrix b, bf_pairing pairing) {
    take_pairs(e, a, b, pairing);
    if (e->slope_column == SIZE_MAX) {
        bf_node_fill(e, e->root, e->tiles + e->size, e->tiles);
        return (bf_jet){e->tiles, e->tiles, e->tiles};
    }
    bf_jet jet = bf_jet_at(e, e->tiles);
    bf_node_slope(e, e->root, e->slope_column, e->tiles + BF_JET_TILES * e->size, jet);
    return jet;
}

bf_matrix bf_kernel_tile(bf_evaluator *evaluator, bf_matrix a, bf_matrix b) {
    double *tile = evaluate(evaluator, a, b, BF_PAIR_ALL).slope;
    return (bf_matrix){tile, a.rows, b.rows, evaluator->rows};
}

bf_matrix bf_kernel_lanes(bf_evaluator *evaluator, bf_matrix a, bf_matrix b) {
    double *tile = evaluate(evaluator, a, b, BF_PAIR_LANES).slope;
    return (bf_matrix){tile, a.rows, b.rows / BF_PAD, evaluator->rows};
}

void bf_kernel_tile_derivatives(bf_evaluator *evaluator, bf_matrix a, bf_matrix b,
                                bf_pairing pairing, bf_derivative_sink sink, void *context) {
    take_pairs(evaluator, a, b, pairing);
    evaluator->sink = sink;
    evaluator->context = context;
    bf_node_differentiate(evaluator, evaluator->kernel->root, NULL, evaluator->tiles);
}

void bf_kernel_fill(bf_evaluator *evaluator, bf_matrix a, bf_matrix b, bf_matrix out) {
    for (size_t left = 0; left < b.rows; left += BF_TILE_COLUMNS) {
        bf_matrix some_b = bf_rows_of(b, left, bf_min(BF_TILE_COLUMNS, b.rows - left));
        for (size_t top = 0; top < a.rows; top += BF_TILE_ROWS) {
            bf_matrix some_a = bf_rows_of(a, top, bf_min(BF_TILE_ROWS, a.rows - top));
            bf_matrix_copy(bf_kernel_tile(evaluator, some_a, some_b),
                           bf_part(out, top, left, some_a.rows, some_b.rows));
        }
    }
}

static void fill_diagonal(bf_evaluator *evaluator, bf_matrix a, bool is_mixed, double *out) {
    for (size_t top = 0; top < a.rows; top += BF_TILE_ROWS) {
        bf_matrix some = bf_rows_of(a, top, bf_min(BF_TILE_ROWS, a.rows - top));
        bf_jet jet = evaluate(evaluator, some, some, BF_PAIR_DIAGONAL);
        memcpy(out + top, is_mixed ? jet.mixed : jet.slope, some.rows * sizeof(double));
    }
}

void bf_kernel_diagonal(bf_evaluator *evaluator, bf_matrix a, double *out) {
    fill_diagonal(evaluator, a, true, out);
}

void bf_kernel_diagonal_slope(bf_evaluator *evaluator, bf_matrix a, double *out) {
    fill_diagonal(evaluator, a, false, out);
}

const bf_kernel_node *bf_kernel_summand(const bf_kernel *kernel, size_t index) {
    const bf_kernel_node *node = kernel->summands > 1 ? kernel->root->first : kernel->root;
    for (; index > 0; index--) {
        node = node->next;
    }
    return node;
}

bf_status bf_kernel_check_domain(const bf_kernel *kernel, const bf_block *block, bf_error *error) {
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_kernel_node *leaf = kernel->parameters[p].leaf;
        if (leaf->basis != NULL) {
            BF_TRY(bf_basis_check_domain(leaf->basis, block, error));
        }
        if (kernel->parameters[p].is_in_km) {
            BF_TRY(bf_sphere_check_domain(kernel, leaf, block, error));
        }
    }
    return BF_OK;
}
