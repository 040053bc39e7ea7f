/* Models that start from another: update, merge, and a fit to be merged later. */
#include "fit/fit.h"
#include "gp/rows.h"

#include "base/option_table.h"
#include "common/spelling.h"

#include <math.h>
#include <string.h>

/* Starts the call's model with the columns, basis and settings of `source`, and no rows. */
static bf_status start_like(bf_call *call, const bf_model *source) {
    if (source->summary.target.count == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "this model is a prior, which has no target; fit with its options instead");
    }
    BF_TRY(bf_call_new_model(call, source->definition));
    bf_model *model = call->model;
    BF_TRY(bf_roles_copy(&source->roles, &model->arena, &model->roles, call->error));
    model->resolved = source->resolved;
    BF_TRY(bf_basis_from_text(source->resolved.basis.text, &model->roles.inputs,
                              bf_model_has_intercept(model), &model->arena, &model->resolved.basis,
                              call->error));
    if (source->reading != NULL) {
        BF_TRY(BF_COPY_TEXT(&model->arena, model->reading, source->reading, call->error));
    }
    return bf_fit_start_summary(call);
}

static bf_status add_rows(bf_call *call, const bf_table *data, bf_rows *rows) {
    BF_TRY(bf_fit_bind(call, data, rows));
    return bf_fit_add_rows(call, data, rows);
}

static bf_status refit_linear(bf_call *call) {
    bf_model *model = call->model;
    BF_TRY(bf_fit_linear(call));
    if (isnan(model->resolved.common_noise) || bf_option_given(model->definition, "noise")) {
        return BF_OK;
    }
    return bf_strings_add(&model->warnings, &model->arena, call->error,
                          "the common noise stays as first estimated: estimating it beside a "
                          "noise column needs all the rows");
}

static bf_status update(bf_call *call, const bf_model *earlier, const bf_table *data) {
    bf_rows rows;
    bool refits = bf_option_flag(call->options, "refit");
    if (refits && earlier->gp != NULL && bf_gp_has_sample(earlier->gp)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--refit needs all the rows, and this sparse GP keeps only a sample; fit "
                       "them anew");
    }
    BF_TRY(start_like(call, earlier));
    BF_TRY(bf_fit_add_model(call, earlier));
    BF_TRY(add_rows(call, data, &rows));
    return earlier->gp != NULL
               ? bf_fit_gp(call, &(bf_fit_source){refits ? NULL : earlier, &earlier, 1, &rows})
               : refit_linear(call);
}

bf_status bf_update(const bf_model *model, const bf_table *data, const bf_options *options,
                    bf_model **updated, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && data != NULL && updated != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, update(&call, model, data), updated);
}

static bf_status change_prior(bf_call *call, const bf_model *earlier) {
    static const char *const SETTINGS[] = {"estimate", "prior_sd", "intercept_sd", "prior"};
    const bf_options *options = call->options;
    if (earlier->gp != NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "only a linear model's prior can be changed");
    }
    BF_TRY(start_like(call, earlier));
    bf_options *definition = call->model->definition;
    for (size_t i = 0; i < BF_LENGTH(SETTINGS); i++) {
        const char *value = bf_option_text(options, SETTINGS[i]);
        BF_TRY(strcmp(SETTINGS[i], "prior") == 0 && options != NULL && options->prior.count > 0
                   ? bf_options_set_prior(definition, options->prior.count, options->prior.mean,
                                          options->prior.covariance, call->error)
                   : bf_options_set(definition, SETTINGS[i], value, call->error));
    }
    BF_TRY(bf_definition_check(definition, call->error));
    BF_TRY(bf_fit_add_model(call, earlier));
    return refit_linear(call);
}

bf_status bf_change_prior(const bf_model *model, const bf_options *options, bf_model **changed,
                          bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && changed != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, change_prior(&call, model), changed);
}

static bool are_same_text(const char *a, const char *b) {
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

static bool are_same_but_for_spaces(const char *a, const char *b) {
    while (a != NULL && b != NULL) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || *a == '\0') {
            return *a == *b;
        }
        a++;
        b++;
    }
    return false;
}

static bool are_same_prior(const bf_given_prior *a, const bf_given_prior *b) {
    size_t bytes = a->count * sizeof(double);
    return a->count == b->count &&
           (a->count == 0 || (memcmp(a->mean, b->mean, bytes) == 0 &&
                              memcmp(a->covariance, b->covariance, bytes * a->count) == 0));
}

static bool are_same_option(const bf_options *a, const bf_options *b, const char *name) {
    const char *first = bf_option_text(a, name);
    const char *second = bf_option_text(b, name);
    double numbers[2];
    if (first != NULL && second != NULL && bf_parse_number(first, &numbers[0]) &&
        bf_parse_number(second, &numbers[1])) {
        return numbers[0] == numbers[1];
    }
    return are_same_text(first, second) &&
           (strcmp(name, "prior") != 0 || are_same_prior(&a->prior, &b->prior));
}

static bool is_mergeable(const bf_model *model) {
    return model->gp == NULL || model->gp->problem.solver->streaming != NULL;
}

