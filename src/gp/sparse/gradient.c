/* With A the sites' features, V their noise variances, mu and beta = L^-T mu the solution's means
 * and dual, and D = V^-1 (Z - A mu), the bound's derivatives by the kernel's values are:
 *     between sites and inducing points   D beta^T + V^-1 A (I - B^-1) L^-1
 *     among inducing points               -L^-T (mu mu^T + B - 2 I + B^-1) L^-1 / 2
 *     at a site                           -1 / (2 V)
 * The information is the regression's average information, plus a curvature for the variance that
 * is missed. That is taken to be exponential in the parameters, with its slope from a sample. */
#include "gp/sparse/sparse.h"

#include "linalg/cholesky.h"

#include <math.h>
#include <string.h>

/* Contracts a kernel's derivatives with weights, and multiplies them by a vector on each side. */
typedef struct {
    const size_t *positions;
    double *gradient;
    bf_matrix by_row;    /* dK right, for each parameter */
    bf_matrix by_column; /* dK^T left */
    const double *left;
    const double *right;
    /* The tile in hand. */
    size_t top;
    size_t first;
    bf_matrix tile_weights;
    double tile_left[BF_TILE_ROWS];
} contraction;

typedef struct {
    contraction c;
    bf_matrix kernel;
    bf_matrix weights;
    bf_matrix duals;       /* D */
    double *diagonal;      /* weights */
    double *noise_slopes;  /* of one site */
    bf_matrix projected;   /* A^T V^-1 U, where U is dK beta or dV alpha */
    bf_matrix information; /* U^T V^-1 U */
    char padding[64];
} worker;

typedef struct {
    const bf_gp_problem *problem;
    const bf_projection *projection;
    bf_sparse_solution solution;
    bf_matrix inverse;    /* L^-1 */
    bf_matrix correction; /* (I - B^-1) L^-1 */
    bf_matrix square[2];  /* scratch */
    worker *workers;
    size_t count; /* of parameters */
} sweep;

static void contract_tile(void *context, size_t parameter, const double *tile) {
    contraction *c = context;
    size_t position = c->positions[parameter];
    c->gradient[position] += bf_simd()->contract(
        c->tile_weights.rows, c->tile_weights.columns, tile, c->tile_weights.data, c->tile_left,
        c->right + c->first, bf_at(c->by_row, c->top, position),
        bf_at(c->by_column, c->first, position));
}

static void contract(contraction *c, bf_evaluator *evaluator, bf_matrix a, bf_matrix b,
                     bf_matrix weights) {
    for (c->top = 0; c->top < a.rows; c->top += BF_TILE_ROWS) {
        size_t height = bf_min(BF_TILE_ROWS, a.rows - c->top);
        memset(c->tile_left, 0, sizeof c->tile_left);
        memcpy(c->tile_left, c->left + c->top, height * sizeof(double));
        memset(c->tile_weights.data, 0, BF_TILE_SIZE * sizeof(double));
        for (c->first = 0; c->first < b.rows; c->first += BF_TILE_COLUMNS) {
            size_t width = bf_min(BF_TILE_COLUMNS, b.rows - c->first);
            c->tile_weights =
                bf_matrix_of(c->tile_weights.data, bf_round_up(height, BF_PAD), width);
            bf_matrix_copy(bf_part(weights, c->top, c->first, height, width), c->tile_weights);
            bf_kernel_tile_derivatives(evaluator, bf_rows_of(a, c->top, height),
                                       bf_rows_of(b, c->first, width), BF_PAIR_ALL, contract_tile,
                                       c);
        }
    }
}

static void contract_diagonal_tile(void *context, size_t parameter, const double *tile) {
    contraction *c = context;
    c->gradient[c->positions[parameter]] += bf_simd()->dot(c->first, tile, c->left + c->top);
}

static void contract_diagonal(contraction *c, bf_evaluator *evaluator, bf_matrix a,
                              const double *weights) {
    c->left = weights;
    for (c->top = 0; c->top < a.rows; c->top += BF_TILE_ROWS) {
        c->first = bf_min(BF_TILE_ROWS, a.rows - c->top);
        bf_matrix some = bf_rows_of(a, c->top, c->first);
        bf_kernel_tile_derivatives(evaluator, some, some, BF_PAIR_DIAGONAL, contract_diagonal_tile,
                                   c);
    }
}

