/* What groups change in the choices of an automatic fit. */
#include "fit/review/review.h"

#include "gp/groups.h"
#include "gp/rows.h"

/* Gives the summed difference in log density, over the rows that both models can predict. */
static bf_status gain_on_groups(bf_reviewing *r, const bf_model *rival, double *gain) {
    bf_held_rows first;
    bf_held_rows second;
    BF_TRY(bf_hold_out_groups(r->call, r->first.model, &first));
    BF_TRY(bf_hold_out_groups(r->call, rival, &second));
    *gain = 0;
    for (size_t i = 0; i < bf_min(first.count, second.count); i++) {
        double count = fmin(first.items[i].count, second.items[i].count);
        *gain += count * (second.items[i].log_density - first.items[i].log_density);
    }
    return BF_OK;
}

bf_status bf_confirm_on_groups(bf_reviewing *r, bf_rival *rival) {
    const bf_member *member = r->call->member;
    double gain = INFINITY;
    if (!member->spec.has_groups || !(rival->gain > r->best.gain + BF_CLEAR_GAIN) ||
        bf_gp_has_sample(member->gp)) {
        return BF_OK;
    }
    bf_status status = gain_on_groups(r, rival->model, &gain);
    if (!(gain > BF_CLEAR_GAIN)) {
        rival->gain = NAN;
        r->reason = r->reason != NULL ? r->reason : "no other predicts left-out groups better";
    }
    /* Where no group can be left out, the rows decide. */
    return status == BF_ERROR_DATA || status == BF_ERROR_NUMERIC ? BF_OK : status;
}

static bool has_only_groups(const bf_member *member) {
    const bf_kernel *kernel = &member->gp->kernel;
    bool has_only = member->spec.has_groups;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        for (size_t d = 0; !bf_is_group_term(kernel, term) && d < kernel->inputs->count; d++) {
            has_only &= !bf_node_has_column(term, d);
        }
    }
    return has_only;
}

bool bf_repeats_groups(const bf_member *a, const bf_member *b) {
    return has_only_groups(a) && has_only_groups(b) && a->varies_noise == b->varies_noise &&
           bf_is_warped(&a->likelihood) == bf_is_warped(&b->likelihood);
}
