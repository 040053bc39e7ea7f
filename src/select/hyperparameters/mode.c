/* An evaluation is costly, so nearly all of the work is done on a subsample. There the starts are
 * screened by their evidence, and the best few are climbed. Larger samples then refine the winner,
 * which leaves a handful of Newton steps for all the rows. An approximate solver takes over from
 * the dense one after the first samples, and plans anew while the values move. */
#include "select/hyperparameters/mode.h"

#include "select/hyperparameters/starts.h"

#include <math.h>
#include <stdlib.h>

static int best_first(const void *first, const void *second) {
    const bf_optimum *a = first;
    const bf_optimum *b = second;
    if (a->score != b->score) {
        return a->score > b->score ? -1 : 1;
    }
    return (a->theta > b->theta) - (a->theta < b->theta);
}

/* Starts, or the modes that they were climbed to; best first. */
typedef struct {
    bf_optimum *items;
    size_t count;
    bool is_final; /* the time is up, and the best has its curvature */
} optima;

static bool has_rival_modes(const bf_hyperparameters *h) {
    const bf_inputs *inputs = h->problem->kernel->inputs;
    bool found = bf_inputs_count_numbers(inputs) == 1;
    for (size_t p = 0; p < h->problem->kernel->parameter_count; p++) {
        found |= h->problem->kernel->parameters[p].kind == BF_PARAMETER_PERIOD;
    }
    return found;
}

/* Returns how many of the best starts to climb. */
static size_t climbs_for(const bf_subsample *sample) {
    const bf_hyperparameters *h = sample->hyperparameters;
    if (sample->estimation->spec->is_series) {
        return 1; /* its survey has set the priors near the mode */
    }
    if (sample->estimation->start_size > 0) {
        return sample->estimation->start_noise > 0 ? 1 : BF_CLIMBS_WITH_FRESH_NOISE;
    }
    if (h->problem->kernel->summands > 1 || bf_node_is_change(h->problem->kernel->root)) {
        return BF_CLIMBS_OF_A_SUM;
    }
    return has_rival_modes(h) || bf_subsample_size(sample) < BF_TINY_SAMPLE ? BF_CLIMBS_OF_A_SERIES
                                                                            : 1;
}

/* Drops the optima that are far behind, or that reached the same mode as a better one. */
static void keep_close_modes(optima *found, size_t count) {
    size_t kept = 1;
    for (size_t i = 1;
         i < found->count && found->items[i].score > found->items[0].score - BF_CLOSE_MODE_MARGIN;
         i++) {
        double distance = 0;
        for (size_t k = 0; k < count; k++) {
            distance =
                fmax(distance, fabs(found->items[i].theta[k] - found->items[kept - 1].theta[k]));
        }
        if (distance > BF_SAME_MODE_DISTANCE) {
            found->items[kept++] = found->items[i];
        }
    }
    found->count = kept;
}

/* Makes starts and ranks them, keeping the best of those that differ only in their noise. */
static bf_status screen_starts(bf_subsample *sample, bf_starts_kind kind, bf_arena *arena,
                               optima *found, bf_error *error) {
    bf_starts starts;
    double noise = kind == BF_STARTS_USUAL ? sample->estimation->start_noise : 0;
    BF_TRY(bf_make_starts(sample->hyperparameters, kind, bf_subsample_size(sample), noise, arena,
                          &starts, error));
    found->count = starts.thetas.columns / starts.variants;
    BF_TRY(BF_NEW(arena, found->items, found->count, error));
    for (size_t i = 0; i < starts.thetas.columns; i++) {
        bf_optimum start = {.theta = bf_at(starts.thetas, 0, i)};
        bf_optimum *kept = &found->items[i / starts.variants];
        if (starts.thetas.columns > 1) {
            BF_TRY(bf_subsample_screen(sample, &start, error));
        }
        *kept = kept->theta == NULL || start.score > kept->score ? start : *kept;
    }
    qsort(found->items, found->count, sizeof *found->items, best_first);
    return BF_OK;
}

/* Ranks the modes from a smaller sample on this one, and keeps the best. */
static bf_status keep_best_mode(bf_subsample *sample, optima *found, bf_error *error) {
    for (size_t i = 0; found->count > 1 && i < found->count; i++) {
        BF_TRY(bf_subsample_screen(sample, &found->items[i], error));
    }
    qsort(found->items, found->count, sizeof *found->items, best_first);
    found->count = 1;
    return BF_OK;
}

