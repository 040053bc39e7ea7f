/* What a fitted model has found: its components, and how much each input matters. */
#include "explain/fitted_parts.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* Of the noise sd. Terms of a sum share out the signal, so each must also be below this. */
static const double FAINT_TERM = 0.1;

/* Turns the probe to a component, and measures it. */
static bf_status turn_to_part(bf_fitted_parts *fit, size_t index) {
    BF_TRY(bf_probe_turn(&fit->probe, fit->member, (bf_view){index, SIZE_MAX, 0}, fit->error));
    bf_moments moments = bf_moments_of(fit->probe.points.inputs.rows, fit->probe.means, NULL);
    fit->terms[index].sd = sqrt(moments.squares / moments.count);
    return BF_OK;
}

/* The components before the intercept's are examined, and that one too if it is a broad basis. */
static size_t count_examined(const bf_member *member) {
    if (!member->spec.is_automatic) {
        return member->gp->kernel.summands;
    }
    return bf_component_of_term(member, 0) +
           (bf_has_broad_basis(member) && bf_count_broad_terms(member) > 0);
}

static bf_status evaluate_parts(bf_fitted_parts *fit) {
    const bf_member *member = fit->member;
    size_t terms = member->gp->kernel.summands;
    BF_TRY(
        bf_probe_new(member, &member->gp->rows, SIZE_MAX, fit->scratch, &fit->probe, fit->error));
    size_t count = fit->probe.points.inputs.rows;
    fit->noise = bf_member_typical_noise(member);
    BF_TRY(bf_weigh_effects(fit));
    BF_TRY(bf_matrix_new(count, terms, fit->scratch, &fit->parts, fit->error));
    for (size_t k = 0; k < terms; k++) {
        BF_TRY(turn_to_part(fit, k));
        memcpy(bf_at(fit->parts, 0, k), fit->probe.means, count * sizeof(double));
        BF_TRY(bf_find_used_inputs(fit, k));
        BF_TRY(bf_check_for_mimicry(fit, k));
    }
    for (size_t k = 0; k < terms; k++) {
        BF_TRY(bf_find_slopes(fit, k));
    }
    for (size_t k = terms; k < count_examined(member); k++) {
        BF_TRY(turn_to_part(fit, k));
        BF_TRY(bf_is_series_part(member, k) ? bf_examine_series_part(fit, &fit->terms[k])
                                            : bf_examine_broad_basis(fit, &fit->terms[k]));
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

/* Tells whether the lead has found nothing, where most of the members have. */
static bool is_outvoted(const bf_fitted_parts *fit) {
    bool has_effect = false;
    for (size_t d = 0; d < bf_own_count(fit->member->inputs); d++) {
        has_effect |= bf_is_relevant(fit, d);
    }
    return has_effect && fit->member->has_partners && fit->member->gp->kernel.summands == 1 &&
           fit->member->resolved.basis.term_count <= 1;
}

/* Describes a term of the kernel as far as the posterior supports it, and returns its kind. */
static const char *word_finding(const bf_fitted_parts *fit, size_t index, bf_text *words) {
    const bf_kernel *kernel = &fit->member->gp->kernel;
    const bf_term_finding *term = &fit->terms[index];
    const char *other = count_examined(fit->member) > 1 ? "other " : "";
    double sd = term->sd;
    /* Many inputs, none of which stands out, may still add up to a signal. */
    bool is_idle =
        term->is_unsupported && fit->model->held_out.count > 0 && !bf_beats_plain_mean(fit->model);
    if (!is_idle && bf_node_has(bf_kernel_summand(kernel, index), bf_node_is_cycle)) {
        return bf_word_term(fit, index, words);
    }
    if (sd < fit->negligible && (kernel->summands == 1 || sd < FAINT_TERM * fit->noise)) {
        if (is_outvoted(fit)) {
            bf_text_add(words, "no variation in this member, though most of the weight finds some");
        } else {
            bf_text_add(words, "no %svariation that stands out from the noise", other);
        }
        return "negligible";
    }
    /* The members' vote on a single input overrules what the lead alone sees in it. */
    bool is_voted_out = term->reads_one_input && fit->member->has_partners;
    if (is_idle || (term->is_unsupported && (is_voted_out || sd < fit->negligible))) {
        bf_text_add(words, "%svariation that cannot be told from noise", other);
        return "negligible";
    }
    if (term->is_ambiguous) {
        bf_text_add(words, "a straight trend that cannot be told from the other parts");
        return "trend";
    }
    const char *kind = bf_word_term(fit, index, words);
    bf_text_add(words, "%s", term->mimics_noise ? ", so short that it may be noise" : "");
    return kind;
}

/* Lists the slopes by the size of their inputs' effects, the largest first. */
static bf_status put_slopes(const bf_fitted_parts *fit, const bf_term_finding *term, json_t *list) {
    const bf_input *forms = fit->member->inputs->items;
    double *keys = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(fit->scratch, keys, term->slope_count, fit->error));
    for (size_t k = 0; k < term->slope_count; k++) {
        keys[k] = -fmax(0, fit->effects[forms[term->slopes[k].form].source]);
    }
    BF_TRY(bf_sort_order(keys, term->slope_count, fit->scratch, &order, fit->error));
    for (size_t k = 0; k < term->slope_count; k++) {
        const bf_slope *slope = &term->slopes[order[k]];
        json_t *entry = bf_summary_put(fit->summary, list, NULL, json_object());
        bf_text words = {.arena = fit->scratch};
        bf_word_slope(fit, slope, &words);
        bf_summary_put(fit->summary, entry, "name", json_string(forms[slope->form].name));
        bf_summary_put(fit->summary, entry, "mean", bf_json_number(slope->mean));
        bf_summary_put(fit->summary, entry, "lower", bf_json_number(slope->lower));
        bf_summary_put(fit->summary, entry, "upper", bf_json_number(slope->upper));
        bf_summary_put(fit->summary, entry, "description",
                       words.failed ? NULL : json_string(bf_text_peek(&words)));
    }
    return BF_OK;
}

/* Gives a component the inputs that it uses and its sd, which are null if it was not examined. */
static void put_finding(const bf_fitted_parts *fit, const bf_term_finding *found, json_t *entry) {
    const bf_inputs *inputs = fit->member->inputs;
    json_t *list =
        bf_summary_put(fit->summary, entry, "inputs", found != NULL ? json_array() : json_null());
    for (size_t d = 0; found != NULL && d < bf_own_count(inputs); d++) {
        if (found->uses[d]) {
            bf_summary_put(fit->summary, list, NULL, json_string(inputs->items[d].name));
        }
    }
    bf_summary_put(fit->summary, entry, "sd", bf_json_number(found != NULL ? found->sd : NAN));
}

/* Returns what is known of a component; NULL unless it was examined. */
static const bf_term_finding *finding_of(const bf_fitted_parts *fit, size_t index) {
    return index < count_examined(fit->member) ? &fit->terms[index] : NULL;
}

/* Describes a component, and returns its kind. */
static const char *word_component(const bf_fitted_parts *fit, size_t index, bf_text *words) {
    const bf_member *member = fit->member;
    if (bf_component_kernel(member, index) != NULL) {
        return word_finding(fit, index, words);
    }
    if (bf_is_remainder(member, index)) {
        bf_text_add(words, "the rest of the mean, which comes from %s and from no part",
                    source_of_remainder(member));
        return "remainder";
    }
    if (bf_is_series_part(member, index)) {
        return bf_word_series_part(fit, index, words);
    }
    if (finding_of(fit, index) != NULL) {
        bf_word_broad_basis(fit, finding_of(fit, index), words);
    } else {
        bf_word_basis(member, index, words);
    }
    return "basis";
}

static bf_status put_component(bf_fitted_parts *fit, size_t index, json_t *list) {
    const bf_member *member = fit->member;
    const bf_kernel_node *term = bf_component_kernel(member, index);
    const bf_term_finding *found = finding_of(fit, index);
    bf_text words = {.arena = fit->scratch};
    bf_text kernel = {.arena = fit->scratch};
    const char *kind = word_component(fit, index, &words);
    if (term != NULL) {
        bf_kernel_printer printer = {
            .kernel = &member->gp->kernel, .values = member->gp->problem.values, .text = &kernel};
        bf_kernel_print_node(&printer, term, " + ");
    }
    json_t *entry = bf_summary_put(fit->summary, list, NULL, json_object());
    bf_summary_put(fit->summary, entry, "kind", json_string(kind));
    bf_summary_put(fit->summary, entry, "description", bf_json_text(bf_text_peek(&words)));
    bf_summary_put(fit->summary, entry, "kernel",
                   bf_json_text(term != NULL ? bf_text_peek(&kernel) : NULL));
    put_finding(fit, found, entry);
    bf_summary_put(fit->summary, entry, "period",
                   bf_json_number(bf_period_of_component(member, index)));
    put_structure(member, index, fit->summary, entry);
    json_t *slopes = bf_summary_put(fit->summary, entry, "slopes", json_array());
    if (found != NULL && found->slope_count > 0 && strcmp(kind, "negligible") != 0) {
        BF_TRY(put_slopes(fit, found, slopes));
    }
    return words.failed || kernel.failed ? BF_FAIL_MEMORY(fit->error) : BF_OK;
}

static void put_effects(const bf_fitted_parts *fit, json_t *effects, json_t *irrelevant) {
    const bf_inputs *inputs = fit->member->inputs;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        const char *name = inputs->items[d].name;
        bf_summary_put(fit->summary, effects, name, bf_json_number(fit->effects[d]));
        if (!bf_is_relevant(fit, d)) {
            bf_summary_put(fit->summary, irrelevant, NULL, json_string(name));
        }
    }
}

