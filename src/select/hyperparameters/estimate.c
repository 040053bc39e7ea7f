#include "select/hyperparameters/estimate.h"

#include "select/hyperparameters/average.h"
#include "select/hyperparameters/large_exact.h"
#include "select/hyperparameters/mode.h"
#include "select/hyperparameters/refine.h"
#include "select/hyperparameters/varying_noise.h"
#include "select/hyperparameters/wide_trend.h"
#include "spec/directions.h"

#include <math.h>

/* Raises the lower bounds of the lengths along monotone inputs, unless the expression set them. */
static bf_status bound_monotone_lengths(bf_hyperparameters *h, const bf_spec *spec,
                                        bf_arena *scratch, bf_error *error) {
    const bf_inputs *inputs = h->problem->kernel->inputs;
    double gaps = BF_MONOTONE_LENGTH_IN_GAPS / (double)h->problem->sites.all.rows;
    double share = fmin(BF_AMPLE_MONOTONE_LENGTH, fmax(BF_LEAST_MONOTONE_LENGTH, gaps));
    for (size_t k = 0; spec->is_monotone && k < h->kernel_count; k++) {
        const bf_parameter *length = bf_free_parameter_at(h, k);
        bool is_bounded = false;
        if (length->kind == BF_PARAMETER_LENGTH && length->column != SIZE_MAX &&
            !length->is_in_km && isnan(length->low)) {
            BF_TRY(bf_spec_is_monotone_in(spec, inputs, inputs->items[length->column].source,
                                          scratch, &is_bounded, error));
        }
        if (is_bounded) {
            bf_hyperprior *prior = &h->priors[k];
            prior->low = fmax(prior->low, fmin(prior->mean, log(share * h->free[k].dense_range)));
        }
    }
    return BF_OK;
}

/* Gives the problem the estimation's jitter, if its noise is so small that the jitter mattered. */
static void keep_needed_jitter(bf_hyperparameters *h, bf_gp_problem *problem, double *variances) {
    size_t size = problem->sites.all.rows;
    h->evaluator.values = problem->values;
    bf_kernel_diagonal(&h->evaluator, problem->sites.inputs, variances);
    bf_gp_problem jittered = *problem;
    jittered.jitter = bf_estimation_jitter(problem);
    for (size_t i = 0; i < size; i++) {
        if (bf_site_noise(&jittered, i, variances[i]) >
            BF_JITTER_THAT_MATTERS * bf_site_noise(problem, i, variances[i])) {
            problem->jitter = jittered.jitter;
            break;
        }
    }
}

static bf_status keep_needed_jitters(bf_hyperparameters *h, bf_gp_problem *problem, bf_matrix nodes,
                                     bf_arena *scratch, bf_error *error) {
    double *variances = NULL;
    BF_TRY(BF_NEW(scratch, variances, problem->sites.all.rows, error));
    keep_needed_jitter(h, problem, variances);
    for (size_t k = 0; k < nodes.columns; k++) {
        bf_gp_problem own = *problem;
        bf_problem_use_node(&own, bf_at(nodes, 0, k));
        keep_needed_jitter(h, &own, variances);
        *bf_at(nodes, BF_NODE_JITTER, k) = own.jitter;
    }
    return BF_OK;
}

static bool is_averaged(const bf_hyperparameters *h, const bf_spec *spec) {
    size_t most = bf_max(BF_ALWAYS_AVERAGED_SITES, bf_min(bf_care_of(spec).most_averaged_sites,
                                                          BF_SITES_PER_HYPERPARAMETER * h->count));
    return spec->hyper == BF_HYPER_AVERAGE ||
           (spec->hyper == BF_HYPER_AUTO && h->problem->solver->is_exact &&
            h->problem->sites.all.rows <= most);
}

static bf_status find_uncertainty(bf_hyperparameters *h, const bf_estimation *estimation,
                                  const bf_optimum *best, bf_arena *arena, bf_arena *scratch,
                                  bf_uncertainty *uncertainty, bf_error *error) {
    BF_TRY(bf_spread_hyperparameters(h, best, arena, uncertainty, error));
    if (best->root.rows == 0 || !is_averaged(h, estimation->spec)) {
        return BF_OK;
    }
    bf_subsample_request request = {
        .estimation = estimation, .hyperparameters = h, .size = h->problem->sites.all.rows};
    bf_subsample sample;
    estimation->monitor->stage = "averaging over hyperparameters";
    BF_TRY(bf_subsample_open(request, scratch, &sample, error));
    if (estimation->observations != NULL) {
        BF_TRY(BF_NEW(scratch, sample.rows, 1, error));
        BF_TRY(bf_propagation_new(estimation->observations, &sample.evidence, scratch, sample.rows,
                                  error));
    }
    return bf_average_hyperparameters(&sample, best, arena, scratch, uncertainty, error);
}

