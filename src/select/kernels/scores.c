#include "select/kernels/scores.h"

#include "base/threads.h"
#include "gp/evidence.h"
#include "select/hyperparameters/objective.h"

#include <math.h>

/* Rotated axes must gain clearly, since a few rows always lean some way. A sphere is favoured as
 * much: only there are longitudes of 182 and -178 one place, which no evidence can show if the rows
 * hold just one of them. */
static const double PENALTY_FOR_ROTATION = 3;
static const double BONUS_FOR_SPHERE = 3;

static double bonus_for_geometry(const bf_kernel *kernel) {
    return BONUS_FOR_SPHERE * bf_node_has(kernel->root, bf_node_has_sphere) -
           PENALTY_FOR_ROTATION * bf_node_has(kernel->root, bf_node_is_rotated);
}

static double penalty_for_leaf(bf_kernel_traits traits) {
    switch (traits.models) {
    case BF_KERNEL_STATIONARY:
        return traits.matern_order > 1 && isfinite(traits.matern_order)
                   ? BF_PENALTY_FOR_MIDDLE_SMOOTHNESS
                   : BF_PENALTY_FOR_EXTREME_SMOOTHNESS;
    case BF_KERNEL_LINEAR:
        return BF_PENALTY_FOR_LINE;
    case BF_KERNEL_CONSTANT:
    case BF_KERNEL_CATEGORY:
        return BF_PENALTY_FOR_CONSTANT_OR_CATEGORY;
    case BF_KERNEL_CYCLE:
    case BF_KERNEL_CHANGE:
        return BF_PENALTY_FOR_CYCLE_OR_CHANGE;
    default:
        return 0;
    }
}

static double penalty_for(const bf_kernel_node *node) {
    double total = penalty_for_leaf(bf_node_traits(node));
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        total += penalty_for(child);
    }
    return total;
}

static double bonus_for_line(const bf_sites *sites, const bf_kernel *kernel) {
    double share = 0;
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        if (bf_node_is_linear(term) && term->column_count == 1) {
            const double *x = bf_at(sites->inputs, 0, *term->columns);
            share = fmax(share, bf_line_through(sites->all.rows, x, sites->residual).share);
        }
    }
    return share > BF_STRONG_LINE_SHARE ? BF_STRONG_LINE_BONUS : 0;
}

static bool drifts_within_period(const bf_kernel_node *cycle, const bf_kernel_node *drift,
                                 const double *values) {
    return bf_node_is_cycle(cycle) && bf_node_is_stationary(drift) && drift->column_count == 1 &&
           *drift->columns == *cycle->columns &&
           values[bf_leaf_index(drift, BF_PARAMETER_LENGTH, 0)] <
               BF_LEAST_DRIFT_PERIODS * values[bf_leaf_index(cycle, BF_PARAMETER_PERIOD, 0)];
}

/* Tells whether a cycle only imitates plain variation: it drifts within one period, or is seen
 * under twice. */
static bool has_false_cycle(const bf_kernel_node *node, const double *values,
                            const bf_extent *extents) {
    bool found = false;
    if (bf_node_is_cycle(node)) {
        bf_range range = extents[*node->columns].range;
        found = values[bf_leaf_index(node, BF_PARAMETER_PERIOD, 0)] >
                (range.high - range.low) / BF_FEWEST_CYCLE_REPEATS;
    }
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        found |= has_false_cycle(child, values, extents);
        for (const bf_kernel_node *factor = node->first;
             node->kind == BF_EXPR_PRODUCT && factor != NULL; factor = factor->next) {
            found |= drifts_within_period(child, factor, values);
        }
    }
    return found;
}

/* Returns the integrated log evidence less the penalties, or -infinity if the fit is ruled out. */
static double score_of(const bf_candidates *set, const bf_candidate *candidate,
                       const bf_estimation_result *fit) {
    const bf_kernel *kernel = &candidate->kernel;
    if (!isfinite(fit->log_evidence) ||
        has_false_cycle(kernel->root, candidate->values, set->estimation.extents) ||
        !bf_solver_takes(set->whole->solver, kernel, candidate->values)) {
        return -INFINITY;
    }
    /* A plan's evidence amounts to fewer sites than the penalties are set against. */
    double growth = fit->count > 0 ? (double)set->sample.sites.all.rows / fit->sites : 1;
    /* Each value fitted to few terms gains half a nat there, and loses as much among the others. */
    double optimism = bf_has_thin_evidence(&set->sample) ? (growth - 1) * (double)fit->count : 0;
    return growth * fit->log_evidence + fit->log_occam_factor - optimism -
           0.5 * (double)fit->count * log(growth) - penalty_for(kernel->root) +
           bonus_for_line(&set->sample.sites, kernel) + bonus_for_geometry(kernel);
}

