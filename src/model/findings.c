/* What a fitted model says in plain words: its components, and how much each input matters. Both
 * are measured on the posterior mean at some of a GP's rows, with the most probable
 * hyperparameters. */
#include "model/components.h"
#include "model/predictor.h"
#include "model/summary.h"

#include "common/calendar.h"

#include <math.h>
#include <string.h>

enum {
    MOST_POINTS = 256,
    FEWEST_POINTS = 16,
    DIGITS = 4
};

/* Kernel values to spend on the inputs' effects. */
static const double EFFECT_BUDGET = 3e8;

typedef struct {
    const bf_model *model;
    bf_summary *summary;
    bf_block points;
    bf_predictor predictor;
    double negligible; /* an sd that chance alone could give a fitted part */
    bf_arena *scratch;
    bf_error *error;
} study;

static bf_status open_study(study *s) {
    const bf_block *rows = &s->model->gp->rows;
    size_t total = rows->inputs.rows;
    double cost = (double)total * pow((double)rows->inputs.columns, 2);
    size_t count =
        bf_min(total, (size_t)fmax(FEWEST_POINTS, fmin(MOST_POINTS, EFFECT_BUDGET / cost)));
    BF_TRY(bf_block_new(count, rows->inputs.columns, s->scratch, &s->points, s->error));
    for (size_t i = 0; i < count; i++) {
        size_t first = i * total / count;
        size_t row = first + bf_mix_bits(i) % ((i + 1) * total / count - first);
        bf_block_copy_row(rows, row, &s->points, s->points.inputs.rows++);
        s->points.values[BF_OFFSET][i] = 0;
    }
    bf_pad_points(s->points.inputs);
    s->negligible =
        fmax(2e-3 * s->model->gp->problem.target_scale,
             fmin(0.5, 2.5 / sqrt(s->model->summary.target.count)) * s->model->posterior.noise_sd);
    return bf_predictor_new(s->model, (bf_predictor_request){.capacity = count}, s->scratch,
                            &s->predictor, s->error);
}

static double value_of(const study *s, const bf_kernel_node *leaf, size_t slot) {
    return s->model->gp->problem.values[leaf->slots[slot].first];
}

static void add_value(const study *s, bf_text *text, const bf_kernel_node *leaf, size_t slot) {
    const bf_kernel *kernel = &s->model->gp->kernel;
    const bf_parameter *parameter = &kernel->parameters[leaf->slots[slot].first];
    bf_expr_add_value(
        text, value_of(s, leaf, slot), bf_parameter_measure(kernel, parameter),
        parameter->kind == BF_PARAMETER_LENGTH ? 2 : DIGITS + 2 * bf_is_position(parameter->kind));
}

static const char *first_column(const study *s, const bf_kernel_node *leaf) {
    return s->model->roles.inputs.items[*leaf->columns].name;
}

/* The least-squares line through the latest means, and the share of their variance that it has. */
static double slope_along(const study *s, size_t column, double *share) {
    size_t count = s->points.inputs.rows;
    const double *x = bf_at(s->points.inputs, 0, column);
    bf_moments along = bf_moments_of(count, x, NULL);
    bf_moments values = bf_moments_of(count, s->predictor.mean, NULL);
    double products = 0;
    for (size_t i = 0; i < count; i++) {
        products += (x[i] - along.mean) * (s->predictor.mean[i] - values.mean);
    }
    *share = products / along.squares * products / values.squares;
    return products / along.squares;
}

static void word_trend(const study *s, size_t column, bool is_straight, double slope,
                       bf_text *text) {
    static const char *const UNITS[][2] = {{"y", "year"},   {"d", "day"},
                                           {"h", "hour"},   {"min", "minute"},
                                           {"s", "second"}, {"ms", "millisecond"}};
    const bf_input *input = &s->model->roles.inputs.items[column];
    bf_range range = bf_range_of(s->points.inputs.rows, bf_at(s->points.inputs, 0, column));
    const bf_time_unit *unit =
        input->type == BF_COLUMN_DATE ? bf_time_unit_for((range.high - range.low) / 2) : NULL;
    bf_text_add(text, "a %s trend, which %s by %s per ", is_straight ? "straight" : "curved",
                slope > 0 ? "rises" : "falls",
                bf_digits_of(fabs(slope) * (unit != NULL ? bf_duration_days(1, unit) : 1), 3).text);
    for (size_t i = 0; unit != NULL && i < BF_LENGTH(UNITS); i++) {
        bf_text_add(text, "%s", strcmp(unit->name, UNITS[i][0]) == 0 ? UNITS[i][1] : "");
    }
    bf_text_add(text, "%s%s%s", unit == NULL ? "unit of " : "", unit == NULL ? input->name : "",
                is_straight ? "" : " on average");
}

