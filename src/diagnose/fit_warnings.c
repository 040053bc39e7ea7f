/* What a user should know about a fit before trusting it. */
#include "model/definition.h"

#include "common/names.h"

#include <math.h>

#define WARN(model, error, ...)                                                                    \
    bf_strings_add(&(model)->warnings, &(model)->arena, error, __VA_ARGS__)

static bool is_constant(const double *values, size_t count) {
    bool constant = true;
    for (size_t i = 1; i < count; i++) {
        constant &= values[i] == values[0];
    }
    return constant;
}

static bf_status warn_of_constants(bf_model *model, bf_error *error) {
    const bf_basis *basis = &model->resolved.basis;
    bf_strings names = {0};
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        const bf_block *rows = model->gp != NULL ? &model->gp->rows : NULL;
        if (rows != NULL ? is_constant(bf_at(rows->inputs, 0, d), rows->inputs.rows)
                         : model->roles.inputs.items[d].levels.count == 1) {
            BF_TRY(bf_strings_add(&names, &model->arena, error, "%s",
                                  model->roles.inputs.items[d].name));
        }
    }
    for (size_t t = 1; model->gp == NULL && t < basis->term_count; t++) {
        bf_moments moments = bf_row_summary_moments(&model->summary, t);
        if (moments.squares == 0 && bf_model_has_intercept(model)) {
            BF_TRY(bf_strings_add(&names, &model->arena, error, "%s", basis->terms[t].name));
        }
    }
    if (names.count == 0) {
        return BF_OK;
    }
    bf_text list = {.arena = &model->arena};
    const char *listed = NULL;
    bf_text_add_names(&list, names.items, names.count, 8);
    BF_TRY(bf_text_finish(&list, &listed, error));
    return WARN(model, error, "%s %s constant, so nothing was learnt about %s effect", listed,
                names.count == 1 ? "is" : "are", names.count == 1 ? "its" : "their");
}

static bf_status warn_of_levels(bf_model *model, const bf_input *input, bf_error *error) {
    enum {
        MOST_COMPARED = 1000
    };
    const char *const *levels = input->levels.items;
    size_t count = input->levels.count;
    if (count >= 3 && (double)count == model->summary.target.count) {
        return WARN(model, error,
                    "column '%s' is read as text, such as '%.40s', and no two rows share one, so "
                    "it can teach nothing; see --type",
                    input->name, levels[0]);
    }
    for (size_t i = 1; count <= MOST_COMPARED && i < count; i++) {
        size_t twin = bf_match_name(levels, i, levels[i]).index;
        if (twin != SIZE_MAX) {
            return WARN(model, error,
                        "column '%s' has both '%.40s' and '%.40s', which count as different levels",
                        input->name, levels[twin], levels[i]);
        }
    }
    return BF_OK;
}

static bf_status warn_of_rows(bf_model *model, bf_error *error) {
    const bf_row_summary *summary = &model->summary;
    BF_TRY(bf_warn_of_skipped(&model->roles, model->skipped, model->missing, &model->warnings,
                              &model->arena, error));
    if (summary->target.count <= 1) {
        return WARN(model, error,
                    "%s cannot teach the noise or the effect of any input; the intervals come from "
                    "the priors",
                    summary->target.count == 1 ? "one row"
                                               : "counts that sum to less than one row");
    }
    if (summary->target.squares == 0) {
        BF_TRY(WARN(model, error,
                    "the target is constant, so neither its noise nor its scale could be learnt"));
    }
    for (size_t d = 0; d < model->roles.inputs.count; d++) {
        BF_TRY(warn_of_levels(model, &model->roles.inputs.items[d], error));
    }
    return warn_of_constants(model, error);
}

static bf_status warn_of_linear(bf_model *model, bool learns_noise, bf_error *error) {
    double rows = model->summary.target.count;
    size_t count = bf_model_coefficient_count(model);
    bool is_flat = bf_definition_request(model->definition).prior.kind == BF_PRIOR_FLAT;
    if (bf_model_plugs_in(model)) {
        BF_TRY(WARN(model, error,
                    "--estimate %s plugs in one set of weights, so predicted intervals omit the "
                    "weights' uncertainty",
                    bf_option_text(model->definition, "estimate")));
    }
    if (bf_option_is(model->definition, "prior", "ard") && rows < 3 * (double)count) {
        BF_TRY(WARN(model, error,
                    "with so few rows for each term, pruning may drop real effects and make the "
                    "intervals too narrow"));
    }
    if (learns_noise && rows > 1 && rows <= (double)count) {
        return WARN(model, error, "%g rows for %zu coefficients cannot tell noise from signal%s",
                    rows, count, is_flat ? ", so there are no intervals" : "; the priors decide");
    }
    if (learns_noise && !is_flat && rows > 1 && rows < (double)count + 3) {
        return WARN(model, error,
                    "%g rows for %zu coefficients say little about the noise, so the intervals may "
                    "be too narrow; --noise or --prior flat is safer",
                    rows, count);
    }
    if (is_flat && !bf_model_plugs_in(model) && model->posterior.degrees <= 2) {
        return WARN(model, error,
                    "a flat prior leaves too few degrees of freedom (%g) for sds to exist; the "
                    "intervals hold",
                    model->posterior.degrees);
    }
    return BF_OK;
}

static bf_status warn_of_bounds(bf_model *model, bf_error *error) {
    const bf_kernel *kernel = &model->gp->kernel;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_parameter *parameter = &kernel->parameters[p];
        double value = model->gp->problem.values[p];
        double gap = fmin(value - parameter->low, parameter->high - value);
        if (parameter->low < parameter->high && gap <= 1e-12 * fabs(value)) {
            BF_TRY(WARN(model, error, "%s's %s stopped at its bound, %g",
                        parameter->leaf->source->name, parameter->key, value));
        }
    }
    return BF_OK;
}

static bf_status warn_of_gp(bf_model *model, bool learns_noise, bf_error *error) {
    const bf_gp_problem *problem = &model->gp->problem;
    double copies = bf_sites_copies(&problem->sites);
    if (learns_noise && model->summary.target.count == 2) {
        BF_TRY(WARN(model, error, "two rows cannot tell noise from signal; the priors decide"));
    }
    if (learns_noise && copies > 0) {
        BF_TRY(WARN(model, error,
                    "%.10g %s of others; hyperparameters were estimated without the repeats, "
                    "which would make the noise look like 0",
                    copies, copies == 1 ? "row is an exact repeat" : "rows are exact repeats"));
    }
    if (problem->jitter > 0) {
        BF_TRY(WARN(model, error,
                    "the noise is tiny beside the kernel's sd, so a jitter of %.2g of the variance "
                    "was added for numerical stability",
                    problem->jitter));
    }
    if (problem->noise == 0 && model->roles.columns[BF_NOISE] == NULL &&
        model->posterior.r_squared < 1 - 1e-6) {
        BF_TRY(WARN(model, error,
                    "this kernel is too smooth to pass through the rows, so the intervals are too "
                    "narrow; leave out --noise 0, or use a shorter length"));
    }
    return warn_of_bounds(model, error);
}

bf_status bf_model_add_warnings(bf_model *model, bf_error *error) {
    bool learns_noise = isnan(bf_option_number(model->definition, "noise"));
    BF_TRY(warn_of_rows(model, error));
    BF_TRY(model->gp != NULL ? warn_of_gp(model, learns_noise, error)
                             : warn_of_linear(model, learns_noise, error));
    if (!model->posterior.converged) {
        return WARN(model, error,
                    "the search for hyperparameters did not converge; these are the best found");
    }
    return BF_OK;
}
