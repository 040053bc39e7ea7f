/* The evidence as a function of the hyperparameters, for callers who steer the search. */
#include "fit/gp_steps.h"

#include "select/hyperparameters/surface.h"

#include <math.h>

struct bf_surface {
    bf_model *model; /* with rows and a kernel, and no posterior; it owns the surface */
    bf_evidence_surface evidence;
};

static bf_status check_options(const bf_options *options, bf_error *error) {
    bf_spec spec = bf_spec_of(options);
    if (spec.kind != BF_MODEL_GP || spec.kernel_choice != BF_KERNEL_GIVEN ||
        spec.noise_kind == BF_NOISE_VARYING ||
        bf_likelihood_difference(&spec.likelihood, &BF_PLAIN_LIKELIHOOD) != NULL ||
        spec.chooses_family || (spec.solver != NULL && !spec.solver->is_dense)) {
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "a surface is that of an exact GP with a given --kernel, and constant normal "
            "noise on the target's own scale");
    }
    return BF_OK;
}

static bf_status make_surface(bf_call *call, const bf_table *data, bf_surface **result) {
    bf_rows rows;
    bf_surface *surface = NULL;
    BF_TRY(check_options(call->options, call->error));
    BF_TRY(bf_fit_read(call, data, &rows));
    if (!bf_member_is_normal(call->member)) {
        return BF_FAIL(call->error, BF_ERROR_DATA, "a surface cannot take censored rows");
    }
    BF_TRY(
        bf_fit_pose_gp(call, &(bf_gp_source){.rows = &rows}, &(bf_extent *){NULL}, &(bf_trend){0}));
    bf_model *model = call->model;
    BF_TRY(BF_NEW(&model->arena, surface, 1, call->error));
    *surface = (bf_surface){model, {.problem = call->member->gp->problem}};
    BF_TRY(bf_evidence_surface_open(&surface->evidence, &model->arena, call->error));
    call->model = NULL;
    *result = surface;
    return BF_OK;
}

bf_status bf_surface_new(const bf_table *data, const bf_options *options, bf_surface **surface,
                         bf_error *error) {
    BF_TRY(BF_REQUIRE(data != NULL && surface != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, make_surface(&call, data, surface), NULL);
}

void bf_surface_free(bf_surface *surface) {
    if (surface != NULL) {
        bf_model_free(surface->model);
    }
}

size_t bf_surface_dimension(const bf_surface *surface) {
    return surface->evidence.count;
}

bf_status bf_surface_at(bf_surface *surface, const bf_options *options, const double *theta,
                        double *log_evidence, double *gradient, bf_error *error) {
    BF_TRY(BF_REQUIRE(surface != NULL && theta != NULL && log_evidence != NULL, error));
    bf_call call = bf_call_begin(options, error);
    surface->evidence.options = options;
    return bf_call_end(
        &call, bf_evidence_surface_at(&surface->evidence, theta, log_evidence, gradient, error),
        NULL);
}

bf_status bf_surface_climb(bf_surface *surface, const bf_options *options, const double *low,
                           const double *high, double *theta, bool *converged, bf_error *error) {
    BF_TRY(BF_REQUIRE(surface != NULL && low != NULL && high != NULL && theta != NULL, error));
    for (size_t k = 0; k < surface->evidence.count; k++) {
        if (!(low[k] <= high[k]) || !isfinite(fmin(fmax(theta[k], low[k]), high[k]))) {
            return BF_FAIL(error, BF_ERROR_USAGE,
                           "coordinate %zu cannot start at %g between %g and %g", k + 1, theta[k],
                           low[k], high[k]);
        }
    }
    bf_call call = bf_call_begin(options, error);
    bf_optimum optimum = {.theta = theta};
    surface->evidence.options = options;
    bf_status status =
        bf_evidence_surface_climb(&surface->evidence, low, high, &call.scratch, &optimum, error);
    if (converged != NULL) {
        *converged = optimum.converged;
    }
    return bf_call_end(&call, status, NULL);
}
