#include "select/hyperparameters/large_exact.h"

#include "base/sort.h"
#include "gp/neighbors/metric.h"
#include "select/hyperparameters/mode.h"
#include "select/hyperparameters/starts.h"
#include "select/tuning.h"

enum {
    DENSE_SITES = 1200, /* a step on so many costs a fortieth of one on the largest exact table */
    MOST_LOCAL_NUMBERS = 3 /* in more, a few neighbours say too little */
};

/* A site's chance falls as this power of its rank by distance, for each input.
 * In many directions an even share has hardly any near pairs. */
static const double POWER_PER_INPUT = 0.5;
static const double STEEPEST_POWER = 8; /* which leaves only the nearest */

/* In log evidence for each site. After a sample, the climb goes on over all the sites if a step
 * promises the first figure, and ends with one that gains less than the second. */
static const double WORTHWHILE_GAIN = 0.003;
static const double LAST_GAIN = 0.04;

bool bf_is_large_exact_fit(const bf_gp_problem *problem, const bf_estimation *estimation) {
    return estimation->spec->is_automatic && !estimation->is_candidate &&
           estimation->start_size > 0 && problem->solver->is_dense &&
           problem->sites.all.rows > BF_ALWAYS_EXACT_SITES && problem->kernel->inputs->groups == 0;
}

/* Gives each site's squared distance from the median place, in the kernel's metric. */
static bf_status measure_distances(const bf_gp_problem *problem, bf_arena *arena, double *distances,
                                   bf_error *error) {
    size_t count = problem->sites.all.rows;
    bf_matrix metric;
    bf_matrix places;
    double *caps = NULL;
    double *work = NULL;
    BF_TRY(bf_metric_new(problem, arena, &metric, error));
    BF_TRY(bf_matrix_new(bf_metric_caps(metric, NULL), count, arena, &places, error));
    BF_TRY(BF_NEW(arena, caps, places.rows, error));
    BF_TRY(BF_NEW(arena, work, count, error));
    bf_metric_caps(metric, caps);
    for (size_t i = 0; i < count; i++) {
        bf_metric_place(metric, problem->sites.inputs, i, bf_at(places, 0, i));
    }
    for (size_t d = 0; d < places.rows; d++) {
        bf_get_point(places, d, work);
        double middle = bf_select_number(work, count, count / 2);
        for (size_t i = 0; i < count; i++) {
            distances[i] += fmin(caps[d], pow(*bf_at(places, d, i) - middle, 2));
        }
    }
    return BF_OK;
}

static bf_status take_sample(const bf_gp_problem *problem, uint64_t seed, bf_arena *arena,
                             bf_gp_problem *sample, bf_error *error) {
    size_t count = problem->sites.all.rows;
    double power = POWER_PER_INPUT * (double)bf_inputs_count_numbers(problem->kernel->inputs);
    double *handicaps = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(arena, handicaps, count, error));
    BF_TRY(measure_distances(problem, arena, handicaps, error));
    BF_TRY(bf_sort_order(handicaps, count, arena, &order, error));
    for (size_t rank = 0; rank < count; rank++) {
        handicaps[order[rank]] =
            pow(((double)rank + 1) / (double)count, fmin(power, STEEPEST_POWER));
    }
    *sample = *problem;
    return bf_sites_sample_unevenly(&problem->sites, handicaps, DENSE_SITES, seed, arena,
                                    &sample->sites, error);
}

/* The kernel's starts say what is near. */
static bf_status make_cheaper(bf_hyperparameters *h, const bf_estimation *estimation,
                              bf_arena *scratch, bf_gp_problem *cheaper, bf_error *error) {
    bf_gp_problem whole = *h->problem;
    bf_starts starts;
    *cheaper = whole;
    if (bf_inputs_count_numbers(whole.kernel->inputs) <= MOST_LOCAL_NUMBERS) {
        cheaper->solver = bf_local_solver();
        return BF_OK;
    }
    BF_TRY(bf_make_starts(h, BF_STARTS_USUAL, DENSE_SITES, estimation->start_noise, scratch,
                          &starts, error));
    bf_hyperparameters_set(h, starts.thetas.data, &whole);
    return take_sample(&whole, estimation->spec->seed, scratch, cheaper, error);
}

static bf_status climb_on_all(bf_subsample *sample, bf_arena *scratch, bf_optimum *best,
                              bf_error *error) {
    sample->objective.tolerance = WORTHWHILE_GAIN * (double)bf_subsample_size(sample);
    sample->objective.last_gain = LAST_GAIN * (double)bf_subsample_size(sample);
    BF_TRY(bf_subsample_climb(sample, scratch, best, error));
    best->converged = true; /* what the radius leaves of a step is within that tolerance too */
    return BF_OK;
}

bf_status bf_find_mode_of_large_exact(bf_hyperparameters *h, const bf_estimation *estimation,
                                      bf_arena *scratch, bf_optimum *best, double *sites,
                                      bf_error *error) {
    const bf_gp_problem *whole = h->problem;
    bf_gp_problem *cheaper = NULL;
    BF_TRY(BF_NEW(scratch, cheaper, 1, error));
    BF_TRY(make_cheaper(h, estimation, scratch, cheaper, error));
    bf_estimation first = *estimation;
    first.is_candidate = cheaper->sites.all.rows < whole->sites.all.rows; /* only a start */
    h->problem = cheaper;
    bf_status status = bf_find_mode(h, &first, scratch, best, sites, error);
    h->problem = whole;
    BF_TRY(status);
    if (!first.is_candidate || bf_monitor_is_late(estimation->monitor)) {
        return BF_OK;
    }
    *sites = (double)whole->sites.all.rows;
    return bf_with_subsample(estimation, h, whole->sites.all.rows, climb_on_all, scratch, best,
                             error);
}
