/* Builds the tree by splitting each node's widest side at its median. Until a leaf is reached, its
 * points lie one after another. */
#include "gp/neighbors/tree.h"

#include "base/sort.h"
#include "base/threads.h"

#include <math.h>
#include <string.h>

enum {
    LEAVES_IN_A_TASK = 256
};

typedef struct {
    bf_tree *tree;
    double *spare; /* a value for each slot, and for each thread a leaf */
} builder;

static size_t measure_box(const bf_tree *tree, size_t node, size_t first, size_t end) {
    size_t dimensions = tree->dimensions;
    double *low = tree->boxes + 2 * node * dimensions;
    double *high = low + dimensions;
    for (size_t d = 0; d < dimensions; d++) {
        low[d] = high[d] = tree->coordinates[first * dimensions + d];
    }
    for (const double *x = tree->coordinates + first * dimensions;
         x < tree->coordinates + end * dimensions; x += dimensions) {
        for (size_t d = 0; d < dimensions; d++) {
            low[d] = x[d] < low[d] ? x[d] : low[d];
            high[d] = x[d] > high[d] ? x[d] : high[d];
        }
    }
    size_t widest = 0;
    double most = 0;
    for (size_t d = 0; d < dimensions; d++) {
        double width = fmin(pow(high[d] - low[d], 2), tree->caps[d]);
        widest = width > most ? d : widest;
        most = fmax(most, width);
    }
    return widest;
}

/* Moves the points below the bound to the front, and returns where they end. */
static size_t partition(bf_tree *tree, size_t first, size_t end, size_t along, double bound) {
    size_t dimensions = tree->dimensions;
    double *x = tree->coordinates;
    size_t below = first;
    for (size_t i = first; i < end; i++) {
        bool is_below = x[i * dimensions + along] < bound;
        for (size_t d = 0; d < dimensions; d++) {
            double own = x[i * dimensions + d];
            x[i * dimensions + d] = x[below * dimensions + d];
            x[below * dimensions + d] = own;
        }
        uint32_t point = tree->points[i];
        tree->points[i] = tree->points[below];
        tree->points[below] = point;
        below += is_below;
    }
    return below;
}

static void split(const builder *b, size_t first, size_t middle, size_t end, size_t along) {
    bf_tree *tree = b->tree;
    for (size_t i = first; i < end; i++) {
        b->spare[i] = tree->coordinates[i * tree->dimensions + along];
    }
    double median = bf_select_number(b->spare + first, end - first, middle - first);
    size_t below = partition(tree, first, end, along, median);
    if (below < middle) {
        partition(tree, below, end, along, nextafter(median, INFINITY));
    }
}

/* Slots past the last point repeat it, and have a rank that never counts. */
static void finish_leaf(const builder *b, size_t first, size_t end) {
    bf_tree *tree = b->tree;
    size_t size = BF_LEAF_SIZE * tree->dimensions;
    double *leaf = tree->coordinates + first * tree->dimensions;
    double *copy =
        memcpy(b->spare + tree->count + bf_thread_index() * size, leaf, size * sizeof(double));
    for (size_t i = 0; i < BF_LEAF_SIZE; i++) {
        for (size_t d = 0; d < tree->dimensions; d++) {
            leaf[d * BF_LEAF_SIZE + i] = copy[bf_min(i, end - first - 1) * tree->dimensions + d];
        }
        tree->ranks[first + i] = first + i < end ? 0 : UINT32_MAX;
    }
}

static void build(const builder *b, bf_branch node) {
    size_t first = node.first * BF_LEAF_SIZE;
    size_t end = bf_min(node.end * BF_LEAF_SIZE, b->tree->count);
    size_t widest = measure_box(b->tree, node.index, first, end);
    if (bf_is_leaf(node)) {
        finish_leaf(b, first, end);
        return;
    }
    if (b->tree->dimensions > 0) {
        split(b, first, bf_child(node, true).first * BF_LEAF_SIZE, end, widest);
    }
#pragma omp task if (node.end - node.first > LEAVES_IN_A_TASK)
    build(b, bf_child(node, false));
    build(b, bf_child(node, true));
}

bf_status bf_tree_new(bf_matrix metric, bf_matrix points, bf_arena *arena, bf_tree *tree,
                      bf_error *error) {
    size_t dimensions = bf_metric_caps(metric, NULL);
    size_t slots = bf_round_up(points.rows, BF_LEAF_SIZE);
    if (slots >= UINT32_MAX) {
        return BF_FAIL(error, BF_ERROR_DATA, "a search for neighbours takes up to 4 billion rows");
    }
    *tree = (bf_tree){.metric = metric,
                      .dimensions = dimensions,
                      .count = points.rows,
                      .leaves = slots / BF_LEAF_SIZE};
    BF_TRY(BF_NEW(arena, tree->caps, dimensions, error));
    BF_TRY(BF_NEW(arena, tree->coordinates, slots * dimensions, error));
    BF_TRY(BF_NEW(arena, tree->boxes, 4 * tree->leaves * dimensions, error));
    BF_TRY(BF_NEW(arena, tree->points, slots, error));
    BF_TRY(BF_NEW(arena, tree->ranks, slots, error));
    BF_TRY(BF_NEW(arena, tree->least_ranks, 2 * tree->leaves, error));
    bf_metric_caps(metric, tree->caps);
    for (size_t i = 0; i < points.rows; i++) {
        tree->points[i] = (uint32_t)i;
        bf_metric_place(metric, points, i, tree->coordinates + i * dimensions);
    }
    int threads = bf_threads_for(100 * (double)points.rows);
    bf_arena scratch = {0};
    builder b = {.tree = tree};
    BF_TRY(BF_NEW(&scratch, b.spare, points.rows + (size_t)threads * BF_LEAF_SIZE * dimensions,
                  error));
#pragma omp parallel num_threads(threads)
#pragma omp single
    build(&b, bf_tree_root(tree));
    bf_arena_free(&scratch);
    return BF_OK;
}
