#include "model/fit.h"

#include "linear/system.h"
#include "select/estimate.h"

#include <math.h>

/* The prior sd of each standardised term of a GP's trend, in sds of the target. */
static const double TREND_WIDTH = 2;

bf_status bf_fit_linear(bf_call *call) {
    bf_model *model = call->model;
    if (bf_model_coefficient_count(model) == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "the model has neither terms nor an intercept");
    }
    bf_linear_request request = bf_definition_request(model->definition);
    if (request.is_weighted) {
        request.was_learnt = isnan(request.noise);
        request.noise = model->resolved.common_noise;
    }
    BF_TRY(bf_linear_posterior(&request, &model->resolved.basis, &model->summary, &model->arena,
                               &model->posterior, call->error));
    return bf_model_add_warnings(model, call->error);
}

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

static bf_status keep_hyperparameters(bf_call *call, const bf_block *rows, const bf_model *earlier,
                                      bf_trend *trend) {
    bf_model *model = call->model;
    const char *kernel = NULL;
    BF_TRY(bf_model_kernel_text(earlier, &call->scratch, &kernel, call->error));
    BF_TRY(bf_model_set_kernel(model, kernel, call->error));
    model->gp->problem.noise = earlier->gp->problem.noise;
    model->gp->problem.jitter = earlier->gp->problem.jitter;
    model->posterior.log_occam_factor = earlier->posterior.log_occam_factor;
    model->posterior.converged = earlier->posterior.converged;
    BF_TRY(make_trend(call, trend));
    return bf_gp_set_rows(model->gp, rows, trend, &model->arena, call->error);
}

static bf_status learn_hyperparameters(bf_call *call, const bf_block *rows, bf_trend *trend) {
    bf_model *model = call->model;
    bf_expr *expr = NULL;
    bf_extent *extents = NULL;
    BF_TRY(BF_NEW(&call->scratch, extents, rows->inputs.columns, call->error));
    bf_extents_add(extents, rows);
    BF_TRY(bf_gp_new(&model->arena, &model->gp, call->error));
    bf_gp *gp = model->gp;
    BF_TRY(bf_definition_kernel(model->definition, &model->roles.inputs, &model->arena, &expr,
                                call->error));
    BF_TRY(bf_kernel_build(expr, &model->roles.inputs,
                           (bf_kernel_hints){extents, model->definition->kernels}, &model->arena,
                           &gp->kernel, call->error));
    BF_TRY(BF_NEW(&model->arena, gp->problem.values, gp->kernel.parameter_count, call->error));
    gp->problem.noise = bf_option_number(model->definition, "noise");
    BF_TRY(make_trend(call, trend));
    BF_TRY(bf_gp_set_rows(gp, rows, trend, &model->arena, call->error));
    bf_estimation estimation = {.learns_noise = isnan(gp->problem.noise),
                                .extents = extents,
                                .definition = model->definition,
                                .options = call->options};
    BF_TRY(bf_estimate_hyperparameters(&gp->problem, &estimation, call->error));
    model->posterior.log_occam_factor = estimation.log_occam_factor;
    model->posterior.converged = estimation.converged;
    return BF_OK;
}

bf_status bf_fit_gp(bf_call *call, const bf_block *rows, const bf_model *earlier) {
    bf_model *model = call->model;
    bf_trend trend;
    BF_TRY(earlier != NULL ? keep_hyperparameters(call, rows, earlier, &trend)
                           : learn_hyperparameters(call, rows, &trend));
    BF_TRY(bf_gp_condition(model->gp, &trend, &model->arena, &model->posterior, call->error));
    return bf_model_add_warnings(model, call->error);
}

static bf_status fit(bf_call *call, const bf_table *data) {
    BF_TRY(bf_call_new_model(call, call->options));
    bf_model *model = call->model;
    bf_expressions expressions;
    bf_rows rows;
    BF_TRY(bf_definition_check(model->definition, call->error));
    BF_TRY(bf_definition_read(model->definition, data, true, &model->arena, &model->roles,
                              &expressions, call->error));
    BF_TRY(bf_fit_bind(call, data, &rows));
    BF_TRY(bf_model_warn_of_columns(model, data, &rows, call->error));
    bf_linear_request request = bf_definition_request(model->definition);
    if (expressions.kernel != NULL) {
        request.noise = NAN; /* a trend's bandwidth is chosen as if the GP were noise */
    }
    if (bf_linear_resolve_reads_rows(&request, expressions.basis) && bf_rows_can_repeat(&rows)) {
        BF_TRY(bf_fit_learn_levels(call, &rows));
    }
    BF_TRY(bf_linear_resolve(&request, expressions.basis, &rows, &model->arena, &model->resolved,
                             call->error));
    BF_TRY(bf_fit_start_summary(call));
    BF_TRY(bf_fit_add_rows(call, data, &rows));
    if (expressions.kernel == NULL) {
        return bf_fit_linear(call);
    }
    bf_block all;
    BF_TRY(bf_call_read_all(call, &rows, &all));
    return bf_fit_gp(call, &all, NULL);
}

bf_status bf_fit(const bf_table *data, const bf_options *options, bf_model **model,
                 bf_error *error) {
    BF_TRY(BF_REQUIRE(data != NULL && model != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, fit(&call, data), model);
}
