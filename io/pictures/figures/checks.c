/* Predictions against rows that the model has not seen: their residuals, and the calibration. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    LEVELS = 41,
    BINS = 32,
    NORMAL_POINTS = 129
};

static const double Z_REACH = 4;

const char *checks_obstacle(const subject *m) {
    return subject_has_rows(m) ? NULL : "a linear model keeps no rows, so it needs them as --data";
}

static bf_status add_scatter(const subject *m, figure *f, const char *title, const double *x,
                             const double *y, chart **c) {
    size_t count = m->checks.count;
    BF_TRY(figure_add(f, title, m->st->arena, c, m->st->error));
    chart_add(*c, (layer){.kind = MARK_POINTS,
                          .color = HUE_BLUE,
                          .opacity = count > 200 ? 0.55 : 0.8,
                          .count = count,
                          .x = x,
                          .y = y});
    (*c)->readings = (readout){.rule = NEAREST_POINT, .count = count};
    return BF_OK;
}

bf_status add_agreement_chart(subject *m, figure *f, const char *title) {
    const row_checks *checks = &m->checks;
    const char *target = bf_model_column(m->model, "target");
    double *ends = NULL;
    chart *c = NULL;
    BF_TRY(subject_check(m));
    BF_TRY(add_scatter(m, f, title, checks->mean, checks->observed, &c));
    interval range = interval_with(interval_with(interval_empty(), checks->count, checks->mean),
                                   checks->count, checks->observed);
    BF_TRY(BF_COPY(m->st->arena, ends, ((double[]){range.low, range.high}), 2, m->st->error));
    chart_add(c, (layer){.kind = MARK_LINE,
                         .weight = 1,
                         .opacity = 0.7,
                         .count = checks->count > 0 ? 2 : 0,
                         .x = ends,
                         .y = ends});
    c->x.label = phrase(m->st, "predicted %s", target);
    c->y.label = phrase(m->st, "observed %s", target);
    c->x.has_log_spacing = c->y.has_log_spacing = suits_log_axis(m, range);
    chart_read(c, "predicted", NULL, checks->mean);
    chart_read(c, "observed", NULL, checks->observed);
    chart_read(c, "lower", NULL, checks->lower);
    chart_read(c, "upper", NULL, checks->upper);
    return BF_OK;
}

static bf_status add_residual_chart(const subject *m, figure *f, chart_axis along,
                                    const double *x) {
    static const double GUIDES[] = {-2, 0, 2};
    double *places = NULL;
    chart *c = NULL;
    BF_TRY(BF_COPY(m->st->arena, places, x, m->checks.count, m->st->error));
    for (size_t k = 0; along.type == BF_COLUMN_CATEGORY && k < m->checks.count; k++) {
        places[k] += 0.5 * fmod((double)k * (M_SQRT2 - 1), 1) - 0.25;
    }
    BF_TRY(add_scatter(m, f, NULL, places, m->checks.z, &c));
    for (size_t k = 0; k < BF_LENGTH(GUIDES); k++) {
        chart_add(c, (layer){.kind = MARK_RULE,
                             .opacity = 0.7,
                             .pattern = k == 1 ? 0 : 5,
                             .count = 1,
                             .y = &GUIDES[k]});
    }
    c->x = along;
    c->y.label = "residual (z)";
    chart_read(c, along.label, &c->x, places);
    chart_read(c, "z", NULL, m->checks.z);
    return BF_OK;
}

bf_status draw_residuals(subject *m, figure *f) {
    size_t inputs[9];
    size_t count = 0;
    BF_TRY(subject_check(m));
    BF_TRY(m->st->shows_agreement ? BF_OK : add_agreement_chart(m, f, NULL));
    chart_axis predicted = {.label =
                                phrase(m->st, "predicted %s", bf_model_column(m->model, "target")),
                            .range = interval_empty()};
    predicted.has_log_spacing =
        suits_log_axis(m, interval_with(interval_empty(), m->checks.count, m->checks.mean));
    BF_TRY(add_residual_chart(m, f, predicted, m->checks.mean));
    size_t most = io_option_text(m->st->options, "along") != NULL ? BF_LENGTH(inputs)
                  : m->st->shows_agreement                        ? 2
                                                                  : 1;
    BF_TRY(subject_axes(m, true, most, inputs, &count));
    for (size_t k = 0; k < count; k++) {
        double *x = NULL;
        BF_TRY(checked_values(m, m->checks.rows->inputs[inputs[k]], &x));
        BF_TRY(add_residual_chart(m, f, m->inputs[inputs[k]].axis, x));
    }
    f->title = m->st->shows_agreement ? "Residuals" : "Predicted against observed, and residuals";
    f->columns = 3;
    f->caption = phrase(
        m->st,
        "From %s. A residual is in sds of its prediction. About 95%% should lie between the "
        "dashed lines, with no pattern.%s",
        checked_rows_text(m),
        m->checks.count > MOST_POINTS ? " Rows are counted in cells, and stronger cells hold more."
                                      : "");
    return BF_OK;
}

static bf_status add_coverage_chart(const subject *m, figure *f) {
    static const chart_axis SHARES = {.is_percent = true};
    double *levels = NULL;
    double *found = NULL;
    chart *c = NULL;
    BF_TRY(evenly_spaced(m->st, (interval){0, 1}, LEVELS, false, &levels));
    BF_TRY(BF_NEW(m->st->arena, found, 3 * (size_t)LEVELS, m->st->error));
    double *lower = found + LEVELS;
    double *upper = lower + LEVELS;
    for (size_t i = 0; i < LEVELS; i++) {
        double reach = 2 * sqrt(levels[i] * (1 - levels[i]) / (double)m->checks.count);
        found[i] = i == 0 || i + 1 == LEVELS ? levels[i] : coverage_at(&m->checks, levels[i]);
        lower[i] = fmax(0, levels[i] - reach);
        upper[i] = fmin(1, levels[i] + reach);
    }
    BF_TRY(figure_add(f, NULL, m->st->arena, &c, m->st->error));
    c->x = (chart_axis){.label = "level of the interval", .range = {0, 1}, .is_percent = true};
    c->y = (chart_axis){.label = "rows within it", .range = {0, 1}, .is_percent = true};
    add_estimate(c,
                 (layer){.color = HUE_GREY, .weight = 1, .count = LEVELS, .x = levels, .y = levels},
                 lower, upper, "expected, with chance");
    chart_add(c, (layer){.kind = MARK_LINE,
                         .label = "found",
                         .color = HUE_BLUE,
                         .count = LEVELS,
                         .x = levels,
                         .y = found});
    c->readings = (readout){.rule = NEAREST_X, .count = LEVELS};
    chart_read(c, "level", &SHARES, levels);
    chart_read(c, "coverage", &SHARES, found);
    return BF_OK;
}

/* The outer bins also take what lies beyond them. */
static void count_residuals(const row_checks *checks, size_t bins, double *densities) {
    double width = 2 * Z_REACH / (double)bins;
    for (size_t k = 0; k < checks->count; k++) {
        if (!isnan(checks->z[k])) {
            double bin = fmax(0, fmin((double)bins - 1, floor((checks->z[k] + Z_REACH) / width)));
            densities[(size_t)bin] += 1 / (width * (double)checks->count);
        }
    }
}

