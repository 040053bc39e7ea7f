#include "assess/complete_rows.h"

#include "assess/left_out.h"
#include "model/engine.h"
#include "model/kept_table.h"

#include <math.h>

bf_rows_evidence bf_evidence_of_all_rows(const bf_model *model) {
    const bf_row_statistics *rows = &bf_lead(model)->statistics;
    return (bf_rows_evidence){bf_model_integrated_evidence(model), rows->target.count, rows->hash};
}

/* A filled number has left its doubt as known noise. */
static bool was_filled(const bf_inputs *inputs, const bf_block *rows, size_t i) {
    bool was = rows->values[BF_NOISE][i] > 0;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        size_t level = bf_find_level(&inputs->items[d], BF_MISSING_LEVEL);
        was |= level != SIZE_MAX && *bf_at(rows->inputs, i, d) == (double)level;
    }
    return was;
}

/* Takes the targets of filled rows out of the call's table, which has the rows that a model keeps.
 */
static bf_status mask_filled_rows(bf_call *call, const bf_model *model) {
    const bf_block *rows = &bf_lead(model)->gp->rows;
    size_t index = 0;
    double *targets = NULL;
    BF_TRY(bf_table_choose(call->table, model->roles.columns[BF_TARGET], &index, call->error));
    BF_TRY(BF_NEW(&call->scratch, targets, rows->inputs.rows, call->error));
    bf_column *column = &call->table->columns[index];
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        targets[i] = was_filled(&model->roles.inputs, rows, i) ? NAN : bf_cell(column, i);
    }
    column->values = targets;
    return BF_OK;
}

static bf_status add_member(bf_call *call, const bf_model *reader, const bf_member *member,
                            bf_rows_evidence *sum) {
    bf_call own = bf_call_begin(call->options, call->error);
    bf_model *part = NULL;
    BF_TRY(
        bf_call_end(&own, member->engine->fit_to_part(&own, reader, member, call->table), &part));
    double before = sum->value;
    *sum = bf_evidence_of_all_rows(part);
    sum->value = bf_log_add(before, sum->value - log((double)reader->member_count));
    bf_model_free(part);
    return BF_OK;
}

bf_status bf_evidence_of_complete_rows(bf_call *call, const bf_model *model,
                                       bf_rows_evidence *evidence) {
    const bf_member *lead = bf_lead(model);
    bf_model reader;
    *evidence = bf_evidence_of_all_rows(model);
    if (model->filled == 0 || model->filled >= evidence->count || !bf_member_holds_rows(lead) ||
        lead->spec.has_noise_column) {
        return BF_OK;
    }
    BF_TRY(bf_make_table_of_kept_rows(call, model, &reader));
    BF_TRY(mask_filled_rows(call, model));
    evidence->value = -INFINITY;
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(add_member(call, &reader, model->members[k], evidence));
    }
    if (bf_is_warped(&lead->likelihood)) {
        evidence->hash = 0; /* the way back from a warp may change a target's last digit */
    }
    return BF_OK;
}
