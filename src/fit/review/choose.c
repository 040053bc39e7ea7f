/* The choice of --family auto, among whose rivals is a warp. */
#include "fit/review/review.h"

#include "select/tuning.h"

/* In log density over the left-out rows: what a family of counts may lose to normal noise that
 * gives them limits below 0. */
static const double WORTH_OF_TRUE_LIMITS = 1;

/* Poisson's is tried if the negative binomial adds less than this share to its variance. */
static const double SLIGHT_DISPERSION = 0.5;

/* Whole numbers with a larger mean are mostly prices or sizes. A warp suits those as well as a log
 * link does, and unlike it does not run away beyond the rows. */
static const double LARGE_COUNT = 100;

/* Of the rows. */
static const double LARGE_PILE = 0.1;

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

/* A warp costs a whole fit with its own choice of kernel, so a large table without layers must ask
 * for it. An earlier model's rows come on its scale, so they allow no other. */
static bf_box_cox possible_warp(const bf_reviewing *r) {
    const bf_call *call = r->call;
    bool is_affordable = bf_reviewed_size(r) <= BF_ALWAYS_EXACT_SITES ||
                         bf_layered_guide(r) != NULL || r->series != NULL ||
                         bf_option_is(call->member->options, "warp", "auto");
    bool may_warp = call->member->spec.chooses_warp && is_affordable && r->source.part_count == 0 &&
                    bf_fit_may_take_link(call->member, &call->model->roles);
    return may_warp ? bf_scale_of_warp(bf_reviewed_rows(r)) : (bf_box_cox){0};
}

static bf_status try_counts_and_bounds(bf_reviewing *r, bf_target_shape shape, bool may_warp) {
    const bf_call *call = r->call;
    const bf_held_rows *held = &r->first.held;
    bool are_amounts = may_warp && call->member->statistics.target.mean > LARGE_COUNT;
    if (shape.is_whole && !are_amounts && bf_fit_may_take_link(call->member, &call->model->roles)) {
        bool are_low = bf_are_low_counts(held);
        if (are_low || (!bf_first_is_calibrated(r) && bf_are_growing_counts(held))) {
            BF_TRY(try_counts(r, are_low));
        }
    }
    return bf_has_piles(shape) ? try_bounds(r, shape.piles) : BF_OK;
}

/* A calibration's shape and width see to a pile of few rows. */
static bf_target_shape notable_shape(const bf_reviewing *r) {
    const bf_block *rows = bf_reviewed_rows(r);
    bf_target_shape shape = bf_shape_of_target(rows);
    double piled = 0;
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        double value = rows->values[BF_TARGET][i];
        piled +=
            value == shape.piles.low || value == shape.piles.high ? rows->values[BF_COUNT][i] : 0;
    }
    if (bf_first_is_calibrated(r) &&
        piled < LARGE_PILE * r->call->member->statistics.target.count) {
        shape.piles = (bf_range){-INFINITY, INFINITY};
    }
    return shape;
}

/* A warp comes after counts and piles, at which it would have a density where they have a mass.
 * A series has the log among its members, and has set its outliers aside. */
static bf_status try_rivals(bf_reviewing *r) {
    bool chooses_family = r->call->member->spec.chooses_family;
    bf_target_shape shape = notable_shape(r);
    bf_box_cox warp = possible_warp(r);
    if (chooses_family) {
        BF_TRY(try_counts_and_bounds(r, shape, warp.typical > 0));
    }
    if (bf_has_piles(shape) || r->series != NULL) {
        return BF_OK;
    }
    if (warp.typical > 0 && r->best.model == NULL) {
        BF_TRY(bf_try_warp(r, warp));
    }
    return chooses_family && bf_suspects_heavy_tails(r) ? bf_try_heavy_tails(r) : BF_OK;
}

/* Makes the best model the call's, and says why it is. */
static bf_status adopt_best(bf_reviewing *r) {
    bf_call *call = r->call;
    bf_text text = {0};
    if (r->best.model != NULL) {
        if (bf_is_warped(&bf_lead(r->best.model)->likelihood)) {
            r->unwarped = call->model;
            call->model = NULL;
        }
        bf_adopt_model(call, r->best.model);
        r->best.model = NULL;
    }
    if (!call->member->spec.chooses_family) {
        return BF_OK;
    }
    text.arena = &call->model->arena;
    if (r->reason != NULL) {
        bf_text_add(&text, "%s", r->reason);
        if (r->best.gain > 0 && !call->member->likelihood.has_sizes) {
            bf_text_add(&text, "; left-out rows gain %.1f in log density over a first, plain fit",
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
    const bf_member *member = r->call->member;
    BF_TRY(bf_member_is_normal(member) ? try_rivals(r) : try_poisson(r, member));
    return adopt_best(r);
}
