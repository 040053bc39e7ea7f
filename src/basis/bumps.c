/* rbf: radial bumps exp(-sum ((x - center) / bandwidth)^2). */
#include "basis/builder.h"

#include <math.h>

typedef struct {
    const bf_basis_call *call;
    size_t count;
    double *centers; /* a row per bump */
    double *bandwidth;
} bumps;

/* One number per column. A single bandwidth serves for all. */
static bf_status read_point(bf_basis_builder *builder, const bf_expr *node, const char *key,
                            const bf_basis_call *call, bool is_bandwidth, double *point) {
    size_t dimensions = call->count;
    bool is_list = node->kind == BF_EXPR_LIST;
    if (is_list ? bf_expr_child_count(node) != dimensions : dimensions > 1 && !is_bandwidth) {
        return BF_EXPR_FAIL(node, builder->error, "%s needs a list of %zu, one for each column",
                            key, dimensions);
    }
    const bf_expr *item = is_list ? node->first : node;
    for (size_t d = 0; d < dimensions; d++) {
        bf_measure measure =
            bf_measure_along(builder->basis->inputs, call->columns + (is_list ? d : 0),
                             is_list ? 1 : dimensions, !is_bandwidth);
        BF_TRY(bf_expr_value(item, key, is_bandwidth, measure, &point[d], builder->error));
        item = is_list ? item->next : item;
    }
    return BF_OK;
}

/* The digits of `index` in `base`, mirrored about the point: a sequence that fills [0, 1). */
static double mirrored_digits(size_t index, size_t base) {
    double fraction = 0;
    double place = 1;
    for (; index > 0; index /= base) {
        place /= (double)base;
        fraction += place * (double)(index % base);
    }
    return fraction;
}

static size_t next_prime(size_t number) {
    size_t divisor = 0;
    do {
        number++;
        divisor = 2;
        while (number % divisor != 0) {
            divisor++;
        }
    } while (divisor != number);
    return number;
}

/* A grid from edge to edge where the count allows one, and else Hammersley's points. */
static void spread_centers(const bf_extent *extents, bumps *b) {
    size_t dimensions = b->call->count;
    double side = round(pow((double)b->count, 1 / (double)dimensions));
    bool is_grid = pow(side, (double)dimensions) == (double)b->count;
    size_t base = 1;
    for (size_t d = 0; d < dimensions; d++) {
        base = d == 0 ? base : next_prime(base);
        bf_extent extent = extents[b->call->columns[d]];
        for (size_t i = 0; i < b->count; i++) {
            double digit = fmod(floor((double)i / pow(side, (double)(dimensions - 1 - d))), side);
            double fraction = side > 1 ? digit / (side - 1) : 0.5;
            if (!is_grid) {
                fraction = (d == 0 ? (double)i / (double)b->count : mirrored_digits(i, base)) +
                           0.5 / (double)b->count;
            }
            b->centers[i * dimensions + d] =
                fraction == 1
                    ? extent.range.high
                    : extent.range.low + fraction * (extent.range.high - extent.range.low);
        }
    }
}

static bf_status read_centers(bf_basis_builder *builder, bumps *b) {
    const bf_expr *call = b->call->node;
    const bf_expr *argument = bf_call_argument(call, "centers");
    size_t dimensions = b->call->count;
    if (argument == NULL) {
        return BF_EXPR_FAIL(call, builder->error, "rbf needs centers=, a number or a list");
    }
    if (argument->kind == BF_EXPR_LIST) {
        b->count = bf_expr_child_count(argument);
    } else {
        BF_TRY(bf_expr_count(argument, "centers", BF_MOST_TERMS, &b->count, builder->error));
    }
    BF_TRY(BF_NEW(builder->arena, b->centers, b->count * dimensions, builder->error));
    if (argument->kind != BF_EXPR_LIST) {
        if (builder->hints.extents == NULL) {
            return BF_EXPR_FAIL(argument, builder->error,
                                "the data's range is not known, so list the centers");
        }
        spread_centers(builder->hints.extents, b);
        return BF_OK;
    }
    double *center = b->centers;
    for (const bf_expr *item = argument->first; item != NULL; item = item->next) {
        BF_TRY(read_point(builder, item, "a center", b->call, false, center));
        center += dimensions;
    }
    return BF_OK;
}

