/* Fits a GP whose kernel, solver and hyperparameters are still to be chosen. */
#include "fit/gp_steps.h"

#include "base/pace.h"
#include "base/threads.h"
#include "fit/layers/layers.h"
#include "gp/rows.h"
#include "select/hyperparameters/objective.h"
#include "select/solver_choice.h"
#include "spec/expressions.h"

#include <math.h>

/* With fewer, a second thread costs more than it gains. */
enum {
    FEWEST_ROWS_FOR_THREADS = 64
};

/* With fewer, a streaming solver saves less than its trial costs beside a broad part. */
enum {
    FEWEST_LAYERED_SITES_TO_STREAM = 100000
};

bf_status bf_fit_take_kernel(bf_call *call, const bf_expr *kernel, const bf_extent *extents) {
    bf_member *member = call->member;
    BF_TRY(bf_member_build_kernel(member, kernel, extents, &call->model->arena, call->error));
    return BF_NEW(&call->model->arena, member->gp->problem.values,
                  member->gp->kernel.parameter_count, call->error);
}

bf_status bf_fit_take_first_kernel(bf_call *call, const bf_extent *extents) {
    const bf_member *member = call->member;
    bf_expr *expr = NULL;
    BF_TRY(bf_spec_kernel(&member->spec, member->inputs, &call->model->arena, &expr, call->error));
    return bf_fit_take_kernel(call, expr, extents);
}

bf_status bf_fit_take_kernel_of(bf_call *call, const bf_member *guide, const bf_extent *extents) {
    bf_arena *arena = &call->model->arena;
    bf_text text = {.arena = arena};
    bf_kernel_printer printer = {.kernel = &guide->gp->kernel,
                                 .values = guide->gp->problem.values,
                                 .style = BF_PRINT_STARTS,
                                 .text = &text};
    const char *written = NULL;
    bf_expr *expr = NULL;
    bf_kernel_print_node(&printer, guide->gp->kernel.root, " + ");
    BF_TRY(bf_text_finish(&text, &written, call->error));
    BF_TRY(bf_expr_parse(written, "the chosen kernel", arena, &expr, call->error));
    BF_TRY(bf_fit_take_kernel(call, expr, extents));
    return bf_fit_copy_runners_up(call, &guide->runners_up);
}

/* A search keeps to a budget of its own, and always finishes its final fit. */
static void start_monitor(const bf_call *call, bf_monitor *monitor) {
    bf_monitor_start(monitor, call->options);
    monitor->may_hurry = call->member->spec.kernel_choice != BF_KERNEL_SEARCH;
}

bf_status bf_fit_choose_kernel(bf_call *call, bf_estimation *estimation) {
    bf_member *member = call->member;
    bf_gp *gp = member->gp;
    if (member->spec.kernel_choice == BF_KERNEL_GIVEN || gp->problem.sites.all.rows <= 2) {
        return BF_OK;
    }
    bf_monitor monitor;
    start_monitor(call, &monitor);
    estimation->spec = &member->spec;
    estimation->monitor = &monitor;
    bf_status status = bf_choose_kernel(&gp->problem, &gp->kernel, estimation, &call->model->arena,
                                        &member->runners_up, call->error);
    estimation->monitor = NULL;
    return status;
}

bf_status bf_fit_estimate(bf_call *call, bf_estimation estimation, double *score) {
    bf_member *member = call->member;
    bf_gp *gp = member->gp;
    bf_estimation_result result;
    bf_monitor monitor;
    start_monitor(call, &monitor);
    estimation.spec = &member->spec;
    estimation.monitor = &monitor;
    BF_TRY(bf_estimate_hyperparameters(&gp->problem, &estimation, &call->model->arena, &result,
                                       call->error));
    if (score != NULL) {
        *score = result.log_evidence + result.log_occam_factor;
    }
    gp->uncertainty = result.uncertainty;
    /* All the sites would narrow each posterior by the root of their ratio to the sample. */
    double sites =
        fmax((double)gp->problem.sites.all.rows, bf_gp_has_sample(member->gp) ? gp->rows_seen : 0);
    double narrowing = result.count > 0 ? 0.5 * log(sites / result.sites) : 0;
    member->posterior.log_occam_factor = result.log_occam_factor - narrowing * (double)result.count;
    member->posterior.converged = result.converged;
    return BF_OK;
}

/* Chooses the kernel if that is asked, and estimates its values. If the estimation has starts, the
 * kernel is only refined. */
static bf_status estimate(bf_call *call, bf_estimation estimation) {
    BF_TRY(bf_fit_choose_kernel(call, &estimation));
    return bf_fit_estimate(call, estimation, NULL);
}

