/* Reading the nodes of a parsed expression, with messages that point at the place. */
#include "expr/expr.h"

#include "common/spelling.h"

#include <string.h>

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void bf_expr_blame(const bf_expr *node, bf_error *error, const char *format, ...) {
    enum {
        CONTEXT = 40
    };
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    bf_format_list(cause, sizeof cause, format, arguments);
    va_end(arguments);

    const char *place = node->source + node->position;
    const char *start = place - bf_min(node->position, CONTEXT);
    const char *end = place + strnlen(place, CONTEXT);
    while (start > node->source && continues_character(*start)) {
        start--;
    }
    while (continues_character(*end)) {
        end++;
    }
    size_t character = 1;
    for (const char *byte = node->source; byte < place; byte++) {
        character += !continues_character(*byte);
    }
    bf_set_message(error, "%s: %s, at character %zu: ", node->label, cause, character);
    bf_append_message(error, "%s%.*s>>>%.*s%s", start > node->source ? "..." : "",
                      (int)(place - start), start, (int)(end - place), place,
                      *end != '\0' ? "..." : "");
}

void bf_expr_add_input(bf_text *text, const bf_inputs *inputs, size_t index) {
    const bf_transform *transform = inputs->items[index].transform;
    if (transform != NULL) {
        bf_text_add(text, "%s(", transform->name);
    }
    bf_expr_add_name(text, inputs->items[inputs->items[index].source].name);
    bf_text_add(text, "%s", transform != NULL ? ")" : "");
}

void bf_expr_open_call(bf_text *text, const char *name, const bf_inputs *inputs,
                       const size_t *columns, size_t count) {
    bf_text_add(text, "%s(", name);
    for (size_t i = 0; i < count; i++) {
        bf_text_add(text, "%s", i == 0 ? "" : ", ");
        bf_expr_add_input(text, inputs, columns[i]);
    }
}

size_t bf_expr_child_count(const bf_expr *node) {
    size_t count = 0;
    for (const bf_expr *child = node->first; child != NULL; child = child->next) {
        count++;
    }
    return count;
}

const bf_expr *bf_call_argument(const bf_expr *call, const char *key) {
    for (const bf_expr *argument = call->first; argument != NULL; argument = argument->next) {
        if (argument->key != NULL && strcmp(argument->key->name, key) == 0) {
            return argument;
        }
    }
    return NULL;
}

bf_status bf_call_flag(const bf_expr *call, const char *key, bool *flag, bf_error *error) {
    const bf_expr *argument = bf_call_argument(call, key);
    if (argument == NULL) {
        return BF_OK;
    }
    bool is_word = argument->kind == BF_EXPR_NAME && !argument->is_start;
    *flag = is_word && strcmp(argument->name, "true") == 0;
    if (!*flag && !(is_word && strcmp(argument->name, "false") == 0)) {
        return BF_EXPR_FAIL(argument, error, "expected %s=true or %s=false", key, key);
    }
    return BF_OK;
}

