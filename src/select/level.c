#include "select/level.h"

#include <math.h>
#include <string.h>

enum {
    TRIAL_STEPS = 25
};

double bf_search_jitter(size_t sites) {
    return 1e-14 * fmax(100, (double)sites);
}

static bf_status level_value(void *context, const double *theta, double *log_evidence,
                             bf_error *error) {
    bf_level *l = context;
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_watch_check(l->estimation->watch, error));
    bf_hyperparameters_set(h, theta, &l->problem);
    *log_evidence = bf_exact_factor(&l->exact) ? bf_exact_condition(&l->exact) : -INFINITY;
    return BF_OK;
}

static bf_status level_derivatives(void *context, double *gradient, bf_matrix information,
                                   bf_error *error) {
    bf_level *l = context;
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_exact_derivatives(&l->exact, l->gradient, l->information, error));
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

bf_status bf_level_open(bf_level *l, size_t size, bf_arena *arena, bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    const bf_options *definition = l->estimation->definition;
    l->problem = *h->problem;
    l->problem.jitter = bf_search_jitter(size);
    BF_TRY(bf_sites_sample(&h->problem->sites, size, bf_option_whole(definition, "seed"), arena,
                           &l->problem.sites, error));
    if (l->estimation->learns_noise) {
        bf_sites_discount_copies(&l->problem.sites);
    }
    BF_TRY(bf_exact_new(&l->problem, arena, &l->exact, error));
    size_t count = bf_max(h->count, h->kernel_count + 1);
    BF_TRY(BF_NEW(arena, l->gradient, count, error));
    BF_TRY(bf_matrix_new(count, count, arena, &l->information, error));
    /* Without priors, a sample would switch off inputs that all the rows can still use. */
    bool is_last = size == h->problem->sites.all.rows && !l->estimation->is_trial;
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
    bf_level l = {.estimation = estimation, .hyperparameters = h};
    bf_status status = bf_level_open(&l, size, &arena, error);
    if (status == BF_OK) {
        status = work(&l, scratch, optimum, error);
    }
    bf_arena_free(&arena);
    return status;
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
    double count = (double)l->exact.factor.rows + scatter.information / 2;
    double squares = l->exact.quadratic + scatter.gradient + scatter.information / 2;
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
