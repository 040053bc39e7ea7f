/* A backtest's errors and coverage, by the step ahead. */
#include "io/pictures/answers/answers.h"

/* Of the steps, up to which each gets a point as well as the line. */
enum {
    MOST_MARKED_STEPS = 36
};

typedef struct {
    picture_context *ctx;
    const bf_summary *summary;
    size_t count;
    double *steps;
} by_step;

/* Adds a line of the figure at that path, such as "naive.rmse". */
static bf_status add_line(const by_step *b, const char *path, layer style, chart *c) {
    double *values = NULL;
    BF_TRY(BF_NEW(b->ctx->arena, values, b->count, b->ctx->error));
    for (size_t k = 0; k < b->count; k++) {
        values[k] = bf_summary_number(b->summary, format_text(b->ctx, "steps.%zu.%s", k, path));
    }
    style.kind = MARK_LINE;
    style.count = b->count;
    style.x = b->steps;
    style.y = values;
    chart_add(c, style);
    if (b->count <= MOST_MARKED_STEPS) {
        chart_add(c, (layer){.kind = MARK_POINTS,
                             .color = style.color,
                             .count = b->count,
                             .x = b->steps,
                             .y = values});
    }
    chart_add_readout(c, style.label, c->y.is_percent ? &c->y : NULL, values);
    return BF_OK;
}

static bf_status add_chart(const by_step *b, const char *title, const char *field, chart_axis y,
                           figure *f) {
    chart *c = NULL;
    BF_TRY(figure_add(f, title, b->ctx->arena, &c, b->ctx->error));
    c->x = (chart_axis){.label = "steps ahead", .range = {0, (double)b->count + 1}};
    c->y = y;
    c->hover = (readout){.rule = NEAREST_X, .count = b->count};
    chart_add_readout(c, "step", NULL, b->steps);
    BF_TRY(add_line(b, field, (layer){.label = "this model", .color = HUE_BLUE}, c));
    return add_line(b, format_text(b->ctx, "naive.%s", field),
                    (layer){.label = "naive", .color = HUE_GREY, .pattern = 1}, c);
}

bf_status draw_backtest(picture_context *ctx, const bf_summary *summary, figure *f) {
    static const double ZERO = 0;
    by_step b = {ctx, summary, bf_summary_length(summary, "steps"), NULL};
    bool has_several = bf_summary_number(summary, "series") > 1; /* whose units may differ */
    const char *target = text_at(summary, "target", 0);
    BF_TRY(BF_NEW(ctx->arena, b.steps, b.count + 1, ctx->error));
    for (size_t k = 0; k < b.count; k++) {
        b.steps[k] = (double)(k + 1);
    }
    double *level = &b.steps[b.count];
    *level = bf_summary_number(summary, "level");
    f->title = format_text(ctx, "Backtest of %s", target);
    f->caption =
        format_text(ctx,
                    "Each step has up to %.0f forecasts, so its figures are rough where those are "
                    "few. The naive forecast repeats the last season, or the last value.",
                    bf_summary_number(summary, "steps.0.rows"));
    BF_TRY(add_chart(
        &b, "Errors", has_several ? "mase" : "rmse",
        (chart_axis){.label = has_several ? "MASE" : format_text(ctx, "RMSE of %s", target),
                     .range = interval_empty()},
        f));
    chart_add(f->last, (layer){.kind = MARK_RULE, .color = HUE_GREY, .count = 1, .y = &ZERO});
    BF_TRY(
        add_chart(&b, "Coverage", "coverage",
                  (chart_axis){.label = format_text(ctx, "within the %g%% interval", 100 * *level),
                               .range = {0, 1.04},
                               .is_percent = true},
                  f));
    chart_add(f->last, (layer){.kind = MARK_RULE,
                               .label = "promised",
                               .color = HUE_RED,
                               .pattern = 2,
                               .count = 1,
                               .y = level});
    return BF_OK;
}
