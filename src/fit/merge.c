/* Merges models that were fitted to parts of the rows, and fits a part like another to that end. */
#include "fit/fit.h"

#include "base/option_table.h"
#include "common/spelling.h"
#include "frame/units.h"
#include "model/by.h"

#include <math.h>
#include <string.h>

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
    return bf_are_same_text(first, second) &&
           (strcmp(name, "prior") != 0 || are_same_prior(&a->prior, &b->prior));
}

/* Says what a model is, if that keeps it from merging; else NULL. */
static const char *unmergeable_kind(const bf_model *model) {
    if (model->member_count > 1) {
        return bf_lead(model)->spec.is_automatic ? "a GP" : "an average of several models";
    }
    return bf_lead(model)->engine->can_merge(bf_lead(model)) ? NULL : "a GP";
}

/* Tells whether a model's family is what keeps it from merging. */
static bool needs_all_rows(const bf_model *model) {
    return !bf_member_is_normal(bf_lead(model)) && unmergeable_kind(model) != NULL;
}

static bf_status fail_for_family(const bf_model *model, bf_status status, const char *what,
                                 bf_error *error) {
    const bf_likelihood *likelihood = &bf_lead(model)->likelihood;
    bool is_censored = bf_traits_of(likelihood).adds_normal_noise;
    return BF_FAIL(
        error, status,
        "%s a model %s%s: only uncensored normal rows reduce to sums that add up, and "
        "others need a pass over all the rows at each step; fit them together, or use update",
        what, is_censored ? "with censored rows" : "of the family ",
        is_censored ? "" : bf_likelihood_name(likelihood));
}

static bf_status refuse_settings(const bf_model *model, bf_status status, const char *what,
                                 bf_error *error) {
    const bf_spec *spec = &bf_lead(model)->spec;
    if (!spec->has_groups && !spec->is_monotone) {
        return BF_OK;
    }
    return BF_FAIL(error, status, "%s a model with %s; fit the rows together, or use update", what,
                   spec->has_groups ? "groups" : "--increasing or --decreasing");
}

