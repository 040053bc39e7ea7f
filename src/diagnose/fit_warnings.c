/* What a user should know about a fit before trusting it. */
#include "diagnose/diagnose.h"

#include "base/pace.h"
#include "common/names.h"
#include "predict/reach.h"

#include <math.h>

enum {
    MOST_LISTED = 8
};

static bool is_constant(const double *values, size_t count) {
    bool constant = true;
    for (size_t i = 1; i < count; i++) {
        constant &= values[i] == values[0];
    }
    return constant;
}

static bf_status warn_of_constants(bf_call *call, const bf_strings *names) {
    if (names->count == 0) {
        return BF_OK;
    }
    bf_text list = {.arena = &call->scratch};
    const char *listed = NULL;
    bf_text_add_names(&list, names->items, names->count, MOST_LISTED);
    BF_TRY(bf_text_finish(&list, &listed, call->error));
    return BF_WARN(call, "%s %s constant, so nothing was learnt about %s effect", listed,
                   names->count == 1 ? "is" : "are", names->count == 1 ? "its" : "their");
}

static bf_status warn_of_levels(bf_call *call, const bf_input *input) {
    enum {
        MOST_COMPARED = 1000
    };
    const char *const *levels = input->levels.items;
    size_t count = input->levels.count;
    bool is_group = bf_is_group(call->member->inputs, input->source);
    if (!is_group && count >= 3 && (double)count == call->member->statistics.target.count) {
        return BF_WARN(
            call,
            "column '%s' is read as text, such as '%.40s', and no two rows share one, so "
            "it can teach nothing; see --type",
            input->name, levels[0]);
    }
    for (size_t i = 1; count <= MOST_COMPARED && i < count; i++) {
        size_t twin = bf_match_name(levels, i, levels[i]).index;
        if (twin != SIZE_MAX) {
            return BF_WARN(
                call, "column '%s' has both '%.40s' and '%.40s', which count as different levels",
                input->name, levels[twin], levels[i]);
        }
    }
    return BF_OK;
}

/* `constants` names the inputs or terms that never change. */
static bf_status warn_of_rows(bf_call *call, const bf_strings *constants) {
    bf_model *model = call->model;
    const bf_row_statistics *statistics = &call->member->statistics;
    BF_TRY(bf_warn_of_skipped(&model->roles, model->skipped, model->missing, &model->warnings,
                              &model->arena, call->error));
    if (statistics->target.count <= 1) {
        return BF_WARN(
            call,
            "%s cannot teach the noise or the effect of any input; the intervals come from "
            "the priors",
            statistics->target.count == 1 ? "one row" : "counts that sum to less than one row");
    }
    if (statistics->target.squares == 0) {
        BF_TRY(BF_WARN(
            call, "the target is constant, so neither its noise nor its scale could be learnt"));
    }
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        BF_TRY(warn_of_levels(call, &model->roles.inputs.items[d]));
    }
    return warn_of_constants(call, constants);
}

static bf_status warn_of_few_rows(bf_call *call) {
    const bf_member *member = call->member;
    bool learns_noise = bf_spec_learns_noise(&member->spec);
    double rows = member->statistics.target.count;
    size_t count = bf_member_coefficient_count(member);
    bool is_flat = member->spec.prior.kind == BF_PRIOR_FLAT;
    if (bf_member_plugs_in(member)) {
        BF_TRY(BF_WARN(call,
                       "--estimate %s plugs in one set of weights, so predicted intervals omit the "
                       "weights' uncertainty",
                       bf_option_text(member->options, "estimate")));
    }
    if (member->spec.prior.kind == BF_PRIOR_ARD && rows < 3 * (double)count) {
        BF_TRY(BF_WARN(call,
                       "with so few rows for each term, pruning may drop real effects and make the "
                       "intervals too narrow"));
    }
    if (learns_noise && rows > 1 && rows <= (double)count) {
        return BF_WARN(call, "%g rows for %zu coefficients cannot tell noise from signal%s", rows,
                       count, is_flat ? ", so there are no intervals" : "; the priors decide");
    }
    if (learns_noise && !is_flat && rows > 1 && rows < (double)count + 3) {
        return BF_WARN(
            call,
            "%g rows for %zu coefficients say little about the noise, so the intervals may "
            "be too narrow; --noise or --prior flat is safer",
            rows, count);
    }
    if (is_flat && !bf_member_plugs_in(member) && member->posterior.degrees <= 2) {
        return BF_WARN(call,
                       "a flat prior leaves too few degrees of freedom (%g) for sds to exist; the "
                       "intervals hold",
                       member->posterior.degrees);
    }
    return BF_OK;
}

static bf_status warn_of_bounds(bf_call *call) {
    const bf_member *member = call->member;
    const bf_kernel *kernel = &member->gp->kernel;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_parameter *parameter = &kernel->parameters[p];
        double value = member->gp->problem.values[p];
        double gap = fmin(value - parameter->low, parameter->high - value);
        if (parameter->low < parameter->high && gap <= 1e-12 * fabs(value)) {
            BF_TRY(BF_WARN(call, "%s's %s stopped at its bound, %g", parameter->leaf->source->name,
                           parameter->key, value));
        }
    }
    return BF_OK;
}