static void scale_rows(const double *scales, bf_matrix matrix) {
    for (size_t j = 0; j < matrix.columns; j++) {
        bf_simd()->multiply(matrix.rows, 1, scales, bf_at(matrix, 0, j), bf_at(matrix, 0, j));
    }
}

/* `explained` is a^T (I - B^-1) a. */
static void add_site(const sweep *s, worker *w, const bf_projector *p, size_t site, size_t i,
                     double explained) {
    size_t first = s->count - bf_noise_parameter_count(s->problem);
    double precision = 1 / p->noises[i];
    double by_noise = 0.5 * precision * ((p->priors[i] - explained) * precision - 1);
    for (size_t k = 0; k < w->duals.columns; k++) {
        by_noise += 0.5 * pow(*bf_at(w->duals, i, k), 2);
    }
    w->diagonal[i] = s->problem->jitter * by_noise - 0.5 * precision;
    bf_site_noise_slopes(s->problem, site, w->noise_slopes, 1);
    for (size_t j = first; j < s->count; j++) {
        w->c.gradient[j] += by_noise * w->noise_slopes[j - first];
        *bf_at(w->c.by_row, i, j) =
            w->noise_slopes[j - first] * *bf_at(w->duals, i, w->duals.columns - 1);
    }
}

static void add_sites(const sweep *s, worker *w, bf_projector *p, size_t first) {
    const bf_sites *sites = &s->problem->sites;
    bf_matrix inducing = s->projection->inducing;
    size_t count = bf_min(BF_SPARSE_ROWS, sites->all.rows - first);
    bf_matrix points = bf_rows_of(sites->inputs, first, count);
    w->weights.rows = w->duals.rows = w->kernel.rows = w->c.by_row.rows = count;
    bf_projector_load(s->projection, p, points, w->kernel);
    bf_matrix features = bf_columns(p->features, 0, inducing.rows);
    double *precisions = p->counts;
    double *explained = memset(p->missed, 0, count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        p->noises[i] = bf_site_noise(s->problem, first + i, p->priors[i]);
        precisions[i] = 1 / p->noises[i];
    }
    bf_remainders(s->solution.update, bf_rows_of(bf_trend_and_residual(sites), first, count),
                  w->duals);
    bf_multiply(-1, features, BF_PLAIN, s->solution.means, BF_PLAIN, 1, w->duals);
    scale_rows(precisions, w->duals);
    bf_multiply(1, features, BF_PLAIN, s->correction, BF_PLAIN, 0, w->weights);
    for (size_t j = 0; j < inducing.rows; j++) {
        double *column = bf_at(w->kernel, 0, j);
        bf_simd()->multiply(count, 1, bf_at(w->weights, 0, j), column, column);
        bf_simd()->add_scaled(count, 1, column, explained);
    }
    scale_rows(precisions, w->weights);
    bf_multiply(1, w->duals, BF_PLAIN, s->solution.dual, BF_TRANSPOSED, 1, w->weights);
    bf_matrix_zero(w->c.by_row);
    for (size_t i = 0; i < count; i++) {
        add_site(s, w, p, first + i, i, explained[i]);
    }
    w->c.left = bf_at(w->duals, 0, w->duals.columns - 1);
    contract(&w->c, &p->evaluator, points, inducing, w->weights);
    contract_diagonal(&w->c, &p->evaluator, points, w->diagonal);
    bf_matrix weighted = bf_columns(w->kernel, 0, s->count);
    bf_matrix_copy(w->c.by_row, weighted);
    scale_rows(precisions, weighted);
    bf_multiply(1, features, BF_TRANSPOSED, weighted, BF_PLAIN, 1, w->projected);
    bf_multiply(1, w->c.by_row, BF_TRANSPOSED, weighted, BF_PLAIN, 1, w->information);
}

