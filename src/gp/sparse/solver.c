/* The sparse solver's table. It conditions on the GP's statistics, not on its sites, which may be a
 * sample. Its dual belongs to the inducing points. At a point with the features a, the rows explain
 * the variance a^T a - a^T B^-1 a. */
#include "gp/solvers.h"
#include "gp/sparse/fit.h"
#include "linalg/cholesky.h"

#include <math.h>

typedef struct {
    bf_matrix inducing; /* L */
    bf_matrix weights;  /* B's */
} roots;

static double memory(const bf_gp_problem *problem, size_t sites) {
    return 8 * pow((double)bf_min(sites, bf_sparse_most_inducing(problem)), 2);
}

static bf_status restore(const bf_gp *gp, bf_arena *arena, void **state, bf_error *error) {
    const bf_sparse_statistics *statistics = &bf_sparse_fit_of(gp)->statistics;
    size_t size = statistics->inducing.rows;
    roots *r = NULL;
    bf_evaluator evaluator;
    BF_TRY(BF_NEW(arena, r, 1, error));
    BF_TRY(bf_matrix_new(size, size, arena, &r->inducing, error));
    BF_TRY(bf_matrix_new(size, size, arena, &r->weights, error));
    BF_TRY(bf_evaluator_new(gp->problem.kernel, gp->problem.values, arena, &evaluator, error));
    bool is_sound = bf_inducing_root(&evaluator, statistics->inducing, r->inducing) &&
                    bf_sparse_weights_root(&statistics->sums, r->weights);
    *state = is_sound ? r : NULL;
    return BF_OK;
}

/* [H r] = [terms, target] map, with both centred as the statistics have them. */
static bf_status map_of_trend(const bf_trend *trend, const double *centers, bf_arena *arena,
                              bf_matrix *map, bf_error *error) {
    bf_precise prior = trend->prior.map;
    size_t rank = prior.columns - 1;
    BF_TRY(bf_convert_weights(trend->basis, trend->statistics->centers, centers, arena, &prior,
                              error));
    BF_TRY(bf_matrix_new(prior.rows + 1, rank + 1, arena, map, error));
    bf_precise_add(prior, 0, rank, bf_dd_of(-centers[trend->basis->factor_count]));
    for (size_t t = 0; t < prior.rows; t++) {
        for (size_t j = 0; j <= rank; j++) {
            *bf_at(*map, t, j) = (j < rank ? 1 : -1) * bf_precise_get(prior, t, j).high;
        }
    }
    *bf_at(*map, prior.rows, rank) = 1;
    return BF_OK;
}

static bf_status prepare(bf_query *query, bf_arena *arena, bf_error *error) {
    if (!query->wants_spread) {
        return BF_OK;
    }
    BF_TRY(bf_query_size_vectors(query, 2 * query->gp->dual.rows, true, arena, error));
    return bf_gp_state(query->gp, &query->state, error);
}

/* The vectors are a, and then B^-1/2 a, which is negated on the right. */
static void predict(bf_query *query, bf_matrix points) {
    size_t size = query->gp->dual.rows;
    bf_query_add_dual(query, points, bf_sparse_fit_of(query->gp)->statistics.inducing);
    if (!query->wants_spread) {
        return;
    }
    const roots *r = query->state;
    bf_matrix features = bf_part(query->left, 0, 0, size, points.rows);
    bf_matrix uncertain = bf_part(query->left, size, 0, size, points.rows);
    bf_solve_lower(r->inducing, BF_PLAIN, features);
    bf_matrix_copy(features, uncertain);
    bf_solve_lower(r->weights, BF_PLAIN, uncertain);
    bf_matrix_copy(features, query->right);
    for (size_t i = 0; i < points.rows; i++) {
        for (size_t k = size; k < 2 * size; k++) {
            *bf_at(query->right, k, i) = -*bf_at(query->left, k, i);
        }
        query->explained[i] =
            bf_simd()->dot(2 * size, bf_at(query->left, 0, i), bf_at(query->right, 0, i));
    }
}

