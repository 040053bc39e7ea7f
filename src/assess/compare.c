/* The posterior over models: p(h | y) is proportional to p(y | h) p(h). */
#include "assess/complete_rows.h"

#include "model/by.h"

#include <math.h>
#include <string.h>

/* At this sd, a normal's peak is a sixth above the mass of the unit bin around it. */
static const double NARROW_NOISE = 0.5;

typedef struct {
    const bf_model *const *models;
    size_t count;
    bf_strings names;
    bf_rows_evidence *evidences;
    double *probabilities;
    bf_strings warnings;
} comparison;

static bool have_same_rows(bf_rows_evidence a, bf_rows_evidence b) {
    return (a.hash == b.hash || a.hash == 0 || b.hash == 0) &&
           fabs(a.count - b.count) <= 1e-9 * a.count;
}

/* Returns the first model whose rows are not those of the first; 0 if there is none. */
static size_t find_other_rows(const comparison *c) {
    for (size_t i = 1; i < c->count; i++) {
        if (!have_same_rows(c->evidences[0], c->evidences[i])) {
            return i;
        }
    }
    return 0;
}

static bf_status fail_with_other_rows(const comparison *c, size_t i, bf_error *error) {
    const bf_model *first = c->models[0];
    const bf_model *own = c->models[i];
    return BF_FAIL(error, BF_ERROR_DATA,
                   "%s and %s were fitted to different target values (%.12g rows of '%s' and "
                   "%.12g of '%s'), so they cannot be compared%s",
                   c->names.items[0], c->names.items[i], bf_model_row_count(first),
                   first->roles.columns[BF_TARGET], bf_model_row_count(own),
                   own->roles.columns[BF_TARGET],
                   own->filled != first->filled ? "; give both the same --missing-inputs" : "");
}

/* Where one model fills the rows that another skips, they are compared on the rest. */
static bf_status find_evidences(bf_call *call, comparison *c) {
    BF_TRY(BF_NEW(&call->scratch, c->evidences, c->count, call->error));
    for (size_t i = 0; i < c->count; i++) {
        c->evidences[i] = bf_evidence_of_all_rows(c->models[i]);
        if (!isfinite(c->evidences[i].value)) {
            return BF_FAIL(call->error, BF_ERROR_DATA,
                           "%s has no evidence to compare: that needs rows and a proper prior, "
                           "which --estimate mle and --prior flat lack",
                           c->names.items[i]);
        }
    }
    size_t other = find_other_rows(c);
    if (other == 0) {
        return BF_OK;
    }
    for (size_t i = 0; i < c->count; i++) {
        BF_TRY(bf_evidence_of_complete_rows(call, c->models[i], &c->evidences[i]));
    }
    if (find_other_rows(c) != 0) {
        return fail_with_other_rows(c, other, call->error);
    }
    return bf_strings_add(&c->warnings, &call->scratch, call->error,
                          "not every model fills missing inputs, so they are compared on the %.12g "
                          "rows that lack none",
                          c->evidences->count);
}

static bf_status read_prior_probabilities(bf_call *call, comparison *c) {
    if (!bf_option_given(call->options, "prior_probabilities")) {
        BF_TRY(BF_NEW(&call->scratch, c->probabilities, c->count, call->error));
        bf_matrix_fill(bf_matrix_of(c->probabilities, c->count, 1), 1);
        return BF_OK;
    }
    size_t count = 0;
    BF_TRY(bf_option_numbers(call->options, "prior_probabilities", &call->scratch,
                             &c->probabilities, &count, call->error));
    if (count != c->count) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--prior-probabilities has %zu values for %zu models", count, c->count);
    }
    double least = 0;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, c->probabilities[i]);
        most = fmax(most, c->probabilities[i]);
    }
    if (least < 0 || most == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--prior-probabilities must not be negative, nor all 0");
    }
    return BF_OK;
}

static void apply_evidence(comparison *c) {
    for (size_t i = 0; i < c->count; i++) {
        c->probabilities[i] = log(c->probabilities[i]) + c->evidences[i].value;
    }
    bf_weights_from_logs(c->count, c->probabilities, 1);
}

/* Returns the kind of the first member whose evidence is not exact, if there is one. */
static const char *kind_of_evidence(const bf_model *model) {
    size_t k = 0;
    while (k + 1 < model->member_count && model->members[k]->gp->problem.solver->is_exact) {
        k++;
    }
    return model->members[k]->gp->problem.solver->evidence;
}

static bf_status warn_of_kinds(bf_call *call, comparison *c) {
    for (size_t i = 1; i < c->count; i++) {
        if (strcmp(kind_of_evidence(c->models[0]), kind_of_evidence(c->models[i])) != 0) {
            return bf_strings_add(&c->warnings, &call->scratch, call->error,
                                  "the evidence of %s is %s, and that of %s is %s, so part of the "
                                  "difference may come from their solvers",
                                  c->names.items[0], kind_of_evidence(c->models[0]),
                                  c->names.items[i], kind_of_evidence(c->models[i]));
        }
    }
    return BF_OK;
}

