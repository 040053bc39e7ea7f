/* Gives a large table's GP the calibration that its left-out rows call for. */
#include "fit/layers/layers.h"

enum {
    /* They tell the share of rows that a 95% interval covers to a quarter of a percent. */
    MOST_ROWS = 8192,
    FEWEST_ROWS = 1000,
    /* The cost of a prediction from just over 120 neighbours. Above it, leaving out MOST_ROWS would
     * take longer than the fit, so the calibration reuses the sites that are left out for
     * `held_out`. That flatters the coverage in `held_out` slightly. */
    COSTLY_PREDICTION = 4000,
    WAVES = 3 /* in the width's curve of each input */
};

/* Lists the rows that were left out, but none that an exact copy predicts. */
static size_t list_left_out(const bf_gp *gp, const double *variances, size_t *listed) {
    const bf_block *rows = &gp->rows;
    bool has_copies = bf_sites_copies(&gp->problem.sites) > 0;
    size_t count = 0;
    for (size_t row = 0; row < rows->inputs.rows; row++) {
        listed[count] = row;
        count += variances[row] > 0 && !(has_copies && rows->values[BF_COUNT][row] > 1);
    }
    return count;
}

static bf_status leave_rows_out(bf_call *call, bf_calibration_rows *left) {
    const bf_gp *gp = call->member->gp;
    const bf_block *rows = &gp->rows;
    bf_arena *scratch = &call->scratch;
    double *errors = NULL;
    double *variances = NULL;
    size_t *listed = NULL;
    const bf_solver *solver = gp->problem.solver;
    bool is_costly = solver->is_local && solver->prediction_cost(gp) > COSTLY_PREDICTION;
    BF_TRY(BF_NEW(scratch, errors, rows->inputs.rows, call->error));
    BF_TRY(BF_NEW(scratch, variances, rows->inputs.rows, call->error));
    BF_TRY(BF_NEW(scratch, listed, rows->inputs.rows, call->error));
    BF_TRY(bf_gp_leave_some_out(gp, is_costly ? BF_HELD_OUT_SITES : MOST_ROWS, errors, variances,
                                call->error));
    size_t total = list_left_out(gp, variances, listed);
    size_t count = bf_min(total, 2 * (size_t)MOST_ROWS); /* a site may have many rows */
    BF_TRY(bf_matrix_new(count, rows->inputs.columns, scratch, &left->points, call->error));
    BF_TRY(BF_NEW(scratch, left->means, count, call->error));
    BF_TRY(BF_NEW(scratch, left->sds, count, call->error));
    BF_TRY(BF_NEW(scratch, left->z, count, call->error));
    for (size_t i = 0; i < count; i++) {
        size_t row = listed[i * total / count];
        bf_plain_prediction plain = bf_left_out_prediction(gp, row, errors[row], variances[row]);
        bf_matrix_copy(bf_rows_of(rows->inputs, row, 1), bf_rows_of(left->points, i, 1));
        left->means[i] = plain.mean;
        left->sds[i] = plain.sd;
        left->z[i] = errors[row] / sqrt(variances[row]);
    }
    return BF_OK;
}

/* The width follows the inputs that the kernel reads, which are few however wide the table is. */
static bf_status choose_terms(bf_call *call, bf_noise_shape *by_inputs) {
    const bf_gp *gp = call->member->gp;
    const bf_inputs *inputs = call->member->inputs;
    bf_extent *extents = NULL;
    BF_TRY(BF_NEW(&call->scratch, extents, inputs->count, call->error));
    bf_extents_add(extents, &gp->rows);
    for (size_t d = 0; d < inputs->count; d++) {
        if (bf_node_form_of(gp->kernel.root, inputs, inputs->items[d].source, 0) == SIZE_MAX) {
            extents[d] = (bf_extent){0};
        }
    }
    return bf_noise_shape_new(inputs, extents, WAVES, &call->model->arena, by_inputs, call->error);
}

bf_status bf_fit_calibrate(bf_call *call) {
    bf_gp *gp = call->member->gp;
    bf_arena *arena = &call->model->arena;
    bf_calibration c = {0};
    bf_calibration_rows left;
    bool is_large_table = false;
    BF_TRY(bf_find_large_table(call, &is_large_table));
    if (!is_large_table || gp->has_stand_ins || call->member->node_count > 0 ||
        bf_has_negligible_noise(&gp->problem)) {
        return BF_OK;
    }
    BF_TRY(leave_rows_out(call, &left));
    if (left.points.rows < FEWEST_ROWS) {
        return BF_OK;
    }
    BF_TRY(bf_matrix_new(BF_WIDTH_KNOTS, BF_CURVE_COLUMNS, arena, &c.curves, call->error));
    BF_TRY(bf_matrix_new(BF_SHAPE_PARTS, BF_SHAPE_COLUMNS, arena, &c.shape, call->error));
    BF_TRY(choose_terms(call, &c.by_inputs));
    BF_TRY(bf_learn_width(&c, left, &call->scratch, call->error));
    double sd = bf_learn_shape(left.z, left.points.rows, c.shape);
    for (size_t k = 0; k < BF_WIDTH_KNOTS; k++) {
        *bf_at(c.curves, k, BF_MEAN_HEIGHTS) += log(sd);
    }
    gp->calibration = c;
    return BF_OK;
}
