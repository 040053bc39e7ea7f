/* Sites are left out alone, and with a hole around them, since users also predict into gaps. */
#include "gp/vecchia/vecchia.h"

#include "base/pace.h"
#include "gp/gp.h"

#include <math.h>

enum {
    FEWEST_NEIGHBORS = 2 * BF_USUAL_NEIGHBORS,
    MOST_NEIGHBORS = 480,
    /* A broad part has the long ranges. Twice as many gain under 1%, so no trial would repay its
     * cost. */
    NEIGHBORS_UNDER_BROAD_PART = 120,
    FEWEST_FOR_RINGS = 40,
    TRIAL_SITES = 512,
    LARGEST_HOLE = 1000,
    SITES_PER_HOLE = 100,
    /* Maps and series can have gaps of this size too. */
    WIDEST_GAP = 16384,
    SITES_PER_GAP = 8,
    GAP_TRIAL_SITES = 128,
    MOST_GAP_DIMENSIONS = 3
};

/* Twice the neighbours cost about five times as much, so they must cut the squared error by this
 * share for every FEWEST_NEIGHBORS that there were. */
static const double WORTHWHILE = 0.015;
/* The same for the function's variance, where sites stand in for rows that are not normal. */
static const double WORTHWHILE_NARROWING = 0.02;

/* In times of one trial: the next, and the fit's later checks with twice the neighbours. */
static const double COST_OF_DOUBLING = 40;

/* Only points in gaps pay for theirs. */
static const double WORTHWHILE_IN_GAPS = 0.005;
/* The sd of the prior on the log of the factor, and the gain in log density that it must bring. */
static const double FACTOR_SPREAD = 0.7;
static const double CONVINCING = 3;

static bf_status open_trial(const bf_gp *gp, size_t most, uint64_t salt, bf_arena *scratch,
                            bf_held_out_sites *trial, bf_error *error) {
    size_t *sites = NULL;
    trial->count = bf_min(most, gp->dual.rows);
    BF_TRY(bf_spread_indices(trial->count, gp->dual.rows, salt, scratch, &sites, error));
    trial->sites = sites;
    BF_TRY(BF_NEW(scratch, trial->errors, trial->count, error));
    return BF_NEW(scratch, trial->variances, trial->count, error);
}

static bf_status squared_error(const bf_gp *gp, const bf_tree *tree, size_t neighbors,
                               const bf_held_out_sites *trial, double *sum, bf_error *error) {
    BF_TRY(bf_vecchia_predict_left_out(gp, tree, neighbors, trial, error));
    *sum = bf_simd()->dot(trial->count, trial->errors, trial->errors);
    return BF_OK;
}

/* Rings help at the edge of a gap, which no hole around a site imitates. So they are taken unless
 * they cost something among the sites. */
static bf_status choose_rings(bf_gp *gp, const bf_tree *tree, size_t neighbors, bf_arena *scratch,
                              bf_error *error) {
    double rings = fmin(BF_MOST_RINGS, floor(log2((double)tree->count / (double)neighbors) / 3));
    double plain = 0;
    double ringed = 0;
    bf_held_out_sites trial = {0};
    if (rings < 1 || neighbors < FEWEST_FOR_RINGS) {
        return BF_OK;
    }
    BF_TRY(open_trial(gp, TRIAL_SITES, 1, scratch, &trial, error));
    BF_TRY(squared_error(gp, tree, neighbors, &trial, &plain, error));
    bf_vecchia_choices_of(gp)->rings = (size_t)rings;
    BF_TRY(squared_error(gp, tree, neighbors, &trial, &ringed, error));
    bf_vecchia_choices_of(gp)->rings = ringed < plain * (1 + WORTHWHILE) ? (size_t)rings : 0;
    return BF_OK;
}

static bf_status choose_neighbors(bf_gp *gp, const bf_tree *tree, const bf_conditioning *job,
                                  bf_error *error) {
    size_t *chosen = &bf_vecchia_choices_of(gp)->prediction_neighbors;
    size_t holes[2] = {0, bf_min(LARGEST_HOLE, tree->count / SITES_PER_HOLE)};
    double squares[2] = {INFINITY, INFINITY};
    bf_held_out_sites trial;
    BF_TRY(open_trial(gp, TRIAL_SITES, 1, job->scratch, &trial, error));
    for (size_t neighbors = FEWEST_NEIGHBORS; neighbors <= MOST_NEIGHBORS; neighbors *= 2) {
        double started = bf_clock();
        bool gains = false;
        for (size_t k = 0; k < 2; k++) {
            trial.hole = holes[k];
            double own = 0;
            BF_TRY(squared_error(gp, tree, neighbors, &trial, &own, error));
            gains |= own < squares[k] * (1 - WORTHWHILE * (double)*chosen / FEWEST_NEIGHBORS);
            squares[k] = own;
        }
        if (!gains && neighbors > FEWEST_NEIGHBORS) {
            break;
        }
        *chosen = neighbors;
        if (bf_lacks_time(job->options, COST_OF_DOUBLING * (bf_clock() - started))) {
            break;
        }
    }
    return BF_OK;
}

/* A few wide gaps say little by their errors. But where more neighbours move a prediction, the
 * square of that move is what they are expected to take from its squared error. */
