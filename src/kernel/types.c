#include "kernel/types.h"

#define STATIONARY(word, shape, count)                                                             \
    {                                                                                              \
        .name = (word), .profile = (shape), .slot_count = (count),                                 \
        .slots = {{"length", BF_PARAMETER_LENGTH}, {"alpha", BF_PARAMETER_ALPHA}},                 \
        .fill = bf_fill_stationary, .differentiate = bf_differentiate_stationary                   \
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
     .differentiate = bf_differentiate_periodic},
    {.name = "cosine",
     .slot_count = 1,
     .slots = {{"period", BF_PARAMETER_PERIOD}},
     .fill = bf_fill_cosine,
     .differentiate = bf_differentiate_cosine},
    {.name = "linear",
     .slot_count = 2,
     .slots = {{"center", BF_PARAMETER_CENTER}, {"length", BF_PARAMETER_UNIT}},
     .fill = bf_fill_linear,
     .differentiate = bf_differentiate_linear},
    {.name = "features", .operands = BF_TAKES_BASIS, .fill = bf_fill_features},
    {.name = "constant", .operands = BF_TAKES_NOTHING, .fill = bf_fill_constant},
    {.name = "category",
     .operands = BF_TAKES_CATEGORIES,
     .slot_count = 1,
     .slots = {{"correlation", BF_PARAMETER_CORRELATION}},
     .fill = bf_fill_category,
     .differentiate = bf_differentiate_category},
};

const bf_kernel_type BF_CALLBACK_TYPE = {.name = "callback", .fill = bf_fill_callback};

const bf_kernel_type *bf_kernel_type_at(size_t index) {
    return index < BF_LENGTH(TYPES) ? &TYPES[index] : NULL;
}
