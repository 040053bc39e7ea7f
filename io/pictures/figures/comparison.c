/* Several models: on one chart, side by side, and by their probabilities. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_SIDE_BY_SIDE = 4
};

static double probability_of(const picture_context *ctx, size_t index) {
    return ctx->comparison != NULL ? number_at(ctx->comparison, "models.%zu.probability", index)
                                   : NAN;
}

/* Far behind, probabilities are all 0, and the evidence still orders the models. */
static bool is_ahead(const picture_context *ctx, size_t a, size_t b) {
    static const char EVIDENCE[] = "models.%zu.log_evidence_integrated";
    return probability_of(ctx, a) > probability_of(ctx, b) ||
           (probability_of(ctx, a) == probability_of(ctx, b) &&
            number_at(ctx->comparison, EVIDENCE, a) > number_at(ctx->comparison, EVIDENCE, b));
}

bf_status rank_models(picture_context *ctx, size_t **order) {
    BF_TRY(BF_NEW(ctx->arena, *order, ctx->count, ctx->error));
    for (size_t i = 0; i < ctx->count; i++) {
        size_t place = i;
        for (; place > 0 && is_ahead(ctx, i, (*order)[place - 1]); place--) {
            (*order)[place] = (*order)[place - 1];
        }
        (*order)[place] = i;
    }
    return BF_OK;
}

const char *overlay_obstacle(const picture_context *ctx) {
    const model_view *first = ctx->models;
    for (const model_view *m = first; m < first + ctx->count; m++) {
        if (m->input_count != 1 || m->numeric_count != 1 || strcmp(m->target, first->target) != 0 ||
            strcmp(m->inputs->axis.label, first->inputs->axis.label) != 0 ||
            m->inputs->axis.type != first->inputs->axis.type) {
            return "the models do not share one input and a target";
        }
    }
    return ctx->count > HUES ? "there are too many models for one chart" : NULL;
}

static const model_view *with_most_rows(const picture_context *ctx) {
    const model_view *found = ctx->models;
    for (const model_view *m = found; m < ctx->models + ctx->count; m++) {
        found = m->training.count > found->training.count ? m : found;
    }
    return found;
}

static bf_status shared_points(const picture_context *ctx, slice *points) {
    interval span = interval_empty();
    size_t count = 0;
    for (const model_view *m = ctx->models; m < ctx->models + ctx->count; m++) {
        span = interval_with(span, 2, (double[]){m->inputs->span.low, m->inputs->span.high});
        count = bf_max(count, curve_point_count(m, 0, m->inputs->span));
    }
    return ctx->models->inputs->grid != NULL
               ? slice_across(ctx->models, 0, count, points)
               : slice_along(with_most_rows(ctx), 0, span, count, points);
}

/* A point estimate gets no band, since it would show only the noise. */
bf_status draw_overlay(picture_context *ctx, figure *f) {
    const model_view *fullest = with_most_rows(ctx);
    curve curves[HUES] = {0};
    bool is_any_bounded = false;
    slice points;
    chart *c = NULL;
    BF_TRY(shared_points(ctx, &points));
    BF_TRY(add_curve_chart(fullest, f, NULL, 0, points.columns[0], points.count, &c));
    for (size_t i = 0; i < ctx->count; i++) {
        curve *k = &curves[i];
        points.of = &ctx->models[i];
        is_any_bounded |= has_bound(points.of);
        BF_TRY(function_curve_of(&points, 0, k));
        if (model_option_is(points.of, "estimate", "bayes")) {
            chart_add(c, (layer){.kind = MARK_BAND,
                                 .color = (hue)(HUE_BLUE + i),
                                 .opacity = 0.16,
                                 .count = k->count,
                                 .x = k->x,
                                 .y = k->y[LATENT_LOWER],
                                 .end = k->y[LATENT_UPPER]});
        }
    }
    for (size_t i = 0; i < ctx->count; i++) {
        chart_add(c, (layer){.kind = MARK_LINE,
                             .label = ctx->models[i].name,
                             .color = (hue)(HUE_BLUE + i),
                             .thickness = points.count > 600 ? 1.2 : 2,
                             .pattern = i,
                             .count = points.count,
                             .x = curves[i].x,
                             .y = curves[i].y[MEAN]});
        chart_add_readout(c, ctx->models[i].name, NULL, curves[i].y[MEAN]);
    }
    BF_TRY(add_rows(fullest, c, 0, 0, SIZE_MAX));
    add_bounds(fullest, c);
    BF_TRY(limit_y_to_rows(fullest, c, narrowest_band(curves)));
    f->title = "The fits together";
    f->caption = format_text(ctx,
                             "Each model's mean%s. A Bayesian one also has the %s interval of its "
                             "function, noise excluded.",
                             is_any_bounded ? ", or with a floor or a ceiling its median" : "",
                             percent(ctx, ctx->probability));
    return ctx->models->at_count > 0 ? add_sideways_densities(ctx->models, c, 0) : BF_OK;
}

