#include "assess/held_monotone.h"

#include "linalg/cholesky.h"

#include <math.h>

/* Of a rise's variance. Neighbouring steps are nearly the same. */
static const double RIDGE = 1e-7;

/* Of the variance without a row. Where the row leaves less than this, the shift is a ratio of
 * rounding errors. */
static const double LEAST_VARIANCE = 1e-4;

bf_status bf_free_posterior(const bf_member *member, bf_arena *arena, const bf_member **copy,
                            bf_error *error) {
    bf_member *made = NULL;
    BF_TRY(BF_COPY(arena, made, member, 1, error));
    if (member->node_count > 0) {
        BF_TRY(BF_COPY(arena, made->nodes, member->nodes, member->node_count, error));
    }
    for (size_t k = 0; k < bf_posterior_count(made); k++) {
        bf_posterior_at(made, k)->monotone = NULL;
    }
    *copy = made;
    return BF_OK;
}

static bf_status take_lifted_steps(const bf_monotone *held, bf_arena *arena, bf_matrix *ends,
                                   bf_matrix *lifts, bf_error *error) {
    BF_TRY(bf_matrix_new(held->ends.rows, held->ends.columns, arena, ends, error));
    BF_TRY(bf_matrix_new(held->lifts.rows, 1, arena, lifts, error));
    ends->rows = lifts->rows = 0;
    for (size_t j = 0; j < held->lifts.rows; j++) {
        if (held->lifts.data[j] > 0) {
            bf_matrix_copy(bf_rows_of(held->ends, 2 * j, 2), bf_rows_of(*ends, ends->rows, 2));
            ends->rows += 2;
            lifts->data[lifts->rows++] = held->lifts.data[j];
        }
    }
    bf_pad_points(*ends);
    return BF_OK;
}

bf_status bf_step_evidence_new(const bf_member *node, size_t capacity, bf_arena *arena,
                               bf_step_evidence *evidence, bf_error *error) {
    bf_matrix ends = {0};
    *evidence = (bf_step_evidence){0};
    if (node->monotone != NULL) {
        BF_TRY(take_lifted_steps(node->monotone, arena, &ends, &evidence->lifts, error));
    }
    size_t steps = evidence->lifts.rows;
    if (steps == 0) {
        return BF_OK;
    }
    BF_TRY(bf_find_rises(node, ends, arena, &evidence->rises, error));
    BF_TRY(bf_matrix_new(evidence->rises.centers.rows, capacity, arena, &evidence->kernel, error));
    BF_TRY(bf_matrix_new(steps, capacity, arena, &evidence->covariances, error));
    BF_TRY(BF_NEW(arena, evidence->shifts, capacity, error));
    evidence->root = evidence->rises.covariance;
    for (size_t j = 0; j < steps; j++) {
        *bf_at(evidence->root, j, j) *= 1 + RIDGE;
    }
    evidence->root.rows = bf_cholesky(evidence->root) ? steps : 0;
    return BF_OK;
}

/* It leaves the covariances whitened by the root. */
void bf_step_evidence_run(bf_step_evidence *evidence, bf_predictor *p, bf_matrix rows) {
    if (evidence->lifts.rows == 0) {
        return;
    }
    const bf_rises *rises = &evidence->rises;
    bf_matrix covariances = bf_columns(evidence->covariances, 0, rows.rows);
    bf_matrix_zero(covariances);
    for (size_t i = 0; i < rows.rows; i++) {
        bf_multiply(1 / p->widths[i], rises->loadings, BF_TRANSPOSED,
                    bf_part(p->loadings, 0, i, rises->loadings.rows, 1), BF_PLAIN, 1,
                    bf_columns(covariances, i, 1));
    }
    if (rises->centers.rows > 0) {
        bf_matrix kernel = bf_columns(evidence->kernel, 0, rows.rows);
        bf_kernel_fill(&p->evaluator, rises->centers, rows, kernel);
        bf_multiply(1, rises->cross, BF_TRANSPOSED, kernel, BF_PLAIN, 1, covariances);
    }
    bf_multiply(1, covariances, BF_TRANSPOSED, evidence->lifts, BF_PLAIN, 0,
                bf_matrix_of(evidence->shifts, rows.rows, 1));
    bf_solve_lower(evidence->root, BF_PLAIN, bf_rows_of(covariances, 0, evidence->root.rows));
}

/* Knowing the rises takes the belief with the row from (m, v) to (m + shift, v (1 - known)). The
 * ratio of those two normals is what they say, and it multiplies the belief without the row. */
double bf_left_out_shift(const bf_step_evidence *evidence, const bf_predictor *p, size_t i,
                         bf_belief without) {
    double variance = p->variance[i] / pow(p->widths[i], 2);
    if (evidence->lifts.rows == 0 || !(variance > LEAST_VARIANCE * without.variance) ||
        !(without.variance > 0)) {
        return 0;
    }
    const double *whitened = bf_at(evidence->covariances, 0, i);
    double known = fmin(1, bf_simd()->dot(evidence->root.rows, whitened, whitened) / variance);
    double kept = fmin(1, variance / without.variance);
    return (evidence->shifts[i] + known * (p->mean[i] - without.mean)) /
           (kept * (1 - known) + known);
}
