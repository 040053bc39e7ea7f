/* Functions drawn from the prior and from the posterior. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_DRAWS = 20,
    DRAW_POINTS = 301,
    MOST_CYCLES = 12
};

const char *prior_obstacle(const model_view *m) {
    return model_option_is(m, "estimate", "mle") || model_option_is(m, "prior", "flat")
               ? "it has no proper prior"
               : NULL;
}

const char *draws_obstacle(const model_view *m) {
    return m->numeric_count == 0 ? "it needs an input that is a number or a date"
           : model_option_is(m, "estimate", "mle")
               ? "--estimate mle gives one set of weights, and no prior"
           : isnan(number_at(m->summary, "coefficients.%zu.lower", 0)) && !m->is_gp
               ? "it has too few rows for a posterior"
               : NULL;
}

/* Makes points over the input's span, or if that has many cycles, over the last few and the next.
 */
static bf_status points_to_draw_at(const model_view *m, size_t input, slice *points) {
    const input_view *view = &m->inputs[input];
    double length =
        m->numeric_count == 1 && view->grid == NULL ? MOST_CYCLES * shortest_period(m) : NAN;
    if (interval_width(view->span) > length && length > 1e-9 * fabs(view->observed.high)) {
        double high = fmin(view->span.high, view->observed.high + length / 2);
        return slice_along(m, input, (interval){high - length, high}, DRAW_POINTS, points);
    }
    return slice_across(m, input, DRAW_POINTS, points);
}

/* Returns whether the intercept has its default prior, which is so wide that it would flatten every
 * draw to a horizontal line. */
static bool has_vague_intercept(const model_view *m) {
    return !model_option_is(m, "no_intercept", "true") &&
           bf_model_option(m->model, "prior_sd") == NULL &&
           bf_model_option(m->model, "intercept_sd") == NULL &&
           (bf_model_option(m->model, "prior") == NULL || model_option_is(m, "prior", "ard"));
}

const char *prior_draws_note(const model_view *m) {
    return has_vague_intercept(m)
               ? " Since the prior leaves the level open, its draws are shifted to a common one."
               : "";
}

/* Shifts a draw along the model's scale, so that its average is that of the band's middle. */
static void shift_into_band(const model_view *m, const curve *k, double *y) {
    double shift = 0;
    for (size_t i = 0; i < k->count; i++) {
        double lower = bf_model_to_scale(m->model, k->y[LATENT_LOWER][i]);
        double upper = bf_model_to_scale(m->model, k->y[LATENT_UPPER][i]);
        shift += ((lower + upper) / 2 - bf_model_to_scale(m->model, y[i])) / (double)k->count;
    }
    for (size_t i = 0; isfinite(shift) && i < k->count; i++) {
        y[i] = shifted_on_scale(m, y[i], shift);
    }
}

static bf_status add_draws(const slice *points, chart *c, const curve *band, size_t draws) {
    picture_context *ctx = points->of->ctx;
    double *values = NULL;
    BF_TRY(slice_draw(points, draws, &values));
    for (size_t k = 0; k < draws; k++) {
        double *y = NULL;
        BF_TRY(BF_NEW(ctx->arena, y, points->count, ctx->error));
        for (size_t i = 0; i < points->count; i++) {
            y[i] = values[i * draws + k];
        }
        if (points->from_prior && has_vague_intercept(points->of)) {
            shift_into_band(points->of, band, y);
        }
        chart_add(c, (layer){.kind = MARK_LINE,
                             .color = (hue)(HUE_BLUE + k % HUES),
                             .thickness = 1.2,
                             .count = points->count,
                             .x = band->x,
                             .y = y});
        chart_add_readout(c, format_text(ctx, "draw_%zu", k + 1), NULL, y);
    }
    return BF_OK;
}

bf_status add_draws_chart(const model_view *m, figure *f, const char *title, bool from_prior) {
    size_t draws = io_option_count(m->ctx->options, "draws");
    size_t input = 0;
    slice points;
    curve k;
    chart *c = NULL;
    if (draws > MOST_DRAWS) {
        return BF_FAIL(m->ctx->error, BF_ERROR_USAGE, "a picture has room for %d --draws",
                       MOST_DRAWS);
    }
    BF_TRY(choose_axes(m, false, 1, &input, &(size_t){0}));
    BF_TRY(points_to_draw_at(m, input, &points));
    points.from_prior = from_prior;
    BF_TRY(curve_of(&points, input, &k));
    BF_TRY(add_curve_chart(m, f, title, input, k.x, k.count, &c));
    if (!from_prior || !has_vague_intercept(m)) {
        chart_add(c, (layer){.kind = MARK_BAND,
                             .color = HUE_GREY,
                             .opacity = 0.2,
                             .count = k.count,
                             .x = k.x,
                             .y = k.y[LATENT_LOWER],
                             .end = k.y[LATENT_UPPER]});
    }
    BF_TRY(add_draws(&points, c, &k, draws));
    if (!from_prior) {
        add_bounds(m, c);
    }
    if (!from_prior && m->input_count == 1) {
        BF_TRY(add_rows(m, c, input, 0, SIZE_MAX));
        BF_TRY(limit_y_to_rows(m, c, narrowest_band(&k)));
    }
    /* A prior may span any number of decades. */
    c->y.has_log_spacing |= from_prior && suits_log_axis(m, (interval){1, 1000});
    return BF_OK;
}

bf_status draw_draws(model_view *m, figure *f) {
    size_t input = 0;
    if (prior_obstacle(m) == NULL) {
        BF_TRY(add_draws_chart(m, f, "Prior", true));
    }
    BF_TRY(add_draws_chart(m, f, "Posterior", false));
    BF_TRY(choose_axes(m, false, 1, &input, &(size_t){0}));
    f->title = "Functions that the model finds plausible";
    f->columns = 2;
    f->caption = format_text(
        m->ctx, "Each line is one draw, without noise, and a band is their %s interval.%s%s%s%s",
        percent(m->ctx, m->ctx->probability),
        has_bound(m)
            ? format_text(m->ctx, " Unlike the rows, the function can pass the %s.", bounds_text(m))
            : "",
        prior_obstacle(m) == NULL
            ? format_text(m->ctx, " The prior has the fitted hyperparameters, and its own scale.%s",
                          prior_draws_note(m))
            : "",
        model_option_is(m, "estimate", "map")
            ? " Under MAP all draws from the posterior are its mode."
            : "",
        held_text(m, input, SIZE_MAX));
    return BF_OK;
}
