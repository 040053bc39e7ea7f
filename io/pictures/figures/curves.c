/* What the charts of a model along one input share. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    FEWEST_CURVE_POINTS = 401,
    MOST_CURVE_POINTS = 6001,
    POINTS_PER_CYCLE = 16,
    MOST_ERROR_BARS = 400
};

/* A log axis reaches at most this factor beyond the rows, however wide the band. */
static const double LOG_AXIS_REACH = 20;

bf_status curve_of(const slice *points, size_t input, curve *found) {
    static const char *const NAMES[] = {"mean", "lower", "upper", "latent_lower", "latent_upper"};
    *found = (curve){.count = points->count, .x = points->columns[input]};
    BF_TRY(slice_predict(points, CURVE_RESULTS, NAMES, found->y));
    if (points->of->family.shows_function) {
        found->y[LOWER] = found->y[LATENT_LOWER];
        found->y[UPPER] = found->y[LATENT_UPPER];
    }
    return BF_OK;
}

void cut_at_bounds(const model_view *m, size_t count, double *values) {
    for (size_t i = 0; has_bound(m) && i < count; i++) {
        values[i] = fmin(fmax(values[i], m->family.floor), m->family.ceiling);
    }
}

bf_status function_curve_of(const slice *points, size_t input, curve *found) {
    BF_TRY(curve_of(points, input, found));
    if (!has_bound(points->of)) {
        return BF_OK;
    }
    cut_at_bounds(points->of, found->count, found->y[LATENT_LOWER]);
    cut_at_bounds(points->of, found->count, found->y[LATENT_UPPER]);
    return slice_predict(points, 1, (const char *[]){"median"}, &found->y[MEAN]);
}

void add_bounds(const model_view *m, chart *c) {
    const double *bounds[] = {&m->family.floor, &m->family.ceiling};
    for (size_t k = 0; k < BF_LENGTH(bounds); k++) {
        if (isfinite(*bounds[k])) {
            chart_add(c, (layer){.kind = MARK_RULE,
                                 .label = format_text(m->ctx, "%s at %.6g",
                                                      k == 0 ? "floor" : "ceiling", *bounds[k]),
                                 .pattern = 2 + k,
                                 .count = 1,
                                 .y = bounds[k]});
        }
    }
}

size_t curve_point_count(const model_view *m, size_t input, interval range) {
    double share = interval_width(range) / interval_width(m->inputs[input].observed);
    double for_rows =
        m->is_gp && m->numeric_count == 1 ? fmin(share, 2) * (double)m->training.count : 0;
    double for_cycles =
        m->numeric_count == 1 ? POINTS_PER_CYCLE * interval_width(range) / shortest_period(m) : 0;
    double for_terms = 8 * (double)bf_model_coefficient_count(m->model);
    return (size_t)fmin(MOST_CURVE_POINTS,
                        fmax(fmax(FEWEST_CURVE_POINTS, for_terms), fmax(for_rows, for_cycles)));
}

bf_status add_curve_chart(const model_view *m, figure *f, const char *title, size_t input,
                          const double *x, size_t count, chart **c) {
    BF_TRY(figure_add(f, title, m->ctx->arena, c, m->ctx->error));
    (*c)->x = m->inputs[input].axis;
    (*c)->x.range = (interval){x[0], x[count - 1]};
    (*c)->y.label = m->target;
    (*c)->hover = (readout){.rule = NEAREST_X, .count = count};
    chart_add_readout(*c, (*c)->x.label, &(*c)->x, x);
    return BF_OK;
}

void add_estimate(chart *c, layer mean, const double *lower, const double *upper,
                  const char *band_label) {
    bool has_levels = c->x.type == BF_COLUMN_CATEGORY;
    chart_add(c, (layer){.kind = has_levels ? MARK_RANGES : MARK_BAND,
                         .label = band_label,
                         .color = mean.color,
                         .opacity = has_levels ? 1 : 0.22,
                         .count = mean.count,
                         .x = mean.x,
                         .y = lower,
                         .end = upper});
    mean.kind = has_levels ? MARK_POINTS : MARK_LINE;
    mean.thickness = has_levels ? (mean.count > 30 ? 4 : 8) : mean.thickness;
    chart_add(c, mean);
}

/* Spreads the rows of a level to its left, clear of the estimate. */
static double beside_level(double level, size_t row) {
    return level - 0.12 - 0.22 * fmod((double)row * (M_SQRT2 - 1), 1);
}

