/* The values that options give to a model's columns. */
#include "decide/points.h"

#include "common/assignments.h"
#include "common/calendar.h"
#include "common/names.h"
#include "common/spelling.h"

#include <math.h>
#include <string.h>

enum {
    MOST_NAMES_LISTED = 12,
    SHOWN_DIGITS = 6
};

bf_status bf_read_assignments(bf_call *call, const char *option, const char *example,
                              bf_assignments *list) {
    bf_arena *arena = &call->scratch;
    *list = (bf_assignments){0};
    for (const char *rest = bf_option_text(call->options, option); rest != NULL;) {
        bf_assignment_text found;
        bf_assignment one;
        if (!bf_next_assignment(&rest, &found)) {
            return BF_FAIL(call->error, BF_ERROR_USAGE, "%s takes values as in '%s', not '%.80s'",
                           bf_flag_of(option).text, example, rest);
        }
        BF_TRY(
            BF_ASSIGN(one.name, bf_arena_text(arena, found.name, found.name_length), call->error));
        BF_TRY(BF_ASSIGN(one.value, bf_arena_text(arena, found.value, found.value_length),
                         call->error));
        for (size_t k = 0; k < list->count; k++) {
            if (strcmp(list->items[k].name, one.name) == 0) {
                return BF_FAIL(call->error, BF_ERROR_USAGE, "%s names '%.80s' twice",
                               bf_flag_of(option).text, one.name);
            }
        }
        BF_TRY(BF_MAKE_ROOM(arena, list->items, list->count, call->error));
        list->items[list->count++] = one;
    }
    return BF_OK;
}

bf_status bf_find_own_input(const bf_inputs *inputs, const char *option, const char *name,
                            size_t *index, bf_error *error) {
    *index = bf_inputs_find(inputs, name);
    if (*index < bf_own_count(inputs)) {
        return BF_OK;
    }
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        bf_spelling_consider(&spelling, inputs->items[d].name);
    }
    bf_set_message(error, "%s names '%.80s', which is not among the inputs%s",
                   bf_flag_of(option).text, name, bf_spelling_hint(&spelling));
    for (size_t d = 0; spelling.nearest == NULL && d < bf_own_count(inputs); d++) {
        if (d < MOST_NAMES_LISTED) {
            bf_append_message(error, "%s%.40s", d == 0 ? ": " : ", ", inputs->items[d].name);
        }
    }
    return BF_ERROR_USAGE;
}

static bf_status read_level(const bf_input *input, const char *option, const char *text,
                            double *value, bf_error *error) {
    size_t level = bf_match_label(input, text);
    if (level != SIZE_MAX) {
        *value = (double)level;
        return BF_OK;
    }
    bf_spelling spelling = bf_spelling_start(text);
    for (size_t k = 0; k < input->levels.count; k++) {
        bf_spelling_consider(&spelling, input->levels.items[k]);
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "%s: the model has not seen '%.60s' in '%.80s'%s",
                   bf_flag_of(option).text, text, input->name, bf_spelling_hint(&spelling));
}

static bool parse_value(const bf_input *input, const char *text, double *value) {
    const char *end = text + strlen(text);
    return input->type == BF_COLUMN_DATE
               ? bf_scan_iso_date(text, end, value) == end
               : bf_parse_number(text, value) && fabs(*value) <= BF_LARGEST_VALUE;
}

bf_status bf_read_input_value(const bf_input *input, const char *option, const char *text,
                              double *value, bf_error *error) {
    if (input->type == BF_COLUMN_CATEGORY) {
        return read_level(input, option, text, value, error);
    }
    if (parse_value(input, text, value)) {
        return BF_OK;
    }
    return BF_FAIL(error, BF_ERROR_USAGE, "%s needs %s for '%.80s', not '%.60s'",
                   bf_flag_of(option).text,
                   input->type == BF_COLUMN_DATE ? "a date such as 2001-02-03" : "a number",
                   input->name, text);
}

static bf_status add_trimmed(bf_call *call, const char *start, const char *end, bf_strings *parts) {
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ') {
        end--;
    }
    return bf_strings_add(parts, &call->scratch, call->error, "%.*s", (int)(end - start), start);
}

bf_status bf_split_choices(bf_call *call, const char *text, bf_strings *parts) {
    *parts = (bf_strings){0};
    for (const char *start = text;; start++) {
        const char *end = start + strcspn(start, "|");
        BF_TRY(add_trimmed(call, start, end, parts));
        if (*(start = end) == '\0') {
            return BF_OK;
        }
    }
}

