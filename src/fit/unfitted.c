#include "fit/unfitted.h"

#include <math.h>
#include <string.h>

/* Takes out the options that speak of a target, and makes a basis alone a linear model. */
static bf_status drop_target_options(bf_member *member, bf_error *error) {
    static const char *const DROPPED[] = {"target", "count_column", "estimate", "group",
                                          "group_basis"};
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
    bf_member_take_likelihood(member, member->spec.likelihood);
    return bf_spec_check(&member->spec, error);
}

bf_status bf_unfitted_start_prior(bf_call *call) {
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

bf_status bf_unfitted_read_columns(bf_call *call, const bf_table *points,
                                   bf_expressions *expressions, bf_extent **extents) {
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

bf_status bf_unfitted_build_kernel(bf_call *call, const bf_expr *expr, const bf_extent *extents) {
    bf_member *member = call->member;
    bf_arena *arena = &call->model->arena;
    /* Without rows there is nothing to approximate. */
    member->gp->problem.solver = bf_dense_solver();
    BF_TRY(bf_member_build_kernel(member, expr, extents, arena, call->error));
    return bf_kernel_fixed_values(&member->gp->kernel, "there are no rows to fit", arena,
                                  &member->gp->problem.values, call->error);
}

bf_status bf_unfitted_start_kernel(bf_call *call, const char *expression) {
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

static bf_status columns_used(bf_call *call, const char *expression, const bf_table *points,
                              bool *used) {
    if (expression != NULL) {
        BF_TRY(bf_unfitted_start_kernel(call, expression));
    } else {
        BF_TRY(bf_unfitted_start_prior(call));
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