/* A density over whole numbers is the mass of unit bins, but no unit makes one of a pile. */
static bf_status warn_of_censoring(bf_call *call, comparison *c) {
    for (size_t i = 1; i < c->count; i++) {
        if (bf_lead(c->models[0])->review.censored != bf_lead(c->models[i])->review.censored) {
            return bf_strings_add(&c->warnings, &call->scratch, call->error,
                                  "%s and %s censor different rows, so one has a probability where "
                                  "the other has a density, and the target's units sway the result",
                                  c->names.items[0], c->names.items[i]);
        }
    }
    return BF_OK;
}

/* A density stands for the mass of a unit bin only if it is nearly straight across one. */
static bf_status warn_of_narrow_densities(bf_call *call, comparison *c) {
    bool has_masses = false;
    for (size_t i = 0; i < c->count; i++) {
        has_masses |= bf_traits_of(&bf_lead(c->models[i])->likelihood).is_discrete;
    }
    for (size_t i = 0; has_masses && i < c->count; i++) {
        const bf_member *lead = bf_lead(c->models[i]);
        if (bf_likelihood_is_plain(&lead->likelihood) && lead->posterior.noise_sd < NARROW_NOISE) {
            return bf_strings_add(&c->warnings, &call->scratch, call->error,
                                  "the noise of %s is so narrow that its density overstates the "
                                  "probability of whole numbers, which flatters it; compare the "
                                  "models by the CRPS of score instead",
                                  c->names.items[i]);
        }
    }
    return BF_OK;
}

static bf_status warn_of_monotone(bf_call *call, comparison *c) {
    for (size_t i = 0; i < c->count; i++) {
        if (bf_lead(c->models[i])->spec.is_monotone) {
            return bf_strings_add(&c->warnings, &call->scratch, call->error,
                                  "the evidence of %s is that of its fit before it was held "
                                  "monotone, so it does not test the shape; score --loo does",
                                  c->names.items[i]);
        }
    }
    return BF_OK;
}

static void publish(const comparison *c, bf_summary *summary) {
    size_t width = bf_visible_width("Model");
    for (size_t i = 0; i < c->count; i++) {
        width = bf_max(width, bf_visible_width(c->names.items[i]));
    }
    bf_summary_add_padded(summary, "Model", width);
    bf_text_add(&summary->text, " %25s %13s\n", "Log evidence, integrated", "Probability");
    json_t *list = bf_summary_put(summary, summary->root, "models", json_array());
    for (size_t i = 0; i < c->count; i++) {
        double evidence = c->evidences[i].value;
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "name", json_string(c->names.items[i]));
        bf_summary_put(summary, entry, "log_evidence_integrated", json_real(evidence));
        bf_summary_put(summary, entry, "probability", json_real(c->probabilities[i]));
        bf_summary_add_padded(summary, c->names.items[i], width);
        bf_text_add(&summary->text, " %25.2f %13.4g\n", evidence, c->probabilities[i]);
    }
    bf_summary_put_strings(summary, "warnings", &c->warnings);
}

static bf_status compare(bf_call *call, comparison *c, const char *const *names,
                         bf_summary **summary) {
    for (size_t i = 0; i < c->count; i++) {
        BF_TRY(BF_REQUIRE(c->models[i] != NULL, call->error));
        if (names != NULL && names[i] != NULL && bf_is_utf8(names[i])) {
            BF_TRY(bf_strings_add(&c->names, &call->scratch, call->error, "%s", names[i]));
        } else {
            BF_TRY(bf_strings_add(&c->names, &call->scratch, call->error, "model %zu", i + 1));
        }
    }
    BF_TRY(find_evidences(call, c));
    BF_TRY(read_prior_probabilities(call, c));
    BF_TRY(warn_of_kinds(call, c));
    BF_TRY(warn_of_censoring(call, c));
    BF_TRY(warn_of_narrow_densities(call, c));
    BF_TRY(warn_of_monotone(call, c));
    apply_evidence(c);
    BF_TRY(bf_summary_new(summary, call->error));
    publish(c, *summary);
    return BF_OK;
}

bf_status bf_compare(const bf_model *const *models, const char *const *names, size_t count,
                     const bf_options *options, bf_summary **summary, bf_error *error) {
    BF_TRY(BF_REQUIRE(models != NULL && count > 0 && summary != NULL, error));
    for (size_t i = 0; i < count; i++) {
        BF_TRY(bf_require_one_model(models[i], "comparing", error));
    }
    bf_call call = bf_call_begin(options, error);
    comparison c = {.models = models, .count = count};
    bf_summary *made = NULL;
    bf_status status = bf_call_end(&call, compare(&call, &c, names, &made), NULL);
    return bf_summary_finish(made, status, summary, error);
}
