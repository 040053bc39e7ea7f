/* The marks of rows that are not ordinary observations: limits and outliers. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_ARROWS = 600 /* in a layer; more would merge into a smear */
};

static bool has_label(const chart *c, const char *label) {
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        if (l->label != NULL && strcmp(l->label, label) == 0) {
            return true;
        }
    }
    return false;
}

static layer styled_for(const chart *c, layer points, point_sign sign) {
    static const char *const LABELS[] = {[SIGN_BELOW] = "below this limit",
                                         [SIGN_ABOVE] = "above this limit",
                                         [SIGN_OUTLIER] = "outlier"};
    if (sign != SIGN_NONE) {
        points.sign = sign;
        points.label = has_label(c, LABELS[sign]) ? NULL : LABELS[sign];
    }
    if (sign == SIGN_OUTLIER) {
        points.color = HUE_RED;
        points.opacity = 1;
    }
    return points;
}

/* Adds those of the points whose rows have the sign. */
static bf_status add_with_sign(const model_view *m, chart *c, layer points, const point_sign *signs,
                               const size_t *indices, point_sign sign) {
    size_t total = 0;
    double *x = NULL;
    for (size_t k = 0; k < points.count; k++) {
        total += signs[indices != NULL ? indices[k] : k] == sign;
    }
    if (total == 0) {
        return BF_OK;
    }
    size_t stride = is_limit(sign) ? 1 + (total - 1) / MOST_ARROWS : 1;
    BF_TRY(BF_NEW(m->ctx->arena, x, 2 * total, m->ctx->error));
    double *y = x + total;
    layer chosen = styled_for(c, points, sign);
    chosen.count = 0;
    for (size_t k = 0, passed = 0; k < points.count; k++) {
        if (signs[indices != NULL ? indices[k] : k] == sign && passed++ % stride == 0) {
            x[chosen.count] = points.x[k];
            y[chosen.count++] = points.y[k];
        }
    }
    chosen.x = x;
    chosen.y = y;
    chart_add(c, chosen);
    return BF_OK;
}

bf_status add_row_marks(const model_view *m, chart *c, layer points, const row_set *rows,
                        const size_t *indices) {
    for (point_sign sign = SIGN_NONE; sign <= SIGN_OUTLIER; sign++) {
        BF_TRY(add_with_sign(m, c, points, rows->signs, indices, sign));
    }
    return BF_OK;
}

/* Writes "outlier off the chart, at 359", or "3 outliers off the chart, as far as 359". */
static const char *off_chart_label(picture_context *ctx, size_t count, double furthest) {
    const char *value = rounded(ctx, furthest, fabs(furthest) / 100);
    return count == 1 ? format_text(ctx, "outlier off the chart, at %s", value)
                      : format_text(ctx, "%zu outliers off the chart, as far as %s", count, value);
}

/* Adds marks at one end of the y axis for the outliers that lie beyond it. */
static bf_status pin_to_edge(const model_view *m, chart *c, point_sign sign) {
    double side = sign == SIGN_OFF_TOP ? 1 : -1;
    double edge = side > 0 ? c->y.range.high : c->y.range.low;
    double furthest = edge;
    size_t most = 0;
    double *x = NULL;
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        most += l->sign == SIGN_OUTLIER ? l->count : 0;
    }
    BF_TRY(BF_NEW(m->ctx->arena, x, 2 * most, m->ctx->error));
    layer pinned = {.kind = MARK_POINTS, .sign = sign, .color = HUE_RED, .x = x, .y = x + most};
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        for (size_t i = 0; l->sign == SIGN_OUTLIER && i < l->count; i++) {
            if (side * l->y[i] > side * edge) {
                furthest = side * fmax(side * furthest, side * l->y[i]);
                x[pinned.count] = l->x[i];
                x[most + pinned.count++] = edge;
            }
        }
    }
    if (pinned.count > 0) {
        pinned.label = off_chart_label(m->ctx, pinned.count, furthest);
        chart_add(c, pinned);
    }
    return BF_OK;
}

bf_status fit_in_outliers(const model_view *m, chart *c, interval usual, interval allowed) {
    bool has_outliers = false;
    bool is_any_shown = false;
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        for (size_t i = 0; l->sign == SIGN_OUTLIER && i < l->count; i++) {
            bool is_shown = l->y[i] >= allowed.low && l->y[i] <= allowed.high;
            usual = interval_with(usual, is_shown, &l->y[i]);
            has_outliers = true;
            is_any_shown |= is_shown;
        }
    }
    c->y.range = usual;
    if (!has_outliers) {
        return BF_OK;
    }
    for (layer *l = c->layers; !is_any_shown && l < c->layers + c->layer_count; l++) {
        l->label = l->sign == SIGN_OUTLIER ? NULL : l->label;
    }
    BF_TRY(pin_to_edge(m, c, SIGN_OFF_TOP));
    return pin_to_edge(m, c, SIGN_OFF_BOTTOM);
}
