#include "frame/inputs.h"

#include "common/dictionary.h"
#include "common/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *bf_type_name(bf_column_type type) {
    static const char *const NAMES[] = {[BF_COLUMN_NUMBER] = "number",
                                        [BF_COLUMN_DATE] = "date",
                                        [BF_COLUMN_CATEGORY] = "category"};
    return (size_t)type < BF_LENGTH(NAMES) ? NAMES[type] : NULL;
}

bf_status bf_inputs_add(bf_inputs *inputs, const char *name, bf_column_type type, bf_arena *arena,
                        bf_error *error) {
    bf_input input = {.type = type, .source = inputs->count, .least = NAN};
    BF_TRY(BF_COPY_TEXT(arena, input.name, name, error));
    BF_TRY(BF_MAKE_ROOM(arena, inputs->items, inputs->count, error));
    inputs->items[inputs->count++] = input;
    return BF_OK;
}

bf_status bf_inputs_add_group(bf_inputs *inputs, const char *name, bf_arena *arena,
                              bf_error *error) {
    BF_TRY(bf_inputs_add(inputs, name, BF_COLUMN_CATEGORY, arena, error));
    inputs->groups++;
    return BF_OK;
}

bf_status bf_inputs_derive(bf_inputs *inputs, size_t source, const bf_transform *transform,
                           double least, bf_arena *arena, bf_error *error) {
    bf_input own = inputs->items[source];
    bf_input input = {.type = transform->level_count > 0 ? BF_COLUMN_CATEGORY : own.type,
                      .levels = {(const char **)transform->levels, transform->level_count},
                      .source = source,
                      .transform = transform,
                      .least = least};
    bf_text name = {.arena = arena};
    if (own.type != (transform->takes_dates ? BF_COLUMN_DATE : BF_COLUMN_NUMBER)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "%s needs %s, but '%.60s' is a %s", transform->name,
                       transform->takes_dates ? "dates" : "numbers", own.name,
                       bf_type_name(own.type));
    }
    if (bf_find_derived(inputs, source, transform) != SIZE_MAX) {
        return BF_OK;
    }
    bf_text_add(&name, "%s(%s)", transform->name, own.name);
    BF_TRY(bf_text_finish(&name, &input.name, error));
    BF_TRY(bf_inputs_add(inputs, input.name, BF_COLUMN_NUMBER, arena, error));
    inputs->items[inputs->count - 1] = input;
    inputs->derived++;
    return BF_OK;
}

size_t bf_find_derived(const bf_inputs *inputs, size_t source, const bf_transform *transform) {
    for (size_t d = bf_own_count(inputs); d < inputs->count; d++) {
        if (inputs->items[d].source == source && inputs->items[d].transform == transform) {
            return d;
        }
    }
    return SIZE_MAX;
}

bf_status bf_inputs_take_zone(bf_inputs *inputs, const bf_options *options, bf_arena *arena,
                              bf_error *error) {
    size_t before = inputs->count;
    if (!bf_option_given(options, "zone")) {
        return BF_OK;
    }
    if (options->zone.count == 0) {
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "--zone needs its offsets: set it with bf_io_set_zone or bf_options_set_zone");
    }
    inputs->zone.count = options->zone.count;
    BF_TRY(BF_COPY(arena, inputs->zone.changes, options->zone.changes, options->zone.count, error));
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        if (inputs->items[d].type == BF_COLUMN_DATE) {
            BF_TRY(bf_inputs_derive(inputs, d, &BF_CLOCK_TRANSFORM, NAN, arena, error));
        }
    }
    return inputs->count > before
               ? BF_OK
               : BF_FAIL(error, BF_ERROR_USAGE,
                         "--zone needs an input of dates; leave it out, or see --type");
}

size_t bf_last_form(const bf_inputs *inputs, size_t source) {
    size_t form = source;
    for (size_t d = bf_own_count(inputs); d < inputs->count; d++) {
        const bf_input *input = &inputs->items[d];
        form = input->source == source && input->type == BF_COLUMN_NUMBER ? d : form;
    }
    return form;
}

size_t bf_usual_form(const bf_inputs *inputs, size_t source) {
    return inputs->prefers_logs && !bf_is_axis(inputs, source) ? bf_last_form(inputs, source)
                                                               : source;
}

size_t bf_inputs_find(const bf_inputs *inputs, const char *name) {
    for (size_t d = 0; d < bf_first_derived(inputs); d++) {
        if (strcmp(inputs->items[d].name, name) == 0) {
            return d;
        }
    }
    size_t found = SIZE_MAX;
    size_t position = bf_position_in(name) + 1;
    for (size_t d = 0; d < bf_first_derived(inputs); d++) {
        if (bf_are_same_name(inputs->items[d].name, name)) {
            return d;
        }
        found = position != 0 && inputs->items[d].position == position ? d : found;
    }
    return found;
}

