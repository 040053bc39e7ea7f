/* The density at the points of --at: of a new observation, or of the function if the fit shows
 * that. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    DENSITY_POINTS = 161,
    MOST_DENSITIES = 8
};

static const double NEARLY_ALL = 0.999;
/* A density stops short of a floor or a ceiling by this share of its range, to miss the pile. */
static const double CLEARANCE = 1e-6;
/* The tallest density's share of the chart's width. */
static const double SIDEWAYS_SHARE = 0.12;

typedef struct {
    slice point;
    double *targets;
    double *densities; /* NULL where the prediction is certain, or has no interval */
} density;

const char *density_text(const model_view *m) {
    return m->family.shows_function ? format_text(m->ctx, "density of the %s", function_noun(m))
           : m->family.is_discrete  ? "probability of each count"
           : has_bound(m)           ? format_text(m->ctx,
                                                  "density of a new observation, without what piles "
                                                            "up at the %s",
                                                  bounds_text(m))
                                    : "density of a new observation";
}

/* Takes the function's density from its quantiles, which are even steps apart in z. */
static bf_status find_function_density(const model_view *m, density *found) {
    const size_t half = (DENSITY_POINTS + 1) / 2;
    double quantiles[DENSITY_POINTS + 1];
    double shares[DENSITY_POINTS + 1];
    double *densities = NULL;
    double step = central_z(NEARLY_ALL) / (double)half;
    slice point = found->point;
    for (size_t k = 0; k < half; k++) {
        double *ends[2];
        point.probability = erf(((double)k + 0.5) * step * M_SQRT1_2);
        BF_TRY(slice_predict(&point, 2, (const char *[]){"latent_lower", "latent_upper"}, ends));
        quantiles[half - 1 - k] = *ends[0];
        quantiles[half + k] = *ends[1];
        shares[half - 1 - k] = -point.probability / 2;
        shares[half + k] = point.probability / 2;
    }
    BF_TRY(BF_NEW(m->ctx->arena, found->targets, DENSITY_POINTS, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, densities, DENSITY_POINTS, m->ctx->error));
    for (size_t i = 0; i < DENSITY_POINTS; i++) {
        found->targets[i] = (quantiles[i] + quantiles[i + 1]) / 2;
        densities[i] = (shares[i + 1] - shares[i]) / (quantiles[i + 1] - quantiles[i]);
        if (!(isfinite(densities[i]) && densities[i] > 0)) {
            return BF_OK;
        }
    }
    found->densities = densities;
    return BF_OK;
}

/* Each count's probability is spread over the values that round to it. */
static bf_status find_count_probabilities(const slice *points, interval counts, density *found) {
    picture_context *ctx = points->of->ctx;
    double *nearest = NULL;
    BF_TRY(evenly_spaced(ctx, (interval){counts.low - 0.5, counts.high + 0.5}, points->count, false,
                         &found->targets));
    BF_TRY(BF_NEW(ctx->arena, nearest, points->count, ctx->error));
    for (size_t i = 0; i < points->count; i++) {
        nearest[i] = fmax(counts.low, fmin(round(found->targets[i]), counts.high));
    }
    return slice_density(points, nearest, &found->densities);
}

static bf_status find_observation_density(const model_view *m, density *found) {
    double *ends[2];
    slice points = found->point;
    points.probability = NEARLY_ALL;
    BF_TRY(slice_predict(&points, 2, (const char *[]){"lower", "upper"}, ends));
    interval range = {bf_model_to_scale(m->model, *ends[0]), bf_model_to_scale(m->model, *ends[1])};
    points.count = DENSITY_POINTS;
    if (m->family.is_discrete && *ends[1] < 1e100) {
        return find_count_probabilities(&points, (interval){*ends[0], *ends[1]}, found);
    }
    if (!(interval_width(range) > 0 && isfinite(range.low) && *ends[1] < 1e100)) {
        return BF_OK;
    }
    double clearance = has_bound(m) ? CLEARANCE * interval_width(range) : 0;
    range = (interval){range.low + clearance, range.high - clearance};
    BF_TRY(evenly_spaced(m->ctx, range, points.count, false, &found->targets));
    for (size_t i = 0; i < points.count; i++) {
        found->targets[i] = bf_model_from_scale(m->model, found->targets[i]);
    }
    return slice_density(&points, found->targets, &found->densities);
}

