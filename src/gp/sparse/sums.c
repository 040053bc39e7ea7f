/* Sums rows, and solves from the sums. */
#include "gp/sparse/sparse.h"

#include "base/threads.h"
#include "common/memory.h"
#include "linalg/cholesky.h"
#include "linalg/semidefinite.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MOST_MISSED_ROWS = 2048
};

bf_status bf_projection_new(const bf_gp_problem *problem, bf_matrix inducing, size_t columns,
                            double rows, bf_arena *arena, bf_projection *projection,
                            bf_error *error) {
    size_t width = inducing.rows + columns;
    double work = rows * (double)width * (double)(100 + width);
    *projection = (bf_projection){
        .problem = problem, .inducing = inducing, .worker_count = (size_t)bf_threads_for(work)};
    BF_TRY(bf_require_memory((double)(projection->worker_count + 6) * pow((double)width, 2), error,
                             "a sparse GP of %zu inducing points", inducing.rows));
    BF_TRY(bf_matrix_new(inducing.rows, inducing.rows, arena, &projection->root, error));
    BF_TRY(BF_NEW(arena, projection->workers, projection->worker_count, error));
    for (size_t w = 0; w < projection->worker_count; w++) {
        bf_projector *p = &projection->workers[w];
        BF_TRY(bf_evaluator_new(problem->kernel, problem->values, arena, &p->evaluator, error));
        BF_TRY(bf_matrix_new(width, width, arena, &p->sums.gram, error));
        BF_TRY(bf_matrix_new(BF_SPARSE_ROWS, width, arena, &p->features, error));
        BF_TRY(BF_NEW(arena, p->priors, 4 * (size_t)BF_SPARSE_ROWS, error));
        p->missed = p->priors + BF_SPARSE_ROWS;
        p->noises = p->missed + BF_SPARSE_ROWS;
        p->counts = p->noises + BF_SPARSE_ROWS;
    }
    return BF_OK;
}

bool bf_inducing_root(bf_evaluator *evaluator, bf_matrix inducing, bf_matrix root) {
    bf_kernel_fill(evaluator, inducing, inducing, root);
    for (size_t j = 0; j < root.rows; j++) {
        *bf_at(root, j, j) =
            fmax(DBL_MIN, *bf_at(root, j, j) * (1 + bf_inducing_jitter(root.rows)));
    }
    return bf_cholesky(root);
}

bool bf_projection_start(bf_projection *projection) {
    for (size_t w = 0; w < projection->worker_count; w++) {
        bf_sparse_sums *sums = &projection->workers[w].sums;
        *sums = (bf_sparse_sums){.gram = sums->gram};
        bf_matrix_zero(sums->gram);
    }
    return bf_inducing_root(&projection->workers->evaluator, projection->inducing,
                            projection->root);
}

void bf_projector_load(const bf_projection *projection, bf_projector *p, bf_matrix points,
                       bf_matrix kernel) {
    p->features.rows = points.rows;
    bf_matrix own = bf_columns(p->features, 0, projection->inducing.rows);
    bf_kernel_fill(&p->evaluator, points, projection->inducing, own);
    bf_matrix_copy(bf_columns(own, 0, kernel.columns), kernel);
    bf_solve_right(1, projection->root, BF_TRANSPOSED, own);
    bf_kernel_diagonal(&p->evaluator, points, p->priors);
    double *restrict missed = memcpy(p->missed, p->priors, points.rows * sizeof(double));
    for (size_t j = 0; j < own.columns; j++) {
        const double *column = bf_at(own, 0, j);
        for (size_t i = 0; i < own.rows; i++) {
            missed[i] -= column[i] * column[i];
        }
    }
}

/* A row counts as missed if the inducing points miss over a quarter of its noise variance, and 50
 * times the usual share. Such rows are a rare level or a far cluster that the sample lacked. */
bf_status bf_missed_rows_new(size_t inputs, double usual, bf_arena *arena,
                             bf_missed_rows *missed_rows, bf_error *error) {
    *missed_rows = (bf_missed_rows){.threshold = fmax(0.25, 50 * usual)};
    BF_TRY(bf_matrix_new(MOST_MISSED_ROWS, inputs, arena, &missed_rows->points, error));
    missed_rows->points.rows = 0;
    return BF_OK;
}

void bf_missed_rows_add(bf_missed_rows *missed_rows, bf_matrix points, size_t i) {
    size_t seen = missed_rows->count++;
    size_t place =
        seen < MOST_MISSED_ROWS ? missed_rows->points.rows++ : bf_mix_bits(seen) % (seen + 1);
    if (place < MOST_MISSED_ROWS) {
        bf_matrix_copy(bf_rows_of(points, i, 1), bf_rows_of(missed_rows->points, place, 1));
    }
}

void bf_projector_find_missed_rows(const bf_projector *p, bf_matrix points,
                                   bf_missed_rows *missed_rows) {
    for (size_t i = 0; i < points.rows; i++) {
        if (p->missed[i] > fmax(missed_rows->threshold * p->noises[i], 1e-6 * p->priors[i])) {
            bf_missed_rows_add(missed_rows, points, i);
        }
    }
}

