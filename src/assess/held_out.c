#include "assess/held_out.h"

#include "assess/left_out.h"
#include "assess/outcomes.h"

enum {
    /* A few sites may have very many rows. Beyond this, only some of those count. */
    MOST_ROWS = 4 * BF_HELD_OUT_SITES
};

/* A row that could not be predicted keeps its place, with the count 0. */
static void add_row(const bf_model *model, const bf_block *block, size_t i, bf_predictive predicted,
                    bf_held_rows *held) {
    bf_outcome outcome = bf_outcome_of(model, block, i);
    bf_held_row *row = &held->items[held->count++];
    outcome.row = held->count;
    outcome.predicted = predicted;
    if (predicted.count == 0) {
        return;
    }
    *row = (bf_held_row){.count = outcome.count,
                         .value = outcome.value,
                         .side = outcome.side,
                         .mean = bf_predictive_mean(&predicted),
                         .sd = bf_predictive_sd(&predicted),
                         .z = bf_outcome_z_score(&outcome),
                         .log_density = bf_outcome_log_density(&outcome),
                         .place = block->places[i]};
    if (!isfinite(row->mean + row->z + row->log_density)) {
        *row = (bf_held_row){0};
    }
}

static bf_status hold_out_kept_rows(bf_call *call, const bf_model *model, bf_held_rows *held) {
    const bf_gp *gp = bf_lead(model)->gp;
    size_t total = gp->rows.inputs.rows;
    double share = fmin(1, BF_HELD_OUT_SITES / (double)gp->problem.sites.all.rows);
    size_t stride = 1 + (size_t)(share * (double)total / MOST_ROWS);
    size_t room = bf_min(total, 2 * (size_t)MOST_ROWS);
    bf_left_out left_out;
    BF_TRY(
        bf_left_out_new(call, model, (bf_left_out_request){.most = BF_HELD_OUT_SITES}, &left_out));
    BF_TRY(BF_NEW(&call->scratch, held->items, room, call->error));
    for (size_t i = 0; i < total && held->count < room; i += stride) {
        bf_predictive predicted = bf_left_out_own(&left_out, i);
        if (predicted.count > 0) {
            add_row(model, &gp->rows, i, predicted, held);
        }
    }
    return BF_OK;
}

static bf_status hold_out_part(bf_left_out *left_out, const bf_block *part, bf_held_rows *held,
                               bf_error *error) {
    BF_TRY(bf_left_out_run(left_out, part, error));
    for (size_t i = 0; i < part->inputs.rows; i++) {
        bf_predictive predicted;
        if (bf_left_out_at(left_out, part, i, &predicted, NULL) != BF_OK) {
            predicted.count = 0; /* it alone determines a coefficient */
        }
        add_row(left_out->model, part, i, predicted, held);
    }
    return BF_OK;
}

static bf_status hold_out_sample(bf_call *call, const bf_model *model, bf_block sample,
                                 bf_held_rows *held) {
    size_t total = sample.inputs.rows;
    bf_left_out_request request = {.capacity = bf_min(total, BF_BLOCK_ROWS), .by_leverage = true};
    bf_left_out left_out;
    BF_TRY(bf_left_out_new(call, model, request, &left_out));
    BF_TRY(BF_NEW(&call->scratch, held->items, total, call->error));
    BF_TRY(BF_NEW(&call->scratch, sample.observed, total, call->error));
    for (size_t i = 0; i < total; i++) {
        sample.observed[i] =
            bf_likelihood_unwarp(&bf_lead(model)->likelihood, sample.values[BF_TARGET][i]);
    }
    for (size_t first = 0; first < total; first += BF_BLOCK_ROWS) {
        bf_block part = bf_block_part(&sample, first, bf_min(BF_BLOCK_ROWS, total - first));
        BF_TRY(hold_out_part(&left_out, &part, held, call->error));
    }
    return BF_OK;
}

bf_status bf_hold_out_rows(bf_call *call, const bf_model *model, const bf_block *sample,
                           bf_held_rows *held) {
    *held = (bf_held_rows){0};
    return sample != NULL ? hold_out_sample(call, model, *sample, held)
                          : hold_out_kept_rows(call, model, held);
}

bf_held_out bf_held_out_scores(const bf_held_rows *held) {
    double reach = bf_student_half_width(0.95, INFINITY);
    double count = 0;
    double covered = 0;
    bf_moments values = {0};
    for (const bf_held_row *row = held->items; row < held->items + held->count; row++) {
        values =
            bf_moments_merge(values, (bf_moments){row->side == 0 ? row->count : 0, row->value, 0});
        count += row->count;
        covered += row->count * (fabs(row->z) <= reach);
    }
    double spread = sqrt(values.squares / values.count);
    return (bf_held_out){count, bf_held_rmse(held), covered / count, spread > 0 ? spread : 0};
}
