/* A kernel: an immutable tree of sums, products and leaves over a flat vector of parameters. It
 * is evaluated a tile at a time, so no N x N matrix per parameter ever exists. */
#ifndef BF_KERNEL_KERNEL_H
#define BF_KERNEL_KERNEL_H

#include "basis/basis.h"

/* A few tiles of this size fit in the first-level cache. */
enum {
    BF_TILE_ROWS = 128,
    BF_TILE_COLUMNS = 16,
    BF_TILE_SIZE = BF_TILE_ROWS * BF_TILE_COLUMNS
};

typedef enum {
    BF_PARAMETER_SD,
    BF_PARAMETER_LENGTH,
    BF_PARAMETER_ALPHA,
    BF_PARAMETER_PERIOD,
    BF_PARAMETER_SMOOTHNESS, /* periodic's length, which has no unit */
    BF_PARAMETER_CENTER,
    BF_PARAMETER_PLACE, /* of a change */
    BF_PARAMETER_WIDTH,
    BF_PARAMETER_UNIT,       /* linear's length */
    BF_PARAMETER_CORRELATION /* in [0, 1) */
} bf_parameter_kind;

/* Whether it is a position along a column, and so may be negative. */
static inline bool bf_is_position(bf_parameter_kind kind) {
    return kind == BF_PARAMETER_CENTER || kind == BF_PARAMETER_PLACE;
}

typedef struct bf_kernel_node bf_kernel_node;

typedef struct {
    bf_parameter_kind kind;
    const char *key;
    const bf_kernel_node *leaf;
    size_t column; /* SIZE_MAX if it serves all of the leaf's columns */
    bool is_free;
    /* As the expression gave them, else NaN. */
    double value;
    double low;
    double high;
    double log_sd; /* of a log-normal prior whose median is `value` */
} bf_parameter;

typedef struct {
    size_t first;
    size_t count; /* 1, or one per column */
} bf_slot;

struct bf_kernel_node {
    bf_expr_kind kind;     /* a sum, a product, or a call for a leaf */
    bf_kernel_node *first; /* child; of the leaves, only a change has children */
    bf_kernel_node *next;
    /* The rest is for leaves. */
    const struct bf_kernel_type *type;
    const bf_expr *source;
    size_t *columns;
    size_t column_count;
    bf_slot slots[3]; /* the sd, then the type's own parameters */
    size_t summand;   /* which term of the outermost sum it is in */
    bf_basis *basis;
    const bf_named_kernel *callback;
};

typedef struct {
    const bf_inputs *inputs;
    bf_kernel_node *root;
    bf_parameter *parameters;
    size_t parameter_count;
    size_t summands;
    size_t depth;
} bf_kernel;

/* What an expression may draw on besides its text. Each may be NULL. */
typedef struct {
    const bf_extent *extents;
    const bf_named_kernel *callbacks;
} bf_kernel_hints;

bf_status bf_kernel_mention_columns(const bf_expr *expr, bf_arena *arena, bf_mentions *mentions,
                                    bf_error *error);

/* Whether a term of the expression is the kernel `category`. */
bool bf_kernel_has_category(const bf_expr *expr);

/* Multiplies each term of the outermost sum that takes all the inputs by the kernel `category`,
 * since it can take no categories itself. */
bf_status bf_kernel_add_categories(bf_expr *expr, bf_arena *arena, bf_error *error);

/* The expression and the inputs must outlive the kernel. */
bf_status bf_kernel_build(const bf_expr *expr, const bf_inputs *inputs, bf_kernel_hints hints,
                          bf_arena *arena, bf_kernel *kernel, bf_error *error);

/* The values that the expression gives. Fails, saying `reason`, unless it fixes every one. */
bf_status bf_kernel_fixed_values(const bf_kernel *kernel, const char *reason, bf_arena *arena,
                                 double **values, bf_error *error);

bf_measure bf_parameter_measure(const bf_kernel *kernel, const bf_parameter *parameter);

/* The sd of the parameter's column, or the root mean square over those that share it. */
double bf_parameter_scale(const bf_parameter *parameter, const bf_extent *extents);

/* The expression with every value filled in. `plus` joins the terms of the outermost sum. */
void bf_kernel_print(const bf_kernel *kernel, const double *values, int digits, const char *plus,
                     bf_text *text);

