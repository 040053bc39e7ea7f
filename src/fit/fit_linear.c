/* The linear engine's fit, which needs only the row statistics. */
#include "diagnose/diagnose.h"
#include "fit/fit.h"

bf_status bf_fit_linear(bf_call *call, const bf_fit_source *source) {
    bf_member *member = call->member;
    if (bf_member_coefficient_count(member) == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "the model has neither terms nor an intercept");
    }
    if (!bf_member_is_normal(member)) {
        return bf_fit_linear_family(call, source);
    }
    bf_linear_request request = bf_spec_linear_request(&member->spec);
    if (request.is_weighted) {
        request.was_learnt = bf_spec_learns_noise(&member->spec);
        request.noise = member->resolved.common_noise;
    }
    BF_TRY(bf_linear_posterior(&request, &member->resolved.basis, &member->statistics,
                               &call->model->arena, &member->posterior, call->error));
    BF_TRY(bf_warn_of_linear_fit(call));
    if (request.was_learnt && (source->like != NULL || source->part_count > 0)) {
        return BF_WARN(call, "the common noise stays as first estimated: estimating it beside a "
                             "noise column needs all the rows");
    }
    return BF_OK;
}
