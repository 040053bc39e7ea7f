#include "frame/roles.h"

#include <string.h>

static const struct {
    const char *option;
    const char *description;
} ROLES[BF_ROLE_COUNT] = {
    [BF_TARGET] = {"target", "the target"},
    [BF_OFFSET] = {"offset", "the offset"},
    [BF_NOISE] = {"noise_column", "the noise column"},
    [BF_COUNT] = {"count_column", "the count column"},
};

const char *bf_role_option(bf_role role) {
    return ROLES[role].option;
}

/* BF_ROLE_COUNT if the column has none. */
static bf_role role_of(const bf_roles *roles, const char *name) {
    bf_role role = BF_TARGET;
    while (role < BF_ROLE_COUNT &&
           (roles->columns[role] == NULL || strcmp(roles->columns[role], name) != 0)) {
        role++;
    }
    return role;
}

/* The columns that the option lists, all of which must exist. */
static bf_status listed_columns(const bf_table *table, const bf_options *options,
                                const char *option, bf_arena *arena, bf_strings *names,
                                bf_error *error) {
    BF_TRY(bf_option_list(options, option, arena, names, error));
    for (size_t i = 0; i < names->count; i++) {
        if (bf_strings_find(&table->names, names->items[i]) == SIZE_MAX) {
            return bf_table_find(table, names->items[i], &(size_t){0}, error);
        }
    }
    return BF_OK;
}

/* The columns that have no role and are not ignored. */
static bf_status spare_columns(const bf_table *table, const bf_options *options,
                               const bf_roles *roles, bf_arena *arena, bf_strings *spare,
                               bf_error *error) {
    bf_strings ignored;
    BF_TRY(listed_columns(table, options, "ignore", arena, &ignored, error));
    *spare = (bf_strings){0};
    for (size_t j = 0; j < table->names.count; j++) {
        const char *name = table->names.items[j];
        if (role_of(roles, name) == BF_ROLE_COUNT && bf_strings_find(&ignored, name) == SIZE_MAX) {
            BF_TRY(bf_strings_add(spare, arena, error, "%s", name));
        }
    }
    return BF_OK;
}

static bf_status default_target(const bf_table *table, const bf_options *options, bf_arena *arena,
                                bf_roles *roles, bf_error *error) {
    bf_strings spare;
    BF_TRY(spare_columns(table, options, roles, arena, &spare, error));
    size_t index = bf_strings_find(&spare, "target");
    index = index != SIZE_MAX ? index : bf_strings_find(&spare, "y");
    index = index == SIZE_MAX && spare.count == 2 ? 1 : index;
    if (index == SIZE_MAX) {
        bf_text list = {.arena = arena};
        bf_text_add_names(&list, spare.items, spare.count, 30);
        return BF_FAIL(error, BF_ERROR_USAGE, "say which column to predict with --target: %s",
                       bf_text_peek(&list));
    }
    roles->columns[BF_TARGET] = spare.items[index];
    return BF_OK;
}

bf_status bf_roles_assign(const bf_table *table, const bf_options *options, bool needs_target,
                          bf_arena *arena, bf_roles *roles, bf_error *error) {
    *roles = (bf_roles){0};
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        const char *name = bf_option_text(options, ROLES[role].option);
        if (name == NULL) {
            continue;
        }
        BF_TRY(bf_table_find(table, name, &(size_t){0}, error));
        if (role_of(roles, name) != BF_ROLE_COUNT) {
            return BF_FAIL(error, BF_ERROR_USAGE, "column '%s' cannot be both %s and %s", name,
                           ROLES[role_of(roles, name)].description, ROLES[role].description);
        }
        BF_TRY(BF_COPY_TEXT(arena, roles->columns[role], name, error));
    }
    if (needs_target && roles->columns[BF_TARGET] == NULL) {
        return default_target(table, options, arena, roles, error);
    }
    return BF_OK;
}

static bf_status add_input(const char *name, bf_arena *arena, bf_roles *roles, bf_error *error) {
    if (role_of(roles, name) == BF_TARGET) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "column '%s' is the target, so it cannot be an input too; see --target",
                       name);
    }
    if (bf_strings_find(&roles->inputs, name) != SIZE_MAX) {
        return BF_OK;
    }
    return bf_strings_add(&roles->inputs, arena, error, "%s", name);
}

static bool is_withheld(const char *name, const bf_options *options, const bf_strings *listed,
                        const bf_strings *spare, const bf_roles *roles) {
    if (role_of(roles, name) != BF_ROLE_COUNT) {
        return false;
    }
    return bf_strings_find(bf_option_given(options, "inputs") ? listed : spare, name) == SIZE_MAX;
}

bf_status bf_roles_choose_inputs(const bf_table *table, const bf_options *options,
                                 const bf_mentions *mentions, bf_arena *arena, bf_roles *roles,
                                 bf_error *error) {
    bf_strings listed;
    bf_strings spare;
    BF_TRY(listed_columns(table, options, "inputs", arena, &listed, error));
    BF_TRY(spare_columns(table, options, roles, arena, &spare, error));
    for (size_t i = 0; i < listed.count; i++) {
        const char *name = listed.items[i];
        if (role_of(roles, name) == BF_ROLE_COUNT && bf_strings_find(&spare, name) == SIZE_MAX) {
            return BF_FAIL(error, BF_ERROR_USAGE, "column '%s' is in both --inputs and --ignore",
                           name);
        }
        BF_TRY(add_input(name, arena, roles, error));
    }
    for (size_t i = 0; i < mentions->named.count; i++) {
        const char *name = mentions->named.items[i];
        BF_TRY(bf_table_find(table, name, &(size_t){0}, error));
        if (is_withheld(name, options, &listed, &spare, roles)) {
            return BF_FAIL(error, BF_ERROR_USAGE,
                           "an expression uses column '%s', which --%s leaves out", name,
                           listed.count > 0 ? "inputs" : "ignore");
        }
    }
    for (size_t j = 0; j < table->names.count; j++) {
        const char *name = table->names.items[j];
        if (bf_strings_find(&mentions->named, name) != SIZE_MAX ||
            (listed.count == 0 && mentions->wants_all &&
             bf_strings_find(&spare, name) != SIZE_MAX)) {
            BF_TRY(add_input(name, arena, roles, error));
        }
    }
    return BF_OK;
}

bf_status bf_roles_copy(const bf_roles *roles, bf_arena *arena, bf_roles *copy, bf_error *error) {
    *copy = (bf_roles){0};
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        if (roles->columns[role] != NULL) {
            BF_TRY(BF_COPY_TEXT(arena, copy->columns[role], roles->columns[role], error));
        }
    }
    for (size_t i = 0; i < roles->inputs.count; i++) {
        BF_TRY(bf_strings_add(&copy->inputs, arena, error, "%s", roles->inputs.items[i]));
    }
    return BF_OK;
}
