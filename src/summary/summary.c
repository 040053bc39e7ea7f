#include "summary/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bf_status bf_summary_new(bf_summary **summary, bf_error *error) {
    bf_arena arena = {0};
    BF_TRY(BF_NEW(&arena, *summary, 1, error));
    (*summary)->arena = arena;
    (*summary)->text.arena = &(*summary)->arena;
    return BF_ASSIGN((*summary)->root, json_object(), error);
}

void bf_summary_free(bf_summary *summary) {
    if (summary != NULL) {
        json_decref(summary->root);
        bf_arena_free(&summary->arena);
    }
}

bf_status bf_summary_finish(bf_summary *summary, bf_status status, bf_summary **result,
                            bf_error *error) {
    if (status == BF_OK) {
        summary->text.data =
            bf_visible_text(&summary->arena, bf_text_peek(&summary->text), BF_KEEP_LINES);
    }
    if (status == BF_OK &&
        (summary->failed || summary->text.failed || summary->text.data == NULL)) {
        status = BF_FAIL_MEMORY(error);
    }
    if (status == BF_OK) {
        *result = summary;
    } else {
        bf_summary_free(summary);
    }
    return status;
}

json_t *bf_summary_put(bf_summary *summary, json_t *parent, const char *key, json_t *value) {
    int result = key != NULL ? json_object_set_new(parent, key, value)
                             : json_array_append_new(parent, value);
    summary->failed |= result != 0;
    return result == 0 ? value : NULL;
}

void bf_summary_put_strings(bf_summary *summary, const char *key, const bf_strings *strings) {
    json_t *list = bf_summary_put(summary, summary->root, key, json_array());
    for (size_t i = 0; i < strings->count; i++) {
        bf_summary_put(summary, list, NULL, json_string(strings->items[i]));
    }
}

bf_digits bf_summary_digits(double value, int digits) {
    return isfinite(value) ? bf_digits_of(value, digits) : (bf_digits){"-"};
}

void bf_summary_add_padded(bf_summary *summary, const char *text, size_t width) {
    const char *visible = bf_visible_text(&summary->arena, text, BF_ONE_LINE);
    summary->failed |= visible == NULL;
    bf_text_add(&summary->text, "%s%*s", visible != NULL ? visible : "",
                (int)(width - bf_min(width, bf_visible_width(text))), "");
}

static const json_t *follow(const bf_summary *summary, const char *path) {
    const json_t *node = summary != NULL && path != NULL ? summary->root : NULL;
    while (node != NULL && *path != '\0') {
        const json_t *named = json_object_get(node, path); /* a column's name may have dots */
        if (named != NULL) {
            return named;
        }
        size_t length = strcspn(path, ".");
        bool is_index = length > 0 && strspn(path, "0123456789") == length;
        node = is_index ? json_array_get(node, strtoul(path, NULL, 10))
                        : json_object_getn(node, path, length);
        path += length + (path[length] == '.');
    }
    return node;
}

double bf_summary_number(const bf_summary *summary, const char *path) {
    const json_t *node = follow(summary, path);
    if (json_is_boolean(node)) {
        return json_is_true(node) ? 1 : 0;
    }
    return json_is_number(node) ? json_number_value(node) : NAN;
}

const char *bf_summary_string(const bf_summary *summary, const char *path) {
    return json_string_value(follow(summary, path));
}

size_t bf_summary_length(const bf_summary *summary, const char *path) {
    return json_array_size(follow(summary, path));
}

const char *bf_summary_text(const bf_summary *summary) {
    return bf_text_peek(&summary->text);
}

static json_t *json_of_matrix(bf_matrix matrix) {
    json_t *rows = json_array();
    int failed = 0;
    for (size_t i = 0; i < matrix.rows && !failed; i++) {
        json_t *row = json_array();
        for (size_t j = 0; j < matrix.columns; j++) {
            failed |= json_array_append_new(row, bf_json_number(*bf_at(matrix, j, i)));
        }
        failed |= json_array_append_new(rows, row);
    }
    if (failed) {
        json_decref(rows);
        return NULL;
    }
    return rows;
}

json_t *bf_summary_fields(const bf_summary *summary) {
    json_t *root = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    int failed = 0;
    json_object_foreach(summary->root, key, value) {
        bool is_matrix = summary->covariance.data != NULL && strcmp(key, "covariance") == 0;
        failed |= json_object_set_new(
            root, key, is_matrix ? json_of_matrix(summary->covariance) : json_incref(value));
    }
    if (failed) {
        json_decref(root);
    }
    return failed ? NULL : root;
}

bf_status bf_summary_json(const bf_summary *summary, char **json, bf_error *error) {
    BF_TRY(BF_REQUIRE(summary != NULL && json != NULL, error));
    json_t *root = bf_summary_fields(summary);
    char *text = root != NULL ? bf_json_dump(root, JSON_INDENT(2)) : NULL;
    json_decref(root);
    if (text == NULL) {
        return BF_FAIL_MEMORY(error);
    }
    *json = text;
    return BF_OK;
}
