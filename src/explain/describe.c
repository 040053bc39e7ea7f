/* A model's summary in words. */
#include "explain/explain.h"

#include "diagnose/diagnose.h"
#include "gp/groups.h"
#include "model/components.h"

#include <string.h>

#include <math.h>

enum {
    DIGITS = 4,
    MOST_LISTED = 30
};

/* Relative. A member whose period differs more from the lead's stands for an alias. */
static const double OTHER_PERIOD = 0.02;

/* Starts the i-th item of a list. Where the list is cut short, it says how many remain and returns
 * false. */
static bool start_item(bf_text *text, size_t i, size_t count) {
    if (i == MOST_LISTED && i < count) {
        bf_text_add(text, " and %zu more", count - i);
    } else if (i > 0 && i < count) {
        bf_text_add(text, ", ");
    }
    return i < bf_min(count, MOST_LISTED);
}

static void describe_inputs(const bf_inputs *inputs, bf_summary *summary) {
    bf_text *text = &summary->text;
    bf_summary_start_line(summary, "Inputs");
    for (size_t d = 0; start_item(text, d, bf_own_count(inputs)); d++) {
        const bf_input *input = &inputs->items[d];
        bf_text_add(text, "%s%s", input->name, input->type == BF_COLUMN_DATE ? " (date)" : "");
        if (input->type == BF_COLUMN_CATEGORY) {
            bf_text_add(text, " (%zu %s)", input->levels.count,
                        input->levels.count == 1 ? "level" : "levels");
        }
    }
    bf_text_add(text, "%s\n", bf_own_count(inputs) == 0 ? "none" : "");
    for (size_t d = bf_own_count(inputs); bf_is_group(inputs, d); d++) {
        bf_summary_start_line(summary, d == bf_own_count(inputs) ? "Grouped by" : "");
        size_t count = inputs->items[d].levels.count;
        bf_text_add(text, "%s (%zu %s)\n", inputs->items[d].name, count,
                    count == 1 ? "group" : "groups");
    }
}

static void describe_omissions(const bf_model *model, bf_summary *summary) {
    const bf_roles *roles = &model->roles;
    bf_text *text = &summary->text;
    if (roles->left_out.count > 0) {
        bf_summary_start_line(summary, "Left out");
        for (size_t i = 0; start_item(text, i, roles->left_out.count); i++) {
            bf_text_add(text, "%s (%s)", roles->left_out.items[i], roles->reasons.items[i]);
        }
        bf_text_add(text, "\n");
    }
    if (model->skipped + model->filled > 0) {
        bf_summary_start_line(summary, "Missing cells");
        bf_text_add_missing(text, roles, model->missing);
        if (model->filled > 0) {
            bf_text_add(text, "; inputs were filled in %.0f %s", model->filled,
                        model->filled == 1 ? "row" : "rows");
        }
        bf_text_add(text, "\n");
    }
}

/* Says from when a date counts, and which level of a category is the reference. */
static void describe_units(const bf_basis *basis, bf_summary *summary) {
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_input *input = bf_factor_input(basis, f);
        bool has_reference = false;
        for (size_t t = basis->term_count; t < basis->term_count + basis->reference_count; t++) {
            has_reference |= bf_term_find_power(&basis->terms[t], f) < basis->terms[t].count;
        }
        if (basis->factors[f].kind == BF_FACTOR_COLUMN && input->type == BF_COLUMN_DATE) {
            bf_text_add(&summary->text, "%s is in days since 1970-01-01.\n", input->name);
        } else if (input->levels.count > 1 && has_reference) {
            bf_text_add(&summary->text, "The reference is %s=%s.\n", input->name,
                        input->levels.items[0]);
        }
    }
}

static void describe_target(const bf_model *model, bf_text *text) {
    const bf_member *lead = bf_lead(model);
    const bf_strings *classes = &model->roles.classes;
    bf_likelihood_describe_scale(&lead->likelihood, text);
    if (classes->count > 0 && strcmp(classes->items[1], "1") != 0) {
        bf_text_add(text, ", with %s as 1 and %s as 0", classes->items[1], classes->items[0]);
    }
    if (lead->review.censored > 0) {
        bf_text_add(text, ", censored in %.12g %s", lead->review.censored,
                    lead->review.censored == 1 ? "row" : "rows");
    }
}

