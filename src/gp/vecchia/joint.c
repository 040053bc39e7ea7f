/* The points take a max-min order of their own after the sites, and each is conditioned on its
 * nearest sites and its nearest earlier points. That gives a sparse root of their precision. Its
 * variances differ a little from those of each point alone, so results are scaled to those. */
#include "gp/vecchia/vecchia.h"

#include "base/threads.h"
#include "common/memory.h"
#include "gp/gp.h"

#include <math.h>
#include <string.h>

enum {
    PROBES_AT_A_TIME = 64,
    /* Up to so many points the root's variances are exact. Beyond, they come from random probes. */
    MOST_EXACT_POINTS = 8192,
    RANDOM_PROBES = 1024
};

/* For each rank: g = scale z + the sum of its weights times earlier points' g. */
typedef struct {
    const bf_query *query;
    bf_matrix points;
    bf_tree tree;
    size_t width;
    uint32_t *slots; /* by rank */
    uint32_t *earlier;
    uint32_t *counts;
    double *weights;
    double *scales;
    bf_arena scratch;
} root;

typedef struct {
    bf_search among_sites;
    bf_search among_points;
    bf_sets sets;
} worker;

static size_t point_of(const root *r, size_t rank) {
    return r->tree.points[r->slots[rank]];
}

static void gather_lane(const root *r, worker *w, size_t rank, size_t lane) {
    bf_search *near = &w->among_points;
    bf_slot_coordinates(&r->tree, r->slots[rank], near->point);
    w->among_sites.point = near->point;
    near->before = (uint32_t)rank;
    bf_search_run(near);
    bf_search_run(&w->among_sites);
    bf_sets_put_sites(&w->sets, lane, w->among_sites.found, w->among_sites.count, near->count + 1,
                      (bf_matrix){0});
    near->found[near->count] = (uint32_t)point_of(r, rank);
    for (size_t k = 0; k <= near->count; k++) {
        bf_sets_put_latent(&w->sets, lane, w->sets.size - 1 - near->count + k, r->points,
                           near->found[k]);
    }
    memcpy(r->earlier + rank * r->width, near->found, near->count * sizeof *near->found);
    r->counts[rank] = (uint32_t)near->count;
}

static void find_weights(const root *r, worker *w, size_t first) {
    bf_sets *sets = &w->sets;
    for (size_t lane = 0; lane < BF_PAD; lane++) {
        gather_lane(r, w, bf_min(first + lane, r->points.rows - 1), lane);
    }
    bf_sets_factor(sets, fmax(sets->problem->jitter, bf_safe_jitter(sets->size)));
    bf_sets_find_last_row(sets);
    for (size_t lane = 0, rank = first; lane < BF_PAD && rank < r->points.rows; lane++, rank++) {
        const double *own = sets->weights + (sets->size - 1 - r->counts[rank]) * BF_PAD + lane;
        r->scales[rank] = 1 / own[(size_t)r->counts[rank] * BF_PAD];
        for (size_t k = 0; k < r->counts[rank]; k++) {
            r->weights[rank * r->width + k] = -own[k * BF_PAD] * r->scales[rank];
        }
    }
}

static bf_status find_all_weights(root *r, bf_error *error) {
    const bf_gp *gp = r->query->gp;
    size_t sites = bf_vecchia_choices_of(gp)->prediction_neighbors;
    size_t size = sites + r->width + 1;
    int threads = bf_threads_for(50 * (double)r->points.rows * pow((double)size, 2));
    worker *workers = NULL;
    BF_TRY(BF_NEW(&r->scratch, workers, (size_t)threads, error));
    for (worker *w = workers; w < workers + threads; w++) {
        BF_TRY(bf_search_new(r->query->state, sites, &r->scratch, &w->among_sites, error));
        w->among_sites.rings = bf_vecchia_choices_of(gp)->rings;
        BF_TRY(bf_search_new(&r->tree, r->width, &r->scratch, &w->among_points, error));
        BF_TRY(bf_sets_new(&gp->problem, size, 0, &r->scratch, &w->sets, error));
        bf_sets_begin(&w->sets, size);
    }
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads)
    for (size_t first = 0; first < r->points.rows; first += BF_PAD) {
        find_weights(r, &workers[bf_thread_index()], first);
    }
    return BF_OK;
}

static bf_status open_root(const bf_query *query, bf_matrix points, root *r, bf_error *error) {
    size_t count = points.rows;
    *r = (root){.query = query,
                .points = points,
                .width = bf_min(bf_vecchia_neighbors(&query->gp->problem), count - 1)};
    BF_TRY(bf_require_memory((double)count * (double)(2 * r->width + PROBES_AT_A_TIME), error,
                             "predicting %zu points together", count));
    BF_TRY(bf_tree_new(bf_vecchia_choices_of(query->gp)->metric, points, &r->scratch, &r->tree,
                       error));
    BF_TRY(bf_tree_order(&r->tree, SIZE_MAX, error));
    BF_TRY(BF_NEW(&r->scratch, r->slots, count, error));
    BF_TRY(BF_NEW(&r->scratch, r->counts, count, error));
    BF_TRY(BF_NEW(&r->scratch, r->scales, count, error));
    BF_TRY(BF_NEW(&r->scratch, r->earlier, count * r->width, error));
    BF_TRY(BF_NEW(&r->scratch, r->weights, count * r->width, error));
    for (size_t slot = 0; slot < count; slot++) {
        r->slots[r->tree.ranks[slot]] = (uint32_t)slot;
    }
    return find_all_weights(r, error);
}

