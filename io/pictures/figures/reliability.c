/* The checks of a target that is yes or no. One row's residual says nothing there, so the rows are
 * pooled, and each pool's share of events is set against its mean prediction. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    FEWEST_POOLS = 4,
    MOST_POOLS = 10,
    ROWS_PER_POOL = 20, /* on average, for a share to say something */
    FEWEST_ROWS_IN_A_POOL = 8,
    HISTOGRAM_BINS = 20
};

/* The axis of probabilities goes this many times as far from 0, or from 1, as any prediction. */
static const double PROBABILITY_REACH = 1.25;

/* Each array has a value for every pool that holds rows. */
typedef struct {
    size_t count;
    double *place; /* the mean of what the rows were pooled by */
    double *rows;
    double *predicted;
    double *observed;
    double *lower;
    double *upper;
} pools;

/* Returns 0 to 1, or less if the event is always rare or always common. */
static interval probability_range(const row_scores *scores) {
    interval range = interval_with(interval_empty(), scores->count, scores->mean);
    return (interval){fmax(0, 1 - PROBABILITY_REACH * (1 - range.low)),
                      fmin(1, PROBABILITY_REACH * range.high)};
}

static size_t bin_of(double value, const chart_axis *axis, size_t bins) {
    double share = interval_width(axis->range) > 0 ? axis_share(axis, value) : 0;
    return (size_t)fmax(0, fmin((double)bins - 1, floor(share * (double)bins)));
}

/* Turns the sums of the bin into the next pool's means. The interval is Wilson's. */
static void close_pool(pools *p, size_t bin, double z) {
    size_t k = p->count++;
    double rows = p->rows[k] = p->rows[bin];
    double share = p->observed[k] = p->observed[bin] / rows;
    double center = (rows * share + z * z / 2) / (rows + z * z);
    double reach = z * sqrt(rows * share * (1 - share) + z * z / 4) / (rows + z * z);
    p->place[k] = p->place[bin] / rows;
    p->predicted[k] = p->predicted[bin] / rows;
    p->lower[k] = center - reach;
    p->upper[k] = center + reach;
}

static void pour_bin(pools *p, size_t from, size_t to) {
    double *sums[] = {p->place, p->rows, p->predicted, p->observed};
    for (size_t j = 0; j < BF_LENGTH(sums); j++) {
        sums[j][to] += sums[j][from];
        sums[j][from] = 0;
    }
}

/* Pours each thin bin into the next towards the fullest. The outermost bins would otherwise hold
 * just the rows that were left out against the trend. */
static void join_thin_bins(pools *p, size_t bins) {
    size_t fullest = 0;
    for (size_t bin = 1; bin < bins; bin++) {
        fullest = p->rows[bin] > p->rows[fullest] ? bin : fullest;
    }
    for (size_t bin = 0; bin < fullest; bin++) {
        if (p->rows[bin] < FEWEST_ROWS_IN_A_POOL) {
            pour_bin(p, bin, bin + 1);
        }
    }
    for (size_t bin = bins - 1; bin > fullest; bin--) {
        if (p->rows[bin] < FEWEST_ROWS_IN_A_POOL) {
            pour_bin(p, bin, bin - 1);
        }
    }
}

/* Pools the scored rows by `values`, in bins of equal width. Bins of equal count would sort like
 * rows by their outcomes, since leaving out an event lowers its own prediction. */
static bf_status pool_rows(const model_view *m, const double *values, const chart_axis *axis,
                           size_t bins, pools *p) {
    const row_scores *scores = &m->scores;
    double **arrays[] = {&p->place, &p->rows, &p->predicted, &p->observed, &p->lower, &p->upper};
    for (size_t j = 0; j < BF_LENGTH(arrays); j++) {
        BF_TRY(BF_NEW(m->ctx->arena, *arrays[j], bins, m->ctx->error));
    }
    for (size_t k = 0; k < scores->count; k++) {
        if (!isnan(values[k])) {
            size_t bin = bin_of(values[k], axis, bins);
            double weight = scored_weight(scores, k);
            p->rows[bin] += weight;
            p->place[bin] += weight * values[k];
            p->predicted[bin] += weight * scores->mean[k];
            p->observed[bin] += weight * scores->observed[k];
        }
    }
    if (values == scores->mean) {
        join_thin_bins(p, bins);
    }
    p->count = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        if (p->rows[bin] > 0) {
            close_pool(p, bin, central_z(m->ctx->probability));
        }
    }
    return BF_OK;
}

static size_t pool_count(const row_scores *scores) {
    return (size_t)fmax(FEWEST_POOLS, fmin(MOST_POOLS, scores->total / ROWS_PER_POOL));
}

/* Adds a chart of the pools' shares of events, with `expected` under them. */
static bf_status add_shares(const model_view *m, figure *f, const char *title, chart_axis along,
                            const pools *p, layer expected) {
    chart *c = NULL;
    layer shares = {.color = HUE_BLUE, .count = p->count, .x = p->place};
    BF_TRY(figure_add(f, title, m->ctx->arena, &c, m->ctx->error));
    c->x = along;
    c->y.label = format_text(m->ctx, "share with %s = %s", bf_model_column(m->model, "target"),
                             class_text(m, 1));
    chart_add(c, expected);
    shares.kind = MARK_RANGES;
    shares.y = p->lower;
    shares.end = p->upper;
    chart_add(c, shares);
    shares.kind = MARK_POINTS;
    shares.label = "found";
    shares.thickness = 8;
    shares.y = p->observed;
    shares.end = NULL;
    chart_add(c, shares);
    c->hover = (readout){.rule = NEAREST_X, .count = p->count};
    chart_add_readout(c, along.label, &c->x, p->place);
    chart_add_readout(c, "share found", NULL, p->observed);
    chart_add_readout(c, "expected", NULL, p->predicted);
    chart_add_readout(c, "rows", NULL, p->rows);
    return BF_OK;
}