static void describe_family(const bf_member *member, bf_summary *summary) {
    bf_likelihood_traits traits = bf_traits_of(&member->likelihood);
    if (traits.adds_normal_noise && !traits.has_bounds && member->review.reason == NULL) {
        return;
    }
    bf_summary_start_line(summary, "Family");
    bf_likelihood_describe(&member->likelihood, member->posterior.noise_sd, &summary->text);
    if (member->review.reason != NULL && bf_member_is_normal(member)) {
        bf_text_add(&summary->text, ", since %s", member->review.reason);
    } else if (member->review.reason != NULL) {
        bf_text_add(&summary->text, "\n");
        bf_summary_start_line(summary, "");
        bf_text_add(&summary->text, "since %s", member->review.reason);
    }
    bf_text_add(&summary->text, "\n");
}

static void describe_held_out(const bf_model *model, bf_summary *summary) {
    bf_held_out scores = model->held_out;
    if (scores.count == 0) {
        return;
    }
    bf_summary_start_line(summary, "Held out");
    bf_text_add(&summary->text, "RMSE %s, against %s for the plain mean\n",
                bf_digits_of(scores.rmse, 3).text, bf_digits_of(scores.spread, 3).text);
    bf_summary_start_line(summary, "");
    bf_text_add(&summary->text, "95%% intervals cover %.1f%% of %.0f rows, ", 100 * scores.coverage,
                scores.count);
    if (bf_model_group(model, 0) != NULL) {
        bf_text_add(&summary->text, "each left out with its whole %s\n", bf_model_group(model, 0));
    } else if (scores.steps > 0) {
        bf_text_add(&summary->text, "each forecast %s%.0f %s ahead\n",
                    scores.steps > 1 ? "up to " : "", scores.steps,
                    scores.steps > 1 ? "steps" : "step");
    } else {
        bf_text_add(&summary->text, "each left out in turn\n");
    }
}

static void describe_data(const bf_model *model, bf_summary *summary) {
    static const char *const LABELS[BF_DETAIL + BF_DETAIL_COUNT] = {
        "Target", "Offset", "Noise column", "Count column", "Censoring", "Exposure", "Trials"};
    bf_text *text = &summary->text;
    const bf_member *lead = bf_lead(model);
    double rows = bf_model_row_count(model);
    bf_text_add(text, "%s, %.12g %s", lead->engine->title(lead), rows, rows == 1 ? "row" : "rows");
    if (model->skipped > 0) {
        bf_text_add(text, " (%.0f more skipped)", model->skipped);
    }
    bf_text_add(text, "\n\n");
    describe_held_out(model, summary);
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        if (model->roles.columns[role] != NULL) {
            bf_summary_start_line(summary,
                                  LABELS[role + (role == BF_DETAIL ? model->roles.detail : 0)]);
            bf_text_add(text, "%s", model->roles.columns[role]);
            if (role == BF_TARGET) {
                describe_target(model, text);
            }
            bf_text_add(text, "\n");
        }
    }
    describe_inputs(&model->roles.inputs, summary);
    bf_describe_directions(lead, summary);
    describe_omissions(model, summary);
}

static bool is_curved(const bf_kernel_node *node) {
    return bf_node_is_stationary(node) || bf_node_is_cycle(node) || bf_node_is_change(node);
}

static bool joins_inputs(const bf_kernel_node *node) {
    return is_curved(node) && node->column_count > 1;
}

static bool joins_categories(const bf_kernel_node *node) {
    return bf_node_is_category(node) && node->column_count > 1;
}

static bool has_inputs(const bf_kernel_node *node) {
    return node->column_count > 0 || node->basis != NULL;
}

/* Returns the first leaf that passes the test, outside the groups' terms; NULL if none does. */
static const bf_kernel_node *find_leaf(const bf_kernel *kernel,
                                       bool (*test)(const bf_kernel_node *)) {
    const bf_kernel_node *found = NULL;
    for (size_t k = 0; found == NULL && k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        found = bf_is_group_term(kernel, term) ? NULL : bf_node_find(term, test);
    }
    return found;
}

