#include "predict/probe.h"

#include "frame/complete.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_POINTS = 256,
    POINTS_WITH_LEVELS = 4096, /* so that a rare level is among them */
    FEWEST_POINTS = 16
};

/* Kernel values to spend on the inputs' effects. */
static const double EFFECT_BUDGET = 3e8;

static size_t affordable_count(const bf_member *member) {
    const bf_gp *gp = member->gp;
    double most = bf_inputs_have_category(member->inputs) ? POINTS_WITH_LEVELS : USUAL_POINTS;
    if (!bf_member_has_kernel(member)) {
        return USUAL_POINTS;
    }
    double cost =
        gp->problem.solver->prediction_cost(gp) * pow((double)bf_own_count(member->inputs), 2);
    return (size_t)fmax(FEWEST_POINTS, fmin(most, EFFECT_BUDGET / cost));
}

bf_status bf_probe_new(const bf_member *member, const bf_block *rows, size_t most, bf_arena *arena,
                       bf_probe *probe, bf_error *error) {
    size_t count = bf_min(bf_min(rows->inputs.rows, most), affordable_count(member));
    size_t *chosen = NULL;
    BF_TRY(bf_block_new(count, rows->inputs.columns, arena, &probe->points, error));
    BF_TRY(bf_spread_indices(count, rows->inputs.rows, 0, arena, &chosen, error));
    for (size_t i = 0; i < count; i++) {
        bf_block_copy_row(rows, chosen[i], &probe->points, probe->points.inputs.rows++);
        probe->points.values[BF_OFFSET][i] = 0;
    }
    bf_pad_points(probe->points.inputs);
    BF_TRY(BF_NEW(arena, probe->own, count, error));
    BF_TRY(bf_predictor_new(member, (bf_predictor_request){.capacity = count}, arena,
                            &probe->predictor, error));
    BF_TRY(BF_NEW(arena, probe->means, count, error));
    return bf_probe_turn(probe, member, BF_WHOLE_VIEW, error);
}

bf_status bf_probe_turn(bf_probe *probe, const bf_member *node, bf_view view, bf_error *error) {
    probe->view = view;
    BF_TRY(bf_predictor_use(&probe->predictor, node, error));
    BF_TRY(bf_predictor_run(&probe->predictor, &probe->points, view, true, error));
    memcpy(probe->means, probe->predictor.mean, probe->points.inputs.rows * sizeof(double));
    return BF_OK;
}

static bf_status set_input(bf_probe *probe, size_t input, const double *values, bf_error *error) {
    bf_block *points = &probe->points;
    memcpy(bf_at(points->inputs, 0, input), values, points->inputs.rows * sizeof(double));
    return bf_derive_inputs(probe->predictor.member->inputs, points, error);
}

bf_status bf_probe_change(bf_probe *probe, size_t input, const double *values, double *change,
                          bf_error *error) {
    size_t count = probe->points.inputs.rows;
    memcpy(probe->own, bf_at(probe->points.inputs, 0, input), count * sizeof(double));
    BF_TRY(set_input(probe, input, values, error));
    BF_TRY(bf_predictor_run(&probe->predictor, &probe->points, probe->view, true, error));
    *change = 0;
    for (size_t i = 0; i < count; i++) {
        *change = hypot(*change, probe->predictor.mean[i] - probe->means[i]);
    }
    return set_input(probe, input, probe->own, error);
}
