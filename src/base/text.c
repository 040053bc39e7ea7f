#include "base/text.h"

#include "common/flags.h"
#include "common/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_digits(bf_digits *digits, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bf_format_list(digits->text, sizeof digits->text, format, arguments);
    va_end(arguments);
}

bf_digits bf_digits_of(double value, int digits) {
    bf_digits result;
    if (digits != BF_EXACT_DIGITS) {
        /* 12346 reads better than 1.235e+04. */
        bool is_whole = fabs(value) >= pow(10, digits) && fabs(value) < 1e10;
        print_digits(&result, is_whole ? "%.*f" : "%.*g", is_whole ? 0 : digits, value);
        return result;
    }
    for (digits = 15; digits <= 17; digits++) {
        print_digits(&result, "%.*g", digits, value);
        if (bf_scan_number(result.text, NULL) == value) {
            break;
        }
    }
    return result;
}

static void add_list(bf_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = bf_format_list(NULL, 0, format, again);
    va_end(again);
    text->failed |= length < 0;
    size_t needed = text->length + (size_t)length + 1;
    if (!text->failed && needed > text->capacity) {
        char *larger = bf_arena_take(text->arena, 2 * needed, 1);
        text->failed = larger == NULL;
        if (larger != NULL) {
            memcpy(larger, bf_text_peek(text), text->length);
            text->data = larger;
            text->capacity = 2 * needed;
        }
    }
    if (!text->failed) {
        bf_format_list(text->data + text->length, (size_t)length + 1, format, arguments);
        text->length += (size_t)length;
    }
}

bf_text *bf_text_with(bf_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_list(text, format, arguments);
    va_end(arguments);
    return text;
}

void bf_text_add(bf_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_list(text, format, arguments);
    va_end(arguments);
}

void bf_text_add_names(bf_text *text, const char *const *names, size_t count, size_t most) {
    for (size_t i = 0; i < bf_min(count, most); i++) {
        /* Unquoted, such a name would read as an option. */
        const char *quote = bf_next_flag(names[i], NULL) != NULL ? "'" : "";
        bf_text_add(text, "%s%s%s%s", i == 0 ? "" : ", ", quote, names[i], quote);
    }
    if (count > most) {
        bf_text_add(text, " and %zu more", count - most);
    }
}

const char *bf_text_peek(const bf_text *text) {
    return text->data == NULL ? "" : text->data;
}

bf_status bf_text_finish(bf_text *text, const char **result, bf_error *error) {
    if (text->failed) {
        return BF_FAIL_MEMORY(error);
    }
    *result = bf_text_peek(text);
    return BF_OK;
}

bool bf_parse_number(const char *text, double *value) {
    char *end = NULL;
    *value = bf_scan_number(text, &end);
    return end != text && end[strspn(end, " ")] == '\0' && isfinite(*value) &&
           strpbrk(text, "xX") == NULL;
}

bool bf_is_utf8(const char *text) {
    return text[bf_utf8_length(text, strlen(text))] == '\0';
}

bf_status bf_strings_add(bf_strings *list, bf_arena *arena, bf_error *error, const char *format,
                         ...) {
    const char **items = list->items;
    BF_TRY(BF_MAKE_ROOM(arena, items, list->count, error));
    list->items = items;
    bf_text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    add_list(&text, format, arguments);
    va_end(arguments);
    BF_TRY(bf_text_finish(&text, &list->items[list->count], error));
    list->count++;
    return BF_OK;
}

bf_status bf_strings_add_all(bf_strings *list, const bf_strings *more, bf_arena *arena,
                             bf_error *error) {
    for (size_t i = 0; i < more->count; i++) {
        BF_TRY(bf_strings_add(list, arena, error, "%s", more->items[i]));
    }
    return BF_OK;
}

size_t bf_strings_find(const bf_strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0) {
            return i;
        }
    }
    return SIZE_MAX;
}

void bf_free(void *memory) {
    free(memory);
}

bool bf_are_same_text(const char *a, const char *b) {
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}
