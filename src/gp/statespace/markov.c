/* Multiplies a kernel out into features, and carries one parameter's derivative along. */
#include "gp/statespace/markov_leaves.h"

#include <math.h>
#include <string.h>

typedef struct {
    bf_feature *items;
    size_t count;
} feature_list;

typedef struct {
    const bf_kernel *kernel;
    const double *values;
    size_t varied;
    double unit;
    bf_arena *arena;
    bf_error *error;
} expansion;

static bf_tangent times(bf_tangent a, bf_tangent b) {
    return (bf_tangent){a.value * b.value, a.value * b.slope + a.slope * b.value};
}

static bf_tangent plus(bf_tangent a, bf_tangent b) {
    return (bf_tangent){a.value + b.value, a.slope + b.slope};
}

/* scale value^power, with its derivative by the log of the value. */
static bf_tangent power_of(const expansion *e, size_t parameter, double scale, double power) {
    double value = pow(e->values[parameter] / scale, power);
    return (bf_tangent){value, parameter == e->varied ? power * value : 0};
}

static bf_status append(const expansion *e, feature_list *list, bf_feature feature) {
    BF_TRY(BF_MAKE_ROOM(e->arena, list->items, list->count, e->error));
    list->items[list->count++] = feature;
    return BF_OK;
}

static bf_status append_constant(const expansion *e, feature_list *list, bf_tangent weight) {
    return append(e, list, (bf_feature){.polynomial = {weight}, .orders = 1});
}

static bf_status append_atom(const expansion *e, feature_list *list, bf_tangent weight,
                             bf_atom atom) {
    return append(
        e, list,
        (bf_feature){.polynomial = {weight}, .orders = 1, .atoms = {atom}, .atom_count = 1});
}

static bf_feature product_of(const bf_feature *a, const bf_feature *b) {
    bf_feature product = {.rate = plus(a->rate, b->rate),
                          .orders = a->orders + b->orders - 1,
                          .atom_count = a->atom_count + b->atom_count,
                          .wanderer = a->wanderer != NULL ? a->wanderer : b->wanderer};
    for (size_t i = 0; i < a->orders; i++) {
        for (size_t j = 0; j < b->orders; j++) {
            product.polynomial[i + j] =
                plus(product.polynomial[i + j], times(a->polynomial[i], b->polynomial[j]));
        }
    }
    memcpy(product.atoms, a->atoms, a->atom_count * sizeof(bf_atom));
    memcpy(product.atoms + a->atom_count, b->atoms, b->atom_count * sizeof(bf_atom));
    return product;
}

static bf_status multiply(const expansion *e, feature_list factor, feature_list *list) {
    feature_list product = {0};
    for (size_t i = 0; i < list->count; i++) {
        for (size_t j = 0; j < factor.count; j++) {
            BF_TRY(append(e, &product, product_of(&list->items[i], &factor.items[j])));
        }
    }
    *list = product;
    return BF_OK;
}

/* With s = rate gap, exp(-s) times 1, 1 + s, or 1 + s + s^2 / 3. */
static bf_status append_matern(const expansion *e, const bf_kernel_node *leaf, feature_list *list) {
    size_t orders = bf_matern_orders(leaf);
    bf_tangent rate = power_of(e, bf_leaf_index(leaf, BF_PARAMETER_LENGTH, 0),
                               e->unit * sqrt(2 * (double)orders - 1), -1);
    bf_tangent curve = times((bf_tangent){1.0 / 3, 0}, times(rate, rate));
    return append(
        e, list, (bf_feature){.rate = rate, .polynomial = {{1, 0}, rate, curve}, .orders = orders});
}

/* With u for the earlier point's age, u itself; or u^3 + 3/2 u^2 gap / length. */
static bf_status append_wanderer(const expansion *e, const bf_kernel_node *leaf,
                                 feature_list *list) {
    double length = e->values[bf_leaf_index(leaf, BF_PARAMETER_LINEAR_LENGTH, 0)];
    return append(e, list,
                  (bf_feature){.polynomial = {{1, 0}, {1.5 * e->unit / length, 0}},
                               .orders = bf_node_traits(leaf).wandering_order,
                               .wanderer = leaf});
}