static double fitted_variance(const bf_query *query, size_t i) {
    const double *uncertain = bf_at(query->left, query->gp->dual.rows, i);
    return bf_simd()->dot(query->gp->dual.rows, uncertain, uncertain);
}

static bf_status covariance(bf_query *query, bf_matrix points, bf_matrix out, bf_error *error) {
    (void)error;
    size_t size = query->gp->dual.rows;
    bf_kernel_fill(query->evaluator, points, points, out);
    bf_add_square(-1, bf_part(query->left, 0, 0, size, points.rows), BF_TRANSPOSED, out);
    bf_add_square(1, bf_part(query->left, size, 0, size, points.rows), BF_TRANSPOSED, out);
    return BF_OK;
}

static bf_status find_residuals(const bf_gp *gp, const bf_conditioning *job, bf_conditioned *result,
                                bf_error *error) {
    bf_matrix points = gp->problem.sites.inputs;
    size_t last = gp->dual.columns - 1;
    bf_evaluator evaluator;
    bf_query query = {.gp = gp, .evaluator = &evaluator};
    BF_TRY(
        bf_evaluator_new(gp->problem.kernel, gp->problem.values, job->scratch, &evaluator, error));
    BF_TRY(BF_NEW(job->scratch, query.mean, bf_round_up(points.rows, BF_PAD), error));
    predict(&query, points);
    for (size_t i = 0; i < points.rows; i++) {
        result->residuals[i] = *bf_at(bf_sparse_fit_of(gp)->remainders, i, last) - query.mean[i];
    }
    return BF_OK;
}

static bf_status condition(bf_gp *gp, const bf_conditioning *job, bf_conditioned *result,
                           bf_error *error) {
    const bf_sparse_statistics *statistics = &bf_sparse_fit_of(gp)->statistics;
    bf_arena *arena = &gp->cache->arena;
    void *state = NULL;
    bf_matrix map;
    bf_sparse_solution solution;
    BF_TRY(restore(gp, arena, &state, error));
    if (state == NULL) {
        return BF_OK;
    }
    BF_TRY(map_of_trend(job->trend, statistics->centers, job->scratch, &map, error));
    BF_TRY(bf_sparse_solve(&gp->problem, &statistics->sums, ((roots *)state)->inducing, map,
                           job->scratch, &solution, error));
    if (isnan(solution.bound)) {
        return BF_OK;
    }
    result->log_evidence = solution.bound;
    result->update = solution.update;
    gp->cache->state = state;
    BF_TRY(bf_matrix_new(solution.dual.rows, solution.dual.columns, arena, &gp->dual, error));
    bf_matrix_copy(solution.dual, gp->dual);
    bf_matrix targets = bf_trend_and_residual(&gp->problem.sites);
    BF_TRY(bf_matrix_new(targets.rows, targets.columns, arena, &bf_sparse_fit_of(gp)->remainders,
                         error));
    bf_remainders(result->update, targets, bf_sparse_fit_of(gp)->remainders);
    return find_residuals(gp, job, result, error);
}

/* The regression on the features leaves a site out by the usual formula. The variance that they
 * miss adds to that. */
static void leave_out_site(const bf_query *query, size_t site, size_t i, double prior,
                           double *error, double *variance) {
    const bf_gp *gp = query->gp;
    double noise = bf_site_noise(&gp->problem, site, prior);
    double fitted = fitted_variance(query, i);
    double *dual = bf_at(query->loadings, 0, i);
    size_t rank = query->loadings.rows;
    dual[rank] = query->mean[i];
    for (size_t k = 0; k <= rank; k++) {
        dual[k] = (*bf_at(bf_sparse_fit_of(gp)->remainders, site, k) - dual[k]) / noise;
    }
    bf_leave_site_out(fmax(BF_LEAST_PIVOT, 1 - fitted / noise) / noise, dual, 1, rank + 1, error,
                      variance);
    *variance += fmax(0, prior - query->explained[i] - fitted);
}

