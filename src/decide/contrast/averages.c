/* The average over the rows. Its mean, and the weights' part of its spread, come from all of them.
 * What needs the rows jointly comes from a sample: the GP's own part, and any draws. */
#include "decide/contrast/contrast.h"

#include <math.h>

enum {
    /* Of one node's joint distribution, whose factor then takes about a tenth of a second. Several
     * nodes share that cost. */
    MOST_JOINT_POINTS = 2048,
    FEWEST_JOINT_POINTS = 512
};

typedef struct {
    const bf_options *options;
    bf_contrast_worker worker;
    double share; /* of each row in the average */
    double mean;
    double noise_variance; /* of the average of new observations */
    double **loadings;     /* of the average, by node */
} average;

static void add_loadings(average *a, size_t node, size_t count) {
    const bf_predictor *p = &a->worker.nodes.predictors[node];
    for (size_t i = 0; i < count; i++) {
        double share = a->share * bf_sign_of_point(a->worker.plan, i);
        a->worker.centers[node] += share * p->mean[i];
        bf_simd()->add_scaled(p->rank, share, bf_at(p->loadings, 0, i), a->loadings[node]);
    }
}

static double noise_variance_at(bf_marginals *marginals, size_t i) {
    bf_predictive predictive = bf_marginal(marginals, i, false);
    double observed = bf_predictive_sd(&predictive);
    predictive = bf_marginal(marginals, i, true);
    return fmax(0, observed * observed - pow(bf_predictive_sd(&predictive), 2));
}

static bf_status add_block(void *context, const bf_block *rows, size_t index, bf_error *error) {
    average *a = context;
    bf_contrast_worker *worker = &a->worker;
    const bf_block *points = &worker->batch.block;
    (void)index;
    BF_TRY(bf_options_report(a->options, "predicting", error));
    BF_TRY(bf_load_contrast_rows(worker, rows, error));
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        a->mean += a->share * bf_mean_of_row(worker, i);
        if (worker->plan->changes == NULL) {
            a->noise_variance += a->share * a->share * noise_variance_at(&worker->marginals, i);
        }
    }
    for (size_t k = 0; worker->plan->is_plain && k < worker->nodes.count; k++) {
        BF_TRY(bf_predictor_run(&worker->nodes.predictors[k], points, BF_WHOLE_VIEW, true, error));
        add_loadings(a, k, points->inputs.rows);
    }
    return BF_OK;
}

static bf_status add_rows(average *a, const bf_block *rows, bf_error *error) {
    a->share = 1 / (double)rows->inputs.rows;
    a->mean = a->noise_variance = 0;
    return bf_block_scan(rows, &(bf_pass){add_block, a, 1, BF_CONTRAST_ROWS}, error);
}

static bf_status take_sample(bf_call *call, const average *a, const bf_block *rows,
                             bf_block *sample) {
    size_t most = (size_t)(MOST_JOINT_POINTS / sqrt((double)a->worker.nodes.count));
    size_t count = bf_min(rows->inputs.rows,
                          bf_max(most, FEWEST_JOINT_POINTS) / bf_points_per_row(a->worker.plan));
    size_t *chosen = NULL;
    BF_TRY(bf_spread_indices(count, rows->inputs.rows, 0, &call->scratch, &chosen, call->error));
    BF_TRY(bf_block_new(count, rows->inputs.columns, &call->scratch, sample, call->error));
    for (size_t i = 0; i < count; i++) {
        bf_block_copy_row(rows, chosen[i], sample, sample->inputs.rows++);
    }
    return BF_OK;
}

/* The sample's points under one node. */
typedef struct {
    average *a;
    size_t node;
    const bf_block *points;
    const double *shares; /* of each point in the average */
    bf_arena arena;
    bf_predictor predictor;
    double *along; /* each point's covariance with the average, over the average's scale */
} joint;

/* Sets the node's scale. Under a plain model the weights' part of it is that of all the rows. */
static bf_status find_scale(joint *j, bf_error *error) {
    const bf_predictor *p = &j->predictor;
    size_t count = j->points->inputs.rows;
    double *loadings = j->a->loadings[j->node];
    bf_matrix covariance;
    BF_TRY(bf_matrix_new(count, count, &j->arena, &covariance, error));
    BF_TRY(bf_run_jointly(&j->predictor, j->points, covariance, error));
    for (size_t i = 0; i < count; i++) {
        j->along[i] = bf_simd()->dot(count, bf_at(covariance, 0, i), j->shares);
        if (!j->a->worker.plan->is_plain) {
            bf_simd()->add_scaled(p->rank, j->shares[i], bf_at(p->loadings, 0, i), loadings);
        }
    }
    double scale = sqrt(fmax(0, bf_simd()->dot(count, j->along, j->shares)) +
                        bf_simd()->dot(p->rank, loadings, loadings));
    for (size_t i = 0; i < count; i++) {
        j->along[i] += bf_simd()->dot(p->rank, bf_at(p->loadings, 0, i), loadings);
        j->along[i] = scale > 0 ? j->along[i] / scale : 0;
    }
    j->a->worker.scales[j->node] = scale;
    return BF_OK;
}

