/* Each point is conditioned exactly on its nearest sites, so no prediction depends on another. */
#include "gp/vecchia/vecchia.h"

#include "base/threads.h"
#include "gp/gp.h"
#include "gp/regression.h"

#include <math.h>
#include <string.h>

/* So many points in gaps are searched for shared cells at a time. */
enum {
    RUN_OF_POINTS = 512
};

/* The most leverage on the trend that a left-out site counts as having. A site that alone fixes a
 * weight, as a level's only row does, has nearly 1. Its error is divided by 1 less the leverage,
 * and the approximation is too coarse for so small a divisor. */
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

/* There are BF_PAD points, each with its neighbours in its lane. Those may be factored already, for
 * other points. */
static void condition_lanes(bf_local *local, bf_evaluator *view, bf_matrix points,
                            bool is_factored) {
    const bf_simd_loops *simd = bf_simd();
    bf_sets *sets = &local->sets;
    double *cross = whitened_cross(local);
    for (size_t top = 0; top < sets->size; top += BF_SET_TILE_ROWS) {
        bf_matrix some = bf_sets_part(sets, top, bf_min(BF_SET_TILE_ROWS, sets->size - top));
        bf_matrix_copy(bf_kernel_lanes(view, some, points),
                       bf_matrix_of(cross + top * BF_PAD, some.rows, 1));
    }
    if (!is_factored) {
        bf_sets_factor(sets, fmax(sets->problem->jitter, bf_safe_jitter(sets->size)));
    }
    const double *weights = cross;
    if (local->gp->problem.has_broad_part) {
        weights = solve_cross_alone(sets, local->shifts.columns);
    } else {
        size_t first = is_factored ? local->shifts.columns : 0;
        bf_sets_solve(sets, first, local->shifts.columns + 1 - first);
    }
    for (size_t k = 0; k < local->shifts.columns; k++) {
        simd->lane_dot(sets->size, weights, bf_at(sets->sides, 0, k), bf_at(local->shifts, 0, k));
    }
    simd->lane_dot(sets->size, cross, cross, local->explained);
}

/* Sets of neighbours that wait for their lanes to fill. Each has a list of points. */
typedef struct {
    bf_local local;
    bf_matrix points;
    size_t firsts[BF_PAD];
    size_t count;
} queue;

typedef struct {
    queue among_sites;
    queue in_gaps;
    size_t *next;      /* by point: the next in its list, which ends with SIZE_MAX */
    size_t *unlisted;  /* the points in gaps that are in no list yet */
    bf_matrix centers; /* a column for each of those: where its neighbours are sought */
} workspace;

static bool widens_in_gaps(const bf_gp *gp) {
    return bf_vecchia_choices_of(gp)->gap_neighbors >
           bf_vecchia_choices_of(gp)->prediction_neighbors;
}

static bf_status queue_new(const bf_query *query, size_t neighbors, bf_arena *arena, queue *q,
                           bf_error *error) {
    BF_TRY(bf_local_new(query->gp, query->state, neighbors, arena, &q->local, error));
    return bf_matrix_new(BF_PAD, query->gp->problem.sites.inputs.columns, arena, &q->points, error);
}

