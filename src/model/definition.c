#include "model/definition.h"

#include "select/solver_choice.h"

#include <math.h>

static bool is_gp(const bf_options *definition) {
    return bf_option_is(definition, "model", "gp");
}

static bool is_chosen(const bf_options *definition, const char *name) {
    return !bf_option_is(definition, name, "auto");
}

bool bf_definition_chooses_kernel(const bf_options *definition) {
    return !is_chosen(definition, "kernel") || bf_option_is(definition, "kernel", "search");
}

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

static bf_status check_solver(const bf_options *d, bf_error *error) {
    const bf_solver *solver = bf_solver_asked(d);
    const conflict conflicts[] = {
        {!is_gp(d) && solver != NULL,
         "--neighbors and --inducing are for GPs, not for --model linear"},
        {bf_option_given(d, "neighbors") &&
             (bf_option_given(d, "inducing") ||
              (is_chosen(d, "solver") && !bf_option_is(d, "solver", "vecchia"))),
         "--neighbors goes with --solver vecchia"},
        {bf_option_given(d, "inducing") && is_chosen(d, "solver") &&
             !bf_option_is(d, "solver", "sparse"),
         "--inducing goes with --solver sparse"},
        {bf_option_number(d, "neighbors") == 0, "--neighbors must be at least 1"},
        {bf_option_number(d, "inducing") == 0, "--inducing must be at least 1"},
        {solver != NULL && !solver->is_exact && bf_option_is(d, "hyper", "average"),
         "--hyper average needs --solver exact or statespace"},
        {solver != NULL && solver->streaming != NULL && bf_option_number(d, "noise") == 0 &&
             !bf_option_given(d, "noise_column"),
         "--solver sparse cannot interpolate, as --noise 0 asks; --solver vecchia or exact can"},
    };
    return refuse_first(conflicts, BF_LENGTH(conflicts), error);
}

bf_status bf_definition_check(const bf_options *definition, bf_error *error) {
    const bf_options *d = definition;
    bool is_flat = bf_option_is(d, "prior", "flat");
    bool has_intercept_sd = bf_option_given(d, "intercept_sd");
    bool has_proper_prior = bf_option_given(d, "prior_sd") || has_intercept_sd ||
                            (bf_option_given(d, "prior") && !is_flat);
    const conflict conflicts[] = {
        {!is_gp(d) && is_chosen(d, "kernel"), "--kernel is for GPs, not for --model linear"},
        {!is_gp(d) && is_chosen(d, "hyper"), "--hyper is for GPs, not for --model linear"},
        {!is_gp(d) && is_chosen(d, "solver"), "--solver is for GPs, not for --model linear"},
        {!is_gp(d) && bf_option_is(d, "noise", "varying"),
         "--noise varying is for GPs, not for --model linear"},
        {bf_option_given(d, "time_limit") && !bf_option_is(d, "kernel", "search"),
         "--time-limit goes with --kernel search"},
        {bf_option_given(d, "candidates") && !bf_option_is(d, "kernel", "search"),
         "--candidates goes with --kernel search"},
        {bf_option_number(d, "candidates") == 0, "--candidates must be at least 1"},
        {is_gp(d) && !bf_option_is(d, "estimate", "bayes"),
         "--estimate is for linear models: add --model linear, or for a GP see --hyper"},
        {is_gp(d) && bf_option_is(d, "prior", "ard"),
         "--prior ard is for linear models: add --model linear"},
        {bf_option_given(d, "prior") && bf_option_given(d, "prior_sd"),
         "--prior and --prior-sd each set the prior: give one"},
        {bf_option_is(d, "estimate", "mle") && has_proper_prior,
         "--estimate mle takes no prior: use --estimate map or bayes"},
        {bf_option_is(d, "estimate", "map") && is_flat,
         "--estimate map with --prior flat is --estimate mle"},
        {has_intercept_sd && bf_option_flag(d, "no_intercept"),
         "--intercept-sd contradicts --no-intercept"},
        {has_intercept_sd && (is_flat || bf_option_is(d, "prior", BF_PRIOR_GIVEN)),
         "--intercept-sd contradicts --prior, which covers the intercept too"},
    };
    BF_TRY(refuse_first(conflicts, BF_LENGTH(conflicts), error));
    return check_solver(d, error);
}

