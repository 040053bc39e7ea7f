#include "assess/held_out.h"

#include "assess/folds.h"
#include "assess/left_out.h"

enum {
    /* A few sites may have very many rows. Beyond this, only some of those count. */
    MOST_ROWS = 4 * BF_HELD_OUT_SITES,
    /* Each fold of groups costs a fit, so only a small table affords one for every group. */
    FEW_ROWS = 500,
    MOST_GROUPS_ALONE = 30,
    FOLDS = 5
};

static bf_held_row held_row_of(const bf_outcome *outcome, size_t place) {
    if (outcome->predicted.count == 0) {
        return (bf_held_row){0};
    }
    bf_held_row row = {.count = outcome->count,
                       .value = outcome->value,
                       .side = outcome->side,
                       .mean = bf_predictive_mean(&outcome->predicted),
                       .sd = bf_predictive_sd(&outcome->predicted),
                       .z = bf_outcome_z_score(outcome),
                       .log_density = bf_outcome_log_density(outcome),
                       .place = place};
    return isfinite(row.mean + row.z + row.log_density) ? row : (bf_held_row){0};
}

static void add_row(const bf_model *model, const bf_block *block, size_t i, bf_predictive predicted,
                    bf_held_rows *held) {
    bf_outcome outcome = bf_outcome_of(model, block, i);
    outcome.row = held->count + 1;
    outcome.predicted = predicted;
    held->items[held->count++] = held_row_of(&outcome, block->places[i]);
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

void bf_keep_held_row(void *context, size_t worker, const bf_outcome *outcome) {
    (void)worker;
    ((bf_held_rows *)context)->items[outcome->row] = held_row_of(outcome, 0);
}

bf_status bf_hold_out_groups(bf_call *call, const bf_model *model, bf_held_rows *held) {
    *held = (bf_held_rows){.count = bf_model_kept_row_count(model)};
    bf_outcome_pass pass = {.model = model, .visit = bf_keep_held_row, .context = held};
    bf_fold_request request = {bf_model_group(model, 0),
                               held->count <= FEW_ROWS ? MOST_GROUPS_ALONE : FOLDS, FOLDS,
                               BF_HELD_OUT_SITES};
    BF_TRY(BF_NEW(&call->scratch, held->items, held->count, call->error));
    bf_call own = bf_call_begin(call->options, call->error); /* the caller's keeps its table */
    return bf_call_end(&own, bf_visit_folds(&own, request, &pass), NULL);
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
    return (bf_held_out){count, bf_held_rmse(held), covered / count, spread > 0 ? spread : 0, 0};
}