bf_status bf_vecchia_prepare(bf_query *query, bf_arena *arena, bf_error *error) {
    if (query->work != NULL) {
        return BF_OK;
    }
    const bf_vecchia_choices *choices = bf_vecchia_choices_of(query->gp);
    workspace *w = NULL;
    BF_TRY(bf_gp_state(query->gp, &query->state, error));
    BF_TRY(BF_NEW(arena, w, 1, error));
    BF_TRY(BF_NEW(arena, w->next, query->capacity, error));
    BF_TRY(queue_new(query, choices->prediction_neighbors, arena, &w->among_sites, error));
    const queue *widest = &w->among_sites;
    if (widens_in_gaps(query->gp)) {
        widest = &w->in_gaps;
        BF_TRY(queue_new(query, choices->gap_neighbors, arena, &w->in_gaps, error));
        BF_TRY(BF_NEW(arena, w->unlisted, RUN_OF_POINTS, error));
        BF_TRY(bf_matrix_new(widest->local.search.tree->dimensions, RUN_OF_POINTS, arena,
                             &w->centers, error));
    }
    query->work = w;
    return query->keeps_vectors
               ? bf_query_size_vectors(query, widest->local.sets.size, false, arena, error)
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

/* Predicts the lists' first points, then their second ones, and so on. */
static void flush(bf_query *query, bf_matrix points, queue *q) {
    const workspace *w = query->work;
    if (q->count == 0) {
        return;
    }
    for (size_t lane = q->count; lane < BF_PAD; lane++) {
        put_neighbors(&q->local, lane);
    }
    for (bool is_first = true, has_more = true; has_more; is_first = false) {
        for (size_t lane = 0; lane < q->count; lane++) {
            if (q->firsts[lane] != SIZE_MAX) {
                bf_matrix_copy(bf_rows_of(points, q->firsts[lane], 1),
                               bf_rows_of(q->points, lane, 1));
            }
        }
        bf_pad_points(bf_rows_of(q->points, 0, q->count));
        condition_lanes(&q->local, query->evaluator, q->points, !is_first);
        has_more = false;
        for (size_t lane = 0; lane < q->count; lane++) {
            if (q->firsts[lane] != SIZE_MAX) {
                report_lane(query, &q->local, lane, q->firsts[lane]);
                q->firsts[lane] = w->next[q->firsts[lane]];
                has_more |= q->firsts[lane] != SIZE_MAX;
            }
        }
    }
    q->count = 0;
}

/* Gives a list of points the neighbours that the queue's search has just found. */
static void enqueue(bf_query *query, bf_matrix points, queue *q, size_t first) {
    put_neighbors(&q->local, q->count);
    q->firsts[q->count++] = first;
    if (q->count == BF_PAD) {
        flush(query, points, q);
    }
}

static void search_at(bf_search *search, bf_matrix points, size_t i) {
    bf_metric_place(search->tree->metric, points, i, search->point);
    bf_search_run(search);
}

/* Seen from within a gap, the nearest sites are all about as far. So a point is in a gap if its
 * nearest site is over 0.7 times as far as its last neighbour before the rings. Both distances are
 * squared here. */
static bool is_in_gap(const bf_search *search) {
    return search->nearest > 0.5 * search->reach;
}

static void take_dual(bf_local *local, const bf_query *query) {
    bf_matrix dual = query->gp->dual;
    local->dual = query->wants_spread ? dual : bf_columns(dual, dual.columns - 1, 1);
    local->shifts.columns = local->dual.columns;
}

/* Writes the centre of the cell that holds the search's point. Cells lie on fixed lattices, so no
 * point depends on another. A side is the largest power of 2 up to the distance from the nearest
 * site, which costs about 0.1% of the RMSE in gaps; twice that would cost 1%. */
static void find_center(const bf_search *search, bool has_cells, double *center) {
    double side = ldexp(1, ilogb(sqrt(search->nearest)));
    for (size_t d = 0; d < search->tree->dimensions; d++) {
        double own = side * (floor(search->point[d] / side) + 0.5);
        bool moves = has_cells && isinf(search->tree->caps[d]) && isfinite(own);
        center[d] = moves ? own : search->point[d];
    }
}

static void predict_in_gaps(bf_query *query, bf_matrix points, size_t count) {
    workspace *w = query->work;
    bf_search *search = &w->in_gaps.local.search;
    size_t bytes = w->centers.rows * sizeof(double);
    for (size_t k = 0; k < count; k++) {
        size_t first = w->unlisted[k];
        if (first == SIZE_MAX) {
            continue;
        }
        memcpy(search->point, bf_at(w->centers, 0, k), bytes);
        for (size_t other = k + 1; other < count; other++) {
            if (w->unlisted[other] != SIZE_MAX &&
                memcmp(search->point, bf_at(w->centers, 0, other), bytes) == 0) {
                w->next[w->unlisted[other]] = first;
                first = w->unlisted[other];
                w->unlisted[other] = SIZE_MAX;
            }
        }
        bf_search_run(search);
        enqueue(query, points, &w->in_gaps, first);
    }
}

void bf_vecchia_predict(bf_query *query, bf_matrix points) {
    workspace *w = query->work;
    bf_search *search = &w->among_sites.local.search;
    size_t waiting = 0;
    take_dual(&w->among_sites.local, query);
    take_dual(&w->in_gaps.local, query);
    for (size_t i = 0; i < points.rows; i++) {
        w->next[i] = SIZE_MAX;
        search_at(search, points, i);
        if (widens_in_gaps(query->gp) && is_in_gap(search)) {
            find_center(search, bf_vecchia_choices_of(query->gp)->has_cells,
                        bf_at(w->centers, 0, waiting));
            w->unlisted[waiting++] = i;
        } else {
            enqueue(query, points, &w->among_sites, i);
        }
        if (waiting == RUN_OF_POINTS || i + 1 == points.rows) {
            predict_in_gaps(query, points, waiting);
            waiting = 0;
        }
    }
    flush(query, points, &w->among_sites);
    flush(query, points, &w->in_gaps);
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
    condition_lanes(local, &local->sets.evaluator, e->points, false);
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
        if (job->latents != NULL) {
            job->latents[k] = latent;
        }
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
