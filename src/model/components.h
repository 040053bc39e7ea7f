/* The additive parts of a model. A GP has one for each term of its kernel's outermost sum, and then
 * one for its intercept and trend. A linear model has one for the terms of each set of inputs, and
 * then one for its intercept. With the offset they sum to the function. */
#ifndef BF_MODEL_COMPONENTS_H
#define BF_MODEL_COMPONENTS_H

#include "model/model.h"

/* The component that holds a term of the basis. */
size_t bf_component_of_term(const bf_model *model, size_t term);

/* The kernel's term; NULL for a component of the basis. */
const bf_kernel_node *bf_component_kernel(const bf_model *model, size_t component);

/* Fails, saying why, if the model has no slope by that input. */
bf_status bf_model_check_slope(const bf_model *model, size_t input, bf_error *error);

#endif