static bool is_log_of(const bf_input *form, size_t input) {
    return form->source == input && form->transform != NULL &&
           strncmp(form->transform->name, "log", strlen("log")) == 0;
}

static bool takes_log(const bf_member *member, size_t input) {
    const bf_inputs *inputs = member->inputs;
    const bf_basis *basis = &member->resolved.basis;
    bool takes = false;
    for (size_t d = 0; bf_member_has_kernel(member) && d < inputs->count; d++) {
        takes |=
            is_log_of(&inputs->items[d], input) && bf_node_has_column(member->gp->kernel.root, d);
    }
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *one = &basis->factors[f];
        for (size_t d = 0; d < one->dimensions; d++) {
            takes |= is_log_of(&inputs->items[one->columns[d]], input) ||
                     (one->kind == BF_FACTOR_LOG && one->columns[d] == input);
        }
    }
    return takes;
}

/* Lists the inputs of which most members, by weight, take a log. */
static void put_logged_inputs(const bf_model *model, bf_summary *summary) {
    const bf_inputs *inputs = &model->roles.inputs;
    json_t *list = bf_summary_set(summary, "logged_inputs", json_array());
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        double weight = 0;
        for (size_t k = 0; k < model->member_count; k++) {
            weight += takes_log(model->members[k], d) ? model->members[k]->weight : 0;
        }
        if (weight > BF_MAJORITY) {
            bf_summary_put(summary, list, NULL, json_string(inputs->items[d].name));
        }
    }
}

