/* Fits a GP: with hyperparameters that it estimates, or with those of an earlier model. */
#include "fit/fit.h"
#include "gp/rows.h"

#include "base/threads.h"
#include "linear/system.h"
#include "select/hyperparameters/objective.h"
#include "select/solver_choice.h"

#include <math.h>
#include <string.h>

/* The prior sd of each standardised term of a GP's trend, in sds of the target. */
static const double TREND_WIDTH = 2;

enum {
    /* Nodes that --hyper auto drew for a few rows say little of so many, and cost much. */
    MOST_AVERAGED_SITES = 400,
    MOST_UPDATED_SITES = 10000,
    FEWEST_ROWS_FOR_THREADS = 64
};

static size_t size_option(const bf_options *definition, const char *name) {
    return bf_option_given(definition, name) ? bf_min(bf_option_whole(definition, name), UINT32_MAX)
                                             : 0;
}

bf_status bf_model_new_gp(bf_model *model, bf_error *error) {
    const bf_solver *asked = bf_solver_asked(model->definition);
    BF_TRY(bf_gp_new(&model->resolved.basis, &model->arena, &model->gp, error));
    bf_gp_problem *problem = &model->gp->problem;
    problem->solver = asked != NULL ? asked : problem->solver;
    problem->neighbors = size_option(model->definition, "neighbors");
    problem->inducing = size_option(model->definition, "inducing");
    return BF_OK;
}

bf_status bf_model_set_kernel(bf_model *model, const char *text, bf_error *error) {
    bf_expr *expr = NULL;
    BF_TRY(bf_model_new_gp(model, error));
    BF_TRY(bf_expr_parse(text, "the kernel", &model->arena, &expr, error));
    BF_TRY(bf_kernel_build(expr, &model->roles.inputs,
                           (bf_kernel_hints){.callbacks = model->definition->kernels},
                           &model->arena, &model->gp->kernel, error));
    return bf_kernel_fixed_values(&model->gp->kernel, "it is fitted", &model->arena,
                                  &model->gp->problem.values, error);
}

bf_status bf_model_kernel_text(const bf_model *model, bf_arena *arena, const char **text,
                               bf_error *error) {
    bf_text builder = {.arena = arena};
    bf_kernel_print(&model->gp->kernel, model->gp->problem.values, BF_EXACT_DIGITS, " + ",
                    &builder);
    return bf_text_finish(&builder, text, error);
}

static bf_status make_trend(bf_call *call, bf_trend *trend) {
    const bf_model *model = call->model;
    bf_prior_request request = bf_definition_request(model->definition).prior;
    *trend = (bf_trend){.basis = &model->resolved.basis, .summary = &model->summary};
    BF_TRY(bf_weight_prior_new(&request, trend->basis, trend->summary, &call->scratch,
                               &trend->prior, call->error));
    double scale = bf_target_scale(trend->summary, request.has_intercept);
    model->gp->problem.target_scale = scale;
    for (size_t j = trend->prior.first_scaled;
         request.kind == BF_PRIOR_SCALED && j < bf_prior_rank(&trend->prior); j++) {
        bf_weight_prior_scale(&trend->prior, j, TREND_WIDTH * scale);
    }
    if (!trend->prior.is_flat) {
        return BF_OK;
    }
    /* Least squares finds dependent terms, and names them. */
    bf_linear_system system;
    BF_TRY(
        bf_linear_system_new(trend->basis, trend->summary, &call->scratch, &system, call->error));
    return bf_linear_solve(&system, &trend->prior, 0, &call->scratch, &(bf_linear_solution){0},
                           call->error);
}

