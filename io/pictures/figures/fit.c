/* The fit: data, mean and graded bands, or what stands in for those with several inputs. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    CROWDED_ROWS = 2000,
    ROWS_ENLARGED = 250,
    MOST_ROWS_FOLLOWED = 100
};

static const double INNER_PROBABILITIES[] = {0.8, 0.5};

/* Returns the category that gets a curve for each level. It is SIZE_MAX unless the inputs are one
 * number and one category of few levels. */
static size_t grouping_input(const model_view *m) {
    for (size_t d = 0; m->input_count == 2 && m->numeric_count == 1 && d < 2; d++) {
        const chart_axis *axis = &m->inputs[d].axis;
        if (axis->type == BF_COLUMN_CATEGORY && axis->level_count <= HUES) {
            return d;
        }
    }
    return SIZE_MAX;
}

fit_form form_of_fit(const model_view *m) {
    return m->input_count == 1 || grouping_input(m) != SIZE_MAX ? FIT_CURVE
           : m->input_count == 2 && m->numeric_count == 2       ? FIT_MAP
                                                                : FIT_PARITY;
}

size_t curve_input(const model_view *m) {
    return grouping_input(m) == 0 ? 1 : 0;
}

const char *fit_obstacle(const model_view *m) {
    return form_of_fit(m) == FIT_PARITY && !has_rows(m) && m->at_count == 0
               ? "with these inputs it sets predictions against rows, which a linear model gets "
                 "from --data"
               : NULL;
}

/* Adds the rows' own places to the points. With few rows the band pinches at each, which even steps
 * would miss. */
static bf_status add_row_positions(const model_view *m, size_t input, slice *points) {
    const row_set *rows = &m->training;
    const double *steps = points->columns[input];
    size_t count = points->count;
    double *x = NULL;
    if (!m->is_gp || rows->count > MOST_ROWS_FOLLOWED || m->inputs[input].grid != NULL ||
        m->numeric_count == 0) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(m->ctx->arena, x, count + rows->count, m->ctx->error));
    memcpy(x, steps, count * sizeof *x);
    for (size_t i = 0; i < rows->count; i++) {
        x[points->count] = rows->inputs[input][i];
        points->count += x[points->count] > steps[0] && x[points->count] < steps[count - 1];
    }
    sort_numbers(x, points->count);
    points->columns[input] = x;
    return BF_OK;
}

static void add_curve_readouts(const model_view *m, chart *c, const curve *k, const char *prefix) {
    static const char *const NAMES[] = {"mean", "lower", "upper", "latent_lower", "latent_upper"};
    for (size_t j = 0; j < (*prefix == '\0' ? CURVE_RESULTS : LATENT_LOWER); j++) {
        bool is_repeated =
            m->family.shows_function && *prefix == '\0' && (j == LOWER || j == UPPER);
        if (!is_repeated) {
            chart_add_readout(c, format_text(m->ctx, "%s%s", prefix, NAMES[j]), NULL, k->y[j]);
        }
    }
}

static bf_status add_bands(const model_view *m, chart *c, slice points, const curve *k,
                           bool is_plain) {
    bool has_levels = c->x.type == BF_COLUMN_CATEGORY;
    bool is_latent = m->family.shows_function;
    const char *names[] = {is_latent ? "latent_lower" : "lower",
                           is_latent ? "latent_upper" : "upper"};
    layer band = {.kind = has_levels ? MARK_RANGES : MARK_BAND,
                  .label =
                      format_text(m->ctx, "%s interval%s%s", percent(m->ctx, points.probability),
                                  is_latent ? " of the " : "", is_latent ? function_noun(m) : ""),
                  .color = HUE_BLUE,
                  .opacity = has_levels ? 0.6 : 0.17,
                  .count = k->count,
                  .x = k->x,
                  .y = k->y[LOWER],
                  .end = k->y[UPPER]};
    chart_add(c, band);
    for (size_t j = 0; !is_plain && j < BF_LENGTH(INNER_PROBABILITIES); j++) {
        double *ends[2];
        if (INNER_PROBABILITIES[j] < m->ctx->probability) {
            points.probability = INNER_PROBABILITIES[j];
            BF_TRY(slice_predict(&points, 2, names, ends));
            band.label = percent(m->ctx, points.probability);
            band.thickness = 5 + 4 * (double)j;
            band.y = ends[0];
            band.end = ends[1];
            chart_add(c, band);
        }
    }
    return BF_OK;
}

