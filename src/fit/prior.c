/* What needs no rows: a model that is only a prior, and kernel matrices. */
#include "fit/fit.h"

#include <math.h>
#include <string.h>

/* A basis alone is a linear model. The default intercept follows the data, so without rows there
 * is one only if the options give it a prior. */
static bf_status adapt_definition(bf_options *definition, bf_error *error) {
    if ((bf_option_given(definition, "kernel") && bf_definition_chooses_kernel(definition)) ||
        bf_option_is(definition, "noise", "varying")) {
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "--kernel auto, --kernel search and --noise varying need rows to learn from");
    }
    BF_TRY(bf_options_set(definition, "log_target", NULL, error));
    if (bf_option_is(definition, "kernel", "auto")) {
        if (bf_option_given(definition, "model") && bf_option_is(definition, "model", "gp")) {
            return BF_FAIL(error, BF_ERROR_USAGE, "a GP's prior needs --kernel");
        }
        BF_TRY(bf_options_set(definition, "model", "linear", error));
    }
    BF_TRY(bf_options_set(definition, "target", NULL, error));
    BF_TRY(bf_options_set(definition, "count_column", NULL, error));
    BF_TRY(bf_options_set(definition, "estimate", NULL, error));
    BF_TRY(bf_definition_check(definition, error));
    bf_prior_request request = bf_definition_request(definition).prior;
    if (request.kind == BF_PRIOR_FIXED) {
        return BF_OK;
    }
    if (request.kind != BF_PRIOR_SCALED || bf_option_given(definition, "basis") ||
        bf_option_is(definition, "model", "linear")) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "there are no rows to learn a prior from: give --prior-sd or --prior FILE");
    }
    return isnan(request.intercept_sd) ? bf_options_set(definition, "no_intercept", "true", error)
                                       : BF_OK;
}

/* Reads the definition for a table of points, and leaves their extents NULL if there are none. */
static bf_status read_definition(bf_call *call, const bf_table *points, bf_expressions *expressions,
                                 bf_extent **extents) {
    bf_model *model = call->model;
    bf_rows rows;
    BF_TRY(bf_definition_read(model->definition, points, false, &model->arena, &model->roles,
                              expressions, call->error));
    BF_TRY(bf_call_bind(call, model, points, BF_TO_PREDICT, &rows));
    BF_TRY(bf_fit_learn_levels(call, &rows));
    BF_TRY(bf_rows_extents(&rows, &call->scratch, extents, call->error));
    if (model->roles.inputs.count == 0 || (*extents)->moments.count == 0) {
        *extents = NULL;
    }
    return BF_OK;
}

static bf_status build_kernel(bf_call *call, const bf_expr *expr, const bf_extent *extents) {
    bf_model *model = call->model;
    BF_TRY(bf_gp_new(&model->resolved.basis, &model->arena, &model->gp, call->error));
    BF_TRY(bf_kernel_build(expr, &model->roles.inputs,
                           (bf_kernel_hints){extents, model->definition->kernels}, &model->arena,
                           &model->gp->kernel, call->error));
    return bf_kernel_fixed_values(&model->gp->kernel, "there are no rows to fit", &model->arena,
                                  &model->gp->problem.values, call->error);
}

static bf_status make_prior(bf_call *call, const bf_table *points) {
    BF_TRY(bf_call_new_model(call, call->options));
    bf_model *model = call->model;
    bf_basis *basis = &model->resolved.basis;
    bf_expressions expressions;
    bf_extent *extents = NULL;
    BF_TRY(adapt_definition(model->definition, call->error));
    BF_TRY(read_definition(call, points, &expressions, &extents));
    BF_TRY(bf_basis_build(
        expressions.basis, &model->roles.inputs,
        (bf_basis_hints){.extents = extents, .has_intercept = bf_model_has_intercept(model)},
        &model->arena, basis, call->error));
    model->resolved.common_noise = NAN;
    BF_TRY(bf_fit_start_summary(call));
    if (expressions.kernel != NULL) {
        BF_TRY(build_kernel(call, expressions.kernel, extents));
    }
    bf_linear_request request = bf_definition_request(model->definition);
    bf_weight_prior prior;
    BF_TRY(bf_weight_prior_new(&request.prior, basis, &model->summary, &call->scratch, &prior,
                               call->error));
    BF_TRY(bf_weights_of(prior.map, basis, &model->summary, &model->arena, &model->posterior.prior,
                         call->error));
    model->posterior.weights = model->posterior.prior;
    bool has_other_noise = model->roles.columns[BF_NOISE] != NULL;
    model->posterior.noise_sd = isnan(request.noise) && has_other_noise ? 0 : request.noise;
    return BF_OK;
}

