#include "kernel/types.h"

static const bf_kernel_type *const TYPES[] = {
    &BF_SE_TYPE,       &BF_MATERN12_TYPE, &BF_MATERN32_TYPE, &BF_MATERN52_TYPE, &BF_RQ_TYPE,
    &BF_PERIODIC_TYPE, &BF_COSINE_TYPE,   &BF_LINEAR_TYPE,   &BF_FEATURES_TYPE, &BF_CONSTANT_TYPE,
    &BF_CATEGORY_TYPE, &BF_CHANGE_TYPE,   &BF_BROWNIAN_TYPE};

const bf_kernel_type *bf_kernel_type_at(size_t index) {
    return index < BF_LENGTH(TYPES) ? TYPES[index] : NULL;
}

const bf_kernel_type *bf_matern_type(double order) {
    for (size_t i = 0; order > 0 && i < BF_LENGTH(TYPES); i++) {
        if (TYPES[i]->traits.matern_order == order) {
            return TYPES[i];
        }
    }
    return NULL;
}

const char *bf_node_name(const bf_kernel_node *node) {
    if (node->callback != NULL) {
        return node->callback->name;
    }
    return node->type != NULL ? node->type->name : "";
}

bf_kernel_traits bf_node_traits(const bf_kernel_node *node) {
    return node->type != NULL ? node->type->traits : (bf_kernel_traits){0};
}

bool bf_node_is_cycle(const bf_kernel_node *node) {
    return bf_node_traits(node).models == BF_KERNEL_CYCLE;
}

bool bf_node_is_stationary(const bf_kernel_node *node) {
    return bf_node_traits(node).models == BF_KERNEL_STATIONARY;
}

bool bf_node_is_wandering(const bf_kernel_node *node) {
    return bf_node_traits(node).models == BF_KERNEL_WANDERING;
}

bool bf_node_is_linear(const bf_kernel_node *node) {
    return bf_node_traits(node).models == BF_KERNEL_LINEAR;
}

bool bf_node_is_category(const bf_kernel_node *node) {
    return bf_node_traits(node).models == BF_KERNEL_CATEGORY;
}

bool bf_node_is_change(const bf_kernel_node *node) {
    return bf_node_traits(node).models == BF_KERNEL_CHANGE;
}

bf_slot bf_leaf_slot(const bf_kernel_node *leaf, bf_parameter_kind kind) {
    for (size_t s = 0; s < leaf->slot_count; s++) {
        if (bf_leaf_slot_spec(leaf, s).kind == kind) {
            return leaf->slots[s];
        }
    }
    return (bf_slot){0};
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
