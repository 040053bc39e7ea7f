/* Options that contradict each other. */
#include "spec/spec.h"

typedef struct {
    bool holds;
    const char *message;
} conflict;

static bf_status refuse_first(const conflict *conflicts, size_t count, bf_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (conflicts[i].holds) {
            return BF_FAIL(error, BF_ERROR_USAGE, "%s", conflicts[i].message);
        }
    }
    return BF_OK;
}

static bool names_solver(const bf_options *options) {
    return !bf_option_is(options, "solver", "auto");
}

static bf_status check_solver(const bf_spec *spec, bf_error *error) {
    const bf_options *d = spec->options;
    const bf_solver *solver = spec->solver;
    const conflict conflicts[] = {
        {!bf_spec_has_kernel(spec) && solver != NULL,
         "--neighbors and --inducing are for GPs, not for --model linear"},
        {bf_option_given(d, "neighbors") &&
             (bf_option_given(d, "inducing") ||
              (names_solver(d) && !bf_option_is(d, "solver", "vecchia"))),
         "--neighbors goes with --solver vecchia"},
        {bf_option_given(d, "inducing") && names_solver(d) && !bf_option_is(d, "solver", "sparse"),
         "--inducing goes with --solver sparse"},
        {bf_option_number(d, "neighbors") == 0, "--neighbors must be at least 1"},
        {bf_option_number(d, "inducing") == 0, "--inducing must be at least 1"},
        {solver != NULL && !solver->is_exact && spec->hyper == BF_HYPER_AVERAGE,
         "--hyper average needs --solver exact or statespace"},
        {solver != NULL && solver->streaming != NULL && bf_option_number(d, "noise") == 0 &&
             !spec->has_noise_column,
         "--solver sparse cannot interpolate, as --noise 0 asks; --solver vecchia or exact can"},
        {spec->is_monotone && solver != NULL && !bf_solver_can_be_monotone(solver),
         "--increasing and --decreasing need --solver exact or sparse, which predict from all the "
         "rows at once; leave out --solver and --neighbors, and the fit takes one of those"},
    };
    return refuse_first(conflicts, BF_LENGTH(conflicts), error);
}

bf_status bf_spec_check(const bf_spec *spec, bf_error *error) {
    const bf_options *d = spec->options;
    bool is_linear = !bf_spec_has_kernel(spec);
    bool is_search = spec->kernel_choice == BF_KERNEL_SEARCH;
    bool is_flat = bf_option_is(d, "prior", "flat");
    bool has_intercept_sd = bf_option_given(d, "intercept_sd");
    bool has_proper_prior = bf_option_given(d, "prior_sd") || has_intercept_sd ||
                            (bf_option_given(d, "prior") && !is_flat);
    const conflict conflicts[] = {
        {spec->group_basis != NULL && !spec->has_groups, "--group-basis goes with --group"},
        {spec->has_groups && spec->estimate != BF_ESTIMATE_BAYES,
         "--group needs --estimate bayes; for REML, give --prior flat --hyper ml"},
        {spec->is_monotone && spec->estimate != BF_ESTIMATE_BAYES,
         "--increasing and --decreasing need --estimate bayes, since they move the mean of a "
         "posterior; "
         "for the nearest to least squares, give --prior flat"},
        {spec->has_groups && spec->kind == BF_MODEL_LINEAR && bf_option_number(d, "noise") == 0 &&
             !spec->has_noise_column,
         "--noise 0 needs --noise-column in a linear model with groups"},
        {spec->has_groups && bf_option_is(d, "prior", "ard"), "--prior ard cannot take --group"},
        {spec->kind == BF_MODEL_LINEAR && !bf_option_is(d, "kernel", "auto"),
         "--kernel is for GPs, not for --model linear"},
        {is_linear && spec->hyper != BF_HYPER_AUTO, "--hyper is for GPs, not for --model linear"},
        {is_linear && names_solver(d), "--solver is for GPs, not for --model linear"},
        {is_linear && spec->noise_kind == BF_NOISE_VARYING,
         "--noise varying is for GPs, not for --model linear"},
        {bf_option_given(d, "time_limit") && !is_search && !spec->is_automatic,
         "--time-limit goes with --kernel search, or with an automatic fit: a GP with no kernel, "
         "basis, noise, prior or solver given"},
        {bf_option_given(d, "candidates") && !is_search, "--candidates goes with --kernel search"},
        {!spec->is_automatic && spec->most_members > 1,
         "--members is for an automatic fit: a GP with no kernel, basis, noise, prior or solver "
         "given"},
        {bf_option_number(d, "candidates") == 0, "--candidates must be at least 1"},
        {!is_linear && spec->estimate != BF_ESTIMATE_BAYES,
         "--estimate is for linear models: add --model linear, or for a GP see --hyper"},
        {!is_linear && bf_option_is(d, "prior", "ard"),
         "--prior ard is for linear models: add --model linear"},
        {bf_option_given(d, "prior") && bf_option_given(d, "prior_sd"),
         "--prior and --prior-sd each set the prior: give one"},
        {spec->estimate == BF_ESTIMATE_MLE && has_proper_prior,
         "--estimate mle takes no prior: use --estimate map or bayes"},
        {spec->estimate == BF_ESTIMATE_MAP && is_flat,
         "--estimate map with --prior flat is --estimate mle"},
        {has_intercept_sd && !spec->prior.has_intercept,
         "--intercept-sd contradicts --no-intercept"},
        {has_intercept_sd && (is_flat || bf_option_is(d, "prior", BF_PRIOR_GIVEN)),
         "--intercept-sd contradicts --prior, which covers the intercept too"},
    };
    BF_TRY(bf_likelihood_check_options(d, error));
    BF_TRY(refuse_first(conflicts, BF_LENGTH(conflicts), error));
    return check_solver(spec, error);
}