/* Turns normals into values of g. Each point has a column. */
static void apply(const root *r, bf_matrix values) {
    const bf_simd_loops *simd = bf_simd();
    for (size_t rank = 0; rank < r->points.rows; rank++) {
        double *own = bf_at(values, 0, point_of(r, rank));
        for (size_t i = 0; i < values.rows; i++) {
            own[i] *= r->scales[rank];
        }
        for (size_t k = rank * r->width; k < rank * r->width + r->counts[rank]; k++) {
            simd->add_scaled(values.rows, r->weights[k], bf_at(values, 0, r->earlier[k]), own);
        }
    }
}

/* The probes from `first` on: rows of the identity, or random signs. */
static void write_probes(size_t first, bool are_random, bf_matrix probes) {
    double size = 1 / sqrt(RANDOM_PROBES);
    for (size_t j = 0; j < probes.columns; j++) {
        uint64_t bits = bf_mix_bits(first + j * RANDOM_PROBES);
        for (size_t i = 0; i < probes.rows; i++) {
            *bf_at(probes, i, j) =
                are_random ? ((bits >> i & 1) != 0 ? size : -size) : first + i == j;
        }
    }
}

/* The factor for each point that gives it the variance that it has alone. The lower triangle of
 * `covariance`, if that has rows, receives the root's. */
static bf_status find_factors(root *r, bf_matrix covariance, double **factors, bf_error *error) {
    size_t count = r->points.rows;
    bool are_random = covariance.rows == 0 && count > MOST_EXACT_POINTS;
    bf_matrix probes;
    double *variances = NULL;
    BF_TRY(bf_matrix_new(PROBES_AT_A_TIME, count, &r->scratch, &probes, error));
    BF_TRY(BF_NEW(&r->scratch, variances, count, error));
    BF_TRY(BF_NEW(&r->scratch, *factors, count, error));
    for (size_t first = 0; first < (are_random ? RANDOM_PROBES : count); first += probes.rows) {
        write_probes(first, are_random, probes);
        apply(r, probes);
        for (size_t j = 0; j < count; j++) {
            variances[j] += bf_simd()->dot(probes.rows, bf_at(probes, 0, j), bf_at(probes, 0, j));
        }
        if (covariance.rows > 0) {
            bf_add_square(1, probes, BF_TRANSPOSED, covariance);
        }
    }
    bf_kernel_diagonal(r->query->evaluator, r->points, *factors);
    for (size_t j = 0; j < count; j++) {
        double own =
            r->query->gp->variance_factor * fmax(0, (*factors)[j] - r->query->explained[j]);
        (*factors)[j] = sqrt(own / variances[j]);
    }
    return BF_OK;
}

static bf_status find_covariance(root *r, bf_matrix covariance, bf_error *error) {
    double *factors = NULL;
    bf_matrix_zero(covariance);
    BF_TRY(find_factors(r, covariance, &factors, error));
    for (size_t j = 0; j < covariance.rows; j++) {
        double *column = bf_at(covariance, j, j);
        bf_simd()->multiply(covariance.rows - j, factors[j], factors + j, column, column);
    }
    return BF_OK;
}

static bf_status find_draws(root *r, bf_matrix draws, bf_error *error) {
    double *factors = NULL;
    bf_matrix values;
    BF_TRY(find_factors(r, (bf_matrix){0}, &factors, error));
    BF_TRY(bf_matrix_new(bf_min(PROBES_AT_A_TIME, draws.columns), draws.rows, &r->scratch, &values,
                         error));
    for (size_t first = 0; first < draws.columns; first += PROBES_AT_A_TIME) {
        values.rows = bf_min(PROBES_AT_A_TIME, draws.columns - first);
        for (size_t k = 0; k < values.rows * draws.rows; k++) {
            *bf_at(values, k % values.rows, k / values.rows) =
                *bf_at(draws, k / values.rows, first + k % values.rows);
        }
        apply(r, values);
        for (size_t k = 0; k < values.rows * draws.rows; k++) {
            *bf_at(draws, k / values.rows, first + k % values.rows) =
                factors[k / values.rows] * *bf_at(values, k % values.rows, k / values.rows);
        }
    }
    return BF_OK;
}

static bf_status with_root(const bf_query *query, bf_matrix points,
                           bf_status (*work)(root *, bf_matrix, bf_error *), bf_matrix out,
                           bf_error *error) {
    root r;
    bf_status status = open_root(query, points, &r, error);
    if (status == BF_OK) {
        status = work(&r, out, error);
    }
    bf_arena_free(&r.scratch);
    return status;
}

bf_status bf_vecchia_covariance(bf_query *query, bf_matrix points, bf_matrix covariance,
                                bf_error *error) {
    return with_root(query, points, find_covariance, covariance, error);
}

bf_status bf_vecchia_draw(bf_query *query, bf_matrix points, bf_matrix draws, bf_error *error) {
    return with_root(query, points, find_draws, draws, error);
}
