#include "fit/review/review.h"

#include "gp/rows.h"

/* With fewer, no shape of the noise can be told from another. */
enum {
    FEWEST_ROWS = 10
};

bf_status bf_fit_and_warn(bf_call *call, const bf_fit_source *source) {
    BF_TRY(call->member->engine->fit(call, source));
    return bf_warn_of_outliers(call);
}

/* A limit's z is drawn at random, so it says nothing of outliers. */
static bool is_exact(const bf_likelihood *likelihood, const bf_held_row *row) {
    return row->side == 0 && row->value > likelihood->bounds.low &&
           row->value < likelihood->bounds.high;
}

bf_status bf_list_held_outliers(bf_call *call, const bf_held_rows *held) {
    bf_member *member = call->member;
    double *z = NULL;
    size_t *places = NULL;
    size_t count = 0;
    if (member->review.outlier_count > 0 || bf_traits_of(&member->likelihood).has_degrees) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, z, held->count, call->error));
    BF_TRY(BF_NEW(&call->scratch, places, held->count, call->error));
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        if (is_exact(&member->likelihood, row)) {
            z[count] = row->z;
            places[count++] = row->place;
        }
    }
    return bf_list_outliers((bf_distances){count, z, places}, member->engine->keeps_rows,
                            &call->scratch, &member->review, call->error);
}

/* Takes some of the rows of a GP that has only a sample itself. */
static bf_status sample_kept_rows(bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_block *rows = &call->member->gp->rows;
    size_t count = bf_min(rows->inputs.rows, BF_HELD_OUT_SITES);
    bf_block *sample = NULL;
    size_t *chosen = NULL;
    BF_TRY(BF_NEW(&call->scratch, sample, 1, call->error));
    BF_TRY(bf_spread_indices(count, rows->inputs.rows, 0, &call->scratch, &chosen, call->error));
    BF_TRY(bf_block_new(count, rows->inputs.columns, &call->scratch, sample, call->error));
    for (size_t i = 0; i < count; i++) {
        bf_block_copy_row(rows, chosen[i], sample, sample->inputs.rows++);
    }
    bf_pad_points(sample->inputs);
    r->sample = sample;
    return BF_OK;
}

/* A twin predicts an exact repeat, which says nothing of the noise's shape. */
static void pass_over_copies(bf_reviewing *r) {
    const bf_member *member = r->call->member;
    if (!member->engine->keeps_rows || bf_sites_copies(&member->gp->problem.sites) == 0 ||
        bf_shape_of_target(bf_reviewed_rows(r)).is_whole) {
        return;
    }
    for (bf_held_row *row = r->first.held.items; row < r->first.held.items + r->first.held.count;
         row++) {
        row->count = row->count > 1 ? 0 : row->count;
    }
}

static bool may_choose(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    bool is_open = bf_member_is_normal(member) || member->likelihood.has_sizes;
    return member->spec.chooses_family && is_open && bf_rows_can_repeat(r->source.rows) &&
           (!member->engine->keeps_rows || r->source.rows->table->next == NULL);
}

static bool is_worth_reviewing(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    bf_moments target = member->statistics.target;
    bf_likelihood_traits traits = bf_traits_of(&member->likelihood);
    bool can_be_surprised =
        !traits.is_binary && !traits.has_degrees && (!traits.has_noise || member->spec.noise != 0);
    return target.count >= FEWEST_ROWS && target.squares > 0 &&
           (member->engine->keeps_rows || r->sample != NULL) && (may_choose(r) || can_be_surprised);
}

static bf_status review_fit(bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_member *member = call->member;
    if (!is_worth_reviewing(r)) {
        return bf_warn_of_outliers(call);
    }
    if (bf_gp_has_sample(member->gp)) {
        BF_TRY(sample_kept_rows(r));
    }
    /* With the noise fixed, a GP's whole fit may cost no more than leaving its rows out. */
    if (!member->engine->keeps_rows || bf_spec_learns_noise(&member->spec) || may_choose(r) ||
        bf_reviewed_size(r) <= BF_FEW_SITES) {
        BF_TRY(bf_hold_out_rows(call, call->model, r->sample, &r->first.held));
    }
    if (bf_member_is_normal(member)) {
        pass_over_copies(r);
    }
    BF_TRY(bf_list_held_outliers(call, &r->first.held));
    return may_choose(r) ? bf_choose_family(r) : bf_advise_on_family(r);
}

bf_status bf_fit_and_review(bf_call *call, const bf_fit_source *source) {
    bf_reviewing r = {.call = call,
                      .source = *source,
                      .table_warnings = call->model->warnings.count,
                      .sample = source->sample,
                      .first.model = call->model};
    BF_TRY(call->member->engine->fit(call, source));
    bf_status status = review_fit(&r);
    bf_model_free(r.best.model);
    return status;
}
