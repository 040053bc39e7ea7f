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

/* What a parameter means. That decides its unit, its default prior and its starts. */
typedef enum {
    BF_PARAMETER_SD,
    BF_PARAMETER_LENGTH, /* over which a stationary kernel decays */
    BF_PARAMETER_ALPHA,  /* one positive number without a unit, for all the columns */
    BF_PARAMETER_PERIOD,
    BF_PARAMETER_PERIODIC_LENGTH, /* within a cycle, so it has no unit */
    BF_PARAMETER_CENTER,          /* where a line is 0 */
    BF_PARAMETER_ORIGIN,          /* where wandering starts; never estimated */
    BF_PARAMETER_PLACE,           /* of a change */
    BF_PARAMETER_WIDTH,           /* of a change */
    BF_PARAMETER_LINEAR_LENGTH,   /* over which a line rises, or a level wanders, by its sd */
    BF_PARAMETER_CORRELATION,     /* in [0, 1) */
    BF_PARAMETER_TILT             /* of rotated axes, without a unit; see rotation.c */
} bf_parameter_kind;

/* Tells whether such a parameter is a position, along a column or of a leaf's axes. It may then be
 * negative, and is estimated as it is and not by its log. */
static inline bool bf_is_position(bf_parameter_kind kind) {
    return kind == BF_PARAMETER_CENTER || kind == BF_PARAMETER_ORIGIN ||
           kind == BF_PARAMETER_PLACE || kind == BF_PARAMETER_TILT;
}

/* What a type of leaf models. Each class promises the parameters that it names. */
typedef enum {
    BF_KERNEL_OTHER,      /* nothing is known but its values, as of a caller's function */
    BF_KERNEL_STATIONARY, /* variation that decays with distance: a length */
    BF_KERNEL_WANDERING,  /* variation that never returns: an origin and a linear length */
    BF_KERNEL_CYCLE,      /* a period */
    BF_KERNEL_LINEAR,     /* a straight line: a center and a linear length */
    BF_KERNEL_FEATURES,   /* a weighted sum of the terms of a basis */
    BF_KERNEL_CONSTANT,
    BF_KERNEL_CATEGORY, /* an effect for each level: a correlation */
    BF_KERNEL_CHANGE    /* one kernel that gives way to another: a place and a width */
} bf_kernel_class;

/* All that code outside this folder may ask of a type of leaf. */
typedef struct {
    bf_kernel_class models;
    /* The order nu of a Matern, which is infinite for se. 0 for any other kernel. */
    double matern_order;
    bool has_harmonics; /* a cycle of any shape, which has a periodic length; else a sine wave */
    size_t wandering_order; /* 1 for a level that wanders, and 2 for a slope; else 0 */
} bf_kernel_traits;

/* How a stationary leaf measures distance. Every other leaf is plain. */
typedef enum {
    BF_GEOMETRY_PLAIN,
    BF_GEOMETRY_SPHERE, /* two of its columns are a place, and share one length in km */
    BF_GEOMETRY_ROTATED /* its axes need not follow its columns */
} bf_geometry;

enum {
    BF_MOST_ROTATED_COLUMNS = 3
};

#define BF_EARTH_RADIUS 6371.0                          /* the mean, in km */
#define BF_KM_PER_DEGREE (BF_EARTH_RADIUS * M_PI / 180) /* of latitude */
#define BF_POLE 90.0                                    /* its latitude */

typedef struct bf_kernel_type bf_kernel_type;
typedef struct bf_kernel_node bf_kernel_node;

typedef struct {
    bf_parameter_kind kind;
    const char *key;
    const bf_kernel_node *leaf;
    size_t column; /* SIZE_MAX if it serves several of the leaf's columns */
    bool is_in_km; /* a length that serves a sphere */
    bool is_free;
    /* As the expression gave them, else NaN. */
    double value;
    double low;
    double high;
    double log_sd; /* of a log-normal prior whose median is `value` */
} bf_parameter;

/* The run of the kernel's parameters that one argument of a leaf, such as `length`, sets. */
typedef struct {
    size_t first;
    size_t count; /* 1, or one per axis */
} bf_slot;