static bool is_rough(const bf_kernel_node *node) {
    return bf_node_traits(node).matern_order == 0.5;
}

/* A series' members have a line and then the term of their level, before any cycle. */
static const char *series_structure(const bf_kernel *kernel) {
    const bf_kernel_node *level = bf_kernel_summand(kernel, kernel->summands > 1);
    if (!bf_node_is_linear(bf_kernel_summand(kernel, 0))) {
        return "a constant level";
    }
    if (bf_node_is_wandering(level)) {
        return "a level that wanders";
    }
    if (is_rough(level)) {
        return "a level that returns to a line";
    }
    if (bf_node_has(level, bf_node_is_cycle) || !bf_node_has(level, is_curved)) {
        return "a straight line";
    }
    return bf_node_has(level, joins_inputs) ? "a surface over the inputs together"
                                            : "a smooth curve";
}

static void word_series(const bf_member *member, const bf_member *lead, bf_text *text) {
    const bf_kernel *kernel = &member->gp->kernel;
    size_t time = bf_time_input(member->inputs);
    double period = bf_first_period(member);
    bf_text_add(text, "%s", series_structure(kernel));
    if (fabs(period / bf_first_period(lead) - 1) > OTHER_PERIOD) {
        bf_text_add(text, ", with a period of ");
        bf_expr_add_point(text, member->inputs, &time, 1, &period, false, DIGITS);
    }
}

static void word_structure(const bf_member *member, bf_text *text) {
    const bf_kernel *kernel = &member->gp->kernel;
    bool has_several = bf_inputs_count_numbers(member->inputs) > 1;
    const char *words = member->spec.has_groups ? "the groups alone" : "noise alone";
    if (!member->spec.is_automatic) {
        words = member->engine->title(member);
    } else if (find_leaf(kernel, joins_inputs) != NULL) {
        bf_slot lengths = bf_leaf_slot(find_leaf(kernel, joins_inputs), BF_PARAMETER_LENGTH);
        words = lengths.count > 0 && !kernel->parameters[lengths.first].is_free
                    ? "a surface in which the inputs count alike"
                    : "a surface over the inputs together";
    } else if (find_leaf(kernel, is_curved) != NULL) {
        words = has_several ? "a curve for each input, added up" : "a curve";
    } else if (find_leaf(kernel, bf_node_is_linear) != NULL) {
        words = "a straight line";
    } else if (find_leaf(kernel, has_inputs) != NULL) {
        words = find_leaf(kernel, joins_categories) != NULL
                    ? "an effect for each combination of levels"
                    : "an effect for each level";
    } else if (member->resolved.basis.term_count > 1) {
        words = "the trend and the groups alone";
    }
    const bf_kernel_node *curve = member->spec.is_automatic ? find_leaf(kernel, is_curved) : NULL;
    bf_text_add(text, "%s", words);
    if (curve != NULL) {
        bf_text_add(text, " (%s)", bf_node_name(curve));
    }
}

static void describe_members(const bf_model *model, bf_summary *summary) {
    for (size_t k = 0; model->member_count > 1 && k < model->member_count; k++) {
        const bf_member *member = model->members[k];
        const char *units = bf_likelihood_units(&member->likelihood);
        bf_summary_start_line(summary, k == 0 ? "Average of" : "");
        bf_text_add(&summary->text, "%.0f%% ", 100 * member->weight);
        if (member->spec.is_series) {
            word_series(member, bf_lead(model), &summary->text);
        } else {
            word_structure(member, &summary->text);
        }
        if (member->spec.is_automatic &&
            bf_is_warped(&member->likelihood) != bf_is_warped(&bf_lead(model)->likelihood)) {
            bf_text_add(&summary->text,
                        bf_is_warped(&member->likelihood) ? ", warped" : ", not warped");
        }
        bf_text_add(&summary->text, "%s%s%s%s\n",
                    member->varies_noise ? ", with noise that varies" : "",
                    *units != '\0' ? ", in " : "", units, k == 0 ? " (described below)" : "");
    }
}

