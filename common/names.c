#include "common/names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Reads a byte, or a letter of two bytes, as lower case. */
static unsigned next_folded(const char **text) {
    const unsigned char *bytes = (const unsigned char *)*text;
    unsigned code = bytes[0];
    bool has_two = (code & 0xE0) == 0xC0 && (bytes[1] & 0xC0) == 0x80;
    *text += has_two ? 2 : 1;
    if (!has_two) {
        return code >= 'A' && code <= 'Z' ? code + 32 : code | (code & 0x80) << 16;
    }
    code = (code & 0x1F) << 6 | (bytes[1] & 0x3FU);
    bool is_capital = (code >= 0xC0 && code <= 0xDE && code != 0xD7) ||
                      (code >= 0x391 && code <= 0x3AB) || (code >= 0x410 && code <= 0x42F);
    return is_capital ? code + 32 : code + (code >= 0x400 && code <= 0x40F ? 80 : 0);
}

static const char *past_spaces(const char *text) {
    while (*text == ' ' || *text == '\t') {
        text++;
    }
    return text;
}

bool bf_are_same_name(const char *a, const char *b) {
    a = past_spaces(a);
    b = past_spaces(b);
    while (*past_spaces(a) != '\0' && *past_spaces(b) != '\0') {
        if (next_folded(&a) != next_folded(&b)) {
            return false;
        }
    }
    return *past_spaces(a) == *past_spaces(b);
}

bf_match bf_match_name(const char *const *names, size_t count, const char *name) {
    bf_match match = {SIZE_MAX, SIZE_MAX};
    for (int is_exact = 1; is_exact >= 0 && match.index == SIZE_MAX; is_exact--) {
        for (size_t i = 0; i < count && match.rival == SIZE_MAX; i++) {
            if (is_exact ? strcmp(names[i], name) == 0 : bf_are_same_name(names[i], name)) {
                *(match.index == SIZE_MAX ? &match.index : &match.rival) = i;
            }
        }
    }
    return match;
}

size_t bf_position_in(const char *name) {
    name += *name == 'c';
    size_t digits = strspn(name, "0123456789");
    bool is_number = digits > 0 && digits < 10 && name[digits] == '\0' && *name != '0';
    return is_number ? strtoul(name, NULL, 10) - 1 : SIZE_MAX;
}

bf_match bf_match_column(const char *const *names, size_t count, const char *name) {
    bf_match match = bf_match_name(names, count, name);
    if (match.index == SIZE_MAX && bf_position_in(name) < count) {
        match.index = bf_position_in(name);
    }
    return match;
}

/* Of the character beyond ASCII at `bytes`; 0 if it is malformed or cut short. */
static size_t character_size(const unsigned char *bytes, size_t available) {
    static const uint32_t LEAST_CODE[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = 2U + (*bytes >= 0xE0) + (*bytes >= 0xF0);
    if (*bytes < 0xC0 || *bytes > 0xF4 || size > available) {
        return 0;
    }
    uint32_t code = *bytes & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_valid = code >= LEAST_CODE[size] && code <= 0x10FFFF && (code & ~0x7FFU) != 0xD800;
    return is_valid ? size : 0;
}

size_t bf_utf8_length(const char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = 0;
    for (size_t step = 1; step > 0 && length < size; length += step) {
        step = bytes[length] < 0x80 ? 1 : character_size(bytes + length, size - length);
    }
    return length;
}
