/* The parts of a summary's text that only a GP has. */
#include "explain/explain.h"

#include <math.h>
#include <string.h>

enum {
    DIGITS = 4,
    MOST_LISTED = 12,
    MOST_HYPERPARAMETERS = 40
};

static void describe_components(const bf_model *model, bf_summary *summary) {
    const json_t *components = json_object_get(summary->root, "components");
    for (size_t k = 0; k < json_array_size(components); k++) {
        const json_t *entry = json_array_get(components, k);
        const json_t *sd = json_object_get(entry, "sd");
        bf_summary_start_line(summary, k > 0 ? ""
                                       : bf_option_flag(model->definition, "log_target")
                                           ? "Found, in logs"
                                           : "Found");
        bf_text_add(&summary->text, "%zu. %s", k + 1,
                    json_string_value(json_object_get(entry, "description")));
        if (json_is_number(sd)) {
            bf_text_add(&summary->text, " (sd %s)", bf_digits_of(json_number_value(sd), 3).text);
        }
        bf_text_add(&summary->text, "\n");
    }
}

static bool is_listed(const json_t *names, const char *name) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(names) && !found; i++) {
        found = strcmp(json_string_value(json_array_get(names, i)), name) == 0;
    }
    return found;
}

/* The input whose effect comes next below `*limit`; of equal ones, only the first. */
static const char *next_largest(json_t *effects, double *limit) {
    const char *found = NULL;
    const char *name = NULL;
    const json_t *effect = NULL;
    double largest = -1;
    json_object_foreach(effects, name, effect) {
        if (json_number_value(effect) < *limit && json_number_value(effect) > largest) {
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
    size_t idle = json_array_size(irrelevant);
    size_t active = json_object_size(effects) - idle;
    double limit = INFINITY;
    if (active > 0 && active + idle > 1) {
        bf_summary_start_line(summary, "Effects (sd)");
        const char *name = NULL;
        for (size_t i = 0; i < MOST_LISTED && (name = next_largest(effects, &limit)) != NULL &&
                           !is_listed(irrelevant, name);
             i++) {
            bf_text_add(&summary->text, "%s%s %s", i > 0 ? ", " : "", name,
                        bf_digits_of(limit, 3).text);
        }
        bf_text_add(&summary->text, "%s\n", active > MOST_LISTED ? ", ..." : "");
    }
    if (idle > 0) {
        bf_summary_start_line(summary, "Irrelevant");
        for (size_t i = 0; i < bf_min(idle, MOST_LISTED); i++) {
            bf_text_add(&summary->text, "%s%s", i > 0 ? ", " : "",
                        json_string_value(json_array_get(irrelevant, i)));
        }
        bf_text_add(&summary->text, "%s (no effect that stands out from the noise)\n",
                    idle > MOST_LISTED ? ", ..." : "");
    }
}

static void describe_solver(const bf_model *model, bf_summary *summary) {
    const bf_gp *gp = model->gp;
    const bf_solver *solver = gp->problem.solver;
    bf_text *text = &summary->text;
    bf_summary_start_line(summary, "Solver");
    bf_text_add(text, "%s", solver->name);
    if (solver->describe != NULL) {
        solver->describe(gp, text);
    }
    if (model->member_count > 0) {
        bf_text_add(text, ", averaged over %zu sets of hyperparameters", model->member_count);
    }
    bf_text_add(text, "\n");
    if (!solver->is_exact) {
        bf_summary_start_line(summary, "Held out");
        bf_text_add(text, "RMSE %s%s; 95%% intervals cover %.1f%% of %.0f row%s",
                    bf_digits_of(gp->held_out.rmse, 4).text,
                    bf_option_flag(model->definition, "log_target") ? " in logs" : "",
                    100 * gp->held_out.coverage, gp->held_out.count,
                    gp->held_out.count == 1 ? "" : "s");
        if (gp->variance_factor != 1) {
            bf_text_add(text, ", with variances scaled by %.2f", gp->variance_factor);
        }
        bf_text_add(text, "\n");
    }
}

void bf_describe_gp(const bf_model *model, bf_summary *summary) {
    bf_text *text = &summary->text;
    describe_components(model, summary);
    describe_effects(summary);
    bf_summary_start_line(summary, "Kernel");
    bf_kernel_print(&model->gp->kernel, model->gp->problem.values, DIGITS, "\n              + ",
                    text);
    bf_text_add(text, "\n");
    if (model->runners_up.tried > 1) {
        bf_summary_start_line(summary, "Chosen");
        bf_text_add(text, "from %.0f kernels, compared on %.0f distinct rows%s\n",
                    model->runners_up.tried, model->runners_up.sites,
                    model->runners_up.is_cut_short ? " until the time limit" : "");
    }
    describe_solver(model, summary);
}

void bf_describe_varying_noise(const bf_model *model, bf_summary *summary) {
    const bf_gp_problem *problem = &model->gp->problem;
    bf_range range = {INFINITY, 0};
    for (size_t i = 0; i < problem->sites.all.rows; i++) {
        double noise = bf_noise_at(problem, problem->sites.inputs, i);
        range = bf_range_merge(range, (bf_range){noise, noise});
    }
    bf_text_add(&summary->text, "varies from %s to %s\n", bf_digits_of(range.low, 3).text,
                bf_digits_of(range.high, 3).text);
}

static void add_cell(bf_summary *summary, double value, const bf_estimate_row *row, int width) {
    bf_text cell = {.arena = &summary->arena};
    int digits =
        (int)fmin(10, fmax(DIGITS, 2.5 + log10(fabs(row->value) / (row->upper - row->lower))));
    bf_expr_add_value(&cell, value, isfinite(value) ? row->measure : BF_MEASURE_NUMBER, digits);
    bf_text_add(&summary->text, " %*s", width, bf_text_peek(&cell));
    summary->failed |= cell.failed;
}

static void describe_hyperparameters(const bf_model *model, bf_summary *summary) {
    const json_t *entries = json_object_get(summary->root, "hyperparameters");
    double level = bf_summary_number(summary, "level");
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
    bf_text_add(&summary->text, " %13s %17g%% interval\n", "value", 100 * level);
    for (size_t p = 0; p <= model->gp->kernel.parameter_count; p++) {
        bf_text name = {.arena = &summary->arena};
        bf_estimate_row row;
        if (bf_hyperparameter_at(model, p, level, &name, &row)) {
            bf_summary_add_padded(summary, bf_text_peek(&name), width);
            add_cell(summary, row.value, &row, 13);
            add_cell(summary, row.lower, &row, 13);
            add_cell(summary, row.upper, &row, 13);
            bf_text_add(&summary->text, "\n");
        }
        summary->failed |= name.failed;
    }
}

void bf_describe_gp_tables(const bf_model *model, bf_summary *summary) {
    const bf_runners_up *rivals = &model->runners_up;
    describe_hyperparameters(model, summary);
    for (size_t i = 0;
         bf_option_is(model->definition, "kernel", "search") && i < rivals->kernels.count; i++) {
        bf_text_add(&summary->text, "%s%6.1f  ", i == 0 ? "\nBehind  Runner-up\n" : "",
                    rivals->gaps[i]);
        bf_text_add(&summary->text, "%s\n", rivals->shapes.items[i]);
    }
}