/* On a scale such as the log, a wide prediction has its mean far from its median. */
static bf_status add_median(chart *c, const slice *points, layer line) {
    double *medians = NULL;
    BF_TRY(slice_predict(points, 1, (const char *[]){"median"}, &medians));
    line.label = "median";
    line.pattern = 1;
    line.y = medians;
    chart_add(c, line);
    return BF_OK;
}

/* The line goes over crowded rows, and under sparse ones. */
static bf_status add_single_curve(const model_view *m, chart *c, const slice *points, size_t input,
                                  bool is_plain) {
    bool has_levels = c->x.type == BF_COLUMN_CATEGORY;
    bool is_crowded = m->training.count > 200;
    curve k;
    BF_TRY(curve_of(points, input, &k));
    layer mean = {.kind = has_levels ? MARK_POINTS : MARK_LINE,
                  .label = m->family.shows_function ? function_noun(m) : "mean",
                  .color = has_levels ? HUE_INK : HUE_BLUE,
                  .pattern = has_levels ? 3 : 0,
                  .thickness = has_levels      ? 8
                               : k.count > 600 ? 1.1
                                               : 0,
                  .count = k.count,
                  .x = k.x,
                  .y = k.y[MEAN]};
    BF_TRY(add_bands(m, c, *points, &k, is_plain));
    if (is_crowded) {
        BF_TRY(add_rows(m, c, input, 0, SIZE_MAX));
    }
    chart_add(c, mean);
    if (has_nonlinear_scale(m) && m->family.link == NULL && !has_levels) {
        BF_TRY(add_median(c, points, mean));
    }
    if (!is_crowded) {
        BF_TRY(add_rows(m, c, input, 0, SIZE_MAX));
    }
    add_curve_readouts(m, c, &k, "");
    return limit_y_to_rows(m, c, narrowest_band(&k));
}

static bf_status add_level_curves(const model_view *m, chart *c, slice *points, size_t input) {
    size_t by = grouping_input(m);
    const chart_axis *levels = &m->inputs[by].axis;
    curve k = {0};
    for (size_t level = 0; level < levels->level_count; level++) {
        points->held[by] = (double)level;
        BF_TRY(curve_of(points, input, &k));
        add_estimate(c,
                     (layer){.label = m->training.count == 0 ? levels->levels[level] : NULL,
                             .color = (hue)(HUE_BLUE + level),
                             .pattern = m->training.count == 0 ? level : 0,
                             .count = k.count,
                             .x = k.x,
                             .y = k.y[MEAN]},
                     k.y[LOWER], k.y[UPPER], NULL);
        add_curve_readouts(m, c, &k, format_text(m->ctx, "%s: ", levels->levels[level]));
    }
    for (size_t level = 0; level < levels->level_count; level++) {
        BF_TRY(add_rows(m, c, input, by, level));
    }
    return limit_y_to_rows(m, c, narrowest_band(&k));
}

static bf_status add_chart_at(const model_view *m, figure *f, const char *title, slice *points,
                              bool is_plain) {
    size_t input = curve_input(m);
    const input_view *view = &m->inputs[input];
    chart *c = NULL;
    BF_TRY(add_curve_chart(m, f, title, input, points->columns[input], points->count, &c));
    if (m->numeric_count > 0 && interval_width(view->observed) > 0 &&
        c->x.range.high > view->observed.high && c->x.range.low < view->observed.high &&
        view->grid == NULL) {
        chart_add(c, (layer){.kind = MARK_RULE,
                             .label = "last row",
                             .color = HUE_GREY,
                             .pattern = 5,
                             .is_guide = true,
                             .count = 1,
                             .x = &view->observed.high});
    }
    add_bounds(m, c);
    return grouping_input(m) == SIZE_MAX ? add_single_curve(m, c, points, input, is_plain)
                                         : add_level_curves(m, c, points, input);
}

bf_status add_fit_chart(const model_view *m, figure *f, const char *title, bool is_plain) {
    size_t input = curve_input(m);
    slice points;
    BF_TRY(slice_across(m, input, curve_point_count(m, input, m->inputs[input].span), &points));
    BF_TRY(add_row_positions(m, input, &points));
    return add_chart_at(m, f, title, &points, is_plain);
}

