/* The bound on a problem's sites, while its values are estimated. */
#include "gp/sparse/sparse.h"

#include <math.h>
#include <string.h>

bf_status bf_sparse_open(bf_evidence *evidence, bf_arena *arena, bf_error *error) {
    const bf_gp_problem *problem = evidence->problem;
    size_t columns = problem->sites.trend.columns + 1;
    bf_sparse_work *work = NULL;
    BF_TRY(BF_NEW(arena, work, 1, error));
    evidence->work = work;
    evidence->count = (double)problem->sites.all.rows;
    BF_TRY(bf_matrix_new(columns, columns, arena, &work->identity, error));
    for (size_t j = 0; j < columns; j++) {
        *bf_at(work->identity, j, j) = 1;
    }
    return bf_projection_new(problem, ((const bf_inducing *)problem->plan)->points, columns,
                             evidence->count, arena, &work->projection, error);
}

static void add_sites(const bf_projection *projection, bf_projector *p, size_t first) {
    const bf_sites *sites = &projection->problem->sites;
    size_t count = bf_min(BF_SPARSE_ROWS, sites->all.rows - first);
    bf_matrix others = bf_rows_of(bf_trend_and_residual(sites), first, count);
    bf_projector_load(projection, p, bf_rows_of(sites->inputs, first, count), (bf_matrix){0});
    bf_matrix_copy(others, bf_columns(p->features, projection->inducing.rows, others.columns));
    for (size_t i = 0; i < count; i++) {
        p->noises[i] = bf_site_noise(projection->problem, first + i, p->priors[i]);
        p->counts[i] = 1;
    }
    bf_projector_add(p);
}

bf_status bf_sparse_solve_sites(const bf_evidence *evidence, bf_arena *arena,
                                bf_sparse_solution *solution, bf_error *error) {
    const bf_sparse_work *work = evidence->work;
    return bf_sparse_solve(evidence->problem, &work->projection.workers->sums,
                           work->projection.root, work->identity, arena, solution, error);
}

bf_status bf_sparse_value(bf_evidence *evidence, bf_error *error) {
    bf_projection *projection = &((bf_sparse_work *)evidence->work)->projection;
    size_t workers = projection->worker_count;
    evidence->log_evidence = -INFINITY;
    if (!bf_projection_start(projection)) {
        return BF_OK;
    }
#pragma omp parallel for schedule(static) num_threads((int)workers)
    for (size_t w = 0; w < workers; w++) {
        for (size_t first = w * BF_SPARSE_ROWS; first < evidence->problem->sites.all.rows;
             first += workers * BF_SPARSE_ROWS) {
            add_sites(projection, &projection->workers[w], first);
        }
    }
    for (size_t w = 1; w < workers; w++) {
        bf_sparse_sums_add(&projection->workers[w].sums, &projection->workers->sums);
    }
    bf_arena scratch = {0};
    bf_sparse_solution solution;
    bf_status status = bf_sparse_solve_sites(evidence, &scratch, &solution, error);
    bf_arena_free(&scratch);
    if (status == BF_OK && isfinite(solution.bound)) {
        evidence->log_evidence = solution.bound;
        evidence->quadratic = solution.quadratic;
    }
    return status;
}

/* The regression on the features leaves a site out by the usual formula. The variance that they
 * miss adds to that. */
static void leave_sites_out(const bf_projection *projection, const bf_sparse_solution *solution,
                            bf_projector *p, size_t first, double *errors, double *variances) {
    const bf_sites *sites = &projection->problem->sites;
    size_t count = bf_min(BF_SPARSE_ROWS, sites->all.rows - first);
    bf_projector_load(projection, p, bf_rows_of(sites->inputs, first, count), (bf_matrix){0});
    bf_matrix features = bf_columns(p->features, 0, projection->inducing.rows);
    bf_matrix duals = bf_columns(p->features, features.columns, solution->means.columns);
    bf_remainders(solution->update, bf_rows_of(bf_trend_and_residual(sites), first, count), duals);
    bf_multiply(-1, features, BF_PLAIN, solution->means, BF_PLAIN, 1, duals);
    bf_solve_right(1, solution->root, BF_TRANSPOSED, features);
    double *fitted = memset(p->counts, 0, count * sizeof(double));
    for (size_t j = 0; j < features.columns; j++) {
        double *column = bf_at(features, 0, j);
        bf_simd()->multiply(count, 1, column, column, column);
        bf_simd()->add_scaled(count, 1, column, fitted);
    }
    for (size_t i = 0, site = first; i < count; i++, site++) {
        double noise = bf_site_noise(projection->problem, site, p->priors[i]);
        for (size_t k = 0; k < duals.columns; k++) {
            *bf_at(duals, i, k) /= noise;
        }
        bf_leave_site_out(fmax(BF_LEAST_PIVOT, 1 - fitted[i] / noise) / noise, bf_at(duals, i, 0),
                          duals.stride, duals.columns, &errors[site], &variances[site]);
        variances[site] += fmax(0, p->missed[i]);
    }
}

bf_status bf_sparse_leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                   bf_error *error) {
    const bf_projection *projection = &((bf_sparse_work *)evidence->work)->projection;
    size_t workers = projection->worker_count;
    bf_arena scratch = {0};
    bf_sparse_solution solution;
    bf_status status = bf_sparse_solve_sites(evidence, &scratch, &solution, error);
    size_t total = status == BF_OK ? evidence->problem->sites.all.rows : 0;
#pragma omp parallel for schedule(static) num_threads((int)workers)
    for (size_t w = 0; w < workers; w++) {
        for (size_t first = w * BF_SPARSE_ROWS; first < total; first += workers * BF_SPARSE_ROWS) {
            leave_sites_out(projection, &solution, &projection->workers[w], first, errors,
                            variances);
        }
    }
    bf_arena_free(&scratch);
    return status;
}
