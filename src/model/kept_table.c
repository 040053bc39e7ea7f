#include "model/kept_table.h"

#include "gp/rows.h"

bf_status bf_make_table_of_block(bf_call *call, const bf_roles *roles, const bf_block *rows) {
    bf_table_free(call->table);
    call->table = NULL;
    BF_TRY(bf_table_new(rows->inputs.rows, &call->table, call->error));
    call->table->lines = rows->places;
    for (size_t k = 0; k < roles->inputs.count + BF_ROLE_COUNT; k++) {
        bf_column column = {.values = bf_at(bf_block_cells(rows), 0, k), .stride = 1};
        const char *name = bf_roles_column(roles, k);
        if (name == NULL || (k >= bf_first_derived(&roles->inputs) && k < roles->inputs.count)) {
            continue;
        }
        if (k < roles->inputs.count) {
            const bf_input *input = &roles->inputs.items[k];
            column.type = input->type;
            column.level_count = input->levels.count;
            bf_strings levels = {0}; /* of its own, since the model may give way to another */
            BF_TRY(bf_strings_add_all(&levels, &input->levels, &call->scratch, call->error));
            column.levels = levels.items;
        }
        BF_TRY(bf_table_add(call->table, name, column, call->error));
    }
    return BF_OK;
}

/* Undoes the warp, and takes the caller's mean function out of the offset. */
static bf_status restore_rows(bf_call *call, const bf_member *member, bf_block *rows) {
    const bf_options *options = member->options;
    double *point = NULL;
    BF_TRY(BF_NEW(&call->scratch, point, rows->inputs.columns, call->error));
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        double *target = &rows->values[BF_TARGET][i];
        *target = bf_likelihood_unwarp(&member->likelihood, *target);
        if (options->mean != NULL) {
            bf_get_point(rows->inputs, i, point);
            rows->values[BF_OFFSET][i] -=
                options->mean(point, bf_own_count(member->inputs), options->mean_context);
        }
    }
    return BF_OK;
}

bf_status bf_make_table_of_kept_rows(bf_call *call, const bf_model *model, bf_model *reader) {
    static const char *const NAMES[BF_ROLE_COUNT] = {
        [BF_NOISE] = "{noise}", [BF_COUNT] = "{count}", [BF_DETAIL] = "{detail}"};
    const bf_member *lead = bf_lead(model);
    bf_block rows;
    *reader = *model;
    for (bf_role role = BF_NOISE; role < BF_ROLE_COUNT; role++) {
        const char **name = &reader->roles.columns[role];
        *name = *name != NULL ? *name : NAMES[role];
    }
    BF_TRY(bf_gp_copy_rows(lead->gp, lead->inputs, &call->scratch, &rows, call->error));
    BF_TRY(restore_rows(call, lead, &rows));
    BF_TRY(bf_make_table_of_block(call, &reader->roles, &rows));
    call->table->lines = NULL;
    return BF_OK;
}
