#include "model/model.h"

#include <math.h>
#include <string.h>

bf_call bf_call_begin(const bf_options *options, bf_error *error) {
    return (bf_call){.options = options, .error = error, .runtime = bf_runtime_enter(options)};
}

bf_status bf_call_end(bf_call *call, bf_status status, bf_model **model) {
    if (status == BF_OK && model != NULL) {
        status = bf_model_group_terms(call->model, call->error);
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
    call->model->posterior = bf_posterior_blank();
    return bf_options_copy_definition(definition, &call->model->definition, call->error);
}

bf_status bf_call_bind(bf_call *call, const bf_model *model, const bf_table *table,
                       bf_purpose purpose, bf_rows *rows) {
    if (purpose == BF_TO_PREDICT && table->next != NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "points must be a table in memory, not a stream");
    }
    *rows = (bf_rows){.table = table,
                      .roles = &model->roles,
                      .definition = model->definition,
                      .options = call->options,
                      .purpose = purpose};
    return bf_rows_bind(rows, &call->scratch, call->error);
}

bf_status bf_call_read_all(bf_call *call, bf_rows *rows, bf_block *block) {
    BF_TRY(bf_block_new(rows->table->rows, rows->roles->inputs.count, &call->scratch, block,
                        call->error));
    return bf_rows_append(rows, block, call->error);
}

bf_status bf_model_check_domain(const bf_model *model, const bf_block *block, bf_error *error) {
    BF_TRY(bf_basis_check_domain(&model->resolved.basis, block, error));
    return model->gp != NULL ? bf_kernel_check_domain(&model->gp->kernel, block, error) : BF_OK;
}

void bf_model_free(bf_model *model) {
    if (model != NULL) {
        for (size_t k = 0; k < model->member_count; k++) {
            bf_gp_release(model->members[k].gp);
        }
        bf_gp_release(model->gp);
        bf_options_free(model->definition);
        bf_arena_free(&model->level_arena);
        bf_arena_free(&model->arena);
    }
}

size_t bf_model_input_count(const bf_model *model) {
    return model->roles.inputs.count;
}

const char *bf_model_input_name(const bf_model *model, size_t index) {
    return index < model->roles.inputs.count ? model->roles.inputs.items[index].name : NULL;
}

bf_column_type bf_model_input_type(const bf_model *model, size_t index) {
    return index < model->roles.inputs.count ? model->roles.inputs.items[index].type
                                             : BF_COLUMN_NUMBER;
}

const char *bf_model_input_level(const bf_model *model, size_t index, size_t level) {
    const bf_inputs *inputs = &model->roles.inputs;
    bool exists = index < inputs->count && level < inputs->items[index].levels.count;
    return exists ? inputs->items[index].levels.items[level] : NULL;
}

const char *bf_model_reading(const bf_model *model) {
    return model->reading != NULL ? model->reading : "";
}

const char *bf_model_option(const bf_model *model, const char *name) {
    return name != NULL ? bf_option_text(model->definition, name) : NULL;
}

const char *bf_model_column(const bf_model *model, const char *role) {
    for (bf_role known = BF_TARGET; role != NULL && known < BF_ROLE_COUNT; known++) {
        if (strcmp(bf_role_option(known), role) == 0) {
            return model->roles.columns[known];
        }
    }
    return NULL;
}

const char *bf_model_scale(const bf_model *model) {
    return bf_option_flag(model->definition, "log_target") ? "log" : "";
}

double bf_model_to_scale(const bf_model *model, double target) {
    return bf_option_flag(model->definition, "log_target") ? log(target) : target;
}

double bf_model_from_scale(const bf_model *model, double value) {
    return bf_option_flag(model->definition, "log_target") ? exp(value) : value;
}

bf_status bf_model_columns_used(const bf_model *model, const bf_table *points, bool *used,
                                bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && points != NULL && used != NULL, error));
    bf_rows rows = {.table = points, .roles = &model->roles, .purpose = BF_TO_PREDICT};
    return bf_rows_columns_used(&rows, used, error);
}

bf_status bf_model_ahead(const bf_model *model, const char *step, size_t count, double *values,
                         bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && values != NULL, error));
    const bf_inputs *inputs = &model->roles.inputs;
    if (inputs->count == 1 && inputs->items->type == BF_COLUMN_CATEGORY) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a category, as '%.100s' is, has no next value",
                       inputs->items->name);
    }
    if (model->summary.tail.count == 0 || inputs->count != 1) {
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "stepping ahead needs a model fitted to rows of one input, not %.0f rows of %zu",
            model->summary.target.count, inputs->count);
    }
    return bf_tail_continue(&model->summary.tail, inputs->items->type == BF_COLUMN_DATE, step,
                            count, values, error);
}