/* Adds a chart of the last rows of a long series, and a little beyond. */
static bf_status add_enlarged_end(const model_view *m, figure *f) {
    size_t input = curve_input(m);
    const input_view *view = &m->inputs[input];
    bool is_series = view->axis.type == BF_COLUMN_DATE || !isnan(shortest_period(m)) ||
                     solver_has_trait(m, "sequential");
    if (m->training.count < CROWDED_ROWS || m->numeric_count == 0 || view->grid != NULL ||
        !is_series) {
        return BF_OK;
    }
    double length = fmax(interval_width(view->observed) * ROWS_ENLARGED / (double)m->training.count,
                         3 * shortest_period(m));
    interval range = {view->observed.high - length,
                      fmin(view->span.high, view->observed.high + length / 4)};
    slice points;
    if (!(length > 1e-9 * fabs(range.high)) || length > interval_width(view->observed) / 3) {
        return BF_OK;
    }
    BF_TRY(slice_along(m, input, range, curve_point_count(m, input, range), &points));
    return add_chart_at(m, f, "The end, enlarged", &points, false);
}

static const char *bands_text(const model_view *m) {
    picture_context *ctx = m->ctx;
    size_t by = grouping_input(m);
    if (by == SIZE_MAX) {
        return m->family.shows_function
                   ? format_text(ctx, "The intervals are for the %s, and not for single rows.",
                                 function_noun(m))
                   : "The intervals are for a new observation, noise included.";
    }
    return format_text(
        ctx, "Each level of %s has its %s, and the %s interval of %s.", m->inputs[by].axis.label,
        m->family.shows_function ? function_noun(m) : "mean", percent(ctx, ctx->probability),
        m->family.shows_function ? "that" : "a new observation");
}

/* Says how the rows were put on the function's scale, where that is not plain. */
static const char *row_scale_text(const model_view *m) {
    const char *size = m->family.size_column;
    if (has_rows(m) && m->family.is_binary && bf_model_class(m->model, 0) != NULL) {
        return format_text(m->ctx, " Rows at 1 are %s, and rows at 0 are %s.", class_text(m, 1),
                           class_text(m, 0));
    }
    return has_rows(m) && size != NULL
               ? format_text(m->ctx,
                             " Each row is divided by its %s, and scatters more where that "
                             "is small.",
                             size)
               : "";
}

static const char *curve_caption(const model_view *m) {
    return format_text(
        m->ctx, "%s%s%s%s%s%s", bands_text(m), row_scale_text(m),
        bf_model_column(m->model, "noise_column") != NULL ? " They hold only the common noise."
                                                          : "",
        model_option_is(m, "estimate", "bayes") ? "" : " They omit the uncertainty of the weights.",
        m->training.count + m->new_rows.count > MOST_POINTS
            ? " Crowded rows are counted in cells, and stronger cells hold more."
            : "",
        has_rows(m) ? ""
                    : format_text(m->ctx, " A linear model keeps no rows; %s adds them.",
                                  data_source_text(m->ctx)));
}

static bf_status draw_curve_fit(const model_view *m, figure *f) {
    BF_TRY(add_fit_chart(m, f, NULL, false));
    f->caption = curve_caption(m);
    if (m->at_count > 0) {
        f->caption =
            format_text(m->ctx, "%s The sideways shapes are the %s.", f->caption, density_text(m));
        BF_TRY(add_sideways_densities(m, f->last, curve_input(m)));
    }
    return add_enlarged_end(m, f);
}

bf_status draw_fit(model_view *m, figure *f) {
    fit_form form = form_of_fit(m);
    f->columns = form == FIT_CURVE ? 1 : 2;
    if (form == FIT_CURVE) {
        BF_TRY(draw_curve_fit(m, f));
    } else if (form == FIT_MAP) {
        BF_TRY(draw_map(m, f));
    } else if (has_rows(m)) {
        BF_TRY(add_parity_chart(m, f, NULL));
        f->last->aspect = m->at_count == 0 ? 0.85 : 0;
        m->ctx->has_parity_chart = true;
        f->caption = format_text(m->ctx, "From %s.%s", scored_rows_text(m),
                                 m->family.is_binary ? reliability_text(m) : "");
    }
    f->title = "The fit";
    return form == FIT_CURVE ? BF_OK : add_density_charts(m, f);
}
