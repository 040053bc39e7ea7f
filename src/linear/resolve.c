#include "linear/resolve.h"

#include "base/student.h"
#include "optimize/default_priors.h"
#include "optimize/scalar.h"

#include <math.h>

/* On the log of a bandwidth over the spacing of its centres. */
static const bf_hyperprior BANDWIDTH_PRIOR = {0.5, 1.5, -2, 5};

typedef struct {
    const bf_linear_request *request;
    const bf_expr *expr;
    bf_rows *rows;
    bf_extent *extents;
    /* Logs: the bandwidths, then the common noise if it is learnt. */
    double *theta;
    size_t bandwidths;
    size_t count;
    size_t varied;
    bf_hyperprior noise_prior;
} search;

static bf_hyperprior prior_of(const search *s, size_t index) {
    return index < s->bandwidths ? BANDWIDTH_PRIOR : s->noise_prior;
}

static bf_status build(const search *s, bf_arena *arena, bf_resolved *resolved, bf_error *error) {
    resolved->common_noise = s->request->is_weighted ? s->request->noise : NAN;
    if (s->count > s->bandwidths) {
        resolved->common_noise = exp(s->theta[s->bandwidths]);
    }
    return bf_basis_build(s->expr, &s->rows->roles->inputs,
                          (bf_basis_hints){s->extents, s->theta, s->request->prior.has_intercept},
                          arena, &resolved->basis, error);
}

static bf_status accumulate(const search *s, bf_arena *arena, bf_resolved *resolved,
                            bf_row_statistics *statistics, bf_error *error) {
    BF_TRY(bf_options_report(s->rows->options, "trying bases", error));
    BF_TRY(build(s, arena, resolved, error));
    BF_TRY(bf_row_statistics_empty(&resolved->basis, !isnan(resolved->common_noise), arena,
                                   statistics, error));
    return bf_row_statistics_add_rows(&resolved->basis, s->rows, resolved->common_noise, statistics,
                                      error);
}

static bf_status score_in(const search *s, bf_arena *arena, double *score, bf_error *error) {
    bf_resolved trial;
    bf_row_statistics statistics;
    bf_posterior posterior;
    BF_TRY(accumulate(s, arena, &trial, &statistics, error));
    bf_linear_request request = *s->request;
    /* The mode has the same score, and spares integrating the noise. */
    request.estimate = request.estimate == BF_ESTIMATE_MLE ? BF_ESTIMATE_MLE : BF_ESTIMATE_MAP;
    request.noise = request.is_weighted ? trial.common_noise : NAN;
    if (!request.is_weighted && s->request->noise > 0) {
        request.noise = s->request->noise;
    }
    /* A flat prior has no evidence to choose a bandwidth by, and pruning makes it jump. */
    if (request.prior.kind == BF_PRIOR_ARD ||
        (request.prior.kind == BF_PRIOR_FLAT && s->varied < s->bandwidths)) {
        request.prior.kind = BF_PRIOR_SCALED;
    }
    BF_TRY(bf_linear_posterior(&request, &trial.basis, &statistics, arena, &posterior, error));
    *score = posterior.score;
    if (request.prior.kind == BF_PRIOR_SCALED) {
        *score += bf_hyperprior_log_density(prior_of(s, s->varied), s->theta[s->varied]);
    }
    return BF_OK;
}

static bf_status score_at(void *context, double x, double *score, bf_error *error) {
    search *s = context;
    s->theta[s->varied] = x;
    bf_arena scratch = {0};
    bf_status status = score_in(s, &scratch, score, error);
    bf_arena_free(&scratch);
    return status;
}