static bool has_columns(const bf_kernel_node *node) {
    return node->column_count > 0 && strcmp(bf_node_name(node), "category") != 0;
}

static void word_cycle(const study *s, const bf_kernel_node *term, bf_text *text) {
    const bf_kernel_node *cycle = bf_node_find(term, bf_node_is_cycle);
    const bf_kernel_node *drift = bf_node_find(term, bf_node_is_stationary);
    bf_text_add(text, "a cycle in %s with a period of ", first_column(s, cycle));
    add_value(s, text, cycle, 1);
    if (bf_node_find(term, bf_node_is_linear) != NULL) {
        bf_text_add(text, ", whose size has a trend");
    }
    if (drift != NULL && drift->column_count == 1 && *drift->columns == *cycle->columns) {
        bf_text_add(text, ", whose shape drifts over about ");
        add_value(s, text, drift, 1);
    }
}

static void word_variation(const study *s, const bf_kernel_node *leaf, bf_text *text) {
    const char *name = bf_node_name(leaf);
    bool is_rough = strcmp(name, "matern12") == 0;
    bf_text_add(text, "%svariation",
                !bf_node_is_stationary(leaf)    ? ""
                : is_rough                      ? "rough "
                : strcmp(name, "matern32") == 0 ? "fairly smooth "
                                                : "smooth ");
    if (leaf->column_count > 1) {
        bf_text_add(text, " with %zu inputs together", leaf->column_count);
        return;
    }
    bf_text_add(text, " with %s", first_column(s, leaf));
    if (bf_node_is_stationary(leaf)) {
        bf_text_add(text, ", over lengths of about ");
        add_value(s, text, leaf, 1);
    }
}

/* Words a term whose means are the latest, and returns its kind. */
static const char *word_term(const study *s, const bf_kernel_node *term, bf_text *text) {
    const bf_kernel_node *change = bf_node_find(term, bf_node_is_change);
    const bf_kernel_node *leaf = bf_node_find(term, bf_node_is_stationary);
    leaf = leaf != NULL ? leaf : bf_node_find(term, has_columns);
    if (change != NULL) {
        bf_text_add(text, "a change at %s = ", first_column(s, change));
        add_value(s, text, change, 1);
        if (bf_node_find(term, bf_node_is_cycle) != NULL) {
            bf_text_add(text, ", in ");
            word_cycle(s, term, text);
        }
        return "change";
    }
    if (bf_node_find(term, bf_node_is_cycle) != NULL) {
        word_cycle(s, term, text);
        return "cycle";
    }
    if (leaf == NULL) {
        bf_text_add(text, "the term %s",
                    *bf_node_name(term) != '\0' ? bf_node_name(term) : "of the kernel");
        return "variation";
    }
    double share = 0;
    double slope = slope_along(s, *leaf->columns, &share);
    const bf_kernel_node *line = bf_node_find(s->model->gp->kernel.root, bf_node_is_linear);
    if (leaf->column_count == 1 && share > 0.8 && line != NULL && line != leaf &&
        bf_node_is_linear(bf_kernel_summand(&s->model->gp->kernel, line->summand))) {
        bf_text_add(text, "a slow bend in the trend along %s", first_column(s, leaf));
        return "trend";
    }
    if (leaf->column_count == 1 && share > 0.8) {
        word_trend(s, *leaf->columns, share > 0.999, slope, text);
        return "trend";
    }
    if (bf_node_is_linear(term)) {
        bf_text_add(text, "a straight trend in %zu inputs", leaf->column_count);
        return "trend";
    }
    word_variation(s, leaf, text);
    return "variation";
}

static void word_basis(const bf_model *model, size_t component, bf_text *text) {
    const bf_basis *basis = &model->resolved.basis;
    const char *names[4];
    size_t count = 0;
    for (size_t t = 1; t < basis->term_count; t++) {
        if (bf_component_of_term(model, t) == component) {
            names[bf_min(count, BF_LENGTH(names) - 1)] = basis->terms[t].name;
            count++;
        }
    }
    bool has_intercept =
        bf_model_has_intercept(model) && bf_component_of_term(model, 0) == component;
    bf_text_add(text, "%s%s%s", has_intercept ? "the mean level" : "",
                has_intercept && count > 0 ? " and " : "",
                count == 0   ? ""
                : count == 1 ? "the term "
                             : "the terms ");
    bf_text_add_names(text, names, count, BF_LENGTH(names) - 1);
}