typedef enum {
    BF_PRINT_FIXED,
    BF_PRINT_STARTS, /* free values as starts, and no sds that are fixed at 1 */
    BF_PRINT_SHAPE   /* no values */
} bf_print_style;

typedef struct {
    const bf_kernel *kernel;
    const double *values;
    int digits;
    bf_print_style style;
    bf_text *text;
    const bf_kernel_node *replaced; /* may be NULL */
    const char *replacement;
} bf_kernel_printer;

void bf_kernel_print_node(const bf_kernel_printer *p, const bf_kernel_node *node, const char *plus);

/* A term of the outermost sum. */
const bf_kernel_node *bf_kernel_summand(const bf_kernel *kernel, size_t index);

/* The name of a leaf's type; "" for a sum or a product. */
const char *bf_node_name(const bf_kernel_node *node);

/* Kinds of leaf. A cycle has a period; a stationary one has lengths and a profile. */
bool bf_node_is_cycle(const bf_kernel_node *node);
bool bf_node_is_stationary(const bf_kernel_node *node);
bool bf_node_is_linear(const bf_kernel_node *node);
bool bf_node_is_change(const bf_kernel_node *node);

/* The node, or the first one within it, that passes the test; NULL if none does. */
const bf_kernel_node *bf_node_find(const bf_kernel_node *node,
                                   bool (*test)(const bf_kernel_node *));

bool bf_node_has_column(const bf_kernel_node *node, size_t column);

/* A leaf that has no derivative by the column; NULL if there is none. */
const bf_kernel_node *bf_kernel_rough_leaf(const bf_kernel *kernel, size_t column);

/* Fails where a row is outside the domain of a `features` basis. */
bf_status bf_kernel_check_domain(const bf_kernel *kernel, const bf_block *block, bf_error *error);

/* Fails if a callback's matrix on the points is not a covariance. */
bf_status bf_kernel_check_callbacks(const bf_kernel *kernel, bf_matrix points, bf_error *error);

bool bf_kernel_has_callback(const bf_kernel *kernel);

/* ---- Evaluation. Points are padded, and parts of them start at multiples of BF_PAD. ---- */

/* Receives the derivative of a tile by the log of a free parameter (by a position itself, and by
 * the logit of a correlation). One parameter's derivative may come in several parts, to be summed.
 */
typedef void (*bf_derivative_sink)(void *context, size_t parameter, const double *tile);

/* One thread's means of evaluating a kernel. */
typedef struct {
    const bf_kernel *kernel;
    const double *values;
    const bf_kernel_node *root; /* the whole kernel, unless it is set to a part */
    /* SIZE_MAX, unless it is set to an input. A tile is then the derivative by that input of the
     * second point, and a diagonal by that of both. */
    size_t slope_column;
    const bf_simd_loops *simd;
    double *tiles;
    double *points; /* room for two, for callbacks */
    /* The pairs in hand. */
    bf_matrix a;
    bf_matrix b;
    bf_pairing pairing;
    size_t rows; /* padded */
    size_t size; /* of a tile */
    bf_derivative_sink sink;
    void *context;
} bf_evaluator;

bf_status bf_evaluator_new(const bf_kernel *kernel, const double *values, bf_arena *arena,
                           bf_evaluator *evaluator, bf_error *error);

/* K(a, b) for at most BF_TILE_ROWS by BF_TILE_COLUMNS points, valid until the next call. */
bf_matrix bf_kernel_tile(bf_evaluator *evaluator, bf_matrix a, bf_matrix b);

/* The same within each of BF_PAD interleaved sets. b has at most BF_TILE_ROWS points in all. */
bf_matrix bf_kernel_lanes(bf_evaluator *evaluator, bf_matrix a, bf_matrix b);

/* The derivatives of either tile, or of the diagonal of K(a, a). */
void bf_kernel_tile_derivatives(bf_evaluator *evaluator, bf_matrix a, bf_matrix b,
                                bf_pairing pairing, bf_derivative_sink sink, void *context);

/* K(a, b) and the diagonal of K(a, a), for any number of points. */
void bf_kernel_fill(bf_evaluator *evaluator, bf_matrix a, bf_matrix b, bf_matrix out);
void bf_kernel_diagonal(bf_evaluator *evaluator, bf_matrix a, double *out);

/* With a slope column: the diagonal's derivative by one of the two points. */
void bf_kernel_diagonal_slope(bf_evaluator *evaluator, bf_matrix a, double *out);

#endif
