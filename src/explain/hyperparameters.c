/* A GP's hyperparameters with their intervals, and the kernels that it was chosen over. */
#include "explain/explain.h"

#include <math.h>

static double from_spread(bf_parameter_kind kind, double value) {
    if (kind == BF_PARAMETER_CORRELATION) {
        return 1 / (1 + exp(-value));
    }
    return bf_is_position(kind) ? value : exp(value);
}

/* As "matern52.length(x)", after the number of its component in a sum. */
static void name_parameter(const bf_kernel *kernel, const bf_parameter *parameter, bf_text *text) {
    const bf_kernel_node *leaf = parameter->leaf;
    if (kernel->summands > 1) {
        bf_text_add(text, "%zu.", leaf->summand + 1);
    }
    bf_text_add(text, "%s.%s", bf_node_name(leaf), parameter->key);
    if (parameter->kind != BF_PARAMETER_SD && parameter->column != SIZE_MAX &&
        leaf->column_count > 1) {
        bf_text_add(text, "(%s)", kernel->inputs->items[parameter->column].name);
    }
}

bool bf_hyperparameter_at(const bf_model *model, size_t index, double level, bf_text *name,
                          bf_estimate_row *row) {
    const bf_gp *gp = model->gp;
    if (index >= gp->uncertainty.spreads.columns ||
        isnan(*bf_at(gp->uncertainty.spreads, 0, index))) {
        return false;
    }
    const double *spread = bf_at(gp->uncertainty.spreads, 0, index);
    bf_parameter parameter = {.kind = BF_PARAMETER_SD, .low = NAN, .high = NAN};
    *row = (bf_estimate_row){.value = gp->problem.noise};
    if (index < gp->kernel.parameter_count) {
        parameter = gp->kernel.parameters[index];
        *row = (bf_estimate_row){.value = gp->problem.values[index],
                                 .measure = bf_parameter_measure(&gp->kernel, &parameter)};
        name_parameter(&gp->kernel, &parameter, name);
    } else {
        bf_text_add(name, "noise_sd");
    }
    double reach = bf_student_half_width(level, INFINITY);
    row->lower =
        from_spread(parameter.kind, spread[BF_SPREAD_CENTER] - reach * spread[BF_SPREAD_BELOW]);
    row->upper =
        from_spread(parameter.kind, spread[BF_SPREAD_CENTER] + reach * spread[BF_SPREAD_ABOVE]);
    return true;
}

void bf_summary_put_hyperparameters(const bf_model *model, double level, bf_summary *summary) {
    json_t *list = bf_summary_put(summary, summary->root, "hyperparameters",
                                  model->gp != NULL ? json_array() : json_null());
    for (size_t p = 0; model->gp != NULL && p <= model->gp->kernel.parameter_count; p++) {
        bf_text name = {.arena = &summary->arena};
        bf_estimate_row row;
        if (bf_hyperparameter_at(model, p, level, &name, &row)) {
            json_t *entry = bf_summary_put(summary, list, NULL, json_object());
            bf_summary_put(summary, entry, "name",
                           name.failed ? NULL : json_string(bf_text_peek(&name)));
            bf_summary_put(summary, entry, "value", bf_json_number(row.value));
            bf_summary_put(summary, entry, "lower", bf_json_number(row.lower));
            bf_summary_put(summary, entry, "upper", bf_json_number(row.upper));
        }
    }
}

void bf_summary_put_runners_up(const bf_runners_up *rivals, bf_summary *summary) {
    bool has_any = rivals->tried > 0;
    bf_summary_put(summary, summary->root, "candidates",
                   has_any ? bf_json_count(rivals->tried) : json_null());
    json_t *list =
        bf_summary_put(summary, summary->root, "runners_up", has_any ? json_array() : json_null());
    for (size_t i = 0; has_any && i < rivals->kernels.count; i++) {
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "kernel", json_string(rivals->kernels.items[i]));
        bf_summary_put(summary, entry, "behind", bf_json_number(rivals->gaps[i]));
    }
}