bf_status bf_read_choices(bf_call *call, const bf_input *input, const char *option,
                          const char *text, double **values, size_t *count) {
    bf_strings parts;
    BF_TRY(bf_split_choices(call, text, &parts));
    BF_TRY(BF_NEW(&call->scratch, *values, parts.count, call->error));
    for (size_t k = 0; k < parts.count; k++) {
        BF_TRY(bf_read_input_value(input, option, parts.items[k], *values + k, call->error));
    }
    bf_sort_numbers(*values, parts.count);
    *count = 0;
    for (size_t k = 0; k < parts.count; k++) {
        if (k == 0 || (*values)[k] != (*values)[*count - 1]) {
            (*values)[(*count)++] = (*values)[k];
        }
    }
    return BF_OK;
}

bf_status bf_list_levels(bf_call *call, const bf_input *input, double **values, size_t *count) {
    size_t missing = input->levels.count > 1 ? bf_find_level(input, BF_MISSING_LEVEL) : SIZE_MAX;
    BF_TRY(BF_NEW(&call->scratch, *values, input->levels.count, call->error));
    *count = 0;
    for (size_t level = 0; level < input->levels.count; level++) {
        if (level != missing) {
            (*values)[(*count)++] = (double)level;
        }
    }
    return BF_OK;
}

/* Times have colons too, so each colon is tried as the one between the ends. */
bf_status bf_read_range(bf_call *call, const bf_input *input, const char *option, const char *text,
                        bf_range *range) {
    for (const char *colon = strchr(text, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        bf_strings ends = {0};
        BF_TRY(add_trimmed(call, text, colon, &ends));
        BF_TRY(add_trimmed(call, colon + 1, colon + strlen(colon), &ends));
        if (!parse_value(input, ends.items[0], &range->low) ||
            !parse_value(input, ends.items[1], &range->high)) {
            continue;
        }
        if (range->low <= range->high) {
            return BF_OK;
        }
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "%s leaves '%.80s' an empty range, '%.60s': give the lower end first",
                       bf_flag_of(option).text, input->name, text);
    }
    return BF_FAIL(call->error, BF_ERROR_USAGE,
                   "%s needs a range such as %s for '%.80s', not '%.60s'", bf_flag_of(option).text,
                   input->type == BF_COLUMN_DATE ? "2001-01-01:2002-01-01" : "0:10", input->name,
                   text);
}

/* Returns the cell of a group or a role that has that name; SIZE_MAX if none does. */
static size_t find_other_cell(const bf_roles *roles, const char *name) {
    size_t input = bf_inputs_find(&roles->inputs, name);
    for (bf_role role = BF_OFFSET; input == SIZE_MAX && role < BF_ROLE_COUNT; role++) {
        bool is_of_point = role == BF_DETAIL ? bf_detail_is_size(roles->detail) : role != BF_COUNT;
        if (is_of_point && roles->columns[role] != NULL &&
            bf_are_same_name(roles->columns[role], name)) {
            return roles->inputs.count + role;
        }
    }
    return input;
}

bf_status bf_read_point(bf_call *call, const bf_roles *roles, const char *option, double **point) {
    bf_assignments list;
    BF_TRY(bf_read_assignments(call, option, "x=1,z=2", &list));
    BF_TRY(BF_NEW(&call->scratch, *point, bf_cell_count(roles), call->error));
    bf_matrix_fill(bf_matrix_of(*point, bf_cell_count(roles), 1), NAN);
    for (const bf_assignment *one = list.items; one != NULL && one < list.items + list.count;
         one++) {
        size_t k = find_other_cell(roles, one->name);
        if (k == SIZE_MAX) {
            BF_TRY(bf_find_own_input(&roles->inputs, option, one->name, &k, call->error));
        }
        bf_input role = {.name = one->name};
        BF_TRY(bf_read_input_value(k < roles->inputs.count ? &roles->inputs.items[k] : &role,
                                   option, one->value, *point + k, call->error));
        if (k > roles->inputs.count + BF_OFFSET && (*point)[k] < 0) {
            return BF_FAIL(call->error, BF_ERROR_USAGE, "%s: '%.80s' cannot be negative",
                           bf_flag_of(option).text, one->name);
        }
    }
    return BF_OK;
}

void bf_text_add_value(bf_text *text, const bf_input *input, double value) {
    if (input->type == BF_COLUMN_CATEGORY && bf_is_level(input->levels.count, value)) {
        bf_text_add(text, "%s", input->levels.items[(size_t)value]);
    } else if (input->type == BF_COLUMN_DATE && bf_is_in_calendar(value)) {
        bf_text_add(text, "%s", bf_format_date(value, bf_date_detail_of(value)).text);
    } else {
        bf_text_add(text, "%s", bf_digits_of(value, SHOWN_DIGITS).text);
    }
}
