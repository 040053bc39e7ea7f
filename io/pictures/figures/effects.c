/* Each input's effect: the function along it, with the others held. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_EFFECTS = 12,
    EFFECT_POINTS = 101,
    MOST_RUG_MARKS = 250
};

const char *effects_obstacle(const model_view *m) {
    return m->input_count == 0 ? "the model has no inputs" : NULL;
}

/* Marks where some of the rows lie. It takes uneven steps, since even ones could fall in with a
 * cycle in the rows. */
static bf_status add_rug(const model_view *m, chart *c, size_t input) {
    const row_set *rows = m->training.count > 0 ? &m->training : &m->new_rows;
    size_t count = bf_min(rows->count, MOST_RUG_MARKS);
    double *x = NULL;
    if (count == 0 || c->x.type == BF_COLUMN_CATEGORY) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(m->ctx->arena, x, count, m->ctx->error));
    for (size_t k = 0; k < count; k++) {
        size_t first = k * rows->count / count;
        x[k] = rows->inputs[input][first + (k * 2654435761U >> 16) %
                                               ((k + 1) * rows->count / count - first)];
    }
    chart_add(c,
              (layer){.kind = MARK_RUG, .opacity = 0.45, .is_guide = true, .count = count, .x = x});
    return BF_OK;
}

static bf_status add_effect(const model_view *m, figure *f, size_t input, interval *means,
                            double *band) {
    slice points;
    curve k;
    chart *c = NULL;
    size_t count =
        m->numeric_count == 1 ? curve_point_count(m, input, m->inputs[input].span) : EFFECT_POINTS;
    BF_TRY(slice_across(m, input, count, &points));
    BF_TRY(function_curve_of(&points, input, &k));
    BF_TRY(add_curve_chart(m, f, NULL, input, k.x, k.count, &c));
    add_estimate(c, (layer){.color = HUE_BLUE, .count = k.count, .x = k.x, .y = k.y[MEAN]},
                 k.y[LATENT_LOWER], k.y[LATENT_UPPER], NULL);
    chart_add_readout(c, has_bound(m) ? "median" : "mean", NULL, k.y[MEAN]);
    chart_add_readout(c, "latent_lower", NULL, k.y[LATENT_LOWER]);
    chart_add_readout(c, "latent_upper", NULL, k.y[LATENT_UPPER]);
    add_bounds(m, c);
    *means = interval_with(*means, k.count, k.y[MEAN]);
    *band = fmax(*band, narrowest_band(&k));
    return add_rug(m, c, input);
}

/* Gives the charts from `first` on one y axis, which bands that run away beyond the means do not
 * stretch. */
static void share_heights(chart *first, interval means, double band) {
    interval all = interval_empty();
    for (const chart *c = first; c != NULL; c = c->next) {
        interval own = chart_height(c);
        all = interval_with(all, 2, (double[]){own.low, own.high});
    }
    double reach = fmax(0.6 * interval_width(means), band);
    for (chart *c = first; reach > 0 && c != NULL; c = c->next) {
        c->y.range =
            (interval){fmax(all.low, means.low - reach), fmin(all.high, means.high + reach)};
    }
}

static const char *effect_text(const model_view *m) {
    picture_context *ctx = m->ctx;
    const char *level = percent(ctx, ctx->probability);
    if (has_bound(m)) {
        return format_text(ctx,
                           "The function along each input, and its %s interval, noise excluded. "
                           "Both are cut off at the %s.",
                           level, bounds_text(m));
    }
    return m->family.link != NULL
               ? format_text(ctx, "The %s along each input, and its %s interval.", function_noun(m),
                             level)
               : format_text(ctx,
                             "The mean along each input, and the %s interval of the function, "
                             "noise excluded.",
                             level);
}

bf_status draw_effects(model_view *m, figure *f) {
    size_t inputs[MOST_EFFECTS];
    size_t count = 0;
    interval means = interval_empty();
    double band = 0;
    chart *before = f->last;
    BF_TRY(choose_axes(m, true, MOST_EFFECTS, inputs, &count));
    for (size_t k = 0; k < count; k++) {
        BF_TRY(add_effect(m, f, inputs[k], &means, &band));
    }
    share_heights(before != NULL ? before->next : f->first, means, band);
    bool is_cut = count < m->input_count && io_option_text(m->ctx->options, "along") == NULL;
    f->title = "Each input's effect";
    f->columns = count == 2 || count == 4 ? 2 : 3;
    f->caption = format_text(
        m->ctx, "%s%s%s%s", effect_text(m),
        is_cut ? format_text(m->ctx, " These are the strongest %zu of %zu inputs.", count,
                             m->input_count)
               : "",
        has_rows(m) && m->numeric_count > 0 ? " Marks along the bottom show where rows lie." : "",
        held_text(m, count == 1 ? inputs[0] : SIZE_MAX, SIZE_MAX));
    return BF_OK;
}