static bf_status add_histogram(const subject *m, figure *f) {
    size_t bins = m->checks.count < 200 ? BINS / 2 : BINS;
    double *edges = NULL;
    double *z = NULL;
    double *cells = NULL;
    chart *c = NULL;
    BF_TRY(evenly_spaced(m->st, (interval){-Z_REACH, Z_REACH}, bins + 1, false, &edges));
    BF_TRY(evenly_spaced(m->st, (interval){-Z_REACH, Z_REACH}, NORMAL_POINTS, false, &z));
    BF_TRY(BF_NEW(m->st->arena, cells, 8 * bins + NORMAL_POINTS, m->st->error));
    double *densities = cells, *centers = cells + bins, *x = cells + 2 * bins,
           *tops = cells + 4 * bins;
    double *zeros = cells + 6 * bins, *normal = cells + 8 * bins;
    count_residuals(&m->checks, bins, densities);
    for (size_t i = 0; i < 2 * bins; i++) {
        x[i] = edges[(i + 1) / 2];
        tops[i] = densities[i / 2];
        centers[i / 2] += x[i] / 2;
    }
    for (size_t i = 0; i < NORMAL_POINTS; i++) {
        normal[i] = exp(-z[i] * z[i] / 2) / sqrt(2 * M_PI);
    }
    BF_TRY(figure_add(f, NULL, m->st->arena, &c, m->st->error));
    c->x.label = "residual (z)";
    c->y.label = "density";
    chart_add(c, (layer){.kind = MARK_BAND,
                         .label = "found",
                         .color = HUE_BLUE,
                         .opacity = 0.45,
                         .count = 2 * bins,
                         .x = x,
                         .y = zeros,
                         .end = tops});
    chart_add(c, (layer){.kind = MARK_LINE,
                         .label = "expected",
                         .weight = 1.2,
                         .count = NORMAL_POINTS,
                         .x = z,
                         .y = normal});
    c->readings = (readout){.rule = NEAREST_X, .count = bins};
    chart_read(c, "z", NULL, centers);
    chart_read(c, "density", NULL, densities);
    return BF_OK;
}

bf_status draw_calibration(subject *m, figure *f) {
    BF_TRY(subject_check(m));
    BF_TRY(add_coverage_chart(m, f));
    BF_TRY(add_histogram(m, f));
    f->title = "Calibration";
    f->columns = 2;
    f->caption = phrase(
        m->st,
        "From %s. Where the curve lies below the diagonal, the intervals are too narrow, and "
        "above it too wide. The outermost bars include all residuals beyond them.",
        checked_rows_text(m));
    return BF_OK;
}
