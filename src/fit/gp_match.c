/* Matches all of a GP's sites to their rows, once it has its values. */
#include "fit/gp_steps.h"

#include "diagnose/departures.h"
#include "infer/propagation.h"
#include "select/hyperparameters/objective.h"

/* How far the function may still move in a sweep, in its own sds; and the most sweeps. What is left
 * after the last is several times less. Small problems get many digits at no cost, and approximate
 * solvers and automatic fits need no more than they have. */
typedef struct {
    double change;
    int sweeps;
} effort;

static const effort ROUGH = {0.3, 6};
static const effort OF_A_SMALL_PROBLEM = {1e-6, 200};
static const effort OF_AN_EXACT_SOLVER = {5e-3, 50};
static const effort OF_AN_APPROXIMATION = {3e-2, 25};

/* A function that still moves so far has not converged. */
static const double UNSETTLED = 0.1;

enum {
    SMALL_PROBLEM = 400 /* sites */
};

typedef struct {
    bf_gp_problem problem;
    bf_evidence evidence;
    bf_propagation propagation;
    bf_arena arena;
} matching;

static bf_status sweep(bf_call *call, const bf_observations *observations, effort limit,
                       matching *m) {
    const bf_member *member = call->member;
    const bf_solver *solver = member->gp->problem.solver;
    m->problem = member->gp->problem;
    m->problem.jitter = fmax(m->problem.jitter, bf_estimation_jitter(&m->problem));
    if (solver->plan != NULL) {
        /* A local solver's plan serves only the trend here. */
        bf_effort planning = {solver->is_local || limit.change >= ROUGH.change, member->spec.seed};
        BF_TRY(solver->plan(&m->problem, planning, &m->arena, &m->problem.plan, call->error));
    }
    BF_TRY(bf_evidence_open(&m->problem, &m->arena, &m->evidence, call->error));
    BF_TRY(bf_propagation_new(observations, &m->evidence, &m->arena, &m->propagation, call->error));
    for (int k = 0; k < limit.sweeps && !(m->propagation.change < limit.change); k++) {
        BF_TRY(bf_options_report(call->options, "conditioning on the rows", call->error));
        BF_TRY(bf_propagation_listen(&m->propagation, call->error));
        bf_propagation_match(&m->propagation, member->gp->uncertainty.nodes.columns > 0);
    }
    return BF_OK;
}

bf_status bf_fit_match_roughly(bf_call *call, const bf_observations *observations,
                               double *functions) {
    matching m = {0};
    bf_status status = sweep(call, observations, ROUGH, &m);
    for (size_t i = 0; status == BF_OK && i < m.problem.sites.all.rows; i++) {
        functions[i] = m.propagation.tilted[i].moments.mean;
    }
    bf_arena_free(&m.arena);
    return status;
}

/* Over the rows that are no limits. */
static double r_squared_of(const matching *m) {
    bf_moments targets = {0};
    double squares = 0;
    for (size_t i = 0; i < m->problem.sites.all.rows; i++) {
        bf_site_rows site = bf_rows_at_site(m->propagation.observations, &m->problem, i);
        const bf_block *rows = site.rows;
        for (size_t row = site.first; row < site.end; row++) {
            double function = m->propagation.tilted[i].moments.mean + rows->values[BF_OFFSET][row];
            double target = rows->values[BF_TARGET][row];
            bool is_limit = !site.likelihood->has_sizes && rows->values[BF_DETAIL][row] != 0;
            double count = is_limit ? 0 : rows->values[BF_COUNT][row];
            targets = bf_moments_merge(targets, (bf_moments){count, target, 0});
            squares += count * pow(target - bf_row_center(site.likelihood, rows, row, function), 2);
        }
    }
    return 1 - squares / targets.squares;
}

/* A row that is alone at its site is measured from the cavity, which it has not moved. */
static void list_outliers(const matching *m, bf_member *member) {
    double far = bf_outlying_distance(member->statistics.target.count);
    double usual = bf_usual_sd_per_scale(&member->likelihood);
    for (size_t i = 0; i < m->problem.sites.all.rows; i++) {
        bf_site_rows site = bf_rows_at_site(m->propagation.observations, &m->problem, i);
        bf_belief belief = site.end == site.first + 1 ? m->propagation.cavities[i]
                                                      : m->propagation.tilted[i].moments;
        double noise = usual * hypot(site.noise, site.rows->values[BF_NOISE][site.first]);
        for (size_t row = site.first; row < site.end; row++) {
            double z = (bf_row_value(site.rows, row) - belief.mean) /
                       sqrt(belief.variance + noise * noise);
            if (fabs(z) > far) {
                bf_list_outlier(&member->review, site.rows->places[row], z);
            }
        }
    }
}

static effort final_effort(const bf_gp_problem *problem) {
    if (problem->is_thrifty) {
        return OF_AN_APPROXIMATION;
    }
    if (problem->sites.all.rows <= SMALL_PROBLEM) {
        return OF_A_SMALL_PROBLEM;
    }
    return problem->solver->is_exact ? OF_AN_EXACT_SOLVER : OF_AN_APPROXIMATION;
}

bf_status bf_fit_match(bf_call *call, const bf_observations *observations, const bf_trend *trend) {
    bf_member *member = call->member;
    bf_gp *gp = member->gp;
    bf_observations with_copies = *observations;
    matching m = {0};
    with_copies.discounts_copies = false;
    bf_status status = sweep(call, &with_copies, final_effort(&gp->problem), &m);
    if (status == BF_OK) {
        member->posterior.converged &= m.propagation.change < UNSETTLED;
        member->posterior.r_squared = r_squared_of(&m);
        if (bf_traits_of(&member->likelihood).has_degrees) {
            list_outliers(&m, member);
        }
    }
    bf_arena_free(&m.arena);
    if (status != BF_OK || gp->problem.solver->streaming == NULL) {
        return status;
    }
    gp->rows_seen = (double)gp->rows.inputs.rows;
    return gp->problem.solver->streaming->absorb(gp, &(bf_gp_source){.seed = member->spec.seed},
                                                 trend, &call->model->warnings, &call->model->arena,
                                                 call->error);
}
