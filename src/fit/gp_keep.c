/* Fits a GP with the hyperparameters of an earlier one. */
#include "fit/gp_steps.h"

#include "gp/rows.h"
#include "select/solver_choice.h"
#include "select/tuning.h"

#include <string.h>

static bf_status copy_uncertainty(bf_call *call, const bf_gp *old, bf_gp *gp) {
    bf_arena *arena = &call->model->arena;
    bf_matrix spreads = old->uncertainty.spreads;
    bf_matrix nodes = old->uncertainty.nodes;
    BF_TRY(
        bf_matrix_new(spreads.rows, spreads.columns, arena, &gp->uncertainty.spreads, call->error));
    bf_matrix_copy(spreads, gp->uncertainty.spreads);
    BF_TRY(bf_matrix_new(bf_node_size(&gp->problem), nodes.columns, arena, &gp->uncertainty.nodes,
                         call->error));
    for (size_t k = 0; k < gp->uncertainty.nodes.columns; k++) {
        size_t shared = BF_NODE_FIELDS + gp->kernel.parameter_count;
        double *node =
            memcpy(bf_at(gp->uncertainty.nodes, 0, k), bf_at(nodes, 0, k), shared * sizeof(double));
        bf_noise_shape narrow = old->problem.noise_shape;
        bf_noise_shape wide;
        narrow.weights = bf_at(nodes, shared, k);
        BF_TRY(
            bf_noise_shape_widen(&narrow, gp->kernel.inputs, &call->scratch, &wide, call->error));
        for (size_t j = 0; j < wide.count; j++) {
            node[shared + j] = wide.weights[j];
        }
    }
    return BF_OK;
}

bf_status bf_fit_copy_runners_up(bf_call *call, const bf_runners_up *old) {
    bf_runners_up *list = &call->member->runners_up;
    *list = *old;
    list->kernels = list->shapes = (bf_strings){0};
    BF_TRY(bf_strings_add_all(&list->shapes, &old->shapes, &call->model->arena, call->error));
    BF_TRY(bf_strings_add_all(&list->kernels, &old->kernels, &call->model->arena, call->error));
    return old->kernels.count > 0 ? BF_COPY(&call->model->arena, list->gaps, old->gaps,
                                            old->kernels.count, call->error)
                                  : BF_OK;
}

/* If the earlier factor is in memory, the new rows go after the old ones and extend it. Rows
 * without noise must instead be sorted in, since a repeat would make the matrix singular. */
static bf_status take_rows_after(bf_call *call, const bf_gp_source *source, const bf_trend *trend,
                                 bool *extends) {
    bf_gp *gp = call->member->gp;
    const bf_gp *old = source->like;
    size_t kept = old->rows.inputs.rows;
    *extends =
        source->part_count > 0 && old->problem.solver->is_dense && bf_gp_built_state(old) != NULL;
    if (!*extends || old->problem.noise == 0) {
        BF_TRY(bf_gp_take_rows(call->member->gp, source, 0, trend, call->error));
        *extends = *extends && gp->problem.sites.all.rows == kept + source->rows->census.kept;
    }
    return *extends ? bf_gp_take_rows(call->member->gp, source, kept, trend, call->error) : BF_OK;
}

bf_status bf_fit_review_solver(bf_call *call, const bf_gp *earlier) {
    bf_gp_problem *problem = &call->member->gp->problem;
    if (problem->solver->is_dense && earlier->uncertainty.nodes.columns == 0 &&
        problem->sites.all.rows > BF_MOST_UPDATED_SITES) {
        BF_TRY(bf_choose_solver(problem, problem->values, &call->member->spec, call->error));
    }
    if (call->member->spec.is_monotone && !bf_solver_can_be_monotone(problem->solver)) {
        problem->solver = earlier->problem.solver;
        return bf_solver_require_memory(problem, problem->sites.all.rows, 1, call->error);
    }
    return BF_OK;
}

/* A solver that runs along time needs wandering to start no later than the first row. */
static void move_origins_back(const bf_call *call) {
    const bf_gp *gp = call->member->gp;
    for (size_t p = 0; p < gp->kernel.parameter_count; p++) {
        bf_parameter *parameter = &gp->kernel.parameters[p];
        if (parameter->kind == BF_PARAMETER_ORIGIN) {
            parameter->value = fmin(parameter->value, call->model->ranges[parameter->column].low);
            gp->problem.values[p] = parameter->value;
        }
    }
}

static bf_status keep_solver(bf_call *call, const bf_gp_source *source, const bf_trend *trend,
                             bool *extends) {
    bf_gp_problem *problem = &call->member->gp->problem;
    if (problem->solver->streaming != NULL) {
        return bf_fit_stream_rows(call, source, trend);
    }
    BF_TRY(bf_fit_review_solver(call, source->like));
    if (*extends && !problem->solver->is_dense) {
        *extends = false;
        return bf_gp_take_rows(call->member->gp, source, 0, trend, call->error);
    }
    return BF_OK;
}

bf_status bf_fit_keeping_values(bf_call *call, const bf_member *earlier,
                                const bf_gp_source *source) {
    bf_member *member = call->member;
    const bf_gp *old = earlier->gp;
    const char *kernel = NULL;
    bf_trend trend;
    bool extends = false;
    BF_TRY(bf_member_kernel_text(earlier, &call->scratch, &kernel, call->error));
    BF_TRY(bf_member_read_kernel(member, kernel, &call->model->arena, call->error));
    bf_gp *gp = member->gp;
    gp->problem.solver = old->problem.solver;
    if (bf_solver_is_sequential(gp->problem.solver)) {
        move_origins_back(call);
    }
    gp->problem.noise = old->problem.noise;
    gp->problem.jitter = old->problem.jitter;
    member->posterior.log_occam_factor = earlier->posterior.log_occam_factor;
    member->posterior.converged = earlier->posterior.converged;
    BF_TRY(bf_noise_shape_widen(&old->problem.noise_shape, member->inputs, &call->model->arena,
                                &gp->problem.noise_shape, call->error));
    if (gp->has_stand_ins) {
        BF_TRY(bf_fit_keeping_stand_ins(call, source, &trend));
    } else {
        BF_TRY(bf_fit_make_trend(call, &trend));
        gp->problem.target_scale = old->problem.target_scale;
        BF_TRY(take_rows_after(call, source, &trend, &extends));
        BF_TRY(keep_solver(call, source, &trend, &extends));
    }
    BF_TRY(copy_uncertainty(call, old, gp));
    BF_TRY(bf_fit_copy_runners_up(call, &earlier->runners_up));
    return bf_fit_condition(call, &trend, earlier, extends);
}