bf_status bf_inputs_names(const bf_inputs *inputs, bf_arena *arena, bf_strings *names,
                          bf_error *error) {
    BF_TRY(BF_NEW(arena, names->items, bf_own_count(inputs), error));
    names->count = bf_own_count(inputs);
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        names->items[d] = inputs->items[d].name;
    }
    return BF_OK;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bf_status bf_fail_levels(const char *column, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA,
                   "column '%.100s' has more than %d different texts, too many for a category; "
                   "leave it out with --ignore",
                   column, BF_MOST_LEVELS);
}

static bf_status copy_levels(const bf_strings *more, bf_arena *arena, bf_input *input,
                             bf_error *error) {
    size_t own = input->levels.count;
    size_t total = own + (more != NULL ? more->count : 0);
    const char **all = NULL;
    if (total == 0) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(arena, all, total, error));
    for (size_t i = 0; i < total; i++) {
        all[i] = i < own ? input->levels.items[i] : more->items[i - own];
    }
    qsort(all, total, sizeof *all, compare_texts);
    size_t kept = 0;
    for (size_t i = 0; i < total; i++) {
        if (kept == 0 || strcmp(all[i], all[kept - 1]) != 0) {
            BF_TRY(BF_COPY_TEXT(arena, all[kept], all[i], error));
            kept++;
        }
    }
    input->levels = (bf_strings){all, kept};
    return kept <= BF_MOST_LEVELS ? BF_OK : bf_fail_levels(input->name, error);
}

bf_status bf_inputs_copy(const bf_inputs *inputs, const bf_strings *more, bf_arena *arena,
                         bf_inputs *copy, bf_error *error) {
    bf_inputs fresh = *inputs;
    BF_TRY(BF_COPY(arena, fresh.items, inputs->items, inputs->count, error));
    if (fresh.zone.count > 0) {
        BF_TRY(BF_COPY(arena, fresh.zone.changes, inputs->zone.changes, fresh.zone.count, error));
    }
    for (size_t d = 0; d < fresh.count; d++) {
        BF_TRY(BF_COPY_TEXT(arena, fresh.items[d].name, inputs->items[d].name, error));
        BF_TRY(copy_levels(more != NULL ? &more[d] : NULL, arena, &fresh.items[d], error));
    }
    *copy = fresh;
    return BF_OK;
}

size_t bf_find_level(const bf_input *input, const char *level) {
    const bf_strings *levels = &input->levels;
    const char **found = levels->count == 0 ? NULL
                                            : bsearch(&level, levels->items, levels->count,
                                                      sizeof level, compare_texts);
    return found != NULL ? (size_t)(found - levels->items) : SIZE_MAX;
}

size_t bf_finest_group(const bf_inputs *inputs) {
    size_t finest = bf_own_count(inputs);
    for (size_t d = finest; bf_is_group(inputs, d); d++) {
        finest = inputs->items[d].levels.count > inputs->items[finest].levels.count ? d : finest;
    }
    return finest;
}

bool bf_is_time(const bf_input *input) {
    static const char *const NAMES[] = {"t",     "time", "timestamp", "date", "year",
                                        "month", "week", "day",       "hour"};
    bool is_time = input->type == BF_COLUMN_DATE || input->is_named_as_time;
    for (size_t i = 0; i < BF_LENGTH(NAMES); i++) {
        is_time |= bf_are_same_name(input->name, NAMES[i]);
    }
    return is_time;
}

/* Returns how strong a claim an input has to be the time; 0 for none. */
static int claim_to_time(const bf_input *input) {
    if (input->type == BF_COLUMN_CATEGORY) {
        return 0;
    }
    return 1 + bf_is_time(input) + (input->type == BF_COLUMN_DATE) + 2 * input->is_named_as_time;
}

size_t bf_time_input(const bf_inputs *inputs) {
    size_t found = SIZE_MAX;
    int strongest = 0;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        int claim = claim_to_time(&inputs->items[d]);
        found = claim > strongest ? d : claim == strongest ? SIZE_MAX : found;
        strongest = claim > strongest ? claim : strongest;
    }
    return found;
}

bool bf_is_axis(const bf_inputs *inputs, size_t index) {
    const bf_input *input = &inputs->items[index];
    size_t numbers = 0;
    for (size_t d = 0; d < bf_own_count(inputs) && numbers < 2; d++) {
        numbers += inputs->items[d].type != BF_COLUMN_CATEGORY;
    }
    return index < bf_own_count(inputs) && input->type != BF_COLUMN_CATEGORY &&
           (numbers == 1 || bf_is_time(input));
}

size_t bf_inputs_count_categories(const bf_inputs *inputs) {
    size_t count = 0;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        count += inputs->items[d].type == BF_COLUMN_CATEGORY;
    }
    return count;
}
