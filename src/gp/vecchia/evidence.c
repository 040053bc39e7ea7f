/* A site comes last in its set, so the last row of the set's factor L gives its density. With
 * w = L^-T e_last, z = L^-1 (dK/dtheta) w and the whitened remainders y, a parameter's gradient is
 * the sum over the columns of y_last (y^T z - y_last z_last / 2), less z_last / 2. The Fisher
 * information is z^T z - z_last^2 / 2 (Guinness, 2021). */
#include "gp/vecchia/vecchia.h"

#include "base/threads.h"
#include "gp/regression.h"

#include <math.h>
#include <string.h>

enum {
    TERMS_AT_A_TIME = 1 << 15
};

typedef struct {
    bf_sets sets;
    bf_regression regression;
    const size_t *positions;
    size_t first_change; /* the side that holds the first parameter's z */
    double *gradient;
    bf_matrix information;
    bf_matrix last_rows; /* room for two of each set's sides */
    /* The tile in hand. */
    size_t top;
    size_t rows;
    size_t left;
    char padding[64];
} worker;

typedef struct {
    worker *workers;
    size_t count;
    bf_regression regression;
    bf_tree *tree; /* of the sites; NULL until they are first left out */
} team;

static bf_status open_team(const bf_gp_problem *problem, const bf_conditionals *terms, size_t count,
                           bf_arena *arena, team *t, bf_error *error) {
    size_t *positions = NULL;
    size_t first_change = bf_round_up(problem->sites.trend.columns + 1, BF_LANE_BLOCK);
    size_t most = problem->kernel->parameter_count + bf_noise_parameter_count(problem);
    t->count = (size_t)bf_threads_for(50 * (double)count * pow((double)terms->width, 2));
    BF_TRY(bf_free_positions(problem->kernel, arena, &positions, error));
    BF_TRY(BF_NEW(arena, t->workers, t->count, error));
    for (worker *w = t->workers; w < t->workers + t->count; w++) {
        *w = (worker){.positions = positions, .first_change = first_change};
        BF_TRY(bf_sets_new(problem, terms->width, first_change + most, arena, &w->sets, error));
        BF_TRY(bf_regression_new(problem, arena, &w->regression, error));
        BF_TRY(bf_matrix_new(most, most + 1, arena, &w->information, error));
        BF_TRY(bf_matrix_new((size_t)2 * BF_PAD, problem->sites.trend.columns + 1, arena,
                             &w->last_rows, error));
        w->gradient = bf_at(w->information, 0, most);
    }
    return bf_regression_new(problem, arena, &t->regression, error);
}

/* Lanes past the last term repeat it, with the weight 0. */
static void whiten(bf_sets *sets, const bf_conditionals *terms, size_t first,
                   double weights[BF_PAD]) {
    bf_matrix targets = bf_trend_and_residual(&sets->problem->sites);
    size_t largest = 0;
    for (size_t k = first; k < bf_min(first + BF_PAD, terms->count); k++) {
        largest = bf_max(largest, terms->sizes[k]);
    }
    bf_sets_begin(sets, largest);
    for (size_t lane = 0; lane < BF_PAD; lane++) {
        size_t k = bf_min(first + lane, terms->count - 1);
        weights[lane] = first + lane < terms->count ? terms->weights[k] : 0;
        bf_sets_put_sites(sets, lane, terms->members + k * terms->width, terms->sizes[k], 0,
                          targets);
    }
    bf_sets_factor(sets, sets->problem->jitter);
    bf_sets_solve(sets, 0, targets.columns);
}

static void add_densities(worker *w, const bf_conditionals *terms, size_t first, bf_matrix update) {
    (void)update;
    bf_sets *sets = &w->sets;
    double weights[BF_PAD];
    whiten(sets, terms, first, weights);
    size_t last = sets->size - 1;
    for (size_t lane = 0; lane < BF_PAD && weights[lane] > 0; lane++) {
        size_t at = last * BF_PAD + lane;
        bf_regression_add(&w->regression, bf_at(sets->sides, at, 0), sets->sides.stride,
                          sqrt(weights[lane]));
        w->regression.log_determinant -= 2 * weights[lane] * log(*bf_at(sets->factor, at, last));
    }
}

/* Batches are dealt out in a fixed order, so that the sums repeat exactly. */
static void visit_terms(team *t, const bf_conditionals *terms,
                        void (*visit)(worker *, const bf_conditionals *, size_t, bf_matrix)) {
    size_t batches = (terms->count + BF_PAD - 1) / BF_PAD;
#pragma omp parallel for schedule(static) num_threads((int)t->count)
    for (size_t w = 0; w < t->count; w++) {
        for (size_t b = batches * w / t->count; b < batches * (w + 1) / t->count; b++) {
            visit(&t->workers[w], terms, b * BF_PAD, t->regression.update);
        }
    }
}

static void add_terms(team *t, const bf_conditionals *terms) {
    visit_terms(t, terms, add_densities);
    for (worker *w = t->workers; w < t->workers + t->count; w++) {
        bf_regression_merge(&w->regression, &t->regression);
        bf_regression_reset(&w->regression);
    }
}

