/* Each input's effect: the function along it, averaged over the rows or with the others held. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_EFFECTS = 12,
    EFFECT_POINTS = 101,
    MOST_RUG_MARKS = 250,
    /* An average costs a prediction for each row at each point. A GP's curves have fewer points,
     * and all together so many predictions, which cost about as much as a map. */
    GP_AVERAGED_POINTS = 33,
    GP_PREDICTIONS = 3200,
    FEWEST_AVERAGED_ROWS = 12,
    MOST_AVERAGED_ROWS = 50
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

/* Returns how many points an input's curve has. */
static size_t point_count(const model_view *m, size_t input, bool is_averaged) {
    if (m->inputs[input].axis.type == BF_COLUMN_CATEGORY) {
        return m->inputs[input].axis.level_count;
    }
    if (m->numeric_count == 1) {
        return curve_point_count(m, input, m->inputs[input].span);
    }
    return is_averaged && m->is_gp && isnan(shortest_period(m)) ? GP_AVERAGED_POINTS
                                                                : EFFECT_POINTS;
}

/* Takes the rows to average over: none, if no curve has an input that would take their values. */
static bf_status choose_rows(const model_view *m, const size_t *inputs, size_t count,
                             row_sample *sample) {
    size_t points = 0;
    for (size_t k = 0; k < count; k++) {
        points += has_inputs_to_average(m, inputs[k]) ? point_count(m, inputs[k], true) : 0;
    }
    *sample = (row_sample){0};
    if (points == 0 || !has_rows(m)) {
        return BF_OK;
    }
    size_t budget = bf_max(GP_PREDICTIONS, m->training.count); /* the checks predict each row */
    size_t affordable = m->is_gp ? bf_max(FEWEST_AVERAGED_ROWS, budget / points) : SIZE_MAX;
    return sample_rows(m, bf_min(affordable, MOST_AVERAGED_ROWS), sample);
}

static bf_status add_effect(const model_view *m, figure *f, size_t input, const row_sample *sample,
                            interval *means, double *band) {
    slice points;
    curve k;
    chart *c = NULL;
    bool is_averaged = sample->count > 0 && has_inputs_to_average(m, input);
    BF_TRY(slice_across(m, input, point_count(m, input, is_averaged), &points));
    BF_TRY(is_averaged ? averaged_curve_of(&points, input, sample, &k)
                       : function_curve_of(&points, input, &k));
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

/* Says what becomes of the inputs that do not vary. `only` is SIZE_MAX if several do. */
static const char *others_text(const model_view *m, const row_sample *sample, size_t only) {
    if (sample->count == 0) {
        return held_text(m, only, SIZE_MAX);
    }
    const char *given = given_values_text(m, only);
    const char *rows = sample->share == 1
                           ? format_text(m->ctx, "all %zu rows", sample->count)
                           : format_text(m->ctx, "a sample of %zu rows", sample->count);
    return format_text(m->ctx, " Each point is averaged over the other inputs' values in %s%s%s.%s",
                       rows, *given != '\0' ? ", apart from those held at " : "", given,
                       sample->share == 1 ? "" : " The interval allows for that sampling.");
}

bf_status draw_effects(model_view *m, figure *f) {
    size_t inputs[MOST_EFFECTS];
    size_t count = 0;
    interval means = interval_empty();
    double band = 0;
    chart *before = f->last;
    BF_TRY(choose_axes(m, true, MOST_EFFECTS, inputs, &count));
    row_sample sample;
    BF_TRY(choose_rows(m, inputs, count, &sample));
    for (size_t k = 0; k < count; k++) {
        BF_TRY(add_effect(m, f, inputs[k], &sample, &means, &band));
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
        others_text(m, &sample, count == 1 ? inputs[0] : SIZE_MAX));
    return BF_OK;
}
