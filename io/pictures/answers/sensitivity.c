/* Each input's share of the variance, and the distribution of the output. */
#include "io/pictures/answers/answers.h"

#include <stdlib.h>

enum {
    MOST_INPUTS = 15
};

typedef struct {
    size_t index; /* in the summary */
    double total;
} ranked_input;

static int compare_totals(const void *a, const void *b) {
    const ranked_input *first = a;
    const ranked_input *second = b;
    return first->total != second->total ? (first->total > second->total ? 1 : -1)
                                         : (first->index < second->index ? 1 : -1);
}

/* Adds one kind of index, `shift` above the middle of each input's row. */
static bf_status add_indices(picture_context *ctx, const bf_summary *summary,
                             const ranked_input *inputs, const char *field, double shift,
                             layer style, chart *c) {
    static const char *const ENDINGS[] = {"", "_lower", "_upper"};
    size_t count = style.count = c->y.level_count;
    double *places = NULL;
    BF_TRY(BF_NEW(ctx->arena, places, 4 * count, ctx->error));
    double *values[3] = {places + count, places + 2 * count, places + 3 * count};
    for (size_t i = 0; i < count; i++) {
        places[i] = (double)i + shift;
        for (size_t k = 0; k < BF_LENGTH(ENDINGS); k++) {
            values[k][i] = bf_summary_number(
                summary, format_text(ctx, "inputs.%zu.%s%s", inputs[i].index, field, ENDINGS[k]));
        }
    }
    chart_add(c, (layer){.kind = MARK_SPANS,
                         .color = style.color,
                         .count = count,
                         .x = values[1],
                         .y = places,
                         .end = values[2]});
    style.kind = MARK_POINTS;
    style.thickness = 8;
    style.x = values[0];
    style.y = places;
    chart_add(c, style);
    if (c->hover.item_count == 0) {
        c->hover = (readout){.rule = NEAREST_Y, .count = count};
        chart_add_readout(c, "", NULL, values[0]);
        chart_add_readout(c, "input", &c->y, places);
    }
    chart_add_readout(c, style.label, &c->x, values[0]);
    return BF_OK;
}

/* The rows run from the bottom up, so the largest share comes last. */
static bf_status add_shares(picture_context *ctx, const bf_summary *summary, figure *f) {
    size_t total = bf_summary_length(summary, "inputs");
    size_t count = bf_min(total, MOST_INPUTS);
    ranked_input *inputs = NULL;
    const char **names = NULL;
    chart *c = NULL;
    BF_TRY(BF_NEW(ctx->arena, inputs, total, ctx->error));
    BF_TRY(BF_NEW(ctx->arena, names, 2 * count, ctx->error));
    for (size_t j = 0; j < total; j++) {
        inputs[j] = (ranked_input){j, number_at(summary, "inputs.%zu.total", j)};
    }
    qsort(inputs, total, sizeof *inputs, compare_totals);
    inputs += total - count;
    for (size_t i = 0; i < count; i++) {
        names[i] = text_at(summary, "inputs.%zu.name", inputs[i].index);
        names[count + i] =
            format_text(ctx, "%.0f%% alone, %.0f%% in all",
                        100 * number_at(summary, "inputs.%zu.first_order", inputs[i].index),
                        100 * inputs[i].total);
    }
    BF_TRY(figure_add(f, "Shares of the variance", ctx->arena, &c, ctx->error));
    c->x = (chart_axis){.range = {0, 1}, .is_percent = true};
    c->y = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = names, .level_count = count};
    c->row_notes = names + count;
    BF_TRY(add_indices(ctx, summary, inputs, "first_order", -0.1,
                       (layer){.label = "alone (first order)", .color = HUE_BLUE}, c));
    return add_indices(
        ctx, summary, inputs, "total", -0.32,
        (layer){.label = "with interactions (total)", .color = HUE_RED, .pattern = 1}, c);
}

static bf_status add_histogram(picture_context *ctx, const bf_summary *summary, figure *f) {
    number_list ends;
    number_list shares;
    double *x = NULL;
    chart *c = NULL;
    BF_TRY(numbers_in(ctx, summary, "histogram", "ends", &ends));
    BF_TRY(numbers_in(ctx, summary, "histogram", "shares", &shares));
    size_t corners = 2 * shares.count + 2;
    BF_TRY(BF_NEW(ctx->arena, x, 2 * corners + 2, ctx->error));
    double *y = x + corners;
    double *limits = y + corners;
    for (size_t k = 0; k < corners; k++) {
        size_t edge = k / 2;
        x[k] = ends.values[0] +
               (ends.values[1] - ends.values[0]) * (double)edge / (double)shares.count;
        y[k] = k > 0 && k + 1 < corners ? shares.values[(k - 1) / 2] : 0;
    }
    BF_TRY(figure_add(f, "Spread of the output", ctx->arena, &c, ctx->error));
    c->x.label = text_at(summary, "target", 0);
    c->y =
        (chart_axis){.label = "share in each bar", .range = interval_empty(), .is_percent = true};
    chart_add(c, (layer){.kind = MARK_SHAPE,
                         .color = HUE_GREY,
                         .opacity = 0.5,
                         .count = corners,
                         .x = x,
                         .y = y});
    for (size_t k = 0; k < 2; k++) {
        const char *label = format_text(ctx, "central %s", percent(ctx, ctx->probability));
        limits[k] = bf_summary_number(summary, k == 0 ? "output.lower" : "output.upper");
        chart_add(c, (layer){.kind = MARK_RULE,
                             .label = k == 0 ? label : NULL,
                             .pattern = 2,
                             .count = 1,
                             .x = &limits[k]});
    }
    return BF_OK;
}

bf_status draw_sensitivity(picture_context *ctx, const bf_summary *summary, figure *f) {
    size_t total = bf_summary_length(summary, "inputs");
    f->title = format_text(ctx, "What moves %s", text_at(summary, "target", 0));
    f->caption = format_text(
        ctx, "Sobol indices with their %s intervals, for inputs that vary independently.%s",
        percent(ctx, ctx->probability),
        total > MOST_INPUTS
            ? format_text(ctx, " These are the largest %d of %zu.", MOST_INPUTS, total)
            : "");
    BF_TRY(add_shares(ctx, summary, f));
    return add_histogram(ctx, summary, f);
}
