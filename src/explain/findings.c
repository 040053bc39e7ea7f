/* What a fitted model has found: its components, and how much each input matters. */
#include "explain/fitted_parts.h"

#include <math.h>
#include <string.h>

/* Chance can give a part an sd of a few noise sds over the root of the rows. So many count as
 * negligible, up to a share of the noise sd, and down to one of the target's scale for rounding. */
static const double CHANCE_SDS = 2.5;
static const double MOST_NEGLIGIBLE = 0.5;
static const double LEAST_NEGLIGIBLE = 1e-5;

/* Of the noise sd. Terms of a sum share out the signal, so each must also be below this. */
static const double FAINT_TERM = 0.1;

static bf_status evaluate_parts(bf_fitted_parts *fit) {
    BF_TRY(
        bf_probe_new(fit->member, &fit->member->gp->rows, fit->scratch, &fit->probe, fit->error));
    size_t count = fit->probe.points.inputs.rows;
    fit->noise = bf_member_typical_noise(fit->member);
    fit->negligible =
        fmax(LEAST_NEGLIGIBLE * fit->member->gp->problem.target_scale,
             fmin(MOST_NEGLIGIBLE, CHANCE_SDS / sqrt(fit->member->statistics.target.count)) *
                 fit->noise);
    BF_TRY(bf_matrix_new(count, fit->member->gp->kernel.summands, fit->scratch, &fit->parts,
                         fit->error));
    for (size_t k = 0; k < fit->parts.columns; k++) {
        BF_TRY(bf_predictor_run(&fit->probe.predictor, &fit->probe.points,
                                (bf_view){k, SIZE_MAX, 0}, true, fit->error));
        memcpy(bf_at(fit->parts, 0, k), fit->probe.predictor.mean, count * sizeof(double));
    }
    return BF_OK;
}

/* Gives a component its role, and every input that it reads. */
static void put_structure(const bf_member *member, size_t index, bf_summary *summary,
                          json_t *entry) {
    const bf_basis *basis = &member->resolved.basis;
    const bf_kernel_node *term = bf_component_kernel(member, index);
    json_t *columns = bf_summary_put(summary, entry, "columns", json_array());
    for (size_t d = 0; d < bf_own_count(basis->inputs); d++) {
        bool reads = bf_node_form_of(term, member->inputs, d, 0) != SIZE_MAX;
        for (size_t t = 1; term == NULL && !reads && t < basis->term_count; t++) {
            reads = bf_component_of_term(member, t) == index && bf_term_reads(basis, t, d);
        }
        if (reads) {
            bf_summary_put(summary, columns, NULL, json_string(basis->inputs->items[d].name));
        }
    }
    const char *role = json_array_size(columns) > 0 ? "basis" : "intercept";
    role = bf_is_remainder(member, index) ? "remainder" : role;
    bf_summary_put(summary, entry, "role", json_string(term != NULL ? "kernel" : role));
}

static const char *source_of_remainder(const bf_member *member) {
    bf_likelihood_traits traits = bf_traits_of(&member->likelihood);
    if (member->has_partners) {
        return bf_likelihood_is_plain(&member->likelihood) ? "the average"
                                                           : "the scale and the average";
    }
    return traits.has_link ? "the link" : traits.has_bounds ? "the bound" : "the warp";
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
        bf_text_add(&words, "the rest of the mean, which comes from %s and from no part",
                    source_of_remainder(member));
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
    for (size_t d = 0; term != NULL && d < bf_own_count(member->inputs); d++) {
        if (bf_node_form_of(term, member->inputs, d, 0) != SIZE_MAX) {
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

/* An effect is the sd of the change in the mean when the input is swapped between rows, over root
 * 2. For an input that acts alone, that is the sd of its own effect. */
static bf_status put_effects(bf_fitted_parts *fit, json_t *effects, json_t *irrelevant) {
    const bf_inputs *inputs = fit->member->inputs;
    size_t count = fit->probe.points.inputs.rows;
    size_t *partners = NULL;
    double *swapped = NULL;
    BF_TRY(BF_NEW(fit->scratch, partners, count, fit->error));
    BF_TRY(BF_NEW(fit->scratch, swapped, count, fit->error));
    for (size_t i = 0; i < count; i++) {
        size_t other =
            i > 0 ? bf_mix_bits(i) % i : 0; /* Sattolo's shuffle leaves no row in place */
        partners[i] = i;
        partners[i] = partners[other];
        partners[other] = i;
    }
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        double effect = 0;
        for (size_t i = 0; i < count; i++) {
            swapped[i] = *bf_at(fit->probe.points.inputs, partners[i], d);
        }
        BF_TRY(bf_probe_change(&fit->probe, d, swapped, &effect, fit->error));
        effect /= sqrt(2 * (double)count);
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
