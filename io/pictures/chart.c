#include "io/pictures/chart.h"

#include <math.h>

enum {
    CELL_COLUMNS = 240, /* in a chart of the full width */
    CELL_ROWS = 90
};

static const double MARGIN = 0.035;
/* A range narrower than this share of its ends has no room for ticks. */
static const double NARROWEST = 1e-13;

interval interval_empty(void) {
    return (interval){INFINITY, -INFINITY};
}

interval interval_with(interval range, size_t count, const double *values) {
    for (size_t i = 0; values != NULL && i < count; i++) {
        if (fabs(values[i]) < 1e300) {
            range.low = values[i] < range.low ? values[i] : range.low;
            range.high = values[i] > range.high ? values[i] : range.high;
        }
    }
    return range;
}

double axis_share(const chart_axis *axis, double value) {
    if (axis->has_log_spacing) {
        return log(value / axis->range.low) / log(axis->range.high / axis->range.low);
    }
    return (value - axis->range.low) / interval_width(axis->range);
}

double axis_value(const chart_axis *axis, double share) {
    return axis->has_log_spacing ? axis->range.low * pow(axis->range.high / axis->range.low, share)
                                 : axis->range.low + share * interval_width(axis->range);
}

chart_axis axis_of_cells(chart_axis axis, size_t count, const double *centers) {
    double half = 0.5 / (double)(count - 1);
    axis.range = (interval){centers[0], centers[count - 1]};
    axis.range = (interval){axis_value(&axis, -half), axis_value(&axis, 1 + half)};
    return axis;
}

bf_status figure_add(figure *f, const char *title, bf_arena *arena, chart **added,
                     bf_error *error) {
    BF_TRY(BF_NEW(arena, *added, 1, error));
    chart *c = *added;
    c->title = title;
    c->x.range = c->y.range = c->heat.key.range = interval_empty();
    *(f->last != NULL ? &f->last->next : &f->first) = c;
    f->last = c;
    f->count++;
    return BF_OK;
}

void chart_add(chart *c, layer added) {
    if (c->layer_count < MOST_LAYERS) {
        added.opacity = added.opacity > 0 ? added.opacity : 1;
        c->layers[c->layer_count++] = added;
    }
}

void chart_add_readout(chart *c, const char *name, const chart_axis *axis, const double *values) {
    if (c->hover.item_count < MOST_READOUT_ITEMS) {
        c->hover.items[c->hover.item_count++] = (readout_item){name, axis, values};
    }
}

double figure_width(const figure *f, double room) {
    bool is_compact = f->count == 1 && (f->first->aspect >= 0.8 || f->first->graph != NULL);
    return is_compact ? round(0.55 * room) : room;
}

static interval extent(const chart *c, bool is_x, bool has_outliers) {
    interval range = interval_empty();
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        if (!l->is_guide && (has_outliers || l->sign != SIGN_OUTLIER)) {
            range = interval_with(range, l->count, is_x ? l->x : l->y);
            range = interval_with(range, l->count, is_x == (l->kind == MARK_SPANS) ? l->end : NULL);
        }
    }
    return range;
}

interval chart_height(const chart *c) {
    return extent(c, false, false);
}

static interval with_margins(interval range, bool has_log_spacing) {
    if (has_log_spacing) {
        double factor = pow(range.high / range.low, MARGIN);
        return (interval){range.low / factor, range.high * factor};
    }
    double margin = MARGIN * interval_width(range);
    return (interval){range.low - margin, range.high + margin};
}

static void set_range(chart_axis *axis, interval content, bool has_margins) {
    if (axis->type == BF_COLUMN_CATEGORY) {
        axis->range = (interval){-0.5, (double)axis->level_count - 0.5};
        return;
    }
    interval range = axis->range.low <= axis->range.high ? axis->range : content;
    range = range.low <= range.high ? range : (interval){0, 1};
    double size = fmax(fabs(range.low), fabs(range.high));
    if (!(interval_width(range) > fmax(NARROWEST * size, 1e-290))) {
        double reach = axis->type == BF_COLUMN_DATE || size < 1e-200 ? 1 : size / 10;
        range = (interval){range.low - reach, range.high + reach};
    }
    axis->has_log_spacing &= range.low > 0;
    axis->range = has_margins ? with_margins(range, axis->has_log_spacing) : range;
}

static bf_status count_in_cells(const chart *c, size_t columns, layer *l, bf_arena *arena,
                                bf_error *error) {
    double *counts = NULL;
    BF_TRY(BF_NEW(arena, counts, columns * CELL_ROWS, error));
    for (size_t i = 0; i < l->count; i++) {
        double across = axis_share(&c->x, l->x[i]);
        double up = axis_share(&c->y, l->y[i]);
        if (across >= 0 && across < 1 && up >= 0 && up < 1) {
            counts[(size_t)(up * CELL_ROWS) * columns + (size_t)(across * (double)columns)]++;
        }
    }
    *l = (layer){.kind = MARK_CELLS,
                 .label = l->label,
                 .color = l->color,
                 .opacity = 1,
                 .count = columns,
                 .rows = CELL_ROWS,
                 .x = counts};
    return BF_OK;
}

static bf_status cell_centers(const chart_axis *axis, size_t count, bf_arena *arena,
                              const double **centers, bf_error *error) {
    double *values = NULL;
    BF_TRY(BF_NEW(arena, values, count, error));
    for (size_t i = 0; i < count; i++) {
        values[i] = axis_value(axis, ((double)i + 0.5) / (double)count);
    }
    *centers = values;
    return BF_OK;
}

static bf_status add_cell_readouts(chart *c, const layer *cells, bf_arena *arena, bf_error *error) {
    readout *r = &c->hover;
    r->rule = NEAREST_CELL;
    r->count = cells->count;
    r->rows = cells->rows;
    r->item_count = 2;
    chart_add_readout(c, "rows", NULL, cells->x);
    BF_TRY(cell_centers(&c->x, r->count, arena, &r->items[0].values, error));
    return cell_centers(&c->y, r->rows, arena, &r->items[1].values, error);
}

void figure_set_ranges(figure *f) {
    f->columns = bf_max(1, bf_min(f->columns, f->count));
    for (chart *c = f->first; c != NULL; c = c->next) {
        heat_map *heat = &c->heat;
        set_range(&c->x, extent(c, true, true), heat->values == NULL);
        set_range(&c->y, extent(c, false, true), heat->values == NULL);
        set_range(&heat->key,
                  interval_with(interval_empty(), heat->columns * heat->rows, heat->values), false);
    }
}

static bf_status bin_dense_points(chart *c, size_t neighbors, bf_arena *arena, bf_error *error) {
    size_t points = 0;
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        points += l->kind == MARK_POINTS ? l->count : 0;
    }
    for (layer *l = c->layers; points > MOST_POINTS && l < c->layers + c->layer_count; l++) {
        if (l->kind == MARK_POINTS && l->sign == SIGN_NONE && l->count > MOST_POINTS / HUES) {
            BF_TRY(count_in_cells(c, CELL_COLUMNS / neighbors, l, arena, error));
            if (c->hover.rule == NEAREST_POINT) {
                BF_TRY(add_cell_readouts(c, l, arena, error));
            }
        }
    }
    return BF_OK;
}

bf_status figure_finish(figure *f, bf_arena *arena, bf_error *error) {
    figure_set_ranges(f);
    for (chart *c = f->first; c != NULL; c = c->next) {
        BF_TRY(bin_dense_points(c, c->aspect >= 0.8 ? bf_max(2, f->columns) : f->columns, arena,
                                error));
    }
    return BF_OK;
}
