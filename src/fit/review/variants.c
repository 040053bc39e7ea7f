/* Fits the call's rows again, with another likelihood or kernel. */
#include "fit/review/review.h"

#include "base/pace.h"

static bf_status start_variant(const bf_reviewing *r, bf_call *own, bf_variant variant) {
    const bf_model *first = r->call->model;
    BF_TRY(bf_fit_start_like(own, first, bf_lead(first)));
    BF_TRY(bf_fit_add_model(own, first, bf_lead(first)));
    bf_member *member = own->member;
    own->model->roles.inputs.prefers_logs =
        member->spec.is_automatic &&
        (bf_is_warped(&variant.likelihood) || bf_layered_guide(r) != NULL);
    member->varies_noise = variant.varies_noise;
    member->review.has_lines = bf_lead(first)->review.has_lines;
    bf_member_take_likelihood(member, variant.likelihood);
    member->likelihood.is_chosen = false; /* so that rows which rule it out are an error */
    if (variant.kernel == NULL && r->series != NULL) {
        variant.kernel = bf_lead(first)->spec.kernel;
    }
    if (variant.kernel != NULL) {
        member->spec.kernel_choice = BF_KERNEL_GIVEN;
        BF_TRY(BF_COPY_TEXT(&own->model->arena, member->spec.kernel, variant.kernel, own->error));
    }
    return bf_strings_add_all(&own->model->warnings,
                              &(bf_strings){first->warnings.items, r->table_warnings},
                              &own->model->arena, own->error);
}

static bf_status fit_variant(const bf_reviewing *r, bf_call *own, bf_variant variant) {
    bf_fit_source source = r->source;
    bf_rows rows = *source.rows;
    BF_TRY(start_variant(r, own, variant));
    bf_member *member = own->member;
    rows.roles = &own->model->roles; /* the model that they were bound to may be gone */
    rows.definition = member->options;
    rows.reading = own->model->reading;
    rows.observer = bf_likelihood_observer(&member->likelihood);
    source.rows = &rows;
    source.guide = variant.guide;
    source.sibling = variant.sibling;
    bool drops_layers = bf_layered_guide(r) != NULL && variant.guide == NULL;
    if (drops_layers) {
        BF_TRY(bf_basis_from_text("1", member->inputs, true, &own->model->arena,
                                  &member->resolved.basis, own->error));
    }
    if (drops_layers ||
        bf_is_warped(&variant.likelihood) != bf_is_warped(&r->call->member->likelihood)) {
        BF_TRY(bf_fit_sum_rows_anew(own, &rows));
    }
    BF_TRY(member->engine->fit(own, &source));
    member->likelihood.is_chosen = variant.likelihood.is_chosen;
    for (size_t k = 0; k < member->node_count; k++) {
        member->nodes[k].likelihood = member->likelihood;
    }
    return BF_OK;
}

bf_status bf_fit_variant(const bf_reviewing *r, bf_variant variant, bf_model **model) {
    *model = NULL;
    if (bf_is_late(r->call->options, BF_LATE_TO_BEGIN)) {
        return BF_OK;
    }
    bf_call own = bf_call_begin(r->call->options, r->call->error);
    bf_status status = bf_call_end(&own, fit_variant(r, &own, variant), model);
    return status == BF_ERROR_DATA || status == BF_ERROR_NUMERIC ? BF_OK : status;
}

void bf_adopt_model(bf_call *call, bf_model *model) {
    bf_model_free(call->model);
    call->model = model;
    call->member = *model->members;
}
