/* A k-d tree over points in a metric: exact nearest neighbours, and the max-min order. */
#ifndef BF_GP_NEIGHBORS_TREE_H
#define BF_GP_NEIGHBORS_TREE_H

#include "gp/neighbors/metric.h"

/* The points lie in slots, BF_LEAF_SIZE to a leaf, so that near ones are near in memory. */
typedef struct {
    bf_matrix metric;
    size_t dimensions;
    size_t count;
    size_t leaves;
    double *caps;
    double *coordinates; /* leaf by leaf, and within one dimension by dimension */
    double *boxes;       /* by node: the lows, and then the highs */
    uint32_t *points;    /* by slot */
    /* By slot and by node, the place in the order and the least of those. All 0 without an order.
     */
    uint32_t *ranks;
    uint32_t *least_ranks;
} bf_tree;

/* A node, over a range of leaves. */
typedef struct {
    size_t index;
    size_t first;
    size_t end;
} bf_branch;

static inline bf_branch bf_tree_root(const bf_tree *tree) {
    return (bf_branch){0, 0, tree->leaves};
}

static inline bool bf_is_leaf(bf_branch node) {
    return node.end - node.first == 1;
}

static inline bf_branch bf_child(bf_branch node, bool is_second) {
    size_t half = (node.end - node.first) / 2;
    return is_second ? (bf_branch){node.index + 2 * half, node.first + half, node.end}
                     : (bf_branch){node.index + 1, node.first, node.first + half};
}

/* No point in the node has a smaller squared distance. */
static inline double bf_box_distance(const bf_tree *tree, size_t node, const double *point) {
    const double *low = tree->boxes + 2 * node * tree->dimensions;
    const double *high = low + tree->dimensions;
    double sum = 0;
    for (size_t d = 0; d < tree->dimensions; d++) {
        double nearest = point[d] < low[d] ? low[d] : point[d];
        double delta = (nearest > high[d] ? high[d] : nearest) - point[d];
        sum += delta * delta < tree->caps[d] ? delta * delta : tree->caps[d];
    }
    return sum;
}

static inline const double *bf_leaf_coordinates(const bf_tree *tree, size_t leaf) {
    return tree->coordinates + leaf * BF_LEAF_SIZE * tree->dimensions;
}

static inline void bf_slot_coordinates(const bf_tree *tree, size_t slot, double *point) {
    const double *own = bf_leaf_coordinates(tree, slot / BF_LEAF_SIZE) + slot % BF_LEAF_SIZE;
    for (size_t d = 0; d < tree->dimensions; d++) {
        point[d] = own[d * BF_LEAF_SIZE];
    }
}

bf_status bf_tree_new(bf_matrix metric, bf_matrix points, bf_arena *arena, bf_tree *tree,
                      bf_error *error);

/* ---- maxmin.c ---- */

/* Ranks the points, so that each is the farthest from all those before it. Of very many, each is
 * only nearly so. After the first `most`, the rest come in random order. */
bf_status bf_tree_order(bf_tree *tree, size_t most, bf_error *error);

/* Ranks each point by a hash of its number, so that any bound on the rank thins them evenly. */
void bf_tree_shuffle(bf_tree *tree);

/* ---- neighbors.c ---- */

enum {
    BF_MOST_RINGS = 3
};

/* One thread's search. The caller sets the point, and may change what follows it. */
typedef struct {
    const bf_tree *tree;
    size_t wanted; /* at most as many as it was made for */
    double *point;
    uint32_t before;  /* only points of a lower rank count */
    uint32_t skipped; /* a point that does not count, or UINT32_MAX */
    double hole;      /* nor do those at a smaller squared distance */
    /* In a shuffled tree, half of those wanted may come from so many rings around the nearest.
     * Each ring is the nearest of an eighth as many points as the one within it, so that together
     * they reach across a gap. */
    size_t rings;
    /* A part of the tree counts as farther by this share of its squared distance. In many
     * dimensions a little slack spares most of the work, and swaps only a few of the farthest
     * points. */
    double slack;

    /* Results. */
    uint32_t *found; /* points */
    size_t count;
    double reach;   /* the farthest one's squared distance, if there are as many as wanted */
    double nearest; /* the nearest one's */

    uint64_t *keys;
    uint64_t bound;
    char padding[64]; /* keeps threads off one cache line */
} bf_search;

bf_status bf_search_new(const bf_tree *tree, size_t wanted, bf_arena *arena, bf_search *search,
                        bf_error *error);

/* Distances are compared in single precision, and ties go to the earlier slot. */
void bf_search_run(bf_search *search);

#endif
