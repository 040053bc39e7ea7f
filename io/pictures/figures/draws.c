/* Functions drawn from the prior and from the posterior. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_DRAWS = 20,
    DRAW_POINTS = 301,
    MOST_CYCLES = 12
};

const char *prior_obstacle(const subject *m) {
    return subject_option_is(m, "estimate", "mle") || subject_option_is(m, "prior", "flat")
               ? "it has no proper prior"
               : NULL;
}

const char *draws_obstacle(const subject *m) {
    return m->numbers == 0 ? "it needs an input that is a number or a date"
           : subject_option_is(m, "estimate", "mle")
               ? "--estimate mle gives one set of weights, and no prior"
           : isnan(number_at(m->summary, "coefficients.%zu.lower", 0)) && !m->is_gp
               ? "it has too few rows for a posterior"
               : NULL;
}

/* Of many cycles, the last few and those after them. */
static bf_status points_to_draw_at(const subject *m, size_t input, slice *points) {
    const input_view *view = &m->inputs[input];
    double length = m->numbers == 1 && view->grid == NULL ? MOST_CYCLES * subject_period(m) : NAN;
    if (interval_width(view->span) > length && length > 1e-9 * fabs(view->known.high)) {
        double high = fmin(view->span.high, view->known.high + length / 2);
        return slice_along(m, input, (interval){high - length, high}, DRAW_POINTS, points);
    }
    return slice_across(m, input, DRAW_POINTS, points);
}

/* The default prior on the intercept is so wide that it would flatten every draw to a level line.
 */
static bool has_vague_level(const subject *m) {
    return !subject_option_is(m, "no_intercept", "true") &&
           bf_model_option(m->model, "prior_sd") == NULL &&
           bf_model_option(m->model, "intercept_sd") == NULL &&
           (bf_model_option(m->model, "prior") == NULL || subject_option_is(m, "prior", "ard"));
}

const char *prior_draws_note(const subject *m) {
    return has_vague_level(m)
               ? " Since the prior leaves the level open, its draws are shifted to a common one."
               : "";
}

/* To the average of the band's middle. */
static void shift_to_level(const subject *m, const curve *k, double *y) {
    double shift = 0;
    for (size_t i = 0; i < k->count; i++) {
        double lower = bf_model_to_scale(m->model, k->y[LATENT_LOWER][i]);
        double upper = bf_model_to_scale(m->model, k->y[LATENT_UPPER][i]);
        shift += ((lower + upper) / 2 - bf_model_to_scale(m->model, y[i])) / (double)k->count;
    }
    for (size_t i = 0; isfinite(shift) && i < k->count; i++) {
        y[i] = shifted_on_scale(m, y[i], shift);
    }
}

static bf_status add_draws(const slice *points, chart *c, const curve *band, size_t draws) {
    studio *st = points->of->st;
    double *values = NULL;
    BF_TRY(slice_draw(points, draws, &values));
    for (size_t k = 0; k < draws; k++) {
        double *y = NULL;
        BF_TRY(BF_NEW(st->arena, y, points->count, st->error));
        for (size_t i = 0; i < points->count; i++) {
            y[i] = values[i * draws + k];
        }
        if (points->from_prior && has_vague_level(points->of)) {
            shift_to_level(points->of, band, y);
        }
        chart_add(c, (layer){.kind = MARK_LINE,
                             .color = (hue)(HUE_BLUE + k % HUES),
                             .weight = 1.2,
                             .count = points->count,
                             .x = band->x,
                             .y = y});
        chart_read(c, phrase(st, "draw_%zu", k + 1), NULL, y);
    }
    return BF_OK;
}

bf_status add_draws_chart(const subject *m, figure *f, const char *title, bool from_prior) {
    size_t draws = io_option_count(m->st->options, "draws");
    size_t input = 0;
    slice points;
    curve k;
    chart *c = NULL;
    if (draws > MOST_DRAWS) {
        return BF_FAIL(m->st->error, BF_ERROR_USAGE, "a picture has room for %d --draws",
                       MOST_DRAWS);
    }
    BF_TRY(subject_axes(m, false, 1, &input, &(size_t){0}));
    BF_TRY(points_to_draw_at(m, input, &points));
    points.from_prior = from_prior;
    BF_TRY(curve_of(&points, input, &k));
    BF_TRY(add_curve_chart(m, f, title, input, k.x, k.count, &c));
    if (!from_prior || !has_vague_level(m)) {
        chart_add(c, (layer){.kind = MARK_BAND,
                             .color = HUE_GREY,
                             .opacity = 0.2,
                             .count = k.count,
                             .x = k.x,
                             .y = k.y[LATENT_LOWER],
                             .end = k.y[LATENT_UPPER]});
    }
    BF_TRY(add_draws(&points, c, &k, draws));
    if (!from_prior && m->input_count == 1) {
        BF_TRY(add_rows(m, c, input, 0, SIZE_MAX));
        frame_rows(m, c, narrowest_band(&k));
    }
    /* A prior may span any number of decades. */
    c->y.has_log_spacing |= from_prior && suits_log_axis(m, (interval){1, 1000});
    return BF_OK;
}

bf_status draw_draws(subject *m, figure *f) {
    size_t input = 0;
    BF_TRY(prior_obstacle(m) == NULL ? add_draws_chart(m, f, "Prior", true) : BF_OK);
    BF_TRY(add_draws_chart(m, f, "Posterior", false));
    BF_TRY(subject_axes(m, false, 1, &input, &(size_t){0}));
    f->title = "Functions that the model finds plausible";
    f->columns = 2;
    f->caption = phrase(
        m->st, "Each line is one draw, without noise, and a band is their %s interval.%s%s%s",
        percent(m->st, m->st->level),
        prior_obstacle(m) == NULL
            ? phrase(m->st, " The prior has the fitted hyperparameters, and its own scale.%s",
                     prior_draws_note(m))
            : "",
        subject_option_is(m, "estimate", "map")
            ? " Under MAP all draws from the posterior are its mode."
            : "",
        held_text(m, input, SIZE_MAX));
    return BF_OK;
}