/* Maximises over one value, and gives Laplace's factor for it. */
static bf_status improve(search *s, bool is_first, double *log_occam_factor, bf_error *error) {
    static const double STEP = 0.02;
    bf_hyperprior prior = prior_of(s, s->varied);
    bf_scalar_problem problem = {score_at, s, prior.low, prior.high, 12, 1e-4};
    if (!is_first) {
        problem.low = fmax(prior.low, s->theta[s->varied] - 1);
        problem.high = fmin(prior.high, s->theta[s->varied] + 1);
        problem.grid = 5;
    }
    double best = 0;
    double scores[3];
    BF_TRY(bf_maximise_scalar(&problem, &best, &scores[1], error));
    BF_TRY(score_at(s, best - STEP, &scores[0], error));
    BF_TRY(score_at(s, best + STEP, &scores[2], error));
    s->theta[s->varied] = best;
    double curvature = (2 * scores[1] - scores[0] - scores[2]) / (STEP * STEP);
    /* Where the evidence is flat, such as at no common noise, the value costs nothing. */
    bool is_flat = !(curvature > 0.1 / (prior.sd * prior.sd));
    double laplace =
        bf_hyperprior_log_density(prior, best) + 0.5 * (BF_LOG_TWO_PI - log(curvature));
    *log_occam_factor += is_flat ? 0 : fmin(laplace, 0);
    return BF_OK;
}

/* One pass for the target's scale, which the noise's prior follows. */
static bf_status start_noise(search *s, bf_arena *scratch, bf_error *error) {
    bf_resolved trial;
    bf_row_statistics statistics;
    BF_TRY(accumulate(s, scratch, &trial, &statistics, error));
    double scale = bf_target_scale(&statistics, s->request->prior.has_intercept);
    s->noise_prior = bf_noise_prior(scale, 1e-9);
    s->noise_prior.high = log(bf_moments_scale(statistics.target, true)) + 1;
    s->theta[s->bandwidths] = s->noise_prior.mean;
    return BF_OK;
}

static bf_status fail_on_pipe(bf_basis_needs needs, bf_error *error) {
    const char *need = "estimating the common noise beside --noise-column";
    const char *remedy = "--noise SD (0 if the column is all of it)";
    if (needs.extents) {
        need = "finding rbf's centers or bandwidth";
        remedy = "both, as in rbf(x, centers=[0, 0.5, 1], bandwidth=0.5)";
    }
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "%s reads the rows more than once, which a pipe does not allow; use a file, or "
                   "specify %s",
                   need, remedy);
}

static bool learns_common_noise(const bf_linear_request *request) {
    return request->is_weighted && isnan(request->noise);
}

bool bf_linear_resolve_reads_rows(const bf_linear_request *request, const bf_expr *basis) {
    return bf_basis_needs_of(basis).extents || learns_common_noise(request);
}

static bf_status learn(search *s, bf_arena *scratch, double *log_occam_factor, bf_error *error) {
    bf_basis_needs needs = bf_basis_needs_of(s->expr);
    bool learns_noise = learns_common_noise(s->request);
    s->bandwidths = needs.bandwidths;
    s->count = needs.bandwidths + learns_noise;
    if (bf_linear_resolve_reads_rows(s->request, s->expr) && !bf_rows_can_repeat(s->rows)) {
        return fail_on_pipe(needs, error);
    }
    BF_TRY(BF_NEW(scratch, s->theta, s->count, error));
    if (needs.extents) {
        BF_TRY(bf_rows_extents(s->rows, scratch, &s->extents, error));
    }
    if (learns_noise) {
        BF_TRY(start_noise(s, scratch, error));
    }
    for (size_t round = 0; round < (s->count > 1 ? 3 : s->count); round++) {
        *log_occam_factor = 0;
        for (s->varied = 0; s->varied < s->count; s->varied++) {
            BF_TRY(improve(s, round == 0, log_occam_factor, error));
        }
    }
    return BF_OK;
}

bf_status bf_linear_resolve(const bf_linear_request *request, const bf_expr *basis, bf_rows *rows,
                            bf_arena *arena, bf_resolved *resolved, bf_error *error) {
    search s = {.request = request, .expr = basis, .rows = rows};
    *resolved = (bf_resolved){0};
    bf_arena scratch = {0};
    bf_status status = learn(&s, &scratch, &resolved->log_occam_factor, error);
    if (status == BF_OK) {
        status = build(&s, arena, resolved, error);
    }
    bf_arena_free(&scratch);
    return status;
}
