/* Chooses the conditional densities that stand for the evidence while values are estimated. The
 * earliest hold all that is known of long ranges, so they are all kept. The rest are sampled, more
 * thinly the later they come, and weighted to make up for it. */
#include "gp/vecchia/vecchia.h"

#include "base/threads.h"
#include "common/memory.h"

#include <math.h>
#include <string.h>

enum {
    SEARCHES_IN_A_TURN = 256,
    ROUGH_TERMS = 1 << 13,
    MOST_TERMS = 1 << 15,
    /* Thin evidence has so many times fewer conditional densities, which saves time. A single trial
     * on the large real tables showed little loss in RMSE; these are not tuned values. */
    THINNING = 4,
    THINNING_UNDER_BROAD_PART = 8,
    /* Of its rough plan. Few of its terms come later, and their order hardly matters. */
    ORDERED_SITES = 1 << 12
};

/* The slack of an automatic fit's search for neighbours (see bf_search). It speeds the search, and
 * may swap a few neighbours for rows that are a little farther. In a single trial, in nine
 * dimensions, it hardly moved the evidence; it is not a tuned value. */
static const double THRIFTY_SLACK = 2;

bf_status bf_conditionals_new(const bf_gp_problem *problem, size_t capacity, bf_arena *arena,
                              bf_conditionals *terms, bf_error *error) {
    size_t width = bf_min(bf_vecchia_neighbors(problem), problem->sites.all.rows - 1) + 1;
    *terms = (bf_conditionals){.width = width, .slack = problem->is_thrifty ? THRIFTY_SLACK : 0};
    BF_TRY(bf_require_memory((double)capacity * (double)width / 2, error, "listing %zu neighbors",
                             width - 1));
    BF_TRY(BF_NEW(arena, terms->members, capacity * width, error));
    BF_TRY(BF_NEW(arena, terms->sizes, capacity, error));
    BF_TRY(BF_NEW(arena, terms->weights, capacity, error));
    bf_matrix_fill(bf_matrix_of(terms->weights, capacity, 1), 1);
    return BF_OK;
}

static void find_one(bf_search *search, uint32_t slot, bf_conditionals *terms, size_t k) {
    uint32_t *members = terms->members + k * terms->width;
    bf_slot_coordinates(search->tree, slot, search->point);
    search->before = search->tree->ranks[slot];
    bf_search_run(search);
    memcpy(members, search->found, search->count * sizeof *members);
    members[search->count] = search->tree->points[slot];
    terms->sizes[k] = (uint32_t)search->count + 1;
}

bf_status bf_conditionals_find(const bf_tree *tree, const uint32_t *slots, size_t count,
                               bf_conditionals *terms, bf_error *error) {
    int threads = bf_threads_for(1e4 * (double)count);
    bf_arena scratch = {0};
    bf_search *searches = NULL;
    bf_status status = BF_NEW(&scratch, searches, (size_t)threads, error);
    for (int w = 0; status == BF_OK && w < threads; w++) {
        status = bf_search_new(tree, terms->width - 1, &scratch, &searches[w], error);
        searches[w].slack = terms->slack;
    }
    terms->count = status == BF_OK ? count : 0;
#pragma omp parallel for schedule(dynamic, SEARCHES_IN_A_TURN) num_threads(threads)
    for (size_t k = 0; k < terms->count; k++) {
        find_one(&searches[bf_thread_index()], slots[k], terms, k);
    }
    bf_arena_free(&scratch);
    return status;
}

static size_t terms_for(const bf_gp_problem *problem, bf_effort effort) {
    size_t terms = effort.is_rough ? ROUGH_TERMS : MOST_TERMS;
    if (bf_has_thin_evidence(problem)) {
        terms /= problem->has_broad_part && !effort.is_rough ? THINNING_UNDER_BROAD_PART : THINNING;
    }
    return bf_min(terms, problem->sites.all.rows);
}

static double chance_of(double kept, size_t rank) {
    return fmin(1, sqrt(kept / ((double)rank + 1)));
}

/* Keeping k in full gives about 2 sqrt(k N) - k in all. */
static size_t sample_slots(const bf_tree *tree, size_t wanted, uint64_t seed, uint32_t *slots,
                           double *weights) {
    double total = (double)tree->count;
    double kept = pow(sqrt(total) - sqrt(fmax(0, total - (double)wanted)), 2) * (1 + 1e-9);
    bf_random random = bf_random_start(seed, BF_STREAM_SUBSAMPLE, 1);
    double owed = bf_random_uniform(&random);
    size_t count = 0;
    for (size_t slot = 0; slot < tree->count; slot++) {
        double chance = chance_of(kept, tree->ranks[slot]);
        owed += chance;
        if (owed >= 1 && count <= wanted) {
            owed -= 1;
            slots[count] = (uint32_t)slot;
            weights[count++] = 1 / chance;
        }
    }
    return count;
}

static bf_status make_plan(const bf_gp_problem *problem, bf_effort effort, bf_arena *scratch,
                           bf_conditionals *terms, bf_error *error) {
    bf_matrix metric;
    bf_tree tree;
    uint32_t *slots = NULL;
    BF_TRY(bf_metric_new(problem, scratch, &metric, error));
    BF_TRY(bf_tree_new(metric, problem->sites.inputs, scratch, &tree, error));
    bool is_cursory = bf_has_thin_evidence(problem) && effort.is_rough;
    BF_TRY(bf_tree_order(&tree, is_cursory ? ORDERED_SITES : SIZE_MAX, error));
    BF_TRY(BF_NEW(scratch, slots, terms_for(problem, effort) + 1, error));
    size_t count =
        sample_slots(&tree, terms_for(problem, effort), effort.seed, slots, terms->weights);
    double sum = 0;
    for (size_t k = 0; k < count; k++) {
        sum += terms->weights[k];
    }
    for (size_t k = 0; k < count; k++) {
        terms->weights[k] *= (double)count / sum;
    }
    return bf_conditionals_find(&tree, slots, count, terms, error);
}

bf_status bf_vecchia_plan(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                          const void **plan, bf_error *error) {
    bf_conditionals *terms = NULL;
    BF_TRY(BF_NEW(arena, terms, 1, error));
    BF_TRY(bf_conditionals_new(problem, terms_for(problem, effort) + 1, arena, terms, error));
    *plan = terms;
    bf_arena scratch = {0};
    bf_status status = make_plan(problem, effort, &scratch, terms, error);
    bf_arena_free(&scratch);
    return status;
}
