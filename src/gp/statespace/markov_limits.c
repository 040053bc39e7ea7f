/* Which kernels have a Markov form, and how large it is. */
#include "gp/statespace/markov_leaves.h"

#include <math.h>

size_t bf_matern_orders(const bf_kernel_node *leaf) {
    double order = bf_node_traits(leaf).matern_order;
    return order > 0 && order < 3 ? (size_t)(order + 0.5) : 0;
}

static bool runs_along_time(const bf_kernel_node *node) {
    return bf_node_is_stationary(node) || bf_node_is_wandering(node);
}

size_t bf_markov_time(const bf_kernel *kernel) {
    const bf_kernel_node *leaf = bf_node_find(kernel->root, runs_along_time);
    return leaf != NULL ? leaf->columns[0] : 0;
}

/* The ratios of successive Bessel functions come from Miller's backward recurrence. */
size_t bf_harmonic_shares(double length, double shares[BF_MOST_HARMONICS + 2]) {
    double z = 1 / (length * length);
    double ratio = 0;
    double total = 1;
    for (size_t j = 4 * (size_t)BF_MOST_HARMONICS; j > 0; j--) {
        ratio = 1 / (2 * (double)j / z + ratio);
        shares[bf_min(j, BF_MOST_HARMONICS + 1)] = ratio;
        total = 1 + ratio * total;
    }
    shares[0] = 1 / (2 * total - 1);
    for (size_t j = 1; j <= BF_MOST_HARMONICS + 1; j++) {
        shares[j] *= shares[j - 1];
    }
    double rest = 1 - shares[0];
    size_t count = 0;
    while (count < BF_MOST_HARMONICS && !(rest <= BF_HARMONIC_TOLERANCE)) {
        rest -= 2 * shares[++count];
    }
    return rest <= BF_HARMONIC_TOLERANCE ? count : SIZE_MAX;
}

/* Of a node multiplied out. */
typedef struct {
    double features;
    double states;
    size_t orders;
    size_t atoms;
    bool wanders;
    bool is_tangled; /* a factor that wanders meets another that has a polynomial */
} extent;

static double features_along(const bf_kernel *kernel, const bf_kernel_node *leaf, size_t d,
                             const double *values) {
    if (bf_node_is_category(leaf)) {
        return 1 + (double)kernel->inputs->items[leaf->columns[d]].levels.count;
    }
    if (!bf_node_traits(leaf).has_harmonics) {
        return 2;
    }
    double shares[BF_MOST_HARMONICS + 2];
    size_t index = bf_leaf_index(leaf, BF_PARAMETER_PERIODIC_LENGTH, d);
    double length = values != NULL ? values[index] : kernel->parameters[index].value;
    size_t harmonics = bf_harmonic_shares(isnan(length) ? 2 : length, shares);
    return harmonics == SIZE_MAX ? INFINITY : 1 + 2 * (double)harmonics;
}

static extent extent_of_leaf(const bf_kernel *kernel, const bf_kernel_node *leaf,
                             const double *values) {
    size_t orders = bf_matern_orders(leaf) + bf_node_traits(leaf).wandering_order;
    if (orders > 0) {
        return (extent){1, (double)orders, orders, 0, bf_node_is_wandering(leaf), false};
    }
    if (bf_node_is_linear(leaf)) {
        return (extent){(double)leaf->column_count, (double)leaf->column_count, 1, 1, false, false};
    }
    double features = 1;
    for (size_t d = 0; d < leaf->column_count; d++) {
        features *= features_along(kernel, leaf, d, values);
    }
    return (extent){features, features, 1, leaf->column_count, false, false};
}

static extent extent_of_sum(extent a, extent b) {
    return (extent){a.features + b.features,  a.states + b.states,    bf_max(a.orders, b.orders),
                    bf_max(a.atoms, b.atoms), a.wanders || b.wanders, a.is_tangled || b.is_tangled};
}

static extent extent_of_product(extent a, extent b) {
    bool tangles = (a.wanders && (b.wanders || b.orders > 1)) || (b.wanders && a.orders > 1);
    return (extent){
        a.features * b.features, a.states * b.features + a.features * (b.states - b.features),
        a.orders + b.orders - 1, a.atoms + b.atoms,
        a.wanders || b.wanders,  a.is_tangled || b.is_tangled || tangles};
}

static extent extent_of(const bf_kernel *kernel, const bf_kernel_node *node, const double *values) {
    if (node->kind == BF_EXPR_CALL) {
        return extent_of_leaf(kernel, node, values);
    }
    extent a = extent_of(kernel, node->first, values);
    for (const bf_kernel_node *child = node->first->next; child != NULL; child = child->next) {
        extent b = extent_of(kernel, child, values);
        a = node->kind == BF_EXPR_SUM ? extent_of_sum(a, b) : extent_of_product(a, b);
    }
    return a;
}

double bf_markov_size(const bf_kernel *kernel, const double *values) {
    return extent_of(kernel, kernel->root, values).states;
}

/* NULL if the leaf has a Markov form. */
static const char *fault_of(const bf_kernel *kernel, const bf_kernel_node *leaf) {
    if (bf_matern_orders(leaf) > 0 || bf_node_is_wandering(leaf)) {
        bool is_on_time = leaf->column_count == 1 && leaf->columns[0] == bf_markov_time(kernel);
        return is_on_time ? NULL : "since all its Materns must be of one and the same input";
    }
    for (size_t d = 0; bf_node_is_category(leaf) && d < leaf->column_count; d++) {
        if (kernel->inputs->items[leaf->columns[d]].type != BF_COLUMN_CATEGORY) {
            return "since it is of a column of numbers";
        }
    }
    bool is_known = bf_node_is_cycle(leaf) || bf_node_is_linear(leaf) ||
                    bf_node_is_category(leaf) || bf_node_traits(leaf).models == BF_KERNEL_CONSTANT;
    return is_known ? NULL : "which has no state-space form";
}

static bool refuses_leaf(const bf_kernel *kernel, const bf_kernel_node *node, bf_text *reason) {
    const char *fault = node->kind == BF_EXPR_CALL ? fault_of(kernel, node) : NULL;
    if (fault != NULL) {
        bf_text_add(reason, "the term %s, %s", node->source->name, fault);
        return true;
    }
    bool found = false;
    for (const bf_kernel_node *child = node->first; child != NULL && !found; child = child->next) {
        found = refuses_leaf(kernel, child, reason);
    }
    return found;
}

bool bf_markov_refuses(const bf_kernel *kernel, const double *values, bf_text *reason) {
    if (refuses_leaf(kernel, kernel->root, reason)) {
        return true;
    }
    double states = 0;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        extent own = extent_of(kernel, term, values);
        states += own.states;
        bool is_deep = own.orders > BF_MOST_ORDERS || own.atoms > BF_MOST_ATOMS || own.is_tangled;
        if (is_deep || !(states <= BF_MOST_STATES)) {
            bf_text_add(reason, "the term ");
            bf_kernel_print_node(
                &(bf_kernel_printer){.kernel = kernel, .style = BF_PRINT_SHAPE, .text = reason},
                term, " + ");
            bf_text_add(reason, ", %s",
                        is_deep ? "which has too many factors"
                                : "whose harmonics or levels need too large a state");
            return true;
        }
    }
    return false;
}
