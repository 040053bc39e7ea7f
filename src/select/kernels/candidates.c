#include "select/kernels/candidates.h"

#include "gp/solver.h"

#include "base/threads.h"
#include "gp/evidence.h"
#include "select/hyperparameters/objective.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* A series needs a dense sample. Any other table gives a third of its sites, up to as many, so that
 * choosing costs about as much as the final fit. */
enum {
    SERIES_SAMPLE = 700,
    LEAST_TABLE_SAMPLE = 180,
    /* In the final contest. */
    SPARSE_SAMPLE = 4096,
    SMALL_STATE = 12,
    SMALL_STATE_SAMPLE = 16384,
    LARGE_STATE_SAMPLE = 4096
};

/* In log evidence. The evidence pays for a part's parameters, but not for its being one of many
 * that were tried. Nor can few rows rule out the roughness that `se` denies. */
static const struct {
    const char *name;
    double charge;
} CHARGES[] = {{"matern52", 1.5}, {"matern32", 1.5}, {"se", 2.5},     {"matern12", 2.5},
               {"linear", 0.25},  {"constant", 0.5}, {"periodic", 3}, {"cosine", 3},
               {"change", 3},     {"category", 0.5}};

/* Among the rows a long smooth term can imitate a strong line, but beyond them it falls back. Where
 * the evidence is undecided, the line is the safer guess. */
static const double STRONG_LINE_CREDIT = 3;
static const double STRONG_LINE_SHARE = 0.5; /* of the target's variance */

static double credit_for_line(const bf_contest *c, const bf_kernel *kernel) {
    const bf_sites *sites = &c->sample.sites;
    double share = 0;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        if (bf_node_is_linear(term) && term->column_count == 1) {
            share = fmax(share,
                         bf_line_through(sites->all.rows, bf_at(sites->inputs, 0, *term->columns),
                                         sites->residual)
                             .share);
        }
    }
    return share > STRONG_LINE_SHARE ? STRONG_LINE_CREDIT : 0;
}

static double charge_for(const bf_kernel_node *node) {
    double total = 0;
    for (size_t i = 0; i < BF_LENGTH(CHARGES); i++) {
        total += strcmp(CHARGES[i].name, bf_node_name(node)) == 0 ? CHARGES[i].charge : 0;
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        total += charge_for(child);
    }
    return total;
}

uint64_t bf_form_of(const bf_contest *c, const bf_kernel_node *node, const double *values) {
    const char *name = bf_node_name(node);
    uint64_t form = node->kind;
    for (const char *letter = name; *letter != '\0'; letter++) {
        form = bf_mix_bits(form + (uint64_t)*letter);
    }
    for (size_t d = 0; d < node->column_count; d++) {
        form = bf_mix_bits(form + node->columns[d]);
    }
    if (bf_node_is_cycle(node)) {
        double scale = bf_moments_scale(c->estimation.extents[*node->columns].moments, false);
        form += (uint64_t)(int64_t)round(20 * log(values[node->slots[1].first] / scale));
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        form =
            (node->kind == BF_EXPR_CALL ? bf_mix_bits(form) : form) + bf_form_of(c, child, values);
    }
    return bf_mix_bits(form);
}

static size_t first_sample_size(const bf_gp_problem *problem) {
    const bf_inputs *inputs = problem->kernel->inputs;
    size_t size = bf_max(LEAST_TABLE_SAMPLE, bf_min(problem->sites.all.rows / 3, SERIES_SAMPLE));
    for (size_t d = 0; d < inputs->count; d++) {
        size = bf_is_axis(inputs, d) ? SERIES_SAMPLE : size;
    }
    return size;
}

static size_t final_sample_size(const bf_gp_problem *problem) {
    if (bf_solver_is_sequential(problem->solver)) {
        return problem->solver->state_size(problem->kernel, NULL) <= SMALL_STATE
                   ? SMALL_STATE_SAMPLE
                   : LARGE_STATE_SAMPLE;
    }
    return problem->solver->streaming != NULL ? SPARSE_SAMPLE : bf_estimation_size(problem);
}

