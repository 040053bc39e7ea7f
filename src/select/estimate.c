/* An evaluation costs O(N^3), so nearly all of the search happens on a subsample. There the
 * starts are screened by their evidence, and the best few are climbed. Larger samples then refine
 * the winner, which leaves a handful of Newton steps for all the rows. */
#include "select/estimate.h"

#include "gp/solvers/exact.h"
#include "select/hyperparameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The size of the first sample. A series hides its short scales and cycles from a thin one. */
enum {
    FIRST_SAMPLE = 250,
    FIRST_SERIES_SAMPLE = 700,
    GROWTH = 3
};

/* Gains in log evidence too small to pursue: while searching, at the end, and at the end where
 * steps are cheap. */
static const double ROUGH = 0.2;
static const double FINE = 0.005;
static const double FINEST = 1e-6;

/* Rivals within this much of the best are tried on the next sample too. */
static const double CLOSE = 5;

/* Keeps every trial factorable, at the cost of a floor on the noise of about 1e-6 of the sd. */
static double search_jitter(size_t sites) {
    return 1e-14 * fmax(100, (double)sites);
}

/* The evidence on one sample. */
typedef struct {
    const bf_estimation *estimation;
    const bf_hyperparameters *hyperparameters;
    bf_gp_problem problem;
    bf_exact exact;
    double *gradient; /* with the noise's, even if that is fixed */
    bf_matrix information;
    bf_objective objective;
} level;

static bf_status level_value(void *context, const double *theta, double *log_evidence,
                             bf_error *error) {
    level *l = context;
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_options_report(l->estimation->options, "fitting hyperparameters", error));
    bf_hyperparameters_apply(h, theta, l->problem.values);
    if (h->count > h->kernel_count) {
        l->problem.noise = exp(theta[h->kernel_count]);
    }
    *log_evidence = bf_exact_factor(&l->exact) ? bf_exact_condition(&l->exact) : -INFINITY;
    return BF_OK;
}

