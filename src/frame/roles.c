#include "frame/roles.h"

#include "common/names.h"
#include "frame/labels.h"
#include "frame/run_columns.h"
#include "frame/suitability.h"

#include <math.h>

enum {
    MOST_INPUTS = 10000
};

typedef struct {
    const char *option;
    const char *description;
} role_words;

static const role_words ROLES[BF_DETAIL] = {
    [BF_TARGET] = {"target", "the target"},
    [BF_OFFSET] = {"offset", "the offset"},
    [BF_NOISE] = {"noise_column", "the noise column"},
    [BF_COUNT] = {"count_column", "the count column"},
};

static const role_words DETAILS[BF_DETAIL_COUNT] = {
    [BF_DETAIL_SIDES] = {"censored", "the censoring"},
    [BF_DETAIL_EXPOSURE] = {"exposure", "the exposure"},
    [BF_DETAIL_TRIALS] = {"trials", "the trials"},
};

/* What has been said of one of the table's columns. */
typedef struct {
    bf_role role; /* BF_ROLE_COUNT for none */
    bool is_ignored;
    bool is_group;
    bool is_listed;
    bool is_named;
    bool is_named_by_position;
    bool is_input;
    const char *objection;
} claims;

typedef struct {
    const bf_table *table;
    const bf_options *options;
    claims *columns;
    bf_roles *roles;
    bf_arena *arena;
    bf_arena *scratch;
    bf_error *error;
    bool takes_words;
    size_t *groups; /* their columns, in the order given */
    size_t group_count;
    size_t time; /* the column that the option names, or SIZE_MAX */
} casting;

static role_words words_of(const bf_roles *roles, bf_role role) {
    return role < BF_DETAIL ? ROLES[role] : DETAILS[roles->detail];
}

const char *bf_detail_option(bf_detail detail) {
    return DETAILS[detail].option;
}

const char *bf_role_option(const bf_roles *roles, bf_role role) {
    return words_of(roles, role).option;
}

bf_detail bf_detail_asked(const bf_options *options) {
    for (bf_detail detail = BF_DETAIL_SIDES; detail < BF_DETAIL_COUNT; detail++) {
        if (bf_option_given(options, DETAILS[detail].option)) {
            return detail;
        }
    }
    return BF_DETAIL_SIDES;
}

const char *bf_roles_column(const bf_roles *roles, size_t k) {
    size_t inputs = roles->inputs.count;
    return k < inputs ? roles->inputs.items[roles->inputs.items[k].source].name
                      : roles->columns[k - inputs];
}

static const char *name_of(const casting *c, size_t j) {
    return c->table->names.items[j];
}

static bool is_spare(const casting *c, size_t j) {
    return c->columns[j].role == BF_ROLE_COUNT && !c->columns[j].is_ignored &&
           !c->columns[j].is_group;
}

static bf_status give_role(const casting *c, bf_role role, size_t j) {
    const bf_column *column = &c->table->columns[j];
    if (c->columns[j].role != BF_ROLE_COUNT) {
        return BF_FAIL(c->error, BF_ERROR_USAGE, "column '%s' cannot be both %s and %s",
                       name_of(c, j), words_of(c->roles, c->columns[j].role).description,
                       words_of(c->roles, role).description);
    }
    if (column->type == BF_COLUMN_DATE) {
        return BF_FAIL(c->error, BF_ERROR_DATA,
                       "%s must be numbers, but column '%.100s' holds dates; choose another "
                       "column, or see --type",
                       words_of(c->roles, role).description, name_of(c, j));
    }
    if (role == BF_TARGET && column->type == BF_COLUMN_CATEGORY && bf_holds_only_limits(column) &&
        !bf_option_given(c->options, "event")) {
        return bf_fail_as_all_censored(c->error);
    }
    bool takes_words = role == BF_TARGET
                           ? c->takes_words
                           : role == BF_DETAIL && !bf_detail_is_size(c->roles->detail);
    if (column->type == BF_COLUMN_CATEGORY && !takes_words) {
        bool may_be_binary = role == BF_TARGET && column->level_count <= 2;
        return BF_FAIL(c->error, BF_ERROR_DATA,
                       "%s must be numbers, but column '%.100s' holds text such as '%.40s'%s",
                       words_of(c->roles, role).description, name_of(c, j),
                       column->level_count > 0 ? column->levels[0] : "",
                       may_be_binary ? "; for yes or no, give --family binomial" : "");
    }
    c->columns[j].role = role;
    return BF_COPY_TEXT(c->arena, c->roles->columns[role], name_of(c, j), c->error);
}

