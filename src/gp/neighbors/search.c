/* A candidate is one key: its distance's bits above its slot. Candidates pile up, and the pile is
 * cut back to the nearest whenever it has grown by half. */
#include "gp/neighbors/tree.h"

#include "base/sort.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const double LARGEST_SQUARE = 1e38; /* that a float holds */

static uint64_t key_of(double square, size_t slot) {
    float rounded = (float)(square < LARGEST_SQUARE ? square : LARGEST_SQUARE);
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return (uint64_t)bits << 32 | slot;
}

static double square_of(uint64_t key) {
    uint32_t bits = (uint32_t)(key >> 32);
    float rounded = 0;
    memcpy(&rounded, &bits, sizeof bits);
    return rounded;
}

bf_status bf_search_new(const bf_tree *tree, size_t wanted, bf_arena *arena, bf_search *search,
                        bf_error *error) {
    *search =
        (bf_search){.tree = tree, .wanted = wanted, .before = UINT32_MAX, .skipped = UINT32_MAX};
    BF_TRY(BF_NEW(arena, search->point, tree->dimensions + BF_PAD, error));
    BF_TRY(BF_NEW(arena, search->found, wanted + BF_LEAF_SIZE, error));
    return BF_NEW(arena, search->keys, 2 * (wanted + BF_LEAF_SIZE), error);
}

static void cut_back(bf_search *s) {
    bf_select_key(s->keys, s->count, s->wanted - 1);
    s->count = s->wanted;
    s->bound = s->keys[s->wanted - 1];
}

static void scan_leaf(bf_search *s, size_t leaf) {
    const bf_tree *tree = s->tree;
    double squares[BF_LEAF_SIZE];
    const bf_simd_loops *simd = bf_simd();
    size_t first = leaf * BF_LEAF_SIZE;
    simd->leaf_distances(tree->dimensions, bf_leaf_coordinates(tree, leaf), s->point, tree->caps,
                         squares);
    /* It takes in every square that may round to the bound's. */
    double reach = square_of(s->bound) * (1 + FLT_EPSILON) + FLT_MIN;
    bf_range range = {s->hole, reach < LARGEST_SQUARE ? reach : INFINITY};
    const bf_search own = *s;
    size_t count = own.count;
    for (uint32_t bits = simd->leaf_matches(squares, range, tree->ranks + first, own.before);
         bits != 0; bits &= bits - 1) {
        size_t i = (size_t)__builtin_ctz(bits);
        uint64_t key = key_of(squares[i], first + i);
        own.keys[count] = key;
        count += (key < own.bound) & (tree->points[first + i] != own.skipped);
    }
    s->count = count;
    if (count >= (s->bound == UINT64_MAX ? s->wanted : s->wanted + s->wanted / 2 + 1)) {
        cut_back(s);
    }
}

static uint64_t key_of_node(const bf_search *s, bf_branch node) {
    return s->tree->least_ranks[node.index] < s->before
               ? key_of((1 + s->slack) * bf_box_distance(s->tree, node.index, s->point),
                        node.first * BF_LEAF_SIZE)
               : UINT64_MAX;
}

static void descend(bf_search *s, bf_branch node) {
    if (bf_is_leaf(node)) {
        scan_leaf(s, node.first);
        return;
    }
    uint64_t keys[2] = {key_of_node(s, bf_child(node, false)),
                        key_of_node(s, bf_child(node, true))};
    bool nearer = keys[1] < keys[0];
    if (keys[nearer] < s->bound) {
        descend(s, bf_child(node, nearer));
    }
    if (keys[!nearer] < s->bound) {
        descend(s, bf_child(node, !nearer));
    }
}

static void find_nearest(bf_search *search) {
    search->count = 0;
    search->bound = UINT64_MAX;
    if (search->wanted > 0) {
        descend(search, bf_tree_root(search->tree));
    }
    if (search->count > search->wanted) {
        cut_back(search);
    }
    search->reach = search->bound != UINT64_MAX ? square_of(search->bound) : INFINITY;
    search->nearest = INFINITY;
    for (size_t k = 0; k < search->count; k++) {
        double square = square_of(search->keys[k]);
        search->nearest = square < search->nearest ? square : search->nearest;
        search->found[k] = search->tree->points[(uint32_t)search->keys[k]];
    }
}

void bf_search_run(bf_search *search) {
    size_t each = search->rings > 0 ? search->wanted / 2 / search->rings : 0;
    bf_search ring = *search;
    ring.wanted -= each * search->rings;
    find_nearest(&ring);
    search->count = ring.count;
    search->reach = ring.reach;
    search->nearest = ring.nearest;
    for (size_t k = 1; k <= search->rings && isfinite(ring.reach); k++) {
        ring.found += ring.count;
        ring.wanted = each;
        ring.before = 1U << (31 - 3 * k);
        ring.hole = ring.reach * (1 + FLT_EPSILON) + FLT_MIN;
        find_nearest(&ring);
        search->count += ring.count;
    }
}
