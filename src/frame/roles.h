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
    BF_DETAIL, /* what else a family needs to know of a row; see bf_detail */
    BF_ROLE_COUNT
} bf_role;

/* What the detail column holds. No family takes two of these, so they share one role. Without a
 * column, the role has the sides of the target's own censored cells. */
typedef enum {
    BF_DETAIL_SIDES, /* -1 for censored from below, 1 from above, and 0 for exact */
    BF_DETAIL_EXPOSURE,
    BF_DETAIL_TRIALS,
    BF_DETAIL_COUNT
} bf_detail;

typedef struct {
    const char *columns[BF_ROLE_COUNT]; /* NULL where there is none */
    bf_detail detail;
    bf_strings classes; /* of a target of two words: that for 0, and that for 1; else none */
    bf_inputs inputs;
    /* The columns that were passed over though nobody asked for that, and why. */
    bf_strings left_out;
    bf_strings reasons;
} bf_roles;

typedef struct {
    const char *column;
    const bf_transform *transform;
} bf_transformed_column;

/* What a model's expressions say about its inputs. */
typedef struct {
    bf_strings named;
    size_t named_in_bases;              /* the first so many */
    bf_transformed_column *transformed; /* their columns are among the named */
    size_t transformed_count;
    /* Some term names no columns, and so takes all of a kind. Dates count as numbers. */
    bool wants_numbers;
    bool wants_categories;
    bool takes_words; /* as the target */
} bf_mentions;

/* Return the option that names the column of a detail, and that of a role. */
const char *bf_detail_option(bf_detail detail);
const char *bf_role_option(const bf_roles *roles, bf_role role);

/* Returns the detail whose column the options name, or else the sides. */
bf_detail bf_detail_asked(const bf_options *options);

static inline bool bf_detail_is_size(bf_detail detail) {
    return detail != BF_DETAIL_SIDES;
}

/* Returns what a row has in a role for which its table has no column. */
static inline double bf_neutral_value(const bf_roles *roles, bf_role role) {
    return role == BF_COUNT || (role == BF_DETAIL && bf_detail_is_size(roles->detail)) ? 1 : 0;
}

/* The table's column behind the k-th of a block: an input's, or after those a role's. It may be
 * NULL. */
const char *bf_roles_column(const bf_roles *roles, size_t k);

/* Copies the names to the arena. Without `needs_target` the rows are points, and no column is
 * left out for its values. */
bf_status bf_roles_assign(const bf_table *table, const bf_options *options,
                          const bf_mentions *mentions, bool needs_target, bf_arena *arena,
                          bf_roles *roles, bf_error *error);

bf_status bf_roles_copy(const bf_roles *roles, bf_arena *arena, bf_roles *copy, bf_error *error);

#endif