/* cos(a - b) = cos a cos b + sin a sin b */
static bf_status append_waves(const expansion *e, const bf_kernel_node *leaf, size_t d,
                              size_t harmonic, bf_tangent weight, feature_list *list) {
    bf_atom wave = {BF_ATOM_COSINE, leaf->columns[d],
                    bf_clock_form(e->kernel->inputs, leaf->columns[d]),
                    bf_leaf_index(leaf, BF_PARAMETER_PERIOD, d), (double)harmonic};
    BF_TRY(append_atom(e, list, weight, wave));
    wave.kind = BF_ATOM_SINE;
    return append_atom(e, list, weight, wave);
}

/* dq_j/dz = (q_(j-1) + q_(j+1)) / 2 - q_j */
static bf_status append_harmonics(const expansion *e, const bf_kernel_node *leaf, size_t d,
                                  feature_list *list) {
    double q[BF_MOST_HARMONICS + 2];
    size_t length = bf_leaf_index(leaf, BF_PARAMETER_PERIODIC_LENGTH, d);
    size_t harmonics = bf_harmonic_shares(e->values[length], q);
    double z_slope = power_of(e, length, 1, -2).slope;
    BF_TRY(append_constant(e, list, (bf_tangent){q[0], z_slope * (q[1] - q[0])}));
    for (size_t j = 1; j <= harmonics; j++) {
        bf_tangent weight = {2 * q[j], z_slope * (q[j - 1] + q[j + 1] - 2 * q[j])};
        BF_TRY(append_waves(e, leaf, d, j, weight, list));
    }
    return BF_OK;
}

static bf_status append_levels(const expansion *e, const bf_kernel_node *leaf, size_t d,
                               feature_list *list) {
    size_t parameter = bf_leaf_index(leaf, BF_PARAMETER_CORRELATION, d);
    double shared = e->values[parameter];
    double slope = parameter == e->varied ? shared * (1 - shared) : 0;
    BF_TRY(append_constant(e, list, (bf_tangent){shared, slope}));
    for (size_t k = 0; k < e->kernel->inputs->items[leaf->columns[d]].levels.count; k++) {
        BF_TRY(append_atom(
            e, list, (bf_tangent){1 - shared, -slope},
            (bf_atom){BF_ATOM_LEVEL, leaf->columns[d], leaf->columns[d], SIZE_MAX, (double)k}));
    }
    return BF_OK;
}

static bf_status append_column(const expansion *e, const bf_kernel_node *leaf, size_t d,
                               feature_list *list) {
    if (bf_node_is_stationary(leaf)) {
        return append_matern(e, leaf, list);
    }
    if (bf_node_is_wandering(leaf)) {
        return append_wanderer(e, leaf, list);
    }
    if (bf_node_is_linear(leaf)) {
        return append_atom(e, list,
                           power_of(e, bf_leaf_index(leaf, BF_PARAMETER_LINEAR_LENGTH, d), 1, -2),
                           (bf_atom){BF_ATOM_LINE, leaf->columns[d], leaf->columns[d],
                                     bf_leaf_index(leaf, BF_PARAMETER_CENTER, d), 0});
    }
    if (!bf_node_is_cycle(leaf)) {
        return append_levels(e, leaf, d, list);
    }
    return bf_node_traits(leaf).has_harmonics
               ? append_harmonics(e, leaf, d, list)
               : append_waves(e, leaf, d, 1, (bf_tangent){1, 0}, list);
}

/* linear is a sum over its columns, and every other leaf a product. */
static bf_status expand_leaf(const expansion *e, const bf_kernel_node *leaf, feature_list *list) {
    feature_list factor = {0};
    BF_TRY(append_constant(e, list, power_of(e, bf_leaf_index(leaf, BF_PARAMETER_SD, 0), 1, 2)));
    for (size_t d = 0; d < leaf->column_count; d++) {
        BF_TRY(append_column(e, leaf, d, &factor));
        if (!bf_node_is_linear(leaf) || d + 1 == leaf->column_count) {
            BF_TRY(multiply(e, factor, list));
            factor = (feature_list){0};
        }
    }
    return BF_OK;
}

