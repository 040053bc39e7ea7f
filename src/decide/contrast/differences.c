/* The difference between each row and its twin. */
#include "decide/contrast/contrast.h"

#include "base/threads.h"

#include <math.h>

/* On one node's scale, the twin's value is its mean, plus `along` times the standardised
 * difference, plus `across` times an independent standard value. */
typedef struct {
    double center; /* of the difference */
    double scale;
    double twin_mean;
    double along;
    double across;
} pair_moments;

typedef struct {
    bf_contrast_worker worker;
    bf_matrix covariance;
    pair_moments *pairs; /* by node, and then by row */
} worker_state;

typedef struct {
    worker_state *workers;
    bf_estimate_of_sum *estimates;
} job;

/* The loadings are subtracted before they are squared, so a small difference keeps its digits. */
static pair_moments moments_of_pair(const bf_predictor *p, bf_matrix covariance, size_t row) {
    size_t own = 2 * row;
    size_t twin = own + 1;
    double shared = *bf_at(covariance, twin, own) - *bf_at(covariance, twin, twin);
    double variance = *bf_at(covariance, own, own) - *bf_at(covariance, twin, own) - shared;
    double twin_variance = *bf_at(covariance, twin, twin);
    for (size_t k = 0; k < p->rank; k++) {
        double loading = *bf_at(p->loadings, k, twin);
        double change = *bf_at(p->loadings, k, own) - loading;
        variance += change * change;
        shared += change * loading;
        twin_variance += loading * loading;
    }
    double scale = sqrt(fmax(0, variance));
    double twin_scale = sqrt(fmax(0, twin_variance));
    double along = scale > 0 ? fmax(-twin_scale, fmin(shared / scale, twin_scale)) : 0;
    return (pair_moments){p->mean[own] - p->mean[twin], scale, p->mean[twin], along,
                          sqrt(twin_scale * twin_scale - along * along)};
}

static bool are_same_points(const bf_block *points, size_t row) {
    bf_matrix cells = bf_block_cells(points);
    bool same = true;
    for (size_t k = 0; k < cells.columns; k++) {
        same &= *bf_at(cells, 2 * row, k) == *bf_at(cells, 2 * row + 1, k);
    }
    return same;
}

static void draw_differences(bf_contrast_worker *worker, size_t node, pair_moments pair,
                             size_t row) {
    const bf_contrast_plan *plan = worker->plan;
    const bf_predictor *p = &worker->nodes.predictors[node];
    const bf_block *points = &worker->batch.block;
    size_t end = bf_first_draw_of(&worker->nodes, node + 1);
    for (size_t k = bf_first_draw_of(&worker->nodes, node); k < end; k++) {
        double twin =
            pair.twin_mean + pair.along * plan->sum_scores[k] + pair.across * plan->other_scores[k];
        double own = twin + pair.center + pair.scale * plan->sum_scores[k];
        worker->draws[k] = bf_expected_target(p, points, 2 * row, own) -
                           bf_expected_target(p, points, 2 * row + 1, twin);
    }
}

/* Warps and links rise, so the sign of a difference is that on the node's scale. */
static bf_estimate_of_sum estimate_row(worker_state *state, size_t row) {
    bf_contrast_worker *worker = &state->worker;
    for (size_t k = 0; k < worker->nodes.count; k++) {
        pair_moments pair = state->pairs[k * BF_CONTRAST_ROWS + row];
        worker->centers[k] = pair.center;
        worker->scales[k] = pair.scale;
        if (!worker->plan->is_plain) {
            draw_differences(worker, k, pair, row);
        }
    }
    bf_estimate_of_sum on_scale = bf_estimate_from_nodes(worker);
    if (worker->plan->is_plain) {
        return on_scale;
    }
    bf_estimate_of_sum drawn = bf_estimate_from_draws(worker, bf_mean_of_row(worker, row));
    drawn.above_zero = on_scale.above_zero;
    return drawn;
}

static bf_status estimate_block(void *context, const bf_block *rows, size_t index,
                                bf_error *error) {
    const job *j = context;
    worker_state *state = &j->workers[index];
    const bf_block *points = &state->worker.batch.block;
    size_t count = rows->inputs.rows;
    bf_matrix covariance = bf_part(state->covariance, 0, 0, 2 * count, 2 * count);
    BF_TRY(bf_load_contrast_rows(&state->worker, rows, error));
    for (size_t k = 0; k < state->worker.nodes.count; k++) {
        bf_predictor *predictor = &state->worker.nodes.predictors[k];
        BF_TRY(bf_run_jointly(predictor, points, covariance, error));
        for (size_t i = 0; i < count; i++) {
            state->pairs[k * BF_CONTRAST_ROWS + i] = moments_of_pair(predictor, covariance, i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        j->estimates[rows->rows[i]] =
            are_same_points(points, i) ? (bf_estimate_of_sum){0} : estimate_row(state, i);
    }
    return BF_OK;
}

bf_status bf_estimate_differences(bf_call *call, const bf_contrast_plan *plan, const bf_block *rows,
                                  bf_estimate_of_sum *estimates) {
    static const size_t ROWS_BETWEEN_REPORTS = (size_t)16 * BF_CONTRAST_ROWS;
    size_t count = rows->inputs.rows;
    size_t size = 2 * (size_t)BF_CONTRAST_ROWS;
    job j = {.estimates = estimates};
    bf_pass pass = {estimate_block, &j, 1, BF_CONTRAST_ROWS};
    pass.workers = count > ROWS_BETWEEN_REPORTS ? (size_t)bf_threads_for(INFINITY) : 1;
    BF_TRY(BF_NEW(&call->scratch, j.workers, pass.workers, call->error));
    for (worker_state *w = j.workers; w < j.workers + pass.workers; w++) {
        BF_TRY(bf_contrast_worker_new(plan, &call->scratch, &w->worker, call->error));
        BF_TRY(bf_matrix_new(size, size, &call->scratch, &w->covariance, call->error));
        BF_TRY(BF_NEW(&call->scratch, w->pairs, w->worker.nodes.count * BF_CONTRAST_ROWS,
                      call->error));
    }
    size_t stretch = pass.workers * ROWS_BETWEEN_REPORTS;
    for (size_t first = 0; first < count; first += stretch) {
        bf_block part = bf_block_part(rows, first, bf_min(stretch, count - first));
        BF_TRY(bf_options_report(call->options, "predicting", call->error));
        BF_TRY(bf_block_scan(&part, &pass, call->error));
    }
    return BF_OK;
}
