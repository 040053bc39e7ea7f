/* Predictions for a plain array in place of a table. */
#include "predict/arrays.h"

#include "model/by.h"

#include <stdlib.h>

/* Returns the k of a name "xk", or 0. */
static size_t number_in(const char *name) {
    char *end = NULL;
    size_t number =
        name[0] == 'x' && name[1] >= '1' && name[1] <= '9' ? strtoul(name + 1, &end, 10) : 0;
    return end != NULL && *end == '\0' ? number : 0;
}

bf_status bf_find_array_columns(bf_call *call, const bf_model *model, size_t width,
                                size_t **columns) {
    const bf_inputs *inputs = &model->roles.inputs;
    bool is_numbered = true;
    BF_TRY(BF_NEW(&call->scratch, *columns, bf_own_count(inputs), call->error));
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        size_t number = number_in(inputs->items[d].name);
        is_numbered &= number >= 1 && number <= width;
    }
    if (!is_numbered && width != bf_own_count(inputs)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "the points have %zu columns, which do not match the model's %zu inputs",
                       width, bf_own_count(inputs));
    }
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        (*columns)[d] = is_numbered ? number_in(inputs->items[d].name) - 1 : d;
    }
    return BF_OK;
}

static bf_status make_table(bf_call *call, const bf_model *model, size_t rows, size_t width,
                            bf_column first, ptrdiff_t column_stride) {
    size_t *columns = NULL;
    BF_TRY(bf_find_array_columns(call, model, width, &columns));
    BF_TRY(bf_table_new(rows, &call->table, call->error));
    for (size_t d = 0; d < bf_own_count(&model->roles.inputs); d++) {
        const bf_input *input = &model->roles.inputs.items[d];
        bf_column column = {.values = first.values + (ptrdiff_t)columns[d] * column_stride,
                            .stride = first.stride,
                            .type = input->type,
                            .levels = input->levels.items,
                            .level_count = input->levels.count};
        BF_TRY(bf_table_add(call->table, input->name, column, call->error));
    }
    return BF_OK;
}

bf_status bf_predict_arrays(const bf_model *model, size_t rows, size_t inputs, const double *x,
                            ptrdiff_t row_stride, ptrdiff_t column_stride, double *mean, double *sd,
                            bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && x != NULL, error));
    BF_TRY(bf_require_one_model(model, "predicting from an array", error));
    bf_call call = {.error = error};
    bf_status status = make_table(&call, model, rows, inputs,
                                  (bf_column){.values = x, .stride = row_stride}, column_stride);
    if (status == BF_OK) {
        status = bf_predict(model, call.table, NULL, sd != NULL ? 2 : 1,
                            (const char *[]){"mean", "sd"}, (double *[]){mean, sd}, error);
    }
    bf_table_free(call.table);
    bf_arena_free(&call.scratch);
    return status;
}
