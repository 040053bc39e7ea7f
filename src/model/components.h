/* The additive parts of a member. A GP has one for each term of its kernel's outermost sum, and
 * then one for its intercept and trend. A series has its basis's steps and cycles between those. A
 * linear model has one for the terms of each set of inputs, and then one for its intercept. With
 * the offset they sum to the function. */
#ifndef BF_MODEL_COMPONENTS_H
#define BF_MODEL_COMPONENTS_H

#include "model/model.h"

/* Tells whether a last component holds what a link, a warp, a bound or the other members add to
 * the rest. With it they sum to the mean, which an automatic fit promises. */
static inline bool bf_has_remainder(const bf_member *member) {
    bool is_plain = bf_likelihood_is_plain(&member->likelihood);
    return is_plain ? member->spec.is_automatic && member->has_partners
                    : member->likelihood.keeps_units;
}

static inline bool bf_is_remainder(const bf_member *member, size_t component) {
    return component + 1 == member->component_count && bf_has_remainder(member);
}

/* Numbers the components, once the basis and the kernel are final. */
bf_status bf_number_components(bf_member *member, bf_arena *arena, bf_error *error);

/* Returns the component that holds a term of the basis. */
size_t bf_component_of_term(const bf_member *member, size_t term);

/* Returns the term of the kernel that a component is; NULL for a component of the basis. */
const bf_kernel_node *bf_component_kernel(const bf_member *member, size_t component);

/* Tells whether a term of the kernel has no derivative by an own input, as matern12 has none. A
 * slope leaves such a term out. */
bool bf_is_rough_term(const bf_member *member, size_t term, size_t input);

/* Counts the member's terms of that sort. */
size_t bf_count_rough_terms(const bf_member *member, size_t input);

/* Tells whether only such terms read the input, so that the member says nothing of the slope. */
bool bf_is_only_rough(const bf_member *member, size_t input);

/* Fails, saying why, if the member has no slope by that input. A rough term is an error only in a
 * kernel that the user named. */
bf_status bf_member_check_slope(const bf_member *member, size_t input, bf_error *error);

/* Return the period of the cycle in a term of the kernel, or in a shape of a basis; else NaN. */
double bf_period_of_term(const bf_member *member, size_t term);
double bf_period_of_shape(const bf_basis *basis, size_t shape);

/* Returns the period of the kernel's first cycle, or NaN. */
double bf_first_period(const bf_member *member);

/* Returns the step that a shape is, or NULL. */
const bf_factor *bf_step_of_shape(const bf_basis *basis, size_t shape);

#endif