static bf_status check_key(const bf_expr *call, const bf_expr *key, const char *const *keys,
                           bf_error *error) {
    bf_spelling spelling = bf_spelling_start(key->name);
    size_t count = 0;
    for (; keys[count] != NULL; count++) {
        if (strcmp(keys[count], key->name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, keys[count]);
    }
    bf_arena scratch = {0};
    bf_text known = {.arena = &scratch};
    bf_text_add_names(&known, keys, count, count);
    bf_expr_blame(key, error, "%s has no parameter '%.60s'%s; it has %s", call->name, key->name,
                  bf_spelling_hint(&spelling), count > 0 ? bf_text_peek(&known) : "none");
    bf_arena_free(&scratch);
    return BF_ERROR_USAGE;
}

bf_status bf_call_check_keys(const bf_expr *call, const char *const *keys, bf_error *error) {
    for (const bf_expr *argument = call->first; argument != NULL; argument = argument->next) {
        if (argument->key == NULL) {
            continue;
        }
        BF_TRY(check_key(call, argument->key, keys, error));
        if (bf_call_argument(call, argument->key->name) != argument) {
            return BF_EXPR_FAIL(argument->key, error, "%s is given twice", argument->key->name);
        }
    }
    return BF_OK;
}

bool bf_expr_is_column(const bf_expr *node) {
    return node->kind == BF_EXPR_NAME ||
           (node->kind == BF_EXPR_CALL && bf_transform_named(node->name) != NULL &&
            bf_expr_child_count(node) == 1 && node->first->kind == BF_EXPR_NAME &&
            node->first->key == NULL);
}

bf_status bf_expr_mention_column(const bf_expr *node, bf_arena *arena, bf_mentions *mentions,
                                 bf_error *error) {
    const char *name = node->kind == BF_EXPR_NAME ? node->name : node->first->name;
    if (node->kind == BF_EXPR_CALL) {
        BF_TRY(BF_MAKE_ROOM(arena, mentions->transformed, mentions->transformed_count, error));
        mentions->transformed[mentions->transformed_count++] =
            (bf_transformed_column){name, bf_transform_named(node->name)};
    }
    return bf_strings_add(&mentions->named, arena, error, "%s", name);
}

bf_status bf_expr_column(const bf_expr *node, const bf_inputs *inputs, size_t *column,
                         bf_error *error) {
    if (!bf_expr_is_column(node)) {
        return BF_EXPR_FAIL(
            node, error,
            "expected a column, or a parameter as name=value; a column may be wrapped in log, "
            "log10, log1p, sqrt, exp or inverse, and a date in hour, weekday, monthday or month");
    }
    const bf_expr *name = node->kind == BF_EXPR_NAME ? node : node->first;
    *column = bf_inputs_find(inputs, name->name);
    if (name != node) {
        *column = bf_find_derived(inputs, *column, bf_transform_named(node->name));
    }
    return *column != SIZE_MAX ? BF_OK
                               : BF_EXPR_FAIL(name, error, "'%.60s' is not an input", name->name);
}

bf_status bf_call_columns(const bf_expr *call, const bf_inputs *inputs, bool takes_categories,
                          bf_arena *arena, size_t **columns, size_t *count, bf_error *error) {
    BF_TRY(BF_NEW(arena, *columns, inputs->count + 1, error));
    *count = 0;
    for (const bf_expr *argument = call->first; argument != NULL; argument = argument->next) {
        if (argument->key != NULL) {
            continue;
        }
        BF_TRY(bf_expr_column(argument, inputs, &(*columns)[*count], error));
        if (!takes_categories && inputs->items[(*columns)[*count]].type == BF_COLUMN_CATEGORY) {
            return BF_EXPR_FAIL(argument, error,
                                "%s needs numbers, but '%.60s' is a category: name it alone in a "
                                "basis, or in the kernel category()",
                                call->name, argument->name);
        }
        for (size_t i = 0; i < *count; i++) {
            if ((*columns)[i] == (*columns)[*count]) {
                return BF_EXPR_FAIL(argument, error, "'%.60s' is listed twice",
                                    inputs->items[(*columns)[i]].name);
            }
        }
        ++*count;
    }
    bool takes_all = *count == 0;
    for (size_t d = 0; takes_all && d < bf_own_count(inputs); d++) {
        if ((inputs->items[d].type == BF_COLUMN_CATEGORY) == takes_categories) {
            (*columns)[(*count)++] = bf_usual_form(inputs, d);
        }
    }
    if (*count == 0) {
        return BF_EXPR_FAIL(call, error, "%s has no input column of %s", call->name,
                            takes_categories ? "text" : "numbers or dates");
    }
    return BF_OK;
}

bf_status bf_call_mention_columns(const bf_expr *call, bool takes_categories, bf_arena *arena,
                                  bf_mentions *mentions, bf_error *error) {
    bool names_any = false;
    for (const bf_expr *argument = call->first; argument != NULL; argument = argument->next) {
        if (argument->key == NULL && bf_expr_is_column(argument)) {
            BF_TRY(bf_expr_mention_column(argument, arena, mentions, error));
            names_any = true;
        }
    }
    *(takes_categories ? &mentions->wants_categories : &mentions->wants_numbers) |= !names_any;
    return BF_OK;
}