static bf_status copy_uncertainty(bf_call *call, const bf_gp *old, bf_gp *gp) {
    bf_arena *arena = &call->model->arena;
    bf_matrix spreads = old->uncertainty.spreads;
    bf_matrix nodes = old->uncertainty.nodes;
    BF_TRY(
        bf_matrix_new(spreads.rows, spreads.columns, arena, &gp->uncertainty.spreads, call->error));
    bf_matrix_copy(spreads, gp->uncertainty.spreads);
    BF_TRY(bf_matrix_new(bf_node_size(&gp->problem), nodes.columns, arena, &gp->uncertainty.nodes,
                         call->error));
    for (size_t k = 0; k < gp->uncertainty.nodes.columns; k++) {
        size_t shared = BF_NODE_FIELDS + gp->kernel.parameter_count;
        double *node =
            memcpy(bf_at(gp->uncertainty.nodes, 0, k), bf_at(nodes, 0, k), shared * sizeof(double));
        bf_noise_shape narrow = old->problem.noise_shape;
        bf_noise_shape wide;
        narrow.weights = bf_at(nodes, shared, k);
        BF_TRY(
            bf_noise_shape_widen(&narrow, gp->kernel.inputs, &call->scratch, &wide, call->error));
        for (size_t j = 0; j < wide.count; j++) {
            node[shared + j] = wide.weights[j];
        }
    }
    return BF_OK;
}

static bf_status copy_runners_up(bf_call *call, const bf_runners_up *old) {
    bf_runners_up *list = &call->model->runners_up;
    *list = *old;
    list->kernels = list->shapes = (bf_strings){0};
    BF_TRY(bf_strings_add_all(&list->shapes, &old->shapes, &call->model->arena, call->error));
    BF_TRY(bf_strings_add_all(&list->kernels, &old->kernels, &call->model->arena, call->error));
    return old->kernels.count > 0 ? BF_COPY(&call->model->arena, list->gaps, old->gaps,
                                            old->kernels.count, call->error)
                                  : BF_OK;
}

/* If the earlier factor is in memory, the new rows go after the old ones and extend it. Rows
 * without noise must instead be sorted in, since a repeat would make the matrix singular. */
static bf_status take_rows_after(bf_call *call, const bf_gp_source *source, const bf_trend *trend,
                                 bool *extends) {
    bf_gp *gp = call->model->gp;
    const bf_gp *old = source->like;
    size_t kept = old->rows.inputs.rows;
    *extends = old->problem.solver->is_dense && bf_gp_built_state(old) != NULL;
    if (!*extends || old->problem.noise == 0) {
        BF_TRY(bf_gp_take_rows(call->model->gp, source, 0, trend, call->error));
        *extends = *extends && gp->problem.sites.all.rows == kept + source->rows->census.kept;
    }
    return *extends ? bf_gp_take_rows(call->model->gp, source, kept, trend, call->error) : BF_OK;
}

/* Gives a GP whose solver streams its sums over all the rows, and keeps only a sample of those. */
static bf_status stream_rows(bf_call *call, const bf_gp_source *source, const bf_trend *trend) {
    bf_model *model = call->model;
    bf_gp *gp = model->gp;
    if (gp->rows_seen == 0) {
        BF_TRY(bf_gp_take_rows(gp, source, 0, trend, call->error));
    }
    return gp->problem.solver->streaming->absorb(gp, source, trend, &model->warnings, &model->arena,
                                                 call->error);
}

/* An exact GP that auto chose gives way to another solver only when it has grown too large. */
static bf_status keep_solver(bf_call *call, const bf_gp_source *source, const bf_trend *trend,
                             bool *extends) {
    bf_gp_problem *problem = &call->model->gp->problem;
    if (problem->solver->streaming != NULL) {
        return stream_rows(call, source, trend);
    }
    if (problem->solver->is_dense && source->like->uncertainty.nodes.columns == 0 &&
        problem->sites.all.rows > MOST_UPDATED_SITES) {
        BF_TRY(bf_choose_solver(problem, problem->values, call->model->definition, call->error));
    }
    if (*extends && !problem->solver->is_dense) {
        *extends = false;
        return bf_gp_take_rows(call->model->gp, source, 0, trend, call->error);
    }
    return BF_OK;
}