static double finish(team *t, const bf_gp_problem *problem, double count) {
    if (!isfinite(t->regression.log_determinant)) {
        return -INFINITY;
    }
    return bf_regression_finish(&t->regression, problem->is_flat, count);
}

bf_status bf_vecchia_open(bf_evidence *evidence, bf_arena *arena, bf_error *error) {
    const bf_conditionals *terms = evidence->problem->plan;
    team *t = NULL;
    BF_TRY(BF_NEW(arena, t, 1, error));
    evidence->work = t;
    evidence->count = (double)terms->count;
    return open_team(evidence->problem, terms, terms->count, arena, t, error);
}

bf_status bf_vecchia_value(bf_evidence *evidence, bf_error *error) {
    (void)error;
    team *t = evidence->work;
    bf_regression_reset(&t->regression);
    add_terms(t, evidence->problem->plan);
    evidence->log_evidence = finish(t, evidence->problem, evidence->count);
    evidence->quadratic = t->regression.quadratic;
    return BF_OK;
}

bf_status bf_vecchia_whole_evidence(const bf_gp_problem *problem, const bf_tree *tree,
                                    const bf_conditioning *job, bf_conditioned *result,
                                    bf_error *error) {
    size_t capacity = bf_min(TERMS_AT_A_TIME, tree->count);
    bf_conditionals terms;
    team t;
    uint32_t *slots = NULL;
    BF_TRY(bf_conditionals_new(problem, capacity, job->scratch, &terms, error));
    BF_TRY(open_team(problem, &terms, capacity, job->scratch, &t, error));
    BF_TRY(BF_NEW(job->scratch, slots, capacity, error));
    for (size_t first = 0; first < tree->count && isfinite(t.regression.log_determinant);
         first += capacity) {
        for (size_t k = 0; k < capacity; k++) {
            slots[k] = (uint32_t)(first + k);
        }
        BF_TRY(bf_options_report(job->options, "conditioning on the rows", error));
        BF_TRY(bf_conditionals_find(tree, slots, bf_min(capacity, tree->count - first), &terms,
                                    error));
        add_terms(&t, &terms);
    }
    double log_evidence = finish(&t, problem, (double)tree->count);
    result->log_evidence = isfinite(t.regression.log_determinant) ? log_evidence : NAN;
    result->update = t.regression.update;
    return BF_OK;
}

static void multiply_tile(void *context, size_t parameter, const double *tile) {
    worker *w = context;
    bf_sets *sets = &w->sets;
    double *change = bf_at(sets->sides, 0, w->first_change + w->positions[parameter]);
    double jitter = sets->problem->jitter;
    bf_simd()->lane_multiply(w->top, w->rows, w->left, tile, sets->weights, change);
    for (size_t c = 0; w->top + w->rows > w->left && c < BF_LANE_BLOCK; c++) {
        const double *diagonal = tile + (c * w->rows + w->left + c - w->top) * BF_PAD;
        for (size_t lane = 0, at = (w->left + c) * BF_PAD; lane < BF_PAD; lane++) {
            change[at + lane] += jitter * diagonal[lane] * sets->weights[at + lane];
        }
    }
}

/* Leaves each parameter's z in its side. */
static void find_changes(worker *w) {
    bf_sets *sets = &w->sets;
    size_t count = w->information.rows;
    bf_matrix changes = bf_columns(sets->sides, w->first_change, count);
    size_t first_noise = count - bf_noise_parameter_count(sets->problem);
    bf_sets_find_last_row(sets);
    bf_matrix_zero(changes);
    for (w->left = 0; w->left < sets->size; w->left += BF_LANE_BLOCK) {
        for (w->top = 0; w->top < w->left + BF_LANE_BLOCK; w->top += BF_SET_TILE_ROWS) {
            w->rows = bf_min(BF_SET_TILE_ROWS, w->left + BF_LANE_BLOCK - w->top);
            bf_kernel_tile_derivatives(&sets->evaluator, bf_sets_part(sets, w->top, w->rows),
                                       bf_sets_part(sets, w->left, BF_LANE_BLOCK), BF_PAIR_LANES,
                                       multiply_tile, w);
        }
    }
    for (size_t at = 0; at < changes.rows; at++) {
        if (sets->sites[at] != BF_NO_SITE) {
            bf_site_noise_slopes(sets->problem, sets->sites[at], bf_at(changes, at, first_noise),
                                 changes.stride);
        }
    }
    for (size_t j = first_noise; j < count; j++) {
        bf_simd()->multiply(changes.rows, 1, sets->weights, bf_at(changes, 0, j),
                            bf_at(changes, 0, j));
    }
    bf_sets_solve(sets, w->first_change, count);
}

static void add_lane_multiples(size_t size, const double *restrict scales, const double *restrict x,
                               double *restrict sums) {
    for (size_t at = 0; at < size; at += BF_PAD) {
        for (size_t lane = 0; lane < BF_PAD; lane++) {
            sums[at + lane] += scales[lane] * x[at + lane];
        }
    }
}

