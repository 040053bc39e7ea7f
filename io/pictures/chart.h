/* What a picture shows, in the data's units and at no particular size. figures/ makes these, and
 * draw/ turns them into SVG or text. Arrays and texts are borrowed. */
#ifndef BELLFIT_IO_PICTURES_CHART_H
#define BELLFIT_IO_PICTURES_CHART_H

#include "common/arena.h"

/* Empty while low > high. */
typedef struct {
    double low;
    double high;
} interval;

interval interval_empty(void);

/* Widened to hold the finite values. */
interval interval_with(interval range, size_t count, const double *values);

static inline double interval_width(interval range) {
    return range.high - range.low;
}

/* Along a category, a level's place is its index. */
typedef struct {
    const char *label;
    bf_column_type type;
    const char *const *levels;
    size_t level_count;
    interval range; /* left empty, it comes to hold the layers */
    bool has_log_spacing;
    bool is_percent;
    bool shows_only_zero;
} chart_axis;

/* From 0 at the low end of the range to 1 at the high one. */
double axis_share(const chart_axis *axis, double value);

/* The first is the text's. Colour-blind readers can tell the next HUES apart. */
typedef enum {
    HUE_INK,
    HUE_BLUE,
    HUE_RED,
    HUE_GREEN,
    HUE_PURPLE,
    HUE_ORANGE,
    HUE_SKY,
    HUE_GREY
} hue;

enum {
    HUES = 6,
    MOST_LAYERS = 48,
    MOST_READINGS = 24,
    MOST_POINTS = 3000 /* more are counted in cells */
};

typedef enum {
    MARK_LINE,   /* through (x, y) */
    MARK_BAND,   /* from y up to `end`, along a rising x */
    MARK_SHAPE,  /* a filled outline */
    MARK_POINTS, /* at (x, y) */
    MARK_RANGES, /* upright, from y to `end` */
    MARK_SPANS,  /* level, from x to `end` */
    MARK_RUG,    /* at x, along the bottom */
    MARK_RULE,   /* across the chart at x[0], or if x is NULL at y[0] */
    MARK_CELLS   /* x holds the counts in `count` columns by `rows`, which fill the chart */
} mark;

typedef struct {
    mark kind;
    const char *label; /* in the legend; may be NULL */
    hue color;
    double opacity; /* 0 stands for 1 */
    double weight;  /* a line's width or a point's diameter, in pixels; 0 for the usual */
    size_t pattern; /* of dashes, or a point's shape; 0 is solid, or round */
    bool is_guide;  /* it does not widen the axes */
    size_t count;
    size_t rows;
    const double *x;
    const double *y;
    const double *end;
} layer;

typedef enum {
    SCALE_RISING,
    SCALE_SPREAD,
    SCALE_SIGNED
} color_scale;

/* Colours that fill the chart: `columns` to a row, from the bottom row up. NaN stays blank. */
typedef struct {
    const double *values;
    size_t columns;
    size_t rows;
    color_scale scale;
    chart_axis key;
} heat_map;

/* What hovering reads off. The first two are positions along x and y. */
typedef struct {
    const char *name;
    const chart_axis *axis; /* for its type and levels; NULL for a number */
    const double *values;
} reading;

typedef enum {
    NEAREST_X,
    NEAREST_Y,
    NEAREST_POINT,
    NEAREST_CELL /* the first two readings go by column and by row, and the others by cell */
} reading_rule;

typedef struct {
    reading_rule rule;
    size_t count; /* of values, or of columns of cells */
    size_t rows;
    reading items[MOST_READINGS];
    size_t item_count;
} readout;

typedef enum {
    NODE_FIXED,
    NODE_RANDOM,
    NODE_OBSERVED
} node_kind;

/* Of a graphical model, on a grid of three by three. The last row is in the plate. */
typedef struct {
    const char *symbol; /* NULL for an empty place */
    const char *meaning;
    node_kind kind;
    unsigned children; /* a bit for each place */
} diagram_node;

typedef struct {
    diagram_node nodes[9];
    const char *plate;
} diagram;

typedef struct chart {
    const char *title;
    chart_axis x;
    chart_axis y;
    double aspect; /* height over width; 0 for the usual */
    /* If set, y is a category whose levels head a row each, with these notes at the right. */
    const char *const *row_notes;
    heat_map heat;
    const diagram *graph; /* in place of all else */
    layer layers[MOST_LAYERS];
    size_t layer_count;
    readout readings;
    struct chart *next;
} chart;

/* Charts in a grid. */
typedef struct {
    const char *kind;
    const char *title;
    const char *caption;
    size_t columns; /* where there is room */
    chart *first;
    chart *last;
    size_t count;
} figure;

bf_status figure_add(figure *f, const char *title, bf_arena *arena, chart **added, bf_error *error);

void chart_add(chart *c, layer added);
void chart_read(chart *c, const char *name, const chart_axis *axis, const double *values);

/* A lone chart that would look stretched takes only part of the room. */
double figure_width(const figure *f, double room);

/* What the layers take up along y. */
interval chart_height(const chart *c);

/* Settles the ranges. */
void figure_settle(figure *f);

/* The same, and counts crowded points in cells. */
bf_status figure_finish(figure *f, bf_arena *arena, bf_error *error);

#endif
