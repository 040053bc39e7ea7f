/* The evidence of a system with levels set apart, by one QR decomposition for each value.
 *
 * Its derivatives need only the traces of G and G^2, where G = I - C, and C is the posterior
 * covariance of the scaled normals. C is a diagonal matrix, of each level's share that the prior
 * keeps, plus F F^T, where F has a column for each normal of the other terms. */
#include "linear/scale_evidence.h"

#include "linalg/orthogonal.h"

#include <math.h>

typedef struct {
    const bf_linear_system *system;
    const bf_weight_prior *prior;
    double target_scale;
    bf_matrix reduced; /* [A t] */
    bf_matrix work;
    double *qr_work;
    bf_matrix square;
    /* At the latest value. */
    double noise;
    double signal;
    bf_matrix lower; /* [U q; 0 r]^T, as in bf_linear_solve */
} evaluator;

static size_t first_level_row(const evaluator *e) {
    return e->system->factor.columns;
}

static bf_level_share share_at(const evaluator *e, size_t level) {
    bf_weight_prior prior = *e->prior;
    prior.level_sd *= e->signal;
    return bf_level_share_of(e->system, &prior, e->noise, level);
}

/* Puts the levels' weighted rows in the work, and then the other rows and the prior's. */
static void stack_rows(const evaluator *e) {
    size_t levels = e->system->apart.levels;
    size_t others = first_level_row(e);
    size_t rank = bf_prior_rank(e->prior);
    double *weights = bf_at(e->work, 0, rank);
    bf_matrix_zero(e->work);
    for (size_t level = 0; level < levels; level++) {
        weights[level] = sqrt(share_at(e, level).of_prior);
    }
    for (size_t j = 0; j <= rank; j++) {
        double scale = j >= e->prior->first_scaled && j < rank ? e->signal : 1;
        for (size_t level = 0; level < levels; level++) {
            *bf_at(e->work, level, j) =
                scale * weights[level] * *bf_at(e->reduced, others + level, j);
        }
        bf_simd()->add_scaled(others, scale, bf_at(e->reduced, 0, j), bf_at(e->work, levels, j));
        *bf_at(e->work, levels + others + j, j) = j < rank ? e->noise : 0;
    }
}

static double log_evidence(void *state, double noise, double signal) {
    evaluator *e = state;
    size_t rank = bf_prior_rank(e->prior);
    e->noise = noise;
    e->signal = signal;
    stack_rows(e);
    bf_qr(e->work, e->qr_work);
    bf_matrix_zero(e->lower);
    double value = -e->system->statistics->target.count * log(noise / e->target_scale);
    for (size_t j = 0; j <= rank; j++) {
        for (size_t i = j; i <= rank; i++) {
            *bf_at(e->lower, i, j) = *bf_at(e->work, j, i);
        }
        double pivot = fabs(*bf_at(e->lower, j, j)) / noise;
        value -= j < rank ? log(pivot) : pivot * pivot / 2;
    }
    for (size_t level = 0; level < e->system->apart.levels; level++) {
        value += 0.5 * log(share_at(e, level).of_prior);
    }
    return value;
}

/* Makes the work [F m], where m is the posterior mean. Its rows are the levels' normals, and then
 * the others. */
static bf_matrix find_posterior(const evaluator *e) {
    size_t levels = e->system->apart.levels;
    size_t rank = bf_prior_rank(e->prior);
    bf_matrix posterior = bf_rows_of(e->work, 0, levels + rank);
    bf_matrix_zero(posterior);
    for (size_t level = 0; level < levels; level++) {
        bf_level_share share = share_at(e, level);
        double gain = sqrt(share.of_rows * share.of_prior) / e->noise;
        for (size_t j = 0; j <= rank; j++) {
            double scale = j == rank ? 1 : j < e->prior->first_scaled ? -1 : -e->signal;
            *bf_at(posterior, level, j) =
                gain * scale * *bf_at(e->reduced, first_level_row(e) + level, j);
        }
    }
    bf_matrix_copy(e->lower, e->square);
    for (size_t j = 0; j < rank; j++) {
        *bf_at(posterior, levels + j, j) = 1;
        *bf_at(e->square, rank, j) *= -1;
    }
    *bf_at(e->square, rank, rank) = 1;
    bf_solve_right(1, e->square, BF_TRANSPOSED, posterior);
    for (size_t j = 0; j < rank; j++) {
        for (size_t i = 0; i < posterior.rows; i++) {
            *bf_at(posterior, i, j) *= e->noise;
        }
    }
    return posterior;
}

