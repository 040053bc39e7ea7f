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

static size_t find_or_add(uint64_t *keys, size_t *count, uint64_t key) {
    size_t found = 0;
    keys[*count] = key;
    while (keys[found] != key) {
        found++;
    }
    *count += found == *count;
    return found;
}

double bf_period_of_term(const bf_member *member, size_t term) {
    const bf_kernel_node *node = bf_component_kernel(member, term);
    const bf_kernel_node *cycle = node != NULL ? bf_node_find(node, bf_node_is_cycle) : NULL;
    return cycle != NULL ? member->gp->problem.values[bf_leaf_index(cycle, BF_PARAMETER_PERIOD, 0)]
                         : NAN;
}

double bf_first_period(const bf_member *member) {
    double period = NAN;
    for (size_t k = 0; isnan(period) && k < member->gp->kernel.summands; k++) {
        period = bf_period_of_term(member, k);
    }
    return period;
}

double bf_period_of_shape(const bf_basis *basis, size_t shape) {
    const bf_term *product = &basis->shapes[shape].product;
    double longest = 0;
    for (size_t k = 0; k < product->count; k++) {
        const bf_transform *transform =
            bf_factor_input(basis, product->powers[k].factor)->transform;
        longest =
            fmax(longest, transform != NULL ? transform->period
                                            : basis->factors[product->powers[k].factor].period);
    }
    return longest > 0 ? longest : NAN;
}

const bf_factor *bf_step_of_shape(const bf_basis *basis, size_t shape) {
    const bf_term *product = &basis->shapes[shape].product;
    const bf_factor *factor = product->count == 1 ? &basis->factors[product->powers->factor] : NULL;
    return factor != NULL && factor->kind == BF_FACTOR_STEP ? factor : NULL;
}

/* Each step and each cycle of a series is a part of its own, and a cycle's drift is in that part.
 * Returns `count` for a new one, and SIZE_MAX for a shape that is neither. */
static size_t series_component(const bf_member *member, size_t shape, size_t count) {
    const bf_basis *basis = &member->resolved.basis;
    double period = bf_period_of_shape(basis, shape);
    for (size_t k = 0; k < member->gp->kernel.summands; k++) {
        if (bf_period_of_term(member, k) == period) {
            return k;
        }
    }
    for (size_t s = 1; s < shape; s++) {
        if (bf_period_of_shape(basis, s) == period) {
            return member->shape_components[s];
        }
    }
    return period > 0 || bf_step_of_shape(basis, shape) != NULL ? count : SIZE_MAX;
}

bf_status bf_number_components(bf_member *member, bf_arena *arena, bf_error *error) {
    const bf_basis *basis = &member->resolved.basis;
    bool has_kernel = bf_member_has_kernel(member);
    size_t count = member->gp->kernel.summands;
    uint64_t *keys = NULL;
    BF_TRY(BF_NEW(arena, member->shape_components, basis->shape_count, error));
    BF_TRY(BF_NEW(arena, keys, basis->shape_count, error));
    for (size_t s = 1; s < basis->shape_count; s++) {
        member->shape_components[s] =
            member->spec.is_series ? series_component(member, s, count) : SIZE_MAX;
        count += member->shape_components[s] == count;
    }
    for (size_t s = 1; s < basis->shape_count; s++) {
        if (member->shape_components[s] == SIZE_MAX) {
            member->shape_components[s] =
                has_kernel ? count : find_or_add(keys, &count, inputs_of(basis, s));
        }
    }
    /* Without an intercept, centred terms still leave a constant. */
    bool has_last = bf_member_has_intercept(member) || (has_kernel && basis->term_count > 1);
    member->shape_components[0] = has_last || count == 0 ? count : count - 1;
    member->component_count = count + has_last + bf_has_remainder(member);
    for (size_t k = 0; k < member->node_count; k++) {
        member->nodes[k].shape_components = member->shape_components;
        member->nodes[k].component_count = member->component_count;
    }
    return BF_OK;
}

size_t bf_model_component_count(const bf_model *model) {
    return bf_lead(model)->component_count;
}

size_t bf_component_of_term(const bf_member *member, size_t term) {
    return member->shape_components[member->resolved.basis.terms[term].shape];
}

const bf_kernel_node *bf_component_kernel(const bf_member *member, size_t component) {
    bool is_kernel = component < member->gp->kernel.summands;
    return is_kernel ? bf_kernel_summand(&member->gp->kernel, component) : NULL;
}

bool bf_is_rough_term(const bf_member *member, size_t term, size_t input) {
    const bf_kernel *kernel = &member->gp->kernel;
    size_t form = bf_node_form_of(bf_kernel_summand(kernel, term), member->inputs, input, 0);
    bf_kernel own = *kernel; /* with only that term's run of parameters, and so only its leaves */
    own.parameter_count = 0;
    for (size_t p = kernel->parameter_count; p-- > 0;) {
        if (kernel->parameters[p].leaf->summand == term) {
            own.parameters = &kernel->parameters[p];
            own.parameter_count++;
        }
    }
    return form != SIZE_MAX && bf_kernel_rough_leaf(&own, form) != NULL;
}

size_t bf_count_rough_terms(const bf_member *member, size_t input) {
    size_t count = 0;
    for (size_t k = 0; k < member->gp->kernel.summands; k++) {
        count += bf_is_rough_term(member, k, input);
    }
    return count;
}

bool bf_is_only_rough(const bf_member *member, size_t input) {
    const bf_basis *basis = &member->resolved.basis;
    size_t readers = 0;
    for (size_t k = 0; k < member->gp->kernel.summands; k++) {
        readers +=
            bf_node_form_of(bf_component_kernel(member, k), member->inputs, input, 0) != SIZE_MAX;
    }
    for (size_t t = 1; t < basis->term_count; t++) {
        readers += bf_term_reads(basis, t, input);
    }
    return readers > 0 && readers == bf_count_rough_terms(member, input);
}

bf_status bf_member_check_slope(const bf_member *member, size_t input, bf_error *error) {
    const char *name = member->inputs->items[input].name;
    const bf_kernel *kernel = &member->gp->kernel;
    size_t form = bf_node_form_of(kernel->root, member->inputs, input, 0);
    const bf_kernel_node *rough = bf_kernel_rough_leaf(kernel, form);
    if (form != SIZE_MAX && member->inputs->items[input].type == BF_COLUMN_NUMBER &&
        bf_node_form_of(kernel->root, member->inputs, input, form + 1) != SIZE_MAX) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "a gradient by '%.100s' needs a kernel that takes it in one form only",
                       name);
    }
    if (member->inputs->items[input].type == BF_COLUMN_CATEGORY) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "'%.100s' is a category, so there is no gradient by it", name);
    }
    if (member->options->mean != NULL) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "the gradient of the caller's mean function is not known");
    }
    bool is_named = member->spec.kernel_choice == BF_KERNEL_GIVEN && !member->spec.is_automatic;
    if (rough != NULL && is_named) {
        return BF_FAIL(
            error, BF_ERROR_DATA,
            "--gradient: the kernel %s has no gradient by '%.100s'; for one, fit a smoother kernel "
            "such as --kernel matern32",
            rough->source->name, name);
    }
    return BF_OK;
}
