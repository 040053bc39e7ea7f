/* Inducing points by pivoted Cholesky: each is the site whose variance the ones before explain
 * least (Burt, Rasmussen and van der Wilk, 2020). The candidates are a sample of the sites, and
 * then any rows that those leave far from explained. */
#include "gp/sparse/sparse.h"

#include "common/memory.h"

#include <math.h>

enum {
    MOST_USUAL = 1024,
    MOST_UNDER_BROAD_PART = 512, /* where the local solver is a close rival, at far less cost */
    MOST_ROUGH = 256,
    FEWEST_CANDIDATES = 2048,
    CANDIDATES_PER_POINT = 4,
    MOST_SCOUTED = 1 << 15
};

/* No more are taken once the largest variance left is this share of the noise's, unless their
 * number is given; or this share of its prior, where it is rounding error. */
static const double NEGLIGIBLE = 1e-4;
static const double ROUNDING = 1e-11;

size_t bf_sparse_most_inducing(const bf_gp_problem *problem) {
    size_t usual = problem->has_broad_part ? MOST_UNDER_BROAD_PART : MOST_USUAL;
    return problem->inducing > 0 ? problem->inducing : usual;
}

double bf_inducing_jitter(size_t count) {
    return bf_safe_jitter(count);
}

typedef struct {
    bf_matrix candidates;
    bf_evaluator evaluator;
    bf_matrix factor;
    double *left;   /* each candidate's variance */
    double *enough; /* and what it may keep */
    bf_matrix chosen;
} pivoting;

/* SIZE_MAX if none is worth taking, though the first always is. */
static size_t find_pivot(const pivoting *p) {
    size_t pivot = SIZE_MAX;
    for (size_t i = 0; i < p->factor.rows; i++) {
        bool is_worth = p->left[i] > p->enough[i] || p->chosen.rows == 0;
        pivot = is_worth && (pivot == SIZE_MAX || p->left[i] > p->left[pivot]) ? i : pivot;
    }
    return pivot;
}

static void take_pivot(pivoting *p, size_t pivot) {
    bf_matrix candidates = p->candidates;
    size_t k = p->chosen.rows++;
    bf_matrix point = bf_rows_of(p->chosen, k, 1);
    bf_matrix column = bf_columns(p->factor, k, 1);
    bf_matrix_copy(bf_rows_of(candidates, pivot, 1), point);
    bf_kernel_fill(&p->evaluator, candidates, point, column);
    if (k > 0) {
        bf_multiply(-1, bf_columns(p->factor, 0, k), BF_PLAIN, bf_part(p->factor, pivot, 0, 1, k),
                    BF_TRANSPOSED, 1, column);
    }
    double scale = p->left[pivot] > 0 ? 1 / sqrt(p->left[pivot]) : 0;
    for (size_t i = 0; i < column.rows; i++) {
        column.data[i] *= scale;
        p->left[i] -= column.data[i] * column.data[i];
    }
    p->left[pivot] = 0;
}

static bf_status open_pivoting(const bf_gp_problem *problem, size_t most, bf_arena *scratch,
                               pivoting *p, bf_error *error) {
    size_t count = p->candidates.rows;
    BF_TRY(bf_require_memory((double)count * (double)most, error, "choosing %zu inducing points",
                             most));
    BF_TRY(bf_evaluator_new(problem->kernel, problem->values, scratch, &p->evaluator, error));
    BF_TRY(bf_matrix_new(count, most, scratch, &p->factor, error));
    BF_TRY(BF_NEW(scratch, p->left, 2 * count, error));
    p->enough = p->left + count;
    bf_kernel_diagonal(&p->evaluator, p->candidates, p->left);
    return BF_OK;
}

static double enough_for(const bf_gp_problem *problem, double prior, double noise) {
    return fmax(ROUNDING * prior, problem->inducing > 0 ? 0 : NEGLIGIBLE * noise);
}

static void take_pivots(pivoting *p) {
    for (size_t pivot = 0;
         p->chosen.rows < p->factor.columns && (pivot = find_pivot(p)) != SIZE_MAX;) {
        take_pivot(p, pivot);
    }
    bf_pad_points(p->chosen);
}

static bf_status extend(const bf_gp_problem *problem, pivoting *p, size_t most, bf_arena *scratch,
                        bf_error *error) {
    bf_matrix root;
    BF_TRY(open_pivoting(problem, most, scratch, p, error));
    BF_TRY(bf_matrix_new(p->chosen.rows, p->chosen.rows, scratch, &root, error));
    if (!bf_inducing_root(&p->evaluator, p->chosen, root)) {
        return BF_OK;
    }
    bf_matrix features = bf_columns(p->factor, 0, root.rows);
    bf_kernel_fill(&p->evaluator, p->candidates, p->chosen, features);
    bf_solve_right(1, root, BF_TRANSPOSED, features);
    for (size_t i = 0; i < features.rows; i++) {
        p->enough[i] = fmax(1e-8 * p->left[i], NEGLIGIBLE * problem->noise * problem->noise);
        for (size_t j = 0; j < features.columns; j++) {
            p->left[i] -= *bf_at(features, i, j) * *bf_at(features, i, j);
        }
    }
    take_pivots(p);
    return BF_OK;
}