static bf_status add_error_bars(const model_view *m, chart *c, layer points, const double *noises) {
    double *ends = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, ends, 2 * points.count, m->ctx->error));
    for (size_t i = 0; i < points.count; i++) {
        ends[i] = shifted_on_scale(m, points.y[i], -noises[i]);
        ends[points.count + i] = shifted_on_scale(m, points.y[i], noises[i]);
    }
    chart_add(c, (layer){.kind = MARK_RANGES,
                         .color = points.color,
                         .opacity = 0.5,
                         .thickness = 1,
                         .count = points.count,
                         .x = points.x,
                         .y = ends,
                         .end = ends + points.count});
    return BF_OK;
}

static bf_status add_row_set(const model_view *m, chart *c, const row_set *rows, size_t input,
                             const size_t filter[2], layer points) {
    double *x = NULL;
    size_t *indices = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, indices, rows->count, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, x, 3 * rows->count, m->ctx->error));
    double *y = x + rows->count;
    double *noises = y + rows->count;
    for (size_t i = 0; i < rows->count; i++) {
        double place = rows->inputs[input][i];
        if (place >= c->x.range.low && place <= c->x.range.high && !isnan(rows->net_target[i]) &&
            (filter[1] == SIZE_MAX || rows->inputs[filter[0]][i] == (double)filter[1])) {
            x[points.count] = c->x.type == BF_COLUMN_CATEGORY ? beside_level(place, i) : place;
            noises[points.count] = rows->noise != NULL ? rows->noise[i] : 0;
            indices[points.count] = i;
            y[points.count++] = rows->net_target[i];
        }
    }
    points.x = x;
    points.y = y;
    points.opacity = points.count > 200 ? 0.55 : 0.8;
    if (rows->noise != NULL && points.count <= MOST_ERROR_BARS) {
        BF_TRY(add_error_bars(m, c, points, noises));
        points.label =
            points.label != NULL ? format_text(m->ctx, "%s \u00B1 known sd", points.label) : NULL;
    }
    return add_row_marks(m, c, points, rows, indices);
}

bf_status add_rows(const model_view *m, chart *c, size_t input, size_t by, size_t level) {
    const size_t filter[2] = {by, level};
    layer own = {.kind = MARK_POINTS, .label = m->training.label};
    layer added = {.kind = MARK_POINTS, .label = m->new_rows.label, .color = HUE_RED, .pattern = 1};
    if (level != SIZE_MAX) {
        own = (layer){.kind = MARK_POINTS,
                      .label = m->inputs[by].axis.levels[level],
                      .color = (hue)(HUE_BLUE + level),
                      .pattern = level};
        added.label = level == 0 ? added.label : NULL;
        added.color = HUE_INK;
        added.pattern = 3;
    }
    BF_TRY(add_row_set(m, c, &m->training, input, filter, own));
    return add_row_set(m, c, &m->new_rows, input, filter, added);
}

double narrowest_band(const curve *k) {
    double width = NAN;
    for (size_t i = 0; i < k->count; i++) {
        width = fmin(width, k->y[UPPER][i] - k->y[LOWER][i]);
    }
    return width;
}

bf_status limit_y_to_rows(const model_view *m, chart *c, double band_width) {
    interval all = chart_height(c);
    interval rows = interval_empty();
    interval means = interval_empty();
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        interval *own = l->kind == MARK_POINTS ? &rows : l->kind == MARK_LINE ? &means : NULL;
        if (own != NULL && l->sign != SIGN_OUTLIER) {
            *own = interval_with(*own, l->count, l->y);
        }
    }
    rows = rows.low <= rows.high ? rows : means;
    if (m->family.is_binary) {
        c->y.range = (interval){0, 1};
        return BF_OK;
    }
    double reach = fmax(interval_width(rows), 1.5 * band_width);
    c->y.has_log_spacing = suits_log_axis(m, rows);
    interval allowed = c->y.has_log_spacing
                           ? (interval){rows.low / LOG_AXIS_REACH, rows.high * LOG_AXIS_REACH}
                       : reach > 0 ? (interval){rows.low - reach, rows.high + reach}
                                   : (interval){-INFINITY, INFINITY};
    interval usual = {fmax(all.low, allowed.low), fmin(all.high, allowed.high)};
    return fit_in_outliers(m, c, usual, allowed);
}
