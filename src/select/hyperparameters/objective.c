#include "select/hyperparameters/objective.h"

#include "gp/evidence.h"

#include <math.h>
#include <string.h>

double bf_estimation_jitter(const bf_gp_problem *problem) {
    return bf_safe_jitter(problem->solver->is_dense ? problem->sites.all.rows : 0);
}

size_t bf_size_worth_sampling(const bf_gp_problem *problem, size_t size) {
    size_t total = problem->sites.all.rows;
    return (double)total < BF_LEAST_THINNING * (double)size ? total : size;
}

bf_status bf_problem_sample(const bf_gp_problem *problem, size_t size, uint64_t seed,
                            bf_arena *arena, bf_gp_problem *sample, bf_error *error) {
    bool is_series =
        bf_solver_is_sequential(problem->solver) && problem->sites.all.rows > BF_LONG_SERIES;
    const bf_inputs *inputs = problem->kernel->inputs;
    *sample = *problem;
    if (inputs->groups > 0) {
        size_t group = bf_finest_group(inputs);
        return bf_sites_sample_by(&problem->sites, group, inputs->items[group].levels.count, size,
                                  seed, arena, &sample->sites, error);
    }
    return bf_sites_sample_along(
        &problem->sites, is_series ? problem->solver->time_column(problem->kernel) : SIZE_MAX, size,
        seed, arena, &sample->sites, error);
}

static bf_status check_monitor(void *context, bf_error *error) {
    const bf_subsample *sample = context;
    return bf_monitor_check(sample->estimation->monitor, error);
}

static bool is_late(void *context) {
    const bf_subsample *sample = context;
    return bf_monitor_is_late(sample->estimation->monitor);
}

static bf_status subsample_value(void *context, const double *theta, double *log_evidence,
                                 bf_error *error) {
    bf_subsample *sample = context;
    const bf_hyperparameters *h = sample->hyperparameters;
    BF_TRY(check_monitor(sample, error));
    bf_hyperparameters_set(h, theta, &sample->problem);
    if (sample->rows != NULL) {
        return bf_propagation_evidence(sample->rows, log_evidence, error);
    }
    BF_TRY(bf_evidence_value(&sample->evidence, error));
    *log_evidence = sample->evidence.log_evidence;
    return BF_OK;
}

static bf_status subsample_derivatives(void *context, double *gradient, bf_matrix information,
                                       bf_error *error) {
    bf_subsample *sample = context;
    const bf_hyperparameters *h = sample->hyperparameters;
    BF_TRY(
        bf_evidence_derivatives(&sample->evidence, sample->gradient, sample->information, error));
    memcpy(gradient, sample->gradient, h->count * sizeof(double));
    bf_matrix_copy(bf_part(sample->information, 0, 0, h->count, h->count), information);
    for (size_t k = 0; k < h->kernel_count; k++) {
        double unit = h->free[k].unit != 0 ? h->free[k].unit : 1;
        gradient[k] *= unit;
        for (size_t j = 0; unit != 1 && j < h->count; j++) {
            *bf_at(information, j, k) *= unit;
            *bf_at(information, k, j) *= unit;
        }
    }
    return BF_OK;
}

static bf_status open_evidence(bf_subsample *sample, size_t size, const double *plan_theta,
                               bf_arena *arena, bf_error *error) {
    const bf_hyperparameters *h = sample->hyperparameters;
    const bf_spec *spec = sample->estimation->spec;
    bf_gp_problem *problem = &sample->problem;
    BF_TRY(bf_problem_sample(h->problem, size, spec->seed, arena, problem, error));
    bool needs_plan = problem->solver->plan != NULL && problem->plan == NULL;
    if (needs_plan && plan_theta == NULL) {
        problem->solver = bf_dense_solver();
    }
    problem->jitter = bf_estimation_jitter(problem);
    if (bf_spec_learns_noise(sample->estimation->spec)) {
        bf_sites_discount_copies(&problem->sites);
    }
    if (needs_plan && plan_theta != NULL) {
        bf_effort effort = {sample->is_rough, spec->seed};
        bf_hyperparameters_set(h, plan_theta, problem);
        BF_TRY(problem->solver->plan(problem, effort, arena, &problem->plan, error));
    }
    return bf_evidence_open(problem, arena, &sample->evidence, error);
}