bf_status bf_sparse_extend(const bf_gp_problem *problem, bf_matrix candidates, size_t most,
                           bf_arena *arena, bf_matrix *inducing, bf_error *error) {
    pivoting p = {.candidates = candidates};
    most = bf_min(most, inducing->rows + candidates.rows);
    if (most <= inducing->rows) {
        return BF_OK;
    }
    BF_TRY(bf_matrix_new(most, inducing->columns, arena, &p.chosen, error));
    p.chosen.rows = inducing->rows;
    bf_matrix_copy(*inducing, p.chosen);
    bf_pad_points(p.chosen);
    bf_pad_points(candidates);
    bf_arena scratch = {0};
    bf_status status = extend(problem, &p, most, &scratch, error);
    bf_arena_free(&scratch);
    *inducing = p.chosen;
    return status;
}

/* Among more sites than the candidates. */
static bf_status scout(const bf_gp_problem *problem, const bf_inducing *inducing, uint64_t seed,
                       bf_arena *scratch, bf_missed_rows *missed_rows, bf_error *error) {
    bf_gp_problem sample = *problem;
    bf_projection projection;
    size_t count = bf_min(problem->sites.all.rows, MOST_SCOUTED);
    BF_TRY(bf_sites_sample(&problem->sites, count, seed, scratch, &sample.sites, error));
    BF_TRY(bf_missed_rows_new(inducing->points.columns, inducing->missed, scratch, missed_rows,
                              error));
    BF_TRY(bf_projection_new(&sample, inducing->points, 0, 1, scratch, &projection, error));
    count = bf_projection_start(&projection) ? count : 0;
    bf_projector *p = projection.workers;
    for (size_t first = 0; first < count; first += BF_SPARSE_ROWS) {
        bf_matrix points =
            bf_rows_of(sample.sites.inputs, first, bf_min(BF_SPARSE_ROWS, count - first));
        bf_projector_load(&projection, p, points, (bf_matrix){0});
        for (size_t i = 0; i < points.rows; i++) {
            p->noises[i] = bf_site_noise(&sample, first + i, p->priors[i]);
        }
        bf_projector_find_missed_rows(p, points, missed_rows);
    }
    return BF_OK;
}

static bf_status choose(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                        bf_arena *scratch, bf_inducing *inducing, bf_error *error) {
    size_t most = inducing->points.rows;
    size_t count =
        bf_min(problem->sites.all.rows, bf_max(FEWEST_CANDIDATES, CANDIDATES_PER_POINT * most));
    bf_gp_problem sample = *problem;
    BF_TRY(bf_sites_sample(&problem->sites, count, effort.seed, scratch, &sample.sites, error));
    pivoting p = {.candidates = sample.sites.inputs, .chosen = bf_rows_of(inducing->points, 0, 0)};
    BF_TRY(open_pivoting(problem, most, scratch, &p, error));
    for (size_t i = 0; i < count; i++) {
        p.enough[i] = enough_for(problem, p.left[i], bf_site_noise(&sample, i, p.left[i]));
    }
    take_pivots(&p);
    for (size_t i = 0; i < count; i++) {
        inducing->missed += fmax(0, p.left[i]) / bf_site_noise(&sample, i, 0) / (double)count;
    }
    inducing->points = p.chosen;
    if (p.chosen.rows == most || count == problem->sites.all.rows) {
        return BF_OK;
    }
    bf_missed_rows missed_rows;
    BF_TRY(scout(problem, inducing, effort.seed, scratch, &missed_rows, error));
    return bf_sparse_extend(problem, missed_rows.points, most, arena, &inducing->points, error);
}

bf_status bf_sparse_plan(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                         const void **plan, bf_error *error) {
    size_t most = bf_min(bf_sparse_most_inducing(problem), effort.is_rough ? MOST_ROUGH : SIZE_MAX);
    bf_inducing *inducing = NULL;
    BF_TRY(BF_NEW(arena, inducing, 1, error));
    BF_TRY(bf_matrix_new(bf_min(most, problem->sites.all.rows), problem->sites.inputs.columns,
                         arena, &inducing->points, error));
    *plan = inducing;
    bf_arena scratch = {0};
    bf_status status = choose(problem, effort, arena, &scratch, inducing, error);
    bf_arena_free(&scratch);
    return status;
}
