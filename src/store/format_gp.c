/* What a model file holds of a GP. */
#include "store/format.h"

#include "gp/rows.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* These arrays are saved as they are in memory, so another field needs a conversion here. */
_Static_assert(BF_SPREAD_FIELDS == 3 && BF_NODE_FIELDS == 4,
               "the layout of gp.spreads and gp.nodes");

static bf_status restore_rows(bf_member *member, bf_matrix cells, bf_arena *arena,
                              bf_error *error) {
    bf_gp *gp = member->gp;
    BF_TRY(bf_block_new(cells.rows, member->inputs->count, arena, &gp->rows, error));
    gp->rows.inputs.rows = cells.rows;
    bf_matrix_copy(cells, bf_columns(bf_block_cells(&gp->rows), 0, cells.columns));
    gp->problem.noise = member->posterior.noise_sd;
    return bf_sites_of(&gp->rows, 0, gp->has_stand_ins, arena, &gp->problem.sites, error);
}

/* Each site's value, count and known variance. A loaded site has no base, and its value has that.
 */
static void transfer_stand_ins(bf_archive *archive, bf_sites *sites) {
    size_t count = sites->all.rows;
    bf_matrix cells = {0};
    if (!archive->is_reading) {
        bf_archive_record(archive, bf_matrix_new(count, 3, archive->arena, &cells, archive->error));
    }
    if (!archive->is_reading && archive->status == BF_OK) {
        bf_matrix_copy(bf_columns(sites->trend, sites->trend.columns, 3), cells);
        bf_simd()->add_scaled(count, 1, sites->base, cells.data);
    }
    bf_archive_matrix(archive, "gp.stand_ins", count, 3, &cells);
    if (bf_is_loading(archive)) {
        bf_matrix_copy(cells, bf_columns(sites->trend, sites->trend.columns, 3));
    }
}

