/* A calibration curve in its band, with each reading's interval drawn across it. */
#include "io/pictures/answers/answers.h"

#include <math.h>

enum {
    X,
    CENTER,
    LOW,
    HIGH,
    LIST_COUNT
};

/* An end that is unbounded, or far off, is drawn at the end of the curve. */
static bf_status add_readings(picture_context *ctx, const bf_summary *summary, interval drawn,
                              chart *c) {
    size_t count = bf_summary_length(summary, "readings");
    double *observed = NULL;
    BF_TRY(BF_NEW(ctx->arena, observed, 4 * count, ctx->error));
    double *estimates = observed + count;
    double *lower = estimates + count;
    double *upper = lower + count;
    for (size_t i = 0; i < count; i++) {
        double estimate = number_at(summary, "readings.%zu.estimate", i);
        double low = number_at(summary, "readings.%zu.lower", i);
        double high = number_at(summary, "readings.%zu.upper", i);
        bool is_off =
            (isnan(estimate) && isnan(low) && isnan(high)) || low > drawn.high || high < drawn.low;
        observed[i] = number_at(summary, "readings.%zu.observed", i);
        estimates[i] = estimate >= drawn.low && estimate <= drawn.high ? estimate : NAN;
        lower[i] = is_off ? NAN : fmax(low, drawn.low);
        upper[i] = is_off ? NAN : fmin(high, drawn.high);
        chart_add(c, (layer){.kind = MARK_RULE,
                             .label = i == 0 ? "reading" : NULL,
                             .color = HUE_GREY,
                             .pattern = 2,
                             .count = 1,
                             .y = &observed[i]});
    }
    chart_add(c, (layer){.kind = MARK_SPANS,
                         .label = format_text(ctx, "%s interval of %s",
                                              percent(ctx, ctx->probability), c->x.label),
                         .color = HUE_RED,
                         .thickness = 3,
                         .count = count,
                         .x = lower,
                         .y = observed,
                         .end = upper});
    chart_add(c, (layer){.kind = MARK_POINTS,
                         .label = "estimate",
                         .color = HUE_RED,
                         .thickness = 9,
                         .count = count,
                         .x = estimates,
                         .y = observed});
    return BF_OK;
}

/* A log axis has no place for a blank. Returns a sentence if some rows are left out. */
static const char *keep_positive(number_list *lists, number_list *rows) {
    const char *note = "";
    while (lists[X].count > 2 && lists[X].values[0] <= 0) {
        for (size_t k = 0; k < LIST_COUNT; k++) {
            lists[k] = (number_list){lists[k].count - 1, lists[k].values + 1};
        }
    }
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->values[i] < lists[X].values[0]) {
            rows->values[i] = NAN;
            note = " Rows near 0 lie off the log axis.";
        }
    }
    return note;
}

static const char *band_text(picture_context *ctx, const bf_summary *summary) {
    double replicates = bf_summary_number(summary, "replicates");
    return bf_summary_number(summary, "latent") == 1 ? "the function"
           : replicates > 1 ? format_text(ctx, "a mean of %.0f readings", replicates)
                            : "a reading";
}

bf_status draw_inversion(picture_context *ctx, const bf_summary *summary, figure *f) {
    static const char *const KEYS[] = {"x", "center", "lower", "upper"};
    number_list lists[LIST_COUNT];
    number_list rows[2];
    chart *c = NULL;
    for (size_t k = 0; k < LIST_COUNT; k++) {
        BF_TRY(numbers_in(ctx, summary, "curve", KEYS[k], &lists[k]));
    }
    BF_TRY(numbers_in(ctx, summary, "rows", "x", &rows[0]));
    BF_TRY(numbers_in(ctx, summary, "rows", "y", &rows[1]));
    BF_TRY(figure_add(f, NULL, ctx->arena, &c, ctx->error));
    BF_TRY(axis_in(ctx, summary, "curve", &c->x));
    const char *note = c->x.has_log_spacing ? keep_positive(lists, &rows[0]) : "";
    c->x.range = interval_with(interval_empty(), lists[X].count, lists[X].values);
    c->y.label = text_at(summary, "target", 0);
    layer center = {.label = "curve",
                    .color = HUE_BLUE,
                    .count = lists[X].count,
                    .x = lists[X].values,
                    .y = lists[CENTER].values};
    add_estimate(
        c, center, lists[LOW].values, lists[HIGH].values,
        format_text(ctx, "%s band of %s", percent(ctx, ctx->probability), band_text(ctx, summary)));
    if (rows[0].count > 0) {
        chart_add(c, (layer){.kind = MARK_POINTS,
                             .label = "rows",
                             .count = rows[0].count,
                             .x = rows[0].values,
                             .y = rows[1].values});
    }
    c->hover = (readout){.rule = NEAREST_X, .count = center.count};
    for (size_t k = 0; k < LIST_COUNT; k++) {
        chart_add_readout(c, k == X ? c->x.label : KEYS[k], k == X ? &c->x : NULL, lists[k].values);
    }
    f->title = format_text(ctx, "Finding %s from %s", c->x.label, c->y.label);
    f->caption =
        format_text(ctx,
                    "Each interval spans the inputs at which the band holds that reading. One that "
                    "runs to the end of the curve may go on beyond it.%s",
                    note);
    return add_readings(ctx, summary, c->x.range, c);
}
