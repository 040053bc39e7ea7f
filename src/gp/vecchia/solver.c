/* The Vecchia solver's table. Its dual is the remainders, and its state the tree. */
#include "gp/gp.h"
#include "gp/regression.h"
#include "gp/solvers.h"
#include "gp/vecchia/vecchia.h"

#include <math.h>
#include <string.h>

static double memory(const bf_gp_problem *problem, size_t sites) {
    size_t columns = problem->sites.inputs.columns + problem->sites.trend.columns;
    return (double)sites * (1.2 * (double)columns + 4) +
           2 * bf_sets_memory(bf_min(sites, 2 * bf_min(sites, bf_vecchia_neighbors(problem))));
}

static double prediction_cost(const bf_gp *gp) {
    return pow((double)bf_vecchia_choices_of(gp)->prediction_neighbors, 2) / 4;
}

static bf_status restore(const bf_gp *gp, bf_arena *arena, void **state, bf_error *error) {
    bf_tree *tree = NULL;
    BF_TRY(bf_solver_require_memory(&gp->problem, gp->problem.sites.all.rows, 1, error));
    BF_TRY(BF_NEW(arena, tree, 1, error));
    *state = tree;
    BF_TRY(bf_tree_new(bf_vecchia_choices_of(gp)->metric, gp->problem.sites.inputs, arena, tree,
                       error));
    bf_tree_shuffle(tree);
    return BF_OK;
}

static bf_status condition(bf_gp *gp, const bf_conditioning *job, bf_conditioned *result,
                           bf_error *error) {
    bf_matrix targets = bf_trend_and_residual(&gp->problem.sites);
    bf_arena *arena = &gp->cache->arena;
    void *tree = NULL;
    bf_vecchia_choices *choices = NULL;
    BF_TRY(BF_NEW(arena, choices, 1, error));
    gp->own = choices;
    gp->variance_factor = 1;
    choices->has_cells = true;
    choices->prediction_neighbors = bf_min(2 * bf_vecchia_neighbors(&gp->problem), targets.rows);
    choices->gap_neighbors = choices->prediction_neighbors;
    BF_TRY(bf_metric_new(&gp->problem, arena, &choices->metric, error));
    BF_TRY(restore(gp, arena, &tree, error));
    BF_TRY(bf_tree_order(tree, SIZE_MAX, error));
    BF_TRY(bf_vecchia_whole_evidence(&gp->problem, tree, job, result, error));
    if (!isfinite(result->log_evidence)) {
        return BF_OK;
    }
    BF_TRY(bf_matrix_new(targets.rows, targets.columns, arena, &gp->dual, error));
    bf_remainders(result->update, targets, gp->dual);
    bf_tree_shuffle(tree);
    gp->cache->state = tree;
    return BF_OK;
}

static bf_status leave_out(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_error *error) {
    const bf_held_out_sites *known = &bf_vecchia_choices_of(gp)->held_out;
    if (count > 0 && count == known->count && sites != NULL &&
        memcmp(sites, known->sites, count * sizeof *sites) == 0) {
        for (size_t k = 0; k < count; k++) {
            errors[k] = known->errors[k];
            variances[k] = known->variances[k] + (gp->variance_factor - 1) * known->latents[k];
        }
        return BF_OK;
    }
    const void *tree = NULL;
    BF_TRY(bf_gp_state(gp, &tree, error));
    return bf_vecchia_predict_left_out(
        gp, tree, bf_vecchia_choices_of(gp)->prediction_neighbors,
        &(bf_held_out_sites){sites, count, 0, errors, variances, NULL}, error);
}

const bf_solver BF_VECCHIA_SOLVER = {.name = "vecchia",
                                     .title = "a vecchia GP",
                                     .evidence = "an approximation",
                                     .is_local = true,
                                     .memory = memory,
                                     .prediction_cost = prediction_cost,
                                     .plan = bf_vecchia_plan,
                                     .open = bf_vecchia_open,
                                     .value = bf_vecchia_value,
                                     .derivatives = bf_vecchia_derivatives,
                                     .leave_each_out = bf_vecchia_leave_each_out,
                                     .condition = condition,
                                     .tune = bf_vecchia_tune,
                                     .restore = restore,
                                     .prepare = bf_vecchia_prepare,
                                     .predict = bf_vecchia_predict,
                                     .covariance = bf_vecchia_covariance,
                                     .draw = bf_vecchia_draw,
                                     .leave_out = leave_out,
                                     .transfer = bf_vecchia_transfer,
                                     .put_summary = bf_vecchia_put_summary,
                                     .describe = bf_vecchia_describe};