bf_status bf_contest_open(bf_contest *c, const bf_gp_problem *problem,
                          const bf_estimation *estimation, bf_peaks *peaks, bf_error *error) {
    *c = (bf_contest){.whole = problem,
                      .estimation = *estimation,
                      .most = SIZE_MAX,
                      .is_final = estimation->start_size > 0,
                      .peaks = peaks,
                      .error = error};
    size_t total = problem->sites.all.rows;
    size_t size = c->is_final ? final_sample_size(problem) : first_sample_size(problem);
    c->estimation.is_trial = true;
    BF_TRY(bf_problem_sample(problem, 2 * total < 3 * size ? total : size, estimation->definition,
                             &c->arena, &c->sample, error));
    c->sample.solver = c->is_final ? problem->solver : bf_dense_solver();
    return BF_OK;
}

void bf_contest_close(bf_contest *c) {
    for (size_t i = 0; i < c->count; i++) {
        bf_arena_free(&c->trials[i]->arena);
    }
    bf_arena_free(&c->arena);
}

static bf_status build(const bf_contest *c, const char *text, bf_trial *trial) {
    bf_expr *expr = NULL;
    BF_TRY(bf_expr_parse(text, "a candidate kernel", &trial->arena, &expr, c->error));
    BF_TRY(bf_kernel_build(expr, c->whole->kernel->inputs,
                           (bf_kernel_hints){.extents = c->estimation.extents}, &trial->arena,
                           &trial->kernel, c->error));
    BF_TRY(BF_NEW(&trial->arena, trial->values, trial->kernel.parameter_count, c->error));
    for (size_t p = 0; p < trial->kernel.parameter_count; p++) {
        trial->values[p] = trial->kernel.parameters[p].value;
    }
    trial->key = bf_form_of(c, trial->kernel.root, trial->values);
    return BF_OK;
}

/* Two lines along the same inputs are one. */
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

bf_status bf_contest_propose(bf_contest *c, const char *text, double noise, double least) {
    if (c->count >= c->most) {
        return BF_OK;
    }
    bf_trial *trial = NULL;
    BF_TRY(BF_NEW(&c->arena, trial, 1, c->error));
    BF_TRY(BF_MAKE_ROOM(&c->arena, c->trials, c->count, c->error));
    *trial = (bf_trial){.noise = noise, .score = -INFINITY};
    bf_status status = build(c, text, trial);
    bool is_new = status == BF_OK && !has_twin_lines(&trial->kernel) &&
                  bf_solver_takes(c->whole->solver, &trial->kernel, NULL);
    for (size_t i = 0; is_new && i < c->count; i++) {
        is_new = c->trials[i]->key != trial->key ||
                 (i < c->fitted && c->trials[i]->log_evidence < least);
    }
    if (is_new) {
        c->trials[c->count++] = trial;
    } else {
        bf_arena_free(&trial->arena);
    }
    /* Starts that no expression can hold, such as a date past the calendar, lose only this one. */
    return status == BF_ERROR_USAGE && c->count > 0 ? BF_OK : status;
}

static bf_gp_problem problem_of(const bf_contest *c, const bf_trial *trial) {
    bf_gp_problem problem = c->sample;
    problem.kernel = &trial->kernel;
    problem.values = trial->values;
    return problem;
}

/* A cycle that drifts within one period, or is seen under twice, only imitates plain variation. */
static bool has_false_cycle(const bf_contest *c, const bf_kernel_node *node, const double *values) {
    bool found = false;
    if (bf_node_is_cycle(node)) {
        bf_range range = c->estimation.extents[*node->columns].range;
        found = values[node->slots[1].first] > (range.high - range.low) / 1.8;
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        found |= has_false_cycle(c, child, values);
        for (const bf_kernel_node *drift = node->first;
             node->kind == BF_EXPR_PRODUCT && drift != NULL; drift = drift->next) {
            found |= bf_node_is_cycle(child) && bf_node_is_stationary(drift) &&
                     drift->column_count == 1 && *drift->columns == *child->columns &&
                     values[drift->slots[1].first] < 0.75 * values[child->slots[1].first];
        }
    }
    return found;
}

