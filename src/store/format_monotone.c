/* What a model file holds of a member that is held monotone. */
#include "store/format.h"

#include "frame/complete.h"
#include "spec/directions.h"

#include <math.h>
#include <stdio.h>

/* A group may be absent from a virtual point, but its other levels are among the model's. */
static bool are_sound(const bf_inputs *inputs, bf_matrix points) {
    bool are = true;
    for (size_t d = 0; d < points.columns; d++) {
        const bf_input *input = &inputs->items[d];
        for (size_t i = 0; i < points.rows; i++) {
            double value = *bf_at(points, i, d);
            are &= fabs(value) <= BF_LARGEST_VALUE &&
                   (input->type != BF_COLUMN_CATEGORY || bf_is_level(input->levels.count, value) ||
                    (bf_is_group(inputs, d) && value >= bf_unseen_gap(input)));
        }
    }
    return are;
}

static void transfer_points(bf_archive *archive, const bf_inputs *inputs, const char *key,
                            size_t count, bf_matrix *points) {
    bf_matrix saved = *points;
    saved.columns = inputs->count;
    bf_archive_matrix(archive, key, count, inputs->count, &saved);
    if (bf_is_loading(archive)) {
        bf_archive_record(archive, bf_matrix_new(saved.rows, saved.columns, archive->arena, points,
                                                 archive->error));
        bf_archive_check(archive, are_sound(inputs, saved), key);
    }
    if (bf_is_loading(archive)) {
        bf_matrix_copy(saved, *points);
        bf_pad_points(*points);
    }
}

static void transfer_node(bf_archive *archive, const char *name, bf_member *node) {
    bf_monotone *held = node->monotone;
    bf_matrix means = {0};
    char key[64];
    if (!archive->is_reading) {
        bf_archive_record(archive,
                          bf_weights_means(&held->weights, archive->arena, &means, archive->error));
    }
    snprintf(key, sizeof key, "%smonotone.lifts", name);
    bf_archive_matrix(archive, key, held->ends.rows / 2, 1, &held->lifts);
    snprintf(key, sizeof key, "%smonotone.means", name);
    bf_archive_matrix(archive, key, node->resolved.basis.term_count, BF_MEANS_COLUMNS, &means);
    if (bf_is_loading(archive)) {
        bf_archive_record(archive,
                          bf_weights_with_means(&node->posterior.weights, means, archive->arena,
                                                &held->weights, archive->error));
    }
    if (held->centers.rows > 0) {
        snprintf(key, sizeof key, "%smonotone.dual", name);
        bf_archive_matrix(archive, key, held->centers.rows, 1, &held->dual);
    }
}

static void transfer_shared(bf_archive *archive, const bf_member *member, bf_monotone *shared) {
    bool has_kernel = bf_member_has_kernel(member);
    bf_archive_check(archive,
                     member->statistics.target.count > 0 &&
                         (!has_kernel || bf_solver_can_be_monotone(member->gp->problem.solver)),
                     "monotone.ends");
    bf_archive_matrix(archive, "monotone.tilts", bf_own_count(member->inputs), BF_TILT_COLUMNS,
                      &shared->tilts);
    transfer_points(archive, member->inputs, "monotone.ends", SIZE_MAX, &shared->ends);
    bf_archive_check(archive, shared->ends.rows % 2 == 0, "monotone.ends");
    if (has_kernel && shared->ends.rows > 0) {
        transfer_points(archive, member->inputs, "monotone.centers", SIZE_MAX, &shared->centers);
    }
}

void bf_transfer_monotone(bf_archive *archive, const bf_roles *roles, bf_member *member) {
    if (!member->spec.is_monotone || archive->status != BF_OK) {
        return;
    }
    bf_monotone shared = archive->is_reading ? (bf_monotone){0} : *member->monotone;
    if (archive->is_reading) {
        bf_archive_rebuild(archive, bf_spec_directions(&member->spec, roles, archive->arena,
                                                       &shared.signs, archive->error));
    }
    transfer_shared(archive, member, &shared);
    for (size_t k = 0; archive->status == BF_OK && k < bf_posterior_count(member); k++) {
        bf_member *node = bf_posterior_at(member, k);
        char name[32] = "";
        if (node != member) {
            snprintf(name, sizeof name, "node.%zu.", k + 1);
        }
        if (archive->is_reading) {
            bf_archive_record(archive,
                              BF_COPY(archive->arena, node->monotone, &shared, 1, archive->error));
        }
        if (archive->status == BF_OK) {
            transfer_node(archive, name, node);
        }
    }
}
