#include "fit/fit.h"

#include <math.h>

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

bf_status bf_fit_read(bf_call *call, const bf_table *data, bf_rows *rows) {
    BF_TRY(bf_call_new_model(call, call->options));
    bf_model *model = call->model;
    bf_expressions expressions;
    BF_TRY(bf_definition_check(model->definition, call->error));
    BF_TRY(bf_definition_read(model->definition, data, true, &model->arena, &model->roles,
                              &expressions, call->error));
    BF_TRY(bf_fit_bind(call, data, rows));
    BF_TRY(bf_model_warn_of_columns(model, data, rows, call->error));
    bf_linear_request request = bf_definition_request(model->definition);
    if (expressions.kernel != NULL) {
        request.noise = NAN; /* a trend's bandwidth is chosen as if the GP were noise */
    }
    if (bf_linear_resolve_reads_rows(&request, expressions.basis) && bf_rows_can_repeat(rows)) {
        BF_TRY(bf_fit_learn_levels(call, rows));
    }
    BF_TRY(bf_linear_resolve(&request, expressions.basis, rows, &model->arena, &model->resolved,
                             call->error));
    BF_TRY(bf_fit_start_summary(call));
    return bf_fit_add_rows(call, data, rows);
}

static bf_status fit(bf_call *call, const bf_table *data) {
    bf_rows rows;
    BF_TRY(bf_fit_read(call, data, &rows));
    return bf_option_is(call->options, "model", "gp")
               ? bf_fit_gp(call, &(bf_fit_source){.rows = &rows})
               : bf_fit_linear(call);
}

bf_status bf_fit(const bf_table *data, const bf_options *options, bf_model **model,
                 bf_error *error) {
    BF_TRY(BF_REQUIRE(data != NULL && model != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, fit(&call, data), model);
}
