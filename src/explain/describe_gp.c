/* The parts of a summary's text that only a GP has. */
#include "explain/explain.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    DIGITS = 4,
    MOST_LISTED = 12,
    MOST_HYPERPARAMETERS = 40
};

static bool is_of_kind(const json_t *component, const char *kind) {
    return bf_are_same_text(json_string_value(json_object_get(component, "kind")), kind);
}

/* A trend's lone slope is in its description. */
static void describe_slopes(const json_t *component, bf_summary *summary) {
    const json_t *slopes = json_object_get(component, "slopes");
    size_t count = json_array_size(slopes);
    bool is_told = count == 1 && is_of_kind(component, "trend");
    for (size_t k = 0; !is_told && k < bf_min(count, MOST_LISTED + 1); k++) {
        const json_t *words = json_object_get(json_array_get(slopes, k), "description");
        bf_summary_start_line(summary, "");
        bf_text_add(&summary->text, "   %s\n", k < MOST_LISTED ? json_string_value(words) : "...");
    }
}

static void describe_component(const json_t *entry, size_t index, bf_summary *summary) {
    double sd = json_number_value(json_object_get(entry, "sd"));
    bf_text_add(&summary->text, "%zu. %s", index + 1,
                json_string_value(json_object_get(entry, "description")));
    if (sd > 0) {
        bf_text_add(&summary->text, " (sd %s)", bf_digits_of(sd, 3).text);
    }
    bf_text_add(&summary->text, "\n");
    describe_slopes(entry, summary);
}

/* Several negligible parts share the last line. */
static void describe_components(const bf_member *member, bf_summary *summary) {
    const json_t *components = json_object_get(summary->root, "components");
    const char *units = bf_likelihood_units(&member->likelihood);
    bf_text numbers = {.arena = &summary->arena};
    size_t negligible = 0;
    char label[2 * BF_LABEL_WIDTH];
    bool has_room = strlen("Found, in ") + strlen(units) < BF_LABEL_WIDTH;
    snprintf(label, sizeof label, "Found%s%s",
             *units == '\0' ? ""
             : has_room     ? ", in "
                            : ", ",
             units);
    for (size_t k = 0; k < json_array_size(components); k++) {
        if (is_of_kind(json_array_get(components, k), "negligible")) {
            bf_text_add(&numbers, "%s%zu", negligible++ > 0 ? ", " : "", k + 1);
        }
    }
    for (size_t k = 0; k < json_array_size(components); k++) {
        if (negligible < 2 || !is_of_kind(json_array_get(components, k), "negligible")) {
            bf_summary_start_line(summary, label);
            describe_component(json_array_get(components, k), k, summary);
            *label = '\0';
        }
    }
    if (negligible >= 2) {
        bf_summary_start_line(summary, label);
        bf_text_add(&summary->text, "Parts %s do not stand out from the noise.\n",
                    bf_text_peek(&numbers));
    }
    summary->failed |= numbers.failed;
}

static bool is_listed(const json_t *names, const char *name) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(names) && !found; i++) {
        found = strcmp(json_string_value(json_array_get(names, i)), name) == 0;
    }
    return found;
}

/* Returns the relevant input whose effect comes next below `*limit`; of equal ones, the first. */
static const char *next_largest(json_t *effects, const json_t *irrelevant, double *limit) {
    const char *found = NULL;
    const char *name = NULL;
    const json_t *effect = NULL;
    double largest = -1;
    json_object_foreach(effects, name, effect) {
        if (json_number_value(effect) < *limit && json_number_value(effect) > largest &&
            !is_listed(irrelevant, name)) {
            largest = json_number_value(effect);
            found = name;
        }
    }
    *limit = largest;
    return found;
}

static void describe_effects(bf_summary *summary) {
    json_t *effects = json_object_get(summary->root, "effects");
    const json_t *irrelevant = json_object_get(summary->root, "irrelevant_inputs");
    size_t unused = json_array_size(irrelevant);
    size_t active = json_object_size(effects) - unused;
    double limit = INFINITY;
    if (active > 0 && active + unused > 1) {
        bf_summary_start_line(summary, "Effects (sd)");
        const char *name = NULL;
        for (size_t i = 0;
             i < MOST_LISTED && (name = next_largest(effects, irrelevant, &limit)) != NULL; i++) {
            bf_text_add(&summary->text, "%s%s %s", i > 0 ? ", " : "", name,
                        bf_digits_of(limit, 3).text);
        }
        bf_text_add(&summary->text, "%s\n", active > MOST_LISTED ? ", ..." : "");
    }
    if (unused > 0) {
        bf_summary_start_line(summary, "Irrelevant");
        for (size_t i = 0; i < bf_min(unused, MOST_LISTED); i++) {
            bf_text_add(&summary->text, "%s%s", i > 0 ? ", " : "",
                        json_string_value(json_array_get(irrelevant, i)));
        }
        bf_text_add(&summary->text, "%s (no effect that stands out from the noise)\n",
                    unused > MOST_LISTED ? ", ..." : "");
    }
}