static bf_status keep_hyperparameters(bf_call *call, const bf_model *earlier,
                                      const bf_gp_source *source) {
    bf_model *model = call->model;
    const bf_gp *old = earlier->gp;
    const char *kernel = NULL;
    bf_trend trend;
    bool extends = false;
    BF_TRY(bf_model_kernel_text(earlier, &call->scratch, &kernel, call->error));
    BF_TRY(bf_model_set_kernel(model, kernel, call->error));
    bf_gp *gp = model->gp;
    gp->problem.solver = old->problem.solver;
    gp->problem.noise = old->problem.noise;
    gp->problem.jitter = old->problem.jitter;
    model->posterior.log_occam_factor = earlier->posterior.log_occam_factor;
    model->posterior.converged = earlier->posterior.converged;
    BF_TRY(bf_noise_shape_widen(&old->problem.noise_shape, &model->roles.inputs, &model->arena,
                                &gp->problem.noise_shape, call->error));
    BF_TRY(make_trend(call, &trend));
    gp->problem.target_scale = old->problem.target_scale;
    BF_TRY(take_rows_after(call, source, &trend, &extends));
    BF_TRY(keep_solver(call, source, &trend, &extends));
    BF_TRY(copy_uncertainty(call, old, gp));
    BF_TRY(copy_runners_up(call, &earlier->runners_up));
    BF_TRY(bf_gp_condition(gp,
                           (bf_conditioning){.trend = &trend,
                                             .earlier = extends ? old : NULL,
                                             .options = call->options},
                           &model->arena, &model->posterior, call->error));
    return bf_fit_members(call, &trend, earlier, extends);
}

static bf_status build_kernel(bf_call *call, const bf_extent *extents) {
    bf_model *model = call->model;
    bf_expr *expr = NULL;
    BF_TRY(bf_definition_kernel(model->definition, &model->roles.inputs, &model->arena, &expr,
                                call->error));
    BF_TRY(bf_kernel_build(expr, &model->roles.inputs,
                           (bf_kernel_hints){extents, model->definition->kernels}, &model->arena,
                           &model->gp->kernel, call->error));
    return BF_NEW(&model->arena, model->gp->problem.values, model->gp->kernel.parameter_count,
                  call->error);
}

/* With starts in the estimation, the kernel is only refined. */
static bf_status estimate(bf_call *call, bf_estimation estimation) {
    bf_model *model = call->model;
    bf_gp *gp = model->gp;
    bf_watch watch;
    bf_watch_start(&watch, call->options);
    estimation.definition = model->definition;
    estimation.learns_noise = isnan(bf_option_number(model->definition, "noise"));
    estimation.watch = &watch;
    if (bf_definition_chooses_kernel(model->definition) && gp->problem.sites.all.rows > 2) {
        BF_TRY(bf_choose_kernel(&gp->problem, &gp->kernel, &estimation, &model->arena,
                                &model->runners_up, call->error));
    }
    BF_TRY(bf_estimate_hyperparameters(&gp->problem, &estimation, &model->arena, call->error));
    gp->uncertainty = estimation.uncertainty;
    /* All the sites would narrow each posterior by the root of their ratio to the sample. */
    double sites =
        fmax((double)gp->problem.sites.all.rows, bf_gp_has_sample(model->gp) ? gp->rows_seen : 0);
    double narrowing = estimation.count > 0 ? 0.5 * log(sites / estimation.sites) : 0;
    model->posterior.log_occam_factor =
        estimation.log_occam_factor - narrowing * (double)estimation.count;
    model->posterior.converged = estimation.converged;
    return BF_OK;
}

/* Under much noise a few neighbours say little of smoothness, so the sparse solver judges anew. */
static bf_status try_sparse(bf_call *call, const bf_extent *extents, const bf_trend *trend) {
    bf_model *model = call->model;
    bf_gp_problem *problem = &model->gp->problem;
    bool does = false;
    BF_TRY(bf_options_report(call->options, "choosing a solver", call->error));
    BF_TRY(bf_sparse_does_as_well(model->gp, trend, bf_option_whole(model->definition, "seed"),
                                  &does, call->error));
    if (!does) {
        return BF_OK;
    }
    problem->solver = bf_streaming_solver();
    if (!bf_definition_chooses_kernel(model->definition)) {
        return BF_OK;
    }
    problem->noise_shape = (bf_noise_shape){0};
    return estimate(call, (bf_estimation){.extents = extents,
                                          .start_noise = problem->noise,
                                          .start_size = BF_SMALL_SAMPLE});
}

