/* Turns the steps' lifts into what predictions add to the mean. */
#include "fit/monotone/holding.h"

#include "predict/rises.h"

static bf_status copy_matrix(bf_matrix source, bf_arena *arena, bf_matrix *copy, bf_error *error) {
    BF_TRY(bf_matrix_new(source.rows, source.columns, arena, copy, error));
    bf_matrix_copy(source, *copy);
    bf_pad_points(*copy);
    return BF_OK;
}

/* The weights' normals move by `shift`. The solver's dual carries that into the kernel's part. */
static bf_status lift_node(const bf_member *node, bf_monotone *shared, bf_arena *scratch,
                           bf_arena *arena, bf_error *error) {
    const bf_weights *weights = &node->posterior.weights;
    bf_monotone *held = node->monotone;
    bf_rises rises;
    bf_matrix shift;
    bf_matrix means;
    BF_TRY(bf_find_rises(node, held->ends, scratch, &rises, error));
    size_t rank = rises.loadings.rows;
    BF_TRY(bf_matrix_new(rank, 1, scratch, &shift, error));
    bf_multiply(1, rises.loadings, BF_PLAIN, held->lifts, BF_PLAIN, 0, shift);
    BF_TRY(bf_weights_means(weights, scratch, &means, error));
    bf_multiply(1, bf_rows_of(weights->centered, 0, rank), BF_TRANSPOSED, shift, BF_PLAIN, 1,
                bf_columns(means, BF_CENTERED_MEANS, 1));
    bf_multiply(1, bf_rows_of(weights->plain, 0, rank), BF_TRANSPOSED, shift, BF_PLAIN, 1,
                bf_columns(means, BF_PLAIN_MEANS, 1));
    BF_TRY(bf_weights_with_means(weights, means, arena, &held->weights, error));
    if (!bf_member_has_kernel(node)) {
        return BF_OK;
    }
    if (shared->centers.rows == 0) {
        BF_TRY(copy_matrix(rises.centers, arena, &shared->centers, error));
    }
    held->centers = shared->centers;
    BF_TRY(bf_matrix_new(held->centers.rows, 1, arena, &held->dual, error));
    bf_multiply(1, rises.cross, BF_PLAIN, held->lifts, BF_PLAIN, 0, held->dual);
    bf_multiply(1, bf_columns(rises.dual, 0, rank), BF_PLAIN, shift, BF_PLAIN, 1,
                bf_rows_of(held->dual, 0, rises.dual.rows));
    return BF_OK;
}

bf_status bf_keep_lifts(const bf_holding *h, bf_arena *arena, bf_monotone *kept) {
    bf_error *error = h->call->error;
    bf_monotone shared = {.signs = h->signs, .tilts = h->tilts};
    BF_TRY(bf_matrix_new(h->ends.inputs.rows, h->ends.inputs.columns, arena, &shared.ends, error));
    BF_TRY(bf_matrix_new(bf_step_count(h), 1, arena, &shared.lifts, error));
    shared.ends.rows = shared.lifts.rows = 0;
    for (size_t step = 0; step < h->settled; step++) {
        if (h->lifts[step] > 0) {
            bf_matrix_copy(bf_rows_of(h->ends.inputs, 2 * step, 2),
                           bf_rows_of(shared.ends, shared.ends.rows, 2));
            shared.ends.rows += 2;
            shared.lifts.data[shared.lifts.rows++] = h->lifts[step];
        }
    }
    bf_pad_points(shared.ends);
    *kept = shared;
    return BF_OK;
}

bf_status bf_install_lifts(const bf_holding *h, const bf_monotone *kept, bf_arena *arena) {
    bf_error *error = h->call->error;
    bf_monotone shared = *kept;
    BF_TRY(copy_matrix(kept->ends, arena, &shared.ends, error));
    BF_TRY(copy_matrix(kept->lifts, arena, &shared.lifts, error));
    for (size_t k = 0; k < bf_posterior_count(h->member); k++) {
        bf_member *node = bf_posterior_at(h->member, k);
        BF_TRY(BF_COPY(arena, node->monotone, &shared, 1, error));
        node->monotone->weights = node->posterior.weights;
        bf_arena scratch = {0};
        bf_status status =
            shared.lifts.rows > 0 ? lift_node(node, &shared, &scratch, arena, error) : BF_OK;
        bf_arena_free(&scratch);
        BF_TRY(status);
    }
    return BF_OK;
}
