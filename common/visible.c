#include "common/visible.h"

#include "common/names.h"

#include <string.h>

/* The first character of a text, and how to show it. */
typedef struct {
    size_t size;    /* in bytes */
    char escape[8]; /* "" if it can stay as it is */
} character_form;

size_t bf_utf8_read(const char *text, size_t length, uint32_t *character) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t size = bytes[0] < 0x80 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    if (size > 1 && bf_utf8_length(text, bf_min(length, size)) != size) {
        return 0;
    }
    *character = size == 1 ? bytes[0] : bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        *character = *character << 6 | (bytes[i] & 0x3FU);
    }
    return size;
}

bool bf_is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || character == 0x061C ||
           character == 0x200E || character == 0x200F ||
           (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x206F);
}

static character_form form_of(const char *text, size_t length, bf_line_rule rule) {
    static const char CONTROLS[] = "\t\n\r";
    static const char LETTERS[] = "tnr";
    character_form form = {0};
    uint32_t character = 0;
    form.size = bf_utf8_read(text, length, &character);
    if (form.size == 0) {
        form.size = 1;
        snprintf(form.escape, sizeof form.escape, "\\x%02x", (unsigned char)*text);
    } else if (bf_is_control(character) && !(character == '\n' && rule == BF_KEEP_LINES)) {
        const char *common = memchr(CONTROLS, *text, sizeof CONTROLS - 1);
        if (common != NULL) {
            snprintf(form.escape, sizeof form.escape, "\\%c", LETTERS[common - CONTROLS]);
        } else {
            snprintf(form.escape, sizeof form.escape, "\\u%04x", (uint16_t)character);
        }
    }
    return form;
}

size_t bf_copy_visible(char *buffer, size_t size, const char *text, size_t length,
                       bf_line_rule rule) {
    size_t needed = 0;
    size_t filled = 0;
    length = length == SIZE_MAX ? strlen(text) : length;
    for (size_t i = 0; i < length;) {
        character_form form = form_of(text + i, length - i, rule);
        size_t count = *form.escape != '\0' ? strlen(form.escape) : form.size;
        needed += count;
        if (needed < size) {
            memcpy(buffer + filled, *form.escape != '\0' ? form.escape : text + i, count);
            filled = needed;
        }
        i += form.size;
    }
    if (size > 0) {
        buffer[filled] = '\0';
    }
    return needed;
}

char *bf_visible_text(bf_arena *arena, const char *text, bf_line_rule rule) {
    size_t size = bf_copy_visible(NULL, 0, text, SIZE_MAX, rule) + 1;
    char *copy = bf_arena_take(arena, size, 1);
    if (copy != NULL) {
        bf_copy_visible(copy, size, text, SIZE_MAX, rule);
    }
    return copy;
}

void bf_put_visible(FILE *out, const char *text, size_t length, bf_line_rule rule) {
    size_t written = 0;
    length = length == SIZE_MAX ? strlen(text) : length;
    for (size_t i = 0; i < length;) {
        character_form form = form_of(text + i, length - i, rule);
        if (*form.escape != '\0') {
            fwrite(text + written, 1, i - written, out);
            fputs(form.escape, out);
            written = i + form.size;
        }
        i += form.size;
    }
    fwrite(text + written, 1, length - written, out);
}

size_t bf_visible_width(const char *text) {
    size_t width = 0;
    for (size_t i = 0, length = strlen(text); i < length;) {
        character_form form = form_of(text + i, length - i, BF_ONE_LINE);
        width += bf_max(1, strlen(form.escape));
        i += form.size;
    }
    return width;
}
