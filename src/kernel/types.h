/* The kinds of leaf. A new one needs a row in the table in types.c and its two functions. */
#ifndef BF_KERNEL_TYPES_H
#define BF_KERNEL_TYPES_H

#include "kernel/kernel.h"

/* The scratch tiles that a leaf may use. */
enum {
    BF_LEAF_TILES = 6
};

typedef enum {
    BF_TAKES_COLUMNS,
    BF_TAKES_CATEGORIES, /* or numbers, as labels */
    BF_TAKES_BASIS,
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

static inline bf_span bf_span_of(const bf_evaluator *e, const double *a, const double *b) {
    return (bf_span){a, b, e->rows, e->paired ? 1 : e->b.rows, e->paired};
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
BF_DECLARE_FILL(callback);
BF_DECLARE_DIFFERENTIATE(stationary);
BF_DECLARE_DIFFERENTIATE(periodic);
BF_DECLARE_DIFFERENTIATE(cosine);
BF_DECLARE_DIFFERENTIATE(linear);
BF_DECLARE_DIFFERENTIATE(category);

#endif