/* Each random draw is moved so that its average on the node's scale has an evenly spread score. */
static bf_status draw_averages(joint *j, bf_error *error) {
    bf_contrast_worker *worker = &j->a->worker;
    const bf_contrast_plan *plan = worker->plan;
    size_t first = bf_first_draw_of(&worker->nodes, j->node);
    size_t count = j->points->inputs.rows;
    double scale = worker->scales[j->node];
    bf_random random = bf_random_start(0, BF_STREAM_FUNCTION, j->node);
    bf_matrix draws;
    BF_TRY(bf_matrix_new(count, bf_first_draw_of(&worker->nodes, j->node + 1) - first, &j->arena,
                         &draws, error));
    BF_TRY(bf_draw_departures(&j->predictor, j->points, &random, draws, error));
    for (size_t k = 0; k < draws.columns; k++) {
        const double *departures = bf_at(draws, 0, k);
        double score = plan->sum_scores[first + k];
        double own_score = scale > 0 ? bf_simd()->dot(count, departures, j->shares) / scale : 0;
        double widening = isfinite(plan->degrees)
                              ? sqrt((plan->degrees + score * score) /
                                     bf_random_chi_squared(&random, plan->degrees + 1))
                              : 1;
        double sum = 0;
        for (size_t i = 0; i < count; i++) {
            double value = j->predictor.mean[i] + j->along[i] * score +
                           widening * (departures[i] - j->along[i] * own_score);
            sum += j->shares[i] * bf_expected_target(&j->predictor, j->points, i, value);
        }
        worker->draws[first + k] = sum;
    }
    return BF_OK;
}

static bf_status join_points(joint *j, bf_error *error) {
    const bf_contrast_worker *worker = &j->a->worker;
    bf_predictor_request request = {.capacity = j->points->inputs.rows, .wants_spread = true};
    BF_TRY(bf_options_report(j->a->options, "averaging", error));
    BF_TRY(bf_predictor_new(worker->nodes.predictors[j->node].member, request, &j->arena,
                            &j->predictor, error));
    BF_TRY(BF_NEW(&j->arena, j->along, request.capacity, error));
    BF_TRY(find_scale(j, error));
    return worker->plan->is_plain ? BF_OK : draw_averages(j, error);
}

static bf_status join_sample(bf_call *call, average *a, const bf_block *sample) {
    const bf_contrast_plan *plan = a->worker.plan;
    size_t count = sample->inputs.rows * bf_points_per_row(plan);
    double *shares = NULL;
    bf_batch batch;
    BF_TRY(BF_NEW(&call->scratch, shares, count, call->error));
    BF_TRY(bf_batch_new(plan->model, count, &call->scratch, &batch, call->error));
    for (size_t i = 0; i < sample->inputs.rows; i++) {
        bf_add_contrast_row(plan, sample, i, a->worker.point, &batch);
    }
    BF_TRY(bf_batch_complete(&batch, call->error));
    for (size_t i = 0; i < count; i++) {
        shares[i] = bf_sign_of_point(plan, i) / (double)sample->inputs.rows;
    }
    for (size_t k = 0; k < a->worker.nodes.count; k++) {
        joint j = {.a = a, .node = k, .points = &batch.block, .shares = shares};
        bf_status status = join_points(&j, call->error);
        bf_arena_free(&j.arena);
        BF_TRY(status);
    }
    return BF_OK;
}

/* Moves the draws of the sample's average to where those of all the rows would lie. */
static bf_status move_draws(average *a, const bf_block *sample, double mean, bf_error *error) {
    BF_TRY(add_rows(a, sample, error));
    for (size_t k = 0; k < BF_CONTRAST_DRAWS; k++) {
        a->worker.draws[k] += mean - a->mean;
    }
    return BF_OK;
}

/* The average of many errors is nearly normal, or shares the function's t. */
static bf_estimate_of_sum with_noise(const bf_contrast_plan *plan, bf_estimate_of_sum function,
                                     double noise_sd) {
    double reach = noise_sd * plan->interval.upper.half_width / bf_student_sd(plan->degrees);
    const bf_likelihood *likelihood = &bf_lead(plan->model)->likelihood;
    bf_range support = likelihood->bounds;
    if (bf_traits_of(likelihood).has_link) {
        support = (bf_range){0, bf_likelihood_from_scale(likelihood, INFINITY)};
    }
    double lower = function.mean - hypot(function.mean - function.lower, reach);
    double upper = function.mean + hypot(function.upper - function.mean, reach);
    return (bf_estimate_of_sum){function.mean, hypot(function.sd, noise_sd),
                                lower < support.low ? support.low : lower,
                                upper > support.high ? support.high : upper, NAN};
}

bf_status bf_estimate_average(bf_call *call, const bf_contrast_plan *plan, const bf_block *rows,
                              bf_estimate_of_sum *function, bf_estimate_of_sum *observed) {
    average a = {.options = call->options};
    bf_block sample;
    BF_TRY(bf_contrast_worker_new(plan, &call->scratch, &a.worker, call->error));
    BF_TRY(BF_NEW(&call->scratch, a.loadings, a.worker.nodes.count, call->error));
    for (size_t k = 0; k < a.worker.nodes.count; k++) {
        BF_TRY(
            BF_NEW(&call->scratch, a.loadings[k], a.worker.nodes.predictors[k].rank, call->error));
    }
    BF_TRY(add_rows(&a, rows, call->error));
    double mean = a.mean;
    double noise_sd = sqrt(a.noise_variance);
    BF_TRY(take_sample(call, &a, rows, &sample));
    BF_TRY(join_sample(call, &a, &sample));
    if (!plan->is_plain) {
        BF_TRY(move_draws(&a, &sample, mean, call->error));
    }
    *function = plan->is_plain ? bf_estimate_from_nodes(&a.worker)
                               : bf_estimate_from_draws(&a.worker, mean);
    *observed = with_noise(plan, *function, noise_sd);
    return BF_OK;
}