/* The list starts empty. */
static bf_status expand(const expansion *e, const bf_kernel_node *node, feature_list *list) {
    if (node->kind == BF_EXPR_CALL) {
        return expand_leaf(e, node, list);
    }
    BF_TRY(expand(e, node->first, list));
    for (const bf_kernel_node *child = node->first->next; child != NULL; child = child->next) {
        feature_list own = {0};
        BF_TRY(expand(e, child, &own));
        if (node->kind == BF_EXPR_PRODUCT) {
            BF_TRY(multiply(e, own, list));
        }
        for (size_t i = 0; node->kind == BF_EXPR_SUM && i < own.count; i++) {
            BF_TRY(append(e, list, own.items[i]));
        }
    }
    return BF_OK;
}

/* The features of the highest order come first. */
static bf_status list_features(const expansion *e, feature_list *sorted) {
    feature_list all = {0};
    for (size_t k = 0; k < e->kernel->summands; k++) {
        feature_list own = {0};
        BF_TRY(expand(e, bf_kernel_summand(e->kernel, k), &own));
        for (size_t i = 0; i < own.count; i++) {
            own.items[i].summand = k;
            BF_TRY(append(e, &all, own.items[i]));
        }
    }
    for (size_t orders = BF_MOST_ORDERS; orders > 0; orders--) {
        for (size_t i = 0; i < all.count; i++) {
            if (all.items[i].orders == orders) {
                BF_TRY(append(e, sorted, all.items[i]));
            }
        }
    }
    return BF_OK;
}

/* A's powers of the gap are over their factorials, which the weights make up for. */
static bf_status lay_out(const expansion *e, bf_markov *form) {
    bf_chain *chain = &form->chain;
    double *numbers = NULL;
    BF_TRY(BF_NEW(e->arena, numbers, 4 * chain->height, e->error));
    BF_TRY(BF_NEW(e->arena, form->places, chain->size, e->error));
    double *rates = numbers;
    double *weights = numbers + chain->height;
    form->rate_slopes = numbers + 2 * chain->height;
    form->weight_slopes = numbers + 3 * chain->height;
    double factorial = 1;
    for (size_t j = 0, top = 0, index = 0; j < chain->orders; factorial *= (double)++j) {
        for (size_t w = 0; w < chain->widths[j]; w++) {
            const bf_feature *feature = &form->features[w];
            rates[w] = feature->rate.value;
            form->rate_slopes[w] = feature->rate.slope;
            weights[top + w] = factorial * feature->polynomial[j].value;
            form->weight_slopes[top + w] = factorial * feature->polynomial[j].slope;
            form->places[index++] = top + w;
        }
        top += bf_round_up(chain->widths[j], BF_PAD);
    }
    chain->rates = rates;
    chain->weights = weights;
    return BF_OK;
}

static double shortest_length(const bf_kernel *kernel, const double *values) {
    double shortest = INFINITY;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        shortest = fmin(shortest,
                        kernel->parameters[p].kind == BF_PARAMETER_LENGTH ? values[p] : INFINITY);
    }
    return isfinite(shortest) ? shortest : 1;
}

bf_status bf_markov_new(const bf_kernel *kernel, const double *values, size_t varied,
                        size_t targets, bf_arena *arena, bf_markov *form, bf_error *error) {
    expansion e = {kernel, values, varied, shortest_length(kernel, values), arena, error};
    feature_list list = {0};
    BF_TRY(list_features(&e, &list));
    *form = (bf_markov){.values = values,
                        .time = bf_markov_time(kernel),
                        .unit = e.unit,
                        .chain = {.targets = targets},
                        .features = list.items};
    bf_chain *chain = &form->chain;
    for (size_t w = 0; w < list.count; w++) {
        form->has_atoms |= list.items[w].atom_count > 0;
        form->wanders |= list.items[w].wanderer != NULL;
        chain->orders = bf_max(chain->orders, list.items[w].orders);
        for (size_t j = 0; j < list.items[w].orders; j++) {
            chain->widths[j]++;
        }
    }
    for (size_t j = 0; j < chain->orders; j++) {
        chain->size += chain->widths[j];
        chain->height += bf_round_up(chain->widths[j], BF_PAD);
    }
    return lay_out(&e, form);
}