static bf_status open_worker(const sweep *s, bf_arena *arena, worker *w, bf_error *error) {
    size_t size = s->inverse.rows;
    size_t *positions = NULL;
    BF_TRY(bf_free_positions(s->problem->kernel, arena, &positions, error));
    w->c.positions = positions;
    w->c.right = bf_at(s->solution.dual, 0, s->solution.dual.columns - 1);
    BF_TRY(BF_NEW(arena, w->c.gradient, s->count, error));
    BF_TRY(BF_NEW(arena, w->c.tile_weights.data, BF_TILE_SIZE, error));
    BF_TRY(BF_NEW(arena, w->diagonal, BF_SPARSE_ROWS, error));
    BF_TRY(BF_NEW(arena, w->noise_slopes, s->count, error));
    BF_TRY(bf_matrix_new(bf_max(size, BF_SPARSE_ROWS), s->count, arena, &w->c.by_row, error));
    BF_TRY(bf_matrix_new(size, s->count, arena, &w->c.by_column, error));
    BF_TRY(bf_matrix_new(BF_SPARSE_ROWS, bf_max(size, s->count), arena, &w->kernel, error));
    w->kernel.columns = size;
    BF_TRY(bf_matrix_new(BF_SPARSE_ROWS, size, arena, &w->weights, error));
    BF_TRY(bf_matrix_new(BF_SPARSE_ROWS, s->solution.dual.columns, arena, &w->duals, error));
    BF_TRY(bf_matrix_new(size, s->count, arena, &w->projected, error));
    return bf_matrix_new(s->count, s->count, arena, &w->information, error);
}

/* Leaves I - B^-1 in the first square. */
static bf_status open_sweep(const bf_evidence *evidence, bf_arena *arena, sweep *s,
                            bf_error *error) {
    size_t size = s->projection->inducing.rows;
    BF_TRY(bf_sparse_solve_sites(evidence, arena, &s->solution, error));
    BF_TRY(bf_matrix_new(size, size, arena, &s->inverse, error));
    BF_TRY(bf_matrix_new(size, size, arena, &s->correction, error));
    BF_TRY(bf_matrix_new(size, size, arena, &s->square[0], error));
    BF_TRY(bf_matrix_new(size, size, arena, &s->square[1], error));
    bf_matrix_copy(s->solution.root, s->square[0]);
    bf_cholesky_invert(s->square[0]);
    for (size_t j = 0; j < size; j++) {
        for (size_t i = j; i < size; i++) {
            *bf_at(s->square[0], i, j) = (i == j) - *bf_at(s->square[0], i, j);
            *bf_at(s->inverse, i, j) = *bf_at(s->projection->root, i, j);
        }
    }
    bf_matrix_mirror(s->square[0]);
    bf_invert_lower(s->inverse);
    bf_multiply(1, s->square[0], BF_PLAIN, s->inverse, BF_PLAIN, 0, s->correction);
    BF_TRY(BF_NEW(arena, s->workers, s->projection->worker_count, error));
    for (size_t w = 0; w < s->projection->worker_count; w++) {
        BF_TRY(open_worker(s, arena, &s->workers[w], error));
    }
    return BF_OK;
}

static void add_matrix(double scale, bf_matrix part, bf_matrix total) {
    for (size_t j = 0; j < part.columns; j++) {
        bf_simd()->add_scaled(part.rows, scale, bf_at(part, 0, j), bf_at(total, 0, j));
    }
}

static void contract_inducing(const sweep *s, contraction *c, bf_matrix weights) {
    bf_matrix inducing = s->projection->inducing;
    for (size_t j = 0; j < inducing.rows; j++) {
        *bf_at(weights, j, j) *= 1 + bf_inducing_jitter(inducing.rows);
    }
    c->by_row.rows = inducing.rows;
    bf_matrix_zero(c->by_row);
    contract(c, &s->projection->workers->evaluator, inducing, inducing, weights);
}

/* Takes dK beta among the inducing points from the first worker's dK^T alpha. */
static void add_inducing(const sweep *s, double *zeros) {
    contraction *c = &s->workers->c;
    bf_matrix middle = s->square[0];
    size_t size = middle.rows;
    add_matrix(-1, bf_part(s->projection->workers->sums.gram, 0, 0, size, size), middle);
    bf_add_square(-1, s->solution.means, BF_PLAIN, middle);
    bf_matrix_mirror(middle);
    bf_multiply(0.5, middle, BF_PLAIN, s->inverse, BF_PLAIN, 0, s->square[1]);
    bf_multiply(1, s->inverse, BF_TRANSPOSED, s->square[1], BF_PLAIN, 0, middle);
    c->left = zeros;
    contract_inducing(s, c, middle);
    add_matrix(-1, c->by_row, c->by_column);
}

/* dQ alpha = U + A w, so twice the information is U^T V^-1 U + w^T w - |B^-1/2 (A^T V^-1 U - w)|^2.
 */
