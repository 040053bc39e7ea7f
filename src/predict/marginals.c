#include "predict/marginals.h"

#include "base/threads.h"
#include "model/components.h"

#include <math.h>

/* Enough points at a time for dtrsm to run at full speed. */
enum {
    GP_BLOCK_ROWS = 384
};

/* In floating-point operations: the rough cost of one kernel value or term. */
static const double COST_OF_A_VALUE = 100;

bf_status bf_member_weights(const bf_model *model, bf_arena *arena, double **weights,
                            bf_error *error) {
    BF_TRY(BF_NEW(arena, *weights, model->member_count, error));
    for (size_t k = 0; k < model->member_count; k++) {
        (*weights)[k] = model->members[k]->weight;
    }
    return BF_OK;
}

bf_status bf_marginals_new(const bf_model *model, bf_predictor_request request, bf_arena *arena,
                           bf_marginals *marginals, bf_error *error) {
    *marginals = (bf_marginals){.model = model};
    BF_TRY(bf_member_weights(model, arena, &marginals->weights, error));
    BF_TRY(BF_NEW(arena, marginals->members, model->member_count, error));
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(bf_member_marginals_new(model->members[k], request, arena, &marginals->members[k],
                                       error));
    }
    BF_TRY(BF_NEW(arena, marginals->remainders, request.capacity, error));
    return BF_NEW(arena, marginals->parts, model->member_count, error);
}

/* A member that says nothing of a slope would only pull it towards 0, so it gets no weight there,
 * unless all are like that. */
static void weigh_members(bf_marginals *marginals, size_t slope_input) {
    const bf_model *model = marginals->model;
    size_t silent = 0;
    double total = 0;
    for (size_t k = 0; k < model->member_count; k++) {
        bool is_silent =
            slope_input != SIZE_MAX && bf_is_only_rough(model->members[k], slope_input);
        marginals->weights[k] = is_silent ? 0 : model->members[k]->weight;
        total += marginals->weights[k];
        silent += is_silent;
    }
    for (size_t k = 0; silent > 0 && k < model->member_count; k++) {
        marginals->weights[k] =
            total > 0 ? marginals->weights[k] / total : model->members[k]->weight;
    }
}

static bf_status run_members(bf_marginals *marginals, const bf_block *block, bf_view view,
                             bool is_repeatable, bf_error *error) {
    weigh_members(marginals, view.slope_column);
    marginals->view = view;
    marginals->count = view.component != SIZE_MAX ? 1 : marginals->model->member_count;
    for (size_t k = 0; k < marginals->count; k++) {
        BF_TRY(bf_member_marginals_run(&marginals->members[k], block, view, is_repeatable, error));
    }
    return BF_OK;
}

/* Sets what the mean of an observation has beyond that of the lead's function, on its scale. */
static bf_status find_remainders(bf_marginals *marginals, const bf_block *block, bool is_repeatable,
                                 bf_error *error) {
    BF_TRY(run_members(marginals, block, BF_WHOLE_VIEW, is_repeatable, error));
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_predictive whole = bf_marginal(marginals, i, false);
        marginals->remainders[i] =
            bf_predictive_mean(&whole) - bf_mixture_mean(&whole.parts->mixture);
    }
    return BF_OK;
}

bf_status bf_marginals_run(bf_marginals *marginals, const bf_block *block, bf_view view,
                           bool is_repeatable, bf_error *error) {
    const bf_member *lead = bf_lead(marginals->model);
    if (!bf_has_remainder(lead) || view.component == SIZE_MAX ||
        !bf_is_in_view(view, lead->component_count - 1)) {
        return run_members(marginals, block, view, is_repeatable, error);
    }
    BF_TRY(find_remainders(marginals, block, is_repeatable, error));
    BF_TRY(run_members(marginals, block, view, is_repeatable, error));
    bf_matrix centers = marginals->members->centers;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        for (size_t k = 0; k < centers.rows; k++) {
            *bf_at(centers, k, i) += marginals->remainders[i];
        }
    }
    return BF_OK;
}

void bf_marginals_want_spread(bf_marginals *marginals, bool wants_spread) {
    for (size_t k = 0; k < marginals->model->member_count; k++) {
        marginals->members[k].predictor.wants_spread = wants_spread;
    }
}

void bf_size_prediction_pass(const bf_model *model, const bf_rows *rows,
                             bf_predictor_request *request, bf_pass *pass) {
    double points = bf_rows_expected(rows);
    double work = 0;
    double most = BF_BLOCK_ROWS;
    for (size_t k = 0; k < model->member_count; k++) {
        const bf_member *member = model->members[k];
        double width = (double)(bf_member_site_count(member) + member->resolved.basis.term_count);
        work += points * width * (COST_OF_A_VALUE + (request->wants_spread ? width : 0)) *
                (double)bf_node_count(member);
        most = bf_member_has_kernel(member) ? GP_BLOCK_ROWS : most;
    }
    pass->workers = (size_t)bf_threads_for(work);
    double share = ceil(points / (double)pass->workers);
    pass->block_rows = bf_round_up((size_t)fmax(1, fmin(share, most)), BF_PAD);
    request->capacity = pass->block_rows;
}

bf_status bf_marginals_for_pass(bf_call *call, const bf_model *model, const bf_rows *rows,
                                bf_predictor_request request, bf_pass *pass,
                                bf_marginals **marginals) {
    bf_size_prediction_pass(model, rows, &request, pass);
    BF_TRY(BF_NEW(&call->scratch, *marginals, pass->workers, call->error));
    for (size_t w = 0; w < pass->workers; w++) {
        BF_TRY(bf_marginals_new(model, request, &call->scratch, &(*marginals)[w], call->error));
    }
    return BF_OK;
}
