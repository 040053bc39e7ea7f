/* A chart's axes, their labels, and the grid. */
#include "io/pictures/draw/canvas.h"
#include "io/pictures/draw/ticks.h"

#include <math.h>

enum {
    TICK_LENGTH = 4,
    LONGEST_TURNED_LEVEL = 96,
    LEVEL_SPACING = 14
};

static ticks ticks_across(const chart *c, double width) {
    return ticks_of(&c->x, (tick_room){width, 46, 0.6 * SMALL_SIZE});
}

static ticks ticks_upward(const chart *c, double height) {
    return ticks_of(&c->y, (tick_room){height,
                                       c->y.type == BF_COLUMN_DATE ? 40
                                       : height < 160              ? 24
                                                                   : 32,
                                       0});
}

static double widest_level(const chart_axis *axis) {
    double width = 0;
    for (size_t i = 0; i < axis->level_count; i++) {
        width = fmax(width, text_width(axis->levels[i], SMALL_SIZE));
    }
    return width;
}

/* Levels that do not fit side by side stand upright. */
static bool turns_levels(const chart_axis *axis, double width) {
    return axis->level_count > 0 && widest_level(axis) + 6 > width / (double)axis->level_count &&
           width / (double)axis->level_count < LONGEST_TURNED_LEVEL;
}

static size_t level_stride(const chart_axis *axis, double length) {
    return (size_t)fmax(1, ceil(LEVEL_SPACING * (double)axis->level_count / length));
}

double left_axis_width(const chart *c, double chart_width, double height) {
    if (c->row_notes != NULL) {
        return 12;
    }
    ticks t = ticks_upward(c, height);
    double width = fmin(widest_level(&c->y) + 0.1, chart_width / 4);
    for (const tick *one = t.items; one < t.items + t.count; one++) {
        width = fmax(width, fmax(text_width(one->label, SMALL_SIZE),
                                 text_width(one->second_line, SMALL_SIZE)));
    }
    return ceil(width + TICK_LENGTH + 5 + (c->y.label != NULL ? LINE_HEIGHT + 4 : 2));
}

static double bottom_labels_height(const chart *c, double width) {
    if (turns_levels(&c->x, width)) {
        return fmin(widest_level(&c->x), LONGEST_TURNED_LEVEL) + 10;
    }
    ticks t = ticks_across(c, width);
    return 20 + (t.count > 0 && t.items[0].second_line[0] != '\0' ? 14 : 0);
}

double bottom_axis_height(const chart *c, double width) {
    return bottom_labels_height(c, width) + (c->x.label != NULL ? LINE_HEIGHT + 2 : 0);
}

/* A label at an end moves inwards rather than be cut off. */
static void put_centered(FILE *out, double x, double y, box bounds, const char *text) {
    double half = text_width(text, SMALL_SIZE) / 2;
    x = fmax(bounds.left + half, fmin(x, bounds.left + bounds.width - half));
    put_label(out, (text_place){x, y, ALIGN_MIDDLE, STYLE_SMALL, INFINITY, 0}, text);
}

static void put_bottom_levels(FILE *out, const chart_axis *axis, box frame) {
    bool is_turned = turns_levels(axis, frame.width);
    double bottom = frame.top + frame.height;
    for (size_t i = 0; i < axis->level_count; i += level_stride(axis, frame.width)) {
        double x = frame.left + frame.width * axis_share(axis, (double)i);
        text_place upright = {x + 4, bottom + 7, ALIGN_END, STYLE_SMALL, LONGEST_TURNED_LEVEL, 90};
        text_place horizontal = {
            x, bottom + 17, ALIGN_MIDDLE, STYLE_SMALL, frame.width / (double)axis->level_count - 4,
            0};
        put_label(out, is_turned ? upright : horizontal, axis->levels[i]);
    }
}

