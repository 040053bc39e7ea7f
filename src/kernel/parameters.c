#include "kernel/parameters.h"

#include <math.h>
#include <string.h>

bf_measure bf_parameter_measure(const bf_kernel *kernel, const bf_parameter *parameter) {
    bf_parameter_kind kind = parameter->kind;
    if (kind == BF_PARAMETER_SD || kind == BF_PARAMETER_ALPHA || kind == BF_PARAMETER_TILT ||
        kind == BF_PARAMETER_PERIODIC_LENGTH || kind == BF_PARAMETER_CORRELATION ||
        parameter->is_in_km) {
        return BF_MEASURE_NUMBER;
    }
    bool is_shared = parameter->column == SIZE_MAX;
    return bf_measure_along(kernel->inputs,
                            is_shared ? parameter->leaf->columns : &parameter->column,
                            is_shared ? parameter->leaf->column_count : 1, bf_is_position(kind));
}

/* An sd or a correlation may be fixed at 0, but its log cannot be optimised from there. A bound of
 * a correlation may be 0 or 1. */
static bf_status read_number(const bf_kernel *kernel, const bf_expr *node, bf_parameter *parameter,
                             double *value, bf_error *error) {
    bool is_correlation = parameter->kind == BF_PARAMETER_CORRELATION;
    bool is_bound = value != &parameter->value;
    bool may_be_zero =
        (is_correlation && is_bound) ||
        (!parameter->is_free && (is_correlation || parameter->kind == BF_PARAMETER_SD));
    bool is_positive = !bf_is_position(parameter->kind) &&
                       !(may_be_zero && node->kind == BF_EXPR_NUMBER && node->number == 0);
    BF_TRY(bf_expr_value(node, parameter->key, is_positive, bf_parameter_measure(kernel, parameter),
                         value, error));
    if (is_correlation && (is_bound ? *value > 1 : *value >= 1)) {
        return BF_EXPR_FAIL(node, error, "a correlation must be less than 1");
    }
    return BF_OK;
}

static bf_status read_bounded(const bf_kernel *kernel, const bf_expr *call, bf_parameter *parameter,
                              bf_error *error) {
    const bf_expr *low = call->first->next;
    BF_TRY(read_number(kernel, call->first, parameter, &parameter->value, error));
    BF_TRY(read_number(kernel, low, parameter, &parameter->low, error));
    BF_TRY(read_number(kernel, low->next, parameter, &parameter->high, error));
    if (parameter->low > parameter->value || parameter->value > parameter->high) {
        return BF_EXPR_FAIL(call, error, "bounded(start, low, high) needs low <= start <= high");
    }
    return BF_OK;
}

static bf_status read_value(const bf_kernel *kernel, const bf_expr *node, bf_parameter *parameter,
                            bf_error *error) {
    if (node->kind != BF_EXPR_CALL) {
        return read_number(kernel, node, parameter, &parameter->value, error);
    }
    static const char *const NO_KEYS[] = {NULL};
    BF_TRY(bf_call_check_keys(node, NO_KEYS, error));
    if (!parameter->is_free) {
        return BF_EXPR_FAIL(node, error, "'=' fixes %s at a number; to estimate it, write %s~",
                            parameter->key, parameter->key);
    }
    size_t count = bf_expr_child_count(node);
    if (strcmp(node->name, "bounded") == 0 && count == 3) {
        return read_bounded(kernel, node, parameter, error);
    }
    if (strcmp(node->name, "lognormal") == 0 && count == 2 && !bf_is_position(parameter->kind) &&
        parameter->kind != BF_PARAMETER_CORRELATION) {
        BF_TRY(read_number(kernel, node->first, parameter, &parameter->value, error));
        return bf_expr_value(node->first->next, "log_sd", true, BF_MEASURE_NUMBER,
                             &parameter->log_sd, error);
    }
    return BF_EXPR_FAIL(node, error,
                        "expected a number, bounded(start, low, high) or, for a positive "
                        "parameter, lognormal(median, log_sd)");
}

