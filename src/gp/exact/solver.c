/* The exact solver's table. Its state is the factor, which only variances need. */
#include "gp/exact/exact.h"
#include "gp/gp.h"
#include "gp/solvers.h"
#include "linalg/cholesky.h"

#include <math.h>

static double memory(const bf_gp_problem *problem, size_t sites) {
    (void)problem;
    return pow((double)sites, 2);
}

static double prediction_cost(const bf_gp *gp) {
    return (double)gp->dual.rows;
}

static bf_status open_evidence(bf_evidence *evidence, bf_arena *arena, bf_error *error) {
    bf_exact *exact = NULL;
    BF_TRY(BF_NEW(arena, exact, 1, error));
    evidence->work = exact;
    evidence->count = (double)evidence->problem->sites.all.rows;
    return bf_exact_new(evidence->problem, arena, exact, error);
}

static bf_status value(bf_evidence *evidence, bf_error *error) {
    (void)error;
    bf_exact *exact = evidence->work;
    evidence->log_evidence = bf_exact_factor(exact) ? bf_exact_condition(exact) : -INFINITY;
    evidence->quadratic = exact->regression.quadratic;
    return BF_OK;
}

static bf_status derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                             bf_error *error) {
    return bf_exact_derivatives(evidence->work, gradient, information, error);
}

static double *solved_residuals(const bf_evidence *evidence) {
    const bf_exact *exact = evidence->work;
    return bf_at(exact->dual, 0, exact->dual.columns - 1);
}

/* The earlier GP's last site may have gained rows. */
static bool extend(bf_exact *exact, const bf_gp *earlier) {
    const bf_matrix *factor = earlier != NULL ? bf_gp_built_state(earlier) : NULL;
    return factor != NULL && factor->rows > 1 &&
           bf_exact_extend(exact, bf_part(*factor, 0, 0, factor->rows - 1, factor->rows - 1));
}

static bf_status condition(bf_gp *gp, const bf_conditioning *job, bf_conditioned *result,
                           bf_error *error) {
    bf_exact *exact = NULL;
    BF_TRY(BF_NEW(&gp->cache->arena, exact, 1, error));
    BF_TRY(bf_exact_new(&gp->problem, &gp->cache->arena, exact, error));
    if (!extend(exact, job->earlier) && !bf_exact_factor(exact)) {
        return BF_OK;
    }
    result->log_evidence = fmax(-INFINITY, bf_exact_condition(exact));
    result->update = exact->regression.update;
    gp->cache->state = &exact->factor;
    gp->dual = exact->dual;
    bf_simd()->multiply(gp->dual.rows, 1, exact->noises, bf_at(gp->dual, 0, gp->dual.columns - 1),
                        result->residuals);
    return BF_OK;
}

static bf_status restore(const bf_gp *gp, bf_arena *arena, void **state, bf_error *error) {
    bf_exact *exact = NULL;
    BF_TRY(BF_NEW(arena, exact, 1, error));
    BF_TRY(bf_exact_new(&gp->problem, arena, exact, error));
    *state = bf_exact_factor(exact) ? &exact->factor : NULL;
    return BF_OK;
}

static bf_status prepare(bf_query *query, bf_arena *arena, bf_error *error) {
    if (!query->wants_spread) {
        return BF_OK;
    }
    BF_TRY(bf_query_size_vectors(query, query->gp->dual.rows, false, arena, error));
    return bf_gp_state(query->gp, &query->state, error);
}

/* The vectors are L^-1 K(sites, points). */
static void predict(bf_query *query, bf_matrix points) {
    bf_query_add_dual(query, points, query->gp->problem.sites.inputs);
    if (!query->wants_spread) {
        return;
    }
    bf_matrix cross = bf_columns(query->left, 0, points.rows);
    bf_solve_lower(*(const bf_matrix *)query->state, BF_PLAIN, cross);
    for (size_t i = 0; i < points.rows; i++) {
        query->explained[i] = bf_simd()->dot(cross.rows, bf_at(cross, 0, i), bf_at(cross, 0, i));
    }
}

static bf_status covariance(bf_query *query, bf_matrix points, bf_matrix out, bf_error *error) {
    (void)error;
    bf_kernel_fill(query->evaluator, points, points, out);
    bf_add_square(-1, bf_columns(query->left, 0, points.rows), BF_TRANSPOSED, out);
    return BF_OK;
}

static bf_status leave_out(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_error *error) {
    const void *state = NULL;
    size_t size = gp->dual.rows;
    bf_arena scratch = {0};
    bf_matrix inverse;
    BF_TRY(bf_gp_state(gp, &state, error));
    BF_TRY(bf_solver_require_memory(&gp->problem, size, 1, error));
    BF_TRY(bf_matrix_new(size, size, &scratch, &inverse, error));
    for (size_t j = 0; j < size; j++) {
        bf_matrix_copy(bf_part(*(const bf_matrix *)state, j, j, size - j, 1),
                       bf_part(inverse, j, j, size - j, 1));
    }
    bf_invert_lower(inverse);
    for (size_t k = 0; k < count; k++) {
        const double *column = bf_at(inverse, sites[k], sites[k]);
        bf_leave_site_out(bf_simd()->dot(size - sites[k], column, column),
                          bf_at(gp->dual, sites[k], 0), gp->dual.stride, gp->dual.columns,
                          &errors[k], &variances[k]);
    }
    bf_arena_free(&scratch);
    return BF_OK;
}

const bf_solver BF_EXACT_SOLVER = {.name = "exact",
                                   .title = "an exact GP",
                                   .evidence = BF_EXACT_EVIDENCE,
                                   .is_exact = true,
                                   .is_dense = true,
                                   .memory = memory,
                                   .prediction_cost = prediction_cost,
                                   .open = open_evidence,
                                   .value = value,
                                   .derivatives = derivatives,
                                   .solved_residuals = solved_residuals,
                                   .condition = condition,
                                   .restore = restore,
                                   .prepare = prepare,
                                   .predict = predict,
                                   .covariance = covariance,
                                   .leave_out = leave_out};
