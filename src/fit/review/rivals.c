/* Fits other families to the same rows, and compares them on the rows left out. */
#include "fit/review/review.h"

#include "base/special.h"

/* Up to so many sites, a rival chooses its own kernel, since outliers may have bent the first
 * fit's. Beyond them, `student` and a bound start from that kernel and get only a few rounds
 * (BF_MOST_BRIEF_ROUNDS), unless wild rows have plainly bent it. */
enum {
    MANY_SITES = 2000
};

/* The mean is what most users take away, so no gain in density may cost more of its accuracy. */
static const double MOST_RMSE_RATIO = 1.02;

/* Of the mean squared error: the most that is put down to chance, however wild the errors are. */
static const double MOST_CHANCE_EXCESS = 0.1;

/* Returns the first fit's log density for a row, in the terms of a rival: as the mass of a unit bin
 * for counts, and at a bound as all the mass beyond it. */
static double comparable_density(const bf_held_row *row, const bf_likelihood *first,
                                 const bf_likelihood *rival) {
    double z = (row->value - row->mean) / row->sd;
    if (row->value <= rival->bounds.low || row->value >= rival->bounds.high) {
        return bf_normal_log_below(row->value <= rival->bounds.low ? z : -z).value;
    }
    if (!bf_traits_of(rival).is_discrete || bf_traits_of(first).is_discrete || row->sd > 1) {
        return row->log_density;
    }
    double inner = bf_normal_log_below(0.5 / row->sd - fabs(z)).value;
    return inner + log(-expm1(bf_normal_log_below(-0.5 / row->sd - fabs(z)).value - inner));
}

static double gain_of(const bf_reviewing *r, const bf_rival *rival) {
    const bf_held_rows *first = &r->first.held;
    double gain = first->count == rival->held.count ? 0 : NAN;
    for (size_t i = 0; i < bf_min(first->count, rival->held.count); i++) {
        const bf_held_row *row = &first->items[i];
        if (row->count > 0 && rival->held.items[i].count > 0) {
            gain += row->count * (rival->held.items[i].log_density -
                                  comparable_density(row, &bf_lead(r->first.model)->likelihood,
                                                     &bf_lead(rival->model)->likelihood));
        }
    }
    return gain;
}

/* The sample has the targets as the first fit does, which has no warp. */
static bf_status hold_out_rival(bf_reviewing *r, bf_rival *rival) {
    bf_call *call = r->call;
    bf_member *member = *rival->model->members;
    bf_block sample = r->sample != NULL ? *r->sample : (bf_block){0};
    BF_TRY(BF_NEW(&call->scratch, sample.values[BF_TARGET], sample.inputs.rows, call->error));
    for (size_t i = 0; r->sample != NULL && i < sample.inputs.rows; i++) {
        sample.values[BF_TARGET][i] =
            bf_likelihood_warp(&member->likelihood, r->sample->values[BF_TARGET][i]);
    }
    BF_TRY(bf_hold_out_rows(call, rival->model, r->sample != NULL ? &sample : NULL, &rival->held));
    rival->gain = gain_of(r, rival);
    return bf_list_held_outliers(call, member, &rival->held);
}

bf_status bf_try_rival(bf_reviewing *r, bf_likelihood likelihood, const bf_member *guide,
                       bf_rival *rival) {
    likelihood.has_sizes = r->call->member->likelihood.has_sizes;
    likelihood.keeps_units = r->call->member->spec.is_automatic && !likelihood.has_sizes;
    likelihood.is_chosen = !likelihood.has_sizes;
    *rival = (bf_rival){.gain = NAN};
    if (!bf_is_warped(&likelihood)) {
        r->tried =
            bf_traits_of(&likelihood).has_bounds ? "a bound" : bf_likelihood_name(&likelihood);
    }
    BF_TRY(
        bf_fit_variant(r, (bf_variant){.likelihood = likelihood, .guide = guide}, &rival->model));
    bf_status status = rival->model != NULL ? hold_out_rival(r, rival) : BF_OK;
    if (status != BF_OK) {
        bf_model_free(rival->model);
        *rival = (bf_rival){.gain = NAN};
    }
    return status == BF_ERROR_DATA || status == BF_ERROR_NUMERIC ? BF_OK : status;
}

const bf_member *bf_guide_for_rival(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    return member->engine->keeps_rows && bf_reviewed_size(r) > MANY_SITES ? member : NULL;
}

/* Tells whether the rival's squared errors exceed the allowance by over their standard error. Among
 * few rows, equally good fits differ by several percent. */
static bool costs_accuracy(const bf_held_rows *first, const bf_held_rows *rival) {
    bf_moments excess = {0};
    for (size_t i = 0; i < first->count; i++) {
        const bf_held_row *row = &first->items[i];
        double own = pow(row->value - rival->items[i].mean, 2) -
                     pow(MOST_RMSE_RATIO * (row->value - row->mean), 2);
        excess = bf_moments_merge(excess, (bf_moments){row->side == 0 ? row->count : 0, own, 0});
    }
    return !(excess.mean <= fmin(sqrt(excess.squares) / excess.count,
                                 MOST_CHANCE_EXCESS * pow(bf_held_rmse(first), 2)));
}

void bf_judge_rival(bf_reviewing *r, bf_rival rival, double margin, const char *reason) {
    bool wins = rival.gain > r->best.gain + margin && bf_lead(rival.model)->posterior.converged &&
                (rival.is_decisive || !costs_accuracy(&r->first.held, &rival.held));
    bf_model_free(wins ? r->best.model : rival.model);
    if (wins) {
        r->best = rival;
        r->reason = reason;
    }
}