bf_status bf_put_findings(bf_call *call, const bf_model *model, bf_summary *summary) {
    const bf_member *member = bf_lead(model);
    bf_fitted_parts fit = {.model = model,
                           .member = member,
                           .summary = summary,
                           .probability = bf_option_number(call->options, "level"),
                           .scratch = &call->scratch,
                           .error = call->error};
    bool has_rows = bf_member_site_count(member) > 0;
    json_t *components = bf_summary_set(summary, "components", json_array());
    json_t *effects = bf_summary_set(summary, "effects", has_rows ? json_object() : json_null());
    json_t *irrelevant =
        bf_summary_set(summary, "irrelevant_inputs", has_rows ? json_array() : json_null());
    put_logged_inputs(model, summary);
    bf_summary_set(summary, "noise_doubt", json_null());
    BF_TRY(BF_NEW(fit.scratch, fit.terms, member->component_count + 1, fit.error));
    BF_TRY(BF_NEW(fit.scratch, fit.effects, bf_own_count(member->inputs), fit.error));
    BF_TRY(BF_NEW(fit.scratch, fit.support, bf_own_count(member->inputs), fit.error));
    if (has_rows) {
        BF_TRY(evaluate_parts(&fit));
        put_effects(&fit, effects, irrelevant);
        BF_TRY(bf_put_noise_doubt(&fit));
    }
    bool can_describe = has_rows || !bf_member_has_kernel(member);
    for (size_t k = 0; can_describe && k < member->component_count; k++) {
        BF_TRY(put_component(&fit, k, components));
    }
    return BF_OK;
}
