/* Text in SVG. */
#include "io/pictures/draw/canvas.h"

#include <string.h>

/* Bold letters are wider, which counts as a larger size. */
double style_size(text_style style) {
    return style == STYLE_TITLE ? 1.06 * TEXT_SIZE : style == STYLE_PLAIN ? TEXT_SIZE : SMALL_SIZE;
}

static void open_text(FILE *out, text_place place) {
    static const char *const ANCHORS[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    static const char *const CLASSES[] = {"", " class=\"small\"", " class=\"small muted\"",
                                          " class=\"title\""};
    if (place.turn != 0) {
        fprintf(out, "<text transform=\"translate(%.1f %.1f) rotate(%g)\"", place.x, place.y,
                -place.turn);
    } else {
        fprintf(out, "<text x=\"%.1f\" y=\"%.1f\"", place.x, place.y);
    }
    fprintf(out, "%s%s>", ANCHORS[place.align], CLASSES[place.style]);
}

void put_label(FILE *out, text_place place, const char *text) {
    if (text == NULL || *text == '\0') {
        return;
    }
    double size = style_size(place.style);
    open_text(out, place);
    if (text_width(text, size) <= place.room) {
        put_escaped(out, text);
    } else {
        double half = (place.room - size) / 2; /* names often differ only at their end */
        const char *end = text + text_fitting(text, size, text_width(text, size) - half);
        if (*end != '\0') {
            next_character(&end);
        }
        put_escaped_part(out, text, text_fitting(text, size, half));
        fputs("\u2026", out);
        put_escaped(out, end);
        fputs("<title>", out);
        put_escaped(out, text);
        fputs("</title>", out);
    }
    fputs("</text>\n", out);
}

void put_lines(FILE *out, text_place place, const char *text, size_t most) {
    for (size_t line = 1; text != NULL && *text != '\0' && line < most; line++) {
        size_t length = text_first_line(text, style_size(place.style), place.room);
        open_text(out, place);
        put_escaped_part(out, text, length);
        fputs("</text>\n", out);
        text += length + strspn(text + length, " ");
        place.y += LINE_HEIGHT;
    }
    put_label(out, place, text);
}