static bf_status parse_kernel(const bf_options *definition, const char *fallback, bf_arena *arena,
                              bf_expr **kernel, bf_error *error) {
    const char *text =
        bf_definition_chooses_kernel(definition) ? fallback : bf_option_text(definition, "kernel");
    return bf_expr_parse(text, "--kernel", arena, kernel, error);
}

bf_status bf_definition_kernel(const bf_options *definition, const bf_inputs *inputs,
                               bf_arena *arena, bf_expr **kernel, bf_error *error) {
    size_t categories = bf_inputs_count_categories(inputs);
    BF_TRY(parse_kernel(definition, categories < inputs->count ? "matern52" : "category", arena,
                        kernel, error));
    if (categories == 0 || bf_kernel_has_category(*kernel)) {
        return BF_OK;
    }
    return bf_kernel_add_categories(*kernel, arena, error);
}

/* Every input for a linear model, and only the intercept for a GP. */
static bf_status default_basis(const bf_options *definition, const bf_roles *roles, bf_arena *arena,
                               bf_expr **basis, bf_error *error) {
    size_t count = is_gp(definition) ? 0 : roles->inputs.count;
    bf_text text = {.arena = arena};
    bf_text_add(&text, "%s", count == 0 ? "1" : "");
    for (size_t d = 0; d < count; d++) {
        bf_text_add(&text, "%s", d == 0 ? "" : " + ");
        bf_expr_add_name(&text, roles->inputs.items[d].name);
    }
    const char *written = NULL;
    BF_TRY(bf_text_finish(&text, &written, error));
    return bf_expr_parse(written, "the default basis", arena, basis, error);
}

bf_status bf_definition_read(const bf_options *definition, const bf_table *table, bool needs_target,
                             bf_arena *arena, bf_roles *roles, bf_expressions *expressions,
                             bf_error *error) {
    const char *basis = bf_option_text(definition, "basis");
    bool wants_all = basis == NULL && !is_gp(definition);
    bf_mentions mentions = {.wants_numbers = wants_all, .wants_categories = wants_all};
    *expressions = (bf_expressions){0};
    if (basis != NULL) {
        BF_TRY(bf_expr_parse(basis, "--basis", arena, &expressions->basis, error));
        BF_TRY(bf_basis_mention_columns(expressions->basis, arena, &mentions, error));
    }
    if (is_gp(definition)) {
        BF_TRY(parse_kernel(definition, "matern52", arena, &expressions->kernel, error));
        bf_mentions own = {.named = mentions.named};
        BF_TRY(bf_kernel_mention_columns(expressions->kernel, arena, &own, error));
        mentions.named = own.named;
        mentions.wants_numbers |= own.wants_numbers;
        mentions.wants_categories =
            own.wants_categories ||
            (needs_target && own.wants_numbers && !bf_kernel_has_category(expressions->kernel));
    }
    BF_TRY(bf_roles_assign(table, definition, &mentions, needs_target, arena, roles, error));
    if (is_gp(definition) && mentions.wants_numbers && roles->inputs.count == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "there is no column left to be an input");
    }
    return basis != NULL ? BF_OK
                         : default_basis(definition, roles, arena, &expressions->basis, error);
}

static bf_prior_kind prior_kind(const bf_options *definition) {
    if (bf_option_is(definition, "prior", "flat") || bf_option_is(definition, "estimate", "mle")) {
        return BF_PRIOR_FLAT;
    }
    if (bf_option_is(definition, "prior", "ard")) {
        return BF_PRIOR_ARD;
    }
    return definition->prior.count > 0 || bf_option_given(definition, "prior_sd") ? BF_PRIOR_FIXED
                                                                                  : BF_PRIOR_SCALED;
}

bf_linear_request bf_definition_request(const bf_options *definition) {
    bf_linear_request request = {
        .prior = {.kind = prior_kind(definition),
                  .has_intercept = !bf_option_flag(definition, "no_intercept"),
                  .sd = bf_option_number(definition, "prior_sd"),
                  .intercept_sd = bf_option_number(definition, "intercept_sd"),
                  .given = definition->prior.count > 0 ? &definition->prior : NULL},
        .estimate =
            bf_option_is(definition, "estimate", "map") ? BF_ESTIMATE_MAP : BF_ESTIMATE_BAYES,
        .noise = bf_option_number(definition, "noise"),
        .is_weighted = !is_gp(definition) && bf_option_given(definition, "noise_column")};
    if (bf_option_is(definition, "estimate", "mle")) {
        request.estimate = BF_ESTIMATE_MLE;
    }
    return request;
}
