/* Predictions against rows that the model has not seen: their residuals, and the calibration. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    PROBABILITIES = 41,
    BINS = 32,
    NORMAL_POINTS = 129
};

static const double Z_REACH = 4;

const char *diagnostics_obstacle(const model_view *m) {
    return has_rows(m) ? NULL : "a linear model keeps no rows, so it needs them as --data";
}

static bf_status add_scatter(const model_view *m, figure *f, const char *title, const double *x,
                             const double *y, chart **c) {
    size_t count = m->scores.count;
    BF_TRY(figure_add(f, title, m->ctx->arena, c, m->ctx->error));
    (*c)->hover = (readout){.rule = NEAREST_POINT, .count = count};
    return add_row_marks(m, *c,
                         (layer){.kind = MARK_POINTS,
                                 .color = HUE_BLUE,
                                 .opacity = count > 200 ? 0.55 : 0.8,
                                 .count = count,
                                 .x = x,
                                 .y = y},
                         m->scores.rows, m->scores.indices);
}

/* Lets outliers stretch the y axis by up to its own length at each end. */
static bf_status limit_height(const model_view *m, chart *c) {
    interval usual = chart_height(c);
    double reach = interval_width(usual);
    interval allowed = c->y.has_log_spacing ? (interval){usual.low * usual.low / usual.high,
                                                         usual.high * usual.high / usual.low}
                                            : (interval){usual.low - reach, usual.high + reach};
    return fit_in_outliers(m, c, usual, allowed);
}

/* Divides a value for each scored row by the row's exposure or trials, if it has any. */
static bf_status per_size(const model_view *m, const double *values, const double **rates) {
    double *divided = NULL;
    *rates = values;
    if (m->scores.rows->sizes == NULL) {
        return BF_OK;
    }
    BF_TRY(scored_values(m, m->scores.rows->sizes, &divided));
    for (size_t k = 0; k < m->scores.count; k++) {
        divided[k] = values[k] / divided[k];
    }
    *rates = divided;
    return BF_OK;
}

/* Writes "predicted y" or "observed y". */
static const char *target_axis_label(const model_view *m, const char *adjective) {
    return format_text(m->ctx, "%s %s", adjective,
                       per_size_text(m, bf_model_column(m->model, "target")));
}

static bf_status add_observed_chart(const model_view *m, figure *f, const char *title) {
    static const char *const NAMES[] = {"predicted", "observed", "lower", "upper"};
    const row_scores *scores = &m->scores;
    const double *values[] = {scores->mean, scores->observed, scores->lower, scores->upper};
    double *ends = NULL;
    chart *c = NULL;
    for (size_t j = 0; j < BF_LENGTH(values); j++) {
        BF_TRY(per_size(m, values[j], &values[j]));
    }
    BF_TRY(add_scatter(m, f, title, values[0], values[1], &c));
    interval range = interval_with(chart_height(c), scores->count, values[0]);
    BF_TRY(BF_COPY(m->ctx->arena, ends, ((double[]){range.low, range.high}), 2, m->ctx->error));
    chart_add(c, (layer){.kind = MARK_LINE,
                         .thickness = 1,
                         .opacity = 0.7,
                         .count = scores->count > 0 ? 2 : 0,
                         .x = ends,
                         .y = ends});
    c->x.label = target_axis_label(m, "predicted");
    c->y.label = target_axis_label(m, "observed");
    c->x.has_log_spacing = c->y.has_log_spacing = suits_log_axis(m, range);
    for (size_t j = 0; j < BF_LENGTH(values); j++) {
        chart_add_readout(c, NAMES[j], NULL, values[j]);
    }
    return limit_height(m, c);
}

bf_status add_parity_chart(model_view *m, figure *f, const char *title) {
    BF_TRY(score_model(m));
    return (m->family.is_binary ? add_reliability_chart : add_observed_chart)(m, f, title);
}

static const char *residual_label(const model_view *m) {
    return has_quantile_residuals(m) ? "quantile residual (z)" : "residual (z)";
}

/* Says what a residual is. */
static const char *residual_text(const model_view *m) {
    if (!has_quantile_residuals(m)) {
        return "A residual is in sds of its prediction.";
    }
    return format_text(
        m->ctx,
        "A quantile residual is the standard normal value that has the row's rank in its "
        "prediction.%s",
        m->family.is_discrete     ? " Among equal counts, that rank is drawn at random."
        : has_random_residuals(m) ? " For a censored row, that rank is drawn at random beyond it."
                                  : "");
}

