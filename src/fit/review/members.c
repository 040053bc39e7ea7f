/* Averages the structures of an automatic fit. The evidence decides between noise alone, a line and
 * anything more. Among flexible structures of a table or a series it is tempered: none of them is
 * true, and a nearly even mix predicts better than the most probable. */
#include "fit/review/review.h"

#include "fit/gp_steps.h"
#include "select/tuning.h"

/* A flexible member's weight falls by a factor of e for this gap in log evidence, and so much more
 * for each row. A gap of a half for each row, which is an RMSE 1.6 times as large, rules it out. */
static const double TEMPERATURE = 10;
static const double TEMPERATURE_PER_ROW = 0.2;
static const double LEAST_TEMPERED_WEIGHT = 0.1;

/* Of the rough member for wide gaps, against the chosen kernel. What it costs among the rows grows
 * as the square of its weight, and at a fifth that is about 1% of the RMSE. */
static const double MOST_ROUGH_ODDS = 0.25;

/* Of the plain mean's RMSE, over a large table's left-out rows. */
static const double FAINT_SIGNAL = 0.97;

/* A lighter member is not worth its cost in every prediction. */
static const double LEAST_WEIGHT = 0.02;

typedef struct {
    bf_model *model; /* the call's own, or one that is to be freed */
    bf_claim claim;
    double evidence;
    double weight;
    double share; /* see bf_structure */
} candidate;

typedef struct {
    candidate items[BF_MOST_STRUCTURES + 2];
    size_t count;
} candidates;

static void add_candidate(candidates *all, bf_model *model, bf_claim claim) {
    double evidence = bf_model_integrated_evidence(model);
    all->items[all->count++] =
        (candidate){model, claim, isfinite(evidence) ? evidence : -INFINITY, 0, 0};
}

/* What the review found of the rows holds for every member. */
static bf_status share_review(const bf_call *call, bf_model *model) {
    const bf_member *own = call->member;
    bf_call other = {.model = model, .member = *model->members, .error = call->error};
    const bf_inputs *inputs = &call->model->roles.inputs;
    other.member->review = own->review;
    if (own->review.reason != NULL) {
        BF_TRY(BF_COPY_TEXT(&model->arena, other.member->review.reason, own->review.reason,
                            call->error));
    }
    for (size_t d = 0; d < inputs->count; d++) {
        model->roles.inputs.items[d].fill_sd = inputs->items[d].fill_sd;
    }
    if (other.member->runners_up.tried == 0) {
        BF_TRY(bf_fit_copy_runners_up(&other, &own->runners_up));
        other.member->runners_up.sites = 0; /* it was compared with none of them */
    }
    return BF_OK;
}

static bf_status fit_structures(bf_reviewing *r, candidates *all) {
    bf_call *call = r->call;
    bf_structures list;
    if (r->unwarped != NULL) {
        bf_model *model = r->unwarped;
        r->unwarped = NULL;
        add_candidate(all, model, BF_FLEXIBLE);
        BF_TRY(share_review(call, model));
    }
    BF_TRY(r->series != NULL
               ? bf_list_series_structures(r, &list)
               : bf_list_structures(call, bf_held_out_scores(bf_best_held(r)), &list));
    for (const bf_structure *one = list.items; one < list.items + list.count; one++) {
        bf_variant variant = {.likelihood = call->member->likelihood,
                              .sibling = call->member,
                              .kernel = one->kernel,
                              .varies_noise = one->varies_noise};
        bf_model *model = NULL;
        if (one->log_reach > 0) {
            variant.likelihood = bf_warp_for(bf_reviewed_rows(r), 0);
            variant.likelihood.box_cox.range.high *= one->log_reach;
            variant.likelihood.keeps_units = variant.likelihood.is_chosen = true;
        }
        BF_TRY(bf_fit_variant(r, variant, &model));
        for (size_t k = 0; model != NULL && k < all->count; k++) {
            if (bf_repeats_groups(bf_lead(model), bf_lead(all->items[k].model))) {
                bf_model_free(model);
                model = NULL;
            }
        }
        if (model != NULL) {
            add_candidate(all, model, one->claim);
            all->items[all->count - 1].share = one->share;
            BF_TRY(share_review(call, model));
        }
    }
    return BF_OK;
}

/* Noise that varies gains much evidence and no accuracy, so it sets no standard for the others. */
static double standard_of(const candidates *all, bf_claim claim) {
    double standard = -INFINITY;
    for (const candidate *one = all->items; one < all->items + all->count; one++) {
        bool counts = one->claim == claim && !bf_lead(one->model)->varies_noise && one->share == 0;
        standard = counts ? fmax(standard, one->evidence) : standard;
    }
    return standard;
}