static bf_status start_at_values(const bf_hyperparameters *h, bf_arena *scratch, bf_optimum *start,
                                 bf_error *error) {
    BF_TRY(BF_NEW(scratch, start->theta, h->count, error));
    for (size_t k = 0; k < h->count; k++) {
        double own = k < h->kernel_count
                         ? bf_coordinate_of(h, k, h->problem->values[h->free[k].index])
                         : log(h->problem->noise);
        start->theta[k] = fmax(h->priors[k].low, fmin(h->priors[k].high, own));
    }
    return BF_OK;
}

static bf_status estimate(bf_gp_problem *problem, const bf_estimation *estimation, bf_arena *arena,
                          bf_arena *scratch, bf_estimation_result *result, bf_error *error) {
    bf_hyperparameters h;
    bf_optimum best = {.converged = true};
    BF_TRY(bf_hyperparameters_new(problem, bf_spec_learns_noise(estimation->spec),
                                  estimation->extents, scratch, &h, error));
    BF_TRY(bound_monotone_lengths(&h, estimation->spec, scratch, error));
    if (estimation->observations != NULL) {
        BF_TRY(start_at_values(&h, scratch, &best, error));
        BF_TRY(bf_refine_with_observations(&h, estimation, scratch, &best, &result->sites, error));
    } else if (h.count > 0 && bf_has_wide_trend(problem, estimation->spec)) {
        BF_TRY(bf_find_mode_beside_trend(&h, estimation, scratch, &best, &result->sites, error));
    } else if (h.count > 0 && bf_is_large_exact_fit(problem, estimation)) {
        BF_TRY(bf_find_mode_of_large_exact(&h, estimation, scratch, &best, &result->sites, error));
    } else if (h.count > 0) {
        BF_TRY(bf_find_mode(&h, estimation, scratch, &best, &result->sites, error));
    }
    if (!estimation->is_candidate && estimation->spec->noise_kind == BF_NOISE_VARYING) {
        BF_TRY(bf_estimate_varying_noise(problem, estimation, &h, arena, scratch, &best, error));
        if (estimation->observations != NULL) {
            BF_TRY(
                bf_refine_with_observations(&h, estimation, scratch, &best, &result->sites, error));
        }
    }
    if (!estimation->is_candidate) {
        BF_TRY(
            find_uncertainty(&h, estimation, &best, arena, scratch, &result->uncertainty, error));
    }
    bf_hyperparameters_set(&h, best.theta, problem);
    result->log_evidence = best.log_evidence;
    result->count = h.count;
    result->log_occam_factor = best.log_occam_factor;
    result->converged = best.converged;
    if (h.count == 0) {
        return BF_OK;
    }
    return keep_needed_jitters(&h, problem, result->uncertainty.nodes, scratch, error);
}

size_t bf_estimation_size(const bf_gp_problem *problem) {
    double most = problem->solver->is_local            ? BF_MOST_LOCAL_SITES
                  : problem->solver->streaming != NULL ? BF_MOST_STREAMING_SITES
                                                       : INFINITY;
    if (bf_solver_is_sequential(problem->solver)) {
        double states = problem->solver->state_size(problem->kernel, NULL) + BF_PAD;
        most = BF_SEQUENTIAL_BUDGET /
               (states * states * (double)(problem->kernel->parameter_count + 1));
    }
    return (size_t)fmin((double)problem->sites.all.rows, fmax(most, BF_SMALL_SAMPLE));
}

/* Estimates from as many sites as the solver affords. An exact one uses them all if the user sets
 * --hyper. */
static bf_status estimate_on_sample(bf_gp_problem *problem, const bf_estimation *estimation,
                                    bf_arena *arena, bf_arena *scratch,
                                    bf_estimation_result *result, bf_error *error) {
    size_t size = bf_estimation_size(problem);
    if (estimation->is_partner && problem->solver->is_dense && !estimation->spec->is_series) {
        size = bf_size_worth_sampling(problem, BF_PARTNER_SITES);
    }
    bool is_hyper_given = estimation->spec->hyper != BF_HYPER_AUTO;
    bf_estimation own = *estimation;
    own.is_candidate |= estimation->is_rough;
    if (size == problem->sites.all.rows || estimation->is_candidate ||
        (is_hyper_given && problem->solver->is_exact)) {
        return estimate(problem, &own, arena, scratch, result, error);
    }
    bf_gp_problem sample;
    BF_TRY(bf_problem_sample(problem, size, estimation->spec->seed, scratch, &sample, error));
    BF_TRY(estimate(&sample, &own, arena, scratch, result, error));
    sample.sites = problem->sites;
    *problem = sample;
    return BF_OK;
}

bf_status bf_estimate_hyperparameters(bf_gp_problem *problem, const bf_estimation *estimation,
                                      bf_arena *arena, bf_estimation_result *result,
                                      bf_error *error) {
    *result = (bf_estimation_result){0};
    bf_arena scratch = {0};
    bf_status status = estimate_on_sample(problem, estimation, arena, &scratch, result, error);
    bf_arena_free(&scratch);
    return status;
}
