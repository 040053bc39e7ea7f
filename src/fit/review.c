/* Reviews a normal fit by its left-out rows. Cheap signs say which other families are worth a fit.
 * A fit that may choose takes the one that predicts those rows best, and any other warns. */
#include "assess/held_out.h"
#include "base/special.h"
#include "fit/fit.h"
#include "gp/rows.h"

enum {
    /* Up to so many sites or rows, one row can bend a fit and hide behind it. A manual fit then
     * names outliers from a robust one, and a robust fit chooses its own kernel. */
    FEW_SITES = 300,
    MANY_SITES = 2000,
    FEWEST_ROWS = 10
};

/* In log density over the left-out rows: what another family must gain, and what Poisson's may lose
 * to the negative binomial, which has a parameter more. */
static const double CLEAR_GAIN = 2;
static const double SPARED_PARAMETER = 1;

/* The mean is what most users take away, so no gain in density may cost more of its accuracy. */
static const double MOST_RMSE_RATIO = 1.02;

/* Where the noise is under this share of the left-out errors, a row that lies far off is more often
 * a feature than a mistake. Heavy tails must then cut the median error to the second share. */
static const double SLIGHT_NOISE = 0.3;
static const double UNBENT_ERROR_RATIO = 0.5;

/* Poisson's is tried if the negative binomial adds less than this share to its variance. */
static const double SLIGHT_DISPERSION = 0.25;

/* A model, and its left-out rows. */
typedef struct {
    bf_model *model;
    bf_held_rows held;
    double gain; /* in log density, over the first fit */
} candidate;

typedef struct {
    bf_call *call;
    bf_fit_source source;
    size_t table_warnings;  /* the first so many of the model's, which any family has */
    const bf_block *sample; /* to leave out; NULL for the rows that a GP holds */
    candidate first;
    candidate best; /* without a model until one beats the first */
    const char *reason;
    const char *tried; /* the latest family that did not */
} review;

bf_status bf_fit_and_warn(bf_call *call, const bf_fit_source *source) {
    BF_TRY(call->member->engine->fit(call, source));
    return bf_warn_of_outliers(call);
}

