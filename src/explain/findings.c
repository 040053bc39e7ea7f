/* What a fitted model has found: its components, and how much each input matters. */
#include "explain/fitted_parts.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_POINTS = 256,
    POINTS_WITH_LEVELS = 4096, /* so that a rare level is among them */
    FEWEST_POINTS = 16
};

/* Kernel values to spend on the inputs' effects. */
static const double EFFECT_BUDGET = 3e8;

static bf_status open_study(bf_study *s) {
    const bf_block *rows = &s->model->gp->rows;
    size_t total = rows->inputs.rows;
    double cost = s->model->gp->problem.solver->prediction_cost(s->model->gp) *
                  pow((double)rows->inputs.columns, 2);
    double most =
        bf_inputs_have_category(&s->model->roles.inputs) ? POINTS_WITH_LEVELS : USUAL_POINTS;
    size_t count = bf_min(total, (size_t)fmax(FEWEST_POINTS, fmin(most, EFFECT_BUDGET / cost)));
    BF_TRY(bf_block_new(count, rows->inputs.columns, s->scratch, &s->points, s->error));
    size_t *chosen = NULL;
    BF_TRY(bf_spread_indices(count, total, 0, s->scratch, &chosen, s->error));
    for (size_t i = 0; i < count; i++) {
        bf_block_copy_row(rows, chosen[i], &s->points, s->points.inputs.rows++);
        s->points.values[BF_OFFSET][i] = 0;
    }
    bf_pad_points(s->points.inputs);
    s->negligible =
        fmax(1e-5 * s->model->gp->problem.target_scale,
             fmin(0.5, 2.5 / sqrt(s->model->summary.target.count)) * s->model->posterior.noise_sd);
    BF_TRY(bf_predictor_new(s->model, (bf_predictor_request){.capacity = count}, s->scratch,
                            &s->predictor, s->error));
    BF_TRY(bf_matrix_new(count, s->model->gp->kernel.summands, s->scratch, &s->parts, s->error));
    for (size_t k = 0; k < s->parts.columns; k++) {
        BF_TRY(
            bf_predictor_run(&s->predictor, &s->points, (bf_view){k, SIZE_MAX, 0}, true, s->error));
        memcpy(bf_at(s->parts, 0, k), s->predictor.mean, count * sizeof(double));
    }
    return BF_OK;
}

/* Gives a component its role, and every input that it reads. */
static void put_structure(const bf_model *model, size_t index, bf_summary *summary, json_t *entry) {
    const bf_basis *basis = &model->resolved.basis;
    const bf_kernel_node *term = bf_component_kernel(model, index);
    json_t *columns = bf_summary_put(summary, entry, "columns", json_array());
    for (size_t d = 0; d < basis->inputs->count; d++) {
        bool reads = term != NULL && bf_node_has_column(term, d);
        for (size_t t = 1; term == NULL && !reads && t < basis->term_count; t++) {
            reads = bf_component_of_term(model, t) == index && bf_term_has_column(basis, t, d);
        }
        if (reads) {
            bf_summary_put(summary, columns, NULL, json_string(basis->inputs->items[d].name));
        }
    }
    const char *role = json_array_size(columns) > 0 ? "basis" : "intercept";
    bf_summary_put(summary, entry, "role", json_string(term != NULL ? "kernel" : role));
}

static bf_status put_component(bf_study *s, size_t index, json_t *list) {
    const bf_model *model = s->model;
    const bf_kernel_node *term = bf_component_kernel(model, index);
    const bf_kernel_node *cycle = term != NULL ? bf_node_find(term, bf_node_is_cycle) : NULL;
    bf_text words = {.arena = s->scratch};
    bf_text kernel = {.arena = s->scratch};
    const char *kind = "basis";
    double sd = NAN;
    if (term != NULL) {
        bf_moments moments = bf_moments_of(s->parts.rows, bf_at(s->parts, 0, index), NULL);
        bf_kernel_printer printer = {
            .kernel = &model->gp->kernel, .values = model->gp->problem.values, .text = &kernel};
        bf_kernel_print_node(&printer, term, " + ");
        sd = sqrt(moments.squares / moments.count);
        bool is_faint = sd < s->negligible && cycle == NULL &&
                        (model->gp->kernel.summands == 1 || sd < 0.1 * model->posterior.noise_sd);
        kind = is_faint ? "negligible" : bf_word_term(s, index, &words);
        if (is_faint) {
            bf_text_add(&words, "no %svariation that stands out from the noise",
                        model->gp->kernel.summands > 1 ? "other " : "");
        }
    } else {
        bf_word_basis(model, index, &words);
    }
    json_t *entry = bf_summary_put(s->summary, list, NULL, json_object());
    bf_summary_put(s->summary, entry, "kind", json_string(kind));
    bf_summary_put(s->summary, entry, "description", bf_json_text(bf_text_peek(&words)));
    bf_summary_put(s->summary, entry, "kernel",
                   bf_json_text(term != NULL ? bf_text_peek(&kernel) : NULL));
    json_t *inputs =
        bf_summary_put(s->summary, entry, "inputs", term != NULL ? json_array() : json_null());
    for (size_t d = 0; term != NULL && d < model->roles.inputs.count; d++) {
        if (bf_node_has_column(term, d)) {
            bf_summary_put(s->summary, inputs, NULL,
                           json_string(model->roles.inputs.items[d].name));
        }
    }
    bf_summary_put(s->summary, entry, "sd", bf_json_number(sd));
    bf_summary_put(
        s->summary, entry, "period",
        bf_json_number(cycle != NULL
                           ? model->gp->problem.values[bf_leaf_index(cycle, BF_PARAMETER_PERIOD, 0)]
                           : NAN));
    put_structure(model, index, s->summary, entry);
    return words.failed || kernel.failed ? BF_FAIL_MEMORY(s->error) : BF_OK;
}

/* The sd of the change in the mean when the input is swapped between rows, over root 2. For an
 * input that acts alone, that is the sd of its own effect. */
static bf_status measure_effect(bf_study *s, size_t column, const double *means,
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

static bf_status put_effects(bf_study *s, json_t *effects, json_t *irrelevant) {
    const bf_inputs *inputs = &s->model->roles.inputs;
    size_t count = s->points.inputs.rows;
    size_t *partners = NULL;
    double *means = NULL;
    BF_TRY(BF_NEW(s->scratch, partners, count, s->error));
    BF_TRY(BF_NEW(s->scratch, means, 2 * count, s->error));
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
        BF_TRY(measure_effect(s, d, means, partners, means + count, &effect));
        bf_summary_put(s->summary, effects, inputs->items[d].name, bf_json_number(effect));
        if (effect < s->negligible) {
            bf_summary_put(s->summary, irrelevant, NULL, json_string(inputs->items[d].name));
        }
    }
    return BF_OK;
}

bf_status bf_summary_put_findings(const bf_model *model, bf_arena *scratch, bf_summary *summary,
                                  bf_error *error) {
    bf_study s = {.model = model, .summary = summary, .scratch = scratch, .error = error};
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
