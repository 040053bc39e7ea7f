/* The warnings of a fit that keeps its family. */
#include "fit/review/review.h"

bf_status bf_advise_on_two_values(const bf_reviewing *r) {
    bf_target_shape shape = bf_shape_of_target(bf_reviewed_rows(r));
    if (!shape.has_two_values || shape.is_binary || !bf_member_is_normal(r->call->member)) {
        return BF_OK;
    }
    return BF_WARN(r->call,
                   "the target has only two values; if they stand for yes and no, give --family "
                   "binomial, with --type '%.100s=category'",
                   r->call->model->roles.columns[BF_TARGET]);
}

/* Sets *has_advised if the target's values alone call for another family. */
static bf_status advise_on_target(const bf_reviewing *r, bool *has_advised) {
    bf_call *call = r->call;
    bf_target_shape shape = bf_shape_of_target(bf_reviewed_rows(r));
    *has_advised = true;
    if (shape.is_binary) {
        return BF_WARN(
            call, "the target is 0 or 1, which normal noise does not suit; try --family binomial");
    }
    if (shape.has_two_values) {
        return bf_advise_on_two_values(r);
    }
    if (shape.is_whole && bf_are_low_counts(&r->first.held)) {
        return BF_WARN(call,
                       "the target looks like counts, but normal noise gives it limits below 0; "
                       "try --family poisson or negbinomial");
    }
    if (bf_has_piles(shape)) {
        bool is_floor = isfinite(shape.piles.low);
        bf_digits bound =
            bf_digits_of(is_floor ? shape.piles.low : shape.piles.high, BF_EXACT_DIGITS);
        return BF_WARN(call, "the target piles up at %s, which normal noise cannot do; try %s %s",
                       bound.text, is_floor ? "--floor" : "--ceiling", bound.text);
    }
    *has_advised = false;
    return BF_OK;
}

/* Names the outliers of a robust fit, since they may have bent this one, and made others look far.
 */
static bf_status name_outliers_robustly(bf_reviewing *r) {
    bf_review *own = &r->call->member->review;
    BF_TRY(bf_try_heavy_tails(r));
    if (r->best.model != NULL && bf_lead(r->best.model)->review.outlier_count > 0) {
        *own = bf_lead(r->best.model)->review;
        own->reason = NULL;
    } else if (bf_has_slight_noise(r)) {
        own->outlier_count = 0;
    }
    return BF_OK;
}

/* A family whose mean fixes its variance has no noise to take up any more. */
static bf_status advise_on_scatter(const bf_reviewing *r) {
    bf_likelihood_traits traits = bf_traits_of(&r->call->member->likelihood);
    if (traits.has_noise || !bf_has_excess_scatter(&r->first.held)) {
        return BF_OK;
    }
    return BF_WARN(r->call,
                   "the rows scatter more than --family %s allows, so every interval is too "
                   "narrow; try %s",
                   bf_likelihood_name(&r->call->member->likelihood),
                   r->call->model->roles.detail == BF_DETAIL_TRIALS
                       ? "more inputs, or the shares under --family beta"
                       : "--family negbinomial");
}

bf_status bf_advise_on_family(bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_member *member = call->member;
    if (!bf_member_is_normal(member)) {
        return advise_on_scatter(r);
    }
    bool is_plain = bf_likelihood_is_plain(&member->likelihood);
    bool wants_advice = is_plain && !bf_option_given(member->options, "family");
    bool has_advised = false;
    if (wants_advice) {
        BF_TRY(advise_on_target(r, &has_advised));
    }
    bool is_suspect = !has_advised && bf_suspects_heavy_tails(r);
    bool is_small = member->engine->keeps_rows ? bf_reviewed_size(r) <= BF_FEW_SITES
                                               : r->source.is_sample_whole;
    if (is_suspect && is_plain && is_small && member->review.outlier_count > 0) {
        BF_TRY(name_outliers_robustly(r));
    }
    if (is_suspect && wants_advice && member->review.outlier_count == 0 &&
        !bf_has_slight_noise(r)) {
        return BF_WARN(call,
                       "the errors have heavier tails than normal noise, so a few rows weigh too "
                       "much; try --family student");
    }
    return BF_OK;
}