void bf_projector_add(bf_projector *p) {
    double *scales = p->missed;
    for (size_t i = 0; i < p->features.rows; i++) {
        double weight = p->counts[i] / p->noises[i];
        p->sums.missed += weight * fmax(0, p->missed[i]);
        p->sums.count += p->counts[i];
        p->sums.log_noise += p->counts[i] * log(p->noises[i]);
        scales[i] = sqrt(weight);
    }
    for (size_t j = 0; j < p->features.columns; j++) {
        double *column = bf_at(p->features, 0, j);
        bf_simd()->multiply(p->features.rows, 1, scales, column, column);
    }
    bf_add_square(1, p->features, BF_TRANSPOSED, p->sums.gram);
}

void bf_sparse_sums_add(const bf_sparse_sums *part, bf_sparse_sums *total) {
    for (size_t j = 0; j < part->gram.columns; j++) {
        bf_simd()->add_scaled(part->gram.rows - j, 1, bf_at(part->gram, j, j),
                              bf_at(total->gram, j, j));
    }
    total->missed += part->missed;
    total->count += part->count;
    total->log_noise += part->log_noise;
}

bool bf_sparse_weights_root(const bf_sparse_sums *sums, bf_matrix root) {
    bf_matrix_copy(bf_part(sums->gram, 0, 0, root.rows, root.rows), root);
    for (size_t j = 0; j < root.rows; j++) {
        *bf_at(root, j, j) += 1;
    }
    return bf_cholesky(root);
}

/* What the features leave of the other columns has the Gram matrix `rest`. The rows of its root
 * stand in for the whitened rows. */
static bf_status regress(bf_matrix rest, const double *magnitudes, bf_matrix map, bf_arena *arena,
                         bf_regression *regression, bf_error *error) {
    bf_root root;
    bf_matrix row;
    BF_TRY(bf_semidefinite_root(rest, magnitudes, arena, &root, error));
    BF_TRY(bf_matrix_new(map.columns, 1, arena, &row, error));
    for (size_t k = 0; k < root.factor.columns; k++) {
        bf_matrix_zero(row);
        for (size_t i = k; i < rest.rows; i++) {
            for (size_t j = 0; j < map.columns; j++) {
                row.data[j] += *bf_at(root.factor, i, k) * *bf_at(map, root.order[i], j);
            }
        }
        bf_regression_add(regression, row.data, 1, 1);
    }
    return BF_OK;
}

bf_status bf_sparse_solve(const bf_gp_problem *problem, const bf_sparse_sums *sums,
                          bf_matrix inducing_root, bf_matrix map, bf_arena *arena,
                          bf_sparse_solution *s, bf_error *error) {
    size_t size = inducing_root.rows;
    bf_matrix others;
    bf_matrix whitened;
    double *magnitudes = NULL;
    bf_regression regression;
    *s = (bf_sparse_solution){.bound = NAN};
    BF_TRY(bf_matrix_new(size, size, arena, &s->root, error));
    BF_TRY(bf_matrix_new(size, map.columns, arena, &s->means, error));
    BF_TRY(bf_matrix_new(size, map.columns, arena, &s->dual, error));
    BF_TRY(bf_matrix_new(map.rows, size + map.rows, arena, &others, error));
    BF_TRY(BF_NEW(arena, magnitudes, map.rows, error));
    BF_TRY(bf_regression_new(problem, arena, &regression, error));
    bf_matrix_copy(bf_rows_of(sums->gram, size, map.rows), others);
    bf_matrix rest = bf_columns(others, size, map.rows);
    bool is_finite = isfinite(sums->missed + sums->log_noise);
    for (size_t j = 0; j < map.rows; j++) {
        magnitudes[j] = *bf_at(rest, j, j);
        is_finite &= isfinite(magnitudes[j]) != 0;
    }
    if (!is_finite || !bf_sparse_weights_root(sums, s->root)) {
        return BF_OK;
    }
    whitened = bf_columns(others, 0, size);
    bf_solve_right(1, s->root, BF_TRANSPOSED, whitened);
    bf_add_square(-1, whitened, BF_PLAIN, rest);
    BF_TRY(regress(rest, magnitudes, map, arena, &regression, error));
    regression.log_determinant = sums->log_noise + bf_cholesky_log_determinant(s->root);
    s->bound = bf_regression_finish(&regression, problem->is_flat, sums->count) - sums->missed / 2;
    s->update = regression.update;
    s->quadratic = regression.quadratic;
    bf_multiply(1, whitened, BF_TRANSPOSED, map, BF_PLAIN, 0, s->dual);
    bf_remainders(s->update, s->dual, s->means);
    bf_solve_lower(s->root, BF_TRANSPOSED, s->means);
    bf_matrix_copy(s->means, s->dual);
    bf_solve_lower(inducing_root, BF_TRANSPOSED, s->dual);
    return BF_OK;
}
