/* What differences and averages share. */
#include "decide/contrast/contrast.h"

#include "base/quasi_random.h"

#include <math.h>

/* Given that one part of a t is so far out, the others are t with one more degree, and wider. */
static double other_score(double probability, double score, double degrees) {
    double widening = isfinite(degrees) ? sqrt((degrees + score * score) / (degrees + 1)) : 1;
    return widening * bf_standard_quantile(probability, degrees + 1);
}

bf_status bf_contrast_plan_new(bf_call *call, const bf_model *model, bf_contrast_plan *plan) {
    double degrees = bf_lead(model)->posterior.degrees;
    *plan = (bf_contrast_plan){
        .model = model,
        .is_plain = bf_model_is_plain(model),
        .degrees = degrees,
        .interval = bf_central_interval(bf_option_number(call->options, "level"), degrees)};
    BF_TRY(BF_NEW(&call->scratch, plan->sum_scores, BF_CONTRAST_DRAWS, call->error));
    BF_TRY(BF_NEW(&call->scratch, plan->other_scores, BF_CONTRAST_DRAWS, call->error));
    for (size_t k = 0; !plan->is_plain && k < BF_CONTRAST_DRAWS; k++) {
        double place = bf_radical_inverse(k, 2) + 0.5 / BF_CONTRAST_DRAWS;
        plan->sum_scores[k] = bf_standard_quantile(place, degrees);
        plan->other_scores[k] =
            other_score(bf_radical_inverse(k + 1, 3), plan->sum_scores[k], degrees);
    }
    return BF_OK;
}

bf_status bf_contrast_worker_new(const bf_contrast_plan *plan, bf_arena *arena,
                                 bf_contrast_worker *worker, bf_error *error) {
    const bf_model *model = plan->model;
    bf_predictor_request request = {.capacity = BF_CONTRAST_ROWS * bf_points_per_row(plan),
                                    .wants_spread = true};
    worker->plan = plan;
    BF_TRY(bf_batch_new(model, request.capacity, arena, &worker->batch, error));
    BF_TRY(bf_marginals_new(model, request, arena, &worker->marginals, error));
    BF_TRY(bf_nodes_new(model, worker->marginals.weights, SIZE_MAX, request.capacity, arena,
                        &worker->nodes, error));
    bf_marginals_want_spread(&worker->marginals, !plan->is_plain || plan->changes == NULL);
    BF_TRY(BF_NEW(arena, worker->point, bf_cell_count(&model->roles), error));
    BF_TRY(BF_NEW(arena, worker->centers, worker->nodes.count, error));
    BF_TRY(BF_NEW(arena, worker->scales, worker->nodes.count, error));
    BF_TRY(BF_NEW(arena, worker->parts, worker->nodes.count, error));
    return BF_NEW(arena, worker->draws, BF_CONTRAST_DRAWS, error);
}

void bf_add_contrast_row(const bf_contrast_plan *plan, const bf_block *rows, size_t row,
                         double *point, bf_batch *batch) {
    const bf_roles *roles = &plan->model->roles;
    bf_get_point(bf_block_cells(rows), row, point);
    point[roles->inputs.count + BF_DETAIL] = bf_neutral_value(roles, BF_DETAIL);
    if (isnan(point[roles->inputs.count + BF_NOISE])) {
        point[roles->inputs.count + BF_NOISE] = 0;
    }
    batch->block.place_word = rows->place_word;
    batch->block.places[bf_batch_add(batch, point)] = rows->places[row];
    if (plan->changes != NULL) {
        for (size_t k = 0; k < bf_cell_count(roles); k++) {
            point[k] = isnan(plan->changes[k]) ? point[k] : plan->changes[k];
        }
        batch->block.places[bf_batch_add(batch, point)] = rows->places[row];
    }
}

bf_status bf_load_contrast_rows(bf_contrast_worker *worker, const bf_block *rows, bf_error *error) {
    bf_batch_clear(&worker->batch);
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        bf_add_contrast_row(worker->plan, rows, i, worker->point, &worker->batch);
    }
    BF_TRY(bf_batch_complete(&worker->batch, error));
    return bf_marginals_run(&worker->marginals, &worker->batch.block, BF_WHOLE_VIEW, true, error);
}

double bf_mean_of_row(bf_contrast_worker *worker, size_t row) {
    size_t width = bf_points_per_row(worker->plan);
    double mean = 0;
    for (size_t i = row * width; i < (row + 1) * width; i++) {
        bf_predictive predictive = bf_marginal(&worker->marginals, i, false);
        mean += bf_sign_of_point(worker->plan, i) * bf_predictive_mean(&predictive);
    }
    return mean;
}

size_t bf_first_draw_of(const bf_nodes *nodes, size_t node) {
    double share = 0;
    for (size_t k = 0; k < node; k++) {
        share += nodes->weights[k];
    }
    return node < nodes->count ? (size_t)round(fmin(share, 1) * BF_CONTRAST_DRAWS)
                               : BF_CONTRAST_DRAWS;
}

bf_estimate_of_sum bf_estimate_from_nodes(bf_contrast_worker *worker) {
    static const double WHOLE = 1;
    const bf_nodes *nodes = &worker->nodes;
    for (size_t k = 0; k < nodes->count; k++) {
        worker->parts[k] =
            (bf_distribution){.likelihood = &BF_PLAIN_LIKELIHOOD,
                              .mixture = {1, &WHOLE, &worker->centers[k], &worker->scales[k],
                                          nodes->predictors[k].degrees},
                              .is_latent = true};
    }
    bf_predictive sum = {nodes->count, nodes->weights, worker->parts};
    return (bf_estimate_of_sum){bf_predictive_mean(&sum), bf_predictive_sd(&sum),
                                bf_predictive_quantile(&sum, worker->plan->interval.lower),
                                bf_predictive_quantile(&sum, worker->plan->interval.upper),
                                fmin(1, bf_predictive_tail(&sum, 0, 1))};
}

bf_estimate_of_sum bf_estimate_from_draws(bf_contrast_worker *worker, double mean) {
    double *draws = worker->draws;
    double tail = (1 - worker->plan->interval.lower.probability) / 2;
    double above = 0;
    for (size_t k = 0; k < BF_CONTRAST_DRAWS; k++) {
        above += draws[k] > 0;
    }
    bf_sort_numbers(draws, BF_CONTRAST_DRAWS);
    bf_moments moments = bf_moments_of(BF_CONTRAST_DRAWS, draws, NULL);
    return (bf_estimate_of_sum){mean, sqrt(moments.squares / moments.count),
                                bf_sorted_quantile(draws, BF_CONTRAST_DRAWS, tail),
                                bf_sorted_quantile(draws, BF_CONTRAST_DRAWS, 1 - tail),
                                above / BF_CONTRAST_DRAWS};
}
