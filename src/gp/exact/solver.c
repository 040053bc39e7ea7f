/* The exact solver's table. Its state is the factor, which only variances need. */
#include "base/threads.h"
#include "gp/exact/exact.h"
#include "gp/gp.h"
#include "gp/solvers.h"
#include "linalg/cholesky.h"

#include <math.h>

enum {
    SITES_AT_A_TIME = 96 /* that are left out: enough for a solve to run at full speed */
};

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

/* Sets the error and the variance of a site, from its column of L^-1. */
static void leave_site_out(bf_matrix dual, size_t site, const double *column, size_t length,
                           double *error, double *variance) {
    bf_leave_site_out(bf_simd()->dot(length, column, column), bf_at(dual, site, 0), dual.stride,
                      dual.columns, error, variance);
}

static bf_status leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                bf_error *error) {
    (void)error;
    const bf_exact *exact = evidence->work;
    size_t size = exact->factor.rows;
    bf_invert_lower(exact->factor);
    for (size_t i = 0; i < size; i++) {
        leave_site_out(exact->dual, i, bf_at(exact->factor, i, i), size - i, &errors[i],
                       &variances[i]);
    }
    return BF_OK;
}

/* Finds the columns of L^-1 for a few sites. They are 0 above the first of those. */
static void leave_few_out(const bf_gp *gp, bf_matrix factor, const size_t *sites, bf_matrix work,
                          double *errors, double *variances) {
    size_t top = *sites;
    work.rows = factor.rows - top;
    bf_matrix_zero(work);
    for (size_t k = 0; k < work.columns; k++) {
        *bf_at(work, sites[k] - top, k) = 1;
    }
    bf_solve_lower(bf_part(factor, top, top, work.rows, work.rows), BF_PLAIN, work);
    for (size_t k = 0; k < work.columns; k++) {
        leave_site_out(gp->dual, sites[k], bf_at(work, 0, k), work.rows, &errors[k], &variances[k]);
    }
}

static bf_status leave_out(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_error *error) {
    const void *state = NULL;
    size_t size = gp->dual.rows;
    size_t width = bf_min(SITES_AT_A_TIME, count);
    int threads = bf_threads_for((double)count * pow((double)size, 2) / 3);
    bf_arena scratch = {0};
    bf_matrix work;
    BF_TRY(bf_gp_state(gp, &state, error));
    BF_TRY(bf_matrix_new(size, width * (size_t)threads, &scratch, &work, error));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t first = 0; first < count; first += SITES_AT_A_TIME) {
        bf_matrix own = bf_columns(work, width * bf_thread_index(), bf_min(width, count - first));
        leave_few_out(gp, *(const bf_matrix *)state, sites + first, own, errors + first,
                      variances + first);
    }
    bf_arena_free(&scratch);
    return BF_OK;
}

static bf_status dense_form(const bf_gp *gp, bf_arena *arena, bf_dense_form *form,
                            bf_error *error) {
    (void)arena;
    const void *state = NULL;
    BF_TRY(bf_gp_state(gp, &state, error));
    *form = (bf_dense_form){gp->problem.sites.inputs, gp->dual, .root = *(const bf_matrix *)state};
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
                                   .leave_each_out = leave_each_out,
                                   .solved_residuals = solved_residuals,
                                   .condition = condition,
                                   .restore = restore,
                                   .prepare = prepare,
                                   .predict = predict,
                                   .covariance = covariance,
                                   .leave_out = leave_out,
                                   .dense_form = dense_form};