static chart_axis probability_axis(const model_view *m) {
    return (chart_axis){.label = format_text(m->ctx, "predicted P(%s = %s)",
                                             bf_model_column(m->model, "target"), class_text(m, 1)),
                        .range = probability_range(&m->scores)};
}

bf_status add_reliability_chart(const model_view *m, figure *f, const char *title) {
    chart_axis axis = probability_axis(m);
    double *ends = NULL;
    pools p;
    BF_TRY(pool_rows(m, m->scores.mean, &axis, pool_count(&m->scores), &p));
    BF_TRY(evenly_spaced(m->ctx, axis.range, 2, false, &ends));
    return add_shares(m, f, title, axis, &p,
                      (layer){.kind = MARK_LINE,
                              .label = "expected",
                              .thickness = 1,
                              .opacity = 0.7,
                              .count = 2,
                              .x = ends,
                              .y = ends});
}

bf_status add_shares_along(const model_view *m, figure *f, size_t input) {
    chart_axis axis = m->inputs[input].axis;
    bool has_levels = axis.type == BF_COLUMN_CATEGORY;
    double *values = NULL;
    pools p;
    BF_TRY(scored_values(m, m->scores.rows->inputs[input], &values));
    chart_axis pooled = axis;
    pooled.range = has_levels ? (interval){-0.5, (double)axis.level_count - 0.5}
                              : interval_with(interval_empty(), m->scores.count, values);
    BF_TRY(
        pool_rows(m, values, &pooled, has_levels ? axis.level_count : pool_count(&m->scores), &p));
    return add_shares(m, f, NULL, axis, &p,
                      (layer){.kind = has_levels ? MARK_POINTS : MARK_LINE,
                              .label = "expected",
                              .thickness = has_levels ? 11 : 1,
                              .pattern = has_levels ? 3 : 0,
                              .opacity = 0.7,
                              .count = p.count,
                              .x = p.place,
                              .y = p.predicted});
}

/* Adds the histogram of the predictions for the rows of one class. */
static bf_status add_class_bars(const model_view *m, chart *c, const double *edges, size_t index) {
    const row_scores *scores = &m->scores;
    const size_t corners = 2 * (size_t)HISTOGRAM_BINS;
    double *counts = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, counts, HISTOGRAM_BINS + 3 * corners, m->ctx->error));
    double *x = counts + HISTOGRAM_BINS, *tops = x + corners, *zeros = tops + corners;
    for (size_t k = 0; k < scores->count; k++) {
        counts[bin_of(scores->mean[k], &c->x, HISTOGRAM_BINS)] +=
            scores->observed[k] == (double)index ? scored_weight(scores, k) : 0;
    }
    for (size_t i = 0; i < corners; i++) {
        x[i] = edges[(i + 1) / 2];
        tops[i] = counts[i / 2];
    }
    const char *label =
        format_text(m->ctx, "%s = %s", bf_model_column(m->model, "target"), class_text(m, index));
    chart_add(c, (layer){.kind = index == 0 ? MARK_BAND : MARK_LINE,
                         .label = label,
                         .color = index == 0 ? HUE_GREY : HUE_BLUE,
                         .opacity = index == 0 ? 0.45 : 1,
                         .count = corners,
                         .x = x,
                         .y = index == 0 ? zeros : tops,
                         .end = index == 0 ? tops : NULL});
    chart_add_readout(c, label, NULL, counts);
    return BF_OK;
}

bf_status add_prediction_histogram(const model_view *m, figure *f) {
    double *edges = NULL;
    double *centers = NULL;
    chart *c = NULL;
    BF_TRY(figure_add(f, NULL, m->ctx->arena, &c, m->ctx->error));
    c->x = probability_axis(m);
    c->y.label = "rows";
    double half = interval_width(c->x.range) / HISTOGRAM_BINS / 2;
    BF_TRY(evenly_spaced(m->ctx, c->x.range, HISTOGRAM_BINS + 1, false, &edges));
    BF_TRY(evenly_spaced(m->ctx, (interval){c->x.range.low + half, c->x.range.high - half},
                         HISTOGRAM_BINS, false, &centers));
    c->hover = (readout){.rule = NEAREST_X, .count = HISTOGRAM_BINS};
    chart_add_readout(c, "predicted", NULL, centers);
    BF_TRY(add_class_bars(m, c, edges, 0));
    return add_class_bars(m, c, edges, 1);
}

const char *reliability_text(const model_view *m) {
    return format_text(m->ctx,
                       " Like rows are pooled. A point is a pool's share with %s = %s, and its bar "
                       "a %s interval, which should mostly reach what the predictions expect.",
                       bf_model_column(m->model, "target"), class_text(m, 1),
                       percent(m->ctx, m->ctx->probability));
}
