/* A model that is only a prior. */
#include "fit/unfitted.h"

#include <math.h>

static bf_status make_prior(bf_call *call, const bf_table *points) {
    BF_TRY(bf_unfitted_start_prior(call));
    bf_model *model = call->model;
    bf_member *member = call->member;
    bf_basis *basis = &member->resolved.basis;
    bf_expressions expressions;
    bf_extent *extents = NULL;
    BF_TRY(bf_unfitted_read_columns(call, points, &expressions, &extents));
    BF_TRY(bf_basis_build(
        expressions.basis, &model->roles.inputs,
        (bf_basis_hints){.extents = extents, .has_intercept = bf_member_has_intercept(member)},
        &model->arena, basis, call->error));
    member->resolved.common_noise = NAN;
    BF_TRY(bf_fit_start_statistics(call));
    if (expressions.kernel != NULL) {
        BF_TRY(bf_unfitted_build_kernel(call, expressions.kernel, extents));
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
