/* Fits other families to the same rows, and compares them on the rows left out. */
#include "fit/review/review.h"

#include "base/special.h"

/* Up to so many sites, a rival chooses its own kernel, since outliers may have bent the first. */
enum {
    MANY_SITES = 2000
};

/* The mean is what most users take away, so no gain in density may cost more of its accuracy. */
static const double MOST_RMSE_RATIO = 1.02;

/* Of the mean squared error: the most that is put down to chance, however wild the errors are. */
static const double MOST_CHANCE_EXCESS = 0.1;

static bf_status fit_rival(const bf_reviewing *r, bf_call *own, bf_likelihood likelihood,
                           const bf_member *guide) {
    const bf_model *first = r->first.model;
    bf_fit_source source = r->source;
    bf_rows rows = *source.rows;
    BF_TRY(bf_fit_start_like(own, first, bf_lead(first)));
    BF_TRY(bf_fit_add_model(own, first, bf_lead(first)));
    BF_TRY(bf_strings_add_all(&own->model->warnings,
                              &(bf_strings){first->warnings.items, r->table_warnings},
                              &own->model->arena, own->error));
    bf_member_take_likelihood(own->member, likelihood);
    own->member->review.has_lines = bf_lead(first)->review.has_lines;
    rows.observer = bf_likelihood_observer(&own->member->likelihood);
    source.rows = &rows;
    source.guide = guide;
    BF_TRY(bf_fit_and_warn(own, &source));
    own->member->likelihood.is_chosen = !likelihood.has_sizes;
    for (size_t k = 0; k < own->member->node_count; k++) {
        own->member->nodes[k].likelihood = own->member->likelihood;
    }
    return BF_OK;
}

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

bf_status bf_try_rival(bf_reviewing *r, bf_likelihood likelihood, const bf_member *guide,
                       bf_rival *rival) {
    bf_call own = bf_call_begin(r->call->options, r->call->error);
    likelihood.has_sizes = r->call->member->likelihood.has_sizes;
    likelihood.keeps_units = r->call->member->spec.is_automatic && !likelihood.has_sizes;
    *rival = (bf_rival){.gain = NAN};
    r->tried = bf_traits_of(&likelihood).has_bounds ? "a bound" : bf_likelihood_name(&likelihood);
    bf_status status = bf_call_end(&own, fit_rival(r, &own, likelihood, guide), &rival->model);
    if (status == BF_OK) {
        status = bf_hold_out_rows(r->call, rival->model, r->sample, &rival->held);
    }
    if (status == BF_OK) {
        rival->gain = gain_of(r, rival);
        return BF_OK;
    }
    bf_model_free(rival->model);
    rival->model = NULL;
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
                (rival.is_unbent || !costs_accuracy(&r->first.held, &rival.held));
    bf_model_free(wins ? r->best.model : rival.model);
    if (wins) {
        r->best = rival;
        r->reason = reason;
    }
}