/* A center, an origin and a linear length are not estimated unless asked: they standardise the
 * column. */
static bf_status fill_from_data(const bf_extent *extents, bf_parameter *parameter,
                                bf_error *error) {
    const bf_kernel_node *leaf = parameter->leaf;
    if (extents == NULL) {
        return BF_EXPR_FAIL(leaf->source, error, "%s needs %s= where there are no rows",
                            bf_node_name(leaf), parameter->key);
    }
    parameter->is_free = false;
    if (parameter->kind == BF_PARAMETER_CENTER) {
        parameter->value = extents[parameter->column].moments.mean;
    } else if (parameter->kind == BF_PARAMETER_ORIGIN) {
        parameter->value = extents[parameter->column].range.low;
    } else {
        parameter->value = bf_parameter_scale(parameter, extents);
    }
    return BF_OK;
}

double bf_parameter_scale(const bf_parameter *parameter, const bf_extent *extents) {
    if (parameter->column != SIZE_MAX) {
        return bf_moments_scale(extents[parameter->column].moments, false);
    }
    const bf_kernel_node *leaf = parameter->leaf;
    double norm = 0;
    for (size_t d = 0; d < leaf->column_count; d++) {
        norm = hypot(norm, bf_moments_scale(extents[leaf->columns[d]].moments, false));
    }
    return norm / sqrt((double)leaf->column_count);
}

static size_t count_axes(const bf_kernel_node *leaf) {
    return leaf->column_count - (leaf->geometry == BF_GEOMETRY_SPHERE);
}

/* How many values the parameter has: one, or one per axis. Two columns have one tilt, and three
 * have a tilt about each. */
static bf_status count_values(const bf_parameter *parameter, const bf_expr *argument, size_t *count,
                              bf_error *error) {
    const bf_kernel_node *leaf = parameter->leaf;
    bool is_isotropic = false;
    BF_TRY(bf_call_flag(leaf->source, "isotropic", &is_isotropic, error));
    bool is_list = argument != NULL && argument->kind == BF_EXPR_LIST;
    bool is_single = parameter->kind == BF_PARAMETER_SD || parameter->kind == BF_PARAMETER_ALPHA ||
                     (is_isotropic && parameter->kind != BF_PARAMETER_CENTER) ||
                     (argument != NULL && !argument->is_start && !is_list);
    if (parameter->kind == BF_PARAMETER_TILT) {
        is_single = leaf->column_count == 2;
    }
    *count = is_single ? 1 : count_axes(leaf);
    const char *each = leaf->geometry == BF_GEOMETRY_SPHERE
                           ? "values, one for the sphere and one for each other column,"
                           : "values, one for each column,";
    if (is_list && bf_expr_child_count(argument) != *count) {
        return BF_EXPR_FAIL(argument, error, "%s takes %zu %s here, not %zu", parameter->key,
                            *count, *count == 1 ? "value" : each, bf_expr_child_count(argument));
    }
    return BF_OK;
}

/* Notes which columns a parameter serves, as the k-th of a slot. */
static void assign_columns(bf_parameter *parameter, bf_slot slot, size_t k) {
    const bf_kernel_node *leaf = parameter->leaf;
    size_t served = 0;
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (slot.count == 1 || bf_leaf_axis(leaf, d) == k) {
            parameter->column = served++ == 0 ? leaf->columns[d] : SIZE_MAX;
            parameter->is_in_km |=
                parameter->kind == BF_PARAMETER_LENGTH && bf_is_on_sphere(leaf, d);
        }
    }
}

