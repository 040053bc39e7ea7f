/* What the parts that write SVG share. Sizes are in pixels, with y downwards. */
#ifndef BELLFIT_IO_PICTURES_DRAW_CANVAS_H
#define BELLFIT_IO_PICTURES_DRAW_CANVAS_H

#include "io/pictures/chart.h"
#include "io/pictures/draw/markup.h"

enum {
    TEXT_SIZE = 13,
    SMALL_SIZE = 12,
    LINE_HEIGHT = 17
};

typedef struct {
    double left;
    double top;
    double width;
    double height;
} box;

/* Where a picture goes, with the memory and the error for making it. */
typedef struct {
    FILE *out;
    bf_arena *arena;
    bf_error *error;
} canvas;

/* ---- labels.c ---- */

typedef enum {
    ALIGN_START,
    ALIGN_MIDDLE,
    ALIGN_END
} alignment;

typedef enum {
    STYLE_PLAIN,
    STYLE_SMALL,
    STYLE_MUTED,
    STYLE_TITLE
} text_style;

typedef struct {
    double x;
    double y; /* of the baseline */
    alignment align;
    text_style style;
    double room; /* a longer text is cut short */
    double turn; /* in degrees, anticlockwise */
} text_place;

/* Returns the size of the font. */
double style_size(text_style style);

/* Writes one line of text, or nothing for NULL. */
void put_label(FILE *out, text_place place, const char *text);

/* Writes text wrapped to the place's room, in at most `most` lines. */
void put_lines(FILE *out, text_place place, const char *text, size_t most);

/* ---- marks.c ---- */

/* Draws a layer in a frame of that size, whose top left corner is at the origin. */
void put_layer(FILE *out, const chart *c, const layer *l, double width, double height);

/* ---- heat.c ---- */

/* Fills such a frame with a heat map. */
bf_status put_heat(const canvas *paper, const heat_map *heat, double width, double height);

/* Draws all the colours of a colormap, for a legend. */
void put_color_strip(FILE *out, colormap colors, box place);

/* ---- legend.c ---- */

/* Draws the key to the layers and colours, and returns its height. A NULL `out` only measures. */
double put_legend(FILE *out, const chart *c, box place);

/* ---- axes.c ---- */

/* These return the room that an axis's labels need. */
double left_axis_width(const chart *c, double chart_width, double height);
double bottom_axis_height(const chart *c, double width);

/* Draws both axes and the grid around `frame`. `bounds` is the whole chart's box. */
void put_axes(FILE *out, const chart *c, box frame, box bounds);

/* ---- diagram.c ---- */

enum {
    DIAGRAM_HEIGHT = 290
};

/* Draws a graphical model. */
void put_diagram(FILE *out, const diagram *graph, box place);

#endif
