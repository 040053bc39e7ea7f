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

/* Returns a range that holds nothing. */
interval interval_empty(void);

/* Returns the range, widened to hold those of the values that are finite. */
interval interval_with(interval range, size_t count, const double *values);

static inline double interval_width(interval range) {
    return range.high - range.low;
}

/* An axis of numbers, dates or levels. A level's place is its index. */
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

/* Returns where a value lies on the axis, from 0 at its low end to 1 at its high one. */
double axis_share(const chart_axis *axis, double value);

/* Returns the value that lies at that share of the axis. */
double axis_value(const chart_axis *axis, double share);

/* Returns the axis with the range of `count` cells, whose centres are evenly spaced along it. */
chart_axis axis_of_cells(chart_axis axis, size_t count, const double *centers);

/* Colours. The first is that of text. Colour-blind readers can tell the next HUES apart. */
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
    MOST_LAYERS = 80,
    MOST_READOUT_ITEMS = 24,
    MOST_POINTS = 3000 /* more are counted in cells */
};

typedef enum {
    MARK_LINE,   /* through (x, y) */
    MARK_BAND,   /* from y up to `end`, along a rising x */
    MARK_SHAPE,  /* a filled outline */
    MARK_POINTS, /* at (x, y) */
    MARK_RANGES, /* vertical, from y to `end` */
    MARK_SPANS,  /* horizontal, from x to `end` */
    MARK_RUG,    /* at x, along the bottom */
    MARK_RULE,   /* across the chart at x[0], or if x is NULL at y[0] */
    MARK_CELLS   /* x holds the counts in `count` columns by `rows`, which fill the chart */
} mark;

/* What sets a point apart from an ordinary one. Each has its own shape. */
typedef enum {
    SIGN_NONE,
    SIGN_BELOW, /* the true value is below the point */
    SIGN_ABOVE,
    SIGN_OUTLIER,
    SIGN_OFF_BOTTOM, /* an outlier beyond the y axis, drawn at its end */
    SIGN_OFF_TOP
} point_sign;

static inline bool is_limit(point_sign sign) {
    return sign == SIGN_BELOW || sign == SIGN_ABOVE;
}

/* A set of marks of one kind and style. A chart draws its layers in order. */
typedef struct {
    mark kind;
    const char *label; /* in the legend; may be NULL */
    hue color;
    double opacity;   /* 0 stands for 1 */
    double thickness; /* a line's width or a point's diameter, in pixels; 0 for the usual */
    size_t pattern;   /* of dashes, or a point's shape; 0 is solid, or round */
    point_sign sign;  /* of points; it overrides their pattern */
    bool is_guide;    /* it does not widen the axes */
    size_t count;
    size_t rows;
    const double *x;
    const double *y;
    const double *end;
} layer;

typedef enum {
    COLORMAP_SEQUENTIAL, /* for any values */
    COLORMAP_SD,         /* for an sd or a variance */
    COLORMAP_DIVERGING   /* diverging from 0 */
} colormap;

/* Colours that fill the chart: `columns` to a row, from the bottom row up. NaN stays blank. */
typedef struct {
    const double *values;
    size_t columns;
    size_t rows;
    colormap colors;
    chart_axis key;
    const bool *is_faded; /* by cell; may be NULL */
} heat_map;

/* A quantity that hovering shows. The first two of a chart are positions along x and y. */
typedef struct {
    const char *name;
    const chart_axis *axis; /* for its type and levels; NULL for a number */
    const double *values;
} readout_item;

/* How the pointer picks the values to show. */
typedef enum {
    NEAREST_X,
    NEAREST_Y,
    NEAREST_POINT,
    NEAREST_CELL /* the first two items go by column and by row, and the others by cell */
} readout_rule;

typedef struct {
    readout_rule rule;
    size_t count; /* of values, or of columns of cells */
    size_t rows;
    readout_item items[MOST_READOUT_ITEMS];
    size_t item_count;
} readout;

typedef enum {
    NODE_FIXED,
    NODE_RANDOM,
    NODE_OBSERVED
} node_kind;

/* A node of a graphical model, on a grid of three by three. The last row is in the plate. */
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
    readout hover;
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

/* Adds an empty chart to the figure. The title may be NULL. */
bf_status figure_add(figure *f, const char *title, bf_arena *arena, chart **added, bf_error *error);

/* These add a layer, and a quantity that hovering shows. Beyond the most, they do nothing. */
void chart_add(chart *c, layer added);
void chart_add_readout(chart *c, const char *name, const chart_axis *axis, const double *values);

/* Returns the width to draw at: all of `room`, or less for a lone chart that would look stretched.
 */
double figure_width(const figure *f, double room);

/* Returns the range of y that the layers take up, apart from outliers. */
interval chart_height(const chart *c);

/* Sets the range of each axis that has none, so that it holds the layers. */
void figure_set_ranges(figure *f);

/* The same, and counts crowded points in cells. */
bf_status figure_finish(figure *f, bf_arena *arena, bf_error *error);

#endif
