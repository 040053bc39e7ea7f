/* A chart's layers as SVG paths. */
#include "io/pictures/draw/canvas.h"

#include <math.h>

/* Far enough outside the frame that clamping bends no line within it. */
static const double FARTHEST = 1e5;

typedef struct {
    FILE *out;
    const chart *c;
    const layer *l;
    double width;
    double height;
} pen;

static double clamped(double place) {
    return isnan(place) ? place : fmax(-FARTHEST, fmin(FARTHEST, place));
}

static double across(const pen *p, double x) {
    return clamped(p->width * axis_share(&p->c->x, x));
}

static double down(const pen *p, double y) {
    return clamped(p->height * (1 - axis_share(&p->c->y, y)));
}

static void put_point(const pen *p, char command, double x, double y) {
    fprintf(p->out, "%c%.1f %.1f", command, x, y);
}

static void open_path(const pen *p, const char *name, bool is_filled, double opacity) {
    fprintf(p->out, "<path class=\"%s hue%d\" %s", name, (int)p->l->color,
            is_filled ? "fill=\"currentColor\"" : "fill=\"none\"");
    if (opacity < 1) {
        fprintf(p->out, " %s-opacity=\"%.2g\"", is_filled ? "fill" : "stroke", opacity);
    }
}

static void open_stroke(const pen *p, const char *name, double usual_width, size_t pattern) {
    static const char *const DASHES[HUES] = {NULL, "7 4", "2 3", "9 3 2 3", "13 4", "4 3"};
    open_path(p, name, false, p->l->opacity);
    fprintf(p->out, " stroke=\"currentColor\" stroke-width=\"%.2g\"",
            p->l->thickness > 0 ? p->l->thickness : usual_width);
    if (pattern % HUES != 0) {
        fprintf(p->out, " stroke-dasharray=\"%s\"", DASHES[pattern % HUES]);
    }
}

/* The points from `first` that share its column of pixels, if the layer has several to each. */
static size_t column_end(const pen *p, size_t first) {
    const layer *l = p->l;
    size_t end = first + 1;
    double column = floor(across(p, l->x[first]));
    while ((double)l->count > 2 * p->width && end < l->count &&
           floor(across(p, l->x[end])) == column) {
        end++;
    }
    return end;
}

static size_t extreme(const double *values, size_t first, size_t end, double sign) {
    size_t found = first;
    for (size_t i = first + 1; i < end; i++) {
        found = sign * values[i] > sign * values[found] ? i : found;
    }
    return found;
}

/* Of a crowded column, only the highest and the lowest point. */
static void trace_line(const pen *p) {
    const layer *l = p->l;
    char command = 'M';
    for (size_t first = 0, end = 0; first < l->count; first = end) {
        end = l->kind == MARK_LINE ? column_end(p, first) : first + 1;
        size_t low = extreme(l->y, first, end, -1);
        size_t high = extreme(l->y, first, end, 1);
        size_t chosen[2] = {bf_min(low, high), bf_max(low, high)};
        for (size_t k = 0; k < (low == high ? 1U : 2U); k++) {
            double x = across(p, l->x[chosen[k]]);
            double y = down(p, l->y[chosen[k]]);
            if (!isnan(x + y)) {
                put_point(p, command, x, y);
            }
            command = isnan(x + y) ? 'M' : 'L';
        }
    }
}

/* Along the top and back along the bottom. */
static void trace_band(const pen *p) {
    const layer *l = p->l;
    char command = 'M';
    for (size_t first = 0, end = 0; first < l->count; first = end) {
        end = column_end(p, first);
        double y = down(p, l->end[extreme(l->end, first, end, 1)]);
        if (!isnan(y)) {
            put_point(p, command, across(p, l->x[first]), y);
            command = 'L';
        }
    }
    for (size_t end = l->count, first = 0; command == 'L' && end > 0; end = first) {
        first = end - 1;
        while (first > 0 && column_end(p, first - 1) >= end) {
            first--;
        }
        double y = down(p, l->y[extreme(l->y, first, end, -1)]);
        if (!isnan(y)) {
            put_point(p, 'L', across(p, l->x[first]), y);
        }
    }
}

static bool is_in_frame(const pen *p, double x, double y) {
    return x > -9 && x < p->width + 9 && y > -9 && y < p->height + 9;
}

static void trace_marker(const pen *p, double x, double y, double r) {
    switch (p->l->pattern % HUES) {
    case 1:
        fprintf(p->out, "M%.1f %.1fl%.1f %.1fh%.1fz", x, y - 1.3 * r, 1.2 * r, 2.1 * r, -2.4 * r);
        break;
    case 2:
        fprintf(p->out, "M%.1f %.1fh%.1fv%.1fh%.1fz", x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r,
                -1.8 * r);
        break;
    case 4:
        fprintf(p->out, "M%.1f %.1fl%.1f %.1fh%.1fz", x, y + 1.3 * r, 1.2 * r, -2.1 * r, -2.4 * r);
        break;
    default:
        r *= p->l->pattern % HUES == 3 ? 1.3 : 1;
        fprintf(p->out, "M%.1f %.1fl%.1f %.1f %.1f %.1f %.1f %.1fz", x, y - 1.3 * r, r, 1.3 * r, -r,
                1.3 * r, -r, -1.3 * r);
    }
}

/* A limit is a bar with an arrow from it, an outlier a cross, and one off the chart a double
 * chevron. */
