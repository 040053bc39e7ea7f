/* What a model file holds of a GP. */
#include "store/format.h"

#include "gp/rows.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bf_status restore_rows(bf_model *model, bf_matrix cells, bf_error *error) {
    bf_gp *gp = model->gp;
    BF_TRY(bf_block_new(cells.rows, model->roles.inputs.count, &model->arena, &gp->rows, error));
    gp->rows.inputs.rows = cells.rows;
    bf_matrix_copy(cells, bf_block_cells(&gp->rows));
    gp->problem.noise = model->posterior.noise_sd;
    return bf_sites_of(&gp->rows, 0, &model->arena, &gp->problem.sites, error);
}

static void transfer_dual(bf_archive *archive, bf_model *model) {
    bf_gp *gp = model->gp;
    const bf_solver *solver = gp->problem.solver;
    size_t columns = model->posterior.weights.centered.rows;
    size_t rows = gp->problem.sites.all.rows;
    if (solver->transfer != NULL && archive->status == BF_OK) {
        rows = solver->transfer(archive, gp, columns);
    }
    if (!solver->is_exact) {
        bf_archive_number(archive, "held_out.rows", &gp->held_out.count);
        bf_archive_number(archive, "held_out.rmse", &gp->held_out.rmse);
        bf_archive_number(archive, "held_out.coverage", &gp->held_out.coverage);
    }
    bf_archive_matrix(archive, "gp.dual", rows, columns, &gp->dual);
}

static void transfer_noise_shape(bf_archive *archive, bf_model *model) {
    bf_noise_shape *shape = &model->gp->problem.noise_shape;
    bf_matrix weights = bf_matrix_of(shape->weights, shape->count, 1);
    double count = 0;
    bf_archive_matrix(archive, "noise.axes", 3, model->roles.inputs.count, &shape->axes);
    for (size_t d = 0; archive->status == BF_OK && d < shape->axes.columns; d++) {
        double terms = *bf_at(shape->axes, 0, d);
        bf_archive_check(archive,
                         terms >= 0 && terms <= BF_MOST_NOISE_TERMS && terms == floor(terms),
                         "noise.axes");
        count += terms;
    }
    bf_archive_matrix(archive, "noise.weights", archive->status == BF_OK ? (size_t)count : 0, 1,
                      &weights);
    if (bf_is_loading(archive)) {
        *shape = (bf_noise_shape){&model->roles.inputs, shape->axes, weights.rows, weights.data};
    }
}

static void transfer_runners_up(bf_archive *archive, bf_runners_up *rivals) {
    bf_matrix gaps = bf_matrix_of(rivals->gaps, rivals->kernels.count, 1);
    bf_archive_number(archive, "choice.tried", &rivals->tried);
    if (archive->status != BF_OK || rivals->tried == 0) {
        return;
    }
    bf_archive_number(archive, "choice.sites", &rivals->sites);
    bf_archive_flag(archive, "choice.cut_short", &rivals->is_cut_short);
    bf_archive_strings(archive, "choice.kernels", &rivals->kernels);
    bf_archive_strings(archive, "choice.shapes", &rivals->shapes);
    bf_archive_check(archive, rivals->shapes.count == rivals->kernels.count, "choice.shapes");
    bf_archive_matrix(archive, "choice.gaps", rivals->kernels.count, 1, &gaps);
    if (bf_is_loading(archive)) {
        rivals->gaps = gaps.data;
    }
}

static void transfer_members(bf_archive *archive, bf_model *model) {
    bf_uncertainty *uncertainty = &model->gp->uncertainty;
    size_t rows = model->posterior.weights.centered.rows;
    bf_matrix nodes = uncertainty->nodes;
    nodes.rows = bf_node_size(&model->gp->problem);
    bf_archive_matrix(archive, "gp.spreads", BF_SPREAD_FIELDS,
                      model->gp->kernel.parameter_count + 1, &uncertainty->spreads);
    bf_archive_matrix(archive, "gp.nodes", nodes.rows, SIZE_MAX, &nodes);
    bf_archive_check(archive, nodes.columns == 0 || model->gp->problem.solver->is_exact,
                     "gp.nodes");
    if (bf_is_loading(archive)) {
        uncertainty->nodes = nodes;
        bf_archive_rebuild(archive, bf_model_make_members(model, archive->error));
    }
    for (size_t k = 0; archive->status == BF_OK && k < model->member_count; k++) {
        bf_model *member = &model->members[k];
        const bf_gp_problem *own = &member->gp->problem;
        bf_archive_check(archive, bf_solver_takes(own->solver, own->kernel, own->values),
                         "gp.nodes");
        char keys[3][48];
        snprintf(keys[0], sizeof keys[0], "node.%zu.centered", k + 1);
        snprintf(keys[1], sizeof keys[1], "node.%zu.plain", k + 1);
        snprintf(keys[2], sizeof keys[2], "node.%zu.dual", k + 1);
        bf_transfer_weights(archive, keys[0], keys[1], model->resolved.basis.term_count,
                            &member->posterior.weights);
        bf_archive_check(archive, member->posterior.weights.centered.rows == rows, keys[0]);
        bf_archive_matrix(archive, keys[2], bf_model_site_count(model), rows, &member->gp->dual);
    }
}

void bf_transfer_gp(bf_archive *archive, bf_model *model) {
    const char *kernel = NULL;
    const char *solver = archive->is_reading ? NULL : model->gp->problem.solver->name;
    if (!archive->is_reading) {
        bf_archive_record(archive,
                          bf_model_kernel_text(model, archive->arena, &kernel, archive->error));
    }
    bf_archive_text(archive, "kernel", &kernel);
    bf_archive_text(archive, "solver", &solver);
    bf_archive_check(archive, kernel != NULL, "kernel");
    bf_archive_check(archive, bf_solver_named(solver) != NULL, "solver");
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive, bf_model_set_kernel(model, kernel, archive->error));
    }
    if (archive->status != BF_OK || model->summary.target.count == 0) {
        return;
    }
    bf_gp *gp = model->gp;
    if (archive->is_reading) {
        gp->problem.solver = bf_solver_named(solver);
        bf_archive_check(archive,
                         bf_solver_takes(gp->problem.solver, &gp->kernel, gp->problem.values),
                         "solver");
    }
    bf_matrix cells = archive->is_reading ? (bf_matrix){0} : bf_block_cells(&gp->rows);
    bf_archive_matrix(archive, "gp.rows", SIZE_MAX, model->roles.inputs.count + BF_ROLE_COUNT,
                      &cells);
    bf_check_saved_points(archive, &model->roles.inputs, cells, "gp.rows");
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive, restore_rows(model, cells, archive->error));
    }
    transfer_dual(archive, model);
    bf_archive_number(archive, "jitter", &gp->problem.jitter);
    bf_archive_number(archive, "target_scale", &gp->problem.target_scale);
    if (bf_option_is(model->definition, "noise", "varying")) {
        transfer_noise_shape(archive, model);
    }
    transfer_runners_up(archive, &model->runners_up);
    transfer_members(archive, model);
}
