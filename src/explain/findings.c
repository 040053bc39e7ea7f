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

/* Chance can give a part an sd of a few noise sds over the root of the rows. So many count as
 * negligible, up to a share of the noise sd, and down to one of the target's scale for rounding. */
static const double CHANCE_SDS = 2.5;
static const double MOST_NEGLIGIBLE = 0.5;
static const double LEAST_NEGLIGIBLE = 1e-5;

/* Of the noise sd. Terms of a sum share out the signal, so each must also be below this. */
static const double FAINT_TERM = 0.1;

static bf_status evaluate_parts(bf_fitted_parts *fit) {
    const bf_block *rows = &fit->member->gp->rows;
    size_t total = rows->inputs.rows;
    double cost = fit->member->gp->problem.solver->prediction_cost(fit->member->gp) *
                  pow((double)rows->inputs.columns, 2);
    double most = bf_inputs_have_category(fit->member->inputs) ? POINTS_WITH_LEVELS : USUAL_POINTS;
    size_t count = bf_min(total, (size_t)fmax(FEWEST_POINTS, fmin(most, EFFECT_BUDGET / cost)));
    BF_TRY(bf_block_new(count, rows->inputs.columns, fit->scratch, &fit->points, fit->error));
    size_t *chosen = NULL;
    BF_TRY(bf_spread_indices(count, total, 0, fit->scratch, &chosen, fit->error));
    for (size_t i = 0; i < count; i++) {
        bf_block_copy_row(rows, chosen[i], &fit->points, fit->points.inputs.rows++);
        fit->points.values[BF_OFFSET][i] = 0;
    }
    bf_pad_points(fit->points.inputs);
    fit->noise = bf_member_typical_noise(fit->member);
    fit->negligible =
        fmax(LEAST_NEGLIGIBLE * fit->member->gp->problem.target_scale,
             fmin(MOST_NEGLIGIBLE, CHANCE_SDS / sqrt(fit->member->statistics.target.count)) *
                 fit->noise);
    BF_TRY(bf_predictor_new(fit->member, (bf_predictor_request){.capacity = count}, fit->scratch,
                            &fit->predictor, fit->error));
    BF_TRY(bf_matrix_new(count, fit->member->gp->kernel.summands, fit->scratch, &fit->parts,
                         fit->error));
    for (size_t k = 0; k < fit->parts.columns; k++) {
        BF_TRY(bf_predictor_run(&fit->predictor, &fit->points, (bf_view){k, SIZE_MAX, 0}, true,
                                fit->error));
        memcpy(bf_at(fit->parts, 0, k), fit->predictor.mean, count * sizeof(double));
    }
    return BF_OK;
}

/* Gives a component its role, and every input that it reads. */
static void put_structure(const bf_member *member, size_t index, bf_summary *summary,
                          json_t *entry) {
    const bf_basis *basis = &member->resolved.basis;
    const bf_kernel_node *term = bf_component_kernel(member, index);
    json_t *columns = bf_summary_put(summary, entry, "columns", json_array());
    for (size_t d = 0; d < basis->inputs->count; d++) {
        bool reads = term != NULL && bf_node_has_column(term, d);
        for (size_t t = 1; term == NULL && !reads && t < basis->term_count; t++) {
            reads = bf_component_of_term(member, t) == index && bf_term_has_column(basis, t, d);
        }
        if (reads) {
            bf_summary_put(summary, columns, NULL, json_string(basis->inputs->items[d].name));
        }
    }
    const char *role = json_array_size(columns) > 0 ? "basis" : "intercept";
    role = bf_is_remainder(member, index) ? "remainder" : role;
    bf_summary_put(summary, entry, "role", json_string(term != NULL ? "kernel" : role));
}

