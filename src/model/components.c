#include "model/components.h"

#include "base/random.h"

/* Identifies the set of inputs that a shape's factors read. */
static uint64_t inputs_of(const bf_basis *basis, size_t shape) {
    const bf_term *term = &basis->shapes[shape].product;
    uint64_t key = 0;
    for (size_t k = 0; k < term->count; k++) {
        const bf_factor *factor = &basis->factors[term->powers[k].factor];
        for (size_t d = 0; d < factor->dimensions; d++) {
            bool is_new = true;
            for (size_t earlier = 0; earlier < k; earlier++) {
                is_new &= !bf_factor_has_column(&basis->factors[term->powers[earlier].factor],
                                                factor->columns[d]);
            }
            key += is_new ? bf_mix_bits(factor->columns[d] + 1) : 0;
        }
    }
    return key;
}

bf_status bf_model_group_terms(bf_model *model, bf_error *error) {
    const bf_basis *basis = &model->resolved.basis;
    uint64_t *keys = NULL;
    size_t count = model->gp != NULL ? model->gp->kernel.summands : 0;
    BF_TRY(BF_NEW(&model->arena, model->shape_components, basis->shape_count, error));
    BF_TRY(BF_NEW(&model->arena, keys, basis->shape_count, error));
    for (size_t s = 1; s < basis->shape_count; s++) {
        size_t found = model->gp != NULL ? count : 0;
        keys[model->gp != NULL ? 0 : count] = inputs_of(basis, s);
        while (found < count && keys[found] != keys[count]) {
            found++;
        }
        model->shape_components[s] = found;
        count += model->gp == NULL && found == count;
    }
    /* Without an intercept, centred terms still leave a constant. */
    bool has_last = bf_model_has_intercept(model) || (model->gp != NULL && basis->term_count > 1);
    model->shape_components[0] = has_last || count == 0 ? count : count - 1;
    model->component_count = count + has_last;
    for (size_t k = 0; k < model->member_count; k++) {
        model->members[k].shape_components = model->shape_components;
    }
    return BF_OK;
}

size_t bf_model_component_count(const bf_model *model) {
    return model->component_count;
}

size_t bf_component_of_term(const bf_model *model, size_t term) {
    return model->shape_components[model->resolved.basis.terms[term].shape];
}

const bf_kernel_node *bf_component_kernel(const bf_model *model, size_t component) {
    bool is_kernel = model->gp != NULL && component < model->gp->kernel.summands;
    return is_kernel ? bf_kernel_summand(&model->gp->kernel, component) : NULL;
}

bf_status bf_model_check_slope(const bf_model *model, size_t input, bf_error *error) {
    const char *name = model->roles.inputs.items[input].name;
    const bf_kernel_node *rough =
        model->gp != NULL ? bf_kernel_rough_leaf(&model->gp->kernel, input) : NULL;
    if (model->roles.inputs.items[input].type == BF_COLUMN_CATEGORY) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "'%.100s' is a category, so there is no gradient by it", name);
    }
    if (model->definition->mean != NULL) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "the gradient of the caller's mean function is not known");
    }
    if (rough != NULL) {
        return BF_FAIL(
            error, BF_ERROR_DATA,
            "--gradient: the kernel %s has no gradient by '%.100s'; for one, fit a smoother kernel "
            "such as --kernel matern32",
            rough->source->name, name);
    }
    return BF_OK;
}