/* Options may repeat what the other model has, but not change it. */
static bf_status check_like(const bf_call *call, const bf_model *like) {
    BF_TRY(refuse_settings(like, BF_ERROR_USAGE, "--like is for merging, which cannot take",
                           call->error));
    if (like->member_count > 1 && !bf_lead(like)->spec.is_automatic) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "--like cannot take %s",
                       unmergeable_kind(like));
    }
    if (needs_all_rows(like)) {
        return fail_for_family(like, BF_ERROR_USAGE, "--like is for merging, which cannot take",
                               call->error);
    }
    if (unmergeable_kind(like) != NULL) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--like takes a linear model or a %s GP; to reuse another GP's kernel, "
                       "give it to --kernel",
                       bf_streaming_solver()->name);
    }
    for (size_t i = 0; i < BF_OPTION_COUNT; i++) {
        const char *name = BF_OPTIONS[i].name;
        const char *value = bf_option_text(call->options, name);
        if (!bf_option_defines_model(i) || !bf_option_given(call->options, name) ||
            strcmp(name, "seed") == 0 ||
            are_same_option(call->options, bf_lead(like)->options, name) ||
            (strcmp(name, "basis") == 0 &&
             are_same_but_for_spaces(value, bf_option_text(bf_lead(like)->options, name))) ||
            (strcmp(name, "target") == 0 &&
             bf_are_same_text(value, like->roles.columns[BF_TARGET]))) {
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
    BF_TRY(bf_fit_start_like(call, like, bf_lead(like)));
    BF_TRY(bf_fit_bind(call, data, false, &rows));
    BF_TRY(bf_fit_add_rows(call, data, &rows));
    bool must_refit = false;
    BF_TRY(bf_fit_keep_family(call, bf_lead(like), &rows, &must_refit));
    return bf_fit_and_warn(
        call, &(bf_fit_source){.like = must_refit ? NULL : bf_lead(like), .rows = &rows});
}

bf_status bf_fit_like(const bf_model *like, const bf_table *data, const bf_options *options,
                      bf_model **model, bf_error *error) {
    BF_TRY(BF_REQUIRE(like != NULL && data != NULL && model != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, fit_like(&call, like, data), model);
}

/* Names the first option in which two members differ; NULL if there is none. */
static const char *different_option(const bf_member *a, const bf_member *b) {
    static const char *const SETTINGS[] = {"no_intercept", "estimate", "prior",  "prior_sd",
                                           "intercept_sd", "noise",    "offset", "noise_column"};
    for (size_t i = 0; i < BF_LENGTH(SETTINGS); i++) {
        if (!are_same_option(a->options, b->options, SETTINGS[i])) {
            return SETTINGS[i];
        }
    }
    return bf_likelihood_difference(&a->likelihood, &b->likelihood);
}

/* Names what keeps two models from merging; NULL if nothing. A flag's name is kept in *flag. */
static const char *difference(const bf_model *first, const bf_model *second, bf_flag *flag) {
    const bf_member *a = bf_lead(first);
    const bf_member *b = bf_lead(second);
    if (a->engine != b->engine) {
        return "kind";
    }
    if (!bf_are_same_text(first->roles.columns[BF_TARGET], second->roles.columns[BF_TARGET])) {
        return "target";
    }
    if (!bf_are_same_text(a->resolved.basis.text, b->resolved.basis.text)) {
        return "basis";
    }
    for (size_t f = 0; f < a->resolved.basis.factor_count; f++) {
        if (f >= b->resolved.basis.factor_count ||
            bf_factor_input(&a->resolved.basis, f)->type !=
                bf_factor_input(&b->resolved.basis, f)->type) {
            return "columns' types";
        }
    }
    const char *option = different_option(a, b);
    if (option != NULL) {
        *flag = bf_flag_of(option);
        return flag->text;
    }
    if (a->resolved.common_noise != b->resolved.common_noise && !isnan(a->resolved.common_noise)) {
        return "estimated common noise";
    }
    bool is_same_mean = a->options->mean == b->options->mean &&
                        a->options->mean_context == b->options->mean_context;
    if (!is_same_mean) {
        return "mean function";
    }
    return a->engine->difference != NULL ? a->engine->difference(a, b) : NULL;
}

static bf_status warn_of_twin(bf_call *call, const bf_model *const *models, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (bf_lead(models[i])->statistics.hash == bf_lead(models[index])->statistics.hash) {
            return BF_WARN(call,
                           "models %zu and %zu have the same target values, which now count twice",
                           i + 1, index + 1);
        }
    }
    return BF_OK;
}

static bf_status check_units(bf_call *call, const bf_model *const *models, size_t index) {
    bf_unit_clash clash;
    for (size_t i = 0; i < index; i++) {
        if (bf_find_unit_clash(models[i]->reading, models[index]->reading, &clash)) {
            return BF_FAIL(
                call->error, BF_ERROR_DATA,
                "models %zu and %zu cannot be merged: they have column '%.80s' in %s and "
                "in %s; fit each part with --like the first",
                i + 1, index + 1, clash.column, clash.units[0], clash.units[1]);
        }
    }
    return BF_OK;
}

static bf_status merge(bf_call *call, const bf_model *const *models, size_t count) {
    for (size_t i = 0; i < count; i++) {
        BF_TRY(BF_REQUIRE(models[i] != NULL, call->error));
        BF_TRY(refuse_settings(models[i], BF_ERROR_DATA, "merge cannot take", call->error));
        if (needs_all_rows(models[i])) {
            return fail_for_family(models[i], BF_ERROR_DATA, "merge cannot take", call->error);
        }
        if (unmergeable_kind(models[i]) != NULL) {
            return BF_FAIL(call->error, BF_ERROR_DATA,
                           "model %zu is %s, and only linear models and %s GPs can be "
                           "merged; update adds rows to any GP",
                           i + 1, unmergeable_kind(models[i]), bf_streaming_solver()->name);
        }
        bf_flag flag;
        const char *what = difference(models[0], models[i], &flag);
        if (what != NULL) {
            return BF_FAIL(call->error, BF_ERROR_DATA,
                           "models 1 and %zu cannot be merged: they differ in their %s; fit each "
                           "part with --like the first",
                           i + 1, what);
        }
        BF_TRY(check_units(call, models, i));
    }
    const bf_member **parts = NULL;
    BF_TRY(BF_NEW(&call->scratch, parts, count, call->error));
    BF_TRY(bf_fit_start_like(call, models[0], bf_lead(models[0])));
    for (size_t i = 0; i < count; i++) {
        parts[i] = bf_lead(models[i]);
        BF_TRY(bf_fit_add_model(call, models[i], parts[i]));
        BF_TRY(warn_of_twin(call, models, i));
    }
    return call->member->engine->fit(
        call, &(bf_fit_source){.like = parts[0], .parts = parts, .part_count = count});
}

bf_status bf_merge(const bf_model *const *models, size_t count, const bf_options *options,
                   bf_model **merged, bf_error *error) {
    BF_TRY(BF_REQUIRE(models != NULL && count > 0 && merged != NULL, error));
    for (size_t i = 0; i < count; i++) {
        if (models[i] != NULL && models[i]->by != NULL) {
            return bf_by_merge(models, count, options, merged, error);
        }
    }
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, merge(&call, models, count), merged);
}
