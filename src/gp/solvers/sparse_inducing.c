/* Inducing points by pivoted Cholesky: each is the site whose variance the ones before explain
 * least (Burt, Rasmussen and van der Wilk, 2020). The candidates are a sample of the sites. */
#include "gp/solvers/sparse.h"

#include "common/memory.h"

#include <math.h>

enum {
    MOST_USUAL = 1024,
    MOST_ROUGH = 256,
    FEWEST_CANDIDATES = 2048,
    CANDIDATES_PER_POINT = 4
};

/* No more are taken once the largest variance left is this share of the noise's, unless their
 * number is given; or this share of its prior, where it is rounding error. */
static const double NEGLIGIBLE = 1e-4;
static const double ROUNDING = 1e-11;

size_t bf_sparse_most_inducing(const bf_gp_problem *problem) {
    return problem->inducing > 0 ? problem->inducing : MOST_USUAL;
}

double bf_inducing_jitter(size_t count) {
    return bf_safe_jitter(count);
}

typedef struct {
    bf_gp_problem problem; /* on the candidates */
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
    bf_matrix candidates = p->problem.sites.inputs;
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

static bf_status choose(const bf_gp_problem *problem, bf_effort effort, bf_arena *scratch,
                        bf_inducing *inducing, bf_error *error) {
    size_t most = inducing->points.rows;
    size_t count =
        bf_min(problem->sites.all.rows, bf_max(FEWEST_CANDIDATES, CANDIDATES_PER_POINT * most));
    pivoting p = {.problem = *problem, .chosen = bf_rows_of(inducing->points, 0, 0)};
    BF_TRY(bf_require_memory((double)count * (double)most, error, "choosing %zu inducing points",
                             most));
    BF_TRY(bf_sites_sample(&problem->sites, count, effort.seed, scratch, &p.problem.sites, error));
    BF_TRY(bf_evaluator_new(problem->kernel, problem->values, scratch, &p.evaluator, error));
    BF_TRY(bf_matrix_new(count, most, scratch, &p.factor, error));
    BF_TRY(BF_NEW(scratch, p.left, 2 * count, error));
    p.enough = p.left + count;
    bf_kernel_diagonal(&p.evaluator, p.problem.sites.inputs, p.left);
    for (size_t i = 0; i < count; i++) {
        double share = problem->inducing > 0 ? 0 : NEGLIGIBLE;
        p.enough[i] = fmax(ROUNDING * p.left[i], share * bf_site_noise(&p.problem, i, p.left[i]));
    }
    for (size_t pivot = 0; p.chosen.rows < most && (pivot = find_pivot(&p)) != SIZE_MAX;) {
        take_pivot(&p, pivot);
    }
    for (size_t i = 0; i < count; i++) {
        inducing->missed += fmax(0, p.left[i]) / bf_site_noise(&p.problem, i, 0) / (double)count;
    }
    inducing->points = p.chosen;
    bf_pad_points(inducing->points);
    return BF_OK;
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
    bf_status status = choose(problem, effort, &scratch, inducing, error);
    bf_arena_free(&scratch);
    return status;
}
