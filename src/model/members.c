/* A GP that averages over its hyperparameters has a member for each node: a model that shares all
 * but the values, and what follows from them. */
#include "fit/fit.h"

#include "likelihood/mixture.h"

#include <math.h>

double bf_member_weight(const bf_model *model, size_t index) {
    return model->member_count > 0 ? *bf_at(model->gp->uncertainty.nodes, BF_NODE_WEIGHT, index)
                                   : 1;
}

bf_status bf_model_make_members(bf_model *model, bf_error *error) {
    bf_matrix nodes = model->gp->uncertainty.nodes;
    BF_TRY(BF_NEW(&model->arena, model->members, nodes.columns, error));
    for (size_t k = 0; k < nodes.columns; k++) {
        bf_gp *gp = NULL;
        BF_TRY(bf_gp_new(&model->resolved.basis, &model->arena, &gp, error));
        bf_solver_cache *cache = gp->cache;
        *gp = *model->gp;
        gp->cache = cache;
        bf_problem_use_node(&gp->problem, bf_at(nodes, 0, k));
        bf_model *member = &model->members[model->member_count++];
        *member = *model;
        member->gp = gp;
        member->member_count = 0;
        member->posterior.noise_sd = gp->problem.noise;
    }
    return BF_OK;
}

/* New rows shift the weights by how well each node predicted them. */
static void reweigh(const bf_model *earlier, bf_matrix nodes) {
    for (size_t k = 0; k < nodes.columns; k++) {
        double *node = bf_at(nodes, 0, k);
        double gain = node[BF_NODE_LOG_EVIDENCE] -
                      *bf_at(earlier->gp->uncertainty.nodes, BF_NODE_LOG_EVIDENCE, k);
        node[BF_NODE_WEIGHT] = log(node[BF_NODE_WEIGHT]) + (isnan(gain) ? 0 : gain);
    }
    bf_weights_from_logs(nodes.columns, bf_at(nodes, BF_NODE_WEIGHT, 0), nodes.stride);
}

bf_status bf_fit_members(bf_call *call, const bf_trend *trend, const bf_model *earlier,
                         bool extends) {
    bf_model *model = call->model;
    bf_matrix nodes = model->gp->uncertainty.nodes;
    BF_TRY(bf_model_make_members(model, call->error));
    for (size_t k = 0; k < model->member_count; k++) {
        bf_model *member = &model->members[k];
        bf_conditioning job = {.trend = trend, .earlier = extends ? earlier->members[k].gp : NULL};
        BF_TRY(bf_options_report(call->options, "averaging over hyperparameters", call->error));
        BF_TRY(bf_gp_condition(member->gp, job, &model->arena, &member->posterior, call->error));
        *bf_at(nodes, BF_NODE_JITTER, k) = member->gp->problem.jitter;
        *bf_at(nodes, BF_NODE_LOG_EVIDENCE, k) = member->posterior.log_evidence;
    }
    if (earlier != NULL) {
        reweigh(earlier, nodes);
    }
    return BF_OK;
}
