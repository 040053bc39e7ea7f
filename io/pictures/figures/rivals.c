/* Several models: on one chart, side by side, and by their probabilities. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_SIDE_BY_SIDE = 4
};

static double probability_of(const studio *st, size_t index) {
    return st->comparison != NULL ? number_at(st->comparison, "models.%zu.probability", index)
                                  : NAN;
}

/* Far behind, probabilities are all 0, and the evidence still orders the models. */
static bool is_ahead(const studio *st, size_t a, size_t b) {
    static const char EVIDENCE[] = "models.%zu.log_evidence_integrated";
    return probability_of(st, a) > probability_of(st, b) ||
           (probability_of(st, a) == probability_of(st, b) &&
            number_at(st->comparison, EVIDENCE, a) > number_at(st->comparison, EVIDENCE, b));
}

bf_status rank_rivals(studio *st, size_t **order) {
    BF_TRY(BF_NEW(st->arena, *order, st->count, st->error));
    for (size_t i = 0; i < st->count; i++) {
        size_t place = i;
        for (; place > 0 && is_ahead(st, i, (*order)[place - 1]); place--) {
            (*order)[place] = (*order)[place - 1];
        }
        (*order)[place] = i;
    }
    return BF_OK;
}

const char *overlay_obstacle(const studio *st) {
    const subject *first = st->subjects;
    for (const subject *m = first; m < first + st->count; m++) {
        if (m->input_count != 1 || m->numbers != 1 || strcmp(m->target, first->target) != 0 ||
            strcmp(m->inputs->axis.label, first->inputs->axis.label) != 0 ||
            m->inputs->axis.type != first->inputs->axis.type) {
            return "the models do not share one input and a target";
        }
    }
    return st->count > HUES ? "there are too many models for one chart" : NULL;
}

static const subject *with_most_rows(const studio *st) {
    const subject *found = st->subjects;
    for (const subject *m = found; m < st->subjects + st->count; m++) {
        found = m->training.count > found->training.count ? m : found;
    }
    return found;
}

static bf_status shared_points(const studio *st, slice *points) {
    interval span = interval_empty();
    size_t count = 0;
    for (const subject *m = st->subjects; m < st->subjects + st->count; m++) {
        span = interval_with(span, 2, (double[]){m->inputs->span.low, m->inputs->span.high});
        count = bf_max(count, points_to_follow(m, 0, m->inputs->span));
    }
    return st->subjects->inputs->grid != NULL ? slice_across(st->subjects, 0, count, points)
                                              : slice_along(st->subjects, 0, span, count, points);
}

/* A point estimate gets no band, since it would show only the noise. */
bf_status draw_overlay(studio *st, figure *f) {
    const subject *host = with_most_rows(st);
    curve curves[HUES] = {0};
    slice points;
    chart *c = NULL;
    BF_TRY(shared_points(st, &points));
    BF_TRY(add_curve_chart(host, f, NULL, 0, points.columns[0], points.count, &c));
    for (size_t i = 0; i < st->count; i++) {
        curve *k = &curves[i];
        points.of = &st->subjects[i];
        BF_TRY(curve_of(&points, 0, k));
        if (subject_option_is(points.of, "estimate", "bayes")) {
            chart_add(c, (layer){.kind = MARK_BAND,
                                 .color = (hue)(HUE_BLUE + i),
                                 .opacity = 0.16,
                                 .count = k->count,
                                 .x = k->x,
                                 .y = k->y[LATENT_LOWER],
                                 .end = k->y[LATENT_UPPER]});
        }
    }
    for (size_t i = 0; i < st->count; i++) {
        chart_add(c, (layer){.kind = MARK_LINE,
                             .label = st->subjects[i].name,
                             .color = (hue)(HUE_BLUE + i),
                             .weight = points.count > 600 ? 1.2 : 2,
                             .pattern = i,
                             .count = points.count,
                             .x = curves[i].x,
                             .y = curves[i].y[MEAN]});
        chart_read(c, st->subjects[i].name, NULL, curves[i].y[MEAN]);
    }
    BF_TRY(add_rows(host, c, 0, 0, SIZE_MAX));
    frame_rows(host, c, narrowest_band(curves));
    f->title = "The fits together";
    f->caption = phrase(st,
                        "Each model's mean. A Bayesian one also has the %s interval of its "
                        "function, noise excluded.",
                        percent(st, st->level));
    return st->subjects->marked_count > 0 ? add_sideways_densities(st->subjects, c, 0) : BF_OK;
}