/* They were predictions, made before the runs. With --inputs the user has the last word. */
static void ignore_run_results(const casting *c) {
    for (size_t j = 0; !bf_option_given(c->options, "inputs") && j < c->table->names.count; j++) {
        c->columns[j].is_ignored = bf_is_run_result(&c->table->names, j);
    }
}

static bf_status read_ignored(const casting *c) {
    bf_strings names;
    BF_TRY(bf_option_list(c->options, "ignore", c->scratch, &names, c->error));
    for (size_t i = 0; i < names.count; i++) {
        bf_match match =
            bf_match_column(c->table->names.items, c->table->names.count, names.items[i]);
        if (match.index == SIZE_MAX) {
            return bf_table_find(c->table, names.items[i], &match.index, c->error);
        }
        c->columns[match.index].is_ignored = true;
        for (size_t j = match.rival; j < c->table->names.count; j++) {
            c->columns[j].is_ignored |= bf_are_same_name(name_of(c, j), names.items[i]);
        }
    }
    return BF_OK;
}

static bf_status read_groups(casting *c) {
    bf_strings names;
    BF_TRY(bf_option_list(c->options, "group", c->scratch, &names, c->error));
    BF_TRY(BF_NEW(c->scratch, c->groups, names.count, c->error));
    for (size_t i = 0, j = 0; i < names.count; i++) {
        BF_TRY(bf_table_choose(c->table, names.items[i], &j, c->error));
        claims *column = &c->columns[j];
        if (column->role != BF_ROLE_COUNT) {
            return BF_FAIL(c->error, BF_ERROR_USAGE, "column '%s' cannot be both %s and a group",
                           name_of(c, j), words_of(c->roles, column->role).description);
        }
        c->groups[c->group_count] = j;
        c->group_count += !column->is_group;
        column->is_group = true;
    }
    return BF_OK;
}

static bf_status add_groups(const casting *c, const bf_mentions *mentions) {
    bf_inputs *inputs = &c->roles->inputs;
    for (size_t i = 0; i < c->group_count; i++) {
        size_t j = c->groups[i];
        BF_TRY(bf_inputs_add_group(inputs, name_of(c, j), c->arena, c->error));
        inputs->items[inputs->count - 1].position = c->columns[j].is_named_by_position ? j + 1 : 0;
    }
    for (size_t i = 0; i < mentions->named_in_bases; i++) {
        size_t d = bf_inputs_find(inputs, mentions->named.items[i]);
        if (bf_is_group(inputs, d)) {
            return BF_FAIL(c->error, BF_ERROR_USAGE,
                           "column '%s' is a group, so it cannot be in a basis; --group-basis "
                           "names the terms that vary by group",
                           inputs->items[d].name);
        }
    }
    return BF_OK;
}

static bf_status default_target(const casting *c) {
    bf_strings spare = {0};
    size_t *places = NULL;
    BF_TRY(BF_NEW(c->scratch, spare.items, c->table->names.count, c->error));
    BF_TRY(BF_NEW(c->scratch, places, c->table->names.count, c->error));
    for (size_t j = 0; j < c->table->names.count; j++) {
        if (is_spare(c, j) && j != c->time) {
            places[spare.count] = j;
            spare.items[spare.count++] = name_of(c, j);
        }
    }
    size_t index = bf_match_name(spare.items, spare.count, "target").index;
    index = index != SIZE_MAX ? index : bf_match_name(spare.items, spare.count, "y").index;
    index = index == SIZE_MAX && spare.count == 2 && c->time == SIZE_MAX ? 1 : index;
    index = index == SIZE_MAX && spare.count == 1 && (c->group_count > 0 || c->time != SIZE_MAX)
                ? 0
                : index;
    if (index == SIZE_MAX) {
        bf_text list = {.arena = c->scratch};
        bf_text_add_names(&list, spare.items, spare.count, 30);
        return BF_FAIL(c->error, BF_ERROR_USAGE, "say which column to predict with --target: %s",
                       bf_text_peek(&list));
    }
    return give_role(c, BF_TARGET, places[index]);
}

