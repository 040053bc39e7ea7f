/* The choice of --family auto. */
#include "fit/review/review.h"

/* In log density over the left-out rows: what a family of counts may lose to normal noise where the
 * counts are low, since that gives them limits below 0. */
static const double WORTH_OF_TRUE_LIMITS = 1;

/* Poisson's is tried if the negative binomial adds less than this share to its variance. */
static const double SLIGHT_DISPERSION = 0.5;

static double typical_target(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    return member->spec.is_automatic && !member->likelihood.has_sizes
               ? member->statistics.target.mean
               : NAN;
}

static bf_status try_poisson(bf_reviewing *r, const bf_member *wide) {
    double dispersion = pow(wide->likelihood.slope * wide->posterior.noise_sd, 2);
    bf_rival rival;
    if (dispersion * wide->statistics.target.mean > SLIGHT_DISPERSION) {
        return BF_OK;
    }
    BF_TRY(bf_try_rival(r, bf_likelihood_for(BF_COUNTS, typical_target(r)), wide, &rival));
    bf_judge_rival(r, rival, -BF_CLEAR_GAIN, "the target is counts");
    return BF_OK;
}

/* The negative binomial comes first, since under Poisson's a kernel would imitate any extra
 * scatter. It stays only if it beats Poisson's clearly. */
static bf_status try_counts(bf_reviewing *r, bool are_low) {
    bf_rival rival;
    BF_TRY(bf_try_rival(r, bf_likelihood_for(BF_WIDE_COUNTS, typical_target(r)), NULL, &rival));
    bf_judge_rival(r, rival, are_low ? -WORTH_OF_TRUE_LIMITS : BF_CLEAR_GAIN,
                   "the target is counts, which scatter more than Poisson's");
    return r->best.model != NULL ? try_poisson(r, bf_lead(r->best.model)) : BF_OK;
}

static bf_status try_bounds(bf_reviewing *r, bf_range piles) {
    bf_likelihood likelihood = r->call->member->likelihood;
    bf_rival rival;
    likelihood.bounds = piles;
    BF_TRY(bf_try_rival(r, likelihood, bf_guide_for_rival(r), &rival));
    bf_judge_rival(r, rival, BF_CLEAR_GAIN, "the target piles up at a bound");
    return BF_OK;
}

static bf_status try_families(bf_reviewing *r) {
    const bf_call *call = r->call;
    const bf_held_rows *held = &r->first.held;
    bf_target_shape shape = bf_shape_of_target(bf_reviewed_rows(r));
    if (shape.is_whole && bf_fit_may_take_link(call->member, &call->model->roles)) {
        bool are_low = bf_are_low_counts(held);
        if (are_low || bf_are_growing_counts(held)) {
            BF_TRY(try_counts(r, are_low));
        }
    }
    if (bf_has_piles(shape)) {
        BF_TRY(try_bounds(r, shape.piles));
    }
    bool is_suspect = bf_suspects_heavy_tails(r, r->best.model != NULL ? &r->best.held : held);
    return is_suspect && !bf_has_piles(shape) ? bf_try_heavy_tails(r) : BF_OK;
}

/* For a call that has just taken the best model, which has warned of any that its fit found. */
static bf_status name_outliers_of_best(const bf_reviewing *r) {
    if (r->call->member->review.outlier_count > 0) {
        return BF_OK;
    }
    BF_TRY(bf_list_held_outliers(r->call, &r->best.held));
    return bf_warn_of_outliers(r->call);
}

/* Makes the best model the call's, and says why it is. */
static bf_status adopt_best(bf_reviewing *r) {
    bf_call *call = r->call;
    bf_text text = {0};
    if (r->best.model == NULL) {
        BF_TRY(bf_advise_on_two_values(r));
        BF_TRY(bf_warn_of_outliers(call));
    } else {
        bf_model_free(call->model);
        call->model = r->best.model;
        call->member = *call->model->members;
        r->best.model = NULL;
        BF_TRY(name_outliers_of_best(r));
    }
    text.arena = &call->model->arena;
    if (r->reason != NULL) {
        bf_text_add(&text, "%s", r->reason);
        if (r->best.gain > 0 && !call->member->likelihood.has_sizes) {
            bf_text_add(&text, "; left-out rows gain %.1f in log density over plain normal noise",
                        r->best.gain);
        }
    } else if (call->member->likelihood.has_sizes) {
        bf_text_add(&text, "the counts scatter more than Poisson's");
    } else if (r->tried != NULL) {
        bf_text_add(&text, "%s did not predict left-out rows better", r->tried);
    } else {
        bf_text_add(&text, "the rows call for no other");
    }
    return bf_text_finish(&text, &call->member->review.reason, call->error);
}

bf_status bf_choose_family(bf_reviewing *r) {
    if (bf_member_is_normal(r->call->member)) {
        BF_TRY(try_families(r));
    } else {
        BF_TRY(try_poisson(r, r->call->member));
    }
    return adopt_best(r);
}