struct bf_kernel_node {
    bf_expr_kind kind;     /* a sum, a product, or a call for a leaf */
    bf_kernel_node *first; /* child; of the leaves, only a change has children */
    bf_kernel_node *next;
    /* The rest is for leaves. */
    const bf_kernel_type *type;
    const bf_expr *source;
    size_t *columns;
    size_t column_count;
    bf_geometry geometry;
    size_t longitude; /* of a sphere, among the columns; its latitude is next */
    bf_slot *slots;   /* the sd, then the type's own parameters, then any tilts */
    size_t slot_count;
    size_t summand; /* which term of the outermost sum it is in */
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

/* Adds the columns that the expression names, or takes by default, to `mentions`. */
bf_status bf_kernel_mention_columns(const bf_expr *expr, bf_arena *arena, bf_mentions *mentions,
                                    bf_error *error);

/* Tells whether any part of the expression is a kernel over categories. */
bool bf_kernel_has_category(const bf_expr *expr);

/* Multiplies each term of the outermost sum that takes all the inputs by the kernel `category`,
 * since it can take no categories itself. */
bf_status bf_kernel_add_categories(bf_expr *expr, bf_arena *arena, bf_error *error);

/* Builds the kernel that the expression describes. The expression and the inputs must outlive it.
 */
bf_status bf_kernel_build(const bf_expr *expr, const bf_inputs *inputs, bf_kernel_hints hints,
                          bf_arena *arena, bf_kernel *kernel, bf_error *error);

/* Copies the values and starts that the expression gives, with NaN for the rest. */
bf_status bf_kernel_given_values(const bf_kernel *kernel, bf_arena *arena, double **values,
                                 bf_error *error);

/* Does the same, but fails, saying `reason`, unless the expression fixes every value. */
bf_status bf_kernel_fixed_values(const bf_kernel *kernel, const char *reason, bf_arena *arena,
                                 double **values, bf_error *error);

/* Tells whether the parameter is written as a number, a duration or a date. */
bf_measure bf_parameter_measure(const bf_kernel *kernel, const bf_parameter *parameter);

/* Returns the sd of the parameter's column, or the root mean square over those that share it. */
double bf_parameter_scale(const bf_parameter *parameter, const bf_extent *extents);

/* Writes the expression with every value filled in. `plus` joins the terms of the outermost sum. */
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
    const bf_kernel_node *replaced; /* if not NULL, this node is written as `replacement` */
    const char *replacement;
} bf_kernel_printer;

/* Writes a part of the kernel. If that is a sum, `plus` joins its terms. */
void bf_kernel_print_node(const bf_kernel_printer *p, const bf_kernel_node *node, const char *plus);

/* Returns a term of the outermost sum. */
const bf_kernel_node *bf_kernel_summand(const bf_kernel *kernel, size_t index);

/* Returns the name that a leaf has in expressions, or "" for a sum or a product. It is for showing:
 * decisions go by the traits. */
const char *bf_node_name(const bf_kernel_node *node);

/* Returns the traits of a leaf's type, which for a sum or a product are all 0. */
bf_kernel_traits bf_node_traits(const bf_kernel_node *node);

/* Each tells whether the node is a leaf of that class. */
bool bf_node_is_cycle(const bf_kernel_node *node);
bool bf_node_is_stationary(const bf_kernel_node *node);
bool bf_node_is_wandering(const bf_kernel_node *node);
bool bf_node_is_linear(const bf_kernel_node *node);
bool bf_node_is_category(const bf_kernel_node *node);
bool bf_node_is_change(const bf_kernel_node *node);

static inline bool bf_node_is_rotated(const bf_kernel_node *node) {
    return node->geometry == BF_GEOMETRY_ROTATED;
}

static inline bool bf_node_has_sphere(const bf_kernel_node *node) {
    return node->geometry == BF_GEOMETRY_SPHERE;
}

/* Returns the type of the Matern of that order, or NULL if there is none. */
const bf_kernel_type *bf_matern_type(double order);

/* Returns the leaf's parameters of that kind. Their count is 0 if it has none. */
bf_slot bf_leaf_slot(const bf_kernel_node *leaf, bf_parameter_kind kind);

/* Tells whether the leaf's d-th column is the longitude or the latitude of a sphere. */
static inline bool bf_is_on_sphere(const bf_kernel_node *leaf, size_t d) {
    return leaf->geometry == BF_GEOMETRY_SPHERE &&
           (d == leaf->longitude || d == leaf->longitude + 1);
}

/* Returns the axis of the leaf's d-th column. Each column is one, but a sphere's two share theirs.
 */
