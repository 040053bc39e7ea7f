/* The GP engine's fit and merge. */
#include "assess/held_out.h"
#include "diagnose/diagnose.h"
#include "fit/gp_steps.h"
#include "fit/layers/layers.h"
#include "select/tuning.h"

bool bf_has_outgrown_nodes(const bf_member *like, const bf_rows *rows) {
    return like->node_count > 0 && like->spec.hyper == BF_HYPER_AUTO &&
           like->gp->rows.inputs.rows + rows->census.kept > BF_MOST_SITES_KEEPING_NODES;
}

bf_status bf_fit_gp(bf_call *call, const bf_fit_source *source) {
    const bf_gp **parts = NULL;
    BF_TRY(BF_NEW(&call->scratch, parts, source->part_count, call->error));
    for (size_t k = 0; k < source->part_count; k++) {
        parts[k] = source->parts[k]->gp;
    }
    bool keeps_values = source->like != NULL && !bf_has_outgrown_nodes(source->like, source->rows);
    bf_gp_source rows = {.parts = parts,
                         .part_count = source->part_count,
                         .rows = source->rows,
                         .doubts = source->doubts,
                         .like = keeps_values ? source->like->gp : NULL,
                         .seed = call->member->spec.seed};
    const bf_member *lender = keeps_values ? source->like : source->guide;
    call->member->gp->problem.has_broad_part = lender != NULL && lender->gp->problem.has_broad_part;
    if (keeps_values) {
        BF_TRY(bf_fit_keeping_values(call, source->like, &rows));
    } else if (bf_member_is_normal(call->member)) {
        BF_TRY(bf_fit_learning_values(call, &rows, source->guide, source->sibling));
    } else {
        BF_TRY(bf_fit_learning_stand_ins(call, &rows, source->guide, source->sibling));
    }
    BF_TRY(bf_fit_calibrate(call));
    bf_gp *gp = call->member->gp;
    bool has_own_scores = gp->has_stand_ins || (keeps_values && bf_is_calibrated(&gp->calibration));
    if (has_own_scores && !gp->problem.solver->is_exact) {
        bf_held_rows held;
        BF_TRY(bf_hold_out_rows(call, call->model, NULL, &held));
        gp->held_out = bf_held_out_scores(&held);
    }
    BF_TRY(bf_warn_of_gp_fit(call));
    return bf_warn_of_residuals(call, keeps_values);
}

bool bf_gp_can_merge(const bf_member *member) {
    /* An automatic fit promises to merge under that solver, so a family that it chose does too, by
     * the rows that it keeps. */
    return member->gp->problem.solver->streaming != NULL &&
           (bf_member_is_normal(member) || member->likelihood.is_chosen);
}

const char *bf_gp_difference(const bf_member *a, const bf_member *b) {
    bf_arena scratch = {0};
    const char *kernels[2] = {NULL, ""};
    bool same = bf_member_kernel_text(a, &scratch, &kernels[0], NULL) == BF_OK &&
                bf_member_kernel_text(b, &scratch, &kernels[1], NULL) == BF_OK &&
                bf_are_same_text(kernels[0], kernels[1]) &&
                a->gp->problem.noise == b->gp->problem.noise;
    bf_arena_free(&scratch);
    return same ? a->gp->problem.solver->streaming->difference(a->gp, b->gp) : "kernel or noise";
}