bf_status bf_prior_model(const bf_table *points, const bf_options *options, bf_model **model,
                         bf_error *error) {
    BF_TRY(BF_REQUIRE(points != NULL && model != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, make_prior(&call, points), model);
}

/* Starts a model of the kernel alone, with the options' inputs and callbacks. */
static bf_status start_kernel(bf_call *call, const char *expression) {
    if (strcmp(expression, "auto") == 0 || strcmp(expression, "search") == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "a kernel matrix needs an expression with every value fixed, not %s",
                       expression);
    }
    BF_TRY(bf_call_new_model(call, NULL));
    bf_options *definition = call->model->definition;
    definition->kernels = call->options != NULL ? call->options->kernels : NULL;
    BF_TRY(
        bf_options_set(definition, "inputs", bf_option_text(call->options, "inputs"), call->error));
    BF_TRY(
        bf_options_set(definition, "ignore", bf_option_text(call->options, "ignore"), call->error));
    return bf_options_set(definition, "kernel", expression, call->error);
}

static bf_status read_points(bf_call *call, const bf_table *table, bf_block *block) {
    bf_rows rows;
    BF_TRY(bf_call_bind(call, call->model, table, BF_TO_PREDICT, &rows));
    BF_TRY(bf_call_read_all(call, &rows, block));
    return bf_kernel_check_domain(&call->model->gp->kernel, block, call->error);
}

static bf_status kernel_matrix(bf_call *call, const char *expression, const bf_table *x,
                               const bf_table *z, double *matrix) {
    bf_expressions expressions;
    bf_extent *extents = NULL;
    bf_block first;
    bf_block second;
    bf_evaluator evaluator;
    BF_TRY(start_kernel(call, expression));
    BF_TRY(read_definition(call, x, &expressions, &extents));
    BF_TRY(build_kernel(call, expressions.kernel, extents));
    BF_TRY(read_points(call, x, &first));
    BF_TRY(read_points(call, z, &second));
    const bf_gp *gp = call->model->gp;
    if (x == z) {
        BF_TRY(bf_kernel_check_callbacks(&gp->kernel, first.inputs, call->error));
    }
    BF_TRY(
        bf_evaluator_new(&gp->kernel, gp->problem.values, &call->scratch, &evaluator, call->error));
    /* Row-major K(X, Z) is column-major K(Z, X). */
    bf_matrix result = bf_matrix_of(matrix, z->rows, x->rows);
    bf_kernel_fill(&evaluator, second.inputs, first.inputs, result);
    for (size_t j = 0; j < first.inputs.rows; j++) {
        for (size_t i = 0; i < second.inputs.rows; i++) {
            if (!isfinite(*bf_at(result, i, j))) {
                return BF_FAIL(call->error, BF_ERROR_DATA,
                               "the kernel is not finite between points %zu and %zu",
                               first.rows[j] + 1, second.rows[i] + 1);
            }
        }
    }
    bf_spread_matrix(&second, &first, result);
    return BF_OK;
}

bf_status bf_kernel_matrix(const char *expression, const bf_table *x, const bf_table *z,
                           const bf_options *options, double *matrix, bf_error *error) {
    BF_TRY(BF_REQUIRE(expression != NULL && x != NULL && matrix != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, kernel_matrix(&call, expression, x, z != NULL ? z : x, matrix), NULL);
}

static bf_status columns_used(bf_call *call, const char *expression, const bf_table *points,
                              bool *used) {
    if (expression != NULL) {
        BF_TRY(start_kernel(call, expression));
    } else {
        BF_TRY(bf_call_new_model(call, call->options));
        BF_TRY(adapt_definition(call->model->definition, call->error));
    }
    bf_model *model = call->model;
    BF_TRY(bf_definition_read(model->definition, points, false, &model->arena, &model->roles,
                              &(bf_expressions){0}, call->error));
    return bf_model_columns_used(model, points, used, call->error);
}

bf_status bf_expression_columns_used(const char *expression, const bf_table *points,
                                     const bf_options *options, bool *used, bf_error *error) {
    BF_TRY(BF_REQUIRE(points != NULL && used != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, columns_used(&call, expression, points, used), NULL);
}