static bf_status warn_of_noise(bf_call *call) {
    const bf_member *member = call->member;
    bool learns_noise = bf_spec_learns_noise(&member->spec);
    const bf_gp_problem *problem = &member->gp->problem;
    double copies = bf_sites_copies(&problem->sites);
    if (learns_noise && member->statistics.target.count == 2) {
        BF_TRY(BF_WARN(call, "two rows cannot tell noise from signal; the priors decide"));
    }
    if (learns_noise && copies > 0) {
        BF_TRY(BF_WARN(call,
                       "%.10g %s of others; hyperparameters were estimated without the repeats, "
                       "which would make the noise look like 0",
                       copies, copies == 1 ? "row is an exact repeat" : "rows are exact repeats"));
    }
    if (problem->jitter > 0) {
        BF_TRY(
            BF_WARN(call,
                    "the noise is tiny beside the kernel's sd, so a jitter of %.2g of the variance "
                    "was added for numerical stability",
                    problem->jitter));
    }
    if (problem->noise == 0 && bf_member_is_normal(member) && !member->spec.has_noise_column &&
        member->posterior.r_squared < 1 - 1e-6) {
        BF_TRY(BF_WARN(
            call, "this kernel is too smooth to pass through the rows, so the intervals are too "
                  "narrow; leave out --noise 0, or use a shorter length"));
    }
    return BF_OK;
}

static bf_status warn_of_convergence(bf_call *call) {
    if (call->member->posterior.converged || bf_is_cut_short(call->options)) {
        return BF_OK;
    }
    return BF_WARN(call, "the search for %s did not converge; these are the best found",
                   bf_member_is_normal(call->member) || bf_member_has_kernel(call->member)
                       ? "hyperparameters"
                       : "coefficients");
}

static bf_status add_name(bf_call *call, bf_strings *names, const char *name) {
    return bf_strings_add(names, &call->scratch, call->error, "%s", name);
}

/* Adjacent whole numbers, such as 0 and 1, are a flag, with nothing between them. */
static bool is_flag(bf_range range) {
    return range.low == round(range.low) && range.high == range.low + 1;
}

/* A design sets most of its numbers to two levels. An ordinary table may have a few such. */
static bf_status warn_of_two_levels(bf_call *call) {
    const bf_inputs *inputs = call->member->inputs;
    bf_matrix points = call->member->gp->rows.inputs;
    bf_strings names = {0};
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        if (inputs->items[d].type == BF_COLUMN_NUMBER && bf_has_two_values(call->member, d) &&
            !is_flag(bf_range_of(points.rows, bf_at(points, 0, d)))) {
            BF_TRY(add_name(call, &names, inputs->items[d].name));
        }
    }
    if (2 * names.count <= bf_inputs_count_numbers(inputs)) {
        return BF_OK;
    }
    bf_text list = {.arena = &call->scratch};
    const char *listed = NULL;
    bf_text_add_names(&list, names.items, names.count, MOST_LISTED);
    BF_TRY(bf_text_finish(&list, &listed, call->error));
    return BF_WARN(call,
                   "%s %s only two levels, which cannot show curvature, so predictions between "
                   "them may be far off; rows at the centre would tell",
                   listed, names.count == 1 ? "has" : "have");
}

bf_status bf_warn_of_linear_fit(bf_call *call) {
    const bf_member *member = call->member;
    const bf_basis *basis = &member->resolved.basis;
    bf_strings constants = {0};
    for (size_t d = 0; d < member->inputs->count; d++) {
        if (member->inputs->items[d].levels.count == 1) {
            BF_TRY(add_name(call, &constants, member->inputs->items[d].name));
        }
    }
    for (size_t t = 1; bf_member_has_intercept(member) && t < basis->term_count; t++) {
        if (bf_row_statistics_moments(&member->statistics, t).squares == 0) {
            BF_TRY(add_name(call, &constants, basis->terms[t].name));
        }
    }
    BF_TRY(warn_of_rows(call, &constants));
    BF_TRY(warn_of_few_rows(call));
    return warn_of_convergence(call);
}

bf_status bf_warn_of_gp_fit(bf_call *call) {
    bf_matrix points = call->member->gp->rows.inputs;
    bf_strings constants = {0};
    for (size_t d = 0; d < bf_own_count(call->member->inputs); d++) {
        if (is_constant(bf_at(points, 0, d), points.rows)) {
            BF_TRY(add_name(call, &constants, call->member->inputs->items[d].name));
        }
    }
    BF_TRY(warn_of_rows(call, &constants));
    BF_TRY(warn_of_two_levels(call));
    BF_TRY(warn_of_noise(call));
    BF_TRY(warn_of_bounds(call));
    return warn_of_convergence(call);
}