/* Tries short lengths if the fit has much noise, since that is how fine structure looks from a long
 * length, and from a thin sample. */
static bf_status try_short_lengths(bf_subsample *sample, bf_starts_kind kind, bf_arena *arena,
                                   bf_optimum *best, bf_error *error) {
    const bf_hyperparameters *h = sample->hyperparameters;
    bool has_much_noise = bf_noise_is_free(h) ? exp(best->theta[h->kernel_count]) >=
                                                    BF_MUCH_NOISE * h->problem->target_scale
                                              : bf_sites_stand_in(&h->problem->sites);
    if (!has_much_noise) {
        return BF_OK;
    }
    optima others = {0};
    BF_TRY(screen_starts(sample, kind, arena, &others, error));
    if (others.count > 0 && others.items[0].score > best->score - BF_RETRY_MARGIN) {
        BF_TRY(bf_subsample_climb(sample, arena, &others.items[0], error));
        *best = others.items[0].score > best->score + BF_ROUGH_GAIN ? others.items[0] : *best;
    }
    return BF_OK;
}

static double last_tolerance(const bf_subsample *sample) {
    bool is_rough = sample->estimation->is_candidate || sample->is_rough;
    if (bf_has_thin_evidence(sample->hyperparameters->problem)) {
        bf_thin_margins margins = bf_thin_margins_of(sample->hyperparameters->problem);
        return sample->evidence.count * (is_rough ? margins.rough_gain : margins.final_gain);
    }
    return is_rough ? BF_ROUGH_GAIN : bf_final_tolerance(sample);
}

static bf_status climb_sample(bf_subsample *sample, bool may_try_short, bf_arena *arena,
                              optima *found, bf_error *error) {
    bool is_first = found->count == 0;
    bool is_last = bf_subsample_size(sample) == sample->hyperparameters->problem->sites.all.rows;
    if (is_first) {
        BF_TRY(screen_starts(sample, BF_STARTS_USUAL, arena, found, error));
    } else {
        BF_TRY(keep_best_mode(sample, found, error));
    }
    found->count = bf_min(found->count, climbs_for(sample));
    sample->objective.tolerance = BF_ROUGH_GAIN;
    for (size_t i = 0; (found->count > 1 || !is_last) && i < found->count; i++) {
        BF_TRY(bf_maximise(&sample->objective, &found->items[i], error));
    }
    qsort(found->items, found->count, sizeof *found->items, best_first);
    keep_close_modes(found, sample->objective.count);
    found->is_final = bf_monitor_is_late(sample->estimation->monitor);
    if (is_last || found->is_final) {
        sample->objective.tolerance = last_tolerance(sample);
        BF_TRY(bf_subsample_climb(sample, arena, &found->items[0], error));
    }
    if (!may_try_short || bf_monitor_is_late(sample->estimation->monitor)) {
        return BF_OK;
    }
    if (sample->estimation->start_size == 0) {
        return try_short_lengths(sample, is_first ? BF_STARTS_ONE_SHORT : BF_STARTS_ALL_SHORT,
                                 arena, &found->items[0], error);
    }
    /* A kernel that was chosen on a sample has yet to see the finer structure. */
    bool has_more_rows = bf_subsample_size(sample) > sample->estimation->start_size;
    sample->hyperparameters->forgets_starts = true;
    return has_more_rows
               ? try_short_lengths(sample, BF_STARTS_ALL_SHORT, arena, &found->items[0], error)
               : BF_OK;
}

static size_t first_size(const bf_hyperparameters *h) {
    size_t size = has_rival_modes(h) ? BF_SERIES_SAMPLE : BF_FIRST_SAMPLE;
    return bf_size_worth_sampling(h->problem, bf_max(size, BF_SITES_PER_HYPERPARAMETER * h->count));
}

/* Returns the next subsample's size, so that the sizes reach `total` by equal factors. */
static size_t next_size(const bf_hyperparameters *h, size_t size, size_t total) {
    double growth =
        bf_solver_is_sequential(h->problem->solver) ? BF_LINEAR_SAMPLE_GROWTH : BF_SAMPLE_GROWTH;
    double ratio = (double)total / (double)size;
    double steps = ceil(log(ratio) / log(growth) - BF_GROWTH_SLACK);
    return steps <= 1 ? total : (size_t)((double)size * pow(ratio, 1 / steps));
}

