/* The prior and posterior covariance as heat maps: of the coefficients, or where a GP has too few,
 * of its function along an input. */
#include "io/pictures/figures/figures.h"

#include <math.h>

enum {
    MOST_COEFFICIENTS = 100,
    FUNCTION_POINTS = 80
};

/* With sds further apart than this, all but the largest entries would be blank. */
static const double COMPARABLE = 10;

static bool is_of_weights(const subject *m) {
    return !m->is_gp || bf_model_coefficient_count(m->model) >= 2;
}

const char *covariance_obstacle(const subject *m) {
    if (!is_of_weights(m)) {
        return m->numbers == 0 ? "it needs two coefficients, or an input that is a number or a date"
                               : NULL;
    }
    return isnan(number_at(m->summary, "coefficients.%zu.sd", 0))
               ? "it has too few rows for a covariance"
               : NULL;
}

static bool are_comparable(const belief *b, size_t count) {
    interval variances = interval_empty();
    for (size_t i = 0; i < count; i++) {
        variances =
            interval_with(variances, b->scale[i * b->count + i] > 0, &b->scale[i * b->count + i]);
    }
    return !(variances.high > COMPARABLE * COMPARABLE * variances.low);
}

/* The first coefficient is at the top left, as in a matrix. */
static bf_status label_matrix(const subject *m, chart *c, size_t count) {
    const char **names = NULL;
    const char **reversed = NULL;
    double *places = NULL;
    BF_TRY(coefficient_names(m, &names));
    BF_TRY(BF_NEW(m->st->arena, reversed, count, m->st->error));
    BF_TRY(BF_NEW(m->st->arena, places, count, m->st->error));
    for (size_t i = 0; i < count; i++) {
        reversed[i] = names[count - 1 - i];
        places[i] = (double)i;
    }
    c->x = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = names, .level_count = count};
    c->y = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = reversed, .level_count = count};
    c->readings = (readout){.rule = NEAREST_CELL, .count = count, .rows = count};
    chart_read(c, "column", &c->x, places);
    chart_read(c, "row", &c->y, places);
    return BF_OK;
}

static void fill_with(chart *c, const double *values, size_t count) {
    interval range = interval_with(interval_empty(), count * count, values);
    double size = fmax(fabs(range.low), fabs(range.high));
    size = size > 0 && isfinite(size) ? size : 1;
    c->aspect = 1;
    c->heat = (heat_map){values, count, count, SCALE_SIGNED, {.range = {-size, size}}};
}

static bf_status add_weights_chart(const subject *m, figure *f, const char *title, const belief *b,
                                   bool wants_correlation) {
    size_t count = bf_min(b->count, MOST_COEFFICIENTS);
    bool is_t = isfinite(b->degrees) && subject_option_is(m, "estimate", "bayes");
    double inflation = is_t ? b->degrees / (b->degrees - 2) : 1;
    double *covariances = NULL;
    chart *c = NULL;
    BF_TRY(BF_NEW(m->st->arena, covariances, 2 * count * count, m->st->error));
    double *correlations = covariances + count * count;
    for (size_t cell = 0; cell < count * count; cell++) {
        size_t i = count - 1 - cell / count;
        size_t j = cell % count;
        double scale = b->scale[i * b->count + j];
        covariances[cell] = inflation * scale;
        correlations[cell] =
            scale / sqrt(b->scale[i * b->count + i]) / sqrt(b->scale[j * b->count + j]);
    }
    BF_TRY(figure_add(
        f, phrase(m->st, "%s %s", title, wants_correlation ? "correlation" : "covariance"),
        m->st->arena, &c, m->st->error));
    fill_with(c, wants_correlation ? correlations : covariances, count);
    BF_TRY(label_matrix(m, c, count));
    chart_read(c, "covariance", NULL, covariances);
    chart_read(c, "correlation", NULL, correlations);
    return BF_OK;
}

static bf_status draw_weights(const subject *m, figure *f) {
    bool has_prior = prior_obstacle(m) == NULL;
    belief prior = {0};
    belief posterior;
    BF_TRY(has_prior ? belief_from(m, "prior", &prior) : BF_OK);
    BF_TRY(belief_from(m, "posterior", &posterior));
    size_t count = bf_min(posterior.count, MOST_COEFFICIENTS);
    bool wants_correlation =
        !are_comparable(&posterior, count) || (has_prior && !are_comparable(&prior, count));
    BF_TRY(has_prior ? add_weights_chart(m, f, "Prior", &prior, wants_correlation) : BF_OK);
    BF_TRY(add_weights_chart(m, f,
                             subject_option_is(m, "estimate", "mle") ? "Sampling" : "Posterior",
                             &posterior, wants_correlation));
    f->caption =
        phrase(m->st, "How the coefficients vary together.%s%s",
               wants_correlation ? " Their sds differ widely, so the colours show correlations."
                                 : " Each chart has its own scale.",
               count < posterior.count
                   ? phrase(m->st, " These are the first %zu of %zu.", count, posterior.count)
                   : "");
    return BF_OK;
}

static bf_status draw_function(const subject *m, figure *f) {
    size_t input = 0;
    slice points;
    BF_TRY(subject_axes(m, false, 1, &input, &(size_t){0}));
    BF_TRY(slice_along(m, input, m->inputs[input].span, FUNCTION_POINTS, &points));
    const double *x = points.columns[input];
    double half = (x[1] - x[0]) / 2;
    for (int is_posterior = prior_obstacle(m) != NULL; is_posterior < 2; is_posterior++) {
        double *covariance = NULL;
        chart *c = NULL;
        points.from_prior = !is_posterior;
        BF_TRY(slice_covariance(&points, &covariance));
        BF_TRY(figure_add(f, is_posterior ? "Posterior covariance" : "Prior covariance",
                          m->st->arena, &c, m->st->error));
        c->x = m->inputs[input].axis;
        c->x.range = (interval){x[0] - half, x[points.count - 1] + half};
        c->y = c->x;
        fill_with(c, covariance, points.count);
        if (interval_with(interval_empty(), points.count * points.count, covariance).low > 0) {
            c->heat.scale = SCALE_SPREAD;
            c->heat.key.range = interval_empty();
        }
        c->readings = (readout){.rule = NEAREST_CELL, .count = points.count, .rows = points.count};
        chart_read(c, c->x.label, &c->x, x);
        chart_read(c, c->y.label, &c->y, x);
        chart_read(c, "covariance", NULL, covariance);
    }
    f->caption =
        phrase(m->st, "How the function's values vary together. Each chart has its own scale.%s",
               held_text(m, input, SIZE_MAX));
    return BF_OK;
}

bf_status draw_covariance(subject *m, figure *f) {
    f->title = "Covariance";
    f->columns = 2;
    return is_of_weights(m) ? draw_weights(m, f) : draw_function(m, f);
}
