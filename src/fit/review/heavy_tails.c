/* Tells heavy tails from a function that is hard in places. */
#include "fit/review/review.h"

/* Where the noise is under this share of the left-out errors, a row that lies far off is more often
 * a feature than a mistake. Heavy tails must then cut the median error to the second share. */
static const double SLIGHT_NOISE = 0.3;
static const double UNBENT_ERROR_RATIO = 0.5;

/* In sds. Half of all normal errors are under 0.67. If half are under this instead, a few wild rows
 * make most of the scatter. */
static const double SMALL_ERROR = 0.25;

/* Of the left-out RMSE. Noise so much larger comes from rows that are not among those. */
static const double UNSEEN_SCATTER = 2;

bool bf_has_slight_noise(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    return member->engine->keeps_rows &&
           member->posterior.noise_sd < SLIGHT_NOISE * bf_held_rmse(&r->first.held);
}

static const bf_member *best_member(const bf_reviewing *r) {
    return bf_lead(r->best.model != NULL ? r->best.model : r->first.model);
}

/* Tells whether so few rows make most of the scatter that they may have bent the mean. */
static bool has_wild_rows(const bf_reviewing *r) {
    const bf_held_rows *held = bf_best_held(r);
    bool has_others = best_member(r)->posterior.noise_sd > UNSEEN_SCATTER * bf_held_rmse(held);
    double count = 0;
    double near = 0;
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        count += row->count;
        near += fabs(row->value - row->mean) < SMALL_ERROR * row->sd ? row->count : 0;
    }
    return has_others || (near > count / 2 && !bf_has_slight_noise(r));
}

/* Noise that varies, or a function that is hard in places, gives heavy tails too. */
bool bf_suspects_heavy_tails(const bf_reviewing *r) {
    const bf_review *own = &best_member(r)->review;
    if (bf_first_is_calibrated(r)) {
        return has_wild_rows(r);
    }
    return own->outlier_count > 0 || (!own->has_uneven_noise && !bf_has_slight_noise(r) &&
                                      bf_has_heavy_tails(bf_best_held(r)));
}

bf_status bf_try_heavy_tails(bf_reviewing *r) {
    bf_call *call = r->call;
    double errors[2] = {0, 0};
    bf_rival rival;
    const bf_member *guide = has_wild_rows(r) ? NULL : bf_guide_for_rival(r);
    BF_TRY(bf_try_rival(r, bf_likelihood_for(BF_HEAVY_TAILS, NAN), guide, &rival));
    bf_status status =
        bf_held_median_error(&r->first.held, &call->scratch, &errors[0], call->error);
    if (status == BF_OK) {
        status = bf_held_median_error(&rival.held, &call->scratch, &errors[1], call->error);
    }
    rival.is_decisive = errors[1] <= UNBENT_ERROR_RATIO * errors[0];
    if (status != BF_OK || (bf_has_slight_noise(r) && !rival.is_decisive)) {
        rival.gain = NAN;
    }
    if (status == BF_OK && call->member->spec.chooses_family) {
        status = bf_confirm_on_groups(r, &rival);
    }
    bf_judge_rival(r, rival, BF_CLEAR_GAIN, "the noise has heavy tails");
    return status;
}