static bf_status density_at(const model_view *m, size_t index, density *found) {
    *found = (density){0};
    BF_TRY(slice_new(m, 1, &found->point));
    for (size_t d = 0; d < m->input_count; d++) {
        found->point.held[d] = m->at_points[d] != NULL ? m->at_points[d][index] : m->inputs[d].held;
    }
    return (m->family.shows_function ? find_function_density : find_observation_density)(m, found);
}

static const char *density_noun(const model_view *m) {
    return m->family.is_discrete && !m->family.shows_function ? "probability" : "density";
}

static bf_status check_count(const model_view *m) {
    return m->at_count <= MOST_DENSITIES
               ? BF_OK
               : BF_FAIL(m->ctx->error, BF_ERROR_USAGE, "a picture takes --at up to %d times",
                         MOST_DENSITIES);
}

/* `stretch` turns a density into a share of the x axis. */
static bf_status add_sideways(const model_view *m, chart *c, const density *one, double at,
                              double stretch, const char *label) {
    size_t count = DENSITY_POINTS + 3;
    chart_axis across = c->x;
    if (across.type == BF_COLUMN_CATEGORY) {
        across.range = (interval){0, 1}; /* so that a share is a number of levels */
    }
    double start = axis_share(&across, at);
    double *x = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, x, 2 * count, m->ctx->error));
    double *y = x + count;
    for (size_t i = 0; i < count; i++) {
        x[i] = axis_value(&across, start + (i < DENSITY_POINTS ? stretch * one->densities[i] : 0));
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
    double reach = c->x.type == BF_COLUMN_CATEGORY ? 0.4 : SIDEWAYS_SHARE;
    const char *places = "";
    for (size_t k = 0; k < m->at_count; k++) {
        places = list_with(m->ctx, places,
                           value_text(m->ctx, &m->inputs[input], all[k].point.held[input]), k,
                           m->at_count);
    }
    for (size_t k = 0; k < m->at_count; k++) {
        double at = all[k].point.held[input];
        bool faces_left = c->x.type != BF_COLUMN_CATEGORY && axis_share(&c->x, at) + reach > 1;
        if (all[k].densities != NULL) {
            BF_TRY(add_sideways(
                m, c, &all[k], at, (faces_left ? -reach : reach) / peak,
                k == 0 ? format_text(m->ctx, "%s at %s = %s", density_noun(m), c->x.label, places)
                       : NULL));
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
    const char *subject = m->family.shows_function ? format_text(m->ctx, "The %s", function_noun(m))
                                                   : "A new observation";
    double *zeros = NULL;
    BF_TRY(check_count(m));
    BF_TRY(BF_NEW(m->ctx->arena, zeros, DENSITY_POINTS, m->ctx->error));
    for (size_t k = 0; k < m->at_count; k++) {
        density one;
        chart *c = NULL;
        BF_TRY(density_at(m, k, &one));
        BF_TRY(figure_add(f, format_text(m->ctx, "%s at %s", subject, point_text(m, &one.point)),
                          m->ctx->arena, &c, m->ctx->error));
        c->x.label = m->target;
        c->y.label = density_noun(m);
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
            chart_add_readout(c, c->y.label, NULL, one.densities);
        }
    }
    if (m->at_count > 0) {
        f->caption = format_text(
            m->ctx, "%s%s%s", f->caption,
            has_bound(m) ? format_text(m->ctx, " Orange is the %s.", density_text(m)) : "",
            held_text(m, SIZE_MAX, SIZE_MAX));
    }
    return BF_OK;
}