bf_status bf_subsample_open(bf_subsample_request request, bf_arena *arena, bf_subsample *sample,
                            bf_error *error) {
    *sample = (bf_subsample){.estimation = request.estimation,
                             .hyperparameters = request.hyperparameters,
                             .is_rough = request.is_rough};
    const bf_hyperparameters *h = sample->hyperparameters;
    const bf_spec *spec = sample->estimation->spec;
    BF_TRY(open_evidence(sample, request.size, request.plan_theta, arena, error));
    size_t count = bf_max(h->count, h->kernel_count + 1);
    BF_TRY(BF_NEW(arena, sample->gradient, count, error));
    BF_TRY(bf_matrix_new(count, count, arena, &sample->information, error));
    /* Without priors, a sample would switch off inputs that all the rows can still use. */
    bool is_last = request.size == h->problem->sites.all.rows &&
                   !sample->estimation->is_candidate && !sample->is_rough;
    sample->objective =
        (bf_objective){.count = h->count,
                       .priors = h->priors,
                       .goal = sample->estimation->goal,
                       .most_steps = sample->estimation->is_candidate ? BF_CANDIDATE_STEPS : 0,
                       .ignores_priors = is_last && spec->hyper == BF_HYPER_ML,
                       .value = subsample_value,
                       .derivatives = subsample_derivatives,
                       .check_cancel = check_monitor,
                       .is_late = is_late,
                       .context = sample};
    return BF_OK;
}

bf_status bf_with_subsample(const bf_estimation *estimation, bf_hyperparameters *h, size_t size,
                            bf_subsample_work work, bf_arena *scratch, bf_optimum *optimum,
                            bf_error *error) {
    bf_arena arena = {0};
    bool is_small = size <= BF_SMALL_SAMPLE && size < h->problem->sites.all.rows;
    bf_subsample_request request = {.estimation = estimation,
                                    .hyperparameters = h,
                                    .size = size,
                                    .plan_theta = is_small ? NULL : optimum->theta};
    bf_subsample sample;
    bf_status status = bf_subsample_open(request, &arena, &sample, error);
    if (status == BF_OK) {
        status = work(&sample, scratch, optimum, error);
    }
    bf_arena_free(&arena);
    return status;
}

double bf_final_tolerance(const bf_subsample *sample) {
    const bf_spec *spec = sample->estimation->spec;
    size_t sites = bf_subsample_size(sample);
    double gain = bf_small_gain(bf_care_of(spec).of_steps, sites);
    if (!sample->problem.solver->is_dense && sites > BF_COSTLY_STEP_SITES) {
        return fmax(gain, BF_COSTLY_STEP_GAIN);
    }
    return sample->objective.ignores_priors ? fmin(gain, BF_GAIN_WITHOUT_PRIORS) : gain;
}

bf_status bf_subsample_climb(bf_subsample *sample, bf_arena *arena, bf_optimum *optimum,
                             bf_error *error) {
    BF_TRY(bf_matrix_new(sample->objective.count, sample->objective.count, arena, &optimum->root,
                         error));
    return bf_maximise(&sample->objective, optimum, error);
}

static bool is_sd(const bf_hyperparameters *h, size_t k) {
    return k == h->kernel_count || bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD;
}

/* Tells whether multiplying the free sds by one factor multiplies the whole covariance by its
 * square. */
static bool has_free_size(const bf_hyperparameters *h) {
    size_t unstarted_sds = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        unstarted_sds += is_sd(h, k) && isnan(bf_hyperparameter_given(h, k));
    }
    bool has_change = bf_node_has(h->problem->kernel->root, bf_node_is_change);
    return bf_noise_is_free(h) && unstarted_sds == h->problem->kernel->summands && !has_change;
}

bf_status bf_subsample_screen(bf_subsample *sample, bf_optimum *start, bf_error *error) {
    const bf_hyperparameters *h = sample->hyperparameters;
    BF_TRY(bf_objective_score(&sample->objective, start->theta, &start->score, error));
    bf_scatter_terms scatter = bf_problem_scatter_terms(&sample->problem);
    double share = sample->evidence.count / (double)bf_subsample_size(sample);
    double count = sample->evidence.count + share * scatter.information / 2;
    double squares =
        sample->evidence.quadratic + share * (scatter.gradient + scatter.information / 2);
    if (!isfinite(start->score) || !has_free_size(h) || count < BF_FEWEST_SITES_TO_RESCALE ||
        !(squares > 0)) {
        return BF_OK;
    }
    double shift =
        fmax(-BF_LARGEST_RESCALING, fmin(BF_LARGEST_RESCALING, 0.5 * log(squares / count)));
    start->score += 0.5 * squares * (1 - exp(-2 * shift)) - count * shift;
    for (size_t k = 0; k < h->count; k++) {
        start->theta[k] += is_sd(h, k) ? shift : 0;
    }
    return BF_OK;
}