const char *probability_text(picture_context *ctx, size_t index) {
    double probability = probability_of(ctx, index);
    return probability < 1e-4 ? "under 0.01%"
           : probability > 0.9999
               ? "over 99.99%"
               : format_text(ctx, "%s%%",
                             rounded(ctx, 100 * probability,
                                     fmin(1, 10 * fmin(probability, 1 - probability))));
}

bf_status draw_probabilities(picture_context *ctx, figure *f) {
    size_t count = ctx->count;
    size_t *order = NULL;
    const char **names = NULL;
    double *values = NULL;
    chart *c = NULL;
    BF_TRY(rank_models(ctx, &order));
    BF_TRY(BF_NEW(ctx->arena, names, 2 * count, ctx->error));
    BF_TRY(BF_NEW(ctx->arena, values, 4 * count, ctx->error));
    for (size_t row = 0; row < count; row++) {
        size_t i = order[count - 1 - row];
        names[row] = ctx->models[i].name;
        names[count + row] = probability_text(ctx, i);
        values[row] = probability_of(ctx, i);
        values[count + row] = (double)row - 0.22;
        values[2 * count + row] =
            number_at(ctx->comparison, "models.%zu.log_evidence_integrated", i);
    }
    BF_TRY(figure_add(f, NULL, ctx->arena, &c, ctx->error));
    c->x = (chart_axis){.label = "posterior probability", .range = {0, 1}, .is_percent = true};
    c->y = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = names, .level_count = count};
    c->row_notes = names + count;
    chart_add(c, (layer){.kind = MARK_SPANS,
                         .color = HUE_BLUE,
                         .thickness = 12,
                         .count = count,
                         .x = values + 3 * count,
                         .y = values + count,
                         .end = values});
    c->hover = (readout){.rule = NEAREST_Y, .count = count};
    chart_add_readout(c, "probability", &c->x, values);
    chart_add_readout(c, "model", &c->y, values + count);
    chart_add_readout(c, "log evidence", NULL, values + 2 * count);
    f->title = "Which model the rows favour";
    f->caption = "The probabilities assume that one of these models is right.";
    return BF_OK;
}

static bf_status add_compared_model(model_view *m, figure *f, bool has_draws) {
    picture_context *ctx = m->ctx;
    const char *title = ctx->comparison != NULL
                            ? format_text(ctx, "%s: fit, probability %s", m->name,
                                          probability_text(ctx, (size_t)(m - ctx->models)))
                            : format_text(ctx, "%s: fit", m->name);
    if (has_draws) {
        BF_TRY(add_draws_chart(m, f, format_text(ctx, "%s: prior draws", m->name), true));
    }
    if (form_of_fit(m) == FIT_CURVE) {
        return add_fit_chart(m, f, title, true);
    }
    return has_rows(m) ? add_parity_chart(m, f, title) : BF_OK;
}

bf_status draw_side_by_side(picture_context *ctx, figure *f) {
    size_t count = bf_min(ctx->count, MOST_SIDE_BY_SIDE);
    size_t *order = NULL;
    bool has_draws = true;
    const char *note = "";
    BF_TRY(rank_models(ctx, &order));
    for (size_t k = 0; k < count; k++) {
        const model_view *m = &ctx->models[order[k]];
        has_draws &= prior_obstacle(m) == NULL && m->numeric_count > 0;
    }
    for (size_t k = 0; k < count; k++) {
        BF_TRY(add_compared_model(&ctx->models[order[k]], f, has_draws));
        note = has_draws && *note == '\0' ? prior_draws_note(&ctx->models[order[k]]) : note;
    }
    f->title = "The models side by side";
    f->columns = 2;
    f->caption = format_text(
        ctx, "%s%s%s",
        has_draws ? "A model is probable if functions like the data are common under its prior."
                  : "Each model's fit.",
        note,
        count < ctx->count ? format_text(ctx, " These are the first %zu of %zu.", count, ctx->count)
                           : "");
    return BF_OK;
}

bf_status draw_comparison(picture_context *ctx, figure *f) {
    BF_TRY(draw_side_by_side(ctx, f));
    const char *caption = f->caption;
    BF_TRY(draw_probabilities(ctx, f));
    f->caption = format_text(ctx, "%s %s", caption, f->caption);
    return BF_OK;
}
