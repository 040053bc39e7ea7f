/* Each slot holds its squared distance from the points taken so far, and each node the greatest of
 * those, so the tree is its own priority queue. A new point changes only the nodes that are nearer
 * to it than that. */
#include "gp/neighbors/tree.h"

#include "base/random.h"

#include <math.h>

enum {
    MOST_IN_STRICT_ORDER = 1 << 17
};

/* Beyond that many, every point within this share of the farthest is taken in one sweep through the
 * tree, which keeps the work in the cache. */
static const double NEARLY = 0.9;

typedef struct {
    bf_tree *tree;
    const bf_simd_loops *simd;
    double *distances; /* -1 once taken */
    double *greatest;
    double *point;
} ordering;

static void shorten_leaf(const ordering *o, bf_branch node) {
    double squares[BF_LEAF_SIZE];
    double *distances = o->distances + node.first * BF_LEAF_SIZE;
    o->simd->leaf_distances(o->tree->dimensions, bf_leaf_coordinates(o->tree, node.first), o->point,
                            o->tree->caps, squares);
    for (size_t i = 0; i < BF_LEAF_SIZE; i++) {
        distances[i] = squares[i] < distances[i] ? squares[i] : distances[i];
    }
    o->greatest[node.index] = o->simd->range(BF_LEAF_SIZE, distances).high;
}

/* The nodes above `leaf`, where the point itself lies, always change. */
static void shorten(const ordering *o, bf_branch node, size_t leaf) {
    bool holds_point = leaf >= node.first && leaf < node.end;
    if (!holds_point && bf_box_distance(o->tree, node.index, o->point) >= o->greatest[node.index]) {
        return;
    }
    if (bf_is_leaf(node)) {
        shorten_leaf(o, node);
        return;
    }
    shorten(o, bf_child(node, false), leaf);
    shorten(o, bf_child(node, true), leaf);
    double first = o->greatest[bf_child(node, false).index];
    double second = o->greatest[bf_child(node, true).index];
    o->greatest[node.index] = first > second ? first : second;
}

/* The farthest point of the first leaf that has one at least so far. */
static size_t find_far_slot(const ordering *o, double least) {
    bf_branch node = bf_tree_root(o->tree);
    while (!bf_is_leaf(node)) {
        node = bf_child(node, o->greatest[bf_child(node, false).index] < least);
    }
    size_t slot = node.first * BF_LEAF_SIZE;
    while (o->distances[slot] < o->greatest[node.index]) {
        slot++;
    }
    return slot;
}

static uint32_t find_least_rank(bf_tree *tree, bf_branch node) {
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < (bf_is_leaf(node) ? BF_LEAF_SIZE : 2); i++) {
        uint32_t own = bf_is_leaf(node) ? tree->ranks[node.first * BF_LEAF_SIZE + i]
                                        : find_least_rank(tree, bf_child(node, i == 1));
        least = own < least ? own : least;
    }
    return tree->least_ranks[node.index] = least;
}

static void take_farthest(const ordering *o, size_t count) {
    bf_tree *tree = o->tree;
    const double unreached = 1e300;
    for (size_t slot = 0; slot < tree->leaves * BF_LEAF_SIZE; slot++) {
        o->distances[slot] = slot < tree->count ? unreached : -1;
    }
    bf_matrix_fill(bf_matrix_of(o->greatest, 2 * tree->leaves, 1), unreached);
    double least = INFINITY;
    for (size_t rank = 0; rank < count; rank++) {
        if (o->greatest[0] < least) {
            least = o->greatest[0] * (rank < MOST_IN_STRICT_ORDER ? 1 : NEARLY * NEARLY);
        }
        size_t slot = rank == 0 ? tree->count / 2 : find_far_slot(o, least);
        tree->ranks[slot] = (uint32_t)rank;
        o->distances[slot] = -1;
        bf_slot_coordinates(tree, slot, o->point);
        shorten(o, bf_tree_root(tree), slot / BF_LEAF_SIZE);
    }
}

/* Gives the points that are not taken the next ranks, in random order. */
static void shuffle_rest(const ordering *o, size_t taken, uint32_t *slots) {
    size_t count = 0;
    for (size_t slot = 0; slot < o->tree->count; slot++) {
        if (o->distances[slot] >= 0) {
            size_t other = bf_mix_bits(o->tree->points[slot]) % (count + 1);
            slots[count++] = slots[other];
            slots[other] = (uint32_t)slot;
        }
    }
    for (size_t k = 0; k < count; k++) {
        o->tree->ranks[slots[k]] = (uint32_t)(taken + k);
    }
}

static bf_status order(bf_tree *tree, size_t count, bf_arena *scratch, bf_error *error) {
    uint32_t *slots = NULL;
    ordering o = {.tree = tree, .simd = bf_simd()};
    BF_TRY(
        BF_NEW(scratch, o.distances, tree->leaves * (BF_LEAF_SIZE + 2) + tree->dimensions, error));
    o.greatest = o.distances + tree->leaves * BF_LEAF_SIZE;
    o.point = o.greatest + 2 * tree->leaves;
    BF_TRY(BF_NEW(scratch, slots, tree->count - count, error));
    take_farthest(&o, count);
    shuffle_rest(&o, count, slots);
    find_least_rank(tree, bf_tree_root(tree));
    return BF_OK;
}

bf_status bf_tree_order(bf_tree *tree, size_t most, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = order(tree, bf_min(most, tree->count), &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

void bf_tree_shuffle(bf_tree *tree) {
    for (size_t slot = 0; slot < tree->count; slot++) {
        tree->ranks[slot] = (uint32_t)(bf_mix_bits(tree->points[slot]) >> 33);
    }
    find_least_rank(tree, bf_tree_root(tree));
}
