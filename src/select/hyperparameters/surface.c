#include "select/hyperparameters/surface.h"

#include "gp/evidence.h"

#include <math.h>
#include <string.h>

enum {
    FIRST_SAMPLE = 250,
    FIRST_SERIES_SAMPLE = 700,
    GROWTH = 3
};

/* Gains too small to pursue, on a sample and at the end. */
static const double ROUGH = 0.2;
static const double FINE = 1e-4;

/* On a sample, a prior this wide around the start keeps on the inputs that all the rows can use. */
static const double TETHER = 3;

bf_status bf_evidence_surface_open(bf_evidence_surface *t, bf_arena *arena, bf_error *error) {
    const bf_kernel *kernel = t->problem.kernel;
    t->kernel_count = 0;
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        t->kernel_count += kernel->parameters[p].is_free;
    }
    t->count = t->kernel_count + (isnan(t->problem.noise) ? 1 : 0);
    t->evidence = (bf_evidence){.problem = &t->problem};
    BF_TRY(BF_NEW(arena, t->gradient, t->kernel_count + 1, error));
    BF_TRY(bf_matrix_new(t->kernel_count + 1, t->kernel_count + 1, arena, &t->information, error));
    return bf_evidence_open(t->evidence.problem, arena, &t->evidence, error);
}

static double value_from(const bf_parameter *parameter, double theta) {
    return bf_is_position(parameter->kind)               ? theta
           : parameter->kind == BF_PARAMETER_CORRELATION ? 1 / (1 + exp(-theta))
                                                         : exp(theta);
}

static bf_status height(void *context, const double *theta, double *log_evidence, bf_error *error) {
    bf_evidence_surface *t = context;
    const bf_kernel *kernel = t->problem.kernel;
    BF_TRY(bf_options_report(t->options, "fitting hyperparameters", error));
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        const bf_parameter *parameter = &kernel->parameters[p];
        t->problem.values[p] =
            parameter->is_free ? value_from(parameter, *theta++) : parameter->value;
    }
    t->problem.noise = t->count > t->kernel_count ? exp(*theta) : t->problem.noise;
    BF_TRY(bf_evidence_value(&t->evidence, error));
    *log_evidence = isfinite(t->evidence.log_evidence) ? t->evidence.log_evidence : -INFINITY;
    return BF_OK;
}

static bf_status slope(void *context, double *gradient, bf_matrix information, bf_error *error) {
    bf_evidence_surface *t = context;
    BF_TRY(bf_evidence_derivatives(&t->evidence, t->gradient, t->information, error));
    memcpy(gradient, t->gradient, t->count * sizeof(double));
    bf_matrix_copy(bf_part(t->information, 0, 0, t->count, t->count), information);
    return BF_OK;
}

bf_status bf_evidence_surface_at(bf_evidence_surface *t, const double *theta, double *log_evidence,
                                 double *gradient, bf_error *error) {
    BF_TRY(height(t, theta, log_evidence, error));
    if (gradient != NULL && isfinite(*log_evidence)) {
        return slope(t, gradient, t->information, error);
    }
    bf_matrix_zero(bf_matrix_of(gradient, t->count, gradient != NULL));
    return BF_OK;
}

typedef struct {
    bf_hyperprior *tethers; /* around the start */
    bf_optimum *best;
    bool has_moved;
} ascent;

/* Goes on from the last sample's optimum, unless the start is better on these rows. */
static bf_status climb_rows(bf_evidence_surface *t, ascent *a, bool is_sample, bf_arena *scratch,
                            bf_error *error) {
    bf_objective objective = {.count = t->count,
                              .priors = a->tethers,
                              .ignores_priors = !is_sample,
                              .tolerance = is_sample ? ROUGH : FINE,
                              .value = height,
                              .derivatives = slope,
                              .context = t};
    double *start = NULL;
    double scores[2] = {0, 0};
    BF_TRY(BF_NEW(scratch, start, t->count, error));
    for (size_t k = 0; k < t->count; k++) {
        start[k] = a->tethers[k].mean;
    }
    if (a->has_moved) {
        BF_TRY(bf_objective_score(&objective, start, &scores[0], error));
        BF_TRY(bf_objective_score(&objective, a->best->theta, &scores[1], error));
    }
    if (scores[0] >= scores[1]) {
        memcpy(a->best->theta, start, t->count * sizeof(double));
    }
    a->has_moved = true;
    return bf_maximise(&objective, a->best, error);
}

static bf_status climb_sample(const bf_evidence_surface *whole, ascent *a, size_t size,
                              bf_arena *arena, bf_error *error) {
    bf_evidence_surface t = {.problem = whole->problem, .options = whole->options};
    t.problem.noise = whole->count > whole->kernel_count ? NAN : t.problem.noise;
    BF_TRY(bf_sites_sample(&whole->problem.sites, size, bf_option_whole(t.options, "seed"), arena,
                           &t.problem.sites, error));
    BF_TRY(bf_evidence_surface_open(&t, arena, error));
    return climb_rows(&t, a, true, arena, error);
}

bf_status bf_evidence_surface_climb(bf_evidence_surface *t, const double *low, const double *high,
                                    bf_arena *scratch, bf_optimum *optimum, bf_error *error) {
    ascent a = {.best = optimum};
    BF_TRY(BF_NEW(scratch, a.tethers, t->count, error));
    for (size_t k = 0; k < t->count; k++) {
        double start = fmin(fmax(optimum->theta[k], low[k]), high[k]);
        a.tethers[k] = (bf_hyperprior){start, TETHER, low[k], high[k]};
    }
    size_t size = t->problem.sites.inputs.columns == 1 ? FIRST_SERIES_SAMPLE : FIRST_SAMPLE;
    for (; 2 * size < t->problem.sites.all.rows; size *= GROWTH) {
        bf_arena arena = {0};
        bf_status status = climb_sample(t, &a, size, &arena, error);
        bf_arena_free(&arena);
        BF_TRY(status);
    }
    return climb_rows(t, &a, false, scratch, error);
}