static void find_information(const sweep *s, bf_matrix information) {
    worker *total = s->workers;
    bf_matrix shift = total->c.by_column;
    bf_solve_lower(s->projection->root, BF_PLAIN, shift);
    add_matrix(-1, shift, total->projected);
    bf_solve_lower(s->solution.root, BF_PLAIN, total->projected);
    bf_matrix_copy(total->information, information);
    bf_multiply(0.5, shift, BF_TRANSPOSED, shift, BF_PLAIN, 0.5, information);
    bf_multiply(-0.5, total->projected, BF_TRANSPOSED, total->projected, BF_PLAIN, 1, information);
}

/* With c = K^-1 k among the inducing points, a site misses k(x, x) - 2 c^T k + c^T K c. */
static bf_status add_missed_curvature(const sweep *s, const double *zeros, bf_matrix information,
                                      bf_arena *scratch, bf_error *error) {
    worker *w = s->workers;
    bf_projector *p = s->projection->workers;
    bf_gp_problem sample = *s->problem;
    size_t count = bf_min(BF_SPARSE_ROWS, sample.sites.all.rows);
    BF_TRY(bf_sites_sample(&s->problem->sites, count, 1, scratch, &sample.sites, error));
    bf_projector_load(s->projection, p, sample.sites.inputs, (bf_matrix){0});
    double *slope = memset(w->c.gradient, 0, s->count * sizeof(double));
    double missed = 0;
    for (size_t i = 0; i < count; i++) {
        w->diagonal[i] = 1 / bf_site_noise(&sample, i, p->priors[i]);
        p->counts[i] = -2 * w->diagonal[i];
        missed += w->diagonal[i] * p->missed[i];
        bf_site_noise_slopes(&sample, i, w->noise_slopes, 1);
        bf_simd()->add_scaled(bf_noise_parameter_count(&sample),
                              -pow(w->diagonal[i], 2) * p->missed[i], w->noise_slopes,
                              slope + s->count - bf_noise_parameter_count(&sample));
    }
    w->kernel.rows = w->weights.rows = count;
    bf_multiply(1, bf_columns(p->features, 0, s->inverse.rows), BF_PLAIN, s->inverse, BF_PLAIN, 0,
                w->kernel);
    bf_matrix_copy(w->kernel, w->weights);
    scale_rows(p->counts, w->weights);
    bf_multiply(-0.5, w->kernel, BF_TRANSPOSED, w->weights, BF_PLAIN, 0, s->square[0]);
    w->c.left = zeros;
    contract(&w->c, &p->evaluator, sample.sites.inputs, s->projection->inducing, w->weights);
    contract_inducing(s, &w->c, s->square[0]);
    contract_diagonal(&w->c, &p->evaluator, sample.sites.inputs, w->diagonal);
    if (missed > 1e-6 * (double)count) {
        bf_matrix column = bf_matrix_of(slope, s->count, 1);
        bf_multiply(p->sums.missed / (2 * missed * missed), column, BF_PLAIN, column, BF_TRANSPOSED,
                    1, information);
    }
    return BF_OK;
}

static bf_status differentiate(const bf_evidence *evidence, double *gradient, bf_matrix information,
                               bf_arena *scratch, bf_error *error) {
    sweep s = {.problem = evidence->problem,
               .projection = &((bf_sparse_work *)evidence->work)->projection,
               .count = information.rows};
    size_t workers = s.projection->worker_count;
    double *zeros = NULL;
    BF_TRY(open_sweep(evidence, scratch, &s, error));
    BF_TRY(BF_NEW(scratch, zeros, s.inverse.rows + BF_SPARSE_ROWS, error));
#pragma omp parallel for schedule(static) num_threads((int)workers)
    for (size_t w = 0; w < workers; w++) {
        for (size_t first = w * BF_SPARSE_ROWS; first < s.problem->sites.all.rows;
             first += workers * BF_SPARSE_ROWS) {
            add_sites(&s, &s.workers[w], &s.projection->workers[w], first);
        }
    }
    for (const worker *w = s.workers + 1; w < s.workers + workers; w++) {
        bf_simd()->add_scaled(s.count, 1, w->c.gradient, s.workers->c.gradient);
        add_matrix(1, w->c.by_column, s.workers->c.by_column);
        add_matrix(1, w->projected, s.workers->projected);
        add_matrix(1, w->information, s.workers->information);
    }
    add_inducing(&s, zeros);
    memcpy(gradient, s.workers->c.gradient, s.count * sizeof(double));
    find_information(&s, information);
    return add_missed_curvature(&s, zeros, information, scratch, error);
}

bf_status bf_sparse_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = differentiate(evidence, gradient, information, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
