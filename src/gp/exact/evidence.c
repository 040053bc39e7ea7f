#include "gp/exact/exact.h"

#include "base/threads.h"
#include "linalg/cholesky.h"

#include <math.h>

/* Operations per kernel value, roughly. */
static const double KERNEL_COST = 100;

bf_status bf_exact_new(const bf_gp_problem *problem, bf_arena *arena, bf_exact *exact,
                       bf_error *error) {
    size_t size = problem->sites.all.rows;
    size_t rank = problem->sites.trend.columns;
    BF_TRY(bf_solver_require_memory(problem, size, 1, error));
    int threads = bf_threads_for_matrix(size, KERNEL_COST * pow((double)size, 2) / 2);
    *exact = (bf_exact){.problem = problem, .workers = (size_t)threads};
    BF_TRY(BF_NEW(arena, exact->evaluators, exact->workers, error));
    for (size_t w = 0; w < exact->workers; w++) {
        BF_TRY(bf_evaluator_new(problem->kernel, problem->values, arena, &exact->evaluators[w],
                                error));
    }
    BF_TRY(BF_NEW(arena, exact->noises, size, error));
    BF_TRY(bf_matrix_new(size, size, arena, &exact->factor, error));
    BF_TRY(bf_matrix_new(size, rank + 1, arena, &exact->dual, error));
    BF_TRY(bf_matrix_new(size, rank + 1, arena, &exact->work, error));
    return bf_regression_new(problem, arena, &exact->regression, error);
}

/* Fills the lower triangle's rows from `first` on, and leaves their diagonal in `variances`. */
static void fill_rows(bf_exact *exact, size_t first, double *variances) {
    const bf_gp_problem *problem = exact->problem;
    bf_matrix inputs = problem->sites.inputs;
    size_t size = inputs.rows;
#pragma omp parallel for schedule(dynamic) num_threads((int)exact->workers) if (exact->workers > 1)
    for (size_t left = 0; left < size; left += BF_TILE_COLUMNS) {
        size_t width = bf_min(BF_TILE_COLUMNS, size - left);
        size_t top = bf_max(left, first);
        bf_kernel_fill(&exact->evaluators[exact->workers > 1 ? bf_thread_index() : 0],
                       bf_rows_of(inputs, top, size - top), bf_rows_of(inputs, left, width),
                       bf_part(exact->factor, top, left, size - top, width));
    }
    for (size_t i = first; i < size; i++) {
        double *diagonal = bf_at(exact->factor, i, i);
        exact->noises[i] = bf_site_noise(problem, i, *diagonal);
        *diagonal += exact->noises[i];
        variances[i] = *diagonal;
    }
}

static bool factor_corner(bf_exact *exact, size_t first, const double *variances) {
    size_t size = exact->factor.rows;
    bool is_sound = bf_cholesky(bf_part(exact->factor, first, first, size - first, size - first));
    for (size_t i = first; is_sound && i < size; i++) {
        is_sound = pow(*bf_at(exact->factor, i, i), 2) > BF_LEAST_PIVOT * variances[i];
    }
    return is_sound;
}

bool bf_exact_factor(bf_exact *exact) {
    fill_rows(exact, 0, exact->work.data);
    return factor_corner(exact, 0, exact->work.data);
}

bool bf_exact_extend(bf_exact *exact, bf_matrix earlier) {
    /* Rows of points start at a multiple of the padding. */
    size_t kept = earlier.rows / BF_PAD * BF_PAD;
    size_t added = exact->factor.rows - kept;
    bf_matrix below = bf_part(exact->factor, kept, 0, added, kept);
    bf_kernel_diagonal(exact->evaluators, exact->problem->sites.inputs, exact->noises);
    for (size_t j = 0; j < kept; j++) {
        exact->noises[j] = bf_site_noise(exact->problem, j, exact->noises[j]);
        bf_matrix_copy(bf_part(earlier, j, j, kept - j, 1),
                       bf_part(exact->factor, j, j, kept - j, 1));
    }
    fill_rows(exact, kept, exact->work.data);
    bf_solve_right(1, bf_part(exact->factor, 0, 0, kept, kept), BF_TRANSPOSED, below);
    bf_add_square(-1, below, BF_PLAIN, bf_part(exact->factor, kept, kept, added, added));
    return factor_corner(exact, kept, exact->work.data);
}

double bf_exact_condition(bf_exact *exact) {
    const bf_gp_problem *problem = exact->problem;
    bf_regression *regression = &exact->regression;
    bf_matrix whitened = exact->work;
    bf_matrix_copy(bf_trend_and_residual(&problem->sites), whitened);
    bf_solve_lower(exact->factor, BF_PLAIN, whitened);
    bf_regression_reset(regression);
    for (size_t i = 0; i < whitened.rows; i++) {
        bf_regression_add(regression, bf_at(whitened, i, 0), whitened.stride, 1);
    }
    regression->log_determinant = bf_cholesky_log_determinant(exact->factor);
    double log_density = bf_regression_finish(regression, problem->is_flat, (double)whitened.rows);
    bf_remainders(regression->update, whitened, exact->dual);
    bf_solve_lower(exact->factor, BF_TRANSPOSED, exact->dual);
    return log_density;
}