static bf_status add_residual_chart(const model_view *m, figure *f, chart_axis along,
                                    const double *x) {
    static const double GUIDES[] = {-2, 0, 2};
    double *places = NULL;
    chart *c = NULL;
    BF_TRY(BF_COPY(m->ctx->arena, places, x, m->scores.count, m->ctx->error));
    for (size_t k = 0; along.type == BF_COLUMN_CATEGORY && k < m->scores.count; k++) {
        places[k] += 0.5 * fmod((double)k * (M_SQRT2 - 1), 1) - 0.25;
    }
    BF_TRY(add_scatter(m, f, NULL, places, m->scores.z, &c));
    for (size_t k = 0; k < BF_LENGTH(GUIDES); k++) {
        chart_add(c, (layer){.kind = MARK_RULE,
                             .opacity = 0.7,
                             .pattern = k == 1 ? 0 : 5,
                             .count = 1,
                             .y = &GUIDES[k]});
    }
    c->x = along;
    c->y.label = residual_label(m);
    chart_add_readout(c, along.label, &c->x, places);
    chart_add_readout(c, "z", NULL, m->scores.z);
    return limit_height(m, c);
}

static bf_status add_residuals_by_prediction(const model_view *m, figure *f) {
    chart_axis axis = {.label = target_axis_label(m, "predicted"), .range = interval_empty()};
    const double *predicted = NULL;
    BF_TRY(per_size(m, m->scores.mean, &predicted));
    axis.has_log_spacing =
        suits_log_axis(m, interval_with(interval_empty(), m->scores.count, predicted));
    return add_residual_chart(m, f, axis, predicted);
}

static bf_status add_residuals_along(const model_view *m, figure *f, size_t input) {
    double *x = NULL;
    BF_TRY(scored_values(m, m->scores.rows->inputs[input], &x));
    return add_residual_chart(m, f, m->inputs[input].axis, x);
}

bf_status draw_residuals(model_view *m, figure *f) {
    size_t inputs[9];
    size_t count = 0;
    BF_TRY(score_model(m));
    if (!m->ctx->has_parity_chart) {
        BF_TRY(add_parity_chart(m, f, NULL));
    }
    if (!m->family.is_binary) {
        BF_TRY(add_residuals_by_prediction(m, f));
    }
    size_t most = io_option_text(m->ctx->options, "along") != NULL ? BF_LENGTH(inputs)
                  : m->ctx->has_parity_chart                       ? 2
                                                                   : 1;
    BF_TRY(choose_axes(m, true, most, inputs, &count));
    for (size_t k = 0; k < count; k++) {
        BF_TRY((m->family.is_binary ? add_shares_along : add_residuals_along)(m, f, inputs[k]));
    }
    if (m->family.is_binary) {
        f->title = "Reliability";
        f->columns = 2;
        f->caption = format_text(m->ctx, "From %s.%s", scored_rows_text(m), reliability_text(m));
        return BF_OK;
    }
    f->title = m->ctx->has_parity_chart ? "Residuals" : "Predicted against observed, and residuals";
    f->columns = 3;
    f->caption = format_text(m->ctx,
                             "From %s. %s About 95%% should lie between the "
                             "dashed lines, with no pattern.%s",
                             scored_rows_text(m), residual_text(m),
                             m->scores.count > MOST_POINTS
                                 ? " Rows are counted in cells, and stronger cells hold more."
                                 : "");
    return BF_OK;
}