static inline size_t bf_leaf_axis(const bf_kernel_node *leaf, size_t d) {
    return d - (leaf->geometry == BF_GEOMETRY_SPHERE && d > leaf->longitude);
}

/* These return the index, among the kernel's parameters, of the one that serves an axis, and of the
 * one that serves the leaf's d-th column. */
static inline size_t bf_slot_index(bf_slot slot, size_t axis) {
    return slot.first + (slot.count > 1 ? axis : 0);
}

static inline size_t bf_leaf_index(const bf_kernel_node *leaf, bf_parameter_kind kind, size_t d) {
    return bf_slot_index(bf_leaf_slot(leaf, kind), bf_leaf_axis(leaf, d));
}

/* r^2 is the sum over i of (axes[i] . delta)^2, for the differences along a leaf's columns. */
typedef struct {
    double axes[BF_MOST_ROTATED_COLUMNS][BF_MOST_ROTATED_COLUMNS];
} bf_rotation;

/* Returns the axes of a rotated leaf. */
bf_rotation bf_leaf_rotation(const bf_kernel_node *leaf, const double *values);

/* Returns the sd in km, along one direction, of the points' places on a leaf's sphere. */
double bf_sphere_scale(const bf_kernel_node *leaf, bf_matrix points);

/* Returns the node, or the first one within it, that passes the test; NULL if none does. */
const bf_kernel_node *bf_node_find(const bf_kernel_node *node,
                                   bool (*test)(const bf_kernel_node *));

static inline bool bf_node_has(const bf_kernel_node *node, bool (*test)(const bf_kernel_node *)) {
    return bf_node_find(node, test) != NULL;
}

/* Tells whether anything within the node depends on the input. */
bool bf_node_has_column(const bf_kernel_node *node, size_t column);

/* Returns the first form of an own input that the node reads, from the index `first` on: the input
 * itself, or a transform of it. SIZE_MAX if there is none. */
size_t bf_node_form_of(const bf_kernel_node *node, const bf_inputs *inputs, size_t source,
                       size_t first);

/* Returns a leaf that has no derivative by the input, or NULL if there is none. */
const bf_kernel_node *bf_kernel_rough_leaf(const bf_kernel *kernel, size_t column);

/* Fails where a row is outside the domain of a `features` basis or a sphere. */
bf_status bf_kernel_check_domain(const bf_kernel *kernel, const bf_block *block, bf_error *error);

/* Fails if a callback's matrix on the points is not a covariance. */
bf_status bf_kernel_check_callbacks(const bf_kernel *kernel, bf_matrix points, bf_error *error);

bool bf_kernel_has_callback(const bf_kernel *kernel);

/* ---- Evaluation. Points are padded, and parts of them start at multiples of BF_PAD. ---- */

/* Receives the derivative of a tile by the log of a free parameter (by a position itself, and by
 * the logit of a correlation). One parameter's derivative may come in several parts, to be summed.
 */
typedef void (*bf_derivative_sink)(void *context, size_t parameter, const double *tile);

/* The scratch space with which one thread evaluates a kernel. */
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
    /* The points whose pairs make up the current tile. */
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

/* Computes K(a, b) for at most BF_TILE_ROWS by BF_TILE_COLUMNS points, valid until the next call.
 */
bf_matrix bf_kernel_tile(bf_evaluator *evaluator, bf_matrix a, bf_matrix b);

/* Computes K(a, b) within each of BF_PAD interleaved sets. b has at most BF_TILE_ROWS points in
 * all. */
bf_matrix bf_kernel_lanes(bf_evaluator *evaluator, bf_matrix a, bf_matrix b);

/* Sends the sink the derivatives of either kind of tile, or of the diagonal of K(a, a). */
void bf_kernel_tile_derivatives(bf_evaluator *evaluator, bf_matrix a, bf_matrix b,
                                bf_pairing pairing, bf_derivative_sink sink, void *context);

/* These write K(a, b) and the diagonal of K(a, a), for any number of points. */
void bf_kernel_fill(bf_evaluator *evaluator, bf_matrix a, bf_matrix b, bf_matrix out);
void bf_kernel_diagonal(bf_evaluator *evaluator, bf_matrix a, double *out);

/* Writes the diagonal's derivative by the slope column of one of the two points. */
void bf_kernel_diagonal_slope(bf_evaluator *evaluator, bf_matrix a, double *out);

#endif