static bf_status widen_for_gaps(bf_gp *gp, const bf_tree *tree, bf_arena *scratch,
                                bf_error *error) {
    size_t *chosen = &bf_vecchia_choices_of(gp)->gap_neighbors;
    bf_held_out_sites trial = {.hole = bf_min(WIDEST_GAP, tree->count / SITES_PER_GAP)};
    double *before = NULL;
    double squares = 0;
    BF_TRY(open_trial(gp, GAP_TRIAL_SITES, 1, scratch, &trial, error));
    BF_TRY(squared_error(gp, tree, *chosen, &trial, &squares, error));
    for (; 2 * *chosen <= bf_min(MOST_NEIGHBORS, tree->count / 2); *chosen *= 2) {
        BF_TRY(BF_COPY(scratch, before, trial.errors, trial.count, error));
        BF_TRY(squared_error(gp, tree, 2 * *chosen, &trial, &squares, error));
        bf_simd()->add_scaled(trial.count, -1, trial.errors, before);
        double gain = bf_simd()->dot(trial.count, before, before);
        if (!(gain > squares * WORTHWHILE_IN_GAPS)) {
            break;
        }
    }
    return BF_OK;
}

static double log_density_with(const bf_gp *gp, const bf_held_out_sites *trial, double log_factor) {
    double sum = -0.5 * pow(log_factor / FACTOR_SPREAD, 2);
    for (size_t k = 0; k < trial->count; k++) {
        double noise = fmin(bf_site_noise(&gp->problem, trial->sites[k], 0), trial->variances[k]);
        double variance = noise + exp(log_factor) * (trial->variances[k] - noise);
        sum -= 0.5 * (log(variance) + trial->errors[k] * trial->errors[k] / variance);
    }
    return sum;
}

/* Values that suit a few neighbours can be too sure of many. The factor never narrows an interval,
 * since one in a gap would be narrowed too. */
static bf_status calibrate(bf_gp *gp, const bf_tree *tree, bf_arena *scratch, bf_error *error) {
    bf_held_out_sites trial = {0};
    BF_TRY(open_trial(gp, BF_HELD_OUT_SITES, 2, scratch, &trial, error));
    BF_TRY(bf_vecchia_predict_left_out(gp, tree, bf_vecchia_choices_of(gp)->prediction_neighbors,
                                       &trial, error));
    double best = log_density_with(gp, &trial, 0) + CONVINCING;
    for (int step = 1; step <= 150; step++) {
        double own = log_density_with(gp, &trial, 0.02 * step);
        if (own > best) {
            best = own;
            gp->variance_factor = exp(0.02 * step);
        }
    }
    return BF_OK;
}

static bf_status function_variance(const bf_gp *gp, const bf_tree *tree, size_t neighbors,
                                   const bf_held_out_sites *trial, double *sum, bf_error *error) {
    BF_TRY(bf_vecchia_predict_left_out(gp, tree, neighbors, trial, error));
    *sum = 0;
    for (size_t k = 0; k < trial->count; k++) {
        *sum += trial->variances[k] - bf_site_noise(&gp->problem, trial->sites[k], 0);
    }
    return BF_OK;
}

/* The errors of stand-ins are nearly all noise, and far from normal, so no trial by errors could
 * tell anything. But the model itself says how much more neighbours narrow the function. */
static bf_status widen_for_stand_ins(bf_gp *gp, const bf_tree *tree, bf_arena *scratch,
                                     bf_error *error) {
    bf_vecchia_choices *choices = bf_vecchia_choices_of(gp);
    size_t *chosen = &choices->prediction_neighbors;
    bf_held_out_sites trial = {0};
    double variance = 0;
    BF_TRY(open_trial(gp, GAP_TRIAL_SITES, 1, scratch, &trial, error));
    BF_TRY(function_variance(gp, tree, *chosen, &trial, &variance, error));
    while (*chosen < bf_min(MOST_NEIGHBORS, tree->count)) {
        double before = variance;
        size_t more = bf_min(2 * *chosen, tree->count);
        BF_TRY(function_variance(gp, tree, more, &trial, &variance, error));
        if (!(variance <
              before * (1 - WORTHWHILE_NARROWING * (double)*chosen / FEWEST_NEIGHBORS))) {
            break;
        }
        *chosen = more;
    }
    choices->gap_neighbors = *chosen;
    return BF_OK;
}

bf_status bf_vecchia_tune(bf_gp *gp, const bf_conditioning *job, bf_error *error) {
    bf_arena *scratch = job->scratch;
    const bf_tree *tree = gp->cache->state;
    bf_vecchia_choices *choices = bf_vecchia_choices_of(gp);
    bool is_free = gp->problem.neighbors == 0;
    if (gp->problem.has_broad_part) {
        choices->prediction_neighbors = bf_min(NEIGHBORS_UNDER_BROAD_PART, tree->count);
        choices->gap_neighbors = choices->prediction_neighbors;
        return BF_OK;
    }
    if (gp->has_stand_ins) {
        return is_free ? widen_for_stand_ins(gp, tree, scratch, error) : BF_OK;
    }
    BF_TRY(choose_rings(gp, tree, choices->prediction_neighbors, scratch, error));
    if (is_free) {
        BF_TRY(choose_neighbors(gp, tree, job, error));
    }
    choices->prediction_neighbors = bf_min(choices->prediction_neighbors, tree->count);
    choices->gap_neighbors = choices->prediction_neighbors;
    if (is_free && choices->rings > 0 && tree->dimensions <= MOST_GAP_DIMENSIONS &&
        !bf_is_late(job->options, 1)) {
        BF_TRY(widen_for_gaps(gp, tree, scratch, error));
    }
    return choices->prediction_neighbors < tree->count ? calibrate(gp, tree, scratch, error)
                                                       : BF_OK;
}
