/* Vecchia suits rough functions with little noise, and the sparse solver smooth ones with much.
 * Where a few hundred inducing points miss much of the variance, Vecchia wins at once. Otherwise
 * both are fitted to a sample, and predict what was held out of it: scattered rows, and blocks. */
#include "select/solver_choice.h"

#include "frame/reservoir.h"
#include "gp/neighbors/tree.h"
#include "gp/rows.h"
#include "gp/solvers.h"
#include "select/tuning.h"

#include <math.h>

typedef struct {
    const bf_gp *whole;
    const bf_trend *trend;
    uint64_t seed;
    bf_block kept;
    bf_block held;
    bf_arena arena;
    bf_error *error;
} trial;

static bf_status mark_blocks(trial *t, bf_matrix points, bool *is_held) {
    bf_matrix metric;
    bf_tree tree;
    bf_search search;
    size_t *centers = NULL;
    BF_TRY(bf_metric_new(&t->whole->problem, &t->arena, &metric, t->error));
    BF_TRY(bf_tree_new(metric, points, &t->arena, &tree, t->error));
    BF_TRY(bf_search_new(&tree, points.rows / BF_TRIAL_ROWS_PER_BLOCK_ROW, &t->arena, &search,
                         t->error));
    BF_TRY(bf_spread_indices(BF_TRIAL_BLOCKS, points.rows, t->seed, &t->arena, &centers, t->error));
    for (size_t b = 0; b < BF_TRIAL_BLOCKS; b++) {
        bf_metric_place(metric, points, centers[b], search.point);
        bf_search_run(&search);
        for (size_t k = 0; k < search.count; k++) {
            is_held[search.found[k]] = true;
        }
    }
    return BF_OK;
}

static bf_status split_rows(trial *t) {
    bf_block own = t->whole->rows;
    const bf_block *rows = &own;
    if (t->whole->has_stand_ins) {
        BF_TRY(bf_rows_of_stand_ins(&t->whole->problem, &t->arena, &own, t->error));
    }
    bf_reservoir sample;
    bool *is_held = NULL;
    BF_TRY(bf_reservoir_new(BF_TRIAL_ROWS, rows->inputs.columns, t->seed, &t->arena, &sample,
                            t->error));
    bf_reservoir_add(&sample, rows, (double)rows->inputs.rows);
    size_t count = sample.rows.inputs.rows;
    BF_TRY(BF_NEW(&t->arena, is_held, count, t->error));
    BF_TRY(mark_blocks(t, sample.rows.inputs, is_held));
    BF_TRY(bf_block_new(count, rows->inputs.columns, &t->arena, &t->kept, t->error));
    BF_TRY(bf_block_new(count, rows->inputs.columns, &t->arena, &t->held, t->error));
    for (size_t i = 0; i < count; i++) {
        bf_block *part = is_held[i] || bf_mix_bits(i) % BF_TRIAL_ROWS_PER_SCATTERED_ROW == 0
                             ? &t->held
                             : &t->kept;
        bf_block_copy_row(&sample.rows, i, part, part->inputs.rows++);
    }
    bf_pad_points(t->kept.inputs);
    bf_pad_points(t->held.inputs);
    return BF_OK;
}

/* Adds the mean log density of the held-out rows to the score. The trend is taken at its mode,
 * since both solvers know it about as well. */