static bf_gp_problem problem_of(const bf_candidates *set, const bf_candidate *candidate) {
    bf_gp_problem problem = set->sample;
    problem.kernel = &candidate->kernel;
    problem.values = candidate->values;
    return problem;
}

/* Returns the log evidence that the candidate must approach to have a chance against the leader. */
static double goal_of(const bf_candidate *candidate, const bf_candidate *leader) {
    if (leader == NULL) {
        return -INFINITY;
    }
    double spared =
        (double)leader->kernel.parameter_count - (double)candidate->kernel.parameter_count;
    return leader->log_evidence - BF_GAIN_PER_SPARED_PARAMETER * fmax(0, spared);
}

typedef struct {
    const bf_candidates *set;
    const bf_candidate *leader; /* of those that were fitted before; may be NULL */
} fitting;

static bf_status fit_waiting(void *context, size_t index, bf_error *error) {
    const fitting *job = context;
    const bf_candidates *set = job->set;
    bf_candidate *candidate = set->items[set->fitted + index];
    bf_gp_problem problem = problem_of(set, candidate);
    bf_estimation estimation = set->estimation;
    double goal = goal_of(candidate, job->leader);
    estimation.goal = &goal;
    estimation.start_noise = candidate->noise;
    if (set->count > 1 || problem.plan != NULL) {
        estimation.start_size = problem.sites.all.rows;
    }
    bf_estimation_result fit;
    bf_status status =
        bf_estimate_hyperparameters(&problem, &estimation, &candidate->arena, &fit, error);
    if (status != BF_OK) {
        bool is_out_of_time = status == BF_CANCELLED && !estimation.monitor->is_cancelled;
        return is_out_of_time ? BF_OK : status;
    }
    candidate->noise = problem.noise;
    candidate->log_evidence = fit.log_evidence;
    candidate->score = score_of(set, candidate, &fit);
    return BF_OK;
}

bf_status bf_candidates_fit(bf_candidates *set) {
    size_t waiting = set->count - set->fitted;
    double work =
        BF_CANDIDATE_WORK_PER_PAIR * pow((double)set->sample.sites.all.rows, 2) * (double)waiting;
    int threads = (int)bf_min((size_t)bf_threads_for(work), waiting);
    fitting job = {set, bf_candidates_best(set, NULL)};
    bf_status status =
        bf_monitor_run(set->estimation.monitor, fit_waiting, &job, waiting, threads, set->error);
    set->fitted = set->count;
    return status;
}

static bf_gp_problem fitted_problem_of(const bf_candidates *set, const bf_candidate *candidate) {
    bf_gp_problem problem = problem_of(set, candidate);
    problem.noise = candidate->noise;
    problem.jitter = bf_estimation_jitter(&problem);
    return problem;
}

bf_status bf_candidates_share_plan(bf_candidates *set) {
    bf_candidate *first = set->items[0];
    bf_gp_problem problem = fitted_problem_of(set, first);
    bf_effort effort = {true, set->estimation.spec->seed};
    BF_TRY(problem.solver->plan(&problem, effort, &set->arena, &set->sample.plan, set->error));
    for (size_t p = 0; p < first->kernel.parameter_count; p++) {
        first->kernel.parameters[p].value = first->values[p];
    }
    set->fitted = 0;
    first->score = -INFINITY;
    return bf_candidates_fit(set);
}

bf_status bf_candidate_whiten(const bf_candidates *set, const bf_candidate *candidate,
                              bf_arena *scratch, double **whitened) {
    bf_gp_problem problem = fitted_problem_of(set, candidate);
    bf_evidence evidence;
    problem.solver = bf_dense_solver();
    BF_TRY(bf_evidence_open(&problem, scratch, &evidence, set->error));
    BF_TRY(bf_evidence_value(&evidence, set->error));
    *whitened = problem.solver->solved_residuals(&evidence);
    return BF_OK;
}
