/* Which column plays which part in a model. */
#ifndef BF_FRAME_ROLES_H
#define BF_FRAME_ROLES_H

#include "base/options.h"
#include "frame/table.h"

typedef enum {
    BF_TARGET,
    BF_OFFSET,
    BF_NOISE,
    BF_COUNT,
    BF_ROLE_COUNT
} bf_role;

typedef struct {
    const char *columns[BF_ROLE_COUNT]; /* NULL where there is none */
    bf_strings inputs;
} bf_roles;

/* What a model's expressions say about its inputs. */
typedef struct {
    bf_strings named;
    bool wants_all; /* some term names no columns */
} bf_mentions;

/* The option that names the role's column. */
const char *bf_role_option(bf_role role);

/* Assigns every role but the inputs, copying the names to the arena. */
bf_status bf_roles_assign(const bf_table *table, const bf_options *options, bool needs_target,
                          bf_arena *arena, bf_roles *roles, bf_error *error);

bf_status bf_roles_choose_inputs(const bf_table *table, const bf_options *options,
                                 const bf_mentions *mentions, bf_arena *arena, bf_roles *roles,
                                 bf_error *error);

bf_status bf_roles_copy(const bf_roles *roles, bf_arena *arena, bf_roles *copy, bf_error *error);

#endif
