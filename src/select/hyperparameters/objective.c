#include "select/hyperparameters/objective.h"

#include "gp/solver.h"

#include "gp/evidence.h"

#include <math.h>
#include <string.h>

enum {
    TRIAL_STEPS = 25,
    LONG_SERIES = 2000
};

/* Gains in log evidence too small to pursue: where steps are cheap, as a rule, and among very many
 * rows. */
static const double FINEST = 1e-6;
static const double FINE = 0.005;
static const double COSTLY = 0.05;

double bf_search_jitter(const bf_gp_problem *problem) {
    return bf_safe_jitter(problem->solver->is_dense ? problem->sites.all.rows : 0);
}

bf_status bf_problem_sample(const bf_gp_problem *problem, size_t size, const bf_options *definition,
                            bf_arena *arena, bf_gp_problem *sample, bf_error *error) {
    bool is_series =
        bf_solver_is_sequential(problem->solver) && problem->sites.all.rows > LONG_SERIES;
    *sample = *problem;
    return bf_sites_sample_along(
        &problem->sites, is_series ? problem->solver->time_column(problem->kernel) : SIZE_MAX, size,
        bf_option_whole(definition, "seed"), arena, &sample->sites, error);
}

static bf_status level_value(void *context, const double *theta, double *log_evidence,
                             bf_error *error) {
    bf_level *l = context;
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_watch_check(l->estimation->watch, error));
    bf_hyperparameters_set(h, theta, &l->problem);
    BF_TRY(bf_evidence_value(&l->evidence, error));
    *log_evidence = l->evidence.log_evidence;
    return BF_OK;
}

static bf_status level_derivatives(void *context, double *gradient, bf_matrix information,
                                   bf_error *error) {
    bf_level *l = context;
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_evidence_derivatives(&l->evidence, l->gradient, l->information, error));
    memcpy(gradient, l->gradient, h->count * sizeof(double));
    bf_matrix_copy(bf_part(l->information, 0, 0, h->count, h->count), information);
    for (size_t k = 0; k < h->kernel_count; k++) {
        double unit = h->free[k].unit != 0 ? h->free[k].unit : 1;
        gradient[k] *= unit;
        for (size_t j = 0; j < h->count; j++) {
            *bf_at(information, j, k) *= unit;
            *bf_at(information, k, j) *= unit;
        }
    }
    return BF_OK;
}

static bf_status open_evidence(bf_level *l, size_t size, bf_arena *arena, bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    const bf_options *definition = l->estimation->definition;
    bf_gp_problem *problem = &l->problem;
    BF_TRY(bf_problem_sample(h->problem, size, definition, arena, problem, error));
    bool needs_plan = problem->solver->plan != NULL && problem->plan == NULL;
    if (needs_plan && l->theta == NULL) {
        problem->solver = bf_dense_solver();
    }
    problem->jitter = bf_search_jitter(problem);
    if (l->estimation->learns_noise) {
        bf_sites_discount_copies(&problem->sites);
    }
    if (needs_plan && l->theta != NULL) {
        bf_effort effort = {l->is_rough, bf_option_whole(definition, "seed")};
        bf_hyperparameters_set(h, l->theta, problem);
        BF_TRY(problem->solver->plan(problem, effort, arena, &problem->plan, error));
    }
    return bf_evidence_open(problem, arena, &l->evidence, error);
}

bf_status bf_level_open(bf_level *l, size_t size, bf_arena *arena, bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    const bf_options *definition = l->estimation->definition;
    BF_TRY(open_evidence(l, size, arena, error));
    size_t count = bf_max(h->count, h->kernel_count + 1);
    BF_TRY(BF_NEW(arena, l->gradient, count, error));
    BF_TRY(bf_matrix_new(count, count, arena, &l->information, error));
    /* Without priors, a sample would switch off inputs that all the rows can still use. */
    bool is_last = size == h->problem->sites.all.rows && !l->estimation->is_trial && !l->is_rough;
    l->objective =
        (bf_objective){.count = h->count,
                       .priors = h->priors,
                       .goal = l->estimation->goal,
                       .most_steps = l->estimation->is_trial ? TRIAL_STEPS : 0,
                       .ignores_priors = is_last && bf_option_is(definition, "hyper", "ml"),
                       .value = level_value,
                       .derivatives = level_derivatives,
                       .context = l};
    return BF_OK;
}

bf_status bf_with_level(const bf_estimation *estimation, bf_hyperparameters *h, size_t size,
                        bf_level_work work, bf_arena *scratch, bf_optimum *optimum,
                        bf_error *error) {
    bf_arena arena = {0};
    bool is_small = size <= BF_SMALL_SAMPLE && size < h->problem->sites.all.rows;
    bf_level l = {
        .estimation = estimation, .hyperparameters = h, .theta = is_small ? NULL : optimum->theta};
    bf_status status = bf_level_open(&l, size, &arena, error);
    if (status == BF_OK) {
        status = work(&l, scratch, optimum, error);
    }
    bf_arena_free(&arena);
    return status;
}

double bf_level_tolerance(const bf_level *l) {
    if (bf_level_size(l) < 200) {
        return FINEST;
    }
    if (!l->problem.solver->is_dense && bf_level_size(l) > LONG_SERIES) {
        return COSTLY;
    }
    return l->objective.ignores_priors ? FINE / 50 : FINE;
}

bf_status bf_level_climb(bf_level *l, bf_arena *arena, bf_optimum *optimum, bf_error *error) {
    BF_TRY(bf_matrix_new(l->objective.count, l->objective.count, arena, &optimum->root, error));
    return bf_maximise(&l->objective, optimum, error);
}

static bool is_sd(const bf_hyperparameters *h, size_t k) {
    return k == h->kernel_count || bf_free_parameter_at(h, k)->kind == BF_PARAMETER_SD;
}

/* Whether multiplying the free sds by one factor multiplies the whole covariance by its square. */
static bool has_free_size(const bf_hyperparameters *h) {
    size_t open_sds = 0;
    for (size_t k = 0; k < h->kernel_count; k++) {
        open_sds += is_sd(h, k) && isnan(bf_hyperparameter_given(h, k));
    }
    bool has_change = bf_node_find(h->problem->kernel->root, bf_node_is_change) != NULL;
    return h->count > h->kernel_count && open_sds == h->problem->kernel->summands && !has_change;
}

bf_status bf_level_screen(bf_level *l, bf_optimum *candidate, bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_objective_score(&l->objective, candidate->theta, &candidate->score, error));
    bf_scatter_terms scatter = bf_problem_scatter_terms(&l->problem);
    double share = l->evidence.count / (double)bf_level_size(l);
    double count = l->evidence.count + share * scatter.information / 2;
    double squares = l->evidence.quadratic + share * (scatter.gradient + scatter.information / 2);
    if (!isfinite(candidate->score) || !has_free_size(h) || count < 10 || !(squares > 0)) {
        return BF_OK;
    }
    double shift = fmax(-5, fmin(5, 0.5 * log(squares / count)));
    candidate->score += 0.5 * squares * (1 - exp(-2 * shift)) - count * shift;
    for (size_t k = 0; k < h->count; k++) {
        candidate->theta[k] += is_sd(h, k) ? shift : 0;
    }
    return BF_OK;
}