static bf_status level_derivatives(void *context, double *gradient, bf_matrix information,
                                   bf_error *error) {
    level *l = context;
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

static bf_status open_level(level *l, size_t size, bf_arena *arena, bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    const bf_options *definition = l->estimation->definition;
    l->problem = *h->problem;
    l->problem.jitter = search_jitter(size);
    BF_TRY(bf_sites_sample(&h->problem->sites, size, bf_option_whole(definition, "seed"), arena,
                           &l->problem.sites, error));
    if (l->estimation->learns_noise) {
        bf_sites_discount_copies(&l->problem.sites);
    }
    BF_TRY(bf_exact_new(&l->problem, arena, &l->exact, error));
    BF_TRY(BF_NEW(arena, l->gradient, h->kernel_count + 1, error));
    BF_TRY(bf_matrix_new(h->kernel_count + 1, h->kernel_count + 1, arena, &l->information, error));
    /* Without priors, a sample would switch off inputs that all the rows can still use. */
    bool is_last = size == h->problem->sites.all.rows;
    l->objective =
        (bf_objective){.count = h->count,
                       .priors = h->priors,
                       .ignores_priors = is_last && bf_option_is(definition, "hyper", "ml"),
                       .tolerance = ROUGH,
                       .value = level_value,
                       .derivatives = level_derivatives,
                       .context = l};
    return BF_OK;
}

static int best_first(const void *first, const void *second) {
    const bf_optimum *a = first;
    const bf_optimum *b = second;
    if (a->score != b->score) {
        return a->score > b->score ? -1 : 1;
    }
    return (a->theta > b->theta) - (a->theta < b->theta);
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
    return h->count > h->kernel_count && open_sds == h->problem->kernel->summands;
}

/* Scores a start. Where its overall size is free, the best size follows from the same factor. */
static bf_status screen(level *l, bf_optimum *candidate, bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    BF_TRY(bf_objective_score(&l->objective, candidate->theta, &candidate->score, error));
    bf_scatter_terms scatter = bf_sites_scatter_terms(&l->problem.sites, l->problem.noise);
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

typedef struct {
    bf_optimum *items;
    size_t count;
} candidates;

static bool is_series(const bf_hyperparameters *h) {
    bool found = h->problem->sites.inputs.columns == 1;
    for (size_t p = 0; p < h->problem->kernel->parameter_count; p++) {
        found |= h->problem->kernel->parameters[p].kind == BF_PARAMETER_PERIOD;
    }
    return found;
}

/* Sums, cycles and few inputs give the evidence several modes; small samples cost nothing. */
static size_t climbs_for(const level *l) {
    const bf_hyperparameters *h = l->hyperparameters;
    if (h->problem->kernel->summands > 1) {
        return 4;
    }
    return is_series(h) || l->exact.factor.rows < 100 ? 3 : 1;
}

/* Drops those that are far behind, or that reached the same mode as a better one. */
static void keep_rivals(candidates *c, size_t count) {
    size_t kept = 1;
    for (size_t i = 1; i < c->count && c->items[i].score > c->items[0].score - CLOSE; i++) {
        double distance = 0;
        for (size_t k = 0; k < count; k++) {
            distance = fmax(distance, fabs(c->items[i].theta[k] - c->items[kept - 1].theta[k]));
        }
        if (distance > 0.5) {
            c->items[kept++] = c->items[i];
        }
    }
    c->count = kept;
}

static bf_status climb_level(level *l, bool is_first, candidates *c, bf_error *error) {
    size_t size = l->exact.factor.rows;
    bool is_last = size == l->hyperparameters->problem->sites.all.rows;
    for (size_t i = 0; c->count > 1 && i < c->count; i++) {
        BF_TRY(screen(l, &c->items[i], error));
    }
    qsort(c->items, c->count, sizeof *c->items, best_first);
    c->count = bf_min(c->count, is_first ? climbs_for(l) : 1);
    for (size_t i = 0; (c->count > 1 || !is_last) && i < c->count; i++) {
        BF_TRY(bf_maximise(&l->objective, &c->items[i], error));
    }
    qsort(c->items, c->count, sizeof *c->items, best_first);
    keep_rivals(c, l->objective.count);
    if (!is_last) {
        return BF_OK;
    }
    l->objective.tolerance = size < 200 ? FINEST : l->objective.ignores_priors ? FINE / 50 : FINE;
    return bf_maximise(&l->objective, &c->items[0], error);
}

static size_t first_size(const bf_hyperparameters *h) {
    size_t total = h->problem->sites.all.rows;
    size_t size = bf_max(is_series(h) ? FIRST_SERIES_SAMPLE : FIRST_SAMPLE, 10 * h->count);
    return 2 * total < 3 * size ? total : size;
}

/* Sizes grow by equal factors of at most about GROWTH. */
static size_t next_size(size_t size, size_t total) {
    double ratio = (double)total / (double)size;
    double steps = ceil(log(ratio) / log(GROWTH) - 0.3);
    return steps <= 1 ? total : (size_t)((double)size * pow(ratio, 1 / steps));
}

static bf_status search(bf_hyperparameters *h, const bf_estimation *estimation, bf_arena *scratch,
                        bf_optimum *best, bf_error *error) {
    bf_matrix starts;
    BF_TRY(bf_hyperparameter_starts(h, scratch, &starts, error));
    candidates c = {.count = starts.columns};
    BF_TRY(BF_NEW(scratch, c.items, c.count, error));
    for (size_t i = 0; i < c.count; i++) {
        c.items[i].theta = bf_at(starts, 0, i);
    }
    size_t total = h->problem->sites.all.rows;
    for (size_t size = first_size(h), done = 0; done < total; size = next_size(size, total)) {
        bf_arena arena = {0};
        level l = {.estimation = estimation, .hyperparameters = h};
        bf_status status = open_level(&l, size, &arena, error);
        if (status == BF_OK) {
            status = climb_level(&l, done == 0, &c, error);
        }
        bf_arena_free(&arena);
        BF_TRY(status);
        done = size;
    }
    *best = c.items[0];
    return BF_OK;
}

/* The search's jitter stays only where the noise is small enough for it to have mattered. */
static bf_status settle_jitter(bf_hyperparameters *h, bf_gp_problem *problem, bf_arena *scratch,
                               bf_error *error) {
    size_t size = problem->sites.all.rows;
    double *variances = NULL;
    BF_TRY(BF_NEW(scratch, variances, size, error));
    h->evaluator.values = problem->values;
    bf_kernel_diagonal(&h->evaluator, problem->sites.inputs, variances);
    bf_gp_problem jittered = *problem;
    jittered.jitter = search_jitter(size);
    for (size_t i = 0; i < size; i++) {
        if (bf_site_noise(&jittered, i, variances[i]) >
            1.01 * bf_site_noise(problem, i, variances[i])) {
            problem->jitter = jittered.jitter;
            break;
        }
    }
    return BF_OK;
}

static bf_status estimate(bf_gp_problem *problem, bf_estimation *estimation, bf_arena *scratch,
                          bf_error *error) {
    bf_hyperparameters h;
    bf_optimum best = {.converged = true};
    BF_TRY(bf_hyperparameters_new(problem, estimation->learns_noise, estimation->extents, scratch,
                                  &h, error));
    if (h.count > 0) {
        BF_TRY(search(&h, estimation, scratch, &best, error));
    }
    bf_hyperparameters_apply(&h, best.theta, problem->values);
    if (h.count > h.kernel_count) {
        problem->noise = exp(best.theta[h.kernel_count]);
    }
    estimation->log_occam_factor = best.log_occam_factor;
    estimation->converged = best.converged;
    return h.count > 0 ? settle_jitter(&h, problem, scratch, error) : BF_OK;
}

bf_status bf_estimate_hyperparameters(bf_gp_problem *problem, bf_estimation *estimation,
                                      bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = estimate(problem, estimation, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
