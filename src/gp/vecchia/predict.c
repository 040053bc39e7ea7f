/* Each point is conditioned exactly on its nearest sites, so no prediction depends on another. */
#include "gp/vecchia/vecchia.h"

#include "base/threads.h"
#include "gp/gp.h"
#include "gp/regression.h"

#include <math.h>

/* Of a site on the trend. One that alone fixes a weight, as a level's only row does, has nearly 1,
 * and the approximation is too coarse for the small remainder that its error is divided by. */
static const double MOST_LEVERAGE = 0.9;

bf_status bf_local_new(const bf_gp *gp, const bf_tree *tree, size_t neighbors, bf_arena *arena,
                       bf_local *local, bf_error *error) {
    local->gp = gp;
    local->dual = gp->dual;
    local->neighbors = bf_min(neighbors, tree->count);
    BF_TRY(bf_search_new(tree, local->neighbors, arena, &local->search, error));
    local->search.rings = bf_vecchia_choices_of(gp)->rings;
    BF_TRY(bf_matrix_new(BF_PAD, gp->dual.columns, arena, &local->shifts, error));
    BF_TRY(bf_sets_new(&gp->problem, local->neighbors, gp->dual.columns + BF_LANE_BLOCK, arena,
                       &local->sets, error));
    bf_sets_begin(&local->sets, local->neighbors);
    return BF_OK;
}

static void put_neighbors(bf_local *local, size_t lane) {
    bf_sets_put_sites(&local->sets, lane, local->search.found, local->search.count, 0, local->dual);
}

/* L^-1 times the kernel's values against each point, after the sides of the remainders. */
static double *whitened_cross(const bf_local *local) {
    return bf_at(local->sets.sides, 0, local->dual.columns);
}

/* Whitens that side, and returns K^-1 times it. This spares whitening the many sides of a wide
 * trend. */
static const double *solve_cross_alone(bf_sets *sets, size_t side) {
    bf_sets_solve(sets, side, 1);
    bf_matrix_copy(bf_columns(sets->sides, side, 1),
                   bf_matrix_of(sets->weights, sets->sides.rows, 1));
    bf_simd()->lane_solve_back(sets->size, sets->factor.data, sets->factor.stride, sets->weights);
    return sets->weights;
}

/* There are BF_PAD points, each with its neighbours in its lane. */
static void condition_lanes(bf_local *local, bf_evaluator *view, bf_matrix points) {
    const bf_simd_loops *simd = bf_simd();
    bf_sets *sets = &local->sets;
    double *cross = whitened_cross(local);
    for (size_t top = 0; top < sets->size; top += BF_SET_TILE_ROWS) {
        bf_matrix some = bf_sets_part(sets, top, bf_min(BF_SET_TILE_ROWS, sets->size - top));
        bf_matrix_copy(bf_kernel_lanes(view, some, points),
                       bf_matrix_of(cross + top * BF_PAD, some.rows, 1));
    }
    bf_sets_factor(sets, fmax(sets->problem->jitter, bf_safe_jitter(sets->size)));
    const double *weights = cross;
    if (local->gp->problem.has_broad_part) {
        weights = solve_cross_alone(sets, local->shifts.columns);
    } else {
        bf_sets_solve(sets, 0, local->shifts.columns + 1);
    }
    for (size_t k = 0; k < local->shifts.columns; k++) {
        simd->lane_dot(sets->size, weights, bf_at(sets->sides, 0, k), bf_at(local->shifts, 0, k));
    }
    simd->lane_dot(sets->size, cross, cross, local->explained);
}

/* Points that wait for their lanes to fill. */
typedef struct {
    bf_local local;
    bf_matrix points;
    size_t indices[BF_PAD];
    size_t count;
} queue;

enum {
    AMONG_SITES,
    IN_GAP,
    QUEUES
};

static bool widens_in_gaps(const bf_gp *gp) {
    return bf_vecchia_choices_of(gp)->gap_neighbors >
           bf_vecchia_choices_of(gp)->prediction_neighbors;
}

bf_status bf_vecchia_prepare(bf_query *query, bf_arena *arena, bf_error *error) {
    if (query->work != NULL) {
        return BF_OK;
    }
    const bf_gp *gp = query->gp;
    size_t neighbors[QUEUES] = {bf_vecchia_choices_of(gp)->prediction_neighbors,
                                bf_vecchia_choices_of(gp)->gap_neighbors};
    size_t last = widens_in_gaps(gp) ? IN_GAP : AMONG_SITES;
    queue *queues = NULL;
    BF_TRY(bf_gp_state(gp, &query->state, error));
    BF_TRY(BF_NEW(arena, queues, QUEUES, error));
    for (size_t k = 0; k <= last; k++) {
        BF_TRY(bf_local_new(gp, query->state, neighbors[k], arena, &queues[k].local, error));
        BF_TRY(bf_matrix_new(BF_PAD, gp->problem.sites.inputs.columns, arena, &queues[k].points,
                             error));
    }
    query->work = queues;
    return query->keeps_vectors
               ? bf_query_size_vectors(query, queues[last].local.sets.size, false, arena, error)
               : BF_OK;
}

static void report_lane(bf_query *query, const bf_local *local, size_t lane, size_t i) {
    size_t rank = local->shifts.columns - 1;
    query->mean[i] += *bf_at(local->shifts, lane, rank);
    if (!query->wants_spread) {
        return;
    }
    query->explained[i] = local->explained[lane];
    for (size_t k = 0; k < rank; k++) {
        *bf_at(query->loadings, k, i) += *bf_at(local->shifts, lane, k);
    }
    for (size_t k = 0; k < query->left.rows; k++) {
        *bf_at(query->left, k, i) =
            k < local->sets.size ? whitened_cross(local)[k * BF_PAD + lane] : 0;
    }
}

