#include "io/pictures/draw/markup.h"

#include "common/visible.h"

#include <string.h>

enum {
    REPLACEMENT = 0xFFFD
};

/* Of the controls, a page can hold white space, and the marks that only give a direction to the
 * punctuation beside them. The others could reverse the numbers that follow a name. */
static bool is_harmless(uint32_t character) {
    return character == '\n' || character == '\t' || character == 0x061C || character == 0x200E ||
           character == 0x200F || !bf_is_control(character);
}

uint32_t next_character(const char **text) {
    uint32_t character = REPLACEMENT;
    *text += bf_max(1, bf_utf8_read(*text, strnlen(*text, 4), &character));
    return is_harmless(character) && (character & 0xFFFE) != 0xFFFE ? character : REPLACEMENT;
}

void put_escaped_part(FILE *out, const char *text, size_t length) {
    for (const char *end = text + strnlen(text, length); text < end;) {
        const char *start = text;
        uint32_t character = next_character(&text);
        const char *entity = character == '<'           ? "&lt;"
                             : character == '>'         ? "&gt;"
                             : character == '&'         ? "&amp;"
                             : character == '"'         ? "&quot;"
                             : character == REPLACEMENT ? "\uFFFD"
                                                        : NULL;
        if (entity != NULL) {
            fputs(entity, out);
        } else {
            fwrite(start, 1, (size_t)(text - start), out);
        }
    }
}

void put_escaped(FILE *out, const char *text) {
    put_escaped_part(out, text, SIZE_MAX);
}

void put_json_text(FILE *out, const char *text) {
    putc('"', out);
    while (*text != '\0') {
        const char *start = text;
        uint32_t character = next_character(&text);
        if (character == REPLACEMENT ||
            (character < 0x80 && strchr("\"\\<>&\n\t", *start) != NULL)) {
            fprintf(out, "\\u%04x", character);
        } else {
            fwrite(start, 1, (size_t)(text - start), out);
        }
    }
    putc('"', out);
}

int character_cells(uint32_t character) {
    if ((character >= 0x300 && character < 0x370) || (character >= 0x200B && character < 0x2010)) {
        return 0;
    }
    bool is_wide = (character >= 0x1100 && character < 0x1160) ||
                   (character >= 0x2E80 && character < 0xD7A4) ||
                   (character >= 0xF900 && character < 0xFF61) || character >= 0x1F300;
    return is_wide ? 2 : 1;
}

/* As a share of the font's size. */
static double character_width(uint32_t character) {
    if (character >= 0x80) {
        return character_cells(character) == 2 ? 1.05 : 0.68 * character_cells(character);
    }
    char letter = (char)character;
    return strchr(" .,:;'|!()[]/-ijlftrI", letter) != NULL ? 0.35
           : strchr("mwMW%@", letter) != NULL              ? 0.95
           : letter >= 'A' && letter <= 'Z'                ? 0.73
                                                           : 0.59;
}

double text_width(const char *text, double size) {
    double width = 0;
    while (*text != '\0') {
        width += size * character_width(next_character(&text));
    }
    return width;
}

size_t text_fitting(const char *text, double size, double width) {
    const char *end = text;
    for (const char *next = text; *next != '\0'; end = next) {
        width -= size * character_width(next_character(&next));
        if (width < 0) {
            break;
        }
    }
    return (size_t)(end - text);
}

size_t text_first_line(const char *text, double size, double width) {
    size_t length = text_fitting(text, size, width > 2 * size ? width : 2 * size);
    size_t space = length;
    while (text[length] != '\0' && space > 0 && text[space] != ' ') {
        space--;
    }
    return space > 0 ? space : length;
}

size_t text_line_count(const char *text, double size, double width) {
    size_t count = 0;
    for (; *text != '\0'; count++) {
        text += text_first_line(text, size, width);
        text += strspn(text, " ");
    }
    return count;
}