static bf_status add_coverage_chart(const model_view *m, figure *f) {
    static const chart_axis SHARES = {.is_percent = true};
    double *probabilities = NULL;
    double *found = NULL;
    chart *c = NULL;
    BF_TRY(evenly_spaced(m->ctx, (interval){0, 1}, PROBABILITIES, false, &probabilities));
    BF_TRY(BF_NEW(m->ctx->arena, found, 3 * (size_t)PROBABILITIES, m->ctx->error));
    double *lower = found + PROBABILITIES;
    double *upper = lower + PROBABILITIES;
    for (size_t i = 0; i < PROBABILITIES; i++) {
        double reach =
            2 * sqrt(probabilities[i] * (1 - probabilities[i]) / (double)m->scores.count);
        found[i] = i == 0 || i + 1 == PROBABILITIES ? probabilities[i]
                                                    : coverage_at(&m->scores, probabilities[i]);
        lower[i] = fmax(0, probabilities[i] - reach);
        upper[i] = fmin(1, probabilities[i] + reach);
    }
    BF_TRY(figure_add(f, NULL, m->ctx->arena, &c, m->ctx->error));
    c->x = (chart_axis){.label = "level of the interval", .range = {0, 1}, .is_percent = true};
    c->y = (chart_axis){.label = "rows within it", .range = {0, 1}, .is_percent = true};
    add_estimate(c,
                 (layer){.color = HUE_GREY,
                         .thickness = 1,
                         .count = PROBABILITIES,
                         .x = probabilities,
                         .y = probabilities},
                 lower, upper, "expected, with chance");
    chart_add(c, (layer){.kind = MARK_LINE,
                         .label = "found",
                         .color = HUE_BLUE,
                         .count = PROBABILITIES,
                         .x = probabilities,
                         .y = found});
    c->hover = (readout){.rule = NEAREST_X, .count = PROBABILITIES};
    chart_add_readout(c, "level", &SHARES, probabilities);
    chart_add_readout(c, "coverage", &SHARES, found);
    return BF_OK;
}

/* Makes a histogram of z. The outer bins also take what lies beyond them. */
static void count_residuals(const row_scores *scores, size_t bins, double *densities) {
    double width = 2 * Z_REACH / (double)bins;
    for (size_t k = 0; k < scores->count; k++) {
        if (!isnan(scores->z[k])) {
            double bin = fmax(0, fmin((double)bins - 1, floor((scores->z[k] + Z_REACH) / width)));
            densities[(size_t)bin] += 1 / (width * (double)scores->count);
        }
    }
}

static bf_status add_histogram(const model_view *m, figure *f) {
    size_t bins = m->scores.count < 200 ? BINS / 2 : BINS;
    double *edges = NULL;
    double *z = NULL;
    double *cells = NULL;
    chart *c = NULL;
    BF_TRY(evenly_spaced(m->ctx, (interval){-Z_REACH, Z_REACH}, bins + 1, false, &edges));
    BF_TRY(evenly_spaced(m->ctx, (interval){-Z_REACH, Z_REACH}, NORMAL_POINTS, false, &z));
    BF_TRY(BF_NEW(m->ctx->arena, cells, 8 * bins + NORMAL_POINTS, m->ctx->error));
    double *densities = cells, *centers = cells + bins, *x = cells + 2 * bins,
           *tops = cells + 4 * bins;
    double *zeros = cells + 6 * bins, *normal = cells + 8 * bins;
    count_residuals(&m->scores, bins, densities);
    for (size_t i = 0; i < 2 * bins; i++) {
        x[i] = edges[(i + 1) / 2];
        tops[i] = densities[i / 2];
        centers[i / 2] += x[i] / 2;
    }
    for (size_t i = 0; i < NORMAL_POINTS; i++) {
        normal[i] = exp(-z[i] * z[i] / 2) / sqrt(2 * M_PI);
    }
    BF_TRY(figure_add(f, NULL, m->ctx->arena, &c, m->ctx->error));
    c->x.label = residual_label(m);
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
                         .thickness = 1.2,
                         .count = NORMAL_POINTS,
                         .x = z,
                         .y = normal});
    c->hover = (readout){.rule = NEAREST_X, .count = bins};
    chart_add_readout(c, "z", NULL, centers);
    chart_add_readout(c, "density", NULL, densities);
    return BF_OK;
}

static bf_status draw_class_calibration(const model_view *m, figure *f) {
    BF_TRY(add_reliability_chart(m, f, NULL));
    f->caption = format_text(m->ctx,
                             "From %s.%s The less the two histograms overlap, the better the model "
                             "tells the classes apart.",
                             scored_rows_text(m), reliability_text(m));
    return add_prediction_histogram(m, f);
}

bf_status draw_calibration(model_view *m, figure *f) {
    f->title = "Calibration";
    f->columns = 2;
    BF_TRY(score_model(m));
    if (m->family.is_binary) {
        return draw_class_calibration(m, f);
    }
    BF_TRY(add_coverage_chart(m, f));
    BF_TRY(add_histogram(m, f));
    f->caption = format_text(
        m->ctx,
        "From %s. Where the curve lies below the diagonal, the intervals are too narrow, and "
        "above it too wide. The outermost bars include all residuals beyond them.%s",
        scored_rows_text(m),
        has_random_residuals(m)
            ? format_text(m->ctx, " Both charts are of quantile residuals. %s", residual_text(m))
            : "");
    return BF_OK;
}