/* Under --solver auto, rows that do not fit in memory are streamed. */
static bf_status make_room(bf_call *call, const bf_gp_source *source) {
    bf_model *model = call->model;
    bool may_stream = bf_solver_asked(model->definition) == NULL &&
                      bf_option_number(model->definition, "noise") != 0 &&
                      !bf_option_is(model->definition, "hyper", "average");
    if (!may_stream || bf_gp_require_room(model->gp, source, NULL) == BF_OK) {
        return BF_OK;
    }
    model->gp->problem.solver = bf_streaming_solver();
    return bf_strings_add(&model->warnings, &model->arena, call->error,
                          "the rows do not fit in memory, so the %s solver streamed them; it may "
                          "miss fine structure",
                          bf_streaming_solver()->name);
}

bf_status bf_gp_pose(bf_call *call, const bf_gp_source *source, bf_extent **extents,
                     bf_trend *trend) {
    bf_model *model = call->model;
    bf_block rows;
    BF_TRY(bf_model_new_gp(model, call->error));
    BF_TRY(make_room(call, source));
    BF_TRY(bf_gp_read_rows(model->gp, source, &rows, call->error));
    BF_TRY(BF_NEW(&call->scratch, *extents, rows.inputs.columns, call->error));
    bf_extents_add(*extents, &rows);
    BF_TRY(build_kernel(call, *extents));
    model->gp->problem.noise = bf_option_number(model->definition, "noise");
    BF_TRY(make_trend(call, trend));
    return bf_gp_set_rows(model->gp, &rows, 0, trend, call->error);
}

static bf_status learn_hyperparameters(bf_call *call, const bf_gp_source *source) {
    bf_model *model = call->model;
    bf_extent *extents = NULL;
    bf_trend trend;
    BF_TRY(bf_gp_pose(call, source, &extents, &trend));
    bf_gp *gp = model->gp;
    if (gp->rows.inputs.rows < FEWEST_ROWS_FOR_THREADS &&
        !bf_option_is(model->definition, "kernel", "search")) {
        bf_threads_set(1); /* until the call ends */
    }
    if (gp->problem.solver->streaming == NULL) {
        BF_TRY(bf_choose_solver(&gp->problem, NULL, model->definition, call->error));
    }
    BF_TRY(estimate(call, (bf_estimation){.extents = extents}));
    if (gp->problem.solver->is_local && bf_solver_asked(model->definition) == NULL) {
        BF_TRY(try_sparse(call, extents, &trend));
    }
    if (gp->problem.solver->streaming != NULL) {
        BF_TRY(stream_rows(call, source, &trend));
    }
    BF_TRY(bf_gp_condition(gp, (bf_conditioning){.trend = &trend, .options = call->options},
                           &model->arena, &model->posterior, call->error));
    return bf_fit_members(call, &trend, NULL, false);
}

static bool has_outgrown_nodes(const bf_fit_source *source) {
    const bf_model *like = source->like;
    return like->member_count > 0 && bf_option_is(like->definition, "hyper", "auto") &&
           like->gp->rows.inputs.rows + source->rows->census.kept > MOST_AVERAGED_SITES;
}

bf_status bf_fit_gp(bf_call *call, const bf_fit_source *source) {
    const bf_gp **parts = NULL;
    BF_TRY(BF_NEW(&call->scratch, parts, source->part_count, call->error));
    for (size_t k = 0; k < source->part_count; k++) {
        parts[k] = source->parts[k]->gp;
    }
    bool keeps_values = source->like != NULL && !has_outgrown_nodes(source);
    bf_gp_source rows = {.parts = parts,
                         .part_count = source->part_count,
                         .rows = source->rows,
                         .like = keeps_values ? source->like->gp : NULL,
                         .seed = bf_option_whole(call->model->definition, "seed")};
    if (keeps_values) {
        BF_TRY(keep_hyperparameters(call, source->like, &rows));
    } else {
        BF_TRY(learn_hyperparameters(call, &rows));
    }
    BF_TRY(bf_model_add_warnings(call->model, call->error));
    return bf_model_add_doubts(call->model, keeps_values, &call->scratch, call->error);
}
