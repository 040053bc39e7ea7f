/* Fits a member again to a part of its rows, as leaving out groups needs. */
#include "fit/gp_steps.h"
#include "fit/monotone/monotone.h"

static bf_status read_part(bf_call *call, const bf_model *whole, const bf_member *member,
                           const bf_table *part, bf_rows *rows) {
    BF_TRY(bf_fit_start_like(call, whole, member));
    BF_TRY(bf_fit_bind(call, part, false, rows));
    return bf_fit_add_rows(call, part, rows);
}

static bf_status hold_like(bf_call *call, const bf_member *member) {
    return member->monotone != NULL ? bf_hold_roughly(call) : BF_OK;
}

bf_status bf_fit_linear_to_part(bf_call *call, const bf_model *whole, const bf_member *member,
                                const bf_table *part) {
    bf_fit_source source = {.like = member};
    bf_rows rows;
    BF_TRY(read_part(call, whole, member, part, &rows));
    BF_TRY(bf_fit_offer_rows(call, &rows, &source));
    BF_TRY(bf_fit_linear(call, &source));
    return hold_like(call, member);
}

bf_status bf_fit_gp_to_part(bf_call *call, const bf_model *whole, const bf_member *member,
                            const bf_table *part) {
    bf_rows rows;
    BF_TRY(read_part(call, whole, member, part, &rows));
    bf_gp_source source = {.rows = &rows, .like = member->gp, .seed = member->spec.seed};
    BF_TRY(bf_fit_keeping_values(call, member, &source));
    return hold_like(call, member);
}
