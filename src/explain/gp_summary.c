/* The fields of a summary that only a GP fills: its kernel, its solver, its hyperparameters, and
 * the kernels that it was chosen over. */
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
    if (parameter->is_in_km) {
        bf_text_add(text, "(sphere)");
    } else if (parameter->kind != BF_PARAMETER_SD && parameter->column != SIZE_MAX &&
               leaf->column_count > 1) {
        bf_text_add(text, "(%s)", kernel->inputs->items[parameter->column].name);
    }
}

bool bf_hyperparameter_at(const bf_member *member, size_t index, double probability, bf_text *name,
                          bf_estimate_row *row) {
    const bf_gp *gp = member->gp;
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
        bf_text_add(name, bf_traits_of(&member->likelihood).adds_normal_noise ? "noise_sd"
                                                                              : "noise_scale");
    }
    double reach = bf_student_half_width(probability, INFINITY);
    row->lower =
        from_spread(parameter.kind, spread[BF_SPREAD_CENTER] - reach * spread[BF_SPREAD_BELOW]);
    row->upper =
        from_spread(parameter.kind, spread[BF_SPREAD_CENTER] + reach * spread[BF_SPREAD_ABOVE]);
    return true;
}

static void put_hyperparameters(const bf_member *member, double probability, bf_summary *summary) {
    json_t *list = bf_summary_put(summary, summary->root, "hyperparameters", json_array());
    for (size_t p = 0; p <= member->gp->kernel.parameter_count; p++) {
        bf_text name = {.arena = &summary->arena};
        bf_estimate_row row;
        if (bf_hyperparameter_at(member, p, probability, &name, &row)) {
            json_t *entry = bf_summary_put(summary, list, NULL, json_object());
            bf_summary_put(summary, entry, "name",
                           name.failed ? NULL : json_string(bf_text_peek(&name)));
            bf_summary_put(summary, entry, "value", bf_json_number(row.value));
            bf_summary_put(summary, entry, "lower", bf_json_number(row.lower));
            bf_summary_put(summary, entry, "upper", bf_json_number(row.upper));
        }
    }
}

static void put_runners_up(const bf_runners_up *runners_up, bf_summary *summary) {
    bf_summary_set(summary, "candidates", bf_json_count(runners_up->tried));
    json_t *list = bf_summary_set(summary, "runners_up", json_array());
    for (size_t i = 0; i < runners_up->kernels.count; i++) {
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "kernel", json_string(runners_up->kernels.items[i]));
        bf_summary_put(summary, entry, "behind", bf_json_number(runners_up->gaps[i]));
    }
}

void bf_put_solver(const bf_gp *gp, bf_summary *summary) {
    const bf_solver *solver = gp != NULL ? gp->problem.solver : &(bf_solver){.is_exact = true};
    bf_summary_set(summary, "solver", bf_json_text(solver->name));
    bf_summary_set(summary, "exact", json_boolean(solver->is_exact));
    json_t *traits = bf_summary_set(summary, "solver_traits", json_object());
    bf_summary_put(summary, traits, "local", json_boolean(solver->is_local));
    bf_summary_put(summary, traits, "sequential", json_boolean(bf_solver_is_sequential(solver)));
    bf_summary_put(summary, traits, "linear_draws", json_boolean(solver->draw != NULL));
    for (size_t i = 0; bf_solver_at(i) != NULL; i++) {
        if (bf_solver_at(i)->put_summary != NULL) {
            bf_solver_at(i)->put_summary(bf_solver_at(i) == solver ? gp : NULL, summary);
        }
    }
    bf_held_out own = gp != NULL && !solver->is_exact ? gp->held_out : (bf_held_out){0};
    own.spread = 0; /* which a model file does not keep */
    bf_put_held_out(own, summary);
}

void bf_put_held_out(bf_held_out scores, bf_summary *summary) {
    if (scores.count == 0) {
        bf_summary_set(summary, "held_out", json_null());
        return;
    }
    json_t *held_out = bf_summary_set(summary, "held_out", json_object());
    bf_summary_put(summary, held_out, "rows", bf_json_count(scores.count));
    bf_summary_put(summary, held_out, "rmse", bf_json_number(scores.rmse));
    bf_summary_put(summary, held_out, "coverage", bf_json_number(scores.coverage));
    bf_summary_put(summary, held_out, "r_squared",
                   bf_json_number(1 - pow(scores.rmse / scores.spread, 2)));
    bf_summary_put(summary, held_out, "scheme", json_string(scores.steps > 0 ? "future" : "rows"));
    bf_summary_put(summary, held_out, "steps",
                   scores.steps > 0 ? bf_json_count(scores.steps) : json_null());
}

bf_status bf_put_gp_summary(bf_call *call, const bf_member *member, bf_summary *summary) {
    const char *kernel = NULL;
    const char *point_estimate = member->spec.hyper == BF_HYPER_ML ? "ml" : "map";
    BF_TRY(bf_member_kernel_text(member, &call->scratch, &kernel, call->error));
    bf_summary_set(summary, "kernel", json_string(kernel));
    bf_put_solver(member->gp, summary);
    bf_summary_set(summary, "hyper",
                   json_string(member->node_count > 0 ? "average" : point_estimate));
    put_hyperparameters(member, bf_option_number(call->options, "level"), summary);
    if (member->runners_up.tried > 0) {
        put_runners_up(&member->runners_up, summary);
    }
    bf_summary_set(summary, "jitter", bf_json_number(member->gp->problem.jitter));
    return BF_OK;
}
