/* Fits a linear model of any family to rows that are held elsewhere, in parts. The caller makes
 * each pass: it sends a trial model to the parts, and adds up the sums that they give. */
#include "fit/fit.h"
#include "infer/linear_mode.h"

/* Relative. Fractional counts add up differently in another order. */
static const double COUNT_TOLERANCE = 1e-9;

typedef struct {
    bf_call *call;
    bf_pass_function pass;
    void *context;
    double *weights; /* of the trial model */
} caller;

/* A trial model has the point's weights as its posterior, without any spread. */
static bf_status ask_caller(void *context, const bf_linear_point *point, double *sums,
                            bf_error *error) {
    const caller *c = context;
    bf_member *member = c->call->member;
    size_t terms = point->basis->term_count;
    bf_matrix map = bf_matrix_of(c->weights, 1, terms);
    bf_matrix_copy(bf_matrix_of((double *)point->weights, 1, terms), map);
    member->posterior.weights = member->posterior.prior =
        (bf_weights){.centered = map, .plain = map};
    member->posterior.noise_sd = point->noise;
    member->posterior.map_noise = 1;
    member->likelihood.degrees = point->likelihood.degrees;
    bf_error cause = {"a pass over the parts failed"};
    bf_status status =
        c->pass(c->call->model, bf_linear_sum_count(point->basis), sums, c->context, &cause);
    if (status != BF_OK) {
        return BF_FAIL_FROM(error, status, &cause);
    }
    double rows = member->statistics.target.count;
    if (!(fabs(sums[BF_SUM_ROWS] - rows) <= COUNT_TOLERANCE * rows)) {
        return BF_FAIL(error, BF_ERROR_DATA, "a pass had %.12g rows, but the outline has %.12g",
                       sums[BF_SUM_ROWS], rows);
    }
    return BF_OK;
}

/* Gives the call's member the options of the call, and its model their detail column and classes.
 */
static bf_status take_options(bf_call *call, const char *const *classes) {
    bf_member *member = call->member;
    bf_roles *roles = &call->model->roles;
    bf_options_free(member->options);
    member->options = NULL;
    BF_TRY(bf_options_copy_definition(call->options, &member->options, call->error));
    bf_member_parse_options(member);
    BF_TRY(bf_spec_check(&member->spec, call->error));
    roles->detail = bf_detail_asked(member->options);
    roles->columns[BF_DETAIL] = bf_option_text(member->options, bf_detail_option(roles->detail));
    for (size_t k = 0; classes != NULL && k < 2; k++) {
        BF_TRY(BF_REQUIRE(classes[k] != NULL && bf_is_utf8(classes[k]), call->error));
        BF_TRY(bf_strings_add(&roles->classes, &call->model->arena, call->error, "%s", classes[k]));
    }
    bf_likelihood likelihood = member->spec.likelihood;
    /* Only limits in the target's cells make a normal fit need passes. */
    likelihood.has_limits = (roles->columns[BF_DETAIL] != NULL && !likelihood.has_sizes) ||
                            bf_traits_of(&likelihood).is_normal;
    bf_member_take_likelihood(member, likelihood);
    return BF_OK;
}

static bf_status fit_in_passes(caller *c, const bf_model *outline, const char *const *classes) {
    bf_call *call = c->call;
    const bf_member *lead = bf_lead(outline);
    if (bf_member_has_kernel(lead) || outline->member_count > 1 || !bf_member_is_normal(lead)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE, "an outline is a normal linear model");
    }
    BF_TRY(bf_fit_start_like(call, outline, lead));
    BF_TRY(bf_fit_add_model(call, outline, lead));
    BF_TRY(take_options(call, classes));
    const bf_member *member = call->member;
    if (member->engine != lead->engine ||
        bf_member_has_intercept(member) != bf_member_has_intercept(lead)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "passes fit a linear model with the outline's terms");
    }
    if (member->spec.is_monotone) {
        return BF_FAIL(
            call->error, BF_ERROR_USAGE,
            "a fit in passes cannot take --increasing or --decreasing; fit the rows together");
    }
    size_t size = member->resolved.basis.term_count + 1;
    BF_TRY(bf_precise_new(size, size, &call->scratch, &call->member->memory.gram, call->error));
    BF_TRY(BF_NEW(&call->scratch, c->weights, member->resolved.basis.term_count, call->error));
    return member->engine->fit(call, &(bf_fit_source){.passes = &(bf_sums_source){ask_caller, c}});
}

bf_status bf_fit_in_passes(const bf_model *outline, const bf_options *options,
                           const char *const *classes, bf_pass_function pass, void *context,
                           bf_model **model, bf_error *error) {
    BF_TRY(BF_REQUIRE(outline != NULL && pass != NULL && model != NULL, error));
    bf_call call = bf_call_begin(options, error);
    caller c = {.call = &call, .pass = pass, .context = context};
    return bf_call_end(&call, fit_in_passes(&c, outline, classes), model);
}

static bf_status add_sums(bf_call *call, const bf_model *trial, const bf_table *part, size_t count,
                          double *sums) {
    const bf_member *member = bf_lead(trial);
    bf_matrix map = member->posterior.weights.centered;
    if (bf_member_has_kernel(member) || bf_member_is_normal(member) || map.rows != 1 ||
        count != bf_linear_sum_count(&member->resolved.basis)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "this is not the trial model of a pass with %zu sums", count);
    }
    bf_linear_point point = {.basis = &member->resolved.basis,
                             .centers = member->statistics.centers,
                             .likelihood = member->likelihood,
                             .weights = map.data,
                             .noise = member->posterior.noise_sd,
                             .learns_noise = bf_spec_learns_noise(&member->spec),
                             .learns_degrees = bf_traits_of(&member->likelihood).has_degrees &&
                                               member->spec.learns_degrees};
    bf_rows rows;
    BF_TRY(bf_call_bind(call, trial, part, BF_TO_FIT, &rows));
    return bf_add_linear_sums(&point, NULL, &rows, sums, call->error);
}

bf_status bf_add_pass_sums(const bf_model *trial, const bf_table *part, const bf_options *options,
                           size_t count, double *sums, bf_error *error) {
    BF_TRY(BF_REQUIRE(trial != NULL && part != NULL && sums != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, add_sums(&call, trial, part, count, sums), NULL);
}
