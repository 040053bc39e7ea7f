/* The likelihood, the prior and the posterior over two coefficients. Each is a normal or a
 * Student-t, so its contours are ellipses. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    LIKELIHOOD,
    PRIOR,
    POSTERIOR,
    SOURCES,
    OUTLINE_POINTS = 121,
    READOUT_STEPS = 41
};

static const char *const NAMES[] = {"likelihood", "prior", "posterior"};
static const char *const TITLES[] = {"Likelihood", "Prior", "Posterior"};
static const hue COLORS[] = {HUE_RED, HUE_GREEN, HUE_BLUE};

/* The contours' heights, as shares of the peak. */
static const double HEIGHTS[] = {0.05, 0.2, 0.4, 0.6, 0.8};

/* A source that is wider than the posterior by more than this gets axes of its own. */
static const double COMPARABLE = 15;

/* The distribution of center + root z, where z is a standard normal or Student-t, and the root is a
 * lower triangular matrix. */
typedef struct {
    bool exists;
    bool is_ridge;
    double center[2];
    double root[3];
    double degrees;
} ellipse;

const char *contours_obstacle(const model_view *m) {
    return bf_model_group(m->model, 0) != NULL        ? "it is for a linear model without groups"
           : m->is_gp                                 ? "it is for the weights of a linear model"
           : bf_model_coefficient_count(m->model) < 2 ? "it needs two coefficients"
           : isnan(number_at(m->summary, "coefficients.%zu.lower", 0))
               ? "it has too few rows to give the noise"
               : NULL;
}

static bf_status ellipse_from(const model_view *m, size_t source, const size_t pair[2],
                              ellipse *e) {
    coefficient_distribution b;
    BF_TRY(distribution_from(m, NAMES[source], &b));
    double first = sqrt(b.scale_matrix[pair[0] * b.count + pair[0]]);
    double shared = first > 0 ? b.scale_matrix[pair[0] * b.count + pair[1]] / first : 0;
    double second = sqrt(fmax(0, b.scale_matrix[pair[1] * b.count + pair[1]] - shared * shared));
    *e = (ellipse){.exists = true,
                   .is_ridge = b.degrees == 0,
                   .center = {b.center[pair[0]], b.center[pair[1]]},
                   .root = {first, shared, second},
                   .degrees = b.degrees > 0 ? b.degrees : INFINITY};
    return BF_OK;
}

static double radius_at(const ellipse *e, double height) {
    return sqrt(isinf(e->degrees) ? -2 * log(height)
                                  : e->degrees * (pow(height, -2 / (e->degrees + 2)) - 1));
}

static double height_at(const ellipse *e, double x, double y) {
    double u = (x - e->center[0]) / e->root[0];
    double square = u * u + pow((y - e->center[1] - e->root[1] * u) / e->root[2], 2);
    return isinf(e->degrees) ? exp(-square / 2)
                             : pow(1 + square / e->degrees, -(e->degrees + 2) / 2);
}

static double reach_of(const ellipse *e, size_t k) {
    return 1.15 * radius_at(e, HEIGHTS[0]) * (k == 0 ? e->root[0] : hypot(e->root[1], e->root[2]));
}

static bool is_comparable(const ellipse *e, const ellipse *base) {
    return e->exists && !e->is_ridge && reach_of(e, 0) <= COMPARABLE * reach_of(base, 0) &&
           reach_of(e, 1) <= COMPARABLE * reach_of(base, 1);
}

/* Returns the range of axis k in a source's chart. A ridge has no extent of its own, so it takes
 * that of the others. */
static interval range_for(const ellipse all[SOURCES], size_t source, size_t k) {
    const ellipse *base = all[POSTERIOR].exists ? &all[POSTERIOR] : &all[LIKELIHOOD];
    bool is_alone = !is_comparable(&all[source], base) && !all[source].is_ridge;
    interval range = interval_empty();
    for (const ellipse *e = all; e < all + SOURCES; e++) {
        if (is_alone ? e == all + source : is_comparable(e, base)) {
            range = interval_with(
                range, 2, (double[]){e->center[k] - reach_of(e, k), e->center[k] + reach_of(e, k)});
        }
    }
    return range;
}

static bf_status add_outline(const model_view *m, chart *c, const ellipse *e, double height,
                             hue color) {
    double radius = radius_at(e, height);
    double *x = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, x, 2 * (size_t)OUTLINE_POINTS, m->ctx->error));
    for (size_t i = 0; i < OUTLINE_POINTS; i++) {
        double angle = 2 * M_PI * (double)i / (OUTLINE_POINTS - 1);
        x[i] = e->center[0] + radius * e->root[0] * cos(angle);
        x[OUTLINE_POINTS + i] =
            e->center[1] + radius * (e->root[1] * cos(angle) + e->root[2] * sin(angle));
    }
    chart_add(c, (layer){.kind = MARK_SHAPE,
                         .color = color,
                         .opacity = 0.13,
                         .is_guide = true,
                         .count = OUTLINE_POINTS,
                         .x = x,
                         .y = x + OUTLINE_POINTS});
    return BF_OK;
}

