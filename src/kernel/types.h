/* The kinds of leaf. A new one needs a row in the table in types.c and its functions. */
#ifndef BF_KERNEL_TYPES_H
#define BF_KERNEL_TYPES_H

#include "kernel/kernel.h"

/* The scratch tiles that a leaf may use. */
enum {
    BF_LEAF_TILES = 6,
    BF_JET_TILES = 3
};

/* Tiles in a row: the kernel, its derivative by an input of the second point, and on a diagonal
 * its derivative by that input of both. */
typedef struct {
    double *value;
    double *slope;
    double *mixed;
} bf_jet;

typedef enum {
    BF_TAKES_COLUMNS,
    BF_TAKES_CATEGORIES, /* or numbers, as labels */
    BF_TAKES_BASIS,
    BF_TAKES_KERNELS, /* a column, and then two kernels */
    BF_TAKES_NOTHING
} bf_kernel_operands;

typedef struct bf_kernel_type {
    const char *name;
    bf_kernel_operands operands;
    bf_profile profile; /* of a stationary kernel */
    size_t slot_count;  /* besides the sd */
    struct {
        const char *key;
        bf_parameter_kind kind;
    } slots[2];
    /* Writes the tile of values. */
    void (*fill)(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch, double *out);
    /* Writes the tile of values times `factor` (NULL for ones), and emits the derivatives of that
     * by its own parameters. NULL if it has none. */
    void (*differentiate)(const bf_evaluator *e, const bf_kernel_node *leaf, const double *factor,
                          double *scratch, double *out);
    /* Fills a zeroed jet, for a column that the leaf has. NULL if there is no derivative. */
    void (*slope)(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column, double *scratch,
                  bf_jet out);
} bf_kernel_type;

/* NULL past the last. */
const bf_kernel_type *bf_kernel_type_at(size_t index);

extern const bf_kernel_type BF_CALLBACK_TYPE;

/* The index of the parameter in a slot that serves the leaf's d-th column. */
static inline size_t bf_leaf_parameter(const bf_kernel_node *leaf, size_t slot, size_t d) {
    return leaf->slots[slot].first + (leaf->slots[slot].count > 1 ? d : 0);
}

static inline double bf_leaf_value(const bf_evaluator *e, const bf_kernel_node *leaf, size_t slot,
                                   size_t d) {
    return e->values[bf_leaf_parameter(leaf, slot, d)];
}

static inline bool bf_leaf_is_free(const bf_evaluator *e, const bf_kernel_node *leaf, size_t slot,
                                   size_t d) {
    return e->kernel->parameters[bf_leaf_parameter(leaf, slot, d)].is_free;
}

static inline double bf_leaf_variance(const bf_evaluator *e, const bf_kernel_node *leaf) {
    return bf_leaf_value(e, leaf, 0, 0) * bf_leaf_value(e, leaf, 0, 0);
}

static inline void bf_leaf_emit(const bf_evaluator *e, const bf_kernel_node *leaf, size_t slot,
                                size_t d, const double *tile) {
    e->sink(e->context, bf_leaf_parameter(leaf, slot, d), tile);
}

static inline bool bf_is_diagonal(const bf_evaluator *e) {
    return e->pairing == BF_PAIR_DIAGONAL;
}

static inline size_t bf_tile_columns(const bf_evaluator *e) {
    return bf_is_diagonal(e) ? 1 : e->b.rows / (e->pairing == BF_PAIR_LANES ? BF_PAD : 1);
}

static inline bf_span bf_span_of(const bf_evaluator *e, const double *a, const double *b) {
    return (bf_span){a, b, e->rows, bf_tile_columns(e), e->pairing};
}

/* The pairs in hand, along the leaf's d-th column. */
static inline bf_span bf_leaf_span(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d) {
    return bf_span_of(e, bf_at(e->a, 0, leaf->columns[d]), bf_at(e->b, 0, leaf->columns[d]));
}

static inline void bf_tile_weigh(const bf_evaluator *e, const double *factor, double *tile) {
    if (factor != NULL) {
        e->simd->multiply(e->size, 1, factor, tile, tile);
    }
}

static inline void bf_tile_set(const bf_evaluator *e, double value, double *tile) {
    for (size_t i = 0; i < e->size; i++) {
        tile[i] = value;
    }
}

static inline bf_jet bf_jet_at(const bf_evaluator *e, double *tiles) {
    return (bf_jet){tiles, tiles + e->size, tiles + 2 * e->size};
}

void bf_jet_zero(const bf_evaluator *e, bf_jet jet);
void bf_jet_multiply(const bf_evaluator *e, bf_jet factor, bf_jet jet);

/* The leaf's column count if it lacks the column. */
size_t bf_leaf_find_column(const bf_kernel_node *leaf, size_t column);

/* The same operations on any node, for a leaf that has children. */
void bf_node_fill(const bf_evaluator *e, const bf_kernel_node *node, double *scratch, double *out);
void bf_node_differentiate(const bf_evaluator *e, const bf_kernel_node *node, const double *factor,
                           double *scratch);
void bf_node_slope(const bf_evaluator *e, const bf_kernel_node *node, size_t column,
                   double *scratch, bf_jet out);

#define BF_DECLARE_SLOPE(name)                                                                     \
    void bf_slope_##name(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,         \
                         double *scratch, bf_jet out)
#define BF_DECLARE_FILL(name)                                                                      \
    void bf_fill_##name(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,        \
                        double *out)
#define BF_DECLARE_DIFFERENTIATE(name)                                                             \
    void bf_differentiate_##name(const bf_evaluator *e, const bf_kernel_node *leaf,                \
                                 const double *factor, double *scratch, double *out)

BF_DECLARE_FILL(stationary);
BF_DECLARE_FILL(periodic);
BF_DECLARE_FILL(cosine);
BF_DECLARE_FILL(linear);
BF_DECLARE_FILL(features);
BF_DECLARE_FILL(constant);
BF_DECLARE_FILL(category);
BF_DECLARE_FILL(change);
BF_DECLARE_FILL(callback);
BF_DECLARE_DIFFERENTIATE(stationary);
BF_DECLARE_DIFFERENTIATE(periodic);
BF_DECLARE_DIFFERENTIATE(cosine);
BF_DECLARE_DIFFERENTIATE(linear);
BF_DECLARE_DIFFERENTIATE(category);
BF_DECLARE_DIFFERENTIATE(change);
BF_DECLARE_SLOPE(stationary);
BF_DECLARE_SLOPE(periodic);
BF_DECLARE_SLOPE(cosine);
BF_DECLARE_SLOPE(linear);
BF_DECLARE_SLOPE(features);
BF_DECLARE_SLOPE(change);

#endif