static bf_status put_component(study *s, size_t index, json_t *list) {
    const bf_model *model = s->model;
    const bf_kernel_node *term = bf_component_kernel(model, index);
    const bf_kernel_node *cycle = term != NULL ? bf_node_find(term, bf_node_is_cycle) : NULL;
    bf_text words = {.arena = s->scratch};
    bf_text kernel = {.arena = s->scratch};
    const char *kind = "basis";
    double sd = NAN;
    if (term != NULL) {
        BF_TRY(bf_predictor_run(&s->predictor, &s->points, (bf_view){index, SIZE_MAX}, true,
                                s->error));
        bf_moments moments = bf_moments_of(s->points.inputs.rows, s->predictor.mean, NULL);
        bf_kernel_printer printer = {
            .kernel = &model->gp->kernel, .values = model->gp->problem.values, .text = &kernel};
        bf_kernel_print_node(&printer, term, " + ");
        sd = sqrt(moments.squares / moments.count);
        bool is_faint = sd < s->negligible && cycle == NULL &&
                        (model->gp->kernel.summands == 1 || sd < 0.1 * model->posterior.noise_sd);
        kind = is_faint ? "negligible" : word_term(s, term, &words);
        bf_text_add(&words, "%s", is_faint ? "no variation that stands out from the noise" : "");
    } else {
        word_basis(model, index, &words);
    }
    json_t *entry = bf_summary_put(s->summary, list, NULL, json_object());
    bf_summary_put(s->summary, entry, "kind", json_string(kind));
    bf_summary_put(s->summary, entry, "description", bf_json_text(bf_text_peek(&words)));
    bf_summary_put(s->summary, entry, "kernel",
                   bf_json_text(term != NULL ? bf_text_peek(&kernel) : NULL));
    bf_summary_put(s->summary, entry, "sd", bf_json_number(sd));
    bf_summary_put(s->summary, entry, "period",
                   bf_json_number(cycle != NULL ? value_of(s, cycle, 1) : NAN));
    return words.failed || kernel.failed ? BF_FAIL_MEMORY(s->error) : BF_OK;
}

/* The sd of the change in the mean when the input is swapped between rows, over root 2. For an
 * input that acts alone, that is the sd of its own effect. */
static bf_status measure_effect(study *s, size_t column, const double *means,
                                const size_t *partners, double *own, double *effect) {
    size_t count = s->points.inputs.rows;
    double *x = bf_at(s->points.inputs, 0, column);
    memcpy(own, x, count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        x[i] = own[partners[i]];
    }
    BF_TRY(bf_predictor_run(&s->predictor, &s->points, BF_WHOLE_VIEW, true, s->error));
    memcpy(x, own, count * sizeof(double));
    *effect = 0;
    for (size_t i = 0; i < count; i++) {
        *effect = hypot(*effect, (s->predictor.mean[i] - means[i]) / sqrt(2 * (double)count));
    }
    return BF_OK;
}

static bf_status put_effects(study *s, json_t *effects, json_t *irrelevant) {
    const bf_inputs *inputs = &s->model->roles.inputs;
    size_t count = s->points.inputs.rows;
    size_t partners[MOST_POINTS];
    double means[MOST_POINTS];
    double own[MOST_POINTS];
    for (size_t i = 0; i < count; i++) {
        size_t other =
            i > 0 ? bf_mix_bits(i) % i : 0; /* Sattolo's shuffle leaves no row in place */
        partners[i] = i;
        partners[i] = partners[other];
        partners[other] = i;
    }
    BF_TRY(bf_predictor_run(&s->predictor, &s->points, BF_WHOLE_VIEW, true, s->error));
    memcpy(means, s->predictor.mean, count * sizeof(double));
    for (size_t d = 0; d < inputs->count; d++) {
        double effect = 0;
        BF_TRY(measure_effect(s, d, means, partners, own, &effect));
        bf_summary_put(s->summary, effects, inputs->items[d].name, bf_json_number(effect));
        if (effect < s->negligible) {
            bf_summary_put(s->summary, irrelevant, NULL, json_string(inputs->items[d].name));
        }
    }
    return BF_OK;
}

bf_status bf_summary_put_findings(const bf_model *model, bf_arena *scratch, bf_summary *summary,
                                  bf_error *error) {
    study s = {.model = model, .summary = summary, .scratch = scratch, .error = error};
    bool has_rows = bf_model_site_count(model) > 0;
    json_t *components = bf_summary_put(summary, summary->root, "components", json_array());
    json_t *effects =
        bf_summary_put(summary, summary->root, "effects", has_rows ? json_object() : json_null());
    json_t *irrelevant = bf_summary_put(summary, summary->root, "irrelevant_inputs",
                                        has_rows ? json_array() : json_null());
    BF_TRY(has_rows ? open_study(&s) : BF_OK);
    for (size_t k = 0; (has_rows || model->gp == NULL) && k < model->component_count; k++) {
        BF_TRY(put_component(&s, k, components));
    }
    return has_rows ? put_effects(&s, effects, irrelevant) : BF_OK;
}