static void describe_bumps(const bf_basis *basis, bf_summary *summary) {
    size_t family = 0;
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        if (factor->kind == BF_FACTOR_BUMP && factor->family != family) {
            family = factor->family;
            bf_summary_start_line(summary, "Bandwidth");
            bf_expr_add_point(&summary->text, basis->inputs, factor->columns, factor->dimensions,
                              factor->bandwidth, false, DIGITS);
            bf_text_add(&summary->text, "\n");
        }
    }
}

const char *bf_linear_title(const bf_member *member) {
    static const char *const TITLES[] = {[BF_ESTIMATE_BAYES] = "Bayesian linear regression",
                                         [BF_ESTIMATE_MAP] = "Linear regression (posterior mode)",
                                         [BF_ESTIMATE_MLE] =
                                             "Linear regression (maximum likelihood)"};
    return TITLES[member->spec.estimate];
}

void bf_describe_noise(const bf_member *member, bf_summary *summary) {
    if (!bf_traits_of(&member->likelihood).adds_normal_noise) {
        return; /* the line on its family has its parameters */
    }
    bf_summary_start_line(summary, "Noise sd");
    bf_text_add(&summary->text, "%s%s\n",
                bf_summary_digits(member->posterior.noise_sd, DIGITS).text,
                bf_spec_learns_noise(&member->spec) ? "" : " (fixed)");
}

static void describe_prior(const bf_prior_request *prior, bf_summary *summary) {
    static const char *const WORDS[] = {[BF_PRIOR_SCALED] = "scale learnt from the data",
                                        [BF_PRIOR_ARD] = "a scale learnt for each term",
                                        [BF_PRIOR_FIXED] = "as given",
                                        [BF_PRIOR_FLAT] = "flat"};
    bf_summary_start_line(summary, "Prior");
    if (isnan(prior->sd)) {
        bf_text_add(&summary->text, "%s\n", WORDS[prior->kind]);
    } else {
        bf_text_add(&summary->text, "sd %g on each coefficient\n", prior->sd);
    }
}

void bf_describe_linear(const bf_member *member, bf_summary *summary) {
    if (member->spec.estimate != BF_ESTIMATE_MLE) {
        describe_prior(&member->spec.prior, summary);
    }
    bf_describe_noise(member, summary);
}

const char *bf_grouped_linear_title(const bf_member *member) {
    (void)member;
    return "Bayesian linear regression with groups";
}

void bf_describe_grouped_linear(const bf_member *member, bf_summary *summary) {
    if (member->spec.prior.kind != BF_PRIOR_SCALED) {
        describe_prior(&member->spec.prior, summary);
    }
    if (!member->gp->problem.solver->is_exact) {
        bf_summary_start_line(summary, "Solver");
        bf_text_add(&summary->text, "%s (approximate)\n", member->gp->problem.solver->name);
    }
    bf_describe_noise(member, summary);
}

static void describe_number(bf_summary *summary, const char *label, double value, int digits) {
    if (isfinite(value)) {
        bf_summary_start_line(summary, label);
        bf_text_add(&summary->text, "%s\n", bf_digits_of(value, digits).text);
    }
}

/* A flexible model can pass through noise at its own rows, so held-out ones take their place. */
static void describe_r_squared(const bf_model *model, bf_summary *summary) {
    double fitted = bf_lead(model)->posterior.r_squared;
    double held_out = bf_summary_number(summary, "held_out.r_squared");
    if (!isfinite(held_out)) {
        describe_number(summary, "R squared", fitted, 6);
        return;
    }
    int digits = (int)fmin(6, fmax(2, 2.5 - log10(1 - held_out))); /* two beyond any nines */
    bf_summary_start_line(summary, "R squared");
    bf_text_add(&summary->text, "%s on held-out rows\n", bf_digits_of(held_out, digits).text);
}