static void weigh(candidates *all, double temperature) {
    double best[BF_CLAIM_COUNT] = {-INFINITY, -INFINITY, -INFINITY};
    double totals[BF_CLAIM_COUNT] = {0};
    double rest = 1;
    candidate *end = all->items + all->count;
    for (const candidate *one = all->items; one < end; one++) {
        best[one->claim] =
            one->share == 0 ? fmax(best[one->claim], one->evidence) : best[one->claim];
        rest -= one->share;
    }
    for (candidate *one = all->items; one < end; one++) {
        double weight = exp(fmin(0, one->evidence - standard_of(all, one->claim)) / temperature);
        one->weight = weight >= LEAST_TEMPERED_WEIGHT && one->share == 0 ? weight : 0;
        totals[one->claim] += one->weight;
    }
    bf_weights_from_logs(BF_CLAIM_COUNT, best, 1);
    for (candidate *one = all->items; one < end; one++) {
        one->weight = one->weight > 0 ? one->weight * rest * best[one->claim] / totals[one->claim]
                                      : one->share;
    }
}

/* Returns the heaviest that still has its model, or NULL if none is heavy enough. */
static candidate *heaviest(candidates *all) {
    candidate *found = NULL;
    for (candidate *one = all->items; one < all->items + all->count; one++) {
        bool is_open = one->model != NULL && one->weight >= LEAST_WEIGHT;
        bool leads = found == NULL || one->weight > found->weight ||
                     (one->weight == found->weight && one->evidence > found->evidence);
        found = is_open && leads ? one : found;
    }
    return found;
}

/* Gives the call the heaviest model, with its warnings, and joins the next ones to it. */
static bf_status join_heaviest(bf_reviewing *r, candidates *all, size_t most) {
    bf_call *call = r->call;
    candidate *next = heaviest(all);
    next = next != NULL ? next : all->items;
    double total = next->weight;
    r->has_other_members = next->model != call->model;
    call->model = next->model;
    call->member = *call->model->members;
    next->model = NULL;
    while (call->model->member_count < most && (next = heaviest(all)) != NULL) {
        bf_model *other = next->model;
        next->model = NULL;
        other->warnings.count = 0;
        total += next->weight;
        r->has_other_members = true;
        BF_TRY(bf_model_join(call->model, other, next->weight / total, call->error));
    }
    return BF_OK;
}

/* Larger tables pin their kernel's values down, and each member would cost a whole fit. Only their
 * wide gaps stay in doubt, and whether layers that predict little have found anything. */
static bool is_worth_averaging(const bf_reviewing *r) {
    const bf_member *member = r->call->member;
    bf_held_out scores = bf_held_out_scores(bf_best_held(r));
    bool may_be_noise = bf_layered_guide(r) != NULL && scores.rmse > FAINT_SIGNAL * scores.spread;
    bf_moments target = member->statistics.target;
    if (r->series != NULL) {
        return member->spec.most_members > 1;
    }
    return member->spec.most_members > 1 && member->spec.kernel_choice == BF_KERNEL_AUTO &&
           target.count >= BF_FEWEST_REVIEWED_ROWS && target.squares > 0 &&
           (bf_member_site_count(member) <= BF_ALWAYS_EXACT_SITES || bf_bridges_gaps(member) ||
            may_be_noise);
}

bf_status bf_average_members(bf_reviewing *r) {
    bf_call *call = r->call;
    const bf_member *member = call->member;
    candidates all = {0};
    if (!is_worth_averaging(r)) {
        return BF_OK;
    }
    add_candidate(&all, call->model, BF_FLEXIBLE);
    bf_status status = fit_structures(r, &all);
    if (status == BF_OK) {
        bool is_tempered = bf_inputs_count_numbers(member->inputs) > 1 || r->series != NULL;
        double rows = member->statistics.target.count;
        weigh(&all, is_tempered ? TEMPERATURE + TEMPERATURE_PER_ROW * rows : 1);
        if (bf_bridges_gaps(member) && all.count > 1) {
            all.items[1].weight = fmin(all.items[1].weight, MOST_ROUGH_ODDS * all.items[0].weight);
        }
        status = join_heaviest(r, &all, member->spec.most_members);
    }
    for (size_t k = 0; k < all.count; k++) {
        bf_model_free(all.items[k].model != call->model ? all.items[k].model : NULL);
    }
    return status;
}