static bf_status read_slot(bf_kernel *kernel, bf_parameter blank, const bf_extent *extents,
                           bf_slot *slot, bf_arena *arena, bf_error *error) {
    const bf_kernel_node *leaf = blank.leaf;
    const bf_expr *argument = bf_call_argument(leaf->source, blank.key);
    slot->first = kernel->parameter_count;
    BF_TRY(count_values(&blank, argument, &slot->count, error));
    bool is_list = argument != NULL && argument->kind == BF_EXPR_LIST;
    const bf_expr *item = is_list ? argument->first : argument;
    for (size_t d = 0; d < slot->count; d++) {
        bf_parameter parameter = blank;
        assign_columns(&parameter, *slot, d);
        parameter.is_free = argument == NULL || argument->is_start;
        if (item != NULL) {
            BF_TRY(read_value(kernel, item, &parameter, error));
            item = is_list ? item->next : item;
        } else if (blank.kind == BF_PARAMETER_CENTER || blank.kind == BF_PARAMETER_ORIGIN ||
                   blank.kind == BF_PARAMETER_LINEAR_LENGTH) {
            BF_TRY(fill_from_data(extents, &parameter, error));
        }
        BF_TRY(BF_MAKE_ROOM(arena, kernel->parameters, kernel->parameter_count, error));
        kernel->parameters[kernel->parameter_count++] = parameter;
    }
    return BF_OK;
}

/* Fails on a named argument that the leaf's type does not have. */
static bf_status check_keys(const bf_kernel_node *leaf, bf_arena *arena, bf_error *error) {
    const char **keys = NULL;
    BF_TRY(BF_NEW(arena, keys, leaf->slot_count + 4, error));
    size_t count = 0;
    for (; bf_slot_spec_at(leaf->type, count).key != NULL; count++) {
        keys[count] = bf_slot_spec_at(leaf->type, count).key;
    }
    if (bf_node_is_wandering(leaf)) {
        keys[count++] = "order";
    } else if (leaf->slot_count > 1 && leaf->type->operands != BF_TAKES_KERNELS) {
        keys[count++] = "isotropic";
    }
    if (bf_node_is_stationary(leaf)) {
        keys[count++] = "rotate";
        keys[count] = "tilt";
    }
    return bf_call_check_keys(leaf->source, keys, error);
}

bf_status bf_leaf_read_parameters(bf_kernel *kernel, bf_kernel_node *leaf, const bf_extent *extents,
                                  bf_arena *arena, bf_error *error) {
    while (bf_slot_spec_at(leaf->type, leaf->slot_count).key != NULL) {
        leaf->slot_count++;
    }
    leaf->slot_count += leaf->geometry == BF_GEOMETRY_ROTATED;
    BF_TRY(BF_NEW(arena, leaf->slots, leaf->slot_count, error));
    BF_TRY(check_keys(leaf, arena, error));
    for (size_t s = 0; s < leaf->slot_count; s++) {
        bf_slot_spec spec = bf_leaf_slot_spec(leaf, s);
        bf_parameter blank = {.kind = spec.kind,
                              .key = spec.key,
                              .leaf = leaf,
                              .column = SIZE_MAX,
                              .value = NAN,
                              .low = NAN,
                              .high = NAN,
                              .log_sd = NAN};
        BF_TRY(read_slot(kernel, blank, extents, &leaf->slots[s], arena, error));
    }
    return BF_OK;
}

bf_status bf_kernel_given_values(const bf_kernel *kernel, bf_arena *arena, double **values,
                                 bf_error *error) {
    BF_TRY(BF_NEW(arena, *values, kernel->parameter_count, error));
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        (*values)[p] = kernel->parameters[p].value;
    }
    return BF_OK;
}

bf_status bf_kernel_fixed_values(const bf_kernel *kernel, const char *reason, bf_arena *arena,
                                 double **values, bf_error *error) {
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_parameter *parameter = &kernel->parameters[p];
        if (parameter->is_free) {
            return BF_EXPR_FAIL(parameter->leaf->source, error,
                                "%s, so every value must be fixed: give %s=", reason,
                                parameter->key);
        }
    }
    return bf_kernel_given_values(kernel, arena, values, error);
}
