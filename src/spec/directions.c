#include "spec/directions.h"

#include "common/spelling.h"

static bf_status fail_as_no_input(const bf_roles *roles, const char *option, const char *name,
                                  bf_error *error) {
    size_t left_out = bf_strings_find(&roles->left_out, name);
    if (left_out != SIZE_MAX) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--%s names '%.100s', which was left out of the inputs (%s); name it in "
                       "--inputs, or drop the option",
                       option, name, roles->reasons.items[left_out]);
    }
    if (bf_are_same_text(name, roles->columns[BF_TARGET])) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--%s names the target '%.100s'; name the input that it follows", option,
                       name);
    }
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t d = 0; d < bf_own_count(&roles->inputs); d++) {
        bf_spelling_consider(&spelling, roles->inputs.items[d].name);
    }
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "--%s names '%.100s', which is not one of the model's inputs%s", option, name,
                   bf_spelling_hint(&spelling));
}

static bf_status take_column(const bf_roles *roles, const char *name, double sign, double *signs,
                             bf_error *error) {
    const char *option = bf_direction_name(sign);
    size_t d = bf_inputs_find(&roles->inputs, name);
    if (d == SIZE_MAX) {
        return fail_as_no_input(roles, option, name, error);
    }
    if (roles->inputs.items[d].type == BF_COLUMN_CATEGORY) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "--%s needs a number or a date, and the levels of '%.100s' have no order; "
                       "give them as numbers",
                       option, name);
    }
    if (signs[d] == -sign) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "'%.100s' is in both --increasing and --decreasing: give it to one", name);
    }
    signs[d] = sign;
    return BF_OK;
}

bf_status bf_spec_directions(const bf_spec *spec, const bf_roles *roles, bf_arena *arena,
                             const double **signs, bf_error *error) {
    double *found = NULL;
    BF_TRY(BF_NEW(arena, found, bf_own_count(&roles->inputs), error));
    *signs = found;
    for (int sign = 1; sign >= -1; sign -= 2) {
        bf_strings names = {0};
        BF_TRY(bf_option_list(spec->options, bf_direction_name(sign), arena, &names, error));
        for (size_t k = 0; k < names.count; k++) {
            BF_TRY(take_column(roles, names.items[k], sign, found, error));
        }
    }
    return BF_OK;
}

bf_status bf_spec_is_monotone_in(const bf_spec *spec, const bf_inputs *inputs, size_t input,
                                 bf_arena *scratch, bool *is, bf_error *error) {
    *is = false;
    for (int sign = 1; sign >= -1; sign -= 2) {
        bf_strings names = {0};
        BF_TRY(bf_option_list(spec->options, bf_direction_name(sign), scratch, &names, error));
        for (size_t k = 0; k < names.count; k++) {
            *is |= bf_inputs_find(inputs, names.items[k]) == input;
        }
    }
    return BF_OK;
}
