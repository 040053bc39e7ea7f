/* Finishes a fit with groups: its warnings, and how well it predicts a group that it has not seen.
 */
#include "assess/held_out.h"
#include "diagnose/diagnose.h"
#include "fit/fit.h"
#include "gp/rows.h"

bf_status bf_fit_review_groups(bf_call *call) {
    bf_model *model = call->model;
    bf_held_rows held;
    if (model->roles.inputs.groups == 0) {
        return BF_OK;
    }
    BF_TRY(bf_warn_of_groups(call));
    model->held_out = (bf_held_out){0};
    if (bf_model_kept_row_count(model) == 0 || bf_gp_has_sample(bf_lead(model)->gp)) {
        return BF_OK;
    }
    bf_status status = bf_hold_out_groups(call, model, &held);
    if (status == BF_ERROR_DATA || status == BF_ERROR_NUMERIC) {
        return BF_OK; /* the other groups alone cannot be fitted, as if there are none */
    }
    BF_TRY(status);
    bf_held_out scores = bf_held_out_scores(&held);
    if (scores.spread > 0 && isfinite(scores.rmse)) {
        model->held_out = scores;
    }
    return BF_OK;
}