static void describe_solver(const bf_member *member, bf_summary *summary) {
    const bf_gp *gp = member->gp;
    const bf_solver *solver = gp->problem.solver;
    bf_text *text = &summary->text;
    bf_summary_start_line(summary, "Solver");
    bf_text_add(text, "%s", solver->name);
    if (solver->describe != NULL) {
        solver->describe(gp, text);
    }
    if (member->node_count > 0) {
        bf_text_add(text, ", averaged over %zu sets of hyperparameters", member->node_count);
    }
    bf_text_add(text, "\n");
    /* An automatic fit's summary leads with its own figures. */
    if (!solver->is_exact && isnan(bf_summary_number(summary, "held_out.r_squared"))) {
        const char *units =
            bf_member_is_normal(member) ? bf_likelihood_units(&member->likelihood) : "";
        bf_summary_start_line(summary, "Held out");
        bf_text_add(text, "RMSE %s%s%s; 95%% intervals cover %.1f%% of %.0f row%s",
                    bf_digits_of(gp->held_out.rmse, 4).text, *units != '\0' ? " in " : "", units,
                    100 * gp->held_out.coverage, gp->held_out.count,
                    gp->held_out.count == 1 ? "" : "s");
        if (gp->variance_factor != 1) {
            bf_text_add(text, ", with variances scaled by %.2f", gp->variance_factor);
        }
        bf_text_add(text, "\n");
    }
}

static void describe_varying_noise(const bf_member *member, bf_summary *summary) {
    const bf_gp_problem *problem = &member->gp->problem;
    bf_range range = {INFINITY, 0};
    for (size_t i = 0; i < problem->sites.all.rows; i++) {
        double noise = bf_noise_at(problem, problem->sites.inputs, i);
        range = bf_range_merge(range, (bf_range){noise, noise});
    }
    bf_summary_start_line(
        summary, bf_traits_of(&member->likelihood).adds_normal_noise ? "Noise sd" : "Noise scale");
    bf_text_add(&summary->text, "varies from %s to %s\n", bf_digits_of(range.low, 3).text,
                bf_digits_of(range.high, 3).text);
}

const char *bf_gp_title(const bf_member *member) {
    return member->resolved.basis.term_count > 1 ? "GP plus trend" : "GP";
}

void bf_describe_gp(const bf_member *member, bf_summary *summary) {
    bf_text *text = &summary->text;
    describe_components(member, summary);
    describe_effects(summary);
    bf_summary_start_line(summary, "Kernel");
    bf_kernel_print(&member->gp->kernel, member->gp->problem.values, DIGITS, "\n              + ",
                    text);
    bf_text_add(text, "\n");
    /* A member that no search chose has only borrowed the list, and was compared on no rows. */
    if (member->runners_up.tried > 1 && member->runners_up.sites > 0) {
        bf_summary_start_line(summary, "Chosen");
        bf_text_add(text, "from %.0f kernels, compared on %.0f distinct rows%s\n",
                    member->runners_up.tried, member->runners_up.sites,
                    member->runners_up.is_cut_short ? " until the time limit" : "");
    }
    describe_solver(member, summary);
    if (member->spec.noise_kind == BF_NOISE_VARYING) {
        describe_varying_noise(member, summary);
    } else {
        bf_describe_noise(member, summary);
    }
    const char *doubt = json_string_value(json_object_get(summary->root, "noise_doubt"));
    if (doubt != NULL) {
        bf_summary_start_line(summary, "Unclear");
        bf_text_add(text, "%s\n", doubt);
    }
}

static void add_cell(bf_summary *summary, double value, const bf_estimate_row *row, int width) {
    bf_text cell = {.arena = &summary->arena};
    int digits =
        (int)fmin(10, fmax(DIGITS, 2.5 + log10(fabs(row->value) / (row->upper - row->lower))));
    bf_expr_add_value(&cell, value, isfinite(value) ? row->measure : BF_MEASURE_NUMBER, digits);
    bf_text_add(&summary->text, " %*s", width, bf_text_peek(&cell));
    summary->failed |= cell.failed;
}

static void describe_hyperparameters(const bf_member *member, bf_summary *summary) {
    const json_t *entries = json_object_get(summary->root, "hyperparameters");
    double probability = bf_summary_number(summary, "level");
    size_t width = strlen("Hyperparameter");
    if (json_array_size(entries) == 0 || json_array_size(entries) > MOST_HYPERPARAMETERS) {
        return;
    }
    for (size_t k = 0; k < json_array_size(entries); k++) {
        width = bf_max(width, bf_visible_width(json_string_value(
                                  json_object_get(json_array_get(entries, k), "name"))));
    }
    bf_text_add(&summary->text, "\n");
    bf_summary_add_padded(summary, "Hyperparameter", width);
    bf_text_add(&summary->text, " %13s %17g%% interval\n", "value", 100 * probability);
    for (size_t p = 0; p <= member->gp->kernel.parameter_count; p++) {
        bf_text name = {.arena = &summary->arena};
        bf_estimate_row row;
        if (bf_hyperparameter_at(member, p, probability, &name, &row)) {
            bf_summary_add_padded(summary, bf_text_peek(&name), width);
            add_cell(summary, row.value, &row, 13);
            add_cell(summary, row.lower, &row, 13);
            add_cell(summary, row.upper, &row, 13);
            bf_text_add(&summary->text, "\n");
        }
        summary->failed |= name.failed;
    }
}

void bf_describe_gp_tables(const bf_member *member, bf_summary *summary) {
    const bf_runners_up *runners_up = &member->runners_up;
    describe_hyperparameters(member, summary);
    for (size_t i = 0;
         member->spec.kernel_choice == BF_KERNEL_SEARCH && i < runners_up->kernels.count; i++) {
        bf_text_add(&summary->text, "%s%6.1f  ", i == 0 ? "\nBehind  Runner-up\n" : "",
                    runners_up->gaps[i]);
        bf_text_add(&summary->text, "%s\n", runners_up->shapes.items[i]);
    }
}
