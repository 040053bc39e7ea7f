/* Reads the JSON file that --prior names. */
#include "base/options.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

static bool read_numbers(const json_t *list, size_t count, double *numbers) {
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_number(item)) {
            return false;
        }
        numbers[i] = json_number_value(item);
    }
    return json_array_size(list) == count;
}

static bf_status take_prior(bf_options *options, const json_t *root, bf_arena *scratch,
                            bf_error *error) {
    const json_t *mean = json_object_get(root, "mean");
    const json_t *rows = json_object_get(root, "covariance");
    size_t count = json_array_size(mean);
    if (count == 0 || !json_is_array(rows)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "a prior needs {\"mean\": [...], \"covariance\": [[...], ...]}");
    }
    if (json_array_size(rows) != count) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "the prior's sizes differ: %zu means but %zu rows of covariance", count,
                       json_array_size(rows));
    }
    double *numbers = NULL;
    BF_TRY(BF_NEW(scratch, numbers, (count + 1) * count, error));
    if (!read_numbers(mean, count, numbers)) {
        return BF_FAIL(error, BF_ERROR_DATA, "the prior's mean must hold only numbers");
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_numbers(json_array_get(rows, i), count, numbers + (i + 1) * count)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "row %zu of the prior's covariance must be %zu numbers, the size "
                           "of its mean",
                           i + 1, count);
        }
    }
    return bf_options_set_prior(options, count, numbers, numbers + count, error);
}

bf_status bf_options_read_prior(bf_options *options, const char *path, bf_error *error) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        int cause = errno;
        bf_set_message(error, "--prior takes flat, ard or a JSON file, and '%s' cannot be opened",
                       path);
        bf_append_errno(error, cause);
        return BF_ERROR_FILE;
    }
    json_error_t problem;
    json_t *root = json_loadf(file, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    fclose(file);
    if (root == NULL) {
        bf_set_message(error, "the prior is not valid JSON: %s", problem.text);
        bf_prefix_message(error, "%s, line %d: ", path, problem.line);
        return BF_ERROR_DATA;
    }
    bf_arena scratch = {0};
    bf_status status = take_prior(options, root, &scratch, error);
    if (status != BF_OK) {
        bf_prefix_message(error, "%s: ", path);
    }
    bf_arena_free(&scratch);
    json_decref(root);
    return status;
}
