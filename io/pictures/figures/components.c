/* The additive parts, each along the input or two with which it varies most. */
#include "io/pictures/figures/figures.h"

#include <ctype.h>
#include <math.h>

enum {
    MOST_COMPONENTS = 9,
    MOST_SUMMED = 64,
    MOST_PROBED = 24,
    PROBES = 23, /* prime, so that the steps seldom fall in with a cycle */
    MOST_CYCLES = 50,
    CYCLES_ENLARGED = 6
};

static bool is_finding(const model_view *m, size_t k) {
    return !is_intercept_component(m, k) && !is_remainder_component(m, k);
}

size_t varying_components(const model_view *m) {
    size_t count = 0;
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        count += is_finding(m, k);
    }
    return count;
}

const char *components_obstacle(const model_view *m) {
    return m->input_count == 0 || varying_components(m) == 0 ? "the model has no part that varies"
                                                             : NULL;
}

/* Sets inputs[0] to the input that changes component k most. Sets inputs[1] to the other if just
 * two numbers or dates move it, and else to SIZE_MAX. */
static bf_status find_inputs(const model_view *m, size_t k, const char *name, size_t inputs[2]) {
    double changes[2] = {0, 0};
    size_t varying_inputs = 0;
    inputs[0] = m->ranking[0];
    inputs[1] = SIZE_MAX;
    for (size_t rank = 0; m->input_count > 1 && rank < bf_min(m->input_count, MOST_PROBED);
         rank++) {
        size_t d = m->ranking[rank];
        if (!list_at_has(m->summary, "components.%zu.columns", k, m->inputs[d].axis.label)) {
            continue;
        }
        slice points;
        double *values = NULL;
        BF_TRY(slice_along(m, d, m->inputs[d].span, PROBES, &points));
        BF_TRY(slice_predict(&points, 1, &name, &values));
        double change = interval_width(interval_with(interval_empty(), points.count, values));
        varying_inputs += change > 0;
        /* A curve says more than levels do. */
        change *= m->inputs[d].axis.type == BF_COLUMN_CATEGORY ? 1e-6 : 1;
        if (change > changes[0]) {
            inputs[1] = changes[0] > 0 ? inputs[0] : SIZE_MAX;
            changes[1] = changes[0];
        }
        size_t place = change > changes[0] ? 0 : 1;
        inputs[place] = change > changes[place] ? d : inputs[place];
        changes[place] = fmax(change, changes[place]);
    }
    if (varying_inputs != 2 || inputs[1] == SIZE_MAX ||
        m->inputs[inputs[1]].axis.type == BF_COLUMN_CATEGORY ||
        m->inputs[inputs[0]].axis.type == BF_COLUMN_CATEGORY) {
        inputs[1] = SIZE_MAX;
    }
    return BF_OK;
}

static bf_status add_component_map(const model_view *m, figure *f, const char *title,
                                   const char *name, const size_t inputs[2]) {
    plane grid;
    double *values = NULL;
    chart *c = NULL;
    f->columns = 2;
    BF_TRY(plane_over(m, inputs[0], inputs[1], false, &grid));
    BF_TRY(slice_predict(&grid.points, 1, &name, &values));
    interval range = interval_with(interval_empty(), grid.points.count, values);
    return add_map(&grid, f, title, name, values,
                   range.low < 0 && range.high > 0 ? COLORMAP_DIVERGING : COLORMAP_SEQUENTIAL, &c);
}

static bf_status add_component_curve(const model_view *m, figure *f, const char *title,
                                     const char *name, size_t k, size_t input) {
    const char *names[2] = {name, format_text(m->ctx, "%s_sd", name)};
    const input_view *view = &m->inputs[input];
    double period = m->numeric_count == 1 ? number_at(m->summary, "components.%zu.period", k) : NAN;
    slice points;
    double *results[2];
    double *ends = NULL;
    chart *c = NULL;
    if (view->grid == NULL && interval_width(view->span) > MOST_CYCLES * period &&
        period > 1e-9 * fabs(view->observed.high)) {
        interval range = {view->observed.high - CYCLES_ENLARGED * period, view->observed.high};
        title = format_text(m->ctx, "%s (its last %d cycles)", title, CYCLES_ENLARGED);
        BF_TRY(slice_along(m, input, range, 601, &points));
    } else {
        BF_TRY(slice_across(m, input,
                            m->numeric_count == 1 ? curve_point_count(m, input, view->span) : 101,
                            &points));
    }
    BF_TRY(slice_predict(&points, 2, names, results));
    BF_TRY(BF_NEW(m->ctx->arena, ends, 2 * points.count, m->ctx->error));
    for (size_t i = 0; i < points.count; i++) {
        ends[i] = results[0][i] - 2 * results[1][i];
        ends[points.count + i] = results[0][i] + 2 * results[1][i];
    }
    BF_TRY(add_curve_chart(m, f, title, input, points.columns[input], points.count, &c));
    c->y.label = m->family.link != NULL   ? scale_text(m)
                 : has_nonlinear_scale(m) ? format_text(m->ctx, "%s %s", scale_text(m), m->target)
                                          : m->target;
    c->aspect = m->numeric_count == 1 ? 0.17 : 0;
    add_estimate(c,
                 (layer){.color = HUE_BLUE,
                         .thickness = points.count > 600 ? 1.1 : 0,
                         .count = points.count,
                         .x = points.columns[input],
                         .y = results[0]},
                 ends, ends + points.count, NULL);
    chart_add_readout(c, names[0], NULL, results[0]);
    chart_add_readout(c, names[1], NULL, results[1]);
    return BF_OK;
}

