/* rotate=true: r^2 = |M u|^2, where u = delta / length and M is upper triangular with columns of
 * norm 1. So each length is still the one along its own column, and the tilts that make M have no
 * unit. For two columns, r^2 = u0^2 + u1^2 - 2 tanh(tilt) u0 u1.
 *
 * Angles would mix the columns' units, and mean nothing where the lengths are equal. Tilts reach
 * the same ellipsoids, each in just one way, and the evidence is smooth in them. */
#include "kernel/distances.h"

#include <math.h>

enum {
    MOST = BF_MOST_ROTATED_COLUMNS
};

/* The tilt between columns i and j. Of three columns, each has the tilt between the other two. */
static size_t tilt_between(const bf_kernel_node *leaf, size_t i, size_t j) {
    return leaf->column_count == MOST ? MOST - i - j : 0;
}

static size_t tilt_slot(const bf_kernel_node *leaf) {
    return leaf->slot_count - 1;
}

/* Writes column j of M, or its derivative by the tilt between columns `by` and j if by < j. Each
 * tilt takes its share of the norm that the earlier ones have left. */
static void mixing_column(const bf_kernel_node *leaf, const double *values, size_t j, size_t by,
                          double column[MOST]) {
    double left = 1;
    for (size_t i = 0; i < j; i++) {
        double tilt = values[leaf->slots[tilt_slot(leaf)].first + tilt_between(leaf, i, j)];
        double decay = exp(-fabs(tilt));
        double rest = 2 * decay / (1 + decay * decay);    /* 1 / cosh(tilt) */
        double share = copysign(1 - decay * rest, -tilt); /* -tanh(tilt) */
        column[i] = by < j && i < by ? 0 : left * (i == by ? -rest * rest : share);
        left *= i == by ? share * rest : rest;
    }
    for (size_t i = j; i < MOST; i++) {
        column[i] = i == j ? left : 0;
    }
}

bf_rotation bf_leaf_rotation(const bf_kernel_node *leaf, const double *values) {
    bf_rotation rotation = {{{0}}};
    for (size_t j = 0; j < leaf->column_count; j++) {
        double column[MOST];
        mixing_column(leaf, values, j, j, column);
        for (size_t i = 0; i <= j; i++) {
            rotation.axes[i][j] = column[i] / values[bf_slot_index(leaf->slots[BF_LENGTH_SLOT], j)];
        }
    }
    return rotation;
}

typedef struct {
    bf_rotation rotation;
    bf_span spans[MOST];
    size_t count;
} rotated_tile;

static rotated_tile open_tile(const bf_evaluator *e, const bf_kernel_node *leaf) {
    rotated_tile tile = {bf_leaf_rotation(leaf, e->values), .count = leaf->column_count};
    for (size_t d = 0; d < tile.count; d++) {
        tile.spans[d] = bf_leaf_span(e, leaf, d);
    }
    return tile;
}

static void rotated_squares(const bf_evaluator *e, const bf_kernel_node *leaf, double *out) {
    rotated_tile tile = open_tile(e, leaf);
    size_t last = tile.count - 1;
    e->simd->add_squares(&tile.spans[last], 1, &tile.rotation.axes[last][last], false, out);
    for (size_t i = 0; i < last; i++) {
        e->simd->add_mixed_squares(tile.spans + i, tile.count - i, tile.rotation.axes[i] + i, out);
    }
}

/* Writes the weights of the deltas in scale v . M u. */
static void project(const rotated_tile *tile, double scale, const double v[MOST],
                    double weights[MOST]) {
    for (size_t d = 0; d < MOST; d++) {
        weights[d] = 0;
        for (size_t i = 0; i < MOST; i++) {
            weights[d] += scale * v[i] * tile->rotation.axes[i][d];
        }
    }
}

/* A length or a tilt changes only one column of M u, so the derivative is u_j times a projection.
 */
static void differentiate_rotated(const bf_evaluator *e, const bf_kernel_node *leaf,
                                  const double *weight, double *work) {
    rotated_tile tile = open_tile(e, leaf);
    for (size_t j = 0; j < tile.count; j++) {
        for (size_t by = 0; by <= j; by++) {
            size_t slot = by == j ? BF_LENGTH_SLOT : tilt_slot(leaf);
            size_t index = by == j ? j : tilt_between(leaf, by, j);
            double column[MOST];
            double weights[MOST];
            if (!bf_leaf_is_free(e, leaf, slot, index)) {
                continue;
            }
            mixing_column(leaf, e->values, j, by, column);
            project(&tile, by == j ? 1 : -1, column, weights);
            e->simd->weigh_mixed_products(tile.spans, tile.count, weights, j,
                                          1 / bf_leaf_length(e, leaf, j), weight, work);
            bf_leaf_emit(e, leaf, slot, index, work);
        }
    }
}

static void rotated_slope(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d,
                          double *out) {
    rotated_tile tile = open_tile(e, leaf);
    double length = bf_leaf_length(e, leaf, d);
    double column[MOST];
    double weights[MOST];
    mixing_column(leaf, e->values, d, d, column);
    project(&tile, 1, column, weights);
    for (size_t j = 0; j < bf_tile_columns(e); j++, out += e->rows) {
        for (size_t i = 0; i < e->rows; i++) {
            double sum = bf_is_diagonal(e) ? weights[d] : 0;
            for (size_t c = 0; c < tile.count; c++) {
                sum += weights[c] *
                       (tile.spans[c].a[i] - tile.spans[c].b[bf_partner(e->pairing, i, j)]);
            }
            out[i] = out[i] / length * sum;
        }
    }
}

const bf_distance BF_ROTATED_DISTANCE = {rotated_squares, differentiate_rotated, rotated_slope};