static void describe_fit(const bf_model *model, bf_summary *summary) {
    const bf_member *member = bf_lead(model);
    const bf_posterior *posterior = &member->posterior;
    bf_text *text = &summary->text;
    double evidence = bf_in_target_units(member, posterior->log_evidence);
    describe_number(summary, "Residual sd", posterior->residual_sd, DIGITS);
    if (isfinite(posterior->degrees) && !bf_member_plugs_in(member)) {
        bf_summary_start_line(summary, "Intervals");
        bf_text_add(text, "Student-t, %s degrees of freedom\n",
                    bf_digits_of(posterior->degrees, 3).text);
    }
    describe_number(summary, "Ridge", posterior->ridge, DIGITS);
    describe_r_squared(model, summary);
    describe_number(summary, "Log likelihood",
                    bf_in_target_units(member, posterior->log_likelihood), 8);
    if (isfinite(evidence)) {
        bf_summary_start_line(summary, "Log evidence");
        bf_text_add(text, "%s", bf_digits_of(evidence, 8).text);
        double integrated = bf_model_integrated_evidence(model);
        if (integrated != evidence) {
            bf_text_add(text, " (%.2f with hyperparameters integrated out)", integrated);
        }
        bf_text_add(text, "\n");
    }
}

static double field_of(const json_t *entry, const char *key) {
    const json_t *value = json_object_get(entry, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Shows as many digits as the uncertainty makes meaningful. */
static void describe_coefficient(const json_t *entry, size_t width, bool may_be_pruned,
                                 bf_summary *summary) {
    double mean = field_of(entry, "mean");
    double sd = field_of(entry, "sd");
    int digits = (int)fmin(10, fmax(DIGITS, 3 + log10(fabs(mean) / sd)));
    bf_summary_add_padded(summary, json_string_value(json_object_get(entry, "name")), width);
    if (may_be_pruned && mean == 0 && sd == 0) {
        bf_text_add(&summary->text, " %13s\n", "pruned");
        return;
    }
    bf_text_add(&summary->text, " %13s %10s %13s %13s\n", bf_summary_digits(mean, digits).text,
                bf_summary_digits(sd, 3).text,
                bf_summary_digits(field_of(entry, "lower"), digits).text,
                bf_summary_digits(field_of(entry, "upper"), digits).text);
}

static void describe_coefficients(const bf_model *model, bf_summary *summary) {
    size_t count = bf_model_coefficient_count(model);
    if (count == 0) {
        return;
    }
    size_t width = BF_LABEL_WIDTH - 4;
    for (size_t k = 0; k < count; k++) {
        width = bf_max(width, bf_visible_width(bf_model_coefficient_name(model, k)));
    }
    bf_text_add(&summary->text, "\n");
    bf_summary_add_padded(summary, "Coefficient", width);
    bf_text_add(&summary->text, " %13s %10s %17g%% interval\n", "mean", "sd",
                100 * bf_summary_number(summary, "level"));
    const json_t *entries = json_object_get(summary->root, "coefficients");
    for (size_t k = 0; k < count; k++) {
        describe_coefficient(json_array_get(entries, k), width,
                             bf_lead(model)->spec.prior.kind == BF_PRIOR_ARD, summary);
    }
}

static void describe_basis(const bf_model *model, bf_summary *summary) {
    const bf_member *lead = bf_lead(model);
    const char *units = bf_likelihood_units(&lead->likelihood);
    if (bf_has_broad_basis(lead)) {
        bf_text_add(
            &summary->text,
            "\nThe broad trend's coefficients are in the JSON, and its curves in the report.\n");
        return;
    }
    describe_coefficients(model, summary);
    if (bf_traits_of(&lead->likelihood).has_link && *units != '\0') {
        bf_text_add(&summary->text, "Coefficients are in %s.\n", units);
    }
    describe_units(&lead->resolved.basis, summary);
}

void bf_describe_model(const bf_model *model, bf_summary *summary) {
    const bf_member *lead = bf_lead(model);
    describe_data(model, summary);
    describe_members(model, summary);
    describe_family(lead, summary);
    if (!bf_has_broad_basis(lead)) {
        describe_bumps(&lead->resolved.basis, summary);
    }
    lead->engine->describe(lead, summary);
    describe_fit(model, summary);
    describe_basis(model, summary);
    bf_describe_average_slopes(summary);
    bf_describe_groups(summary);
    if (lead->engine->describe_tables != NULL) {
        lead->engine->describe_tables(lead, summary);
    }
}
