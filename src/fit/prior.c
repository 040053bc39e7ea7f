/* What needs no rows: a model that is only a prior, and kernel matrices. */
#include "fit/fit.h"

#include "spec/expressions.h"

#include <math.h>
#include <string.h>

/* Takes out the options that speak of a target, and makes a basis alone a linear model. */
static bf_status drop_target_options(bf_member *member, bf_error *error) {
    static const char *const DROPPED[] = {"target", "count_column", "estimate"};
    bf_options *options = member->options;
    bool has_kernel = bf_option_given(options, "kernel");
    if ((has_kernel && member->spec.kernel_choice != BF_KERNEL_GIVEN) ||
        member->spec.noise_kind == BF_NOISE_VARYING) {
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "--kernel auto, --kernel search and --noise varying need rows to learn from");
    }
    if (!has_kernel && bf_option_given(options, "model") && member->spec.kind == BF_MODEL_GP) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a GP's prior needs --kernel");
    }
    if (!has_kernel) {
        BF_TRY(bf_options_set(options, "model", "linear", error));
    }
    for (size_t i = 0; i < BF_LENGTH(DROPPED); i++) {
        BF_TRY(bf_options_set(options, DROPPED[i], NULL, error));
    }
    BF_TRY(bf_likelihood_unset(options, error));
    bf_member_parse_options(member);
    return bf_spec_check(&member->spec, error);
}

/* Starts a model of the call's options that will have no rows. The default intercept follows the
 * data, so there is one only if the options give it a prior. */
static bf_status start_prior(bf_call *call) {
    BF_TRY(bf_call_new_model(call, call->options));
    bf_member *member = call->member;
    const bf_spec *spec = &member->spec;
    BF_TRY(drop_target_options(member, call->error));
    if (spec->prior.kind == BF_PRIOR_FIXED) {
        return BF_OK;
    }
    if (spec->prior.kind != BF_PRIOR_SCALED || spec->basis != NULL ||
        spec->kind == BF_MODEL_LINEAR) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "there are no rows to learn a prior from: give --prior-sd or --prior FILE");
    }
    if (isnan(spec->prior.intercept_sd)) {
        BF_TRY(bf_options_set(member->options, "no_intercept", "true", call->error));
        bf_member_parse_options(member);
    }
    return BF_OK;
}

/* Gives the model its columns from a table of points. Their extents are NULL if there are none. */
static bf_status read_columns(bf_call *call, const bf_table *points, bf_expressions *expressions,
                              bf_extent **extents) {
    bf_model *model = call->model;
    bf_rows rows;
    BF_TRY(bf_spec_read_columns(&call->member->spec, points, false, &model->arena, &model->roles,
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
    bf_member *member = call->member;
    bf_arena *arena = &call->model->arena;
    member->gp->problem.solver =
        bf_dense_solver(); /* without rows there is nothing to approximate */
    BF_TRY(bf_member_build_kernel(member, expr, extents, arena, call->error));
    return bf_kernel_fixed_values(&member->gp->kernel, "there are no rows to fit", arena,
                                  &member->gp->problem.values, call->error);
}

static bf_status make_prior(bf_call *call, const bf_table *points) {
    BF_TRY(start_prior(call));
    bf_model *model = call->model;
    bf_member *member = call->member;
    bf_basis *basis = &member->resolved.basis;
    bf_expressions expressions;
    bf_extent *extents = NULL;
    BF_TRY(read_columns(call, points, &expressions, &extents));
    BF_TRY(bf_basis_build(
        expressions.basis, &model->roles.inputs,
        (bf_basis_hints){.extents = extents, .has_intercept = bf_member_has_intercept(member)},
        &model->arena, basis, call->error));
    member->resolved.common_noise = NAN;
    BF_TRY(bf_fit_start_statistics(call));
    if (expressions.kernel != NULL) {
        BF_TRY(build_kernel(call, expressions.kernel, extents));
    }
    bf_linear_request request = bf_spec_linear_request(&member->spec);
    bf_weight_prior prior;
    BF_TRY(bf_weight_prior_new(&request.prior, basis, &member->statistics, &call->scratch, &prior,
                               call->error));
    BF_TRY(bf_weights_of(prior.map, basis, &member->statistics, &model->arena,
                         &member->posterior.prior, call->error));
    member->posterior.weights = member->posterior.prior;
    bool has_other_noise = model->roles.columns[BF_NOISE] != NULL;
    member->posterior.noise_sd = isnan(request.noise) && has_other_noise ? 0 : request.noise;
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
    bf_options *definition = call->member->options;
    definition->kernels = call->options != NULL ? call->options->kernels : NULL;
    BF_TRY(
        bf_options_set(definition, "inputs", bf_option_text(call->options, "inputs"), call->error));
    BF_TRY(
        bf_options_set(definition, "ignore", bf_option_text(call->options, "ignore"), call->error));
    BF_TRY(bf_options_set(definition, "kernel", expression, call->error));
    bf_member_parse_options(call->member);
    return BF_OK;
}

static bf_status read_points(bf_call *call, const bf_table *table, bf_block *block) {
    bf_rows rows;
    BF_TRY(bf_call_bind(call, call->model, table, BF_TO_PREDICT, &rows));
    BF_TRY(bf_call_read_all(call, &rows, block));
    return bf_kernel_check_domain(&call->member->gp->kernel, block, call->error);
}

static bf_status kernel_matrix(bf_call *call, const char *expression, const bf_table *x,
                               const bf_table *z, double *matrix) {
    bf_expressions expressions;
    bf_extent *extents = NULL;
    bf_block first;
    bf_block second;
    bf_evaluator evaluator;
    BF_TRY(start_kernel(call, expression));
    BF_TRY(read_columns(call, x, &expressions, &extents));
    BF_TRY(build_kernel(call, expressions.kernel, extents));
    BF_TRY(read_points(call, x, &first));
    BF_TRY(read_points(call, z, &second));
    const bf_gp *gp = call->member->gp;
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
        BF_TRY(start_prior(call));
    }
    bf_model *model = call->model;
    BF_TRY(bf_spec_read_columns(&call->member->spec, points, false, &model->arena, &model->roles,
                                &(bf_expressions){0}, call->error));
    return bf_model_columns_used(model, points, used, call->error);
}

bf_status bf_expression_columns_used(const char *expression, const bf_table *points,
                                     const bf_options *options, bool *used, bf_error *error) {
    BF_TRY(BF_REQUIRE(points != NULL && used != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, columns_used(&call, expression, points, used), NULL);
}
