/* Reads the values that each input may take. */
#include "decide/suggest/space.h"

#include "common/calendar.h"
#include "common/names.h"
#include "frame/run_columns.h"

#include <string.h>

static const char EXAMPLE[] = "x=0:10,catalyst=A|B";
static const char LOG_ENDING[] = ":log";

static bool starts_with_date(const char *text) {
    double days = 0;
    return strspn(text, "0123456789") == 4 &&
           bf_scan_iso_date(text, text + strcspn(text, "T:| "), &days) != NULL;
}

/* Without a model, the bounds say what an input is: a list that has a word is a category. */
static bf_status read_type(bf_call *call, const char *text, bf_column_type *type,
                           bf_strings *levels) {
    bf_strings parts;
    double number = 0;
    bool are_numbers = true;
    BF_TRY(bf_split_choices(call, text, &parts));
    for (size_t k = 0; k < parts.count; k++) {
        const char *part = parts.items[k];
        bool is_label = part[0] == '0' && bf_is_digit(part[1]); /* such as lot 01 */
        are_numbers &= *part == '\0' || (bf_parse_number(part, &number) && !is_label);
    }
    bool is_range = parts.count == 1 && strchr(text, ':') != NULL;
    *type = starts_with_date(text)    ? BF_COLUMN_DATE
            : are_numbers || is_range ? BF_COLUMN_NUMBER
                                      : BF_COLUMN_CATEGORY;
    for (size_t k = 0; *type == BF_COLUMN_CATEGORY && k < parts.count; k++) {
        if (*parts.items[k] != '\0') {
            BF_TRY(bf_strings_add(levels, &call->scratch, call->error, "%s", parts.items[k]));
        }
    }
    return BF_OK;
}

/* One word is more likely a range that is misspelt, such as 0-10, than a category of one level. */
static bf_status check_lone_words(bf_call *call, const bf_assignments *bounds) {
    for (size_t k = 0; k < bounds->count; k++) {
        const char *text = bounds->items[k].value;
        if (*text != '\0' && strpbrk(text, ":|") == NULL && !bf_parse_number(text, &(double){0})) {
            return BF_FAIL(
                call->error, BF_ERROR_USAGE,
                "--bounds needs a range such as 0:10, or a list such as A|B, for '%.80s', "
                "not '%.60s'; --at holds an input",
                bounds->items[k].name, text);
        }
    }
    return BF_OK;
}

static bf_status add_candidate_columns(bf_call *call, const bf_table *table, const char *target,
                                       bf_inputs *inputs, bf_strings *levels) {
    for (size_t j = 0; j < table->names.count; j++) {
        const bf_column *column = &table->columns[j];
        if (bf_are_same_name(table->names.items[j], target) || bf_is_run_result(&table->names, j)) {
            continue;
        }
        levels[inputs->count] = (bf_strings){(const char **)column->levels, column->level_count};
        BF_TRY(bf_inputs_add(inputs, table->names.items[j], column->type, &call->scratch,
                             call->error));
    }
    return BF_OK;
}

static bf_status add_named_columns(bf_call *call, const bf_assignments *list, bf_inputs *inputs,
                                   bf_strings *levels) {
    for (size_t k = 0; k < list->count; k++) {
        bf_column_type type = BF_COLUMN_NUMBER;
        if (bf_inputs_find(inputs, list->items[k].name) == SIZE_MAX) {
            BF_TRY(read_type(call, list->items[k].value, &type, &levels[inputs->count]));
            BF_TRY(bf_inputs_add(inputs, list->items[k].name, type, &call->scratch, call->error));
        }
    }
    return BF_OK;
}

bf_status bf_roles_of_design(bf_call *call, const bf_table *candidates, bf_roles *roles) {
    const char *target = bf_option_text(call->options, "target");
    bf_assignments bounds;
    bf_assignments held;
    bf_inputs inputs = {0};
    bf_strings *levels = NULL;
    BF_TRY(bf_read_assignments(call, "bounds", EXAMPLE, &bounds));
    BF_TRY(bf_read_assignments(call, "at", "x=1,z=2", &held));
    if (bounds.count == 0 && candidates == NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "a first design needs --bounds, such as '%s', or a list of candidates",
                       EXAMPLE);
    }
    *roles = (bf_roles){.columns[BF_TARGET] = target != NULL ? target : "y"};
    BF_TRY(BF_NEW(&call->scratch, levels,
                  bounds.count + held.count + (candidates != NULL ? candidates->names.count : 0),
                  call->error));
    if (candidates != NULL) {
        BF_TRY(add_candidate_columns(call, candidates, roles->columns[BF_TARGET], &inputs, levels));
    } else {
        BF_TRY(check_lone_words(call, &bounds));
        BF_TRY(add_named_columns(call, &bounds, &inputs, levels));
    }
    BF_TRY(add_named_columns(call, &held, &inputs, levels));
    if (bf_inputs_find(&inputs, roles->columns[BF_TARGET]) != SIZE_MAX) {
        if (target != NULL) {
            return BF_FAIL(call->error, BF_ERROR_USAGE, "--target names '%.80s', which is an input",
                           target);
        }
        roles->columns[BF_TARGET] = "target";
    }
    return bf_inputs_copy(&inputs, levels, &call->scratch, &roles->inputs, call->error);
}