static bf_status add_height_readouts(const model_view *m, chart *c, const ellipse *e) {
    double *x = NULL;
    double *y = NULL;
    double *heights = NULL;
    BF_TRY(evenly_spaced(m->ctx, c->x.range, READOUT_STEPS, false, &x));
    BF_TRY(evenly_spaced(m->ctx, c->y.range, READOUT_STEPS, false, &y));
    BF_TRY(BF_NEW(m->ctx->arena, heights, (size_t)READOUT_STEPS * READOUT_STEPS, m->ctx->error));
    for (size_t i = 0; i < (size_t)READOUT_STEPS * READOUT_STEPS; i++) {
        heights[i] = round(1e4 * height_at(e, x[i % READOUT_STEPS], y[i / READOUT_STEPS])) / 1e4;
    }
    c->hover = (readout){.rule = NEAREST_CELL, .count = READOUT_STEPS, .rows = READOUT_STEPS};
    chart_add_readout(c, c->x.label, NULL, x);
    chart_add_readout(c, c->y.label, NULL, y);
    chart_add_readout(c, "share of the peak", NULL, heights);
    return BF_OK;
}

static void mark_peak(chart *c, const ellipse *e, const char *label, size_t pattern) {
    if (e->exists && !e->is_ridge) {
        chart_add(c, (layer){.kind = MARK_POINTS,
                             .label = label,
                             .thickness = 7,
                             .pattern = pattern,
                             .is_guide = true,
                             .count = 1,
                             .x = &e->center[0],
                             .y = &e->center[1]});
    }
}

static bf_status add_source(const model_view *m, figure *f, const ellipse all[SOURCES],
                            size_t source, const size_t pair[2]) {
    chart *c = NULL;
    BF_TRY(figure_add(f, TITLES[source], m->ctx->arena, &c, m->ctx->error));
    c->aspect = 1;
    c->x = (chart_axis){.label = bf_model_coefficient_name(m->model, pair[0]),
                        .range = range_for(all, source, 0)};
    c->y = (chart_axis){.label = bf_model_coefficient_name(m->model, pair[1]),
                        .range = range_for(all, source, 1)};
    for (size_t k = 0; k < BF_LENGTH(HEIGHTS); k++) {
        BF_TRY(add_outline(m, c, &all[source], HEIGHTS[k], COLORS[source]));
    }
    mark_peak(c, &all[LIKELIHOOD], "MLE", 1);
    mark_peak(c, &all[POSTERIOR], "MAP", 0);
    return add_height_readouts(m, c, &all[source]);
}

static bf_status choose_pair(const model_view *m, size_t pair[2]) {
    const char **names = NULL;
    size_t count = 0;
    BF_TRY(coefficient_names(m, &names));
    BF_TRY(read_along(m->ctx, names, bf_model_coefficient_count(m->model), 2, pair, &count));
    return count != 1 ? BF_OK
                      : BF_FAIL(m->ctx->error, BF_ERROR_USAGE,
                                "--along needs two coefficients for contours");
}

bf_status draw_contours(model_view *m, figure *f) {
    size_t pair[2] = {0, 1};
    ellipse *all = NULL;
    BF_TRY(choose_pair(m, pair));
    BF_TRY(BF_NEW(m->ctx->arena, all, SOURCES, m->ctx->error));
    for (size_t source = 0; source < SOURCES; source++) {
        bool exists = source == LIKELIHOOD || prior_obstacle(m) == NULL ||
                      (source == POSTERIOR && !model_option_is(m, "estimate", "mle"));
        if (exists) {
            BF_TRY(ellipse_from(m, source, pair, &all[source]));
        }
    }
    bool are_shared = true;
    for (size_t source = 0; source < SOURCES; source++) {
        if (all[source].exists) {
            BF_TRY(add_source(m, f, all, source, pair));
        }
        are_shared &= !all[source].exists || !all[POSTERIOR].exists || all[source].is_ridge ||
                      is_comparable(&all[source], &all[POSTERIOR]);
    }
    f->title = "Likelihood, prior and posterior";
    f->columns = 3;
    f->caption = format_text(
        m->ctx, "The contours are at 5, 20, 40, 60 and 80%% of each peak.%s%s%s%s",
        is_plain_normal(m) ? ""
                           : " The likelihood is taken as normal, with its curvature at the fit.",
        bf_model_coefficient_count(m->model) > 2 ? " The other coefficients are integrated out."
                                                 : "",
        all[LIKELIHOOD].is_ridge
            ? " The rows do not determine every coefficient, so there is no single MLE."
            : "",
        are_shared ? "" : " The widths differ greatly, so not all the axes are the same.");
    return BF_OK;
}
