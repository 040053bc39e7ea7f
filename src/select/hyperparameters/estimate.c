/* An evaluation is costly, so nearly all of the search happens on a subsample. There the starts are
 * screened by their evidence, and the best few are climbed. Larger samples then refine the winner,
 * which leaves a handful of Newton steps for all the rows. An approximate solver takes over from
 * the exact one after the first samples, and plans anew while the values move. */
#include "select/hyperparameters/estimate.h"

#include "select/hyperparameters/average.h"
#include "select/hyperparameters/starts.h"
#include "select/hyperparameters/varying_noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The size of the first sample. A series hides its short scales and cycles from a thin one. */
enum {
    FIRST_SAMPLE = 250,
    FIRST_SERIES_SAMPLE = 700,
    GROWTH = 3,
    LINEAR_GROWTH = 8, /* under a solver whose cost is linear */
    ROUGH_PLANS = 3,
    FULL_PLANS = 2,
    MOST_VECCHIA_SITES = 1 << 18,
    MOST_SPARSE_SITES = 1 << 15,
    ROUGH_SPARSE_SITES = 4096,
    /* --hyper auto averages up to so many sites, or up to twice that where there are few for each
     * hyperparameter. */
    FEW_SITES = 50,
    SITES_PER_HYPERPARAMETER = 10
};

/* A gain in log evidence too small to pursue while searching. */
static const double ROUGH = 0.2;

/* A plan holds while no value moves further than this. */
static const double PLAN_REACH = 0.3;

/* The work of one state-space gradient, in sites times parameters times entries of the state. */
static const double FILTER_BUDGET = 6e8;

/* Rivals within this much of the best are tried on the next sample too. */
static const double CLOSE = 5;

/* A noise sd above this share of the target's scale may be hiding structure. */
static const double MUCH_NOISE = 0.3;

static int best_first(const void *first, const void *second) {
    const bf_optimum *a = first;
    const bf_optimum *b = second;
    if (a->score != b->score) {
        return a->score > b->score ? -1 : 1;
    }
    return (a->theta > b->theta) - (a->theta < b->theta);
}

typedef struct {
    bf_optimum *items;
    size_t count;
} candidates;

static bool is_series(const bf_hyperparameters *h) {
    const bf_inputs *inputs = h->problem->kernel->inputs;
    bool found = inputs->count - bf_inputs_count_categories(inputs) == 1;
    for (size_t p = 0; p < h->problem->kernel->parameter_count; p++) {
        found |= h->problem->kernel->parameters[p].kind == BF_PARAMETER_PERIOD;
    }
    return found;
}

