/* The ways to draw a finished figure. */
#ifndef BELLFIT_IO_PICTURES_DRAW_DRAW_H
#define BELLFIT_IO_PICTURES_DRAW_DRAW_H

#include "io/pictures/draw/canvas.h"

/* The build embeds these files of io/pictures/. */
extern const char FIGURE_CSS[];
extern const char PAGE_CSS[];
extern const char PAGE_JS[];

/* ---- svg.c ---- */

/* Writes an SVG file, with its style and caption. Text keeps its size, and the charts take the
 * width. */
bf_status put_svg_file(const canvas *paper, const figure *f, double width);

/* Writes an svg element, for a page that has FIGURE_CSS. */
bf_status put_svg_element(const canvas *paper, const figure *f, double width,
                          const char *class_name);

/* ---- readout.c ---- */

/* Writes what hovering shows on each chart, as a JSON array. */
void put_readouts(FILE *out, const figure *f);

/* ---- terminal.c ---- */

typedef struct {
    size_t columns;
    size_t lines;
    bool has_color;
    bool has_unicode;
} terminal;

/* Draws a chart's bands, lines and points as text. Writes nothing if the screen is too narrow. */
bf_status put_text_plot(const canvas *paper, const chart *c, terminal screen);

#endif
