#include "fit/review/review.h"

#include "base/pace.h"
#include "fit/monotone/monotone.h"
#include "gp/rows.h"
#include "predict/reach.h"

#include <math.h>

/* Of the target's sd. Without noise, a smaller error only shows that a row has few neighbours: one
 * in a corner of 60 rows can miss by a hundredth. */
static const double SMALL_ERROR = 0.05;

/* Of a large table's rows. So few add too little to be worth another fit. */
static const double FEW_FILLED = 0.03;

/* Shares of the work, in a typical automatic fit. */
static const double FIRST_FIT_DONE = 0.6;
static const double FAMILY_DONE = 0.75;
static const double MEMBERS_DONE = 0.95;

bf_status bf_fit_and_warn(bf_call *call, const bf_fit_source *source) {
    BF_TRY(call->member->engine->fit(call, source));
    return bf_warn_of_outliers(call);
}

/* A limit's z is drawn at random, so it says nothing of outliers. */
static bool is_exact(const bf_likelihood *likelihood, const bf_held_row *row) {
    return row->side == 0 && row->value > likelihood->bounds.low &&
           row->value < likelihood->bounds.high;
}

bf_status bf_list_held_outliers(bf_call *call, bf_member *member, const bf_held_rows *held) {
    double *z = NULL;
    size_t *places = NULL;
    size_t count = 0;
    if (member->review.outlier_count > 0 || member->spec.is_series ||
        bf_traits_of(&member->likelihood).has_degrees) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, z, held->count, call->error));
    BF_TRY(BF_NEW(&call->scratch, places, held->count, call->error));
    bool has_no_noise = member->engine->keeps_rows && bf_member_is_normal(member) &&
                        bf_has_negligible_noise(&member->gp->problem);
    double least_error = has_no_noise ? SMALL_ERROR * bf_held_out_scores(held).spread : 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        if (is_exact(&member->likelihood, row)) {
            z[count] = row->z;
            /* A row with no place is never listed. */
            places[count++] = fabs(row->value - row->mean) < least_error ? 0 : row->place;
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

static bool can_fit_again(const bf_reviewing *r) {
    return bf_rows_can_repeat(r->source.rows) &&
           (!r->call->member->engine->keeps_rows || r->source.rows->table->next == NULL);
}

static bool may_choose(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    bool is_open = bf_member_is_normal(member)
                       ? member->spec.chooses_family || member->spec.chooses_warp
                       : member->spec.chooses_family && member->likelihood.has_sizes;
    return is_open && !bf_is_warped(&member->likelihood) && can_fit_again(r);
}

static bool is_worth_reviewing(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    bf_moments target = member->statistics.target;
    bf_likelihood_traits traits = bf_traits_of(&member->likelihood);
    bool can_be_surprised =
        !traits.is_binary && !traits.has_degrees && (!traits.has_noise || member->spec.noise != 0);
    return target.count >= BF_FEWEST_REVIEWED_ROWS && target.squares > 0 &&
           (member->engine->keeps_rows || r->sample != NULL) && (may_choose(r) || can_be_surprised);
}

static bf_status review_likelihood(bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_member *member = call->member;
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
    BF_TRY(bf_list_held_outliers(call, call->member, &r->first.held));
    return may_choose(r) ? bf_choose_family(r) : bf_advise_on_family(r);
}

/* The first fit gave rows with filled inputs little say. This one gives them their due. */
static bf_status refit_with_fills(bf_reviewing *r) {
    bf_call *call = r->call;
    bf_model *model = NULL;
    BF_TRY(bf_fit_measure_fills(call, call->member, r->sample));
    bf_variant variant = {.likelihood = call->member->likelihood, .guide = bf_layered_guide(r)};
    if (variant.guide != NULL &&
        call->model->filled < FEW_FILLED * bf_model_row_count(call->model)) {
        return BF_OK;
    }
    BF_TRY(bf_fit_variant(r, variant, &model));
    if (model != NULL) {
        if (r->series != NULL) {
            (*model->members)->review = call->member->review;
        }
        bf_adopt_model(call, model);
        r->first.model = model;
    }
    return BF_OK;
}

/* Any rows that are held so far are those of a model with one member, not yet held monotone. */
static bf_status score_rows(bf_reviewing *r, bf_held_out *scores) {
    bf_held_rows held = *bf_best_held(r);
    if (held.count == 0 || r->has_other_members || r->call->member->monotone != NULL) {
        BF_TRY(bf_hold_out_rows(r->call, r->call->model, r->sample, &held));
    }
    *scores = bf_held_out_scores(&held);
    return BF_OK;
}

static bf_status score_whole(bf_reviewing *r) {
    bf_call *call = r->call;
    bf_held_out scores = {0};
    bf_status status =
        r->series != NULL ? bf_hold_out_future(call, call->model, &scores) : BF_ERROR_DATA;
    /* The first rows of a series may be too poor to fit by themselves. */
    BF_TRY(status == BF_ERROR_DATA || status == BF_ERROR_NUMERIC ? score_rows(r, &scores) : status);
    if (scores.spread > 0 && isfinite(scores.rmse)) {
        call->model->held_out = scores;
    }
    bf_set_margins(call->model);
    return BF_OK;
}

/* Many rows beside a sharp step give a kernel that ripples too finely to be held. A curve then
 * turns to the smoothest kernel, whose least length bounds how quickly its mean can turn. */
static bf_status hold_monotone(bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_member *member = call->member;
    bf_model *smoother = NULL;
    bool is_strained = false;
    BF_TRY(bf_hold_monotone(call, &is_strained));
    if (!is_strained || !member->spec.is_automatic || r->series != NULL || !can_fit_again(r) ||
        bf_inputs_count_numbers(member->inputs) > 1) {
        return BF_OK;
    }
    BF_TRY(bf_fit_variant(r, (bf_variant){.likelihood = member->likelihood, .kernel = "se"},
                          &smoother));
    if (smoother == NULL) {
        return BF_OK;
    }
    bf_adopt_model(call, smoother);
    return bf_hold_monotone(call, &is_strained);
}

static bf_status review_fit(bf_reviewing *r) {
    bf_call *call = r->call;
    bf_begin_stretch(call->options, FAMILY_DONE);
    if (r->series != NULL) {
        BF_TRY(bf_try_loose_cycle(r));
    }
    if (call->model->filled > 0 && call->member->engine->keeps_rows && can_fit_again(r)) {
        BF_TRY(refit_with_fills(r));
    }
    bool is_reviewed = is_worth_reviewing(r);
    bool has_chosen = is_reviewed && may_choose(r);
    if (is_reviewed) {
        BF_TRY(review_likelihood(r));
    }
    BF_TRY(bf_fit_measure_fills(call, call->member, r->sample));
    bf_begin_stretch(call->options, MEMBERS_DONE);
    if (can_fit_again(r)) {
        BF_TRY(bf_average_members(r));
    }
    bf_begin_stretch(call->options, 1);
    BF_TRY(hold_monotone(r));
    if (r->series != NULL) { /* its members stand for a contest of kernels */
        call->member->runners_up.tried = (double)call->model->member_count;
    }
    if (call->member->spec.is_automatic &&
        (r->sample != NULL || !bf_gp_has_sample(call->member->gp))) {
        BF_TRY(score_whole(r));
    }
    if (has_chosen) {
        BF_TRY(bf_advise_on_two_values(r));
    }
    return bf_warn_of_outliers(call);
}

static bf_status fit_and_review(bf_call *call, const bf_fit_source *source) {
    bf_reviewing r = {.call = call,
                      .source = *source,
                      .table_warnings = call->model->warnings.count,
                      .sample = source->sample,
                      .first.model = call->model};
    BF_TRY(BF_NEW(&call->scratch, r.first.held.items, 1, call->error)); /* none, but not NULL */
    bf_begin_stretch(call->options, FIRST_FIT_DONE);
    BF_TRY(bf_begin_series(&r));
    BF_TRY(call->member->engine->fit(call, &r.source));
    bf_status status = review_fit(&r);
    bf_model_free(r.best.model);
    bf_model_free(r.unwarped);
    return status;
}

/* The fits within it get its pace through their options. */
bf_status bf_fit_and_review(bf_call *call, const bf_fit_source *source) {
    const bf_spec *spec = &call->member->spec;
    const bf_options *given = call->options;
    bool has_limit = spec->is_automatic && isfinite(spec->time_limit);
    bf_pace pace = {.started = call->started, .limit = has_limit ? spec->time_limit : INFINITY};
    bf_options own = given != NULL ? *given : *call->member->options;
    own.pace = &pace;
    call->options = given != NULL || has_limit ? &own : NULL;
    bf_status status = fit_and_review(call, source);
    call->options = given;
    if (status == BF_OK && pace.is_cut_short) {
        return BF_WARN(call,
                       "--time-limit cut the fit short, so with more time it may predict better");
    }
    return status;
}