static bf_status fit_rival(const review *r, bf_call *own, bf_likelihood likelihood,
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

static double gain_of(const review *r, const candidate *rival) {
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

/* A rival that the rows rule out, or whose fit breaks down, has no model. */
static bf_status try_rival(review *r, bf_likelihood likelihood, const bf_member *guide,
                           candidate *rival) {
    bf_call own = bf_call_begin(r->call->options, r->call->error);
    likelihood.has_sizes = r->call->member->likelihood.has_sizes;
    likelihood.keeps_units = r->call->member->spec.is_automatic && !likelihood.has_sizes;
    *rival = (candidate){.gain = NAN};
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

/* Keeps the rival if it gains `margin` over the best so far, and else frees it. */
static void judge(review *r, candidate rival, double margin, const char *reason) {
    bool wins = rival.gain > r->best.gain + margin && bf_lead(rival.model)->posterior.converged &&
                bf_held_rmse(&rival.held) <= MOST_RMSE_RATIO * bf_held_rmse(&r->first.held);
    bf_model_free(wins ? r->best.model : rival.model);
    if (wins) {
        r->best = rival;
        r->reason = reason;
    }
}

static double typical_target(const review *r) {
    const bf_member *member = r->call->member;
    return member->spec.is_automatic && !member->likelihood.has_sizes
               ? member->statistics.target.mean
               : NAN;
}

static bf_status try_poisson(review *r, const bf_member *wide) {
    double dispersion = pow(wide->likelihood.slope * wide->posterior.noise_sd, 2);
    candidate rival;
    if (dispersion * wide->statistics.target.mean > SLIGHT_DISPERSION) {
        return BF_OK;
    }
    BF_TRY(try_rival(r, bf_likelihood_for(BF_COUNTS, typical_target(r)), wide, &rival));
    judge(r, rival, -SPARED_PARAMETER, "the target is counts");
    return BF_OK;
}

/* The negative binomial comes first, since under Poisson's a kernel would imitate any extra
 * scatter. Low counts need no gain, as normal noise gives them limits below 0. */
static bf_status try_counts(review *r, bool are_low) {
    candidate rival;
    BF_TRY(try_rival(r, bf_likelihood_for(BF_WIDE_COUNTS, typical_target(r)), NULL, &rival));
    judge(r, rival, are_low ? -SPARED_PARAMETER : CLEAR_GAIN,
          "the target is counts, which scatter more than Poisson's");
    return r->best.model != NULL ? try_poisson(r, bf_lead(r->best.model)) : BF_OK;
}

static size_t size_of(const review *r) {
    const bf_member *member = r->call->member;
    return member->engine->keeps_rows ? bf_member_site_count(member) : r->source.rows->census.kept;
}

static const bf_member *guide_of(const review *r) {
    const bf_member *member = r->call->member;
    return member->engine->keeps_rows && size_of(r) > MANY_SITES ? member : NULL;
}

static bf_status try_bounds(review *r, bf_range piles) {
    bf_likelihood likelihood = r->call->member->likelihood;
    candidate rival;
    likelihood.bounds = piles;
    BF_TRY(try_rival(r, likelihood, guide_of(r), &rival));
    judge(r, rival, CLEAR_GAIN, "the target piles up at a bound");
    return BF_OK;
}

static bool has_slight_noise(const review *r) {
    const bf_member *member = r->call->member;
    return member->engine->keeps_rows &&
           member->posterior.noise_sd < SLIGHT_NOISE * bf_held_rmse(&r->first.held);
}

static bf_status try_heavy_tails(review *r) {
    bf_call *call = r->call;
    double errors[2] = {0, 0};
    candidate rival;
    BF_TRY(try_rival(r, bf_likelihood_for(BF_HEAVY_TAILS, NAN), guide_of(r), &rival));
    bf_status status =
        bf_held_median_error(&r->first.held, &call->scratch, &errors[0], call->error);
    if (status == BF_OK) {
        status = bf_held_median_error(&rival.held, &call->scratch, &errors[1], call->error);
    }
    if (status != BF_OK || (has_slight_noise(r) && errors[1] > UNBENT_ERROR_RATIO * errors[0])) {
        rival.gain = NAN;
    }
    judge(r, rival, CLEAR_GAIN, "the noise has heavy tails");
    return status;
}

/* Lists outliers by the left-out rows, unless the fit's own residuals have shown some. */
static bf_status list_outliers(review *r) {
    bf_call *call = r->call;
    bf_review *own = &call->member->review;
    const bf_held_rows *held = &r->first.held;
    double *z = NULL;
    size_t *places = NULL;
    if (own->outlier_count > 0) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&call->scratch, z, held->count, call->error));
    BF_TRY(BF_NEW(&call->scratch, places, held->count, call->error));
    for (size_t i = 0; i < held->count; i++) {
        z[i] = held->items[i].z;
        places[i] = held->items[i].place;
    }
    bool must_stand_alone = call->member->engine->keeps_rows;
    return bf_list_outliers((bf_distances){held->count, z, places}, must_stand_alone,
                            &call->scratch, own, call->error);
}

/* Noise that varies, or a function that is hard in places, gives heavy tails too. */
static bool suspects_heavy_tails(const review *r, const bf_held_rows *held) {
    const bf_review *own = &r->call->member->review;
    return (own->outlier_count > 0 && held == &r->first.held) ||
           (!own->has_uneven_noise && !has_slight_noise(r) && bf_has_heavy_tails(held));
}

/* The rows whose values show the target's shape. */
static const bf_block *rows_of(const review *r) {
    return r->call->member->engine->keeps_rows ? &r->call->member->gp->rows : r->sample;
}

static bool has_piles(bf_target_shape shape) {
    return isfinite(shape.piles.low) || isfinite(shape.piles.high);
}

static bf_status try_families(review *r) {
    const bf_call *call = r->call;
    const bf_held_rows *held = &r->first.held;
    bf_target_shape shape = bf_shape_of_target(rows_of(r));
    if (shape.is_whole && bf_fit_may_take_link(call->member, &call->model->roles)) {
        bool are_low = bf_are_low_counts(held);
        if (are_low || bf_are_growing_counts(held)) {
            BF_TRY(try_counts(r, are_low));
        }
    }
    if (has_piles(shape)) {
        BF_TRY(try_bounds(r, shape.piles));
    }
    bool is_suspect = suspects_heavy_tails(r, r->best.model != NULL ? &r->best.held : held);
    return is_suspect && !has_piles(shape) ? try_heavy_tails(r) : BF_OK;
}

/* Makes the best model the call's, and says why it is. */
static bf_status adopt_best(review *r) {
    bf_call *call = r->call;
    bf_text text = {0};
    if (r->best.model == NULL) {
        BF_TRY(bf_warn_of_outliers(call));
    } else {
        bf_model_free(call->model);
        call->model = r->best.model;
        call->member = *call->model->members;
        r->best.model = NULL;
    }
    text.arena = &call->model->arena;
    if (r->reason != NULL) {
        bf_text_add(&text, "%s", r->reason);
        if (r->best.gain > 0 && !call->member->likelihood.has_sizes) {
            bf_text_add(&text, "; left-out rows gain %.1f in log density over normal noise",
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

static bf_status choose(review *r) {
    if (bf_member_is_normal(r->call->member)) {
        BF_TRY(try_families(r));
    } else {
        BF_TRY(try_poisson(r, r->call->member));
    }
    return adopt_best(r);
}

/* Sets *has_advised if the target's values alone call for another family. */
static bf_status advise_on_target(const review *r, bool *has_advised) {
    bf_call *call = r->call;
    bf_target_shape shape = bf_shape_of_target(rows_of(r));
    *has_advised = true;
    if (shape.is_binary) {
        return BF_WARN(
            call, "the target is 0 or 1, which normal noise does not suit; try --family binomial");
    }
    if (shape.is_whole && bf_are_low_counts(&r->first.held)) {
        return BF_WARN(call,
                       "the target looks like counts, but normal noise gives it limits below 0; "
                       "try --family poisson or negbinomial");
    }
    if (has_piles(shape)) {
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
static bf_status name_outliers_robustly(review *r) {
    bf_review *own = &r->call->member->review;
    BF_TRY(try_heavy_tails(r));
    if (r->best.model != NULL && bf_lead(r->best.model)->review.outlier_count > 0) {
        *own = bf_lead(r->best.model)->review;
        own->reason = NULL;
    } else if (has_slight_noise(r)) {
        own->outlier_count = 0;
    }
    return BF_OK;
}

static bf_status advise(review *r) {
    bf_call *call = r->call;
    const bf_member *member = call->member;
    bool is_plain = bf_likelihood_is_plain(&member->likelihood);
    bool wants_advice = is_plain && !bf_option_given(member->options, "family");
    bool has_advised = false;
    if (wants_advice) {
        BF_TRY(advise_on_target(r, &has_advised));
    }
    bool is_suspect = !has_advised && suspects_heavy_tails(r, &r->first.held);
    bool is_small =
        member->engine->keeps_rows ? size_of(r) <= FEW_SITES : r->source.is_sample_whole;
    if (is_suspect && is_plain && is_small && member->review.outlier_count > 0) {
        BF_TRY(name_outliers_robustly(r));
    }
    if (is_suspect && wants_advice && member->review.outlier_count == 0 && !has_slight_noise(r)) {
        return BF_WARN(call,
                       "the errors have heavier tails than normal noise, so a few rows weigh too "
                       "much; try --family student");
    }
    return bf_warn_of_outliers(call);
}

/* Takes some of the rows of a GP that has only a sample itself. */
static bf_status sample_kept_rows(review *r) {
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
static void pass_over_copies(review *r) {
    const bf_member *member = r->call->member;
    if (!member->engine->keeps_rows || bf_sites_copies(&member->gp->problem.sites) == 0 ||
        bf_shape_of_target(rows_of(r)).is_whole) {
        return;
    }
    for (bf_held_row *row = r->first.held.items; row < r->first.held.items + r->first.held.count;
         row++) {
        row->count = row->count > 1 ? 0 : row->count;
    }
}

static bool may_choose(const review *r) {
    const bf_member *member = r->call->member;
    bool is_open = bf_member_is_normal(member) || member->likelihood.has_sizes;
    return member->spec.chooses_family && is_open && bf_rows_can_repeat(r->source.rows) &&
           (!member->engine->keeps_rows || r->source.rows->table->next == NULL);
}

static bool is_worth_reviewing(const review *r) {
    const bf_member *member = r->call->member;
    bf_moments target = member->statistics.target;
    return target.count >= FEWEST_ROWS && target.squares > 0 &&
           (member->engine->keeps_rows || r->sample != NULL) &&
           (may_choose(r) || (bf_member_is_normal(member) && member->spec.noise != 0));
}

static bf_status review_fit(review *r) {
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
        size_of(r) <= FEW_SITES) {
        BF_TRY(bf_hold_out_rows(call, call->model, r->sample, &r->first.held));
    }
    if (bf_member_is_normal(member)) {
        pass_over_copies(r);
        BF_TRY(list_outliers(r));
    }
    return may_choose(r) ? choose(r) : advise(r);
}

bf_status bf_fit_and_review(bf_call *call, const bf_fit_source *source) {
    review r = {.call = call,
                .source = *source,
                .table_warnings = call->model->warnings.count,
                .sample = source->sample,
                .first.model = call->model};
    BF_TRY(call->member->engine->fit(call, source));
    bf_status status = review_fit(&r);
    bf_model_free(r.best.model);
    return status;
}
