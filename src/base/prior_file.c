/* Reads the JSON file that --prior names. */
#include "base/options.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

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

static bf_status take_prior(bf_options *options, const json_t *root, const char *path,
                            bf_arena *scratch, bf_error *error) {
    const json_t *mean = json_object_get(root, "mean");
    const json_t *rows = json_object_get(root, "covariance");
    size_t count = json_array_size(mean);
    if (count == 0 || !json_is_array(rows)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s: a prior needs {\"mean\": [...], \"covariance\": [[...], ...]}", path);
    }
    if (json_array_size(rows) != count) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s: the prior's sizes differ: %zu means but %zu rows of covariance", path,
                       count, json_array_size(rows));
    }
    double *numbers = NULL;
    BF_TRY(BF_NEW(scratch, numbers, (count + 1) * count, error));
    if (!read_numbers(mean, count, numbers)) {
        return BF_FAIL(error, BF_ERROR_DATA, "%s: the prior's mean must hold only numbers", path);
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_numbers(json_array_get(rows, i), count, numbers + (i + 1) * count)) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%s: row %zu of the prior's covariance must be %zu numbers, the size "
                           "of its mean",
                           path, i + 1, count);
        }
    }
    return bf_options_set_prior(options, count, numbers, numbers + count, error);
}

bf_status bf_options_read_prior(bf_options *options, const char *path, bf_error *error) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return BF_FAIL(error, BF_ERROR_FILE,
                       "--prior takes flat, ard or a JSON file, and '%s' cannot be opened: %s",
                       path, strerror(errno));
    }
    json_error_t problem;
    json_t *root = json_loadf(file, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    fclose(file);
    if (root == NULL) {
        return BF_FAIL(error, BF_ERROR_DATA, "%s, line %d: the prior is not valid JSON: %s", path,
                       problem.line, problem.text);
    }
    bf_arena scratch = {0};
    bf_status status = take_prior(options, root, path, &scratch, error);
    bf_arena_free(&scratch);
    json_decref(root);
    return status;
}
