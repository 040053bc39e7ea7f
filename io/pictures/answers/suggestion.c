/* Suggested runs: where they lie among the earlier ones, and the function around the first. */
#include "io/pictures/answers/answers.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PAIRED_INPUTS = 4 /* of a first design, which then has six charts */
};

/* The three kinds of runs, as they are drawn. */
static const struct {
    const char *key;
    layer style;
} RUNS[] = {{"done", {.label = "done", .color = HUE_GREY}},
            {"pending", {.label = "failed or under way", .color = HUE_ORANGE, .pattern = 1}},
            {"runs", {.label = "suggested", .color = HUE_RED, .thickness = 9}}};

static const char *path_of_axis(picture_context *ctx, size_t index) {
    return format_text(ctx, "axes.%zu", index);
}

/* With one input, `second` is SIZE_MAX, and the runs are numbered up the side. */
static bf_status add_pair(picture_context *ctx, const bf_summary *summary, size_t first,
                          size_t second, figure *f) {
    chart *c = NULL;
    BF_TRY(figure_add(f, NULL, ctx->arena, &c, ctx->error));
    BF_TRY(axis_in(ctx, summary, path_of_axis(ctx, first), &c->x));
    BF_TRY(axis_in(ctx, summary, path_of_axis(ctx, second), &c->y));
    c->y.label = second == SIZE_MAX ? "run" : c->y.label;
    for (size_t k = 0; k < BF_LENGTH(RUNS); k++) {
        number_list x;
        number_list y;
        BF_TRY(numbers_in(ctx, summary, path_of_axis(ctx, first), RUNS[k].key, &x));
        BF_TRY(numbers_in(ctx, summary, path_of_axis(ctx, second == SIZE_MAX ? first : second),
                          RUNS[k].key, &y));
        for (size_t i = 0; second == SIZE_MAX && i < y.count; i++) {
            y.values[i] = (double)i + 1;
        }
        layer points = RUNS[k].style;
        points.kind = MARK_POINTS;
        points.count = x.count;
        points.x = x.values;
        points.y = y.values;
        if (x.count > 0) {
            chart_add(c, points);
        }
        c->hover = (readout){.rule = NEAREST_POINT, .count = x.count};
        chart_add_readout(c, c->x.label, &c->x, x.values);
        chart_add_readout(c, c->y.label, &c->y, y.values);
    }
    return BF_OK;
}

/* Draws a level to beat or to hit, if the summary has that field. */
static bf_status add_goal(picture_context *ctx, const bf_summary *summary, const char *field,
                          const char *label, chart *c) {
    double *value = NULL;
    BF_TRY(BF_NEW(ctx->arena, value, 1, ctx->error));
    *value = bf_summary_number(summary, field);
    if (isfinite(*value)) {
        chart_add(c,
                  (layer){.kind = MARK_RULE, .label = label, .pattern = 2, .count = 1, .y = value});
    }
    return BF_OK;
}

static bf_status add_slice(picture_context *ctx, const bf_summary *summary, size_t index,
                           figure *f) {
    enum {
        X,
        CENTER,
        LOW,
        HIGH,
        DONE,
        CHOSEN,
        LIST_COUNT
    };
    static const char *const KEYS[] = {"x", "mean", "lower", "upper", "done", "runs"};
    number_list lists[LIST_COUNT];
    chart *c = NULL;
    for (size_t k = 0; k < LIST_COUNT; k++) {
        BF_TRY(numbers_in(ctx, summary, path_of_axis(ctx, index), KEYS[k], &lists[k]));
    }
    BF_TRY(figure_add(f, NULL, ctx->arena, &c, ctx->error));
    BF_TRY(axis_in(ctx, summary, path_of_axis(ctx, index), &c->x));
    c->y.label = text_at(summary, "target", 0);
    layer mean = {.label = "function",
                  .color = HUE_BLUE,
                  .count = lists[X].count,
                  .x = lists[X].values,
                  .y = lists[CENTER].values};
    add_estimate(c, mean, lists[LOW].values, lists[HIGH].values,
                 format_text(ctx, "%s interval", percent(ctx, ctx->probability)));
    chart_add(c, (layer){.kind = MARK_RUG,
                         .color = HUE_GREY,
                         .is_guide = true,
                         .count = lists[DONE].count,
                         .x = lists[DONE].values});
    chart_add(c, (layer){.kind = MARK_RULE,
                         .label = "first suggestion",
                         .color = HUE_RED,
                         .count = 1,
                         .x = lists[CHOSEN].values});
    BF_TRY(add_goal(ctx, summary, "best", "best so far", c));
    BF_TRY(add_goal(ctx, summary, "aim", "aim", c));
    c->hover = (readout){.rule = NEAREST_X, .count = mean.count};
    for (size_t k = X; k <= HIGH; k++) {
        chart_add_readout(c, k == X ? c->x.label : KEYS[k], k == X ? &c->x : NULL, lists[k].values);
    }
    return BF_OK;
}

static const char *shown_inputs_text(picture_context *ctx, const bf_summary *summary,
                                     size_t shown) {
    double varying = bf_summary_number(summary, "varying_inputs");
    return (double)shown < varying
               ? format_text(ctx, " These are the first %zu of %.0f inputs.", shown, varying)
               : "";
}

static bf_status draw_design(picture_context *ctx, const bf_summary *summary, figure *f) {
    size_t count = bf_min(bf_summary_length(summary, "axes"), MOST_PAIRED_INPUTS);
    f->title = format_text(ctx, "A first design of %.0f runs", bf_summary_number(summary, "runs"));
    f->caption = format_text(ctx, "The runs are spread along each input, and over each pair.%s",
                             shown_inputs_text(ctx, summary, count));
    for (size_t second = 1; second < count; second++) {
        for (size_t first = 0; first < second; first++) {
            BF_TRY(add_pair(ctx, summary, first, second, f));
        }
    }
    return count == 1 ? add_pair(ctx, summary, 0, SIZE_MAX, f) : BF_OK;
}

/* Every slice has the same scale, so that their steepness compares. */
bf_status draw_suggestion(picture_context *ctx, const bf_summary *summary, figure *f) {
    const char *goal = text_at(summary, "goal", 0);
    const char *target = text_at(summary, "target", 0);
    size_t count = bf_summary_length(summary, "axes");
    interval heights = interval_empty();
    if (strcmp(goal, "design") == 0) {
        return draw_design(ctx, summary, f);
    }
    f->title = strcmp(goal, "aim") == 0 ? format_text(ctx, "Next runs to bring %s to %.6g", target,
                                                      bf_summary_number(summary, "aim"))
                                        : format_text(ctx, "Next runs to %s %s", goal, target);
    f->caption =
        format_text(ctx,
                    "The function along each input%s. Ticks mark the runs that are done. A "
                    "run is suggested where the function %s.%s",
                    count > 1 ? ", with the others at the first suggestion" : "",
                    strcmp(goal, "explore") == 0 ? "is least sure" : "could well be better",
                    shown_inputs_text(ctx, summary, count));
    for (size_t k = 0; k < count; k++) {
        BF_TRY(add_slice(ctx, summary, k, f));
        interval own = chart_height(f->last);
        heights = interval_with(heights, 2, (double[]){own.low, own.high});
    }
    for (chart *c = f->first; c != NULL; c = c->next) {
        c->y.range = heights;
    }
    return count > 1 ? add_pair(ctx, summary, 0, 1, f) : BF_OK;
}
