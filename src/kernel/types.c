#include "kernel/types.h"

#define STATIONARY(word, shape, count)                                                             \
    {                                                                                              \
        .name = (word), .profile = (shape), .slot_count = (count),                                 \
        .slots = {{"length", BF_PARAMETER_LENGTH}, {"alpha", BF_PARAMETER_ALPHA}},                 \
        .fill = bf_fill_stationary, .differentiate = bf_differentiate_stationary,                  \
        .slope = (shape) != BF_PROFILE_MATERN12 ? bf_slope_stationary : NULL                       \
    }

static const bf_kernel_type TYPES[] = {
    STATIONARY("se", BF_PROFILE_SE, 1),
    STATIONARY("matern12", BF_PROFILE_MATERN12, 1),
    STATIONARY("matern32", BF_PROFILE_MATERN32, 1),
    STATIONARY("matern52", BF_PROFILE_MATERN52, 1),
    STATIONARY("rq", BF_PROFILE_RQ, 2),
    {.name = "periodic",
     .slot_count = 2,
     .slots = {{"period", BF_PARAMETER_PERIOD}, {"length", BF_PARAMETER_SMOOTHNESS}},
     .fill = bf_fill_periodic,
     .differentiate = bf_differentiate_periodic,
     .slope = bf_slope_periodic},
    {.name = "cosine",
     .slot_count = 1,
     .slots = {{"period", BF_PARAMETER_PERIOD}},
     .fill = bf_fill_cosine,
     .differentiate = bf_differentiate_cosine,
     .slope = bf_slope_cosine},
    {.name = "linear",
     .slot_count = 2,
     .slots = {{"center", BF_PARAMETER_CENTER}, {"length", BF_PARAMETER_UNIT}},
     .fill = bf_fill_linear,
     .differentiate = bf_differentiate_linear,
     .slope = bf_slope_linear},
    {.name = "features",
     .operands = BF_TAKES_BASIS,
     .fill = bf_fill_features,
     .slope = bf_slope_features},
    {.name = "constant", .operands = BF_TAKES_NOTHING, .fill = bf_fill_constant},
    {.name = "category",
     .operands = BF_TAKES_CATEGORIES,
     .slot_count = 1,
     .slots = {{"correlation", BF_PARAMETER_CORRELATION}},
     .fill = bf_fill_category,
     .differentiate = bf_differentiate_category},
    {.name = "change",
     .operands = BF_TAKES_KERNELS,
     .slot_count = 2,
     .slots = {{"at", BF_PARAMETER_PLACE}, {"width", BF_PARAMETER_WIDTH}},
     .fill = bf_fill_change,
     .differentiate = bf_differentiate_change,
     .slope = bf_slope_change},
};

const bf_kernel_type BF_CALLBACK_TYPE = {.name = "callback", .fill = bf_fill_callback};

const bf_kernel_type *bf_kernel_type_at(size_t index) {
    return index < BF_LENGTH(TYPES) ? &TYPES[index] : NULL;
}

const char *bf_node_name(const bf_kernel_node *node) {
    return node->type != NULL ? node->type->name : "";
}

static bool first_slot_is(const bf_kernel_node *node, bf_parameter_kind kind) {
    return node->type != NULL && node->type->slot_count > 0 && node->type->slots[0].kind == kind;
}

bool bf_node_is_cycle(const bf_kernel_node *node) {
    return first_slot_is(node, BF_PARAMETER_PERIOD);
}

bool bf_node_is_stationary(const bf_kernel_node *node) {
    return first_slot_is(node, BF_PARAMETER_LENGTH);
}

bool bf_node_is_linear(const bf_kernel_node *node) {
    return first_slot_is(node, BF_PARAMETER_CENTER);
}

bool bf_node_is_change(const bf_kernel_node *node) {
    return first_slot_is(node, BF_PARAMETER_PLACE);
}

const bf_kernel_node *bf_node_find(const bf_kernel_node *node,
                                   bool (*test)(const bf_kernel_node *)) {
    const bf_kernel_node *found = test(node) ? node : NULL;
    for (const bf_kernel_node *child = node->first; child != NULL && found == NULL;
         child = child->next) {
        found = bf_node_find(child, test);
    }
    return found;
}
