/* Models that start from another: with more rows, or with another prior. */
#include "fit/fit.h"

#include "fit/monotone/monotone.h"
#include "gp/rows.h"
#include "model/by.h"

static bool has_outgrown_any_nodes(const bf_model *earlier, const bf_rows *rows) {
    bool has = false;
    for (size_t k = 0; k < earlier->member_count; k++) {
        has |= bf_has_outgrown_nodes(earlier->members[k], rows);
    }
    return has;
}

/* Of an input's range. Rows farther out pull on the lines of a broad part, which has no curves
 * there. */
static const double NEW_GROUND = 0.2;

static bf_status warn_of_new_ground(bf_call *call, const bf_model *earlier) {
    const bf_inputs *inputs = &call->model->roles.inputs;
    for (size_t d = 0; call->member->gp->problem.has_broad_part && d < bf_own_count(inputs); d++) {
        bf_range old = earlier->ranges[d];
        bf_range now = call->model->ranges[d];
        if (inputs->items[d].type != BF_COLUMN_CATEGORY &&
            now.high - now.low > (1 + NEW_GROUND) * (old.high - old.low)) {
            return BF_WARN(call,
                           "the new rows reach far beyond the earlier ones in '%s', which the "
                           "model's curves were chosen for; give --refit",
                           inputs->items[d].name);
        }
    }
    return BF_OK;
}

/* Makes the call's model from one member of the earlier model, with the rows added. An automatic
 * fit that starts over finds all its members anew, and sets *is_whole. */
static bf_status update_member(bf_call *call, const bf_model *earlier, const bf_member *member,
                               const bf_table *data, bool *is_whole) {
    bf_rows rows;
    bool refits = bf_option_flag(call->options, "refit");
    if (refits && bf_gp_has_sample(member->gp)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--refit needs all the rows, and this %s GP keeps only a sample; fit "
                       "them anew",
                       member->gp->problem.solver->name);
    }
    BF_TRY(bf_fit_start_like(call, earlier, member));
    BF_TRY(bf_fit_add_model(call, earlier, member));
    BF_TRY(bf_fit_bind(call, data, earlier->member_count > 1, &rows));
    BF_TRY(bf_fit_add_rows(call, data, &rows));
    bool must_refit = false;
    BF_TRY(bf_fit_keep_family(call, member, &rows, &must_refit));
    refits |= must_refit || (member->spec.is_automatic && has_outgrown_any_nodes(earlier, &rows));
    bf_fit_source source = {.like = refits ? NULL : member, .parts = &member, .part_count = 1};
    BF_TRY(bf_fit_offer_rows(call, &rows, &source));
    *is_whole = refits && member->engine->keeps_rows &&
                (earlier->member_count == 1 || member->spec.is_automatic);
    if (*is_whole) {
        call->member->varies_noise = false;
        bf_member_take_likelihood(call->member, call->member->likelihood);
        bool may_warp = member->spec.is_automatic && member->spec.chooses_warp &&
                        bf_member_is_normal(call->member);
        bool may_survey = member->spec.is_series && member->review.censored == 0 &&
                          !rows.census.has_limits && !bf_traits_of(&member->likelihood).is_binary;
        call->member->spec.is_series = false;
        if ((may_warp || may_survey) && rows.table->next == NULL) {
            BF_TRY(bf_fit_pool_rows(call, member, &rows));
            source.part_count = 0;
        }
        BF_TRY(bf_fit_and_review(call, &source));
        return bf_fit_review_groups(call);
    }
    if (call->member->review.reason != NULL) {
        call->member->review.reason = "it was chosen for the earlier rows";
    }
    BF_TRY(bf_fit_and_warn(call, &source));
    return warn_of_new_ground(call, earlier);
}

/* Adds the rows to each member. The members keep their weights. */
static bf_status update(bf_call *call, const bf_model *earlier, const bf_table *data) {
    double total = bf_lead(earlier)->weight;
    bool is_whole = false;
    BF_TRY(update_member(call, earlier, bf_lead(earlier), data, &is_whole));
    data = call->table != NULL ? call->table : data;
    for (size_t k = 1; !is_whole && k < earlier->member_count; k++) {
        const bf_member *member = earlier->members[k];
        bf_call own = bf_call_begin(call->options, call->error);
        bf_model *updated = NULL;
        BF_TRY(bf_call_end(&own, update_member(&own, earlier, member, data, &is_whole), &updated));
        total += member->weight;
        BF_TRY(bf_model_join(call->model, updated, member->weight / total, call->error));
    }
    return is_whole ? BF_OK : bf_hold_monotone(call, &(bool){false});
}

bf_status bf_update(const bf_model *model, const bf_table *data, const bf_options *options,
                    bf_model **updated, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && data != NULL && updated != NULL, error));
    if (model->by != NULL) {
        return bf_by_update(model, data, options, updated, error);
    }
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, update(&call, model, data), updated);
}

static bf_status copy_prior_options(const bf_options *from, bf_options *to, bf_error *error) {
    static const char *const SETTINGS[] = {"estimate", "prior_sd", "intercept_sd"};
    for (size_t i = 0; i < BF_LENGTH(SETTINGS); i++) {
        BF_TRY(bf_options_set(to, SETTINGS[i], bf_option_text(from, SETTINGS[i]), error));
    }
    if (from != NULL && from->prior.count > 0) {
        return bf_options_set_prior(to, from->prior.count, from->prior.mean, from->prior.covariance,
                                    error);
    }
    return bf_options_set(to, "prior", bf_option_text(from, "prior"), error);
}

static bf_status change_prior(bf_call *call, const bf_model *earlier) {
    const bf_member *lead = bf_lead(earlier);
    if (lead->spec.has_groups) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "with groups, another prior needs a new fit");
    }
    if (bf_member_has_kernel(lead) || earlier->member_count > 1) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "only a linear model's prior can be changed");
    }
    if (!bf_member_is_normal(lead)) {
        return BF_FAIL(
            call->error, BF_ERROR_USAGE,
            "another prior needs the rows again, unless they are normal and none is censored");
    }
    BF_TRY(bf_fit_start_like(call, earlier, lead));
    bf_member *member = call->member;
    BF_TRY(copy_prior_options(call->options, member->options, call->error));
    bf_member_parse_options(member);
    BF_TRY(bf_spec_check(&member->spec, call->error));
    BF_TRY(bf_fit_add_model(call, earlier, lead));
    BF_TRY(member->engine->fit(call, &(bf_fit_source){.like = lead}));
    return bf_hold_monotone(call, &(bool){false});
}

bf_status bf_change_prior(const bf_model *model, const bf_options *options, bf_model **changed,
                          bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && changed != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, change_prior(&call, model), changed);
}
