/* The steps and the cycles that a series has in its basis. */
#include "explain/fitted_parts.h"

/* Returns the first of a component's terms. */
static size_t first_term(const bf_member *member, size_t index) {
    size_t term = 1;
    while (bf_component_of_term(member, term) != index) {
        term++;
    }
    return term;
}

double bf_period_of_component(const bf_member *member, size_t index) {
    const bf_basis *basis = &member->resolved.basis;
    return bf_is_series_part(member, index)
               ? bf_period_of_shape(basis, basis->terms[first_term(member, index)].shape)
               : bf_period_of_term(member, index);
}

bf_status bf_examine_series_part(const bf_fitted_parts *fit, bf_term_finding *found) {
    const bf_inputs *inputs = fit->member->inputs;
    BF_TRY(BF_NEW(fit->scratch, found->uses, bf_own_count(inputs), fit->error));
    found->uses[bf_time_input(inputs)] = true;
    return BF_OK;
}

static double coefficient_of(const bf_fitted_parts *fit, size_t term) {
    const json_t *entry = json_array_get(json_object_get(fit->summary->root, "coefficients"), term);
    return json_number_value(json_object_get(entry, "mean"));
}

/* Returns the day whose effect lies farthest from their mean. The first day's is 0. */
static size_t strongest_day(const bf_fitted_parts *fit, size_t first) {
    size_t days = BF_MONTHDAY_TRANSFORM.level_count;
    double mean = 0;
    for (size_t k = 1; k < days; k++) {
        mean += coefficient_of(fit, first + k - 1) / (double)days;
    }
    size_t strongest = 1;
    double farthest = fabs(mean);
    for (size_t k = 1; k < days; k++) {
        double distance = fabs(coefficient_of(fit, first + k - 1) - mean);
        strongest = distance > farthest ? k + 1 : strongest;
        farthest = fmax(farthest, distance);
    }
    return strongest;
}

const char *bf_word_series_part(const bf_fitted_parts *fit, size_t index, bf_text *text) {
    const bf_inputs *inputs = fit->member->inputs;
    const bf_basis *basis = &fit->member->resolved.basis;
    size_t time = bf_time_input(inputs);
    size_t term = first_term(fit->member, index);
    const bf_factor *step = bf_step_of_shape(basis, basis->terms[term].shape);
    double period = bf_period_of_component(fit->member, index);
    if (step != NULL) {
        double size = coefficient_of(fit, term);
        bf_text_add(text, "a step %s by %s at %s = ", size > 0 ? "up" : "down",
                    bf_digits_of(fabs(size), 3).text, inputs->items[time].name);
        bf_expr_add_point(text, inputs, &time, 1, step->center, true, 10);
        bf_word_typical(fit, text);
        return "change";
    }
    if (period == BF_MONTHDAY_TRANSFORM.period) {
        bf_text_add(text, "an effect of the day of the month, strongest on day %zu",
                    strongest_day(fit, term));
    } else {
        bf_text_add(text, "a cycle in %s with a period of ", inputs->items[time].name);
        bf_expr_add_point(text, inputs, &time, 1, &period, false, 4);
    }
    return "cycle";
}