/* Options may repeat what the other model has, but not change it. */
static bf_status check_like(const bf_call *call, const bf_model *like) {
    if (!is_mergeable(like)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--like takes a linear model or a sparse GP; to reuse another GP's kernel, "
                       "give it to --kernel");
    }
    for (size_t i = 0; i < BF_OPTION_COUNT; i++) {
        const char *name = BF_OPTIONS[i].name;
        const char *value = bf_option_text(call->options, name);
        if (!bf_option_defines_model(i) || !bf_option_given(call->options, name) ||
            strcmp(name, "seed") == 0 || are_same_option(call->options, like->definition, name) ||
            (strcmp(name, "basis") == 0 &&
             are_same_but_for_spaces(value, bf_option_text(like->definition, name))) ||
            (strcmp(name, "target") == 0 && are_same_text(value, like->roles.columns[BF_TARGET]))) {
            continue;
        }
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--like takes every setting from its model, which %s contradicts",
                       bf_flag_of(name).text);
    }
    return BF_OK;
}

static bf_status fit_like(bf_call *call, const bf_model *like, const bf_table *data) {
    bf_rows rows;
    BF_TRY(check_like(call, like));
    BF_TRY(start_like(call, like));
    BF_TRY(add_rows(call, data, &rows));
    return like->gp != NULL ? bf_fit_gp(call, &(bf_fit_source){.like = like, .rows = &rows})
                            : refit_linear(call);
}

bf_status bf_fit_like(const bf_model *like, const bf_table *data, const bf_options *options,
                      bf_model **model, bf_error *error) {
    BF_TRY(BF_REQUIRE(like != NULL && data != NULL && model != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, fit_like(&call, like, data), model);
}

static const char *gp_difference(const bf_model *a, const bf_model *b) {
    bf_arena scratch = {0};
    const char *kernels[2] = {NULL, ""};
    bool same = bf_model_kernel_text(a, &scratch, &kernels[0], NULL) == BF_OK &&
                bf_model_kernel_text(b, &scratch, &kernels[1], NULL) == BF_OK &&
                are_same_text(kernels[0], kernels[1]) &&
                a->gp->problem.noise == b->gp->problem.noise;
    bf_arena_free(&scratch);
    return same ? a->gp->problem.solver->streaming->difference(a->gp, b->gp) : "kernel or noise";
}

/* What keeps two models apart, or NULL. */
static const char *difference(const bf_model *a, const bf_model *b, bf_flag *flag) {
    static const char *const SETTINGS[] = {"no_intercept", "estimate",     "prior",
                                           "prior_sd",     "intercept_sd", "noise",
                                           "offset",       "noise_column", "log_target"};
    if ((a->gp == NULL) != (b->gp == NULL)) {
        return "kind";
    }
    if (!are_same_text(a->roles.columns[BF_TARGET], b->roles.columns[BF_TARGET])) {
        return "target";
    }
    if (!are_same_text(a->resolved.basis.text, b->resolved.basis.text)) {
        return "basis";
    }
    for (size_t f = 0; f < a->resolved.basis.factor_count; f++) {
        if (f >= b->resolved.basis.factor_count ||
            bf_factor_input(&a->resolved.basis, f)->type !=
                bf_factor_input(&b->resolved.basis, f)->type) {
            return "columns' types";
        }
    }
    for (size_t i = 0; i < BF_LENGTH(SETTINGS); i++) {
        if (!are_same_option(a->definition, b->definition, SETTINGS[i])) {
            *flag = bf_flag_of(SETTINGS[i]);
            return flag->text;
        }
    }
    if (a->resolved.common_noise != b->resolved.common_noise && !isnan(a->resolved.common_noise)) {
        return "estimated common noise";
    }
    bool is_same_mean = a->definition->mean == b->definition->mean &&
                        a->definition->mean_context == b->definition->mean_context;
    if (!is_same_mean) {
        return "mean function";
    }
    return a->gp != NULL ? gp_difference(a, b) : NULL;
}

static bf_status warn_of_twin(bf_call *call, const bf_model *const *models, size_t index) {
    bf_model *merged = call->model;
    for (size_t i = 0; i < index; i++) {
        if (models[i]->summary.hash == models[index]->summary.hash) {
            return bf_strings_add(
                &merged->warnings, &merged->arena, call->error,
                "models %zu and %zu have the same target values, which now count twice", i + 1,
                index + 1);
        }
    }
    return BF_OK;
}

static bf_status merge(bf_call *call, const bf_model *const *models, size_t count) {
    for (size_t i = 0; i < count; i++) {
        BF_TRY(BF_REQUIRE(models[i] != NULL, call->error));
        if (!is_mergeable(models[i])) {
            return BF_FAIL(call->error, BF_ERROR_DATA,
                           "model %zu is a GP, and only linear models and sparse GPs can be "
                           "merged; update adds rows to any GP",
                           i + 1);
        }
        bf_flag flag;
        const char *what = difference(models[0], models[i], &flag);
        if (what != NULL) {
            return BF_FAIL(call->error, BF_ERROR_DATA,
                           "models 1 and %zu cannot be merged: they differ in their %s; fit each "
                           "part with --like the first",
                           i + 1, what);
        }
    }
    BF_TRY(start_like(call, models[0]));
    for (size_t i = 0; i < count; i++) {
        BF_TRY(bf_fit_add_model(call, models[i]));
        BF_TRY(warn_of_twin(call, models, i));
    }
    return models[0]->gp != NULL ? bf_fit_gp(call, &(bf_fit_source){models[0], models, count, NULL})
                                 : refit_linear(call);
}

bf_status bf_merge(const bf_model *const *models, size_t count, const bf_options *options,
                   bf_model **merged, bf_error *error) {
    BF_TRY(BF_REQUIRE(models != NULL && count > 0 && merged != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, merge(&call, models, count), merged);
}