static bf_status score_held_rows(trial *t, const bf_gp *gp, bf_matrix weights, double *score) {
    bf_matrix points = t->held.inputs;
    size_t capacity = bf_round_up(points.rows, BF_PAD);
    bf_evaluator evaluator;
    bf_matrix terms;
    double *priors = NULL;
    bf_query q = {.gp = gp, .evaluator = &evaluator, .capacity = capacity, .wants_spread = true};
    BF_TRY(
        bf_evaluator_new(gp->problem.kernel, gp->problem.values, &t->arena, &evaluator, t->error));
    BF_TRY(bf_matrix_new(capacity, weights.columns, &t->arena, &terms, t->error));
    BF_TRY(bf_matrix_new(weights.rows - 1, capacity, &t->arena, &q.loadings, t->error));
    BF_TRY(BF_NEW(&t->arena, priors, 3 * capacity, t->error));
    q.mean = priors + capacity;
    q.explained = q.mean + capacity;
    BF_TRY(gp->problem.solver->prepare(&q, &t->arena, t->error));
    gp->problem.solver->predict(&q, points);
    bf_kernel_diagonal(&evaluator, points, priors);
    bf_basis_values(t->trend->basis, t->trend->statistics->centers, points, terms);
    bf_multiply(1, bf_rows_of(terms, 0, points.rows), BF_PLAIN,
                bf_rows_of(weights, weights.rows - 1, 1), BF_TRANSPOSED, 1,
                bf_matrix_of(q.mean, points.rows, 1));
    for (size_t i = 0; i < points.rows; i++) {
        double variance = gp->variance_factor * fmax(0, priors[i] - q.explained[i]) +
                          pow(bf_noise_at(&gp->problem, points, i), 2) +
                          pow(t->held.values[BF_NOISE][i], 2);
        *score -= (log(variance) + pow(bf_row_value(&t->held, i) - q.mean[i], 2) / variance) /
                  (2 * (double)points.rows);
    }
    return BF_OK;
}

static bf_status fit_and_score(trial *t, bf_gp *gp, const bf_solver *solver, double *score) {
    bf_posterior posterior;
    gp->kernel = t->whole->kernel;
    gp->problem = t->whole->problem;
    gp->problem.solver = solver;
    gp->problem.noise = t->whole->has_stand_ins ? 0 : gp->problem.noise; /* their rows have it */
    BF_TRY(bf_gp_set_rows(gp, &t->kept, 0, t->trend, t->error));
    if (solver->streaming != NULL) {
        bf_gp_source source = {.block = &t->kept, .seed = t->seed};
        BF_TRY(solver->streaming->absorb(gp, &source, t->trend, NULL, &t->arena, t->error));
    }
    BF_TRY(
        bf_gp_condition(gp, (bf_conditioning){.trend = t->trend}, &t->arena, &posterior, t->error));
    return score_held_rows(t, gp, posterior.weights.centered, score);
}

/* Fits and scores one solver. If it cannot factor its matrices, it scores -infinity. */
static bf_status try_solver(trial *t, const bf_solver *solver, double *score) {
    bf_gp *gp = NULL;
    BF_TRY(bf_gp_new(t->trend->basis, &t->arena, &gp, t->error));
    bf_status status = fit_and_score(t, gp, solver, score);
    bf_gp_release(gp);
    *score = status == BF_OK ? *score : -INFINITY;
    return status == BF_ERROR_NUMERIC ? BF_OK : status;
}

static bf_status run_trial(trial *t, const bf_solver **chosen) {
    const void *plan = NULL;
    double vecchia_score = 0;
    double sparse_score = 0;
    bf_effort effort = {.is_rough = true, .seed = t->seed};
    BF_TRY(BF_SPARSE_SOLVER.plan(&t->whole->problem, effort, &t->arena, &plan, t->error));
    double much = t->whole->has_stand_ins ? BF_MUCH_MISSED_OF_STAND_INS : BF_MUCH_MISSED_VARIANCE;
    if (!(BF_SPARSE_SOLVER.streaming->missed_variance(plan) < much)) {
        return BF_OK;
    }
    BF_TRY(split_rows(t));
    BF_TRY(try_solver(t, &BF_VECCHIA_SOLVER, &vecchia_score));
    BF_TRY(try_solver(t, &BF_SPARSE_SOLVER, &sparse_score));
    if (sparse_score > vecchia_score - BF_TRIAL_TIE) {
        *chosen = &BF_SPARSE_SOLVER;
    }
    return BF_OK;
}

bf_status bf_choose_solver_by_holdout(const bf_gp *gp, const bf_trend *trend, uint64_t seed,
                                      const bf_solver **chosen, bf_error *error) {
    *chosen = &BF_VECCHIA_SOLVER;
    if (!(gp->problem.noise > 0 || gp->has_stand_ins) ||
        gp->rows.inputs.rows < BF_TRIAL_ROWS_PER_BLOCK_ROW) {
        return BF_OK;
    }
    trial t = {.whole = gp, .trend = trend, .seed = seed, .error = error};
    bf_status status = run_trial(&t, chosen);
    bf_arena_free(&t.arena);
    return status;
}