static bool is_trend(const model_view *m, size_t k) {
    return m->numeric_count == 1 && bf_model_component_count(m->model) <= MOST_SUMMED &&
           bf_summary_length(m->summary, format_text(m->ctx, "components.%zu.columns", k)) == 1 &&
           strcmp(text_at(m->summary, "components.%zu.kind", k), "trend") == 0;
}

/* The parts of a trend and the intercept can stand in for one another, so that only their sum is
 * well known. */
static bool is_summed_with_trend(const model_view *m, size_t k) {
    return is_trend(m, k) || is_intercept_component(m, k);
}

static size_t count_trend_parts(const model_view *m) {
    size_t count = 0;
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        count += is_summed_with_trend(m, k);
    }
    return count;
}

/* Writes the numbers of those parts, as in "1+2+5". */
static const char *trend_numbers(const model_view *m) {
    const char *numbers = "";
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        if (is_summed_with_trend(m, k)) {
            numbers = format_text(m->ctx, "%s%s%zu", numbers, *numbers != '\0' ? "+" : "", k + 1);
        }
    }
    return numbers;
}

static bf_status add_component(const model_view *m, figure *f, size_t k) {
    const char *numbers = is_trend(m, k) ? trend_numbers(m) : format_text(m->ctx, "%zu", k + 1);
    const char *words = is_trend(m, k) && count_trend_parts(m) > 1
                            ? "the trend, with the mean level"
                            : text_at(m->summary, "components.%zu.description", k);
    const char *name = format_text(m->ctx, "component_%s", numbers);
    const char *title =
        format_text(m->ctx, "%s. %c%s", numbers, toupper(*words), words + (*words != '\0'));
    size_t inputs[2];
    BF_TRY(context_check_texts(m->ctx));
    BF_TRY(find_inputs(m, k, name, inputs));
    return inputs[1] != SIZE_MAX ? add_component_map(m, f, title, name, inputs)
                                 : add_component_curve(m, f, title, name, k, inputs[0]);
}

/* Removes a band, and returns true, if it shows only a constant. A periodic term holds one, which
 * trades against the intercept. Where that alone is wider than the whole curve, the band would
 * flatten it and say nothing of its shape. */
static bool drop_band_of_constant(chart *c) {
    layer *band = c->layers;
    if (c->layer_count != 2 || band->kind != MARK_BAND) {
        return false;
    }
    double narrowest = INFINITY;
    for (size_t i = 0; i < band->count; i++) {
        narrowest = fmin(narrowest, band->end[i] - band->y[i]);
    }
    if (narrowest <= interval_width(interval_with(interval_empty(), band[1].count, band[1].y))) {
        return false;
    }
    *band = c->layers[--c->layer_count];
    return true;
}

/* Says what the parts sum to. */
static const char *sum_text(const model_view *m) {
    if (m->family.link != NULL) {
        return scaled_target_text(m);
    }
    return format_text(m->ctx, "the function%s%s",
                       has_nonlinear_scale(m) ? format_text(m->ctx, "'s %s", scale_text(m)) : "",
                       has_bound(m)
                           ? format_text(m->ctx, ", before it is cut off at the %s", bounds_text(m))
                           : "");
}

bf_status draw_components(model_view *m, figure *f) {
    size_t count = 0;
    bool has_curve = false;
    chart *trend = NULL;
    bool lacks_band = false;
    f->columns = m->numeric_count == 1 ? 1 : 3;
    for (size_t k = 0; k < bf_model_component_count(m->model); k++) {
        if (is_finding(m, k) && !(trend != NULL && is_trend(m, k)) && count++ < MOST_COMPONENTS) {
            BF_TRY(add_component(m, f, k));
            has_curve |= f->last->heat.values == NULL;
            trend = is_trend(m, k) ? f->last : trend;
            lacks_band |= number_at(m->summary, "components.%zu.period", k) > 0 &&
                          drop_band_of_constant(f->last);
        }
    }
    if (lacks_band && trend != NULL) {
        drop_band_of_constant(trend);
    }
    bool is_local = solver_has_trait(m, "local");
    f->title = "Components";
    f->caption = format_text(
        m->ctx, "%s parts sum to %s.%s Each has its own scale.%s%s%s%s%s%s",
        trend != NULL ? "The" : "With the mean level, the", sum_text(m), scaled_link_note(m),
        fading_note(f),
        has_curve ? " A band reaches 2 sds to each side, and is wide where the parts can stand in "
                    "for one another."
                  : "",
        lacks_band ? " It is left out where it would show only that the level of a cycle is open."
                   : "",
        is_local ? " They are told apart by nearby rows alone, so slow parts mix." : "",
        count > MOST_COMPONENTS
            ? format_text(m->ctx, " These are the first %d of %zu.", MOST_COMPONENTS, count)
            : "",
        has_curve || m->input_count > 2 ? held_text(m, SIZE_MAX, SIZE_MAX) : "");
    return BF_OK;
}
