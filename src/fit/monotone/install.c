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

bf_status bf_copy_lifted_steps(const bf_holding *h, bf_arena *arena, bf_lifted_steps *steps) {
    bf_error *error = h->call->error;
    size_t kept = 0;
    BF_TRY(bf_matrix_new(2 * h->settled, h->ends.inputs.columns, arena, &steps->ends, error));
    BF_TRY(bf_matrix_new(h->settled, h->lifts.columns, arena, &steps->lifts, error));
    for (size_t step = 0; step < h->settled; step++) {
        if (bf_is_lifted(h, step)) {
            bf_matrix_copy(bf_rows_of(h->ends.inputs, 2 * step, 2),
                           bf_rows_of(steps->ends, 2 * kept, 2));
            bf_matrix_copy(bf_rows_of(h->lifts, step, 1), bf_rows_of(steps->lifts, kept++, 1));
        }
    }
    steps->ends.rows = 2 * kept;
    steps->lifts.rows = kept;
    return BF_OK;
}

bf_status bf_install_steps(const bf_holding *h, bf_lifted_steps steps, bf_arena *arena) {
    bf_error *error = h->call->error;
    bf_monotone shared = {.signs = h->signs, .tilts = h->tilts};
    BF_TRY(copy_matrix(steps.ends, arena, &shared.ends, error));
    for (size_t k = 0; k < bf_posterior_count(h->member); k++) {
        bf_member *node = bf_posterior_at(h->member, k);
        BF_TRY(BF_COPY(arena, node->monotone, &shared, 1, error));
        BF_TRY(copy_matrix(bf_columns(steps.lifts, k, 1), arena, &node->monotone->lifts, error));
        node->monotone->weights = node->posterior.weights;
        bf_arena scratch = {0};
        bf_status status =
            steps.ends.rows > 0 ? lift_node(node, &shared, &scratch, arena, error) : BF_OK;
        bf_arena_free(&scratch);
        BF_TRY(status);
    }
    return BF_OK;
}
