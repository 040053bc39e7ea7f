#include "select/kernels/candidates.h"

#include "select/hyperparameters/objective.h"

#include <math.h>

/* Hashes a node. The children of a sum or a product are added up, so their order does not count. */
static uint64_t structure_of(const bf_kernel_node *node, const double *values,
                             const bf_extent *extents) {
    uint64_t hash = node->kind + ((uint64_t)node->geometry << 32);
    for (const char *letter = bf_node_name(node); *letter != '\0'; letter++) {
        hash = bf_mix_bits(hash + (uint64_t)*letter);
    }
    for (size_t d = 0; d < node->column_count; d++) {
        hash = bf_mix_bits(hash + node->columns[d]);
    }
    if (bf_node_is_cycle(node)) {
        double scale = bf_moments_scale(extents[*node->columns].moments, false);
        double period = values[bf_leaf_index(node, BF_PARAMETER_PERIOD, 0)];
        hash += (uint64_t)(int64_t)round(BF_PERIOD_STEPS_PER_LOG * log(period / scale));
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        hash = (node->kind == BF_EXPR_CALL ? bf_mix_bits(hash) : hash) +
               structure_of(child, values, extents);
    }
    return bf_mix_bits(hash);
}

uint64_t bf_candidate_structure(const bf_candidates *set, const bf_candidate *candidate) {
    return structure_of(candidate->kernel.root, candidate->values, set->estimation.extents);
}

static size_t first_round_size(const bf_gp_problem *problem) {
    const bf_inputs *inputs = problem->kernel->inputs;
    for (size_t d = 0; d < inputs->count; d++) {
        if (bf_is_axis(inputs, d)) {
            return BF_SERIES_SAMPLE;
        }
    }
    size_t share = problem->sites.all.rows / BF_SITES_PER_COMPARED_SITE;
    return bf_max(BF_LEAST_COMPARED_SITES, bf_min(share, BF_SERIES_SAMPLE));
}

static size_t second_round_size(const bf_gp_problem *problem) {
    if (bf_solver_is_sequential(problem->solver)) {
        return problem->solver->state_size(problem->kernel, NULL) <= BF_SMALL_STATE
                   ? BF_SECOND_ROUND_SMALL_STATE_SITES
                   : BF_SECOND_ROUND_SITES;
    }
    return problem->solver->streaming != NULL ? BF_SECOND_ROUND_SITES : bf_estimation_size(problem);
}

bf_status bf_candidates_open(bf_candidates *set, const bf_gp_problem *problem,
                             const bf_estimation *estimation, bf_peaks *peaks, bf_error *error) {
    *set = (bf_candidates){.whole = problem,
                           .estimation = *estimation,
                           .most = SIZE_MAX,
                           .is_second_round = estimation->start_size > 0,
                           .peaks = peaks,
                           .error = error};
    size_t size = set->is_second_round ? second_round_size(problem) : first_round_size(problem);
    set->estimation.is_candidate = true;
    BF_TRY(bf_problem_sample(problem, bf_size_worth_sampling(problem, size), estimation->spec->seed,
                             &set->arena, &set->sample, error));
    set->sample.solver = set->is_second_round ? problem->solver : bf_dense_solver();
    return BF_OK;
}

void bf_candidates_close(bf_candidates *set) {
    for (size_t i = 0; i < set->count; i++) {
        bf_arena_free(&set->items[i]->arena);
    }
    bf_arena_free(&set->arena);
}

/* Tells whether a start is beyond the range of an expression's numbers, as data in extreme units
 * can make it. */
static bool has_extreme_number(const bf_expr *expr) {
    bool found =
        expr->kind == BF_EXPR_NUMBER && bf_expr_value(expr, "a start", expr->number > 0,
                                                      expr->measure, &(double){0}, NULL) != BF_OK;
    for (const bf_expr *child = expr->first; child != NULL && !found; child = child->next) {
        found = has_extreme_number(child);
    }
    return found;
}

static bool has_twin_lines(const bf_kernel *kernel) {
    bool found = false;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        for (const bf_kernel_node *other = term->next; other != NULL; other = other->next) {
            found |= bf_node_is_linear(term) && bf_node_is_linear(other) &&
                     term->column_count == other->column_count && *term->columns == *other->columns;
        }
    }
    return found;
}

static bool was_tried(const bf_candidates *set, uint64_t structure, double least) {
    for (size_t i = 0; i < set->count; i++) {
        bool fell_short = i < set->fitted && set->items[i]->log_evidence < least;
        if (set->items[i]->structure == structure && !fell_short) {
            return true;
        }
    }
    return false;
}

static bf_status build(const bf_candidates *set, const char *text, double least,
                       bf_candidate *candidate, bool *is_useful) {
    bf_expr *expr = NULL;
    bf_kernel *kernel = &candidate->kernel;
    BF_TRY(bf_expr_parse(text, "a candidate kernel", &candidate->arena, &expr, set->error));
    if (set->count > 0 && has_extreme_number(expr)) {
        return BF_OK;
    }
    BF_TRY(bf_kernel_build(expr, set->whole->kernel->inputs,
                           (bf_kernel_hints){.extents = set->estimation.extents}, &candidate->arena,
                           kernel, set->error));
    BF_TRY(bf_kernel_given_values(kernel, &candidate->arena, &candidate->values, set->error));
    candidate->structure = bf_candidate_structure(set, candidate);
    *is_useful = !has_twin_lines(kernel) && bf_solver_takes(set->whole->solver, kernel, NULL) &&
                 !was_tried(set, candidate->structure, least);
    return BF_OK;
}

bf_status bf_candidates_add(bf_candidates *set, const char *text, double noise, double least) {
    if (set->count >= set->most) {
        return BF_OK;
    }
    bf_candidate *candidate = NULL;
    bool is_useful = false;
    BF_TRY(BF_NEW(&set->arena, candidate, 1, set->error));
    BF_TRY(BF_MAKE_ROOM(&set->arena, set->items, set->count, set->error));
    *candidate = (bf_candidate){.noise = noise, .score = -INFINITY};
    bf_status status = build(set, text, least, candidate, &is_useful);
    if (is_useful) {
        set->items[set->count++] = candidate;
    } else {
        bf_arena_free(&candidate->arena);
    }
    return status;
}

bf_candidate *bf_candidates_best(const bf_candidates *set, bool (*test)(const bf_candidate *)) {
    bf_candidate *best = NULL;
    double tie = bf_has_thin_evidence(&set->sample)
                     ? bf_thin_margins_of(&set->sample).tie * (double)set->sample.sites.all.rows
                     : BF_SCORE_TIE;
    for (size_t i = 0; i < set->fitted; i++) {
        bf_candidate *candidate = set->items[i];
        if ((test == NULL || test(candidate)) &&
            candidate->score > (best != NULL ? best->score + tie : -INFINITY)) {
            best = candidate;
        }
    }
    return best;
}