static bf_status fit(const bf_contest *c, bf_trial *trial, const double *goal, bf_error *error) {
    bf_gp_problem problem = problem_of(c, trial);
    bf_estimation estimation = c->estimation;
    estimation.goal = goal;
    estimation.start_noise = trial->noise;
    if (c->count > 1 || problem.plan != NULL) {
        estimation.start_size = problem.sites.all.rows;
    }
    BF_TRY(bf_estimate_hyperparameters(&problem, &estimation, &trial->arena, error));
    trial->noise = problem.noise;
    trial->log_evidence = estimation.log_evidence;
    if (isfinite(trial->log_evidence) && !has_false_cycle(c, trial->kernel.root, trial->values) &&
        bf_solver_takes(c->whole->solver, &trial->kernel, trial->values)) {
        /* A plan's evidence amounts to fewer sites than the charges are set against. */
        double growth =
            estimation.count > 0 ? (double)problem.sites.all.rows / estimation.sites : 1;
        trial->score = growth * trial->log_evidence + estimation.log_occam_factor -
                       0.5 * (double)estimation.count * log(growth) -
                       charge_for(trial->kernel.root) + credit_for_line(c, &trial->kernel);
    }
    return BF_OK;
}

static bf_status fit_against(bf_contest *c, bf_trial *trial, const bf_trial *leader,
                             bf_error *error) {
    /* One with fewer parameters can win with less evidence. */
    double spared = leader != NULL ? (double)leader->kernel.parameter_count -
                                         (double)trial->kernel.parameter_count
                                   : 0;
    double goal = leader != NULL ? leader->log_evidence - 3 * fmax(0, spared) : -INFINITY;
    bf_status status = fit(c, trial, &goal, error);
    return status == BF_CANCELLED && !c->estimation.watch->is_cancelled ? BF_OK : status;
}

static bf_status fit_side_by_side(bf_contest *c, const bf_trial *leader, int threads) {
    bf_status status = BF_OK;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t i = c->fitted; i < c->count; i++) {
        bf_error error;
        bf_status own = fit_against(c, c->trials[i], leader, &error);
        if (own != BF_OK) {
            pthread_mutex_lock(&lock);
            status = BF_FAIL(c->error, own, "%s", error.message);
            pthread_mutex_unlock(&lock);
        }
    }
    return status;
}

/* A lone trial stays outside any parallel region, so that it can use the threads itself. */
bf_status bf_contest_run(bf_contest *c) {
    size_t waiting = c->count - c->fitted;
    double work = 8 * pow((double)c->sample.sites.all.rows, 2) * (double)waiting;
    int threads = (int)bf_min((size_t)bf_threads_for(work), waiting);
    const bf_trial *leader = bf_contest_best(c, INT_MAX);
    bf_status status = threads > 1 ? fit_side_by_side(c, leader, threads) : BF_OK;
    for (size_t i = c->fitted; threads == 1 && status == BF_OK && i < c->count; i++) {
        status = fit_against(c, c->trials[i], leader, c->error);
    }
    c->fitted = c->count;
    return status;
}

bf_status bf_contest_plan(bf_contest *c) {
    bf_trial *first = c->trials[0];
    bf_gp_problem problem = problem_of(c, first);
    bf_effort effort = {true, bf_option_whole(c->estimation.definition, "seed")};
    problem.noise = first->noise;
    problem.jitter = bf_search_jitter(&problem);
    BF_TRY(problem.solver->plan(&problem, effort, &c->arena, &c->sample.plan, c->error));
    for (size_t p = 0; p < first->kernel.parameter_count; p++) {
        first->kernel.parameters[p].value = first->values[p];
    }
    c->fitted = 0;
    first->score = -INFINITY;
    return bf_contest_run(c);
}

bf_trial *bf_contest_best(const bf_contest *c, int expansions) {
    bf_trial *best = NULL;
    for (size_t i = 0; i < c->fitted; i++) {
        bf_trial *trial = c->trials[i];
        if (trial->expansions < expansions &&
            trial->score > (best != NULL ? best->score + 1e-3 : -INFINITY)) {
            best = trial;
        }
    }
    return best;
}

bf_status bf_contest_whiten(bf_contest *c, const bf_trial *trial, bf_arena *scratch,
                            double **whitened) {
    bf_gp_problem problem = problem_of(c, trial);
    bf_evidence evidence;
    problem.noise = trial->noise;
    problem.jitter = bf_search_jitter(&problem);
    problem.solver = bf_dense_solver();
    BF_TRY(bf_evidence_open(&problem, scratch, &evidence, c->error));
    BF_TRY(bf_evidence_value(&evidence, c->error));
    *whitened = problem.solver->solved_residuals(&evidence);
    return BF_OK;
}
