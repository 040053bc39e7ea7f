#include "select/hyperparameters/surface.h"

#include "gp/evidence.h"
#include "select/tuning.h"

#include <math.h>
#include <string.h>

bf_status bf_evidence_surface_open(bf_evidence_surface *surface, bf_arena *arena, bf_error *error) {
    const bf_kernel *kernel = surface->problem.kernel;
    surface->kernel_count = 0;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        surface->kernel_count += kernel->parameters[p].is_free;
    }
    surface->count = surface->kernel_count + (isnan(surface->problem.noise) ? 1 : 0);
    BF_TRY(BF_NEW(arena, surface->gradient, surface->kernel_count + 1, error));
    BF_TRY(bf_matrix_new(surface->kernel_count + 1, surface->kernel_count + 1, arena,
                         &surface->information, error));
    return bf_evidence_open(&surface->problem, arena, &surface->evidence, error);
}

static double value_from(const bf_parameter *parameter, double theta) {
    return bf_is_position(parameter->kind)               ? theta
           : parameter->kind == BF_PARAMETER_CORRELATION ? 1 / (1 + exp(-theta))
                                                         : exp(theta);
}

static bf_status report_progress(void *context, bf_error *error) {
    const bf_evidence_surface *surface = context;
    return bf_options_report(surface->options, "fitting hyperparameters", error);
}

static bf_status surface_value(void *context, const double *theta, double *log_evidence,
                               bf_error *error) {
    bf_evidence_surface *surface = context;
    const bf_kernel *kernel = surface->problem.kernel;
    BF_TRY(report_progress(surface, error));
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_parameter *parameter = &kernel->parameters[p];
        surface->problem.values[p] =
            parameter->is_free ? value_from(parameter, *theta++) : parameter->value;
    }
    surface->problem.noise =
        surface->count > surface->kernel_count ? exp(*theta) : surface->problem.noise;
    BF_TRY(bf_evidence_value(&surface->evidence, error));
    *log_evidence =
        isfinite(surface->evidence.log_evidence) ? surface->evidence.log_evidence : -INFINITY;
    return BF_OK;
}

static bf_status surface_derivatives(void *context, double *gradient, bf_matrix information,
                                     bf_error *error) {
    bf_evidence_surface *surface = context;
    BF_TRY(bf_evidence_derivatives(&surface->evidence, surface->gradient, surface->information,
                                   error));
    memcpy(gradient, surface->gradient, surface->count * sizeof(double));
    bf_matrix_copy(bf_part(surface->information, 0, 0, surface->count, surface->count),
                   information);
    return BF_OK;
}

bf_status bf_evidence_surface_at(bf_evidence_surface *surface, const double *theta,
                                 double *log_evidence, double *gradient, bf_error *error) {
    BF_TRY(surface_value(surface, theta, log_evidence, error));
    if (gradient != NULL && isfinite(*log_evidence)) {
        return surface_derivatives(surface, gradient, surface->information, error);
    }
    bf_matrix_zero(bf_matrix_of(gradient, surface->count, gradient != NULL));
    return BF_OK;
}

typedef struct {
    bf_hyperprior *priors; /* around the start; on all the sites, only their bounds count */
    bf_optimum *best;
    bool has_moved;
} ascent;

/* Goes on from the last sample's optimum, unless the start is better on these rows. */
static bf_status climb_rows(bf_evidence_surface *surface, ascent *a, bool is_sample,
                            bf_arena *scratch, bf_error *error) {
    bf_objective objective = {.count = surface->count,
                              .priors = a->priors,
                              .ignores_priors = !is_sample,
                              .tolerance = is_sample ? BF_ROUGH_GAIN : BF_GAIN_WITHOUT_PRIORS,
                              .value = surface_value,
                              .derivatives = surface_derivatives,
                              .check_cancel = report_progress,
                              .context = surface};
    double *start = NULL;
    double scores[2] = {0, 0};
    BF_TRY(BF_NEW(scratch, start, surface->count, error));
    for (size_t k = 0; k < surface->count; k++) {
        start[k] = a->priors[k].mean;
    }
    if (a->has_moved) {
        BF_TRY(bf_objective_score(&objective, start, &scores[0], error));
        BF_TRY(bf_objective_score(&objective, a->best->theta, &scores[1], error));
    }
    if (scores[0] >= scores[1]) {
        memcpy(a->best->theta, start, surface->count * sizeof(double));
    }
    a->has_moved = true;
    return bf_maximise(&objective, a->best, error);
}

static bf_status climb_sample(const bf_evidence_surface *whole, ascent *a, size_t size,
                              bf_arena *arena, bf_error *error) {
    bf_evidence_surface surface = {.problem = whole->problem, .options = whole->options};
    surface.problem.noise = whole->count > whole->kernel_count ? NAN : surface.problem.noise;
    BF_TRY(bf_sites_sample(&whole->problem.sites, size, bf_option_whole(surface.options, "seed"),
                           arena, &surface.problem.sites, error));
    BF_TRY(bf_evidence_surface_open(&surface, arena, error));
    return climb_rows(&surface, a, true, arena, error);
}

bf_status bf_evidence_surface_climb(bf_evidence_surface *surface, const double *low,
                                    const double *high, bf_arena *scratch, bf_optimum *optimum,
                                    bf_error *error) {
    ascent a = {.best = optimum};
    BF_TRY(BF_NEW(scratch, a.priors, surface->count, error));
    for (size_t k = 0; k < surface->count; k++) {
        double start = fmin(fmax(optimum->theta[k], low[k]), high[k]);
        a.priors[k] = (bf_hyperprior){start, BF_SURFACE_PRIOR_SD, low[k], high[k]};
    }
    size_t size =
        bf_own_count(surface->problem.kernel->inputs) == 1 ? BF_SERIES_SAMPLE : BF_FIRST_SAMPLE;
    for (; BF_SURFACE_LEAST_THINNING * size < surface->problem.sites.all.rows;
         size *= BF_SAMPLE_GROWTH) {
        bf_arena arena = {0};
        bf_status status = climb_sample(surface, &a, size, &arena, error);
        bf_arena_free(&arena);
        BF_TRY(status);
    }
    return climb_rows(surface, &a, false, scratch, error);
}
