/* Fits a GP: with hyperparameters that it estimates, or with those of an earlier model. */
#include "model/fit.h"

#include "linear/system.h"

#include <math.h>
#include <string.h>

/* The prior sd of each standardised term of a GP's trend, in sds of the target. */
static const double TREND_WIDTH = 2;

enum {
    /* Nodes that --hyper auto drew for a few rows say little of so many, and cost much. */
    MOST_AVERAGED_SITES = 400
};

bf_status bf_model_set_kernel(bf_model *model, const char *text, bf_error *error) {
    bf_expr *expr = NULL;
    BF_TRY(bf_gp_new(&model->arena, &model->gp, error));
    BF_TRY(bf_expr_parse(text, "the kernel", &model->arena, &expr, error));
    BF_TRY(bf_kernel_build(expr, &model->roles.inputs,
                           (bf_kernel_hints){.callbacks = model->definition->kernels},
                           &model->arena, &model->gp->kernel, error));
    return bf_kernel_fixed_values(&model->gp->kernel, "it is fitted", &model->arena,
                                  &model->gp->problem.values, error);
}

bf_status bf_model_kernel_text(const bf_model *model, bf_arena *arena, const char **text,
                               bf_error *error) {
    bf_text builder = {.arena = arena};
    bf_kernel_print(&model->gp->kernel, model->gp->problem.values, BF_EXACT_DIGITS, " + ",
                    &builder);
    return bf_text_finish(&builder, text, error);
}

static bf_status make_trend(bf_call *call, bf_trend *trend) {
    const bf_model *model = call->model;
    bf_prior_request request = bf_definition_request(model->definition).prior;
    *trend = (bf_trend){.basis = &model->resolved.basis, .summary = &model->summary};
    BF_TRY(bf_weight_prior_new(&request, trend->basis, trend->summary, &call->scratch,
                               &trend->prior, call->error));
    double scale = bf_target_scale(trend->summary, request.has_intercept);
    model->gp->problem.target_scale = scale;
    for (size_t j = trend->prior.first_scaled;
         request.kind == BF_PRIOR_SCALED && j < bf_prior_rank(&trend->prior); j++) {
        bf_weight_prior_scale(&trend->prior, j, TREND_WIDTH * scale);
    }
    if (!trend->prior.is_flat) {
        return BF_OK;
    }
    /* Least squares finds dependent terms, and names them. */
    bf_linear_system system;
    BF_TRY(
        bf_linear_system_new(trend->basis, trend->summary, &call->scratch, &system, call->error));
    return bf_linear_solve(&system, &trend->prior, 0, &call->scratch, &(bf_linear_solution){0},
                           call->error);
}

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

static bf_status copy_runners_up(bf_call *call, const bf_runners_up *old) {
    bf_runners_up *list = &call->model->runners_up;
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
static bf_status keep_hyperparameters(bf_call *call, const bf_block *rows,
                                      const bf_model *earlier) {
    bf_model *model = call->model;
    const bf_gp *old = earlier->gp;
    const char *kernel = NULL;
    bf_trend trend;
    BF_TRY(bf_model_kernel_text(earlier, &call->scratch, &kernel, call->error));
    BF_TRY(bf_model_set_kernel(model, kernel, call->error));
    bf_gp *gp = model->gp;
    gp->problem.noise = old->problem.noise;
    gp->problem.jitter = old->problem.jitter;
    model->posterior.log_occam_factor = earlier->posterior.log_occam_factor;
    model->posterior.converged = earlier->posterior.converged;
    BF_TRY(bf_noise_shape_widen(&old->problem.noise_shape, &model->roles.inputs, &model->arena,
                                &gp->problem.noise_shape, call->error));
    BF_TRY(make_trend(call, &trend));
    gp->problem.target_scale = old->problem.target_scale;
    bf_matrix factor = bf_gp_factor_to_extend(old);
    if (factor.rows == 0 || old->problem.noise == 0) {
        BF_TRY(bf_gp_set_rows(gp, rows, 0, &trend, &model->arena, call->error));
        bool has_repeats = gp->problem.sites.all.rows < rows->inputs.rows;
        factor.rows = has_repeats ? 0 : factor.rows;
    }
    if (factor.rows > 0) {
        BF_TRY(bf_gp_set_rows(gp, rows, old->rows.inputs.rows, &trend, &model->arena, call->error));
    }
    BF_TRY(copy_uncertainty(call, old, gp));
    BF_TRY(copy_runners_up(call, &earlier->runners_up));
    BF_TRY(bf_gp_condition(gp, &trend, factor, &model->arena, &model->posterior, call->error));
    return bf_fit_members(call, &trend, earlier, factor.rows > 0);
}

static bf_status build_kernel(bf_call *call, const bf_extent *extents) {
    bf_model *model = call->model;
    bf_expr *expr = NULL;
    BF_TRY(bf_gp_new(&model->arena, &model->gp, call->error));
    BF_TRY(bf_definition_kernel(model->definition, &model->roles.inputs, &model->arena, &expr,
                                call->error));
    BF_TRY(bf_kernel_build(expr, &model->roles.inputs,
                           (bf_kernel_hints){extents, model->definition->kernels}, &model->arena,
                           &model->gp->kernel, call->error));
    return BF_NEW(&model->arena, model->gp->problem.values, model->gp->kernel.parameter_count,
                  call->error);
}

static bf_status learn_hyperparameters(bf_call *call, const bf_block *rows) {
    bf_model *model = call->model;
    bf_extent *extents = NULL;
    bf_trend trend;
    bf_watch watch;
    bf_watch_start(&watch, call->options);
    BF_TRY(BF_NEW(&call->scratch, extents, rows->inputs.columns, call->error));
    bf_extents_add(extents, rows);
    BF_TRY(build_kernel(call, extents));
    bf_gp *gp = model->gp;
    gp->problem.noise = bf_option_number(model->definition, "noise");
    BF_TRY(make_trend(call, &trend));
    BF_TRY(bf_gp_set_rows(gp, rows, 0, &trend, &model->arena, call->error));
    bf_estimation estimation = {.learns_noise = isnan(gp->problem.noise),
                                .extents = extents,
                                .definition = model->definition,
                                .watch = &watch};
    if (bf_definition_chooses_kernel(model->definition) && gp->problem.sites.all.rows > 2) {
        BF_TRY(bf_choose_kernel(&gp->problem, &gp->kernel, &estimation, &model->arena,
                                &model->runners_up, call->error));
    }
    BF_TRY(bf_estimate_hyperparameters(&gp->problem, &estimation, &model->arena, call->error));
    gp->uncertainty = estimation.uncertainty;
    model->posterior.log_occam_factor = estimation.log_occam_factor;
    model->posterior.converged = estimation.converged;
    BF_TRY(
        bf_gp_condition(gp, &trend, (bf_matrix){0}, &model->arena, &model->posterior, call->error));
    return bf_fit_members(call, &trend, NULL, false);
}

bf_status bf_fit_gp(bf_call *call, const bf_block *rows, const bf_model *earlier) {
    if (earlier != NULL && earlier->member_count > 0 && rows->inputs.rows > MOST_AVERAGED_SITES &&
        bf_option_is(earlier->definition, "hyper", "auto")) {
        earlier = NULL;
    }
    BF_TRY(earlier != NULL ? keep_hyperparameters(call, rows, earlier)
                           : learn_hyperparameters(call, rows));
    BF_TRY(bf_model_add_warnings(call->model, call->error));
    return bf_model_add_doubts(call->model, earlier != NULL, &call->scratch, call->error);
}
