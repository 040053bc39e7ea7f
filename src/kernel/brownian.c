/* brownian: with u = (x - origin) / length, and 0 <= u <= u',
 *   order 1, a level that wanders: sd^2 u;
 *   order 2, a slope that wanders: sd^2 u^2 (3 u' - u) / 2.
 * Both have the variance sd^2 one length from the origin. The two sides of that are independent. */
#include "kernel/types.h"

#include <math.h>

enum {
    ORIGIN = 1,
    LENGTH = 2
};

/* The u of each first and each second point of a tile. */
typedef struct {
    double a[BF_TILE_ROWS];
    double b[BF_TILE_ROWS];
} ages;

static void find_ages(const bf_evaluator *e, const bf_kernel_node *leaf, ages *u) {
    bf_span span = bf_leaf_span(e, leaf, 0);
    double origin = bf_leaf_value(e, leaf, ORIGIN, 0);
    double rate = 1 / bf_leaf_value(e, leaf, LENGTH, 0);
    for (size_t i = 0; i < span.rows; i++) {
        u->a[i] = (span.a[i] - origin) * rate;
    }
    for (size_t j = 0; j < (bf_is_diagonal(e) ? span.rows : e->b.rows); j++) {
        u->b[j] = (span.b[j] - origin) * rate;
    }
}

/* Returns the distance from the origin that two points have in common. */
static inline double shared_age(double a, double b) {
    double lesser = fabs(a) < fabs(b) ? fabs(a) : fabs(b);
    return a * b > 0 ? lesser : 0;
}

static inline double value_of(bool is_level, double a, double b) {
    double shared = shared_age(a, b);
    return is_level ? shared : shared * shared * (1.5 * (fabs(a) + fabs(b)) - 2 * shared);
}

static void fill_brownian(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                          double *out) {
    (void)scratch;
    double variance = bf_leaf_variance(e, leaf);
    bool is_level = leaf->type->traits.wandering_order == 1;
    size_t rows = e->rows;
    bf_pairing pairing = e->pairing;
    ages u = {0};
    find_ages(e, leaf, &u);
    for (size_t j = 0; j < bf_tile_columns(e); j++, out += rows) {
        for (size_t i = 0; i < rows; i++) {
            out[i] = variance * value_of(is_level, u.a[i], u.b[bf_partner(pairing, i, j)]);
        }
    }
}

static void slope_brownian(const bf_evaluator *e, const bf_kernel_node *leaf, size_t column,
                           double *scratch, bf_jet out) {
    (void)column;
    double rate = 1 / bf_leaf_value(e, leaf, LENGTH, 0);
    double scale = 3 * bf_leaf_variance(e, leaf) * rate;
    ages u = {0};
    find_ages(e, leaf, &u);
    fill_brownian(e, leaf, scratch, out.value);
    for (size_t k = 0; k < e->size; k++) {
        double a = u.a[k % e->rows];
        double shared = shared_age(a, u.b[bf_partner(e->pairing, k % e->rows, k / e->rows)]);
        out.slope[k] = copysign(scale * shared * (fabs(a) - shared / 2), a);
        out.mixed[k] = scale * rate * shared;
    }
}

const bf_kernel_type BF_BROWNIAN_TYPE = {
    .name = "brownian",
    .traits = {.models = BF_KERNEL_WANDERING, .wandering_order = 1},
    BF_SLOTS({"origin", BF_PARAMETER_ORIGIN}, {"length", BF_PARAMETER_LINEAR_LENGTH}),
    .fill = fill_brownian,
};

static const bf_kernel_type SECOND_ORDER_TYPE = {
    .name = "brownian",
    .traits = {.models = BF_KERNEL_WANDERING, .wandering_order = 2},
    BF_SLOTS({"origin", BF_PARAMETER_ORIGIN}, {"length", BF_PARAMETER_LINEAR_LENGTH}),
    .fill = fill_brownian,
    .slope = slope_brownian,
};

bf_status bf_leaf_read_order(bf_kernel_node *leaf, bf_error *error) {
    const bf_expr *argument = bf_call_argument(leaf->source, "order");
    size_t order = 1;
    if (leaf->column_count != 1) {
        return BF_EXPR_FAIL(leaf->source, error, "brownian takes one column, as in brownian(t)");
    }
    for (const bf_expr *one = leaf->source->first; one != NULL; one = one->next) {
        if (one->is_start && one != bf_call_argument(leaf->source, "sd")) {
            return BF_EXPR_FAIL(one->key, error,
                                "brownian estimates only its sd; write %s=", one->key->name);
        }
    }
    if (argument != NULL) {
        BF_TRY(bf_expr_count(argument, "order", 2, &order, error));
    }
    leaf->type = order == 2 ? &SECOND_ORDER_TYPE : leaf->type;
    return BF_OK;
}