static void transfer_dual(bf_archive *archive, bf_member *member) {
    bf_gp *gp = member->gp;
    const bf_solver *solver = gp->problem.solver;
    size_t columns = member->posterior.weights.centered.rows;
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

static void transfer_noise_shape(bf_archive *archive, const bf_member *member, const char *axes_key,
                                 const char *weights_key, bf_noise_shape *shape) {
    bf_matrix weights = bf_matrix_of(shape->weights, shape->count, 1);
    double count = 0;
    bf_archive_matrix(archive, axes_key, 3, member->inputs->count, &shape->axes);
    for (size_t d = 0; archive->status == BF_OK && d < shape->axes.columns; d++) {
        double terms = *bf_at(shape->axes, 0, d);
        bf_archive_check(
            archive, terms >= 0 && terms <= BF_MOST_NOISE_TERMS && terms == floor(terms), axes_key);
        count += terms;
    }
    bf_archive_matrix(archive, weights_key, archive->status == BF_OK ? (size_t)count : 0, 1,
                      &weights);
    if (bf_is_loading(archive)) {
        *shape = (bf_noise_shape){member->inputs, shape->axes, weights.rows, weights.data};
    }
}

static void transfer_runners_up(bf_archive *archive, bf_runners_up *runners_up) {
    bf_matrix gaps = bf_matrix_of(runners_up->gaps, runners_up->kernels.count, 1);
    bf_archive_number(archive, "choice.tried", &runners_up->tried);
    if (archive->status != BF_OK || runners_up->tried == 0) {
        return;
    }
    bf_archive_number(archive, "choice.sites", &runners_up->sites);
    bf_archive_flag(archive, "choice.cut_short", &runners_up->is_cut_short);
    bf_archive_strings(archive, "choice.kernels", &runners_up->kernels);
    bf_archive_strings(archive, "choice.shapes", &runners_up->shapes);
    bf_archive_check(archive, runners_up->shapes.count == runners_up->kernels.count,
                     "choice.shapes");
    bf_archive_matrix(archive, "choice.gaps", runners_up->kernels.count, 1, &gaps);
    if (bf_is_loading(archive)) {
        runners_up->gaps = gaps.data;
    }
}

static void transfer_nodes(bf_archive *archive, bf_member *member) {
    bf_uncertainty *uncertainty = &member->gp->uncertainty;
    size_t rows = member->posterior.weights.centered.rows;
    bf_matrix nodes = uncertainty->nodes;
    nodes.rows = bf_node_size(&member->gp->problem);
    bf_archive_matrix(archive, "gp.spreads", BF_SPREAD_FIELDS,
                      member->gp->kernel.parameter_count + 1, &uncertainty->spreads);
    bf_archive_matrix(archive, "gp.nodes", nodes.rows, SIZE_MAX, &nodes);
    bf_archive_check(archive, nodes.columns == 0 || member->gp->problem.solver->is_exact,
                     "gp.nodes");
    if (bf_is_loading(archive)) {
        uncertainty->nodes = nodes;
        bf_archive_rebuild(archive, bf_member_make_nodes(member, archive->arena, archive->error));
    }
    for (size_t k = 0; archive->status == BF_OK && k < member->node_count; k++) {
        bf_member *node = &member->nodes[k];
        const bf_gp_problem *own = &node->gp->problem;
        bf_archive_check(archive, bf_solver_takes(own->solver, own->kernel, own->values),
                         "gp.nodes");
        char keys[3][48];
        snprintf(keys[0], sizeof keys[0], "node.%zu.centered", k + 1);
        snprintf(keys[1], sizeof keys[1], "node.%zu.plain", k + 1);
        snprintf(keys[2], sizeof keys[2], "node.%zu.dual", k + 1);
        bf_transfer_weights(archive, keys[0], keys[1], member->resolved.basis.term_count,
                            &node->posterior.weights);
        bf_archive_check(archive, node->posterior.weights.centered.rows == rows, keys[0]);
        bf_archive_matrix(archive, keys[2], bf_member_site_count(member), rows, &node->gp->dual);
    }
}

static bool is_mixture(bf_matrix shape) {
    bool is = true;
    for (size_t k = 0; k < shape.rows; k++) {
        is &= *bf_at(shape, k, BF_PART_WEIGHT) > 0 && *bf_at(shape, k, BF_PART_SCALE) > 0;
    }
    return is;
}

static void transfer_layers(bf_archive *archive, bf_member *member) {
    bf_gp *gp = member->gp;
    bf_calibration *c = &gp->calibration;
    double has_broad_part = gp->problem.has_broad_part;
    double is_calibrated = bf_is_calibrated(c);
    bf_archive_optional_number(archive, "gp.has_broad_part", 0, &has_broad_part);
    bf_archive_optional_number(archive, "gp.is_calibrated", 0, &is_calibrated);
    if (archive->is_reading) {
        gp->problem.has_broad_part = has_broad_part != 0;
    }
    if (is_calibrated == 0) {
        return;
    }
    bf_archive_check(archive, member->node_count == 0 && !gp->has_stand_ins, "gp.is_calibrated");
    bf_archive_matrix(archive, "calibration.curves", BF_WIDTH_KNOTS, BF_CURVE_COLUMNS, &c->curves);
    transfer_noise_shape(archive, member, "calibration.axes", "calibration.weights", &c->by_inputs);
    bf_archive_matrix(archive, "calibration.shape", BF_SHAPE_PARTS, BF_SHAPE_COLUMNS, &c->shape);
    bf_archive_check(archive, !bf_is_loading(archive) || is_mixture(c->shape), "calibration.shape");
}

void bf_transfer_gp(bf_archive *archive, bf_member *member) {
    const char *kernel = NULL;
    const char *solver = archive->is_reading ? NULL : member->gp->problem.solver->name;
    if (!archive->is_reading) {
        bf_archive_record(archive,
                          bf_member_kernel_text(member, archive->arena, &kernel, archive->error));
    }
    bf_archive_text(archive, "kernel", &kernel);
    bf_archive_text(archive, "solver", &solver);
    bf_archive_check(archive, kernel != NULL, "kernel");
    bf_archive_check(archive, bf_solver_named(solver) != NULL, "solver");
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive,
                           bf_member_read_kernel(member, kernel, archive->arena, archive->error));
    }
    if (archive->status != BF_OK || member->statistics.target.count == 0) {
        return;
    }
    bf_gp *gp = member->gp;
    if (archive->is_reading) {
        gp->problem.solver = bf_solver_named(solver);
        bf_archive_check(archive,
                         bf_solver_takes(gp->problem.solver, &gp->kernel, gp->problem.values),
                         "solver");
    }
    bf_matrix cells = archive->is_reading ? (bf_matrix){0} : bf_block_cells(&gp->rows);
    bf_archive_matrix(archive, "gp.rows", SIZE_MAX,
                      member->inputs->count + bf_transfer_role_count(archive), &cells);
    bf_check_saved_points(archive, member->inputs, cells, "gp.rows");
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive, restore_rows(member, cells, archive->arena, archive->error));
    }
    if (gp->has_stand_ins && archive->status == BF_OK) {
        transfer_stand_ins(archive, &gp->problem.sites);
    }
    transfer_dual(archive, member);
    bf_archive_number(archive, "jitter", &gp->problem.jitter);
    bf_archive_number(archive, "target_scale", &gp->problem.target_scale);
    if (member->spec.noise_kind == BF_NOISE_VARYING) {
        transfer_noise_shape(archive, member, "noise.axes", "noise.weights",
                             &gp->problem.noise_shape);
    }
    transfer_runners_up(archive, &member->runners_up);
    transfer_nodes(archive, member);
    transfer_layers(archive, member);
}
