/* Starts a model, from options or like another, and fits one to a table. */
#include "fit/fit.h"

#include "diagnose/diagnose.h"
#include "model/by.h"
#include "spec/directions.h"
#include "spec/expressions.h"

#include <math.h>

bf_status bf_fit_read(bf_call *call, const bf_table *data, bf_rows *rows) {
    BF_TRY(bf_call_new_model(call, call->options));
    bf_model *model = call->model;
    bf_member *member = call->member;
    bf_expressions expressions;
    BF_TRY(bf_spec_check(&member->spec, call->error));
    BF_TRY(bf_spec_read_columns(&member->spec, data, true, &model->arena, &model->roles,
                                &expressions, call->error));
    const double *signs = NULL; /* only checked here, before the work of a fit */
    BF_TRY(bf_spec_directions(&member->spec, &model->roles, &call->scratch, &signs, call->error));
    BF_TRY(bf_fit_read_classes(call, data));
    BF_TRY(bf_fit_bind(call, data, false, rows));
    BF_TRY(bf_fit_prepare_inputs(call, rows));
    BF_TRY(bf_warn_of_columns(call, data, rows));
    BF_TRY(bf_warn_of_labels(call, data, rows));
    bf_linear_request request = bf_spec_linear_request(&member->spec);
    if (bf_spec_has_kernel(&member->spec) || bf_traits_of(&member->likelihood).has_link) {
        request.noise = NAN; /* a bandwidth is chosen as if all but the basis were normal noise */
    }
    if (bf_linear_resolve_reads_rows(&request, expressions.basis) && bf_rows_can_repeat(rows)) {
        BF_TRY(bf_fit_learn_levels(call, rows));
    }
    BF_TRY(bf_linear_resolve(&request, expressions.basis, rows, &model->arena, &member->resolved,
                             call->error));
    BF_TRY(bf_fit_start_statistics(call));
    BF_TRY(bf_fit_add_rows(call, data, rows));
    BF_TRY(bf_fit_settle_family(call, rows));
    bf_fit_doubt_fills(call);
    return BF_OK;
}

bf_status bf_fit_offer_rows(bf_call *call, bf_rows *rows, bf_fit_source *source) {
    bf_block *sample = NULL;
    source->rows = rows;
    if (call->thinning == NULL || call->thinning->rows.inputs.rows == 0) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, sample, 1, call->error));
    source->sample = sample;
    source->is_sample_whole = bf_thinning_is_whole(call->thinning);
    return bf_thinning_rows(call->thinning, &call->scratch, sample, call->error);
}

bf_status bf_fit_start_like(bf_call *call, const bf_model *source, const bf_member *like) {
    BF_TRY(bf_require_one_model(source, "starting from another model", call->error));
    if (bf_model_row_count(source) == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "this model is a prior, which has no target; fit with its options instead");
    }
    BF_TRY(bf_call_new_model(call, like->options));
    bf_model *model = call->model;
    bf_member *member = call->member;
    BF_TRY(bf_roles_copy(&source->roles, &model->arena, &model->roles, call->error));
    member->varies_noise = like->varies_noise;
    member->spec.is_series = like->spec.is_series;
    bf_member_take_likelihood(member, like->likelihood);
    if (like->review.reason != NULL) {
        BF_TRY(
            BF_COPY_TEXT(&model->arena, member->review.reason, like->review.reason, call->error));
    }
    member->resolved = like->resolved;
    BF_TRY(bf_basis_from_text(like->resolved.basis.text, member->inputs,
                              bf_member_has_intercept(member), &model->arena,
                              &member->resolved.basis, call->error));
    if (source->reading != NULL) {
        BF_TRY(BF_COPY_TEXT(&model->arena, model->reading, source->reading, call->error));
    }
    return bf_fit_start_statistics(call);
}

static bf_status fit(bf_call *call, const bf_table *data) {
    bf_rows rows;
    BF_TRY(bf_fit_read(call, data, &rows));
    bf_fit_source source = {0};
    BF_TRY(bf_fit_offer_rows(call, &rows, &source));
    BF_TRY(bf_fit_and_review(call, &source));
    return bf_fit_review_groups(call);
}

bf_status bf_fit(const bf_table *data, const bf_options *options, bf_model **model,
                 bf_error *error) {
    BF_TRY(BF_REQUIRE(data != NULL && model != NULL, error));
    if (bf_option_given(options, "by")) {
        return bf_by_fit(data, options, model, error);
    }
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, fit(&call, data), model);
}

bf_status bf_fit_arrays(size_t rows, size_t inputs, const double *x, ptrdiff_t row_stride,
                        ptrdiff_t column_stride, const double *y, const bf_options *options,
                        bf_model **model, bf_error *error) {
    bf_table *table = NULL;
    BF_TRY(bf_table_new(rows, &table, error));
    bf_status status = bf_table_add_matrix(table, inputs, x, row_stride, column_stride, error);
    if (status == BF_OK) {
        status = bf_table_add_numbers(table, "y", y, 1, error);
    }
    if (status == BF_OK) {
        status = bf_fit(table, options, model, error);
    }
    bf_table_free(table);
    return status;
}