static void flush(bf_query *query, queue *q) {
    if (q->count == 0) {
        return;
    }
    bf_pad_points(bf_rows_of(q->points, 0, q->count));
    for (size_t lane = q->count; lane < BF_PAD; lane++) {
        put_neighbors(&q->local, lane);
    }
    condition_lanes(&q->local, query->evaluator, q->points);
    for (size_t lane = 0; lane < q->count; lane++) {
        report_lane(query, &q->local, lane, q->indices[lane]);
    }
    q->count = 0;
}

static void search_at(bf_search *search, bf_matrix points, size_t i) {
    bf_metric_place(search->tree->metric, points, i, search->point);
    bf_search_run(search);
}

/* Seen from within a gap, the nearest sites are all about as far. */
static bool is_in_gap(const bf_search *search) {
    return search->nearest > 0.5 * search->reach;
}

static void take_dual(bf_local *local, const bf_query *query) {
    bf_matrix dual = query->gp->dual;
    local->dual = query->wants_spread ? dual : bf_columns(dual, dual.columns - 1, 1);
    local->shifts.columns = local->dual.columns;
}

void bf_vecchia_predict(bf_query *query, bf_matrix points) {
    queue *queues = query->work;
    take_dual(&queues[AMONG_SITES].local, query);
    take_dual(&queues[IN_GAP].local, query);
    for (size_t i = 0; i < points.rows; i++) {
        queue *q = &queues[AMONG_SITES];
        search_at(&q->local.search, points, i);
        if (widens_in_gaps(query->gp) && is_in_gap(&q->local.search)) {
            q = &queues[IN_GAP];
            search_at(&q->local.search, points, i);
        }
        put_neighbors(&q->local, q->count);
        bf_matrix_copy(bf_rows_of(points, i, 1), bf_rows_of(q->points, q->count, 1));
        q->indices[q->count++] = i;
        if (q->count == BF_PAD) {
            flush(query, q);
        }
    }
    flush(query, &queues[AMONG_SITES]);
    flush(query, &queues[IN_GAP]);
}

typedef struct {
    bf_local local;
    bf_search hole;
    bf_matrix points;
    double *dual;
} examiner;

static size_t site_of(const bf_held_out_sites *job, size_t k) {
    return job->sites != NULL ? job->sites[k] : k;
}

static void gather_lane(examiner *e, const bf_held_out_sites *job, size_t site, size_t lane) {
    bf_search *search = &e->local.search;
    bf_matrix inputs = e->local.gp->problem.sites.inputs;
    bf_matrix_copy(bf_rows_of(inputs, site, 1), bf_rows_of(e->points, lane, 1));
    bf_metric_place(search->tree->metric, inputs, site, search->point);
    if (job->hole > 0) {
        e->hole.point = search->point;
        bf_search_run(&e->hole);
        search->hole = e->hole.reach;
    }
    search->skipped = (uint32_t)site;
    bf_search_run(search);
    put_neighbors(&e->local, lane);
}

static void examine(examiner *e, const bf_held_out_sites *job, size_t first) {
    bf_local *local = &e->local;
    const bf_gp *gp = local->gp;
    double priors[BF_PAD];
    for (size_t lane = 0; lane < BF_PAD; lane++) {
        gather_lane(e, job, site_of(job, bf_min(first + lane, job->count - 1)), lane);
    }
    condition_lanes(local, &local->sets.evaluator, e->points);
    bf_kernel_diagonal(&local->sets.evaluator, e->points, priors);
    for (size_t lane = 0, k = first; lane < BF_PAD && k < job->count; lane++, k++) {
        double noise = bf_site_noise(&gp->problem, site_of(job, k), priors[lane]);
        double latent = fmax(priors[lane] - local->explained[lane], BF_LEAST_PIVOT * priors[lane]);
        for (size_t j = 0; j < gp->dual.columns; j++) {
            e->dual[j] = (*bf_at(gp->dual, site_of(job, k), j) - *bf_at(local->shifts, lane, j)) /
                         (latent + noise);
        }
        double by_trend = bf_simd()->dot(gp->dual.columns - 1, e->dual, e->dual);
        double precision = 1 / (latent + noise);
        precision = fmax(precision, by_trend + (1 - MOST_LEVERAGE) * precision);
        bf_leave_site_out(precision, e->dual, 1, gp->dual.columns, &job->errors[k],
                          &job->variances[k]);
        job->variances[k] += (gp->variance_factor - 1) * latent;
    }
}

static bf_status examine_all(const bf_gp *gp, const bf_tree *tree, size_t neighbors,
                             const bf_held_out_sites *job, bf_arena *scratch, bf_error *error) {
    int threads = bf_threads_for(50 * (double)job->count * pow((double)neighbors, 2));
    examiner *examiners = NULL;
    BF_TRY(BF_NEW(scratch, examiners, (size_t)threads, error));
    for (examiner *e = examiners; e < examiners + threads; e++) {
        BF_TRY(bf_local_new(gp, tree, neighbors, scratch, &e->local, error));
        BF_TRY(bf_search_new(tree, job->hole, scratch, &e->hole, error));
        BF_TRY(bf_matrix_new(BF_PAD, gp->problem.sites.inputs.columns, scratch, &e->points, error));
        BF_TRY(BF_NEW(scratch, e->dual, gp->dual.columns + BF_PAD, error));
    }
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads)
    for (size_t first = 0; first < job->count; first += BF_PAD) {
        examine(&examiners[bf_thread_index()], job, first);
    }
    return BF_OK;
}

bf_status bf_vecchia_predict_left_out(const bf_gp *gp, const bf_tree *tree, size_t neighbors,
                                      const bf_held_out_sites *job, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = examine_all(gp, tree, neighbors, job, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