const char *probability_text(studio *st, size_t index) {
    double probability = probability_of(st, index);
    return probability < 1e-4 ? "under 0.01%"
           : probability > 0.9999
               ? "over 99.99%"
               : phrase(st, "%s%%",
                        rounded(st, 100 * probability,
                                fmin(1, 10 * fmin(probability, 1 - probability))));
}

bf_status draw_probabilities(studio *st, figure *f) {
    size_t count = st->count;
    size_t *order = NULL;
    const char **names = NULL;
    double *values = NULL;
    chart *c = NULL;
    BF_TRY(rank_rivals(st, &order));
    BF_TRY(BF_NEW(st->arena, names, 2 * count, st->error));
    BF_TRY(BF_NEW(st->arena, values, 4 * count, st->error));
    for (size_t row = 0; row < count; row++) {
        size_t i = order[count - 1 - row];
        names[row] = st->subjects[i].name;
        names[count + row] = probability_text(st, i);
        values[row] = probability_of(st, i);
        values[count + row] = (double)row - 0.22;
        values[2 * count + row] =
            number_at(st->comparison, "models.%zu.log_evidence_integrated", i);
    }
    BF_TRY(figure_add(f, NULL, st->arena, &c, st->error));
    c->x = (chart_axis){.label = "posterior probability", .range = {0, 1}, .is_percent = true};
    c->y = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = names, .level_count = count};
    c->row_notes = names + count;
    chart_add(c, (layer){.kind = MARK_SPANS,
                         .color = HUE_BLUE,
                         .weight = 12,
                         .count = count,
                         .x = values + 3 * count,
                         .y = values + count,
                         .end = values});
    c->readings = (readout){.rule = NEAREST_Y, .count = count};
    chart_read(c, "probability", &c->x, values);
    chart_read(c, "model", &c->y, values + count);
    chart_read(c, "log evidence", NULL, values + 2 * count);
    f->title = "Which model the rows favour";
    f->caption = "The probabilities assume that one of these models is right.";
    return BF_OK;
}

static bf_status add_rival(subject *m, figure *f, bool has_draws) {
    studio *st = m->st;
    const char *title = st->comparison != NULL
                            ? phrase(st, "%s: fit, probability %s", m->name,
                                     probability_text(st, (size_t)(m - st->subjects)))
                            : phrase(st, "%s: fit", m->name);
    BF_TRY(has_draws ? add_draws_chart(m, f, phrase(st, "%s: prior draws", m->name), true) : BF_OK);
    if (form_of_fit(m) == FIT_CURVE) {
        return add_fit_chart(m, f, title, true);
    }
    return subject_has_rows(m) ? add_agreement_chart(m, f, title) : BF_OK;
}

bf_status draw_side_by_side(studio *st, figure *f) {
    size_t count = bf_min(st->count, MOST_SIDE_BY_SIDE);
    size_t *order = NULL;
    bool has_draws = true;
    const char *note = "";
    BF_TRY(rank_rivals(st, &order));
    for (size_t k = 0; k < count; k++) {
        const subject *m = &st->subjects[order[k]];
        has_draws &= prior_obstacle(m) == NULL && m->numbers > 0;
    }
    for (size_t k = 0; k < count; k++) {
        BF_TRY(add_rival(&st->subjects[order[k]], f, has_draws));
        note = has_draws && *note == '\0' ? prior_draws_note(&st->subjects[order[k]]) : note;
    }
    f->title = "The models side by side";
    f->columns = 2;
    f->caption = phrase(
        st, "%s%s%s",
        has_draws ? "A model is probable if functions like the data are common under its prior."
                  : "Each model's fit.",
        note,
        count < st->count ? phrase(st, " These are the first %zu of %zu.", count, st->count) : "");
    return BF_OK;
}

bf_status draw_comparison(studio *st, figure *f) {
    BF_TRY(draw_side_by_side(st, f));
    const char *caption = f->caption;
    BF_TRY(draw_probabilities(st, f));
    f->caption = phrase(st, "%s %s", caption, f->caption);
    return BF_OK;
}
