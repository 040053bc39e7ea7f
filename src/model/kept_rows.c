/* What a model still knows of the rows that it was fitted to. */
#include "model/model.h"

#include <math.h>
#include <string.h>

/* Returns the mean where the basis was centred on it, and else the middle of the range. */
static double central_value(const bf_model *model, size_t input) {
    const bf_member *member = bf_lead(model);
    const bf_basis *basis = &member->resolved.basis;
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        if (factor->kind == BF_FACTOR_COLUMN && *factor->columns == input &&
            factor->own_term != 0) {
            return member->statistics.centers[f];
        }
    }
    return model->ranges[input].low / 2 + model->ranges[input].high / 2;
}

void bf_model_input_range(const bf_model *model, size_t index, double range[3]) {
    bool exists = index < bf_own_count(&model->roles.inputs) && bf_model_row_count(model) > 0 &&
                  bf_model_input_type(model, index) != BF_COLUMN_CATEGORY;
    range[0] = exists ? model->ranges[index].low : NAN;
    range[1] = exists ? central_value(model, index) : NAN;
    range[2] = exists ? model->ranges[index].high : NAN;
}

/* Rows at one point are sorted by their targets, so it is enough to compare the points. */
static bool members_keep_same_rows(const bf_model *model) {
    bf_matrix first = bf_lead(model)->gp->rows.inputs;
    bool same = first.rows > 0;
    for (size_t k = 1; same && k < model->member_count; k++) {
        bf_matrix own = model->members[k]->gp->rows.inputs;
        same = own.rows == first.rows;
        for (size_t d = 0; same && d < first.columns; d++) {
            same = memcmp(bf_at(own, 0, d), bf_at(first, 0, d), first.rows * sizeof(double)) == 0;
        }
    }
    return same;
}

size_t bf_model_kept_row_count(const bf_model *model) {
    return members_keep_same_rows(model) ? bf_lead(model)->gp->rows.inputs.rows : 0;
}

void bf_model_kept_rows(const bf_model *model, double *inputs, double *targets, double *offsets,
                        double *noise_sds, double *counts) {
    const bf_member *member = bf_lead(model);
    size_t count = bf_model_kept_row_count(model);
    double *outputs[BF_ROLE_COUNT] = {
        [BF_TARGET] = targets, [BF_OFFSET] = offsets, [BF_NOISE] = noise_sds, [BF_COUNT] = counts};
    for (size_t i = 0; inputs != NULL && i < count; i++) {
        size_t width = bf_own_count(member->inputs);
        bf_get_point(bf_columns(member->gp->rows.inputs, 0, width), i, inputs + i * width);
    }
    for (bf_role role = BF_TARGET; count > 0 && role < BF_ROLE_COUNT; role++) {
        if (outputs[role] != NULL) {
            memcpy(outputs[role], member->gp->rows.values[role], count * sizeof(double));
        }
    }
    for (size_t i = 0; targets != NULL && i < count; i++) {
        targets[i] = bf_likelihood_unwarp(&member->likelihood, targets[i]);
    }
}

void bf_model_kept_details(const bf_model *model, double *sizes, double *sides) {
    const bf_member *member = bf_lead(model);
    const bf_block *rows = &member->gp->rows;
    size_t count = bf_model_kept_row_count(model);
    for (size_t i = 0; sizes != NULL && i < count; i++) {
        sizes[i] = member->likelihood.has_sizes ? rows->values[BF_DETAIL][i] : 1;
    }
    for (size_t i = 0; sides != NULL && i < count; i++) {
        sides[i] = member->likelihood.has_sizes ? 0 : rows->values[BF_DETAIL][i];
    }
}
