#include "select/hyperparameters/wide_trend.h"

#include "gp/evidence.h"
#include "select/hyperparameters/mode.h"
#include "select/hyperparameters/starts.h"

/* Fewer terms cost less than the filter's own state. The weights take up a share of the variance as
 * large as the terms' share of the rows, so the sds come out at most 6% too small. */
enum {
    FEWEST_TERMS = 8,
    FEWEST_SITES_PER_TERM = 8
};

/* As BF_SEQUENTIAL_BUDGET, for each of a series' members. */
static const double GRADIENT_BUDGET = 3e7;

bool bf_has_wide_trend(const bf_gp_problem *problem, const bf_spec *spec) {
    size_t terms = problem->sites.trend.columns;
    return spec->is_series && problem->solver->trend_weights != NULL &&
           !bf_sites_stand_in(&problem->sites) && terms >= FEWEST_TERMS &&
           problem->sites.all.rows >= FEWEST_SITES_PER_TERM * terms;
}

/* Copies the problem without its trend, whose weights are the likeliest at theta. */
static bf_status take_trend_out(const bf_hyperparameters *h, const bf_gp_problem *whole,
                                const double *theta, bf_arena *arena, bf_gp_problem *rest,
                                bf_error *error) {
    bf_evidence evidence;
    *rest = *whole;
    rest->jitter = bf_estimation_jitter(whole);
    bf_hyperparameters_set(h, theta, rest);
    BF_TRY(bf_evidence_open(rest, arena, &evidence, error));
    BF_TRY(bf_evidence_value(&evidence, error));
    if (!isfinite(evidence.log_evidence)) {
        return BF_OK; /* it keeps its trend */
    }
    return bf_sites_without_trend(&whole->sites, whole->solver->trend_weights(&evidence), arena,
                                  &rest->sites, error);
}

static size_t affordable_size(const bf_hyperparameters *h) {
    const bf_gp_problem *problem = h->problem;
    double states = problem->solver->state_size(problem->kernel, NULL) + BF_PAD;
    double most = fmax(BF_LONG_SERIES, GRADIENT_BUDGET / (states * states * (double)h->count));
    return bf_size_worth_sampling(problem, (size_t)fmin(most, (double)problem->sites.all.rows));
}

static bf_status climb_to_the_top(bf_subsample *sample, bf_arena *scratch, bf_optimum *best,
                                  bf_error *error) {
    sample->objective.tolerance = bf_final_tolerance(sample);
    return bf_subsample_climb(sample, scratch, best, error);
}

/* Finds a rough mode on a sample, weighs the trend anew there, and climbs on. */
static bf_status alternate(bf_hyperparameters *h, const bf_estimation *estimation,
                           bf_arena *scratch, bf_optimum *best, double *sites, bf_error *error) {
    const bf_gp_problem *whole = h->problem;
    bf_gp_problem *rest = NULL;
    bf_gp_problem *sample = NULL;
    size_t size = affordable_size(h);
    bf_starts starts;
    bf_estimation rough = *estimation;
    rough.is_candidate = true;
    BF_TRY(BF_NEW(scratch, rest, 1, error));
    BF_TRY(BF_NEW(scratch, sample, 1, error));
    BF_TRY(bf_make_starts(h, BF_STARTS_USUAL, size, 0, scratch, &starts, error));
    BF_TRY(take_trend_out(h, whole, starts.thetas.data, scratch, rest, error));
    BF_TRY(bf_problem_sample(rest, size, estimation->spec->seed, scratch, sample, error));
    h->problem = sample;
    BF_TRY(bf_find_mode(h, &rough, scratch, best, sites, error));
    if (bf_monitor_is_late(estimation->monitor)) {
        return BF_OK;
    }
    BF_TRY(take_trend_out(h, whole, best->theta, scratch, rest, error));
    h->problem = rest;
    *sites = (double)size;
    return bf_with_subsample(estimation, h, size, climb_to_the_top, scratch, best, error);
}

bf_status bf_find_mode_beside_trend(bf_hyperparameters *h, const bf_estimation *estimation,
                                    bf_arena *scratch, bf_optimum *best, double *sites,
                                    bf_error *error) {
    const bf_gp_problem *whole = h->problem;
    bf_status status = alternate(h, estimation, scratch, best, sites, error);
    h->problem = whole;
    return status;
}
