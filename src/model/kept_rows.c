/* What a model still knows of the rows that it was fitted to. */
#include "model/model.h"

#include <math.h>
#include <string.h>

const char *bf_model_origin(const bf_model *model, size_t index) {
    return index < model->origins.count ? model->origins.items[index] : NULL;
}

const char *bf_model_warning(const bf_model *model, size_t index) {
    return index < model->warnings.count ? model->warnings.items[index] : NULL;
}

/* The mean where the basis was centred on it, and else the middle of the range. */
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
    bool exists = index < model->roles.inputs.count && bf_model_row_count(model) > 0 &&
                  bf_model_input_type(model, index) != BF_COLUMN_CATEGORY;
    range[0] = exists ? model->ranges[index].low : NAN;
    range[1] = exists ? central_value(model, index) : NAN;
    range[2] = exists ? model->ranges[index].high : NAN;
}

size_t bf_model_kept_row_count(const bf_model *model) {
    return bf_lead(model)->gp->rows.inputs.rows;
}

void bf_model_kept_rows(const bf_model *model, double *inputs, double *targets, double *offsets,
                        double *noise_sds, double *counts) {
    const bf_member *member = bf_lead(model);
    size_t count = bf_model_kept_row_count(model);
    double *outputs[BF_ROLE_COUNT] = {
        [BF_TARGET] = targets, [BF_OFFSET] = offsets, [BF_NOISE] = noise_sds, [BF_COUNT] = counts};
    for (size_t i = 0; inputs != NULL && i < count; i++) {
        bf_get_point(member->gp->rows.inputs, i, inputs + i * model->roles.inputs.count);
    }
    for (bf_role role = BF_TARGET; count > 0 && role < BF_ROLE_COUNT; role++) {
        if (outputs[role] != NULL) {
            memcpy(outputs[role], member->gp->rows.values[role], count * sizeof(double));
        }
    }
    for (size_t i = 0; targets != NULL && i < count; i++) {
        targets[i] = bf_likelihood_from_scale(member->likelihood, targets[i]);
    }
}