static void take_choices(bf_dimension *d, const double *choices, size_t count) {
    d->choices = choices;
    d->choice_count = count;
    d->range = (bf_range){choices[0], choices[count - 1]};
}

static bf_status read_bound(bf_call *call, const bf_input *input, const char *text,
                            bf_dimension *d) {
    size_t length = strlen(text);
    if (d->is_category || strchr(text, '|') != NULL || strchr(text, ':') == NULL) {
        double *choices = NULL;
        size_t count = 0;
        BF_TRY(bf_read_choices(call, input, "bounds", text, &choices, &count));
        take_choices(d, choices, count);
        return BF_OK;
    }
    bool asks_for_log =
        length > strlen(LOG_ENDING) && strcmp(text + length - strlen(LOG_ENDING), LOG_ENDING) == 0;
    if (asks_for_log) {
        BF_TRY(BF_ASSIGN(text, bf_arena_text(&call->scratch, text, length - strlen(LOG_ENDING)),
                         call->error));
    }
    BF_TRY(bf_read_range(call, input, "bounds", text, &d->range));
    if (asks_for_log && !(d->range.low > 0)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--bounds spreads '%.80s' by its log, so it must be positive", input->name);
    }
    d->origin = asks_for_log ? 0 : d->origin;
    return BF_OK;
}

static bf_status read_bounds(bf_call *call, bf_space *space) {
    const bf_inputs *inputs = &space->roles->inputs;
    bf_assignments list;
    BF_TRY(bf_read_assignments(call, "bounds", EXAMPLE, &list));
    for (size_t k = 0, index = 0; k < list.count; k++) {
        BF_TRY(bf_find_own_input(inputs, "bounds", list.items[k].name, &index, call->error));
        if (!isnan(space->base[index])) {
            return BF_FAIL(call->error, BF_ERROR_USAGE, "'%.80s' is in both --bounds and --at",
                           inputs->items[index].name);
        }
        space->dimensions[index].is_given = true;
        BF_TRY(read_bound(call, &inputs->items[index], list.items[k].value,
                          &space->dimensions[index]));
    }
    return BF_OK;
}

static bf_status make_integer(const bf_input *input, bf_dimension *d, bf_error *error) {
    bool is_whole = !d->is_category && ceil(d->range.low) <= floor(d->range.high);
    for (size_t k = 0; k < d->choice_count; k++) {
        is_whole &= d->choices[k] == floor(d->choices[k]);
    }
    if (!is_whole) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--integer names '%.80s', %s", input->name,
                       d->is_category       ? "which is a category"
                       : d->choices != NULL ? "but a value that it is given is not whole"
                                            : "but its range holds no whole number");
    }
    d->is_integer = true;
    d->range = (bf_range){ceil(d->range.low), floor(d->range.high)};
    return BF_OK;
}

static bf_status read_integers(bf_call *call, bf_space *space) {
    const bf_inputs *inputs = &space->roles->inputs;
    bf_strings names;
    BF_TRY(bf_option_list(call->options, "integer", &call->scratch, &names, call->error));
    for (size_t k = 0, index = 0; k < names.count; k++) {
        BF_TRY(bf_find_own_input(inputs, "integer", names.items[k], &index, call->error));
        BF_TRY(make_integer(&inputs->items[index], &space->dimensions[index], call->error));
    }
    return BF_OK;
}

static bf_status start_dimension(bf_call *call, const bf_input *input, const double *held,
                                 bf_dimension *d) {
    d->is_category = input->type == BF_COLUMN_CATEGORY;
    d->is_given = !isnan(*held);
    if (d->is_given) {
        take_choices(d, held, 1);
    } else if (d->is_category && input->levels.count > 0) {
        double *levels = NULL;
        size_t count = 0;
        BF_TRY(bf_list_levels(call, input, &levels, &count));
        take_choices(d, levels, count);
    }
    return BF_OK;
}

bf_status bf_read_dimensions(bf_call *call, const bf_model *model, const bf_range *ranges,
                             bf_space *space) {
    const bf_inputs *inputs = &space->roles->inputs;
    space->count = bf_own_count(inputs);
    BF_TRY(BF_NEW(&call->scratch, space->dimensions, space->count, call->error));
    for (size_t j = 0; j < space->count; j++) {
        bf_dimension *d = &space->dimensions[j];
        d->range = ranges != NULL ? ranges[j] : d->range;
        d->origin = model != NULL ? bf_log_origin_of(model, j) : NAN;
        BF_TRY(start_dimension(call, &inputs->items[j], &space->base[j], d));
    }
    BF_TRY(read_bounds(call, space));
    BF_TRY(read_integers(call, space));
    for (bf_dimension *d = space->dimensions; d < space->dimensions + space->count; d++) {
        if (d->choices == NULL && !(d->range.low < d->range.high)) {
            take_choices(d, &d->range.low, 1);
        }
        d->origin = d->choices == NULL && d->range.low > d->origin ? d->origin : NAN;
    }
    return BF_OK;
}