static bf_status read_bandwidth(bf_basis_builder *builder, bumps *b) {
    const bf_expr *argument = bf_call_argument(b->call->node, "bandwidth");
    size_t dimensions = b->call->count;
    BF_TRY(BF_NEW(builder->arena, b->bandwidth, dimensions, builder->error));
    if (argument != NULL) {
        return read_point(builder, argument, "bandwidth", b->call, true, b->bandwidth);
    }
    if (builder->hints.bandwidths == NULL || builder->hints.extents == NULL) {
        return BF_EXPR_FAIL(b->call->node, builder->error,
                            "rbf needs bandwidth= here, since it cannot be learnt");
    }
    double multiple = exp(*builder->hints.bandwidths++);
    double gaps = fmax(1, pow((double)b->count, 1 / (double)dimensions) - 1);
    for (size_t d = 0; d < dimensions; d++) {
        bf_extent extent = builder->hints.extents[b->call->columns[d]];
        double span = extent.range.high > extent.range.low ? extent.range.high - extent.range.low
                                                           : bf_moments_scale(extent.moments, true);
        b->bandwidth[d] = multiple * span / gaps;
    }
    return BF_OK;
}

/* Whether an earlier bump has the same center, and so the same short name. */
static bool has_bump_here(const bf_basis *basis, const bf_factor *bump) {
    bool found = false;
    for (size_t f = 0; f < basis->factor_count; f++) {
        found |= bf_factors_share_place(&basis->factors[f], bump);
    }
    return found;
}

static bf_status add_bump(bf_basis_builder *builder, const bumps *b, size_t i, bf_terms *terms) {
    const bf_basis_call *call = b->call;
    const bf_inputs *inputs = builder->basis->inputs;
    bf_factor factor = {.kind = BF_FACTOR_BUMP,
                        .dimensions = call->count,
                        .columns = call->columns,
                        .center = b->centers + i * call->count,
                        .bandwidth = b->bandwidth,
                        .family = builder->families};
    bf_text name = {.arena = builder->arena};
    for (size_t d = 0; d < call->count; d++) {
        /* Enough digits to tell neighbours apart. */
        double needed = 3 + log10(1 + fabs(factor.center[d]) / factor.bandwidth[d]);
        bf_text_add(&name, "%s%s=", d == 0 ? "rbf(" : ", ", inputs->items[call->columns[d]].name);
        bf_expr_add_point(&name, inputs, &call->columns[d], 1, &factor.center[d], true,
                          (int)fmin(fmax(needed, 6), 17));
    }
    if (has_bump_here(builder->basis, &factor)) {
        bf_text_add(&name, ", bandwidth=");
        bf_expr_add_point(&name, inputs, call->columns, call->count, factor.bandwidth, false, 6);
    }
    bf_text_add(&name, ")");
    bf_term term;
    BF_TRY(bf_term_of_factor(builder, factor, &name, &term));
    return bf_terms_add(builder, call->node, terms, &term);
}

bf_status bf_expand_bumps(bf_basis_builder *builder, const bf_basis_call *call, bf_terms *terms) {
    bumps b = {.call = call};
    BF_TRY(read_centers(builder, &b));
    BF_TRY(read_bandwidth(builder, &b));
    builder->families++;
    bf_text_add(&builder->text, ", centers=[");
    for (size_t i = 0; i < b.count; i++) {
        BF_TRY(add_bump(builder, &b, i, terms));
        bf_text_add(&builder->text, "%s", i == 0 ? "" : ", ");
        bf_expr_add_point(&builder->text, builder->basis->inputs, call->columns, call->count,
                          b.centers + i * call->count, true, BF_EXACT_DIGITS);
    }
    bf_text_add(&builder->text, "], bandwidth=");
    bf_expr_add_point(&builder->text, builder->basis->inputs, call->columns, call->count,
                      b.bandwidth, false, BF_EXACT_DIGITS);
    return BF_OK;
}