static bf_status leave_out_all(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                               double *variances, bf_arena *scratch, bf_error *error) {
    bf_evaluator evaluator;
    bf_matrix points;
    double *priors = NULL;
    bf_query query = {
        .gp = gp, .evaluator = &evaluator, .capacity = BF_SPARSE_ROWS, .wants_spread = true};
    BF_TRY(bf_evaluator_new(gp->problem.kernel, gp->problem.values, scratch, &evaluator, error));
    BF_TRY(
        bf_matrix_new(BF_SPARSE_ROWS, gp->problem.sites.inputs.columns, scratch, &points, error));
    BF_TRY(bf_matrix_new(gp->dual.columns, BF_SPARSE_ROWS, scratch, &query.loadings, error));
    BF_TRY(BF_NEW(scratch, priors, 3 * (size_t)BF_SPARSE_ROWS, error));
    query.loadings.rows--;
    query.mean = priors + BF_SPARSE_ROWS;
    query.explained = query.mean + BF_SPARSE_ROWS;
    BF_TRY(prepare(&query, scratch, error));
    for (size_t first = 0; first < count; first += BF_SPARSE_ROWS) {
        points.rows = bf_min(BF_SPARSE_ROWS, count - first);
        for (size_t i = 0; i < points.rows; i++) {
            bf_matrix_copy(bf_rows_of(gp->problem.sites.inputs, sites[first + i], 1),
                           bf_rows_of(points, i, 1));
            query.mean[i] = 0;
        }
        bf_pad_points(points);
        bf_matrix_zero(query.loadings);
        predict(&query, points);
        bf_kernel_diagonal(&evaluator, points, priors);
        for (size_t i = 0, k = first; i < points.rows; i++, k++) {
            leave_out_site(&query, sites[k], i, priors[i], &errors[k], &variances[k]);
        }
    }
    return BF_OK;
}

static bf_status leave_out(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = leave_out_all(gp, sites, count, errors, variances, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

static bf_status dense_form(const bf_gp *gp, bf_arena *arena, bf_dense_form *form,
                            bf_error *error) {
    (void)arena;
    const void *state = NULL;
    BF_TRY(bf_gp_state(gp, &state, error));
    const roots *r = state;
    *form = (bf_dense_form){bf_sparse_fit_of(gp)->statistics.inducing, gp->dual, r->inducing,
                            r->weights};
    return BF_OK;
}

static double prediction_cost(const bf_gp *gp) {
    return (double)gp->dual.rows;
}

static double missed_variance(const void *plan) {
    return ((const bf_inducing *)plan)->missed;
}

static const bf_streaming STREAMING = {.absorb = bf_sparse_absorb,
                                       .difference = bf_sparse_difference,
                                       .fitted_variance = fitted_variance,
                                       .missed_variance = missed_variance};

const bf_solver BF_SPARSE_SOLVER = {.name = "sparse",
                                    .title = "a sparse GP",
                                    .evidence = "a lower bound",
                                    .singular = "the noise is too small beside the kernel",
                                    .streaming = &STREAMING,
                                    .memory = memory,
                                    .prediction_cost = prediction_cost,
                                    .plan = bf_sparse_plan,
                                    .open = bf_sparse_open,
                                    .value = bf_sparse_value,
                                    .derivatives = bf_sparse_derivatives,
                                    .leave_each_out = bf_sparse_leave_each_out,
                                    .condition = condition,
                                    .restore = restore,
                                    .prepare = prepare,
                                    .predict = predict,
                                    .covariance = covariance,
                                    .leave_out = leave_out,
                                    .dense_form = dense_form,
                                    .transfer = bf_sparse_transfer,
                                    .put_summary = bf_sparse_put_summary,
                                    .describe = bf_sparse_describe};