static void put_signs(const pen *p) {
    static const struct {
        const char *name;
        const char *strokes;
    } SHAPES[] = {[SIGN_BELOW] = {"below", "m-3 0h6m-3 0v8m-3-3.5l3 3.5 3-3.5"},
                  [SIGN_ABOVE] = {"above", "m-3 0h6m-3 0v-8m-3 3.5l3-3.5 3 3.5"},
                  [SIGN_OUTLIER] = {"outliers", "m-4-4l8 8m0-8l-8 8"},
                  [SIGN_OFF_BOTTOM] = {"off-bottom", "m-4.5-4l4.5 4 4.5-4m-9 4l4.5 4 4.5-4"},
                  [SIGN_OFF_TOP] = {"off-top", "m-4.5 4l4.5-4 4.5 4m-9-4l4.5-4 4.5 4"}};
    const layer *l = p->l;
    open_path(p, SHAPES[l->sign].name, false, l->opacity);
    fprintf(p->out, " stroke=\"currentColor\" stroke-width=\"%s\" d=\"",
            is_limit(l->sign) ? "1.2" : "1.8");
    for (size_t i = 0; i < l->count; i++) {
        double x = across(p, l->x[i]);
        double y = down(p, l->y[i]);
        if (is_in_frame(p, x, y)) {
            put_point(p, 'M', x, y);
            fputs(SHAPES[l->sign].strokes, p->out);
        }
    }
    fputs("\"/>\n", p->out);
}

/* A round point is a line without length. Overlaps darken only between paths, so there are several.
 */
static void put_points(const pen *p) {
    const layer *l = p->l;
    double size = l->thickness > 0  ? l->thickness
                  : l->count > 1000 ? 3
                  : l->count > 200  ? 3.6
                                    : 5.5;
    size_t paths = l->opacity < 1 && l->count > 30 ? 4 : 1;
    for (size_t path = 0; path < paths; path++) {
        if (l->pattern % HUES == 0) {
            open_stroke(p, "points", size, 0);
            fputs(" stroke-linecap=\"round\"", p->out);
        } else {
            open_path(p, "points", true, l->opacity);
        }
        fputs(" d=\"", p->out);
        for (size_t i = path; i < l->count; i += paths) {
            double x = across(p, l->x[i]);
            double y = down(p, l->y[i]);
            if (is_in_frame(p, x, y) && l->pattern % HUES == 0) {
                fprintf(p->out, "M%.1f %.1fh0", x, y);
            } else if (is_in_frame(p, x, y)) {
                trace_marker(p, x, y, size / 2);
            }
        }
        fputs("\"/>\n", p->out);
    }
}

static void trace_segments(const pen *p) {
    const layer *l = p->l;
    for (size_t i = 0; i < l->count; i++) {
        double x = l->x != NULL ? across(p, l->x[i]) : 0;
        double y = l->y != NULL ? down(p, l->y[i]) : p->height;
        bool is_level = l->kind == MARK_SPANS || l->x == NULL;
        double end = l->end != NULL        ? (is_level ? across : down)(p, l->end[i])
                     : l->kind == MARK_RUG ? p->height - 6
                     : is_level            ? p->width
                                           : 0;
        if (!isnan(x + y + end)) {
            put_point(p, 'M', x, y);
            fprintf(p->out, "%c%.1f", is_level ? 'H' : 'V', end);
        }
    }
}

/* From 1 for a lone row, by the count's log. */
static int shade_of(double count, double most, int shades) {
    return count > 0 ? 1 + (int)(shades * log(count) / log(most + 1)) : 0;
}

static void put_cells(const pen *p) {
    static const double OPACITIES[] = {0.22, 0.34, 0.47, 0.62, 0.8};
    const layer *l = p->l;
    int shades = (int)BF_LENGTH(OPACITIES);
    double most = fmax(4, interval_with(interval_empty(), l->count * l->rows, l->x).high);
    for (int shade = 1; shade <= shades; shade++) {
        open_path(p, "cells", true, OPACITIES[shade - 1]);
        fprintf(p->out,
                " shape-rendering=\"crispEdges\" transform=\"matrix(%.5f 0 0 %.5f 0 %.1f)\" d=\"",
                p->width / (double)l->count, -p->height / (double)l->rows, p->height);
        for (size_t cell = 0, run = 0; cell < l->count * l->rows; cell++) {
            bool is_in = shade_of(l->x[cell], most, shades) == shade;
            run += is_in;
            if (run > 0 && (!is_in || (cell + 1) % l->count == 0)) {
                fprintf(p->out, "M%zu %zuh%zuv1h-%zuz", cell % l->count + is_in - run,
                        cell / l->count, run, run);
                run = 0;
            }
        }
        fputs("\"/>\n", p->out);
    }
}

void put_layer(FILE *out, const chart *c, const layer *l, double width, double height) {
    const pen p = {out, c, l, width, height};
    switch (l->kind) {
    case MARK_POINTS:
        (l->sign != SIGN_NONE ? put_signs : put_points)(&p);
        return;
    case MARK_CELLS:
        put_cells(&p);
        return;
    case MARK_LINE:
        open_stroke(&p, "line", 1.8, l->pattern);
        fputs(" stroke-linejoin=\"round\" d=\"", out);
        trace_line(&p);
        break;
    case MARK_BAND:
        open_path(&p, "band", true, l->opacity);
        fputs(" d=\"", out);
        trace_band(&p);
        break;
    case MARK_SHAPE:
        open_path(&p, "shape", true, l->opacity);
        fputs(" stroke=\"currentColor\" stroke-width=\"0.8\" stroke-linejoin=\"round\" d=\"", out);
        trace_line(&p);
        break;
    default:
        open_stroke(&p, "segments", l->end != NULL ? 2 : 1, l->pattern);
        fputs(" d=\"", out);
        trace_segments(&p);
    }
    fputs("\"/>\n", out);
}
