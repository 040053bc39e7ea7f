/* The state-space solver's table. Its dual is the remainders, and its state the smoother. */
#include "gp/gp.h"
#include "gp/regression.h"
#include "gp/solvers.h"
#include "gp/statespace/statespace.h"
#include "linalg/cholesky.h"

#include <math.h>

static double memory(const bf_gp_problem *problem, size_t sites) {
    size_t targets = problem->sites.trend.columns + 1;
    double states = fmin(BF_MOST_STATES, bf_markov_size(problem->kernel, problem->values));
    return (double)sites * (double)(targets + 2) + bf_smoother_memory(states, targets, sites);
}

static bf_status condition(bf_gp *gp, const bf_conditioning *job, bf_conditioned *result,
                           bf_error *error) {
    bf_evidence evidence = {.problem = &gp->problem};
    bf_matrix targets = bf_trend_and_residual(&gp->problem.sites);
    bf_smoother *smoother = NULL;
    BF_TRY(bf_statespace_open(&evidence, job->scratch, error));
    BF_TRY(bf_statespace_value(&evidence, error));
    if (!isfinite(evidence.log_evidence)) {
        return BF_OK;
    }
    result->update = bf_statespace_update(&evidence);
    BF_TRY(bf_matrix_new(targets.rows, targets.columns, &gp->cache->arena, &gp->dual, error));
    bf_remainders(result->update, targets, gp->dual);
    BF_TRY(bf_smoother_new(&gp->problem, gp->dual, &gp->cache->arena, &smoother,
                           (bf_smoothed_sites){.residuals = result->residuals}, error));
    gp->cache->state = smoother;
    result->log_evidence = smoother != NULL ? evidence.log_evidence : NAN;
    return BF_OK;
}

static bf_status restore(const bf_gp *gp, bf_arena *arena, void **state, bf_error *error) {
    bf_smoother *smoother = NULL;
    BF_TRY(
        bf_smoother_new(&gp->problem, gp->dual, arena, &smoother, (bf_smoothed_sites){0}, error));
    *state = smoother;
    return BF_OK;
}

static const double *trend_weights(const bf_evidence *evidence) {
    bf_matrix update = bf_statespace_update(evidence);
    return bf_at(update, 0, update.columns - 1);
}

/* A point may need a segment of the smoother run anew. */
static double prediction_cost(const bf_gp *gp) {
    (void)gp;
    return 1e4;
}

/* Factors all of K, as the dense solver would have, and solves for the remainders. */
static bf_status dense_form(const bf_gp *gp, bf_arena *arena, bf_dense_form *form,
                            bf_error *error) {
    void *root = NULL;
    BF_TRY(bf_dense_solver()->restore(gp, arena, &root, error));
    if (root == NULL) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "the model has too little noise for dense algebra; fit it with --solver %s",
                       bf_dense_solver()->name);
    }
    *form = (bf_dense_form){gp->problem.sites.inputs, .root = *(const bf_matrix *)root};
    BF_TRY(bf_matrix_new(gp->dual.rows, gp->dual.columns, arena, &form->dual, error));
    bf_matrix_copy(gp->dual, form->dual);
    bf_cholesky_solve(form->root, form->dual);
    return BF_OK;
}

static void describe(const bf_gp *gp, bf_text *text) {
    (void)gp;
    bf_text_add(text, " (exact)");
}

const bf_solver BF_STATESPACE_SOLVER = {.name = "statespace",
                                        .title = "a statespace GP",
                                        .evidence = BF_EXACT_EVIDENCE,
                                        .is_exact = true,
                                        .refuses = bf_markov_refuses,
                                        .memory = memory,
                                        .prediction_cost = prediction_cost,
                                        .time_column = bf_markov_time,
                                        .state_size = bf_markov_size,
                                        .open = bf_statespace_open,
                                        .value = bf_statespace_value,
                                        .derivatives = bf_statespace_derivatives,
                                        .leave_each_out = bf_statespace_leave_each_out,
                                        .trend_weights = trend_weights,
                                        .condition = condition,
                                        .restore = restore,
                                        .prepare = bf_statespace_prepare,
                                        .predict = bf_statespace_predict,
                                        .covariance = bf_statespace_covariance,
                                        .draw = bf_statespace_draw,
                                        .leave_out = bf_statespace_leave_out,
                                        .dense_form = dense_form,
                                        .describe = describe};
