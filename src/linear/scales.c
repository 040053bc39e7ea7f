#include "linear/scales.h"

#include "optimize/default_priors.h"

#include <math.h>
#include <string.h>

/* The statistics' rounding leaves about 1e-15 in directions that no row touches. Beside a much
 * smaller noise than this, it would count as data. */
static const double LEAST_NOISE_BESIDE_NULL_SPACE = 1e-9;

typedef struct {
    bf_scale_evidence evidence;
    bf_scales *scales;
    bf_hyperprior priors[2]; /* of the log noise and the log signal */
    double other_count;      /* the rows beyond the number of terms */
} search;

static bf_status start_search(const bf_linear_system *system, const bf_weight_prior *prior,
                              bf_arena *scratch, search *s, bf_error *error) {
    double scale = s->scales->target_scale;
    BF_TRY((system->apart.levels > 0 ? bf_evidence_with_levels : bf_spectral_evidence)(
        system, prior, scale, scratch, &s->evidence, error));
    size_t scaled_count = bf_normal_count(system, prior) - prior->first_scaled;
    s->priors[0] = bf_noise_prior(scale, s->evidence.has_null_space ? LEAST_NOISE_BESIDE_NULL_SPACE
                                                                    : BF_LEAST_LINEAR_NOISE);
    s->priors[1] = bf_signal_prior(scale / sqrt(fmax(1, (double)scaled_count)));
    s->other_count =
        system->statistics->target.count - (double)(prior->map.rows + system->apart.count);
    return BF_OK;
}

static bf_status log_evidence(void *context, const double *theta, double *value, bf_error *error) {
    (void)error;
    const search *s = context;
    bf_scales *scales = s->scales;
    scales->noise = scales->learns_noise ? exp(*theta++) : scales->noise;
    scales->signal = scales->learns_signal ? exp(*theta) : scales->signal;
    *value = s->evidence.value(s->evidence.state, scales->noise, scales->signal);
    return BF_OK;
}

static bf_status derivatives(void *context, double *gradient, bf_matrix information,
                             bf_error *error) {
    (void)error;
    const search *s = context;
    bf_scale_derivatives d = s->evidence.derivatives(s->evidence.state);
    d.information[0][0] = fmax(d.information[0][0], 0);
    size_t first = s->scales->learns_noise ? 0 : 1;
    size_t count = information.rows;
    memcpy(gradient, d.gradient + first, count * sizeof(double));
    bf_matrix_copy(bf_part(bf_matrix_of(d.information[0], 2, 2), first, first, count, count),
                   information);
    return BF_OK;
}

/* The evidence can have a mode that explains the data and one that calls them noise. */
static bf_status climb_from_starts(search *s, bf_error *error) {
    bf_scales *scales = s->scales;
    double residual_sd = sqrt(s->evidence.other_squares / fmax(1, s->other_count));
    const bf_hyperprior *priors = s->priors;
    double starts[][2] = {{priors[0].mean, priors[1].mean},
                          {log(residual_sd), priors[1].mean + 3},
                          {log(scales->target_scale), priors[1].mean - 2}};
    size_t first = scales->learns_noise ? 0 : 1;
    bf_objective objective = {.count = (size_t)scales->learns_noise + scales->learns_signal,
                              .priors = priors + first,
                              .ignores_priors = scales->ignores_priors,
                              .tolerance = s->evidence.rounding * (100 + fabs(s->other_count)),
                              .value = log_evidence,
                              .derivatives = derivatives,
                              .context = s};
    bf_optimum best = {.score = -INFINITY};
    for (size_t k = 0; k < BF_LENGTH(starts); k++) {
        bf_optimum optimum = {.theta = starts[k] + first};
        BF_TRY(bf_maximise(&objective, &optimum, error));
        best = optimum.score > best.score + 1e-3 ? optimum : best;
    }
    if (best.theta == NULL) {
        return BF_FAIL(error, BF_ERROR_NUMERIC,
                       "the evidence overflows: the prior or --noise is far from the data's scale");
    }
    scales->log_occam_factor = best.log_occam_factor;
    scales->converged = best.converged;
    BF_TRY(log_evidence(s, best.theta, &(double){0}, error));
    scales->effective_terms = s->evidence.derivatives(s->evidence.state).effective_terms;
    return BF_OK;
}

bf_status bf_learn_scales(const bf_linear_system *system, const bf_weight_prior *prior,
                          bf_scales *scales, bf_error *error) {
    scales->signal = 1;
    scales->converged = true;
    if (!scales->learns_noise && !scales->learns_signal) {
        return BF_OK;
    }
    bf_arena scratch = {0};
    search s = {.scales = scales};
    bf_status status = start_search(system, prior, &scratch, &s, error);
    if (status == BF_OK) {
        status = climb_from_starts(&s, error);
    }
    bf_arena_free(&scratch);
    return status;
}

/* The posterior density of the log noise, up to a factor, by the rectangle rule in the signal. */
static double noise_density(search *s, double log_noise, double signal_step, double log_peak) {
    enum {
        SIGNAL_STEPS = 24
    };
    int reach = s->scales->learns_signal ? SIGNAL_STEPS : 0;
    double density = 0;
    for (int k = -reach; k <= reach; k++) {
        double theta[2] = {log_noise, k * signal_step};
        double value = 0;
        log_evidence(s, theta, &value, NULL);
        density += exp(value - log_peak + bf_hyperprior_log_density(s->priors[0], theta[0]) +
                       bf_hyperprior_log_density(s->priors[1], theta[1]));
    }
    return density;
}

static bf_moments integrate_log_noise(search *s) {
    const bf_scales learnt = *s->scales;
    bf_hyperprior *priors = s->priors;
    priors[1].mean = learnt.learns_signal ? priors[1].mean - log(learnt.signal) : 0;
    s->scales->signal = 1; /* the prior has been scaled already */
    double mode = log(learnt.noise);
    double log_peak = 0;
    log_evidence(s, (double[]){mode, 0}, &log_peak, NULL);
    double signal_step = fmin(0.3, 0.3 / sqrt(learnt.effective_terms));
    double low = fmax(priors[0].low, mode - 7);
    double high = fmax(mode, log(learnt.target_scale)) + 5;
    bf_moments moments = {0};
    for (int i = 0; low + 0.08 * i < high; i++) {
        double log_noise = low + 0.08 * i;
        double density = noise_density(s, log_noise, signal_step, log_peak);
        moments = bf_moments_merge(moments, (bf_moments){density, log_noise - mode, 0});
    }
    return moments;
}

bf_status bf_noise_moments(const bf_linear_system *system, const bf_weight_prior *prior,
                           const bf_scales *scales, bf_moments *log_noise, bf_error *error) {
    bf_arena scratch = {0};
    bf_scales varied = *scales;
    search s = {.scales = &varied};
    bf_status status = start_search(system, prior, &scratch, &s, error);
    if (status == BF_OK) {
        *log_noise = integrate_log_noise(&s);
    }
    bf_arena_free(&scratch);
    return status;
}
