/* Asks a model about points that lie along a line or over a grid. */
#include "io/pictures/context.h"

#include "common/calendar.h"

#include <math.h>

enum {
    MOST_GRID_POINTS = 20000
};

bf_status prepare_query(picture_context *ctx, double probability, bool from_prior,
                        bool leaves_out) {
    bf_options *options = ctx->model_options;
    BF_TRY(io_options_report(ctx->options, "drawing", ctx->error));
    BF_TRY(bf_options_set_number(options, "level", probability, ctx->error));
    BF_TRY(bf_options_set(options, "from_prior", from_prior ? "true" : NULL, ctx->error));
    return bf_options_set(options, "loo", leaves_out ? "true" : NULL, ctx->error);
}

bf_status slice_new(const model_view *m, size_t count, slice *points) {
    *points = (slice){.of = m, .count = count, .probability = m->ctx->probability};
    BF_TRY(BF_NEW(m->ctx->arena, points->columns, m->input_count, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, points->held, m->input_count, m->ctx->error));
    for (size_t d = 0; d < m->input_count; d++) {
        points->held[d] = m->inputs[d].held;
    }
    return BF_OK;
}

/* Dates fall on whole seconds where the steps allow, so that they can be written down. */
bf_status evenly_spaced(picture_context *ctx, interval range, size_t count, bool is_date,
                        double **values) {
    double steps = (double)bf_max(1, count - 1);
    bool is_coarse = is_date && interval_width(range) * BF_DAY_SECONDS > 100 * steps;
    BF_TRY(BF_NEW(ctx->arena, *values, count, ctx->error));
    for (size_t i = 0; i < count; i++) {
        double value =
            i + 1 < count ? range.low + interval_width(range) * ((double)i / steps) : range.high;
        (*values)[i] = is_coarse ? round(value * BF_DAY_SECONDS) / BF_DAY_SECONDS : value;
    }
    return BF_OK;
}

bf_status slice_along(const model_view *m, size_t input, interval range, size_t count,
                      slice *points) {
    const chart_axis *axis = &m->inputs[input].axis;
    double *values = NULL;
    if (axis->type == BF_COLUMN_CATEGORY) {
        count = axis->level_count;
        range = (interval){0, (double)count - 1};
    }
    BF_TRY(evenly_spaced(m->ctx, range, count, axis->type == BF_COLUMN_DATE, &values));
    for (size_t i = 0; axis->type == BF_COLUMN_CATEGORY && i < count; i++) {
        values[i] = (double)i;
    }
    chart_axis own = {.range = range, .has_log_spacing = axis->has_log_spacing && range.low > 0};
    for (size_t i = 1; own.has_log_spacing && i + 1 < count; i++) {
        values[i] = axis_value(&own, (double)i / (double)(count - 1));
    }
    BF_TRY(slice_new(m, count, points));
    points->columns[input] = values;
    return BF_OK;
}

bf_status slice_across(const model_view *m, size_t input, size_t count, slice *points) {
    const input_view *view = &m->inputs[input];
    if (view->grid == NULL || view->grid_count > MOST_GRID_POINTS) {
        return slice_along(m, input, view->span, count, points);
    }
    BF_TRY(slice_new(m, view->grid_count, points));
    points->columns[input] = view->grid;
    return BF_OK;
}

static bf_status add_column(bf_table *table, const chart_axis *axis, const double *values,
                            ptrdiff_t stride, bf_error *error) {
    switch (axis->type) {
    case BF_COLUMN_CATEGORY:
        return bf_table_add_categories(table, axis->label, values, stride, axis->levels,
                                       axis->level_count, error);
    case BF_COLUMN_DATE:
        return bf_table_add_dates(table, axis->label, values, stride, error);
    default:
        return bf_table_add_numbers(table, axis->label, values, stride, error);
    }
}

static bf_status fill_table(const slice *points, const double *targets, bf_table *table) {
    static const double ZERO = 0;
    const model_view *m = points->of;
    bf_error *error = m->ctx->error;
    for (size_t d = 0; d < m->input_count; d++) {
        ptrdiff_t stride = points->columns[d] != NULL;
        const double *values = stride > 0 ? points->columns[d] : &points->held[d];
        BF_TRY(add_column(table, &m->inputs[d].axis, values, stride, error));
    }
    const char *offset = bf_model_column(m->model, "offset");
    if (offset != NULL) {
        BF_TRY(bf_table_add_numbers(table, offset, &ZERO, 0, error));
    }
    return targets != NULL
               ? bf_table_add_numbers(table, bf_model_column(m->model, "target"), targets, 1, error)
               : BF_OK;
}

typedef enum {
    QUERY_PREDICTIONS,
    QUERY_DRAWS,
    QUERY_COVARIANCE,
    QUERY_SCORES
} query_kind;

typedef struct {
    query_kind kind;
    size_t count; /* of names or draws */
    const char *const *names;
    const double *targets;
    double **results;
} query;

static bf_status query_at(const slice *points, const query *q, bf_table *table) {
    const bf_model *model = points->of->model;
    picture_context *ctx = points->of->ctx;
    const bf_options *options = ctx->model_options;
    size_t size = points->count * (q->names != NULL ? 1 : q->count);
    for (size_t k = 0; k < (q->names != NULL ? q->count : 1); k++) {
        BF_TRY(BF_NEW(ctx->arena, q->results[k], size, ctx->error));
    }
    BF_TRY(fill_table(points, q->targets, table));
    BF_TRY(prepare_query(ctx, points->probability, points->from_prior, false));
    switch (q->kind) {
    case QUERY_PREDICTIONS:
        return bf_predict(model, table, options, q->count, q->names, q->results, ctx->error);
    case QUERY_DRAWS:
        return bf_sample(model, table, options, q->count, *q->results, ctx->error);
    case QUERY_COVARIANCE:
        return bf_predict_covariance(model, table, options, *q->results, ctx->error);
    default:
        return bf_score_rows(model, table, options, q->count, q->names, q->results, ctx->error);
    }
}

static bf_status run_query(const slice *points, query q) {
    bf_error *error = points->of->ctx->error;
    bf_table *table = NULL;
    BF_TRY(bf_table_new(points->count, &table, error));
    bf_status status = query_at(points, &q, table);
    bf_table_free(table);
    if (status == BF_ERROR_DATA) {
        bf_prefix_message(error, "%s cannot be drawn over this range: at ", points->of->name);
    }
    return status;
}

bf_status slice_predict(const slice *points, size_t count, const char *const *names,
                        double **results) {
    return run_query(points, (query){QUERY_PREDICTIONS, count, names, NULL, results});
}

bf_status slice_draw(const slice *points, size_t draws, double **values) {
    return run_query(points, (query){QUERY_DRAWS, draws, NULL, NULL, values});
}

bf_status slice_covariance(const slice *points, double **covariance) {
    return run_query(points, (query){QUERY_COVARIANCE, points->count, NULL, NULL, covariance});
}

bf_status slice_density(const slice *points, const double *targets, double **densities) {
    BF_TRY(run_query(
        points, (query){QUERY_SCORES, 1, (const char *[]){"log_density"}, targets, densities}));
    for (size_t i = 0; i < points->count; i++) {
        (*densities)[i] = exp((*densities)[i]);
    }
    return BF_OK;
}