/* Turns to the streaming solver if it predicts as well as the local one, or if the fit is to be
 * monotone. A kernel that was chosen is then chosen anew, because under much noise a few neighbours
 * say little of smoothness. */
static bf_status try_streaming(bf_call *call, const bf_extent *extents, const bf_trend *trend) {
    bf_member *member = call->member;
    bf_gp_problem *problem = &member->gp->problem;
    const bf_solver *chosen = member->spec.is_monotone ? bf_streaming_solver() : problem->solver;
    bool is_worth_a_trial =
        !(problem->has_broad_part && problem->sites.all.rows < FEWEST_LAYERED_SITES_TO_STREAM) &&
        !bf_is_late(call->options, BF_LATE_TO_BEGIN);
    if (chosen == problem->solver && is_worth_a_trial) {
        BF_TRY(bf_options_report(call->options, "choosing a solver", call->error));
        BF_TRY(bf_choose_solver_by_holdout(member->gp, trend, member->spec.seed, &chosen,
                                           call->error));
    }
    if (chosen == problem->solver) {
        return BF_OK;
    }
    problem->solver = chosen;
    if (member->spec.kernel_choice == BF_KERNEL_GIVEN || problem->has_broad_part) {
        return BF_OK;
    }
    problem->noise_shape = (bf_noise_shape){0};
    return estimate(call, (bf_estimation){.extents = extents,
                                          .start_noise = problem->noise,
                                          .start_size = BF_SMALL_SAMPLE});
}

/* Turns to the streaming solver, under --solver auto, if the rows do not fit in memory. */
static bf_status make_room(bf_call *call, const bf_gp_source *source) {
    bf_member *member = call->member;
    bool may_stream = member->spec.solver == NULL && member->spec.noise != 0 &&
                      bf_member_is_normal(member) && member->spec.hyper != BF_HYPER_AVERAGE;
    if (!may_stream || bf_gp_require_room(member->gp, source, NULL) == BF_OK) {
        return BF_OK;
    }
    member->gp->problem.solver = bf_streaming_solver();
    return BF_WARN(call,
                   "the rows do not fit in memory, so the %s solver streamed them; it may "
                   "miss fine structure",
                   bf_streaming_solver()->name);
}

bf_status bf_fit_pose_gp(bf_call *call, const bf_gp_source *source, bf_extent **extents,
                         bf_trend *trend) {
    bf_member *member = call->member;
    bf_block rows;
    BF_TRY(make_room(call, source));
    BF_TRY(bf_gp_read_rows(member->gp, source, &rows, call->error));
    BF_TRY(BF_NEW(&call->scratch, *extents, rows.inputs.columns, call->error));
    bf_extents_add(*extents, &rows);
    BF_TRY(bf_fit_take_first_kernel(call, *extents));
    member->gp->problem.noise = member->spec.noise;
    return bf_fit_set_rows(call, &rows, trend);
}

bf_status bf_fit_take_solver(bf_call *call) {
    const bf_member *member = call->member;
    bf_gp *gp = member->gp;
    if (gp->rows.inputs.rows < FEWEST_ROWS_FOR_THREADS &&
        member->spec.kernel_choice != BF_KERNEL_SEARCH) {
        bf_threads_set(1); /* until the call ends */
    }
    if (gp->problem.solver->streaming == NULL) {
        BF_TRY(bf_choose_solver(&gp->problem, NULL, &member->spec, call->error));
    }
    return BF_OK;
}

bf_status bf_fit_learning_values(bf_call *call, const bf_gp_source *source, const bf_member *guide,
                                 const bf_member *sibling) {
    bf_member *member = call->member;
    bf_extent *extents = NULL;
    bf_trend trend;
    BF_TRY(bf_fit_pose_gp(call, source, &extents, &trend));
    bf_gp *gp = member->gp;
    BF_TRY(bf_fit_take_solver(call));
    BF_TRY(bf_fit_try_layers(&(bf_layering){call, source, guide, extents, &trend}));
    if (!gp->problem.has_broad_part) {
        BF_TRY(estimate(call, (bf_estimation){.extents = extents, .is_partner = sibling != NULL}));
    }
    if (gp->problem.solver->is_local && member->spec.solver == NULL) {
        BF_TRY(try_streaming(call, extents, &trend));
    }
    if (gp->problem.solver->streaming != NULL) {
        BF_TRY(bf_fit_stream_rows(call, source, &trend));
    }
    return bf_fit_condition(call, &trend, NULL, false);
}
