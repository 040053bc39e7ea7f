/* What the options `group` and `group_basis` add to a model's basis and kernel. */
#ifndef BF_SPEC_GROUPS_H
#define BF_SPEC_GROUPS_H

#include "spec/spec.h"

/* Adds to the population's basis the terms that vary by group, unless it has them. */
bf_status bf_add_group_basis(const bf_spec *spec, bf_arena *arena, bf_expr **basis,
                             bf_error *error);

/* Adds to a kernel, which may be NULL, each group's terms, unless it has them. An automatic fit's
 * kernel loses the lines and level effects that would blur the coefficients of those terms. */
bf_status bf_add_group_terms(const bf_spec *spec, const bf_inputs *inputs, bf_arena *arena,
                             bf_expr **kernel, bf_error *error);

#endif
