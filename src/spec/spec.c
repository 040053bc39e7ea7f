#include "spec/spec.h"

#include "gp/solvers.h"

#include <math.h>

/* Each list has an option's words at the values of its enum. */
static const char *const KINDS[] = {[BF_MODEL_GP] = "gp", [BF_MODEL_LINEAR] = "linear"};
static const char *const KERNELS[] = {[BF_KERNEL_AUTO] = "auto", [BF_KERNEL_SEARCH] = "search"};
static const char *const HYPERS[] = {[BF_HYPER_AUTO] = "auto",
                                     [BF_HYPER_MAP] = "map",
                                     [BF_HYPER_ML] = "ml",
                                     [BF_HYPER_AVERAGE] = "average"};
static const char *const ESTIMATES[] = {
    [BF_ESTIMATE_BAYES] = "bayes", [BF_ESTIMATE_MAP] = "map", [BF_ESTIMATE_MLE] = "mle"};

/* The index of the option's value among the words, or their count if it is none of them. */
static size_t find_word(const bf_options *options, const char *name, const char *const *words,
                        size_t count) {
    size_t index = 0;
    while (index < count && !bf_option_is(options, name, words[index])) {
        index++;
    }
    return index;
}

static size_t size_option(const bf_options *options, const char *name) {
    return bf_option_given(options, name) ? bf_min(bf_option_whole(options, name), UINT32_MAX) : 0;
}

static bf_prior_request prior_asked(const bf_options *options) {
    bf_prior_request prior = {.kind = BF_PRIOR_SCALED,
                              .has_intercept = !bf_option_flag(options, "no_intercept"),
                              .sd = bf_option_number(options, "prior_sd"),
                              .intercept_sd = bf_option_number(options, "intercept_sd"),
                              .given = options != NULL && options->prior.count > 0 ? &options->prior
                                                                                   : NULL};
    if (bf_option_is(options, "prior", "flat") || bf_option_is(options, "estimate", "mle")) {
        prior.kind = BF_PRIOR_FLAT;
    } else if (bf_option_is(options, "prior", "ard")) {
        prior.kind = BF_PRIOR_ARD;
    } else if (prior.given != NULL || !isnan(prior.sd)) {
        prior.kind = BF_PRIOR_FIXED;
    }
    return prior;
}

static bf_noise_kind noise_asked(const bf_options *options) {
    if (bf_option_is(options, "noise", "varying")) {
        return BF_NOISE_VARYING;
    }
    return bf_option_given(options, "noise") ? BF_NOISE_FIXED : BF_NOISE_LEARNT;
}

static const bf_solver *solver_asked(const bf_options *options) {
    if (bf_option_given(options, "neighbors")) {
        return &BF_VECCHIA_SOLVER;
    }
    return bf_option_given(options, "inducing")
               ? &BF_SPARSE_SOLVER
               : bf_solver_named(bf_option_text(options, "solver"));
}

static bool is_automatic(const bf_spec *spec) {
    static const char *const SETTINGS[] = {"basis", "offset",   "noise",       "noise_column",
                                           "prior", "prior_sd", "intercept_sd"};
    const bf_options *options = spec->options;
    bool has_callback = options != NULL && (options->kernels != NULL || options->mean != NULL);
    bool is = spec->kind == BF_MODEL_GP && spec->kernel_choice != BF_KERNEL_GIVEN &&
              spec->prior.has_intercept && spec->hyper == BF_HYPER_AUTO && spec->solver == NULL &&
              !bf_likelihood_makes_manual(options) && !has_callback;
    for (size_t i = 0; i < BF_LENGTH(SETTINGS); i++) {
        is &= !bf_option_given(options, SETTINGS[i]);
    }
    return is;
}

static size_t members_asked(const bf_options *options, bool is_automatic) {
    double given = bf_option_number(options, "members");
    return !isnan(given) ? (size_t)fmin(given, UINT32_MAX) : is_automatic ? SIZE_MAX : 1;
}

void bf_spec_take_likelihood(bf_spec *spec, const bf_likelihood *likelihood) {
    bool has_noise = bf_traits_of(likelihood).has_noise;
    spec->noise_kind = has_noise ? noise_asked(spec->options) : BF_NOISE_FIXED;
    spec->noise = has_noise ? bf_option_number(spec->options, "noise") : 0;
}

bf_spec bf_spec_of(const bf_options *options) {
    bf_kernel_choice choice =
        (bf_kernel_choice)find_word(options, "kernel", KERNELS, BF_LENGTH(KERNELS));
    bf_spec spec = {
        .options = options,
        .kind = (bf_model_kind)find_word(options, "model", KINDS, BF_LENGTH(KINDS)),
        .likelihood = bf_likelihood_asked(options),
        .basis = bf_option_text(options, "basis"),
        .has_groups = bf_option_given(options, "group"),
        .is_monotone =
            bf_option_given(options, "increasing") || bf_option_given(options, "decreasing"),
        .group_basis = bf_option_text(options, "group_basis"),
        .prior = prior_asked(options),
        .estimate = (bf_estimate)find_word(options, "estimate", ESTIMATES, BF_LENGTH(ESTIMATES)),
        .learns_degrees = !bf_option_given(options, "degrees"),
        .has_noise_column = bf_option_given(options, "noise_column"),
        .seed = bf_option_whole(options, "seed"),
        .kernel_choice = choice,
        .kernel = choice == BF_KERNEL_GIVEN ? bf_option_text(options, "kernel") : NULL,
        .time_limit = bf_option_number(options, "time_limit"),
        .candidates = size_option(options, "candidates"),
        .hyper = (bf_hyper)find_word(options, "hyper", HYPERS, BF_LENGTH(HYPERS)),
        .solver = solver_asked(options),
        .neighbors = size_option(options, "neighbors"),
        .inducing = size_option(options, "inducing")};
    if (spec.kind == BF_MODEL_LINEAR && spec.has_groups) {
        spec.kernel_choice = BF_KERNEL_GIVEN; /* by the groups */
    }
    bf_spec_take_likelihood(&spec, &spec.likelihood);
    spec.is_automatic = is_automatic(&spec);
    spec.chooses_family =
        bf_likelihood_is_open(options) && spec.noise != 0 &&
        (spec.is_automatic || spec.likelihood.has_sizes || bf_option_is(options, "family", "auto"));
    spec.chooses_warp = bf_likelihood_may_warp(options) && spec.noise != 0 &&
                        (spec.is_automatic || bf_option_is(options, "warp", "auto"));
    spec.fills_inputs = bf_option_given(options, "missing_inputs")
                            ? bf_option_is(options, "missing_inputs", "fill")
                            : spec.is_automatic;
    spec.most_members = members_asked(options, spec.is_automatic);
    return spec;
}

bf_linear_request bf_spec_linear_request(const bf_spec *spec) {
    return (bf_linear_request){.prior = spec->prior,
                               .estimate = spec->estimate,
                               .noise = spec->noise,
                               .is_weighted = !bf_spec_has_kernel(spec) && spec->has_noise_column};
}
