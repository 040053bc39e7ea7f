/* Which column plays which part in a model. */
#ifndef BF_FRAME_ROLES_H
#define BF_FRAME_ROLES_H

#include "base/options.h"
#include "frame/inputs.h"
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
    bf_inputs inputs;
    /* The columns that were passed over though nobody asked for that, and why. */
    bf_strings left_out;
    bf_strings reasons;
} bf_roles;

/* What a model's expressions say about its inputs. */
typedef struct {
    bf_strings named;
    /* Some term names no columns, and so takes all of a kind. Dates count as numbers. */
    bool wants_numbers;
    bool wants_categories;
} bf_mentions;

/* The option that names the role's column. */
const char *bf_role_option(bf_role role);

/* The k-th column of a block: an input, or after those a role's. It may be NULL. */
const char *bf_roles_column(const bf_roles *roles, size_t k);

/* Copies the names to the arena. Without `needs_target` the rows are points, and no column is
 * left out for its values. */
bf_status bf_roles_assign(const bf_table *table, const bf_options *options,
                          const bf_mentions *mentions, bool needs_target, bf_arena *arena,
                          bf_roles *roles, bf_error *error);

bf_status bf_roles_copy(const bf_roles *roles, bf_arena *arena, bf_roles *copy, bf_error *error);

#endif
