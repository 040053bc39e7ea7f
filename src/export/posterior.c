/* Lays a member's posterior out as the tables that exported code reads. */
#include "export/export.h"

#include "gp/groups.h"

/* A point is of a new group, which the terms of groups do not tie to any row. */
static bool is_apart_from_rows(const bf_member *node) {
    const bf_kernel *kernel = &node->gp->kernel;
    bool is_apart = node->gp->variance_factor == 1;
    for (size_t k = 0; is_apart && k < kernel->summands; k++) {
        const bf_kernel_node *levels =
            bf_group_term_of(kernel, bf_kernel_summand(kernel, k)).levels;
        is_apart =
            levels != NULL &&
            node->gp->problem.values[bf_leaf_index(levels, BF_PARAMETER_CORRELATION, 0)] == 0;
    }
    return is_apart;
}

size_t bf_exported_sites(const bf_member *member) {
    for (size_t k = 0; bf_member_site_count(member) > 0 && k < bf_node_count(member); k++) {
        if (!is_apart_from_rows(bf_node_at(member, k))) {
            return bf_node_at(member, k)->gp->dual.rows;
        }
    }
    return 0;
}

static void copy_by_rows(bf_matrix matrix, double *out) {
    for (size_t i = 0; i < matrix.rows; i++) {
        for (size_t j = 0; j < matrix.columns; j++) {
            *out++ = *bf_at(matrix, i, j);
        }
    }
}

static void pack_triangle(bf_matrix lower, double *out) {
    for (size_t i = 0; i < lower.rows; out += ++i) {
        copy_by_rows(bf_part(lower, i, 0, 1, i + 1), out);
    }
}

static void take_weights(const bf_weights *weights, size_t k, bf_posterior_tables *tables) {
    bf_matrix map = weights->centered;
    copy_by_rows(bf_rows_of(map, map.rows - 1, 1), bf_at(tables->weights, 0, k));
    copy_by_rows(bf_rows_of(map, 0, tables->rank), bf_at(tables->loadings, 0, k));
    for (size_t t = 0; t < tables->own_sds.rows; t++) {
        *bf_at(tables->own_sds, t, k) = bf_own_sd(weights, t);
    }
}

static bf_status allocate_for_form(const bf_dense_form *form, bf_arena *arena,
                                   bf_posterior_tables *tables, bf_error *error) {
    size_t nodes = tables->weights.columns;
    size_t sites = tables->sites;
    size_t triangle = sites * (sites + 1) / 2;
    BF_TRY(bf_matrix_new(sites * form->centers.columns, nodes, arena, &tables->centers, error));
    BF_TRY(bf_matrix_new(sites, nodes, arena, &tables->dual, error));
    BF_TRY(bf_matrix_new(sites * tables->rank, nodes, arena, &tables->corrections, error));
    BF_TRY(bf_matrix_new(triangle, nodes, arena, &tables->root, error));
    return bf_matrix_new(form->doubt_root.rows > 0 ? triangle : 0, nodes, arena,
                         &tables->doubt_root, error);
}

static bf_status take_form(const bf_member *node, size_t k, bf_arena *arena, bf_arena *scratch,
                           bf_posterior_tables *tables, bf_error *error) {
    bf_dense_form form;
    BF_TRY(node->gp->problem.solver->dense_form(node->gp, scratch, &form, error));
    if (bf_solver_is_sequential(node->gp->problem.solver)) {
        BF_TRY(bf_check_agreement(node, &form, scratch, error));
    }
    if (k == 0) {
        BF_TRY(allocate_for_form(&form, arena, tables, error));
    }
    copy_by_rows(form.centers, bf_at(tables->centers, 0, k));
    copy_by_rows(bf_columns(form.dual, form.dual.columns - 1, 1), bf_at(tables->dual, 0, k));
    bf_matrix_copy(bf_columns(form.dual, 0, tables->rank),
                   bf_matrix_of(bf_at(tables->corrections, 0, k), tables->sites, tables->rank));
    pack_triangle(form.root, bf_at(tables->root, 0, k));
    pack_triangle(form.doubt_root, bf_at(tables->doubt_root, 0, k));
    return BF_OK;
}

/* A member's nodes share their centers. */
static bf_status take_lifts(const bf_member *member, bf_arena *arena, bf_posterior_tables *tables,
                            bf_error *error) {
    const bf_monotone *held = bf_node_at(member, 0)->monotone;
    if (held == NULL || held->centers.rows == 0) {
        return BF_OK;
    }
    bf_matrix centers = held->centers;
    BF_TRY(bf_matrix_new(centers.rows * centers.columns, 1, arena, &tables->lift_centers, error));
    BF_TRY(bf_matrix_new(centers.rows, bf_node_count(member), arena, &tables->lift_dual, error));
    copy_by_rows(centers, tables->lift_centers.data);
    for (size_t k = 0; k < bf_node_count(member); k++) {
        copy_by_rows(bf_node_at(member, k)->monotone->dual, bf_at(tables->lift_dual, 0, k));
    }
    return BF_OK;
}

bf_status bf_tabulate_posterior(const bf_member *member, bf_arena *arena,
                                bf_posterior_tables *tables, bf_error *error) {
    const bf_weights *weights = &bf_node_at(member, 0)->posterior.weights;
    size_t nodes = bf_node_count(member);
    size_t terms = weights->centered.columns;
    bool has_spread = !bf_member_plugs_in(member);
    *tables = (bf_posterior_tables){.terms = terms,
                                    .rank = has_spread ? weights->centered.rows - 1 : 0,
                                    .sites = bf_exported_sites(member)};
    BF_TRY(bf_matrix_new(terms, nodes, arena, &tables->weights, error));
    BF_TRY(bf_matrix_new(terms * tables->rank, nodes, arena, &tables->loadings, error));
    BF_TRY(bf_matrix_new(has_spread && weights->apart.count > 0 ? terms : 0, nodes, arena,
                         &tables->own_sds, error));
    bf_status status = take_lifts(member, arena, tables, error);
    for (size_t k = 0; status == BF_OK && k < nodes; k++) {
        const bf_member *node = bf_node_at(member, k);
        bf_arena scratch = {0};
        take_weights(bf_final_weights(node), k, tables);
        status = tables->sites > 0 ? take_form(node, k, arena, &scratch, tables, error) : BF_OK;
        bf_arena_free(&scratch);
    }
    return status;
}