static bf_status put_component(bf_fitted_parts *fit, size_t index, json_t *list) {
    const bf_member *member = fit->member;
    const bf_kernel_node *term = bf_component_kernel(member, index);
    const bf_kernel_node *cycle = term != NULL ? bf_node_find(term, bf_node_is_cycle) : NULL;
    bf_text words = {.arena = fit->scratch};
    bf_text kernel = {.arena = fit->scratch};
    const char *kind = "basis";
    double sd = NAN;
    if (term != NULL) {
        bf_moments moments = bf_moments_of(fit->parts.rows, bf_at(fit->parts, 0, index), NULL);
        bf_kernel_printer printer = {
            .kernel = &member->gp->kernel, .values = member->gp->problem.values, .text = &kernel};
        bf_kernel_print_node(&printer, term, " + ");
        sd = sqrt(moments.squares / moments.count);
        bool is_faint = sd < fit->negligible && cycle == NULL &&
                        (member->gp->kernel.summands == 1 || sd < FAINT_TERM * fit->noise);
        kind = is_faint ? "negligible" : bf_word_term(fit, index, &words);
        if (is_faint) {
            bf_text_add(&words, "no %svariation that stands out from the noise",
                        member->gp->kernel.summands > 1 ? "other " : "");
        }
    } else if (bf_is_remainder(member, index)) {
        kind = "remainder";
        bf_text_add(&words, "the rest of the mean, which comes from the %s and from no part",
                    bf_traits_of(&member->likelihood).has_link ? "link" : "bound");
    } else {
        bf_word_basis(member, index, &words);
    }
    json_t *entry = bf_summary_put(fit->summary, list, NULL, json_object());
    bf_summary_put(fit->summary, entry, "kind", json_string(kind));
    bf_summary_put(fit->summary, entry, "description", bf_json_text(bf_text_peek(&words)));
    bf_summary_put(fit->summary, entry, "kernel",
                   bf_json_text(term != NULL ? bf_text_peek(&kernel) : NULL));
    json_t *inputs =
        bf_summary_put(fit->summary, entry, "inputs", term != NULL ? json_array() : json_null());
    for (size_t d = 0; term != NULL && d < member->inputs->count; d++) {
        if (bf_node_has_column(term, d)) {
            bf_summary_put(fit->summary, inputs, NULL, json_string(member->inputs->items[d].name));
        }
    }
    bf_summary_put(fit->summary, entry, "sd", bf_json_number(sd));
    bf_summary_put(
        fit->summary, entry, "period",
        bf_json_number(
            cycle != NULL ? member->gp->problem.values[bf_leaf_index(cycle, BF_PARAMETER_PERIOD, 0)]
                          : NAN));
    put_structure(member, index, fit->summary, entry);
    return words.failed || kernel.failed ? BF_FAIL_MEMORY(fit->error) : BF_OK;
}

/* Measures the sd of the change in the mean when the input is swapped between rows, over root 2.
 * For an input that acts alone, that is the sd of its own effect. */
static bf_status measure_effect(bf_fitted_parts *fit, size_t column, const double *means,
                                const size_t *partners, double *own, double *effect) {
    size_t count = fit->points.inputs.rows;
    double *x = bf_at(fit->points.inputs, 0, column);
    memcpy(own, x, count * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        x[i] = own[partners[i]];
    }
    BF_TRY(bf_predictor_run(&fit->predictor, &fit->points, BF_WHOLE_VIEW, true, fit->error));
    memcpy(x, own, count * sizeof(double));
    *effect = 0;
    for (size_t i = 0; i < count; i++) {
        *effect = hypot(*effect, (fit->predictor.mean[i] - means[i]) / sqrt(2 * (double)count));
    }
    return BF_OK;
}

static bf_status put_effects(bf_fitted_parts *fit, json_t *effects, json_t *irrelevant) {
    const bf_inputs *inputs = fit->member->inputs;
    size_t count = fit->points.inputs.rows;
    size_t *partners = NULL;
    double *means = NULL;
    BF_TRY(BF_NEW(fit->scratch, partners, count, fit->error));
    BF_TRY(BF_NEW(fit->scratch, means, 2 * count, fit->error));
    for (size_t i = 0; i < count; i++) {
        size_t other =
            i > 0 ? bf_mix_bits(i) % i : 0; /* Sattolo's shuffle leaves no row in place */
        partners[i] = i;
        partners[i] = partners[other];
        partners[other] = i;
    }
    BF_TRY(bf_predictor_run(&fit->predictor, &fit->points, BF_WHOLE_VIEW, true, fit->error));
    memcpy(means, fit->predictor.mean, count * sizeof(double));
    for (size_t d = 0; d < inputs->count; d++) {
        double effect = 0;
        BF_TRY(measure_effect(fit, d, means, partners, means + count, &effect));
        bf_summary_put(fit->summary, effects, inputs->items[d].name, bf_json_number(effect));
        if (effect < fit->negligible) {
            bf_summary_put(fit->summary, irrelevant, NULL, json_string(inputs->items[d].name));
        }
    }
    return BF_OK;
}

bf_status bf_put_findings(bf_call *call, const bf_member *member, bf_summary *summary) {
    bf_fitted_parts fit = {
        .member = member, .summary = summary, .scratch = &call->scratch, .error = call->error};
    bool has_rows = bf_member_site_count(member) > 0;
    json_t *components = bf_summary_set(summary, "components", json_array());
    json_t *effects = bf_summary_set(summary, "effects", has_rows ? json_object() : json_null());
    json_t *irrelevant =
        bf_summary_set(summary, "irrelevant_inputs", has_rows ? json_array() : json_null());
    if (has_rows) {
        BF_TRY(evaluate_parts(&fit));
    }
    bool can_describe = has_rows || !bf_member_has_kernel(member);
    for (size_t k = 0; can_describe && k < member->component_count; k++) {
        BF_TRY(put_component(&fit, k, components));
    }
    return has_rows ? put_effects(&fit, effects, irrelevant) : BF_OK;
}
