/* Rounds of two steps: the sites are matched to their rows, and the values take a Newton step on
 * the normal problem that those sites make. Both end together, at a mode of the rows' evidence.
 * That costs far less than matching the sites to the end at every trial value. */
#include "select/hyperparameters/refine.h"

#include "infer/propagation.h"
#include "select/tuning.h"

#include <string.h>

typedef struct {
    bf_subsample sample;
    bf_propagation propagation;
    bf_parameter_step parameters;
    bf_optimum *best;
    double *start; /* theta before the round */
    double *steps; /* of the round before */
    bf_arena *scratch;
    bf_error *error;
} refinement;

static bf_status listen_at_best(refinement *r) {
    BF_TRY(bf_monitor_check(r->sample.estimation->monitor, r->error));
    bf_hyperparameters_set(r->sample.hyperparameters, r->best->theta, &r->sample.problem);
    return bf_propagation_listen(&r->propagation, r->error);
}

/* On a part of the sites, the noise would settle elsewhere than the Newton steps put it. */
static bf_status improve_parameters(refinement *r, int round) {
    const bf_hyperparameters *h = r->sample.hyperparameters;
    r->parameters.gain = 0;
    if (round >= BF_ROUNDS_OF_SAMPLED_PARAMETERS &&
        bf_subsample_size(&r->sample) > BF_PARAMETER_SITES) {
        return BF_OK;
    }
    r->parameters.most_steps = round == 0 ? BF_FIRST_PARAMETER_STEPS : 1;
    BF_TRY(bf_improve_parameters(&r->propagation, &r->parameters, r->error));
    if (bf_noise_is_free(h)) {
        r->best->theta[h->kernel_count] = log(r->parameters.noise);
        r->sample.problem.noise = r->parameters.noise;
    }
    return BF_OK;
}

/* Returns the inner product of two steps under the posterior's precision. */
static double inner_product(bf_matrix root, const double *a, const double *b) {
    double sum = 0;
    for (size_t j = 0; j < root.rows; j++) {
        sum += bf_simd()->dot(root.rows - j, bf_at(root, j, j), a + j) *
               bf_simd()->dot(root.rows - j, bf_at(root, j, j), b + j);
    }
    return sum;
}

/* Fixed sites hold the values back, most of all the sd of a nearly separable yes or no. The rounds'
 * steps then shrink by a steady ratio, so this adds some of the rest of that series. It returns
 * about what the round, and those still to come, gain. */
static double extrapolate(refinement *r) {
    const bf_objective *objective = &r->sample.objective;
    double *theta = r->best->theta;
    double *step = r->start;
    double longest = 0;
    for (size_t k = 0; k < objective->count; k++) {
        step[k] = theta[k] - r->start[k];
        longest = fmax(longest, fabs(step[k]));
    }
    double squares = inner_product(r->best->root, step, step);
    double earlier = inner_product(r->best->root, r->steps, r->steps);
    double along = inner_product(r->best->root, step, r->steps);
    bool is_steady = along > BF_STEADY_ALIGNMENT * sqrt(squares * earlier);
    double ratio = is_steady ? fmin(along / earlier, BF_MOST_STEADY_RATIO) : 0;
    double more = fmin(ratio / (1 - ratio), BF_LONGEST_EXTRAPOLATION / longest);
    for (size_t k = 0; k < objective->count; k++) {
        bf_hyperprior prior = objective->priors[k];
        theta[k] = fmax(prior.low, fmin(prior.high, theta[k] + more * step[k]));
        r->steps[k] = is_steady ? 0 : step[k]; /* the next step says nothing of the ratio */
    }
    return 0.5 * squares * (1 + more);
}

static bf_status run_round(refinement *r, int round, double *gain) {
    const bf_hyperparameters *h = r->sample.hyperparameters;
    memcpy(r->start, r->best->theta, h->count * sizeof(double));
    BF_TRY(listen_at_best(r));
    BF_TRY(improve_parameters(r, round));
    bf_propagation_match(&r->propagation, bf_noise_is_free(h));
    BF_TRY(bf_subsample_climb(&r->sample, r->scratch, r->best, r->error));
    *gain = extrapolate(r) + r->parameters.gain;
    return BF_OK;
}

