/* The trend stays out of K, whose conditioning a wide prior would ruin. Whitened by L, it is a
 * small ridge regression: the QR factor of [L^-1 H, L^-1 r; I, 0] is [U q; 0 rho], and then
 * -2 log evidence = N log 2 pi + log det K + log det U^T U + rho^2. */
#include "gp/solvers/exact.h"

#include "base/student.h"
#include "base/threads.h"
#include "common/memory.h"
#include "linalg/cholesky.h"
#include "linalg/orthogonal.h"

#include <math.h>

/* A smaller pivot, relative to the norm of its row, is mostly rounding error. */
static const double LEAST_PIVOT = 1e-14;

/* Operations per kernel value, roughly. */
static const double KERNEL_COST = 100;

bf_status bf_exact_require_memory(size_t sites, size_t factors, bf_error *error) {
    return bf_require_memory(pow((double)sites, 2) * (double)factors, error,
                             "%s exact GP of %zu distinct rows",
                             factors > 1 ? "averaging an" : "an", sites);
}

bf_status bf_exact_new(const bf_gp_problem *problem, bf_arena *arena, bf_exact *exact,
                       bf_error *error) {
    size_t size = problem->sites.all.rows;
    size_t rank = problem->sites.trend.columns;
    BF_TRY(bf_exact_require_memory(size, 1, error));
    *exact = (bf_exact){.problem = problem,
                        .workers = (size_t)bf_threads_for(KERNEL_COST * pow((double)size, 2) / 2)};
    BF_TRY(BF_NEW(arena, exact->evaluators, exact->workers, error));
    for (size_t w = 0; w < exact->workers; w++) {
        BF_TRY(bf_evaluator_new(problem->kernel, problem->values, arena, &exact->evaluators[w],
                                error));
    }
    BF_TRY(BF_NEW(arena, exact->noises, size, error));
    BF_TRY(bf_matrix_new(size, size, arena, &exact->factor, error));
    BF_TRY(bf_matrix_new(rank + 1, rank + 1, arena, &exact->update, error));
    BF_TRY(bf_matrix_new(size, rank + 1, arena, &exact->dual, error));
    BF_TRY(bf_matrix_new(size + rank + 1, rank + 1, arena, &exact->stacked, error));
    return BF_NEW(arena, exact->qr_work, BF_QR_WORK * (rank + 1), error);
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
        is_sound = pow(*bf_at(exact->factor, i, i), 2) > LEAST_PIVOT * variances[i];
    }
    return is_sound;
}

bool bf_exact_factor(bf_exact *exact) {
    fill_rows(exact, 0, exact->stacked.data);
    return factor_corner(exact, 0, exact->stacked.data);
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
    fill_rows(exact, kept, exact->stacked.data);
    bf_solve_lower_from_right(bf_part(exact->factor, 0, 0, kept, kept), below);
    bf_add_square(-1, below, BF_PLAIN, bf_part(exact->factor, kept, kept, added, added));
    return factor_corner(exact, kept, exact->stacked.data);
}

/* From the triangle [U q; 0 rho], since [U -q; 0 1]^-1 = [X mode; 0 1]. */
static void invert_triangle(bf_matrix triangle, bf_matrix update) {
    size_t rank = update.rows - 1;
    for (size_t j = 0; j <= rank; j++) {
        for (size_t i = 0; i <= j; i++) {
            *bf_at(update, j, i) = j < rank ? *bf_at(triangle, i, j) : -*bf_at(triangle, i, j);
        }
    }
    *bf_at(update, rank, rank) = 1;
    bf_invert_lower(update);
    for (size_t j = 0; j <= rank; j++) {
        for (size_t i = 0; i < j; i++) {
            *bf_at(update, i, j) = *bf_at(update, j, i);
            *bf_at(update, j, i) = 0;
        }
    }
}

double bf_exact_condition(bf_exact *exact) {
    const bf_gp_problem *problem = exact->problem;
    const bf_sites *sites = &problem->sites;
    size_t size = sites->all.rows;
    size_t rank = sites->trend.columns;
    bf_matrix whitened = exact->dual;
    bf_matrix_copy(bf_columns(sites->trend, 0, rank + 1), whitened); /* the residual follows */
    bf_solve_lower(exact->factor, BF_PLAIN, whitened);

    bf_matrix_zero(exact->stacked);
    bf_matrix_copy(whitened, exact->stacked);
    for (size_t j = 0; j < rank; j++) {
        *bf_at(exact->stacked, size + j, j) = problem->is_flat ? 0 : 1;
    }
    bf_qr(exact->stacked, exact->qr_work);
    exact->quadratic = pow(*bf_at(exact->stacked, rank, rank), 2);
    double log_determinant = bf_cholesky_log_determinant(exact->factor) +
                             bf_cholesky_log_determinant(bf_rows_of(exact->stacked, 0, rank));
    invert_triangle(exact->stacked, exact->update);

    bf_matrix product = bf_rows_of(exact->stacked, 0, size);
    bf_multiply(-1, bf_columns(whitened, 0, rank), BF_PLAIN, bf_rows_of(exact->update, 0, rank),
                BF_PLAIN, 0, product);
    bf_simd()->add_scaled(size, 1, bf_at(whitened, 0, rank), bf_at(product, 0, rank));
    bf_matrix_copy(product, exact->dual);
    bf_solve_lower(exact->factor, BF_TRANSPOSED, exact->dual);
    return -0.5 * ((double)size * BF_LOG_TWO_PI + log_determinant + exact->quadratic) +
           bf_problem_scatter_terms(problem).log_density;
}

bf_status bf_exact_precisions(bf_matrix factor, bf_matrix dual, double *precisions,
                              bf_error *error) {
    size_t size = factor.rows;
    bf_arena scratch = {0};
    bf_matrix inverse;
    BF_TRY(bf_exact_require_memory(size, 1, error));
    BF_TRY(bf_matrix_new(size, size, &scratch, &inverse, error));
    for (size_t j = 0; j < size; j++) {
        bf_matrix_copy(bf_part(factor, j, j, size - j, 1), bf_part(inverse, j, j, size - j, 1));
    }
    bf_invert_lower(inverse);
    for (size_t i = 0; i < size; i++) {
        precisions[i] = bf_simd()->dot(size - i, bf_at(inverse, i, i), bf_at(inverse, i, i));
        for (size_t k = 0; k + 1 < dual.columns; k++) {
            precisions[i] -= pow(*bf_at(dual, i, k), 2);
        }
    }
    bf_arena_free(&scratch);
    return BF_OK;
}