/* Sums, cycles and few inputs give the evidence several modes; small samples cost nothing. */
static size_t climbs_for(const bf_level *l) {
    const bf_hyperparameters *h = l->hyperparameters;
    if (l->estimation->start_size > 0) {
        return l->estimation->start_noise > 0 ? 1 : 2;
    }
    if (h->problem->kernel->summands > 1 || bf_node_is_change(h->problem->kernel->root)) {
        return 4;
    }
    return is_series(h) || bf_level_size(l) < 100 ? 3 : 1;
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

/* Makes starts and ranks them, keeping the best of those that differ only in their noise. */
static bf_status screen_starts(bf_level *l, bf_starts_kind kind, bf_arena *arena, candidates *c,
                               bf_error *error) {
    bf_starts starts;
    double noise = kind == BF_STARTS_USUAL ? l->estimation->start_noise : 0;
    BF_TRY(
        bf_make_starts(l->hyperparameters, kind, bf_level_size(l), noise, arena, &starts, error));
    c->count = starts.thetas.columns / starts.variants;
    BF_TRY(BF_NEW(arena, c->items, c->count, error));
    for (size_t i = 0; i < starts.thetas.columns; i++) {
        bf_optimum start = {.theta = bf_at(starts.thetas, 0, i)};
        bf_optimum *kept = &c->items[i / starts.variants];
        BF_TRY(starts.thetas.columns > 1 ? bf_level_screen(l, &start, error) : BF_OK);
        *kept = kept->theta == NULL || start.score > kept->score ? start : *kept;
    }
    qsort(c->items, c->count, sizeof *c->items, best_first);
    return BF_OK;
}

/* Of the rivals from a smaller sample, only the best on this one goes on. */
static bf_status screen_rivals(bf_level *l, candidates *c, bf_error *error) {
    for (size_t i = 0; c->count > 1 && i < c->count; i++) {
        BF_TRY(bf_level_screen(l, &c->items[i], error));
    }
    qsort(c->items, c->count, sizeof *c->items, best_first);
    c->count = 1;
    return BF_OK;
}

/* Fine structure looks like noise from a long length, and from a thin sample. */
static bf_status challenge(bf_level *l, bf_starts_kind kind, bf_arena *arena, bf_optimum *best,
                           bf_error *error) {
    const bf_hyperparameters *h = l->hyperparameters;
    if (h->count == h->kernel_count ||
        exp(best->theta[h->kernel_count]) < MUCH_NOISE * h->problem->target_scale) {
        return BF_OK;
    }
    candidates others;
    BF_TRY(screen_starts(l, kind, arena, &others, error));
    if (others.count > 0 && others.items[0].score > best->score - 2 * CLOSE) {
        BF_TRY(bf_level_climb(l, arena, &others.items[0], error));
        *best = others.items[0].score > best->score + ROUGH ? others.items[0] : *best;
    }
    return BF_OK;
}

static bf_status climb_level(bf_level *l, bool may_challenge, bf_arena *arena, candidates *c,
                             bf_error *error) {
    bool is_first = c->count == 0;
    bool is_last = bf_level_size(l) == l->hyperparameters->problem->sites.all.rows;
    BF_TRY(is_first ? screen_starts(l, BF_STARTS_USUAL, arena, c, error)
                    : screen_rivals(l, c, error));
    c->count = bf_min(c->count, climbs_for(l));
    l->objective.tolerance = ROUGH;
    for (size_t i = 0; (c->count > 1 || !is_last) && i < c->count; i++) {
        BF_TRY(bf_maximise(&l->objective, &c->items[i], error));
    }
    qsort(c->items, c->count, sizeof *c->items, best_first);
    keep_rivals(c, l->objective.count);
    if (is_last) {
        l->objective.tolerance =
            l->estimation->is_trial || l->is_rough ? ROUGH : bf_level_tolerance(l);
        BF_TRY(bf_level_climb(l, arena, &c->items[0], error));
    }
    if (!may_challenge) {
        return BF_OK;
    }
    if (l->estimation->start_size == 0) {
        return challenge(l, is_first ? BF_STARTS_ONE_SHORT : BF_STARTS_ALL_SHORT, arena,
                         &c->items[0], error);
    }
    /* A kernel that was chosen on a sample has yet to see the finer structure. */
    bool has_more_rows = bf_level_size(l) > l->estimation->start_size;
    l->hyperparameters->forgets_starts = true;
    return has_more_rows ? challenge(l, BF_STARTS_ALL_SHORT, arena, &c->items[0], error) : BF_OK;
}

static size_t first_size(const bf_hyperparameters *h) {
    size_t total = h->problem->sites.all.rows;
    size_t size = bf_max(is_series(h) ? FIRST_SERIES_SAMPLE : FIRST_SAMPLE, 10 * h->count);
    return 2 * total < 3 * size ? total : size;
}

/* Sizes grow by equal factors of at most about the growth. */
static size_t next_size(const bf_hyperparameters *h, size_t size, size_t total) {
    double growth = bf_solver_is_sequential(h->problem->solver) ? LINEAR_GROWTH : GROWTH;
    double ratio = (double)total / (double)size;
    double steps = ceil(log(ratio) / log(growth) - 0.3);
    return steps <= 1 ? total : (size_t)((double)size * pow(ratio, 1 / steps));
}

typedef struct {
    bf_hyperparameters *h;
    bf_estimation *estimation;
    candidates c;
    bf_arena *scratch;
    bf_error *error;
} searcher;

/* The level has its theta and roughness, if it needs them. */
static bf_status visit_level(searcher *s, bf_level l, size_t size, bool may_challenge) {
    bf_arena arena = {0};
    l.estimation = s->estimation;
    l.hyperparameters = s->h;
    bf_status status = bf_level_open(&l, size, &arena, s->error);
    if (status == BF_OK) {
        status = climb_level(&l, may_challenge, s->scratch, &s->c, s->error);
    }
    s->estimation->sites = l.evidence.count;
    bf_arena_free(&arena);
    return status;
}

static bf_status grow_samples(searcher *s, size_t last) {
    size_t start = s->estimation->start_size;
    size_t size = start > 0 ? next_size(s->h, start, last) : bf_min(last, first_size(s->h));
    for (; size < last; size = next_size(s->h, size, last)) {
        BF_TRY(visit_level(s, (bf_level){0}, size, true));
    }
    return visit_level(s, (bf_level){0}, last, true);
}

static bf_status follow_plans(searcher *s, double *theta, bool is_rough) {
    const bf_gp_problem *problem = s->h->problem;
    size_t size = problem->sites.all.rows;
    if (is_rough && problem->solver->streaming != NULL && !s->estimation->is_trial) {
        size = bf_min(size, ROUGH_SPARSE_SITES);
    }
    double moved = INFINITY;
    for (int round = 0; round < (is_rough ? ROUGH_PLANS : FULL_PLANS) && moved > PLAN_REACH;
         round++) {
        BF_TRY(visit_level(s, (bf_level){.theta = theta, .is_rough = is_rough}, size,
                           is_rough && round == 0));
        moved = 0;
        for (size_t k = 0; k < s->h->count; k++) {
            moved = fmax(moved, fabs(s->c.items[0].theta[k] - theta[k]));
            theta[k] = s->c.items[0].theta[k];
        }
    }
    return BF_OK;
}

static bf_status search_with_plans(searcher *s) {
    size_t total = s->h->problem->sites.all.rows;
    bf_starts starts;
    double *theta = NULL;
    if (s->estimation->start_size == 0) {
        BF_TRY(grow_samples(s, bf_min(total, BF_SMALL_SAMPLE)));
        BF_TRY(BF_COPY(s->scratch, theta, s->c.items[0].theta, s->h->count, s->error));
    } else {
        BF_TRY(bf_make_starts(s->h, BF_STARTS_USUAL, total, s->estimation->start_noise, s->scratch,
                              &starts, s->error));
        theta = starts.thetas.data;
    }
    if (s->estimation->start_size < total || s->estimation->is_trial) {
        BF_TRY(follow_plans(s, theta, true));
    }
    return s->estimation->is_trial ? BF_OK : follow_plans(s, theta, false);
}

static bf_status search(bf_hyperparameters *h, bf_estimation *estimation, bf_arena *scratch,
                        bf_optimum *best, bf_error *error) {
    searcher s = {.h = h, .estimation = estimation, .scratch = scratch, .error = error};
    const bf_gp_problem *problem = h->problem;
    bool needs_plans = problem->solver->plan != NULL && problem->plan == NULL;
    BF_TRY(needs_plans ? search_with_plans(&s) : grow_samples(&s, problem->sites.all.rows));
    BF_TRY(BF_REQUIRE(s.c.items != NULL, error));
    *best = s.c.items[0];
    return BF_OK;
}

/* The search's jitter stays only where the noise is small enough for it to have mattered. */
static void settle_jitter(bf_hyperparameters *h, bf_gp_problem *problem, double *variances) {
    size_t size = problem->sites.all.rows;
    h->evaluator.values = problem->values;
    bf_kernel_diagonal(&h->evaluator, problem->sites.inputs, variances);
    bf_gp_problem jittered = *problem;
    jittered.jitter = bf_search_jitter(problem);
    for (size_t i = 0; i < size; i++) {
        if (bf_site_noise(&jittered, i, variances[i]) >
            1.01 * bf_site_noise(problem, i, variances[i])) {
            problem->jitter = jittered.jitter;
            break;
        }
    }
}

static bf_status settle_jitters(bf_hyperparameters *h, bf_gp_problem *problem, bf_matrix nodes,
                                bf_arena *scratch, bf_error *error) {
    double *variances = NULL;
    BF_TRY(BF_NEW(scratch, variances, problem->sites.all.rows, error));
    settle_jitter(h, problem, variances);
    for (size_t k = 0; k < nodes.columns; k++) {
        bf_gp_problem own = *problem;
        bf_problem_use_node(&own, bf_at(nodes, 0, k));
        settle_jitter(h, &own, variances);
        *bf_at(nodes, BF_NODE_JITTER, k) = own.jitter;
    }
    return BF_OK;
}

static bool is_averaged(const bf_hyperparameters *h, const bf_options *definition) {
    size_t most =
        bf_min(2 * (size_t)FEW_SITES, bf_max(FEW_SITES, SITES_PER_HYPERPARAMETER * h->count));
    return bf_option_is(definition, "hyper", "average") ||
           (bf_option_is(definition, "hyper", "auto") && h->problem->solver->is_exact &&
            h->problem->sites.all.rows <= most);
}

static bf_status find_uncertainty(bf_hyperparameters *h, bf_estimation *estimation,
                                  const bf_optimum *best, bf_arena *arena, bf_arena *scratch,
                                  bf_error *error) {
    BF_TRY(bf_spread_hyperparameters(h, best, arena, &estimation->uncertainty, error));
    if (best->root.rows == 0 || !is_averaged(h, estimation->definition)) {
        return BF_OK;
    }
    bf_level l = {.estimation = estimation, .hyperparameters = h};
    estimation->watch->stage = "averaging over hyperparameters";
    BF_TRY(bf_level_open(&l, h->problem->sites.all.rows, scratch, error));
    return bf_average_hyperparameters(&l, best, arena, scratch, &estimation->uncertainty, error);
}

static bf_status estimate(bf_gp_problem *problem, bf_estimation *estimation, bf_arena *arena,
                          bf_arena *scratch, bf_error *error) {
    bf_hyperparameters h;
    bf_optimum best = {.converged = true};
    BF_TRY(bf_hyperparameters_new(problem, estimation->learns_noise, estimation->extents, scratch,
                                  &h, error));
    BF_TRY(h.count > 0 ? search(&h, estimation, scratch, &best, error) : BF_OK);
    if (!estimation->is_trial && bf_option_is(estimation->definition, "noise", "varying")) {
        BF_TRY(bf_estimate_varying_noise(problem, estimation, &h, arena, scratch, &best, error));
    }
    BF_TRY(estimation->is_trial ? BF_OK
                                : find_uncertainty(&h, estimation, &best, arena, scratch, error));
    bf_hyperparameters_set(&h, best.theta, problem);
    estimation->log_evidence = best.log_evidence;
    estimation->count = h.count;
    estimation->log_occam_factor = best.log_occam_factor;
    estimation->converged = best.converged;
    return h.count > 0 ? settle_jitters(&h, problem, estimation->uncertainty.nodes, scratch, error)
                       : BF_OK;
}

size_t bf_estimation_size(const bf_gp_problem *problem) {
    double most = problem->solver->is_local            ? MOST_VECCHIA_SITES
                  : problem->solver->streaming != NULL ? MOST_SPARSE_SITES
                                                       : INFINITY;
    if (bf_solver_is_sequential(problem->solver)) {
        double states = problem->solver->state_size(problem->kernel, NULL) + BF_PAD;
        most = FILTER_BUDGET / (states * states * (double)(problem->kernel->parameter_count + 1));
    }
    return (size_t)fmin((double)problem->sites.all.rows, fmax(most, BF_SMALL_SAMPLE));
}

/* An exact solver uses all the sites if the user names the estimate. */
static bf_status estimate_on_sample(bf_gp_problem *problem, bf_estimation *estimation,
                                    bf_arena *arena, bf_arena *scratch, bf_error *error) {
    size_t size = bf_estimation_size(problem);
    bool is_named = !bf_option_is(estimation->definition, "hyper", "auto");
    if (size == problem->sites.all.rows || estimation->is_trial ||
        (is_named && problem->solver->is_exact)) {
        return estimate(problem, estimation, arena, scratch, error);
    }
    bf_gp_problem sample;
    BF_TRY(bf_problem_sample(problem, size, estimation->definition, scratch, &sample, error));
    BF_TRY(estimate(&sample, estimation, arena, scratch, error));
    sample.sites = problem->sites;
    *problem = sample;
    return BF_OK;
}

bf_status bf_estimate_hyperparameters(bf_gp_problem *problem, bf_estimation *estimation,
                                      bf_arena *arena, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = estimate_on_sample(problem, estimation, arena, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
