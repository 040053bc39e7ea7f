/* A model's inputs. Each is one column of numbers inside: a date is days since 1970, and a
 * category is the index of its level. Indices past the last level stand for unseen ones. */
#ifndef BF_FRAME_INPUTS_H
#define BF_FRAME_INPUTS_H

#include "base/text.h"

typedef struct {
    const char *name;
    bf_column_type type;
    bf_strings levels; /* of a category, in the order of their bytes */
    size_t position;   /* in the table, from 1, if an expression names it that way; else 0 */
} bf_input;

typedef struct {
    bf_input *items;
    size_t count;
} bf_inputs;

/* "number", "date" or "category"; NULL past the last. */
const char *bf_type_name(bf_column_type type);

/* Adds an input without levels, and copies its name. */
bf_status bf_inputs_add(bf_inputs *inputs, const char *name, bf_column_type type, bf_arena *arena,
                        bf_error *error);

/* By name as columns are matched, or else by position. SIZE_MAX if absent. */
size_t bf_inputs_find(const bf_inputs *inputs, const char *name);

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

size_t bf_inputs_count_categories(const bf_inputs *inputs);

static inline bool bf_inputs_have_category(const bf_inputs *inputs) {
    return bf_inputs_count_categories(inputs) > 0;
}

/* Whether the rows are a series along this input: it is the only number or date, or is a time by
 * its type or its name. */
bool bf_is_axis(const bf_inputs *inputs, size_t index);

bf_status bf_fail_levels(const char *column, bf_error *error);

#endif
