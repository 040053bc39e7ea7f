/* category: sd^2 times, for each column, 1 within a level and the correlation between levels. */
#include "kernel/types.h"

enum {
    CORRELATION = 1
};

static void fill_category(const bf_evaluator *e, const bf_kernel_node *leaf, double *scratch,
                          double *out) {
    (void)scratch;
    bf_tile_set(e, bf_leaf_variance(e, leaf), out);
    for (size_t d = 0; d < leaf->column_count; d++) {
        bf_span span = bf_leaf_span(e, leaf, d);
        e->simd->weigh_matches(&span, 1, bf_leaf_value(e, leaf, CORRELATION, d), out, out);
    }
}

/* Between levels, the derivative by logit c is 1 - c times the value. */
static void differentiate_category(const bf_evaluator *e, const bf_kernel_node *leaf,
                                   const double *factor, double *scratch, double *out) {
    fill_category(e, leaf, scratch, out);
    bf_tile_weigh(e, factor, out);
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (bf_leaf_is_free(e, leaf, CORRELATION, d)) {
            bf_span span = bf_leaf_span(e, leaf, d);
            e->simd->weigh_matches(&span, 0, 1 - bf_leaf_value(e, leaf, CORRELATION, d), out,
                                   scratch);
            bf_leaf_emit(e, leaf, CORRELATION, d, scratch);
        }
    }
}

const bf_kernel_type BF_CATEGORY_TYPE = {
    .name = "category",
    .traits = {.models = BF_KERNEL_CATEGORY},
    .operands = BF_TAKES_CATEGORIES,
    BF_SLOTS({"correlation", BF_PARAMETER_CORRELATION}),
    .fill = fill_category,
    .differentiate = differentiate_category,
};