typedef struct {
    bf_hyperparameters *h;
    const bf_estimation *estimation;
    optima found;
    double sites; /* that the latest evidence amounts to */
    bf_arena *scratch;
    bf_error *error;
} mode_finder;

/* Improves the optima on one subsample. The request needs only its size and its plan. */
static bf_status visit_sample(mode_finder *s, bf_subsample_request request, bool may_try_short) {
    bf_arena arena = {0};
    bf_subsample sample;
    if (s->found.is_final) {
        return BF_OK;
    }
    request.estimation = s->estimation;
    request.hyperparameters = s->h;
    bf_status status = bf_subsample_open(request, &arena, &sample, s->error);
    if (status == BF_OK) {
        status = climb_sample(&sample, may_try_short, s->scratch, &s->found, s->error);
    }
    s->sites = sample.evidence.count;
    bf_arena_free(&arena);
    return status;
}

static bf_status grow_samples(mode_finder *s, size_t last) {
    size_t start = s->estimation->start_size;
    size_t size = start > 0 ? next_size(s->h, start, last) : bf_min(last, first_size(s->h));
    for (; size < last; size = next_size(s->h, size, last)) {
        BF_TRY(visit_sample(s, (bf_subsample_request){.size = size}, true));
    }
    return visit_sample(s, (bf_subsample_request){.size = last}, true);
}

/* Plans at theta, climbs under that plan, and repeats while theta moves far. */
static bf_status follow_plans(mode_finder *s, double *theta, bool is_rough) {
    const bf_gp_problem *problem = s->h->problem;
    size_t size = problem->sites.all.rows;
    if (is_rough && problem->solver->streaming != NULL && !s->estimation->is_candidate) {
        size = bf_min(size, BF_ROUGH_STREAMING_SITES);
    }
    bf_subsample_request request = {.size = size, .plan_theta = theta, .is_rough = is_rough};
    double moved = INFINITY;
    int most =
        (is_rough ? BF_MOST_ROUGH_PLANS : BF_MOST_FULL_PLANS) - bf_has_thin_evidence(problem);
    for (int plans = 0; plans < most && moved > BF_REPLAN_DISTANCE; plans++) {
        BF_TRY(visit_sample(s, request, is_rough && plans == 0));
        moved = 0;
        for (size_t k = 0; k < s->h->count; k++) {
            moved = fmax(moved, fabs(s->found.items[0].theta[k] - theta[k]));
            theta[k] = s->found.items[0].theta[k];
        }
    }
    return BF_OK;
}

static bf_status climb_with_plans(mode_finder *s) {
    size_t total = s->h->problem->sites.all.rows;
    bf_starts starts;
    double *theta = NULL;
    if (s->estimation->start_size == 0) {
        BF_TRY(grow_samples(s, bf_min(total, BF_SMALL_SAMPLE)));
        BF_TRY(BF_COPY(s->scratch, theta, s->found.items[0].theta, s->h->count, s->error));
    } else {
        BF_TRY(bf_make_starts(s->h, BF_STARTS_USUAL, total, s->estimation->start_noise, s->scratch,
                              &starts, s->error));
        theta = starts.thetas.data;
    }
    if (s->estimation->start_size < total || s->estimation->is_candidate ||
        bf_has_thin_evidence(s->h->problem)) {
        BF_TRY(follow_plans(s, theta, true));
    }
    return s->estimation->is_candidate ? BF_OK : follow_plans(s, theta, false);
}

bf_status bf_find_mode(bf_hyperparameters *h, const bf_estimation *estimation, bf_arena *scratch,
                       bf_optimum *best, double *sites, bf_error *error) {
    mode_finder s = {.h = h, .estimation = estimation, .scratch = scratch, .error = error};
    const bf_gp_problem *problem = h->problem;
    bool needs_plans = problem->solver->plan != NULL && problem->plan == NULL;
    if (needs_plans) {
        BF_TRY(climb_with_plans(&s));
    } else {
        BF_TRY(grow_samples(&s, problem->sites.all.rows));
    }
    BF_TRY(BF_REQUIRE(s.found.items != NULL, error));
    *best = s.found.items[0];
    best->converged &= !s.found.is_final;
    *sites = s.sites;
    return BF_OK;
}
