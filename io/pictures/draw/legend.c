/* Legends go under the chart, where they hide nothing. */
#include "io/pictures/draw/canvas.h"
#include "io/pictures/draw/ticks.h"

#include <math.h>

enum {
    SWATCH_WIDTH = 22,
    SWATCH_HEIGHT = 11,
    GAP = 14,
    STRIP_HEIGHT = 10
};

/* A band lies on the wider ones of its colour. */
static double seen_opacity(const chart *c, const layer *band) {
    double clear = 1;
    for (const layer *l = c->layers; l <= band; l++) {
        clear *= l->kind == MARK_BAND && l->color == band->color ? 1 - l->opacity : 1;
    }
    return 1 - clear;
}

/* The layer's own kind of mark, in a chart of one unit. */
static void put_swatch(FILE *out, const chart *c, const layer *l, double left, double top) {
    static const chart UNIT = {.x.range = {0, 1}, .y.range = {0, 1}};
    static const double ENDS[] = {0, 1};
    static const double MIDDLE[] = {0.5, 0.5};
    static const double BOTTOM[] = {0, 0};
    static const double TOP[] = {1, 1};
    layer swatch = *l;
    swatch.count = 2;
    swatch.x = ENDS;
    swatch.y = MIDDLE;
    if (l->kind == MARK_POINTS) {
        swatch.count = 1;
        swatch.x = MIDDLE;
        swatch.y = l->sign == SIGN_BELOW ? TOP : l->sign == SIGN_ABOVE ? BOTTOM : MIDDLE;
    } else if (l->kind == MARK_BAND || l->kind == MARK_SHAPE || l->kind == MARK_CELLS) {
        swatch.kind = MARK_BAND;
        swatch.y = BOTTOM;
        swatch.end = TOP;
        swatch.opacity = l->kind == MARK_BAND ? seen_opacity(c, l) : 0.45;
    } else {
        swatch.kind = MARK_LINE;
        swatch.thickness = l->thickness > 0 ? l->thickness : l->kind == MARK_RULE ? 1 : 0;
    }
    fprintf(out, "<g class=\"key\" transform=\"translate(%.1f %.1f)\">", left, top);
    put_layer(out, &UNIT, &swatch, SWATCH_WIDTH, SWATCH_HEIGHT);
    fputs("</g>", out);
}

static double put_color_key(FILE *out, const heat_map *heat, box place) {
    box strip = {place.left, place.top + 6, fmin(place.width, 320), STRIP_HEIGHT};
    ticks t = ticks_of(&heat->key, (tick_room){strip.width, 44, 0.6 * SMALL_SIZE});
    text_place text = {.y = strip.top + STRIP_HEIGHT + 16,
                       .align = ALIGN_MIDDLE,
                       .style = STYLE_SMALL,
                       .room = INFINITY};
    if (out != NULL) {
        put_color_strip(out, heat->colors, strip);
    }
    for (const tick *one = t.items; out != NULL && one < t.items + t.count; one++) {
        double x = strip.left + strip.width * axis_share(&heat->key, one->value);
        fprintf(out, "<path class=\"axis\" d=\"M%.1f %.1fv4\"/>", x, strip.top + STRIP_HEIGHT);
        text.x = fmin(x, place.left + place.width + 10 - text_width(one->label, SMALL_SIZE) / 2);
        put_label(out, text, one->label);
    }
    return STRIP_HEIGHT + 28;
}

double put_legend(FILE *out, const chart *c, box place) {
    double top = c->heat.values != NULL ? put_color_key(out, &c->heat, place) : 0;
    double left = 0;
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        if (l->label == NULL) {
            continue;
        }
        double room = fmin(text_width(l->label, SMALL_SIZE) + 0.1, place.width - SWATCH_WIDTH - 5);
        if (left > 0 && left + SWATCH_WIDTH + 5 + room > place.width) {
            left = 0;
            top += LINE_HEIGHT + 2;
        }
        if (out != NULL) {
            put_swatch(out, c, l, place.left + left, place.top + top + 5);
            put_label(out,
                      (text_place){.x = place.left + left + SWATCH_WIDTH + 5,
                                   .y = place.top + top + 15,
                                   .style = STYLE_SMALL,
                                   .room = room},
                      l->label);
        }
        left += SWATCH_WIDTH + 5 + room + GAP;
    }
    return top + (left > 0 ? LINE_HEIGHT + 4 : 0);
}
