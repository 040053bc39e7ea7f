/* A model's summary as JSON. describe.c words it. */
#include "explain/explain.h"

#include "model/by.h"

#include <math.h>

static void put_number(bf_summary *summary, const char *key, double value) {
    bf_summary_put(summary, summary->root, key, bf_json_number(value));
}

static void put_text(bf_summary *summary, const char *key, const char *text) {
    bf_summary_put(summary, summary->root, key, bf_json_text(text));
}

/* Returns the distribution of one term's coefficient. `work` has three columns. */
static bf_mixture mixture_of(const bf_member *member, size_t term, bf_matrix work) {
    for (size_t k = 0; k < work.rows; k++) {
        const bf_weights *weights = bf_final_weights(bf_node_at(member, k));
        bf_matrix map = weights->plain;
        const double *loadings = bf_at(map, 0, term);
        *bf_at(work, k, 0) = bf_node_weight(member, k);
        *bf_at(work, k, 1) = loadings[map.rows - 1];
        *bf_at(work, k, 2) = sqrt(bf_simd()->dot(map.rows - 1, loadings, loadings) +
                                  pow(bf_own_sd(weights, term), 2));
    }
    return (bf_mixture){work.rows, bf_at(work, 0, 0), bf_at(work, 0, 1), bf_at(work, 0, 2),
                        member->posterior.degrees};
}

static double sd_of(const bf_member *member, bf_mixture coefficient) {
    coefficient.degrees = INFINITY;
    return bf_mixture_sd(&coefficient) * bf_member_sd_per_t_unit(member);
}

/* Says what a coefficient multiplies: its inputs, its role, and for a level its name. */
static void put_term(const bf_basis *basis, size_t index, bf_summary *summary, json_t *entry) {
    const bf_term *term = &basis->terms[index];
    const char *role = index == 0 ? "intercept" : "other";
    const char *level = NULL;
    if (term->count == 1 && term->powers->exponent == 1) {
        size_t factor = term->powers->factor;
        if (basis->factors[factor].kind == BF_FACTOR_COLUMN &&
            bf_factor_input(basis, factor)->transform == NULL) {
            role = "slope";
        } else if (basis->factors[factor].kind == BF_FACTOR_LEVEL) {
            role = "level";
            level = bf_factor_input(basis, factor)->levels.items[term->powers->level];
        }
    }
    json_t *inputs = bf_summary_put(summary, entry, "inputs", json_array());
    for (size_t d = 0; d < bf_own_count(basis->inputs); d++) {
        if (bf_term_reads(basis, index, d)) {
            bf_summary_put(summary, inputs, NULL, json_string(basis->inputs->items[d].name));
        }
    }
    bf_summary_put(summary, entry, "role", json_string(role));
    bf_summary_put(summary, entry, "level", bf_json_text(level));
}

static bf_status put_coefficients(const bf_model *model, double probability, bf_summary *summary,
                                  bf_error *error) {
    const bf_member *member = bf_lead(model);
    size_t count = bf_member_coefficient_count(member);
    double *means = NULL;
    summary->covariance = bf_matrix_of(NULL, count, count);
    BF_TRY(BF_NEW(&summary->arena, means, count, error));
    BF_TRY(BF_NEW(&summary->arena, summary->covariance.data, count * count, error));
    bf_model_coefficients(model, means, summary->covariance.data);
    bf_interval interval = bf_central_interval(probability, member->posterior.degrees);
    bf_matrix work;
    BF_TRY(bf_matrix_new(bf_node_count(member), 3, &summary->arena, &work, error));
    json_t *list = bf_summary_put(summary, summary->root, "coefficients", json_array());
    for (size_t k = 0; k < count; k++) {
        bf_mixture mixture = mixture_of(member, bf_member_first_term(member) + k, work);
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "name", json_string(bf_model_coefficient_name(model, k)));
        bf_summary_put(summary, entry, "mean", bf_json_number(means[k]));
        bf_summary_put(summary, entry, "sd", bf_json_number(sd_of(member, mixture)));
        bf_summary_put(summary, entry, "lower",
                       bf_json_number(bf_mixture_quantile(&mixture, interval.lower)));
        bf_summary_put(summary, entry, "upper",
                       bf_json_number(bf_mixture_quantile(&mixture, interval.upper)));
        put_term(&member->resolved.basis, bf_member_first_term(member) + k, summary, entry);
    }
    bf_summary_put(summary, summary->root, "covariance", json_null()); /* holds its place */
    return BF_OK;
}