static void put_bottom_axis(FILE *out, const chart *c, box frame, box bounds) {
    ticks t = ticks_across(c, frame.width);
    double bottom = frame.top + frame.height;
    fputs("<g class=\"x-axis\">", out);
    for (const tick *one = t.items; one < t.items + t.count; one++) {
        double x = frame.left + frame.width * axis_share(&c->x, one->value);
        if (c->row_notes == NULL) {
            fprintf(out, "<path class=\"grid\" d=\"M%.1f %.1fV%.1f\"/>", x, frame.top, bottom);
        }
        fprintf(out, "<path class=\"axis\" d=\"M%.1f %.1fv%d\"/>", x, bottom, TICK_LENGTH);
        put_centered(out, x, bottom + 17, bounds, one->label);
        put_centered(out, x, bottom + 31, bounds, one->second_line);
    }
    put_bottom_levels(out, &c->x, frame);
    fputs("</g>", out);
    put_label(out,
              (text_place){frame.left + frame.width / 2,
                           bottom + bottom_labels_height(c, frame.width) + 14, ALIGN_MIDDLE,
                           STYLE_PLAIN, frame.width, 0},
              c->x.label);
}

static void put_left_axis(FILE *out, const chart *c, box frame, box bounds) {
    ticks t = ticks_upward(c, frame.height);
    text_place place = {frame.left - TICK_LENGTH - 3, 0, ALIGN_END, STYLE_SMALL, INFINITY, 0};
    fputs("<g class=\"y-axis\">", out);
    for (const tick *one = t.items; one < t.items + t.count; one++) {
        double y = frame.top + frame.height * (1 - axis_share(&c->y, one->value));
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %.1fh%.1f\"/>", frame.left, y, frame.width);
        fprintf(out, "<path class=\"axis\" d=\"M%.1f %.1fh-%d\"/>", frame.left, y, TICK_LENGTH);
        place.y = fmin(y + 4, frame.top + frame.height + 1) - (one->second_line[0] != '\0' ? 7 : 0);
        put_label(out, place, one->label);
        place.y += 14;
        put_label(out, place, one->second_line);
    }
    place.room = place.x - bounds.left - (c->y.label != NULL ? LINE_HEIGHT + 4 : 0);
    for (size_t i = 0; i < c->y.level_count; i += level_stride(&c->y, frame.height)) {
        place.y = frame.top + frame.height * (1 - axis_share(&c->y, (double)i)) + 4;
        put_label(out, place, c->y.levels[i]);
    }
    fputs("</g>", out);
    put_label(out,
              (text_place){bounds.left + TEXT_SIZE, frame.top + frame.height / 2, ALIGN_MIDDLE,
                           STYLE_PLAIN, frame.height + 8, 90},
              c->y.label);
}

/* Each row's name and note stand above its mark, so that long names cost no width. */
static void put_row_heads(FILE *out, const chart *c, box frame) {
    for (size_t i = 0; i < c->y.level_count; i++) {
        double top = frame.top + frame.height * (1 - axis_share(&c->y, (double)i + 0.5));
        double note = fmin(text_width(c->row_notes[i], SMALL_SIZE) + 0.1, 0.7 * frame.width);
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %.1fh%.1f\"/>", frame.left, top, frame.width);
        put_label(
            out,
            (text_place){frame.left, top + 15, ALIGN_START, STYLE_PLAIN, frame.width - note - 8, 0},
            c->y.levels[i]);
        put_label(out,
                  (text_place){frame.left + frame.width, top + 15, ALIGN_END, STYLE_MUTED, note, 0},
                  c->row_notes[i]);
    }
}

void put_axes(FILE *out, const chart *c, box frame, box bounds) {
    put_bottom_axis(out, c, frame, bounds);
    if (c->row_notes != NULL) {
        put_row_heads(out, c, frame);
    } else {
        put_left_axis(out, c, frame, bounds);
        fprintf(out, "<path class=\"axis\" d=\"M%.1f %.1fv%.1f\"/>", frame.left, frame.top,
                frame.height);
    }
    fprintf(out, "<path class=\"axis\" d=\"M%.1f %.1fh%.1f\"/>\n", frame.left,
            frame.top + frame.height, frame.width);
}
