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

static bool is_of_coefficients(const model_view *m) {
    return !m->is_gp || bf_model_coefficient_count(m->model) >= 2;
}

const char *covariance_obstacle(const model_view *m) {
    if (!is_of_coefficients(m)) {
        return m->numeric_count == 0
                   ? "it needs two coefficients, or an input that is a number or a date"
                   : NULL;
    }
    return isnan(number_at(m->summary, "coefficients.%zu.sd", 0))
               ? "it has too few rows for a covariance"
               : NULL;
}

static bool are_comparable(const coefficient_distribution *b, size_t count) {
    interval variances = interval_empty();
    for (size_t i = 0; i < count; i++) {
        variances = interval_with(variances, b->scale_matrix[i * b->count + i] > 0,
                                  &b->scale_matrix[i * b->count + i]);
    }
    return !(variances.high > COMPARABLE * COMPARABLE * variances.low);
}

/* The first coefficient is at the top left, as in a matrix. */
static bf_status label_matrix(const model_view *m, chart *c, size_t count) {
    const char **names = NULL;
    const char **reversed = NULL;
    double *places = NULL;
    BF_TRY(coefficient_names(m, &names));
    BF_TRY(BF_NEW(m->ctx->arena, reversed, count, m->ctx->error));
    BF_TRY(BF_NEW(m->ctx->arena, places, count, m->ctx->error));
    for (size_t i = 0; i < count; i++) {
        reversed[i] = names[count - 1 - i];
        places[i] = (double)i;
    }
    c->x = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = names, .level_count = count};
    c->y = (chart_axis){.type = BF_COLUMN_CATEGORY, .levels = reversed, .level_count = count};
    c->hover = (readout){.rule = NEAREST_CELL, .count = count, .rows = count};
    chart_add_readout(c, "column", &c->x, places);
    chart_add_readout(c, "row", &c->y, places);
    return BF_OK;
}

static void fill_with(chart *c, const double *values, size_t count) {
    interval range = interval_with(interval_empty(), count * count, values);
    double size = fmax(fabs(range.low), fabs(range.high));
    size = size > 0 && isfinite(size) ? size : 1;
    c->aspect = 1;
    c->heat = (heat_map){values, count, count, COLORMAP_DIVERGING, {.range = {-size, size}}, NULL};
}

static bf_status add_coefficients_chart(const model_view *m, figure *f, const char *title,
                                        const coefficient_distribution *b, bool wants_correlation) {
    size_t count = bf_min(b->count, MOST_COEFFICIENTS);
    bool is_t = isfinite(b->degrees) && model_option_is(m, "estimate", "bayes");
    double inflation = is_t ? b->degrees / (b->degrees - 2) : 1;
    double *covariances = NULL;
    chart *c = NULL;
    BF_TRY(BF_NEW(m->ctx->arena, covariances, 2 * count * count, m->ctx->error));
    double *correlations = covariances + count * count;
    for (size_t cell = 0; cell < count * count; cell++) {
        size_t i = count - 1 - cell / count;
        size_t j = cell % count;
        double entry = b->scale_matrix[i * b->count + j];
        covariances[cell] = inflation * entry;
        correlations[cell] = entry / sqrt(b->scale_matrix[i * b->count + i]) /
                             sqrt(b->scale_matrix[j * b->count + j]);
    }
    BF_TRY(figure_add(
        f, format_text(m->ctx, "%s %s", title, wants_correlation ? "correlation" : "covariance"),
        m->ctx->arena, &c, m->ctx->error));
    fill_with(c, wants_correlation ? correlations : covariances, count);
    BF_TRY(label_matrix(m, c, count));
    chart_add_readout(c, "covariance", NULL, covariances);
    chart_add_readout(c, "correlation", NULL, correlations);
    return BF_OK;
}

static bf_status draw_coefficient_matrices(const model_view *m, figure *f) {
    bool has_prior = prior_obstacle(m) == NULL;
    coefficient_distribution prior = {0};
    coefficient_distribution posterior;
    if (has_prior) {
        BF_TRY(distribution_from(m, "prior", &prior));
    }
    BF_TRY(distribution_from(m, "posterior", &posterior));
    size_t count = bf_min(posterior.count, MOST_COEFFICIENTS);
    bool wants_correlation =
        !are_comparable(&posterior, count) || (has_prior && !are_comparable(&prior, count));
    if (has_prior) {
        BF_TRY(add_coefficients_chart(m, f, "Prior", &prior, wants_correlation));
    }
    BF_TRY(add_coefficients_chart(m, f,
                                  model_option_is(m, "estimate", "mle") ? "Sampling" : "Posterior",
                                  &posterior, wants_correlation));
    f->caption = format_text(
        m->ctx, "How the coefficients vary together.%s%s",
        wants_correlation ? " Their sds differ widely, so the colours show correlations."
                          : " Each chart has its own scale.",
        count < posterior.count
            ? format_text(m->ctx, " These are the first %zu of %zu.", count, posterior.count)
            : "");
    return BF_OK;
}

static bf_status draw_function(const model_view *m, figure *f) {
    size_t input = 0;
    slice points;
    BF_TRY(choose_axes(m, false, 1, &input, &(size_t){0}));
    BF_TRY(slice_along(m, input, m->inputs[input].span, FUNCTION_POINTS, &points));
    const double *x = points.columns[input];
    for (int is_posterior = prior_obstacle(m) != NULL; is_posterior < 2; is_posterior++) {
        double *covariance = NULL;
        chart *c = NULL;
        points.from_prior = !is_posterior;
        BF_TRY(slice_covariance(&points, &covariance));
        BF_TRY(figure_add(f, is_posterior ? "Posterior covariance" : "Prior covariance",
                          m->ctx->arena, &c, m->ctx->error));
        c->x = axis_of_cells(m->inputs[input].axis, points.count, x);
        c->y = c->x;
        fill_with(c, covariance, points.count);
        if (interval_with(interval_empty(), points.count * points.count, covariance).low > 0) {
            c->heat.colors = COLORMAP_SD;
            c->heat.key.range = interval_empty();
        }
        c->hover = (readout){.rule = NEAREST_CELL, .count = points.count, .rows = points.count};
        chart_add_readout(c, c->x.label, &c->x, x);
        chart_add_readout(c, c->y.label, &c->y, x);
        chart_add_readout(c, "covariance", NULL, covariance);
    }
    f->caption = format_text(
        m->ctx, "How the function's values vary together. Each chart has its own scale.%s",
        held_text(m, input, SIZE_MAX));
    return BF_OK;
}

bf_status draw_covariance(model_view *m, figure *f) {
    f->title = "Covariance";
    f->columns = 2;
    return is_of_coefficients(m) ? draw_coefficient_matrices(m, f) : draw_function(m, f);
}