static bf_status add_input(const casting *c, size_t j) {
    bf_inputs *inputs = &c->roles->inputs;
    if (c->columns[j].role == BF_TARGET) {
        return BF_FAIL(c->error, BF_ERROR_USAGE,
                       "column '%s' is the target, so it cannot be an input too; see --target",
                       name_of(c, j));
    }
    if (c->columns[j].is_input || c->columns[j].is_group) {
        return BF_OK;
    }
    if (inputs->count == MOST_INPUTS) {
        return BF_FAIL(c->error, BF_ERROR_DATA,
                       "a model may have at most %d inputs; choose some with --inputs",
                       MOST_INPUTS);
    }
    c->columns[j].is_input = true;
    BF_TRY(bf_inputs_add(inputs, name_of(c, j), c->table->columns[j].type, c->arena, c->error));
    inputs->items[inputs->count - 1].position = c->columns[j].is_named_by_position ? j + 1 : 0;
    inputs->items[inputs->count - 1].is_named_as_time = j == c->time;
    return BF_OK;
}

static bf_status add_listed_inputs(const casting *c) {
    bf_strings names;
    BF_TRY(bf_option_list(c->options, "inputs", c->scratch, &names, c->error));
    for (size_t i = 0, j = 0; i < names.count; i++) {
        BF_TRY(bf_table_choose(c->table, names.items[i], &j, c->error));
        if (c->columns[j].role == BF_ROLE_COUNT && c->columns[j].is_ignored) {
            return BF_FAIL(c->error, BF_ERROR_USAGE, "column '%s' is in both --inputs and --ignore",
                           name_of(c, j));
        }
        c->columns[j].is_listed = true;
        BF_TRY(add_input(c, j));
    }
    return BF_OK;
}

static bf_status read_mentions(const casting *c, const bf_strings *named) {
    for (size_t i = 0, j = 0; i < named->count; i++) {
        BF_TRY(bf_table_choose(c->table, named->items[i], &j, c->error));
        c->columns[j].is_named = true;
        c->columns[j].is_named_by_position |= !bf_are_same_name(name_of(c, j), named->items[i]);
    }
    return BF_OK;
}

/* Makes the column that the option names an input, and the time. */
static bf_status read_time(casting *c) {
    const char *name = bf_option_text(c->options, "time");
    if (name == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_table_choose(c->table, name, &c->time, c->error));
    if (c->table->columns[c->time].type == BF_COLUMN_CATEGORY || !is_spare(c, c->time)) {
        return BF_FAIL(c->error, BF_ERROR_USAGE,
                       "--time needs an input of dates or numbers, but column '%.100s' %s",
                       name_of(c, c->time),
                       is_spare(c, c->time) ? "holds text; see --type" : "has another use");
    }
    c->columns[c->time].is_named = c->columns[c->time].is_listed = true;
    return BF_OK;
}

static bf_status add_named_input(const casting *c, size_t j) {
    bool has_list = bf_option_given(c->options, "inputs");
    const claims *column = &c->columns[j];
    if (column->role == BF_ROLE_COUNT && !column->is_group &&
        (has_list ? !column->is_listed : column->is_ignored)) {
        return BF_FAIL(c->error, BF_ERROR_USAGE,
                       "an expression uses column '%s', which --%s leaves out", name_of(c, j),
                       has_list ? "inputs" : "ignore");
    }
    return add_input(c, j);
}

/* Whether the column becomes an input, unless there is an objection, without being named. */
static bool is_candidate(const casting *c, const bf_mentions *mentions, size_t j) {
    return is_spare(c, j) && !c->columns[j].is_named && !bf_option_given(c->options, "inputs") &&
           (mentions->wants_numbers || mentions->wants_categories);
}

static bf_status find_objections(const casting *c, const bf_mentions *mentions, bool judges) {
    size_t spare = 0;
    for (size_t j = 0; j < c->table->names.count; j++) {
        spare += is_spare(c, j);
    }
    for (size_t j = 0; j < c->table->names.count; j++) {
        bool is_category = c->table->columns[j].type == BF_COLUMN_CATEGORY;
        if (!is_candidate(c, mentions, j)) {
            continue;
        }
        if (judges && spare > 1) {
            BF_TRY(
                bf_column_objection(c->table, j, c->scratch, &c->columns[j].objection, c->error));
        }
        if (c->columns[j].objection == NULL &&
            !(is_category ? mentions->wants_categories : mentions->wants_numbers)) {
            c->columns[j].objection =
                is_category ? "text, which no term takes" : "numbers, which no term takes";
        }
    }
    return BF_OK;
}