/* Sets the weights to the vector whose dot product with z is the gradient. The sides hold the
 * whitened [H r], which the update turns into the remainders. */
static void find_multiplier(bf_sets *sets, bf_matrix update, bf_matrix work) {
    size_t rank = update.rows - 1;
    size_t size = sets->sides.rows;
    size_t last = size - BF_PAD;
    bf_matrix remainders = bf_rows_of(work, 0, BF_PAD);  /* of the last row */
    bf_matrix shares = bf_rows_of(work, BF_PAD, BF_PAD); /* of each side in the sum */
    bf_remainders(update, bf_part(sets->sides, last, 0, BF_PAD, rank + 1), remainders);
    bf_multiply(-1, remainders, BF_PLAIN, bf_rows_of(update, 0, rank), BF_TRANSPOSED, 0,
                bf_columns(shares, 0, rank));
    bf_matrix_copy(bf_columns(remainders, rank, 1), bf_columns(shares, rank, 1));
    memset(sets->weights, 0, size * sizeof(double));
    for (size_t k = 0; k <= rank; k++) {
        add_lane_multiples(size, bf_at(shares, 0, k), bf_at(sets->sides, 0, k), sets->weights);
    }
    for (size_t at = last; at < size; at++) {
        sets->weights[at] = 0.5 * (sets->weights[at] - 1);
    }
}

static void add_derivatives(worker *w, const bf_conditionals *terms, size_t first,
                            bf_matrix update) {
    const bf_simd_loops *simd = bf_simd();
    bf_sets *sets = &w->sets;
    double weights[BF_PAD];
    whiten(sets, terms, first, weights);
    find_changes(w);
    size_t size = sets->sides.rows;
    double *scales = sets->factor.data; /* the factor has done its work */
    find_multiplier(sets, update, w->last_rows);
    for (size_t at = 0; at < size; at++) {
        sets->weights[at] *= weights[at % BF_PAD];
        scales[at] = sqrt(weights[at % BF_PAD] * (at < size - BF_PAD ? 1 : 0.5));
    }
    for (size_t j = 0; j < w->information.rows; j++) {
        double *change = bf_at(sets->sides, 0, w->first_change + j);
        w->gradient[j] += simd->dot(size, sets->weights, change);
        simd->multiply(size, 1, scales, change, change);
        for (size_t k = 0; k <= j; k++) {
            *bf_at(w->information, j, k) +=
                simd->dot(size, change, bf_at(sets->sides, 0, w->first_change + k));
        }
    }
}

bf_status bf_vecchia_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                 bf_error *error) {
    const bf_gp_problem *problem = evidence->problem;
    team *t = evidence->work;
    size_t count = information.rows;
    for (worker *w = t->workers; w < t->workers + t->count; w++) {
        w->information.rows = count;
        bf_matrix_zero(w->information);
    }
    visit_terms(t, problem->plan, add_derivatives);
    memset(gradient, 0, count * sizeof(double));
    bf_matrix_zero(information);
    for (worker *w = t->workers; w < t->workers + t->count; w++) {
        bf_simd()->add_scaled(count, 1, w->gradient, gradient);
        for (size_t j = 0; j < count; j++) {
            bf_simd()->add_scaled(count, 1, bf_at(w->information, 0, j), bf_at(information, 0, j));
        }
    }
    bf_matrix_mirror(information);
    (void)error;
    return BF_OK;
}

static bf_status grow_tree(const bf_evidence *evidence, bf_tree **result, bf_error *error) {
    bf_matrix metric;
    bf_tree *tree = NULL;
    BF_TRY(BF_NEW(evidence->arena, tree, 1, error));
    BF_TRY(bf_metric_new(evidence->problem, evidence->arena, &metric, error));
    BF_TRY(bf_tree_new(metric, evidence->problem->sites.inputs, evidence->arena, tree, error));
    *result = tree;
    return BF_OK;
}

/* Predicts each site from its neighbours, as a GP with these values would. */
bf_status bf_vecchia_leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                    bf_error *error) {
    team *t = evidence->work;
    bf_vecchia_choices choices = {0};
    bf_gp gp = {.problem = *evidence->problem, .variance_factor = 1, .own = &choices};
    bf_matrix targets = bf_trend_and_residual(&gp.problem.sites);
    bf_arena scratch = {0};
    if (t->tree == NULL) {
        BF_TRY(grow_tree(evidence, &t->tree, error));
    }
    BF_TRY(bf_matrix_new(targets.rows, targets.columns, &scratch, &gp.dual, error));
    bf_remainders(t->regression.update, targets, gp.dual);
    bf_held_out_sites all = {NULL, targets.rows, 0, errors, variances, NULL};
    bf_status status = bf_vecchia_predict_left_out(
        &gp, t->tree, 2 * bf_vecchia_neighbors(&gp.problem), &all, error);
    bf_arena_free(&scratch);
    return status;
}