static void put_inputs(const bf_inputs *inputs, bf_summary *summary) {
    json_t *names = bf_summary_put(summary, summary->root, "inputs", json_array());
    json_t *types = bf_summary_put(summary, summary->root, "input_types", json_array());
    json_t *levels = bf_summary_put(summary, summary->root, "levels", json_object());
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        const bf_input *input = &inputs->items[d];
        bf_summary_put(summary, names, NULL, json_string(input->name));
        bf_summary_put(summary, types, NULL, json_string(bf_type_name(input->type)));
        json_t *list = input->type == BF_COLUMN_CATEGORY
                           ? bf_summary_put(summary, levels, input->name, json_array())
                           : NULL;
        for (size_t i = 0; i < input->levels.count; i++) {
            bf_summary_put(summary, list, NULL, json_string(input->levels.items[i]));
        }
    }
}

static void put_net_target(const bf_model *model, bf_summary *summary) {
    const char *target = model->roles.columns[BF_TARGET];
    const char *offset = model->roles.columns[BF_OFFSET];
    if (target == NULL || offset == NULL) {
        put_text(summary, "net_target", target);
        return;
    }
    bf_text text = {.arena = &summary->arena};
    bf_likelihood_name_net_target(&bf_lead(model)->likelihood, target, offset, &text);
    bf_summary_set(summary, "net_target", text.failed ? NULL : json_string(bf_text_peek(&text)));
}

static void put_columns(const bf_model *model, bf_summary *summary) {
    const bf_roles *roles = &model->roles;
    put_text(summary, "model", bf_lead(model)->engine->name);
    for (bf_role role = BF_TARGET; role < BF_DETAIL; role++) {
        put_text(summary, bf_role_option(roles, role), roles->columns[role]);
    }
    for (bf_detail detail = BF_DETAIL_SIDES; detail < BF_DETAIL_COUNT; detail++) {
        put_text(summary, bf_detail_option(detail),
                 bf_model_column(model, bf_detail_option(detail)));
    }
    if (roles->classes.count > 0) {
        bf_summary_put_strings(summary, "classes", &roles->classes);
    } else {
        bf_summary_set(summary, "classes", json_null());
    }
    put_net_target(model, summary);
    put_inputs(&roles->inputs, summary);
    bf_put_directions(bf_lead(model), summary);
    put_text(summary, "time", bf_model_input_name(model, bf_model_time(model)));
    put_text(summary, "zone", bf_model_option(model, "zone"));
    json_t *left_out = bf_summary_put(summary, summary->root, "left_out", json_object());
    for (size_t i = 0; i < roles->left_out.count; i++) {
        bf_summary_put(summary, left_out, roles->left_out.items[i],
                       json_string(roles->reasons.items[i]));
    }
    bf_summary_put(summary, summary->root, "rows", bf_json_count(bf_model_row_count(model)));
    bf_summary_put(summary, summary->root, "rows_skipped", bf_json_count(model->skipped));
    bf_summary_set(summary, "rows_filled", bf_json_count(model->filled));
    bf_summary_set(summary, "rows_censored", bf_json_count(bf_lead(model)->review.censored));
    json_t *missing = bf_summary_put(summary, summary->root, "missing", json_object());
    for (size_t k = 0; k < roles->inputs.count + BF_ROLE_COUNT; k++) {
        if (model->missing[k] > 0 && bf_roles_column(roles, k) != NULL) {
            bf_summary_put(summary, missing, bf_roles_column(roles, k),
                           bf_json_count(model->missing[k]));
        }
    }
}

