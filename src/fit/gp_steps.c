#include "fit/gp_steps.h"

#include "gp/rows.h"
#include "infer/observations.h"
#include "linear/system.h"
#include "optimize/default_priors.h"

#include <math.h>

bf_status bf_fit_make_trend(bf_call *call, bf_trend *trend) {
    const bf_member *member = call->member;
    bf_prior_request request = member->spec.prior;
    bf_row_statistics *statistics = NULL;
    BF_TRY(BF_COPY(&call->scratch, statistics, &member->statistics, 1, call->error));
    statistics->target = bf_member_moments(member);
    *trend = (bf_trend){.basis = &member->resolved.basis, .statistics = statistics};
    BF_TRY(bf_weight_prior_new(&request, trend->basis, trend->statistics, &call->scratch,
                               &trend->prior, call->error));
    double scale = bf_target_scale(trend->statistics, request.has_intercept);
    member->gp->problem.target_scale = scale;
    for (size_t j = trend->prior.first_scaled;
         request.kind == BF_PRIOR_SCALED && j < bf_prior_rank(&trend->prior); j++) {
        bf_weight_prior_scale(&trend->prior, j, BF_TREND_WIDTH * scale);
    }
    if (!trend->prior.is_flat) {
        return BF_OK;
    }
    return bf_check_independent_terms(&request, trend->basis, trend->statistics, &call->scratch,
                                      call->error);
}

bf_status bf_fit_set_rows(bf_call *call, const bf_block *rows, bf_trend *trend) {
    bf_member *member = call->member;
    if (!bf_member_is_normal(member)) {
        BF_TRY(bf_function_moments_of(&member->likelihood, rows, &member->function, call->error));
    }
    BF_TRY(bf_fit_make_trend(call, trend));
    return bf_gp_set_rows(member->gp, rows, 0, trend, call->error);
}

bf_status bf_fit_stream_rows(bf_call *call, const bf_gp_source *source, const bf_trend *trend) {
    bf_member *member = call->member;
    bf_gp *gp = member->gp;
    if (gp->rows_seen == 0) {
        BF_TRY(bf_gp_take_rows(gp, source, 0, trend, call->error));
    }
    return gp->problem.solver->streaming->absorb(gp, source, trend, &call->model->warnings,
                                                 &call->model->arena, call->error);
}

/* New rows shift the weights by how well each node predicted them. */
static void reweigh_nodes(const bf_member *earlier, bf_member *member) {
    bf_matrix nodes = member->gp->uncertainty.nodes;
    for (size_t k = 0; k < nodes.columns; k++) {
        double *node = bf_at(nodes, 0, k);
        double gain = node[BF_NODE_LOG_EVIDENCE] -
                      *bf_at(earlier->gp->uncertainty.nodes, BF_NODE_LOG_EVIDENCE, k);
        node[BF_NODE_WEIGHT] = log(node[BF_NODE_WEIGHT]) + (isnan(gain) ? 0 : gain);
    }
    bf_weights_from_logs(nodes.columns, bf_at(nodes, BF_NODE_WEIGHT, 0), nodes.stride);
    for (size_t k = 0; k < nodes.columns; k++) {
        member->nodes[k].weight = *bf_at(nodes, BF_NODE_WEIGHT, k);
    }
}

bf_status bf_fit_condition(bf_call *call, const bf_trend *trend, const bf_member *earlier,
                           bool extends) {
    bf_member *member = call->member;
    bf_arena *arena = &call->model->arena;
    bf_matrix nodes = member->gp->uncertainty.nodes;
    bf_conditioning job = {
        .trend = trend, .earlier = extends ? earlier->gp : NULL, .options = call->options};
    BF_TRY(bf_gp_condition(member->gp, job, arena, &member->posterior, call->error));
    BF_TRY(bf_member_make_nodes(member, arena, call->error));
    for (size_t k = 0; k < member->node_count; k++) {
        bf_member *node = &member->nodes[k];
        job = (bf_conditioning){.trend = trend, .earlier = extends ? earlier->nodes[k].gp : NULL};
        BF_TRY(bf_options_report(call->options, "averaging over hyperparameters", call->error));
        BF_TRY(bf_gp_condition(node->gp, job, arena, &node->posterior, call->error));
        *bf_at(nodes, BF_NODE_JITTER, k) = node->gp->problem.jitter;
        *bf_at(nodes, BF_NODE_LOG_EVIDENCE, k) = node->posterior.log_evidence;
    }
    if (earlier != NULL) {
        reweigh_nodes(earlier, member);
    }
    return BF_OK;
}
