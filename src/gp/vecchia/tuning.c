/* Sites are left out alone, and with a hole around them, since users also predict into gaps. */
#include "gp/vecchia/vecchia.h"

#include "base/pace.h"
#include "gp/gp.h"

#include <math.h>
#include <string.h>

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

enum {
    OBSERVED,
    EXPECTED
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

static double worthwhile_gain(size_t neighbors) {
    return WORTHWHILE * (double)neighbors / FEWEST_NEIGHBORS;
}

/* Leaves the trial's sites out again, with other neighbours. Gives two estimates of the share by
 * which that cuts their squared error: the cut itself, and the squares of the predictions' moves,
 * which is what the model expects it to be. */
static bf_status try_neighbors(const bf_gp *gp, const bf_tree *tree, size_t neighbors,
                               const bf_held_out_sites *trial, double gains[2], bf_error *error) {
    double before[TRIAL_SITES];
    double squares = 0;
    memcpy(before, trial->errors, trial->count * sizeof(double));
    BF_TRY(squared_error(gp, tree, neighbors, trial, &squares, error));
    gains[OBSERVED] = 1 - squares / bf_simd()->dot(trial->count, before, before);
    bf_simd()->add_scaled(trial->count, -1, trial->errors, before);
    gains[EXPECTED] = bf_simd()->dot(trial->count, before, before) / squares;
    return BF_OK;
}

static bf_status choose_neighbors(bf_gp *gp, const bf_tree *tree, const bf_conditioning *job,
                                  bf_error *error) {
    size_t *chosen = &bf_vecchia_choices_of(gp)->prediction_neighbors;
    bool is_thrifty = gp->problem.is_thrifty;
    size_t kinds = is_thrifty && tree->dimensions > MOST_GAP_DIMENSIONS ? 1 : 2;
    bf_held_out_sites trials[2] = {{0},
                                   {.hole = bf_min(LARGEST_HOLE, tree->count / SITES_PER_HOLE)}};
    double started = bf_clock();
    for (size_t k = 0; k < kinds; k++) {
        BF_TRY(open_trial(gp, TRIAL_SITES, 1, job->scratch, &trials[k], error));
        BF_TRY(bf_vecchia_predict_left_out(gp, tree, FEWEST_NEIGHBORS, &trials[k], error));
    }
    for (*chosen = FEWEST_NEIGHBORS; *chosen < MOST_NEIGHBORS;) {
        double gain = 0;
        if (bf_lacks_time(job->options, COST_OF_DOUBLING * (bf_clock() - started))) {
            break;
        }
        started = bf_clock();
        for (size_t k = 0; k < kinds; k++) {
            double gains[2];
            BF_TRY(try_neighbors(gp, tree, 2 * *chosen, &trials[k], gains, error));
            /* A few large errors make the observed gain erratic. */
            gain =
                fmax(gain, is_thrifty ? (gains[OBSERVED] + gains[EXPECTED]) / 2 : gains[OBSERVED]);
        }
        if (!(gain > worthwhile_gain(*chosen))) {
            break;
        }
        *chosen *= 2;
        if (is_thrifty && gain < worthwhile_gain(*chosen)) {
            break; /* the next doubling seldom gains more than this one did */
        }
    }
    return BF_OK;
}

/* A few wide gaps say little by their errors, so only the expected gain counts. */
static bf_status widen_for_gaps(bf_gp *gp, const bf_tree *tree, bf_arena *scratch,
                                bf_error *error) {
    size_t *chosen = &bf_vecchia_choices_of(gp)->gap_neighbors;
    bf_held_out_sites trial = {.hole = bf_min(WIDEST_GAP, tree->count / SITES_PER_GAP)};
    BF_TRY(open_trial(gp, GAP_TRIAL_SITES, 1, scratch, &trial, error));
    BF_TRY(bf_vecchia_predict_left_out(gp, tree, *chosen, &trial, error));
    for (; 2 * *chosen <= bf_min(MOST_NEIGHBORS, tree->count / 2); *chosen *= 2) {
        double gains[2];
        BF_TRY(try_neighbors(gp, tree, 2 * *chosen, &trial, gains, error));
        if (!(gains[EXPECTED] > WORTHWHILE_IN_GAPS)) {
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

static bf_status hold_out(bf_gp *gp, const bf_tree *tree, bf_error *error) {
    bf_vecchia_choices *choices = bf_vecchia_choices_of(gp);
    bf_held_out_sites trial = {0};
    BF_TRY(open_trial(gp, BF_HELD_OUT_SITES, BF_LEFT_OUT_SALT, &gp->cache->arena, &trial, error));
    BF_TRY(BF_NEW(&gp->cache->arena, trial.latents, trial.count, error));
    BF_TRY(bf_vecchia_predict_left_out(gp, tree, choices->prediction_neighbors, &trial, error));
    choices->held_out = trial;
    return BF_OK;
}

/* Values that suit a few neighbours can be too sure of many. The factor never narrows an interval,
 * since one in a gap would be narrowed too. */
static bf_status calibrate(bf_gp *gp, const bf_tree *tree, bf_arena *scratch, bf_error *error) {
    bf_held_out_sites trial = bf_vecchia_choices_of(gp)->held_out;
    if (!gp->problem.is_thrifty) {
        BF_TRY(open_trial(gp, BF_HELD_OUT_SITES, 2, scratch, &trial, error));
        BF_TRY(bf_vecchia_predict_left_out(
            gp, tree, bf_vecchia_choices_of(gp)->prediction_neighbors, &trial, error));
    }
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
        return gp->has_stand_ins ? BF_OK : hold_out(gp, tree, error);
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
    BF_TRY(hold_out(gp, tree, error));
    return choices->prediction_neighbors < tree->count ? calibrate(gp, tree, scratch, error)
                                                       : BF_OK;
}