static void put_fit(const bf_model *model, bf_summary *summary) {
    const bf_member *member = bf_lead(model);
    const bf_posterior *posterior = &member->posterior;
    put_text(summary, "estimate", bf_option_text(member->options, "estimate"));
    bf_likelihood_put_summary(&member->likelihood, posterior->noise_sd, summary, summary->root);
    put_text(summary, "family_reason", member->review.reason);
    bf_summary_set(summary, "noise_varies",
                   json_boolean(member->spec.noise_kind == BF_NOISE_VARYING));
    bool has_offset = model->roles.columns[BF_OFFSET] != NULL;
    put_number(summary, "noise_sd",
               bf_likelihood_typical_sd(&member->likelihood, posterior->noise_sd,
                                        has_offset ? NAN : member->statistics.target.mean));
    put_number(summary, "residual_sd", posterior->residual_sd);
    put_number(summary, "degrees_of_freedom", posterior->degrees);
    put_number(summary, "ridge", posterior->ridge);
    put_number(summary, "r_squared", posterior->r_squared);
    put_number(summary, "log_likelihood", bf_in_target_units(member, posterior->log_likelihood));
    put_number(summary, "log_evidence", bf_in_target_units(member, posterior->log_evidence));
    put_number(summary, "log_evidence_integrated", bf_model_integrated_evidence(model));
}

static void put_outliers(const bf_review *review, bf_summary *summary) {
    json_t *list = bf_summary_set(summary, "outliers", json_array());
    for (size_t k = 0; k < review->outlier_count; k++) {
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, review->has_lines ? "line" : "row",
                       bf_json_count(review->outliers[k].place));
        bf_summary_put(summary, entry, "z", bf_json_number(review->outliers[k].z));
    }
}

static bf_status put_members(bf_call *call, const bf_model *model, bf_summary *summary) {
    json_t *list = bf_summary_set(summary, "members", json_array());
    for (size_t k = 0; k < model->member_count; k++) {
        const bf_member *member = model->members[k];
        const char *kernel = NULL;
        if (bf_member_has_kernel(member)) {
            BF_TRY(bf_member_kernel_text(member, &call->scratch, &kernel, call->error));
        }
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "weight", json_real(member->weight));
        bf_summary_put(summary, entry, "kernel", bf_json_text(kernel));
        bf_likelihood_put_summary(&member->likelihood, member->posterior.noise_sd, summary, entry);
    }
    return BF_OK;
}

/* Every summary has the same fields in the same order. Those that are null here are for the engine
 * to fill. */
static bf_status summarise(bf_call *call, const bf_model *model, bf_summary **result) {
    BF_TRY(bf_summary_new(result, call->error));
    bf_summary *summary = *result;
    const bf_member *lead = bf_lead(model);
    double probability = bf_option_number(call->options, "level");
    put_columns(model, summary);
    put_fit(model, summary);
    put_text(summary, "basis", lead->resolved.basis.text);
    put_number(summary, "level", probability);
    BF_TRY(put_coefficients(model, probability, summary, call->error));
    bf_summary_set(summary, "kernel", json_null());
    bf_put_solver(NULL, summary);
    bf_summary_set(summary, "hyper", json_null());
    bf_summary_set(summary, "hyperparameters", json_null());
    BF_TRY(bf_put_findings(call, model, summary));
    bf_put_groups(lead, summary);
    BF_TRY(bf_put_average_slopes(call, lead, summary));
    BF_TRY(put_members(call, model, summary));
    bf_summary_set(summary, "candidates", json_null());
    bf_summary_set(summary, "runners_up", json_null());
    bf_summary_set(summary, "jitter", json_null());
    bf_summary_set(summary, "converged", json_boolean(lead->posterior.converged));
    put_outliers(&lead->review, summary);
    bf_summary_set(summary, "by_column", json_null());
    bf_summary_set(summary, "by_failures", json_null());
    bf_summary_set(summary, "by", json_null());
    bf_summary_put_strings(summary, "warnings", &model->warnings);
    if (lead->engine->put_summary != NULL) {
        BF_TRY(lead->engine->put_summary(call, lead, summary));
    }
    if (model->held_out.count > 0) {
        bf_put_held_out(model->held_out, summary);
    }
    if (model->held_out.count > 0 && lead->spec.has_groups) {
        bf_summary_put(summary, json_object_get(summary->root, "held_out"), "scheme",
                       json_string("groups"));
    }
    if (!summary->failed) {
        bf_describe_model(model, summary);
    }
    return model->by != NULL && !summary->failed ? bf_by_summarise(call, model, summary) : BF_OK;
}

bf_status bf_model_summary(const bf_model *model, const bf_options *options, bf_summary **summary,
                           bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && summary != NULL, error));
    bf_call call = bf_call_begin(options, error);
    bf_summary *made = NULL;
    bf_status status = bf_call_end(&call, summarise(&call, model, &made), NULL);
    return bf_summary_finish(made, status, summary, error);
}
