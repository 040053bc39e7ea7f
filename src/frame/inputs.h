/* A model's inputs. Each is one column of numbers inside: a date is days since 1970, and a
 * category is the index of its level. Indices past the last level stand for unseen ones.
 *
 * The table's own columns come first, and callers see only those. The groups follow, which are
 * categories that a point need not have; and then derived inputs, such as log(dose). To a kernel or
 * a solver they are inputs like any other. */
#ifndef BF_FRAME_INPUTS_H
#define BF_FRAME_INPUTS_H

#include "frame/time/zone.h"
#include "frame/transforms.h"

typedef struct {
    const char *name;
    bf_column_type type;
    bool is_named_as_time; /* by the option */
    bf_strings levels;     /* of a category, in the order of their bytes */
    size_t position;       /* in the table, from 1, if an expression names it that way; else 0 */

    /* Where missing cells are filled: the number that takes their place, and the sd on the model's
     * scale by which that is likely to move the function. */
    double fill;
    double fill_sd;

    /* A point that lies farther than this beyond the rows counts as lying there. 0 for no limit. */
    double margin;

    size_t source;                 /* the own input that it comes from, which may be itself */
    const bf_transform *transform; /* NULL for an own input */
    double least; /* takes the place of 0 and less in a log that the fit chose; else NaN */
} bf_input;

typedef struct {
    bf_input *items;
    size_t count;
    size_t groups;  /* so many follow the own ones */
    size_t derived; /* the last so many */
    bf_zone zone;
    bool fills;        /* missing cells, and does not skip their rows */
    bool prefers_logs; /* that the fit chose, while it seeks a kernel for a warped target */
} bf_inputs;

/* The level that a category's missing cells get. It sorts after words, so it is no reference. */
#define BF_MISSING_LEVEL "{missing}"

static inline size_t bf_first_derived(const bf_inputs *inputs) {
    return inputs->count - inputs->derived;
}

static inline size_t bf_own_count(const bf_inputs *inputs) {
    return bf_first_derived(inputs) - inputs->groups;
}

static inline bool bf_is_group(const bf_inputs *inputs, size_t index) {
    return index >= bf_own_count(inputs) && index < bf_first_derived(inputs);
}

/* "number", "date" or "category"; NULL past the last. */
const char *bf_type_name(bf_column_type type);

/* Adds an input without levels, and copies its name. */
bf_status bf_inputs_add(bf_inputs *inputs, const char *name, bf_column_type type, bf_arena *arena,
                        bf_error *error);

/* Does the same for a group, once all the own inputs are there. */
bf_status bf_inputs_add_group(bf_inputs *inputs, const char *name, bf_arena *arena,
                              bf_error *error);

/* Adds a transform of an own input, unless it is there already. */
bf_status bf_inputs_derive(bf_inputs *inputs, size_t source, const bf_transform *transform,
                           double least, bf_arena *arena, bf_error *error);

/* SIZE_MAX if absent. */
size_t bf_find_derived(const bf_inputs *inputs, size_t source, const bf_transform *transform);

/* Gives every own date the form that the zone's clock shows, if the options have a zone. */
bf_status bf_inputs_take_zone(bf_inputs *inputs, const bf_options *options, bf_arena *arena,
                              bf_error *error);

/* Returns the form of an input that a cycle reads. */
static inline size_t bf_clock_form(const bf_inputs *inputs, size_t index) {
    size_t form =
        inputs->zone.count > 0 ? bf_find_derived(inputs, index, &BF_CLOCK_TRANSFORM) : SIZE_MAX;
    return form != SIZE_MAX ? form : index;
}

/* Returns the last input that comes from an own number: a transform of it, or else itself. */
size_t bf_last_form(const bf_inputs *inputs, size_t source);

/* Returns the form of an own input that a term takes if it names no columns. An axis always
 * stays as it is, since it may have a cycle. */
size_t bf_usual_form(const bf_inputs *inputs, size_t source);

/* An own input or a group, by name as columns are matched, or else by position. SIZE_MAX if absent.
 */
size_t bf_inputs_find(const bf_inputs *inputs, const char *name);

/* Of the own inputs. */
bf_status bf_inputs_names(const bf_inputs *inputs, bf_arena *arena, bf_strings *names,
                          bf_error *error);

/* A deep copy, in which input d also has the levels in more[d]. `more` may be NULL. */
bf_status bf_inputs_copy(const bf_inputs *inputs, const bf_strings *more, bf_arena *arena,
                         bf_inputs *copy, bf_error *error);

/* SIZE_MAX if absent. */
size_t bf_find_level(const bf_input *input, const char *level);

static inline bool bf_is_unseen(const bf_input *input, double value) {
    return input->type == BF_COLUMN_CATEGORY && value >= (double)input->levels.count;
}

/* Counts the own inputs that are categories. */
size_t bf_inputs_count_categories(const bf_inputs *inputs);

/* Counts the own inputs that are numbers or dates. */
static inline size_t bf_inputs_count_numbers(const bf_inputs *inputs) {
    return bf_own_count(inputs) - bf_inputs_count_categories(inputs);
}

static inline bool bf_inputs_have_category(const bf_inputs *inputs) {
    return bf_inputs_count_categories(inputs) > 0;
}

static inline bool bf_inputs_have_levels(const bf_inputs *inputs) {
    return inputs->groups > 0 || bf_inputs_have_category(inputs);
}

/* Returns the group that has the most levels. There must be a group. */
size_t bf_finest_group(const bf_inputs *inputs);

/* Whether an input is a time, by its type, its name or the option. */
bool bf_is_time(const bf_input *input);

/* Does as bf_model_time. */
size_t bf_time_input(const bf_inputs *inputs);

/* Whether the rows are a series along this own input: it is the only number or date, or a time. */
bool bf_is_axis(const bf_inputs *inputs, size_t index);

bf_status bf_fail_levels(const char *column, bf_error *error);

#endif