static bf_status run_rounds(refinement *r) {
    bool is_rough = r->sample.estimation->is_candidate;
    bool is_cheap = bf_subsample_size(&r->sample) < BF_CHEAP_STEP_SITES;
    double tolerance = is_rough ? BF_ROUGH_GAIN
                                : bf_small_gain(bf_care_of(r->sample.estimation->spec).of_rounds,
                                                bf_subsample_size(&r->sample));
    int most = is_rough ? BF_MOST_ROUGH_ROUNDS : is_cheap ? BF_MOST_CHEAP_ROUNDS : BF_MOST_ROUNDS;
    bool is_brief = r->sample.estimation->is_brief;
    double gain = INFINITY;
    most = is_brief ? BF_MOST_BRIEF_ROUNDS : most;
    r->sample.objective.tolerance = BF_UNCHECKED_ROUND_GAIN * tolerance;
    r->sample.objective.most_steps = BF_STEPS_IN_A_ROUND;
    if (!bf_sites_are_matched(&r->sample.problem.sites)) {
        BF_TRY(listen_at_best(r));
        bf_propagation_match(&r->propagation, false);
    }
    for (int round = 0;
         round < most && !(gain < tolerance && r->propagation.change < BF_SETTLED_CHANGE);
         round++) {
        if (round > 0 && bf_monitor_is_late(r->sample.estimation->monitor)) {
            break;
        }
        BF_TRY(run_round(r, round, &gain));
    }
    r->best->converged =
        gain < (is_brief ? BF_UNSETTLED_GAIN_PER_SITE * (double)bf_subsample_size(&r->sample)
                         : BF_UNSETTLED_GAIN);
    r->best->log_occam_factor += r->parameters.log_occam_factor;
    return BF_OK;
}

static bf_status refine_under_plan(refinement *r, bf_subsample_request request, bf_arena *arena) {
    const bf_hyperparameters *h = request.hyperparameters;
    BF_TRY(bf_subsample_open(request, arena, &r->sample, r->error));
    BF_TRY(bf_propagation_new(request.estimation->observations, &r->sample.evidence, arena,
                              &r->propagation, r->error));
    BF_TRY(BF_NEW(arena, r->start, h->count, r->error));
    BF_TRY(BF_NEW(arena, r->steps, h->count, r->error));
    r->parameters =
        (bf_parameter_step){.noise_prior = bf_noise_is_free(h) ? &h->priors[h->kernel_count] : NULL,
                            .ignores_priors = r->sample.objective.ignores_priors};
    BF_TRY(run_rounds(r));
    bf_matrix_copy(r->sample.problem.sites.all, h->problem->sites.all);
    return BF_OK;
}

static double largest_difference(size_t count, const double *a, const double *b) {
    double largest = 0;
    for (size_t k = 0; k < count; k++) {
        largest = fmax(largest, fabs(a[k] - b[k]));
    }
    return largest;
}

bf_status bf_refine_with_observations(bf_hyperparameters *h, const bf_estimation *estimation,
                                      bf_arena *scratch, bf_optimum *best, double *sites,
                                      bf_error *error) {
    bool has_plans = h->problem->solver->plan != NULL;
    int plans =
        has_plans && !estimation->is_candidate && !estimation->is_brief ? BF_MOST_FULL_PLANS : 1;
    for (double moved = INFINITY; plans > 0 && moved > BF_REPLAN_DISTANCE; plans--) {
        refinement r = {.best = best, .scratch = scratch, .error = error};
        bf_subsample_request request = {.estimation = estimation,
                                        .hyperparameters = h,
                                        .size = h->problem->sites.all.rows,
                                        .is_rough = has_plans && estimation->is_candidate};
        BF_TRY(BF_COPY(scratch, request.plan_theta, best->theta, h->count, error));
        bf_arena arena = {0};
        bf_status status = refine_under_plan(&r, request, &arena);
        *sites = r.sample.evidence.count;
        bf_arena_free(&arena);
        BF_TRY(status);
        moved = bf_monitor_is_late(estimation->monitor)
                    ? 0
                    : largest_difference(h->count, request.plan_theta, best->theta);
    }
    return BF_OK;
}
