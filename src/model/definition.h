/* What the options of a fit ask for. */
#ifndef BF_MODEL_DEFINITION_H
#define BF_MODEL_DEFINITION_H

#include "model/model.h"

/* A model's expressions, with the defaults filled in. The kernel is NULL in a linear model. */
typedef struct {
    bf_expr *basis;
    bf_expr *kernel;
} bf_expressions;

/* Fails on options that contradict each other. */
bf_status bf_definition_check(const bf_options *definition, bf_error *error);

/* Whether the kernel is `auto` or `search`. */
bool bf_definition_chooses_kernel(const bf_options *definition);

/* Parses the expressions, and gives the table's columns their roles. */
bf_status bf_definition_read(const bf_options *definition, const bf_table *table, bool needs_target,
                             bf_arena *arena, bf_roles *roles, bf_expressions *expressions,
                             bf_error *error);

/* The kernel to fit, or to start a choice from, which has a term for the categories among the
 * inputs. */
bf_status bf_definition_kernel(const bf_options *definition, const bf_inputs *inputs,
                               bf_arena *arena, bf_expr **kernel, bf_error *error);

bf_linear_request bf_definition_request(const bf_options *definition);

#endif
