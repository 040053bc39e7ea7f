/* A spec's expressions, and the columns that they read. */
#ifndef BF_SPEC_EXPRESSIONS_H
#define BF_SPEC_EXPRESSIONS_H

#include "spec/spec.h"

/* With the defaults filled in. The kernel is NULL in a linear model. */
typedef struct {
    bf_expr *basis;
    bf_expr *kernel;
} bf_expressions;

/* Parses the expressions, and gives the table's columns their roles. */
bf_status bf_spec_read_columns(const bf_spec *spec, const bf_table *table, bool needs_target,
                               bf_arena *arena, bf_roles *roles, bf_expressions *expressions,
                               bf_error *error);

/* Parses the kernel to fit, or to start a choice from, and gives it a term for the categories among
 * the inputs, and the terms of the groups. */
bf_status bf_spec_kernel(const bf_spec *spec, const bf_inputs *inputs, bf_arena *arena,
                         bf_expr **kernel, bf_error *error);

#endif
