#include "model/call.h"

#include "base/pace.h"
#include "model/components.h"

bf_call bf_call_begin(const bf_options *options, bf_error *error) {
    return (bf_call){.options = options,
                     .error = error,
                     .runtime = bf_runtime_enter(options),
                     .started = bf_clock()};
}

bf_status bf_call_end(bf_call *call, bf_status status, bf_model **model) {
    for (size_t k = 0; status == BF_OK && model != NULL && k < call->model->member_count; k++) {
        call->model->members[k]->has_partners = call->model->member_count > 1;
        status = bf_number_components(call->model->members[k], &call->model->arena, call->error);
    }
    if (status == BF_OK && model != NULL) {
        *model = call->model;
    } else {
        bf_model_free(call->model);
    }
    bf_table_free(call->table);
    bf_arena_free(&call->scratch);
    bf_runtime_leave(call->runtime);
    return status;
}

bf_status bf_call_new_model(bf_call *call, const bf_options *definition) {
    bf_arena arena = {0};
    BF_TRY(bf_simd_check(call->error));
    BF_TRY(BF_NEW(&arena, call->model, 1, call->error));
    call->model->arena = arena;
    return bf_model_add_member(call->model, definition, &call->member, call->error);
}

bf_status bf_call_bind(bf_call *call, const bf_model *model, const bf_table *table,
                       bf_purpose purpose, bf_rows *rows) {
    if (purpose == BF_TO_PREDICT && table->next != NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "points must be a table in memory, not a stream");
    }
    *rows = (bf_rows){.table = table,
                      .roles = &model->roles,
                      .definition = bf_lead(model)->options,
                      .options = call->options,
                      .reading = model->reading,
                      .purpose = purpose,
                      .ranges = purpose != BF_TO_FIT ? model->ranges : NULL,
                      .observer = bf_likelihood_observer(&bf_lead(model)->likelihood)};
    return bf_rows_bind(rows, &call->scratch, call->error);
}

bf_status bf_call_read_all(bf_call *call, bf_rows *rows, bf_block *block) {
    BF_TRY(bf_block_new(rows->table->rows, rows->roles->inputs.count, &call->scratch, block,
                        call->error));
    return bf_rows_append(rows, block, call->error);
}
