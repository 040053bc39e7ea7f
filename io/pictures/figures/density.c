/* The density of a new observation at the points of --at. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    DENSITY_POINTS = 161,
    MOST_DENSITIES = 8
};

static const double NEARLY_ALL = 0.999;
/* The tallest density's share of the chart's width. */
static const double SIDEWAYS_SHARE = 0.12;

typedef struct {
    slice point;
    double *targets;
    double *densities; /* NULL where the prediction is certain, or has no interval */
} density;

static bf_status density_at(const model_view *m, size_t index, density *found) {
    double *ends[2];
    *found = (density){0};
    BF_TRY(slice_new(m, 1, &found->point));
    for (size_t d = 0; d < m->input_count; d++) {
        found->point.held[d] = m->at_points[d] != NULL ? m->at_points[d][index] : m->inputs[d].held;
    }
    slice points = found->point;
    points.probability = NEARLY_ALL;
    BF_TRY(slice_predict(&points, 2, (const char *[]){"lower", "upper"}, ends));
    interval range = {bf_model_to_scale(m->model, *ends[0]), bf_model_to_scale(m->model, *ends[1])};
    if (!(interval_width(range) > 0 && isfinite(range.low) && *ends[1] < 1e100)) {
        return BF_OK;
    }
    points.count = DENSITY_POINTS;
    BF_TRY(evenly_spaced(m->ctx, range, points.count, false, &found->targets));
    for (size_t i = 0; i < points.count; i++) {
        found->targets[i] = bf_model_from_scale(m->model, found->targets[i]);
    }
    return slice_density(&points, found->targets, &found->densities);
}

static bf_status check_count(const model_view *m) {
    return m->at_count <= MOST_DENSITIES
               ? BF_OK
               : BF_FAIL(m->ctx->error, BF_ERROR_USAGE, "a picture takes --at up to %d times",
                         MOST_DENSITIES);
}

/* `stretch` turns a density into a distance along x. */
static bf_status add_sideways(const model_view *m, chart *c, const density *one, double at,
                              double stretch, const char *label) {
    size_t count = DENSITY_POINTS + 3;
    double *x = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, x, 2 * count, m->ctx->error));
    double *y = x + count;
    for (size_t i = 0; i < count; i++) {
        x[i] = at + (i < DENSITY_POINTS ? stretch * one->densities[i] : 0);
        y[i] = one->targets[i < DENSITY_POINTS ? i : i == DENSITY_POINTS ? DENSITY_POINTS - 1 : 0];
    }
    x[count - 1] = x[0];
    chart_add(c, (layer){.kind = MARK_SHAPE,
                         .label = label,
                         .color = HUE_ORANGE,
                         .opacity = 0.5,
                         .is_guide = true,
                         .count = count,
                         .x = x,
                         .y = y});
    return BF_OK;
}

bf_status add_sideways_densities(const model_view *m, chart *c, size_t input) {
    density all[MOST_DENSITIES];
    double peak = 0;
    BF_TRY(check_count(m));
    for (size_t k = 0; k < m->at_count; k++) {
        BF_TRY(density_at(m, k, &all[k]));
        for (size_t i = 0; all[k].densities != NULL && i < DENSITY_POINTS; i++) {
            all[k].densities[i] *= c->y.has_log_spacing ? all[k].targets[i] : 1;
            peak = fmax(peak, all[k].densities[i]);
        }
    }
    double reach =
        c->x.type == BF_COLUMN_CATEGORY ? 0.4 : SIDEWAYS_SHARE * interval_width(c->x.range);
    const char *places = "";
    for (size_t k = 0; k < m->at_count; k++) {
        places = list_with(m->ctx, places,
                           value_text(m->ctx, &m->inputs[input], all[k].point.held[input]), k,
                           m->at_count);
    }
    for (size_t k = 0; k < m->at_count; k++) {
        double at = all[k].point.held[input];
        bool faces_left = c->x.type != BF_COLUMN_CATEGORY && at + reach > c->x.range.high;
        if (all[k].densities != NULL) {
            BF_TRY(add_sideways(
                m, c, &all[k], at, (faces_left ? -reach : reach) / peak,
                k == 0 ? format_text(m->ctx, "density at %s = %s", c->x.label, places) : NULL));
        }
    }
    return BF_OK;
}

static const char *point_text(const model_view *m, const slice *point) {
    const char *text = "";
    for (size_t d = 0; d < m->input_count; d++) {
        if (m->at_points[d] != NULL) {
            text = format_text(m->ctx, "%s%s%s = %s", text, *text != '\0' ? ", " : "",
                               m->inputs[d].axis.label,
                               value_text(m->ctx, &m->inputs[d], point->held[d]));
        }
    }
    return text;
}

bf_status add_density_charts(const model_view *m, figure *f) {
    double *zeros = NULL;
    BF_TRY(check_count(m));
    BF_TRY(BF_NEW(m->ctx->arena, zeros, DENSITY_POINTS, m->ctx->error));
    for (size_t k = 0; k < m->at_count; k++) {
        density one;
        chart *c = NULL;
        BF_TRY(density_at(m, k, &one));
        BF_TRY(figure_add(f,
                          format_text(m->ctx, "A new observation at %s", point_text(m, &one.point)),
                          m->ctx->arena, &c, m->ctx->error));
        c->x.label = m->target;
        c->y.label = "density";
        if (one.densities != NULL) {
            chart_add(c, (layer){.kind = MARK_BAND,
                                 .color = HUE_ORANGE,
                                 .opacity = 0.4,
                                 .count = DENSITY_POINTS,
                                 .x = one.targets,
                                 .y = zeros,
                                 .end = one.densities});
            chart_add(c, (layer){.kind = MARK_LINE,
                                 .color = HUE_ORANGE,
                                 .count = DENSITY_POINTS,
                                 .x = one.targets,
                                 .y = one.densities});
            c->hover = (readout){.rule = NEAREST_X, .count = DENSITY_POINTS};
            chart_add_readout(c, m->target, NULL, one.targets);
            chart_add_readout(c, "density", NULL, one.densities);
        }
    }
    if (m->at_count > 0) {
        f->caption = format_text(m->ctx, "%s%s", f->caption, held_text(m, SIZE_MAX, SIZE_MAX));
    }
    return BF_OK;
}
