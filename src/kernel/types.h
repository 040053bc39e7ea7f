/* The types of leaf, and what their functions may use. A new type is one bf_kernel_type, defined
 * beside its functions, declared here and listed in types.c. */
#ifndef BF_KERNEL_TYPES_H
#define BF_KERNEL_TYPES_H

#include "kernel/kernel.h"

/* The scratch tiles that a leaf may use. */
enum {
    BF_LEAF_TILES = 6,
    BF_JET_TILES = 3
};

/* Three tiles in a row: the kernel, its derivative by an input of the second point, and on a
 * diagonal its derivative by that input of both. */
typedef struct {
    double *value;
    double *slope;
    double *mixed;
} bf_jet;

/* What a type's positional arguments are. */
typedef enum {
    BF_TAKES_COLUMNS,
    BF_TAKES_CATEGORIES, /* or numbers, as labels */
    BF_TAKES_BASIS,
    BF_TAKES_KERNELS, /* a column, and then two kernels */
    BF_TAKES_NOTHING
} bf_kernel_operands;

/* A named argument of a type. */
typedef struct {
    const char *key;
    bf_parameter_kind kind;
} bf_slot_spec;

/* In a type's initialiser: its arguments after the sd, as bf_slot_specs. They are slots 1, 2, ...
 */
#define BF_SLOTS(...)                                                                              \
    .slots = (const bf_slot_spec[]) {                                                              \
        __VA_ARGS__, {                                                                             \
            NULL, BF_PARAMETER_SD                                                                  \
        }                                                                                          \
    }

struct bf_kernel_type {
    const char *name;
    bf_kernel_traits traits;
    bf_kernel_operands operands;
    bf_profile profile;        /* of a stationary kernel */
    const bf_slot_spec *slots; /* from BF_SLOTS; NULL if it has only an sd */
    /* Writes the tile of values. */
    void (*fill)(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch, double *out);
    /* Writes the tile of values times `factor` (NULL for ones), and emits the derivatives of that
     * by its own parameters. NULL if it has none. */
    void (*differentiate)(const bf_evaluator *e, const bf_kernel_node *leaf, const double *factor,
                          double *scratch, double *out);
    /* Fills a zeroed jet, for a column that the leaf has. NULL if there is no derivative. */
    void (*slope)(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column, double *scratch,
                  bf_jet out);
};

extern const bf_kernel_type BF_SE_TYPE, BF_MATERN12_TYPE, BF_MATERN32_TYPE, BF_MATERN52_TYPE,
    BF_RQ_TYPE, BF_PERIODIC_TYPE, BF_COSINE_TYPE, BF_LINEAR_TYPE, BF_FEATURES_TYPE,
    BF_CONSTANT_TYPE, BF_CATEGORY_TYPE, BF_CHANGE_TYPE, BF_BROWNIAN_TYPE, BF_CALLBACK_TYPE;

/* Checks the arguments of a brownian leaf that has its columns, and gives it its order's type. */
bf_status bf_leaf_read_order(bf_kernel_node *leaf, bf_error *error);

/* Returns a built-in type, or NULL past the last. */
const bf_kernel_type *bf_kernel_type_at(size_t index);

/* Returns the argument that fills a slot, of which the first is the sd. Past the last, it has no
 * key. */
static inline bf_slot_spec bf_slot_spec_at(const bf_kernel_type *type, size_t slot) {
    if (slot == 0) {
        return (bf_slot_spec){"sd", BF_PARAMETER_SD};
    }
    return type->slots != NULL ? type->slots[slot - 1] : (bf_slot_spec){0};
}

/* Does the same for one of a leaf's slots, the last of which may hold its tilts. */
static inline bf_slot_spec bf_leaf_slot_spec(const bf_kernel_node *leaf, size_t slot) {
    bool is_tilt = leaf->geometry == BF_GEOMETRY_ROTATED && slot + 1 == leaf->slot_count;
    return is_tilt ? (bf_slot_spec){"tilt", BF_PARAMETER_TILT} : bf_slot_spec_at(leaf->type, slot);
}

/* These three concern the parameter in a slot that serves the leaf's d-th axis. */
static inline double bf_leaf_value(const bf_evaluator *e, const bf_kernel_node *leaf, size_t slot,
                                   size_t d) {
    return e->values[bf_slot_index(leaf->slots[slot], d)];
}

static inline bool bf_leaf_is_free(const bf_evaluator *e, const bf_kernel_node *leaf, size_t slot,
                                   size_t d) {
    return e->kernel->parameters[bf_slot_index(leaf->slots[slot], d)].is_free;
}

static inline void bf_leaf_emit(const bf_evaluator *e, const bf_kernel_node *leaf, size_t slot,
                                size_t d, const double *tile) {
    e->sink(e->context, bf_slot_index(leaf->slots[slot], d), tile);
}

static inline double bf_leaf_variance(const bf_evaluator *e, const bf_kernel_node *leaf) {
    return bf_leaf_value(e, leaf, 0, 0) * bf_leaf_value(e, leaf, 0, 0);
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

/* Returns the current tile's pairs of points, along the leaf's d-th column. */
static inline bf_span bf_leaf_span(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d) {
    return bf_span_of(e, bf_at(e->a, 0, leaf->columns[d]), bf_at(e->b, 0, leaf->columns[d]));
}

/* So many of a leaf's columns are summed in one pass over a tile. */
enum {
    BF_SPANS_AT_ONCE = 16
};

/* Adds scale a b to the tile, or sets it to that. */
static inline void bf_tile_product(const bf_evaluator *e, const bf_span *span, double scale,
                                   bool add, double *tile) {
    e->simd->add_products(span, 1, &(double){0}, &scale, add, tile);
}

/* Multiplies the tile by `factor`, entry by entry, unless that is NULL. */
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

/* Multiplies the jet by `factor`, by the product rule. */
void bf_jet_multiply(const bf_evaluator *e, bf_jet factor, bf_jet jet);

/* Returns the input's position among the leaf's columns, or their count if it is not one. */
size_t bf_leaf_find_column(const bf_kernel_node *leaf, size_t column);

/* These apply a type's three functions to any node, for a leaf that has children. */
void bf_node_fill(const bf_evaluator *e, const bf_kernel_node *node, double *scratch, double *out);
void bf_node_differentiate(const bf_evaluator *e, const bf_kernel_node *node, const double *factor,
                           double *scratch);
void bf_node_slope(const bf_evaluator *e, const bf_kernel_node *node, size_t column,
                   double *scratch, bf_jet out);

#endif