static double sum_of_squares(bf_matrix matrix) {
    double sum = 0;
    for (size_t j = 0; j < matrix.columns; j++) {
        sum += bf_simd()->dot(matrix.rows, bf_at(matrix, 0, j), bf_at(matrix, 0, j));
    }
    return sum;
}

static bf_scale_derivatives derivatives(void *state) {
    const evaluator *e = state;
    size_t levels = e->system->apart.levels;
    size_t rank = bf_prior_rank(e->prior);
    size_t fixed = e->prior->first_scaled;
    bf_matrix posterior = find_posterior(e);
    bf_matrix root = bf_columns(posterior, 0, rank);
    /* The slope by a normal's log sd is its expected square, less 1. */
    double fixed_slope = sum_of_squares(bf_rows_of(posterior, levels, fixed)) - (double)fixed;
    bf_matrix_zero(bf_rows_of(posterior, levels, fixed));

    bf_matrix square = bf_part(e->square, 0, 0, rank, rank);
    bf_multiply(1, root, BF_TRANSPOSED, root, BF_PLAIN, 0, square);
    double trace = (double)(rank - fixed) - sum_of_squares(root);
    double square_trace = (double)(rank - fixed) + sum_of_squares(square) -
                          2 * sum_of_squares(bf_rows_of(root, levels, rank));
    for (size_t level = 0; level < levels; level++) {
        double share = share_at(e, level).of_rows;
        trace += share;
        square_trace += share * (share - 2 * sum_of_squares(bf_rows_of(root, level, 1)));
    }
    double rows = e->system->statistics->target.count;
    double signal_slope = sum_of_squares(bf_columns(posterior, rank, 1)) - trace;
    /* Scaling every sd scales the covariance, so all the slopes have a known sum. */
    double all_slopes = pow(*bf_at(e->lower, rank, rank) / e->noise, 2) - rows;
    double effective_terms = 2 * trace - square_trace;
    double shared = 2 * (trace - square_trace);
    return (bf_scale_derivatives){
        {all_slopes - signal_slope - fixed_slope, signal_slope},
        {{2 * (rows - (double)fixed - effective_terms), shared}, {shared, 2 * square_trace}},
        effective_terms};
}

bf_status bf_evidence_with_levels(const bf_linear_system *system, const bf_weight_prior *prior,
                                  double target_scale, bf_arena *arena, bf_scale_evidence *evidence,
                                  bf_error *error) {
    size_t width = prior->map.columns;
    evaluator *e = NULL;
    BF_TRY(BF_NEW(arena, e, 1, error));
    *e = (evaluator){.system = system, .prior = prior, .target_scale = target_scale};
    BF_TRY(bf_linear_reduce_to_doubles(system, prior, arena, &e->reduced, error));
    BF_TRY(bf_matrix_new(e->reduced.rows + width, width, arena, &e->work, error));
    BF_TRY(BF_NEW(arena, e->qr_work, BF_QR_WORK * width, error));
    BF_TRY(bf_matrix_new(width, width, arena, &e->square, error));
    BF_TRY(bf_matrix_new(width, width, arena, &e->lower, error));
    double other_squares = pow(*bf_at(e->reduced, first_level_row(e) - 1, width - 1), 2);
    *evidence = (bf_scale_evidence){log_evidence, derivatives, e, true, other_squares, 1e-10};
    return BF_OK;
}
