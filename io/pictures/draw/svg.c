/* Lays a figure's charts out in a grid, and writes it as SVG. */
#include "io/pictures/draw/draw.h"

#include <math.h>

enum {
    NARROWEST_CHART = 240,
    EDGE = 4,
    COLUMN_GAP = 14,
    ROW_GAP = 16,
    RIGHT_MARGIN = 12,
    ROW_HEIGHT = 38,
    MOST_TITLE_LINES = 3
};

/* The charts share their width and their left margin, so that their frames line up. */
typedef struct {
    size_t columns;
    double chart_width;
    double margin;
} grid;

static double frame_height(const chart *c, double frame_width) {
    if (c->row_notes != NULL) {
        return ROW_HEIGHT * (double)c->y.level_count;
    }
    double height = frame_width * (c->aspect > 0 ? c->aspect : frame_width > 500 ? 0.42 : 0.7);
    return round(fmax(c->aspect > 0 && c->aspect < 0.3 ? 130 : 160, fmin(height, 520)));
}

static grid grid_of(const figure *f, double width) {
    grid g = {.columns = bf_max(1, bf_min(f->columns, (size_t)(width / NARROWEST_CHART)))};
    g.chart_width = floor((width - 2 * EDGE + COLUMN_GAP) / (double)g.columns - COLUMN_GAP);
    /* The margin sets the height, which sets the ticks, which set the margin. */
    for (int round = 0; round < 3; round++) {
        for (const chart *c = f->first; c != NULL && c->graph == NULL; c = c->next) {
            double height = frame_height(c, g.chart_width - g.margin - RIGHT_MARGIN);
            g.margin = fmax(g.margin, left_axis_width(c, g.chart_width, height));
        }
    }
    return g;
}

static size_t title_lines(const chart *c, const grid *g) {
    return c->title == NULL
               ? 0
               : bf_min(MOST_TITLE_LINES, text_line_count(c->title, style_size(STYLE_TITLE),
                                                          g->chart_width - g->margin));
}

static box frame_of(const chart *c, const grid *g, box bounds, size_t lines) {
    double width = bounds.width - g->margin - RIGHT_MARGIN;
    return (box){bounds.left + g->margin, bounds.top + 8 + LINE_HEIGHT * (double)lines, width,
                 frame_height(c, width)};
}

static box legend_box(const chart *c, box frame) {
    return (box){frame.left, frame.top + frame.height + bottom_axis_height(c, frame.width),
                 frame.width, 0};
}

static double bottom_of(const chart *c, box frame) {
    if (c->graph != NULL) {
        return frame.top + DIAGRAM_HEIGHT;
    }
    box legend = legend_box(c, frame);
    return legend.top + put_legend(NULL, c, legend);
}

/* The area says what its edges stand for, for hovering and for whoever reads the values back. */
static void put_area(FILE *out, const chart *c, box frame) {
    fprintf(out,
            "<rect class=\"area\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
            "fill=\"none\" data-x=\"%.17g %.17g%s\" data-y=\"%.17g %.17g%s\"/>",
            frame.left, frame.top, frame.width, frame.height, c->x.range.low, c->x.range.high,
            c->x.has_log_spacing ? " log" : "", c->y.range.low, c->y.range.high,
            c->y.has_log_spacing ? " log" : "");
}

static bf_status put_chart(const canvas *paper, const chart *c, box frame, box bounds) {
    FILE *out = paper->out;
    if (c->graph != NULL) {
        put_diagram(out, c->graph, (box){bounds.left, frame.top, bounds.width, DIAGRAM_HEIGHT});
        return BF_OK;
    }
    put_axes(out, c, frame, bounds);
    fprintf(out, "<svg class=\"layers\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">\n",
            frame.left, frame.top, frame.width, frame.height);
    if (c->heat.values != NULL) {
        BF_TRY(put_heat(paper, &c->heat, frame.width, frame.height));
    }
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        put_layer(out, c, l, frame.width, frame.height);
    }
    fputs("</svg>", out);
    put_area(out, c, frame);
    put_legend(out, c, legend_box(c, frame));
    return BF_OK;
}

/* Moves *top past the row that starts with `first`. Without paper it only measures. */
static bf_status put_row(const canvas *paper, const grid *g, const chart *first, double *top) {
    box bounds = {EDGE, *top, g->chart_width, 0};
    size_t lines = 0;
    const chart *end = first;
    for (size_t k = 0; k < g->columns && end != NULL; k++, end = end->next) {
        lines = bf_max(lines, title_lines(end, g));
    }
    for (const chart *c = first; c != end; c = c->next) {
        box frame = frame_of(c, g, bounds, lines);
        *top = fmax(*top, bottom_of(c, frame) + ROW_GAP);
        if (paper != NULL) {
            size_t own = title_lines(c, g);
            text_place title = {.x = frame.left,
                                .y = bounds.top + TEXT_SIZE + LINE_HEIGHT * (double)(lines - own),
                                .style = STYLE_TITLE,
                                .room = g->chart_width - g->margin};
            fputs("<g class=\"chart\">", paper->out);
            put_lines(paper->out, title, c->title, own);
            BF_TRY(put_chart(paper, c, frame, bounds));
            fputs("</g>\n", paper->out);
        }
        bounds.left += g->chart_width + COLUMN_GAP;
    }
    return BF_OK;
}

static bf_status put_rows(const canvas *paper, const figure *f, const grid *g, double *bottom) {
    size_t index = 0;
    *bottom = EDGE;
    for (const chart *c = f->first; c != NULL; c = c->next) {
        if (index++ % g->columns == 0) {
            BF_TRY(put_row(paper, g, c, bottom));
        }
    }
    *bottom += EDGE - ROW_GAP;
    return BF_OK;
}

static bf_status put_figure(const canvas *paper, const figure *f, double width,
                            const char *class_name) {
    FILE *out = paper->out;
    bool is_file = class_name == NULL;
    grid g = grid_of(f, width);
    double bottom = 0;
    BF_TRY(put_rows(NULL, f, &g, &bottom));
    text_place caption = {.x = EDGE + 4,
                          .y = bottom + LINE_HEIGHT,
                          .style = STYLE_MUTED,
                          .room = width - 2 * (EDGE + 4)};
    size_t lines = is_file ? text_line_count(f->caption, SMALL_SIZE, caption.room) : 0;
    double height = ceil(bottom + (lines > 0 ? LINE_HEIGHT * (double)lines + 8 : 0));
    fprintf(
        out,
        "<svg%s class=\"bellfit %s\" width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" "
        "fill=\"currentColor\" role=\"img\" aria-label=\"",
        is_file
            ? " xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\""
            : "",
        is_file ? f->kind : class_name, width, height, width, height);
    put_escaped(out, f->title);
    fputs("\">\n", out);
    if (is_file) {
        fprintf(out,
                "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
                FIGURE_CSS);
        put_lines(out, caption, f->caption, lines);
    }
    BF_TRY(put_rows(paper, f, &g, &bottom));
    fputs("</svg>\n", out);
    return BF_OK;
}

bf_status put_svg_file(const canvas *paper, const figure *f, double width) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", paper->out);
    return put_figure(paper, f, width, NULL);
}

bf_status put_svg_element(const canvas *paper, const figure *f, double width,
                          const char *class_name) {
    return put_figure(paper, f, width, class_name);
}
