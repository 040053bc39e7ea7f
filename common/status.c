#include "common/status.h"

#include "common/flags.h"
#include "common/visible.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t plain_locale;

static void create_plain_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the locale to restore. */
static locale_t use_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_plain_locale);
    return uselocale(plain_locale);
}

int bf_format_list(char *buffer, size_t size, const char *format, va_list arguments) {
    locale_t previous = use_plain_locale();
    int length = vsnprintf(buffer, size, format, arguments);
    uselocale(previous);
    return length;
}

double bf_scan_number(const char *text, char **end) {
    locale_t previous = use_plain_locale();
    double value = strtod(text, end);
    uselocale(previous);
    return value;
}

/* bf_error has no field for details, so they take the last bytes of its buffer. A caller may write
 * its own text there at any time, which the checksum then no longer matches. */
typedef struct {
    bf_error_details details;
    uint64_t checksum;
} trailer;

enum {
    TEXT_SIZE = sizeof(bf_error) - sizeof(trailer)
};

/* FNV-1a. */
static uint64_t hash_on(uint64_t hash, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
    }
    return hash;
}

static uint64_t checksum_of(const bf_error *error) {
    const char *text = error->message;
    uint64_t hash = hash_on(0xcbf29ce484222325U, text, strnlen(text, TEXT_SIZE));
    return hash_on(hash, text + TEXT_SIZE, sizeof(bf_error_details));
}

bf_error_details bf_details_of(const bf_error *error) {
    trailer end;
    memcpy(&end, error->message + TEXT_SIZE, sizeof end);
    return end.checksum == checksum_of(error) ? end.details : (bf_error_details){0};
}

/* Makes the error of three pieces of text, which may lie within it. The details are those of the
 * middle one. */
static void compose(bf_error *error, const char *before, const char *middle, const char *after,
                    bf_error_details details) {
    bf_error fresh = {{0}};
    const char *pieces[] = {before, middle, after};
    for (size_t k = 0, length = 0; k < BF_LENGTH(pieces) && length < TEXT_SIZE; k++) {
        length += bf_copy_visible(fresh.message + length, TEXT_SIZE - length, pieces[k],
                                  strnlen(pieces[k], TEXT_SIZE - 1), BF_ONE_LINE);
    }
    bf_error_details kept = {.number = details.number};
    for (size_t k = 0; k < details.flag_count; k++) {
        size_t start = bf_copy_visible(NULL, 0, before, SIZE_MAX, BF_ONE_LINE) +
                       bf_copy_visible(NULL, 0, middle, details.flag_starts[k], BF_ONE_LINE);
        if (start + bf_flag_length(middle + details.flag_starts[k]) < TEXT_SIZE - 1) {
            kept.flag_starts[kept.flag_count++] = (uint16_t)start;
        }
    }
    memcpy(fresh.message + TEXT_SIZE, &kept, sizeof kept);
    uint64_t checksum = checksum_of(&fresh);
    memcpy(fresh.message + TEXT_SIZE + offsetof(trailer, checksum), &checksum, sizeof checksum);
    *error = fresh;
}

/* How many bytes of text the format writes before it reaches `end`, up to `most`. */
static size_t written_before(const char *format, const char *end, va_list arguments, size_t most) {
    char part[TEXT_SIZE];
    if (end - format >= TEXT_SIZE) {
        return most;
    }
    snprintf(part, sizeof part, "%.*s", (int)(end - format), format);
    va_list copy;
    va_copy(copy, arguments);
    int length = bf_format_list(NULL, 0, part, copy);
    va_end(copy);
    return length >= 0 && (size_t)length < most ? (size_t)length : most;
}

/* Overwrites what each '%s' of the format wrote, since the user's text may hold quotes too. */
static void hide_quoted_arguments(char *text, const char *format, va_list arguments) {
    size_t length = strlen(text);
    const char *opening = strstr(format, "'%");
    const char *closing = NULL;
    while (opening != NULL && (closing = strchr(opening + 1, '\'')) != NULL) {
        size_t start = written_before(format, opening, arguments, length);
        memset(text + start, '?', written_before(format, closing + 1, arguments, length) - start);
        opening = strstr(closing + 1, "'%");
    }
}

void bf_set_message(bf_error *error, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    char text[TEXT_SIZE];
    char own_words[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    bf_format_list(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(own_words, text, strlen(text) + 1);
    va_start(arguments, format);
    hide_quoted_arguments(own_words, format, arguments);
    va_end(arguments);

    bf_error_details details = {0};
    for (const char *flag = bf_next_flag(own_words, NULL);
         flag != NULL && details.flag_count < BF_MOST_FLAGS; flag = bf_next_flag(own_words, flag)) {
        details.flag_starts[details.flag_count++] = (uint16_t)(flag - own_words);
    }
    compose(error, "", text, "", details);
}

void bf_prefix_message(bf_error *error, const char *format, ...) {
    if (error != NULL) {
        char text[TEXT_SIZE];
        va_list arguments;
        va_start(arguments, format);
        bf_format_list(text, sizeof text, format, arguments);
        va_end(arguments);
        compose(error, text, error->message, "", bf_details_of(error));
    }
}

void bf_append_message(bf_error *error, const char *format, ...) {
    if (error != NULL) {
        char text[TEXT_SIZE];
        va_list arguments;
        va_start(arguments, format);
        bf_format_list(text, sizeof text, format, arguments);
        va_end(arguments);
        compose(error, "", error->message, text, bf_details_of(error));
    }
}

void bf_append_errno(bf_error *error, int number) {
    if (error != NULL) {
        bf_append_message(error, ": %s", strerror(number));
        bf_error_details details = bf_details_of(error);
        details.number = number;
        compose(error, "", error->message, "", details);
    }
}

void bf_set_errno_message(bf_error *error, int number, const char *format, ...) {
    if (error != NULL) {
        char text[TEXT_SIZE];
        va_list arguments;
        va_start(arguments, format);
        bf_format_list(text, sizeof text, format, arguments);
        va_end(arguments);
        compose(error, text, "", "", (bf_error_details){0});
        bf_append_errno(error, number);
    }
}

void bf_copy_error(bf_error *error, const bf_error *cause) {
    if (error != NULL) {
        compose(error, "", cause->message, "", bf_details_of(cause));
    }
}
