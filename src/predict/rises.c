#include "predict/rises.h"

#include "frame/complete.h"
#include "linalg/cholesky.h"

#include <math.h>

/* Of the kernel's variance at a step's ends, from which that of its rise comes by cancellation. */
static const double ROUNDING = 4e-15;

/* Gives the differences between each pair of columns. */
static bf_status take_differences(bf_matrix by_end, bf_arena *arena, bf_matrix *by_step,
                                  bf_error *error) {
    BF_TRY(bf_matrix_new(by_end.rows, by_end.columns / 2, arena, by_step, error));
    for (size_t j = 0; j < by_step->columns; j++) {
        for (size_t i = 0; i < by_end.rows; i++) {
            *bf_at(*by_step, i, j) = *bf_at(by_end, i, 2 * j + 1) - *bf_at(by_end, i, 2 * j);
        }
    }
    return BF_OK;
}

/* Gives the basis's part of the rises: a row for each of the weights' normals, and one of means. */
static bf_status find_trend(const bf_member *node, bf_matrix ends, bf_arena *arena,
                            bf_matrix *trend, bf_error *error) {
    bf_matrix map = node->posterior.weights.centered;
    size_t steps = ends.rows / 2;
    bf_matrix terms;
    BF_TRY(bf_matrix_new(ends.rows, map.columns, arena, &terms, error));
    BF_TRY(bf_matrix_new(map.rows, steps, arena, trend, error));
    bf_basis_values(&node->resolved.basis, node->statistics.centers, ends, terms);
    for (size_t t = 0; t < terms.columns; t++) {
        for (size_t j = 0; j < steps; j++) {
            *bf_at(terms, j, t) = *bf_at(terms, 2 * j + 1, t) - *bf_at(terms, 2 * j, t);
        }
    }
    bf_multiply(1, map, BF_PLAIN, bf_rows_of(terms, 0, steps), BF_TRANSPOSED, 0, *trend);
    return BF_OK;
}

/* Lists the solver's centers, and then the ends. An end without its group stands for all new
 * groups, so as a center it gets a level that no point has, and moves only what they share. */
static bf_status list_centers(const bf_inputs *inputs, bf_matrix own, bf_matrix ends,
                              bf_arena *arena, bf_matrix *centers, bf_error *error) {
    BF_TRY(bf_matrix_new(own.rows + ends.rows, ends.columns, arena, centers, error));
    bf_matrix_copy(own, bf_rows_of(*centers, 0, own.rows));
    bf_matrix_copy(ends, bf_rows_of(*centers, own.rows, ends.rows));
    for (size_t d = bf_own_count(inputs); bf_is_group(inputs, d); d++) {
        for (size_t i = own.rows; i < centers->rows; i++) {
            *bf_at(*centers, i, d) += *bf_at(*centers, i, d) == bf_unseen_gap(&inputs->items[d]);
        }
    }
    bf_pad_points(*centers);
    return BF_OK;
}

/* Turns kernel values at the solver's centers into the weights by which the rows explain them. */
static bf_status explain(const bf_dense_form *form, bf_matrix values, bf_arena *arena,
                         bf_error *error) {
    bf_solve_lower(form->root, BF_PLAIN, values);
    if (form->doubt_root.rows > 0) {
        bf_matrix doubt;
        BF_TRY(bf_matrix_new(values.rows, values.columns, arena, &doubt, error));
        bf_matrix_copy(values, doubt);
        bf_cholesky_solve(form->doubt_root, doubt);
        for (size_t j = 0; j < values.columns; j++) {
            bf_simd()->add_scaled(values.rows, -1, bf_at(doubt, 0, j), bf_at(values, 0, j));
        }
    }
    bf_solve_lower(form->root, BF_TRANSPOSED, values);
    return BF_OK;
}

/* `prior` is the prior covariance between the centers and the rises. */
static bf_status find_process(const bf_dense_form *form, bf_matrix prior, bf_arena *arena,
                              bf_rises *rises, bf_error *error) {
    size_t own = form->centers.rows;
    size_t steps = prior.columns;
    BF_TRY(bf_matrix_new(prior.rows, steps, arena, &rises->cross, error));
    bf_matrix weights = bf_rows_of(rises->cross, 0, own);
    for (size_t j = 0; j < steps; j++) {
        bf_simd()->add_scaled(own, -1, bf_at(prior, 0, j), bf_at(weights, 0, j));
        *bf_at(rises->cross, own + 2 * j, j) = -1;
        *bf_at(rises->cross, own + 2 * j + 1, j) = 1;
        for (size_t i = 0; i < steps; i++) {
            *bf_at(rises->covariance, i, j) =
                *bf_at(prior, own + 2 * i + 1, j) - *bf_at(prior, own + 2 * i, j);
        }
    }
    BF_TRY(explain(form, weights, arena, error));
    bf_multiply(1, weights, BF_TRANSPOSED, bf_rows_of(prior, 0, own), BF_PLAIN, 1,
                rises->covariance);
    return BF_OK;
}

static bf_status add_kernel(const bf_member *node, bf_matrix ends, bf_matrix trend, bf_arena *arena,
                            bf_rises *rises, bf_error *error) {
    const bf_gp *gp = node->gp;
    bf_dense_form form;
    bf_evaluator evaluator;
    bf_matrix kernel;
    bf_matrix prior;
    BF_TRY(gp->problem.solver->dense_form(gp, arena, &form, error));
    BF_TRY(bf_evaluator_new(&gp->kernel, gp->problem.values, arena, &evaluator, error));
    BF_TRY(list_centers(node->inputs, form.centers, ends, arena, &rises->centers, error));
    BF_TRY(bf_matrix_new(rises->centers.rows, ends.rows, arena, &kernel, error));
    bf_kernel_fill(&evaluator, rises->centers, ends, kernel);
    BF_TRY(take_differences(kernel, arena, &prior, error));
    BF_TRY(find_process(&form, prior, arena, rises, error));
    size_t own = form.centers.rows;
    rises->dual = form.dual;
    bf_multiply(1, form.dual, BF_TRANSPOSED, bf_rows_of(prior, 0, own), BF_PLAIN, 1, trend);
    for (size_t j = 0; j < prior.columns; j++) {
        double *variance = bf_at(rises->covariance, j, j);
        rises->roundings[j] = ROUNDING * *bf_at(kernel, own + 2 * j, 2 * j) + fmax(0, -*variance);
        *variance += rises->roundings[j];
    }
    return BF_OK;
}

bf_status bf_find_rises(const bf_member *node, bf_matrix ends, bf_arena *arena, bf_rises *rises,
                        bf_error *error) {
    size_t steps = ends.rows / 2;
    bf_matrix trend;
    *rises = (bf_rises){0};
    BF_TRY(BF_NEW(arena, rises->means, steps, error));
    BF_TRY(BF_NEW(arena, rises->roundings, steps, error));
    BF_TRY(bf_matrix_new(steps, steps, arena, &rises->covariance, error));
    BF_TRY(find_trend(node, ends, arena, &trend, error));
    if (bf_member_has_kernel(node)) {
        BF_TRY(add_kernel(node, ends, trend, arena, rises, error));
    }
    rises->loadings = bf_rows_of(trend, 0, trend.rows - 1);
    for (size_t j = 0; j < steps; j++) {
        rises->means[j] = *bf_at(trend, trend.rows - 1, j);
    }
    bf_add_square(1, rises->loadings, BF_TRANSPOSED, rises->covariance);
    bf_matrix_mirror(rises->covariance);
    return BF_OK;
}
