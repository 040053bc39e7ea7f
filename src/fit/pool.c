/* Joins an earlier GP's rows and new ones in one table, so that a refit can choose any warp. */
#include "fit/fit.h"

#include "gp/rows.h"
#include "model/kept_table.h"

#include <math.h>

/* Relative: what a warp and its inverse may have moved a whole number by. */
static const double LOST_DIGITS = 1e-12;

/* Turns a row back into what its table had. */
static void restore_row(const bf_member *member, bool has_fills, bf_block *rows, size_t i) {
    double target = bf_likelihood_unwarp(&member->likelihood, rows->values[BF_TARGET][i]);
    bool was_whole =
        bf_is_warped(&member->likelihood) && fabs(target - round(target)) < LOST_DIGITS * target;
    rows->values[BF_TARGET][i] = was_whole ? round(target) : target;
    for (size_t d = 0;
         has_fills && rows->values[BF_NOISE][i] > 0 && d < bf_own_count(member->inputs); d++) {
        const bf_input *input = &member->inputs->items[d];
        if (input->type != BF_COLUMN_CATEGORY && *bf_at(rows->inputs, i, d) == input->fill) {
            *bf_at(rows->inputs, i, d) = NAN;
        }
    }
}

static bf_status read_both(bf_call *call, const bf_member *earlier, bf_rows *rows, bf_block *all) {
    const bf_inputs *inputs = call->member->inputs;
    bf_block old;
    BF_TRY(bf_gp_copy_rows(earlier->gp, inputs, &call->scratch, &old, call->error));
    /* A GP keeps equal rows as one with a count, for which the model may have no column. */
    bool has_counts = call->model->roles.columns[BF_COUNT] != NULL;
    size_t count = has_counts ? old.inputs.rows : (size_t)earlier->statistics.target.count;
    BF_TRY(
        bf_block_new(count + rows->table->rows, inputs->count, &call->scratch, all, call->error));
    for (size_t i = 0; i < old.inputs.rows; i++) {
        size_t copies = has_counts ? 1 : (size_t)old.values[BF_COUNT][i];
        for (; copies > 0 && all->inputs.rows < count; copies--) {
            bf_block_copy_row(&old, i, all, all->inputs.rows++);
        }
    }
    BF_TRY(bf_rows_append(rows, all, call->error));
    for (size_t i = 0; i < all->inputs.rows; i++) {
        restore_row(call->member, call->model->filled > 0, all, i);
    }
    return BF_OK;
}

bf_status bf_fit_pool_rows(bf_call *call, const bf_member *earlier, bf_rows *rows) {
    bf_block all;
    BF_TRY(read_both(call, earlier, rows, &all));
    BF_TRY(bf_make_table_of_block(call, &call->model->roles, &all));
    bf_member_take_likelihood(call->member, call->member->spec.likelihood);
    if (earlier->spec.is_series) { /* a new survey finds its terms */
        BF_TRY(bf_basis_from_text("1", call->member->inputs, true, &call->model->arena,
                                  &call->member->resolved.basis, call->error));
    }
    BF_TRY(bf_call_bind(call, call->model, call->table, BF_TO_FIT, rows));
    return bf_fit_sum_rows_anew(call, rows);
}