static bf_status choose_inputs(const casting *c, const bf_mentions *mentions, bool judges) {
    bf_roles *roles = c->roles;
    BF_TRY(read_mentions(c, &mentions->named));
    BF_TRY(add_listed_inputs(c));
    BF_TRY(find_objections(c, mentions, judges));
    for (size_t j = 0; j < c->table->names.count; j++) {
        const char *objection = c->columns[j].objection;
        if (c->columns[j].is_named) {
            BF_TRY(add_named_input(c, j));
        } else if (objection != NULL) {
            BF_TRY(bf_strings_add(&roles->left_out, c->arena, c->error, "%s", name_of(c, j)));
            BF_TRY(bf_strings_add(&roles->reasons, c->arena, c->error, "%s", objection));
        } else if (is_candidate(c, mentions, j)) {
            BF_TRY(add_input(c, j));
        }
    }
    if (roles->inputs.count + c->group_count == 0 && roles->left_out.count > 0) {
        return BF_FAIL(c->error, BF_ERROR_DATA,
                       "there is no column left to be an input: '%.100s'%s was left out (%s); "
                       "--inputs names those to use",
                       roles->left_out.items[0], roles->left_out.count > 1 ? ", for one," : "",
                       roles->reasons.items[0]);
    }
    return BF_OK;
}

static bf_status derive_inputs(const casting *c, const bf_mentions *mentions) {
    bf_inputs *inputs = &c->roles->inputs;
    for (size_t i = 0, j = 0; i < mentions->transformed_count; i++) {
        BF_TRY(bf_table_choose(c->table, mentions->transformed[i].column, &j, c->error));
        BF_TRY(bf_inputs_derive(inputs, bf_inputs_find(inputs, name_of(c, j)),
                                mentions->transformed[i].transform, NAN, c->arena, c->error));
    }
    return bf_inputs_take_zone(inputs, c->options, c->arena, c->error);
}

static bf_status assign(casting *c, const bf_mentions *mentions, bool needs_target) {
    BF_TRY(BF_NEW(c->scratch, c->columns, c->table->names.count, c->error));
    for (size_t j = 0; j < c->table->names.count; j++) {
        c->columns[j].role = BF_ROLE_COUNT;
    }
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        const char *name = bf_option_text(c->options, bf_role_option(c->roles, role));
        size_t j = 0;
        if (name != NULL) {
            BF_TRY(bf_table_choose(c->table, name, &j, c->error));
            BF_TRY(give_role(c, role, j));
        }
    }
    ignore_run_results(c);
    BF_TRY(read_ignored(c));
    BF_TRY(read_groups(c));
    BF_TRY(read_time(c));
    if (needs_target && c->roles->columns[BF_TARGET] == NULL) {
        BF_TRY(default_target(c));
    }
    BF_TRY(choose_inputs(c, mentions, needs_target));
    BF_TRY(add_groups(c, mentions));
    return derive_inputs(c, mentions);
}

bf_status bf_roles_assign(const bf_table *table, const bf_options *options,
                          const bf_mentions *mentions, bool needs_target, bf_arena *arena,
                          bf_roles *roles, bf_error *error) {
    bf_arena scratch = {0};
    *roles = (bf_roles){.detail = bf_detail_asked(options)};
    casting c = {table, options, NULL,    roles, arena, &scratch, error, mentions->takes_words,
                 NULL,  0,       SIZE_MAX};
    bf_status status = assign(&c, mentions, needs_target);
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_roles_copy(const bf_roles *roles, bf_arena *arena, bf_roles *copy, bf_error *error) {
    *copy = (bf_roles){.detail = roles->detail};
    BF_TRY(bf_strings_add_all(&copy->classes, &roles->classes, arena, error));
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        if (roles->columns[role] != NULL) {
            BF_TRY(BF_COPY_TEXT(arena, copy->columns[role], roles->columns[role], error));
        }
    }
    BF_TRY(bf_strings_add_all(&copy->left_out, &roles->left_out, arena, error));
    BF_TRY(bf_strings_add_all(&copy->reasons, &roles->reasons, arena, error));
    return bf_inputs_copy(&roles->inputs, NULL, arena, &copy->inputs, error);
}
