/* After one SVD, each evaluation of the evidence costs O(P).
 *
 * In the left singular vectors of A's scaled columns, t has the covariance D + a a^T, where
 * D = diag(noise^2 + signal^2 s^2) and a is the intercept's column, whose scale is fixed. The
 * other N - P directions hold only noise. */
#include "linear/scales.h"

#include "base/student.h"
#include "linalg/orthogonal.h"
#include "optimize/default_priors.h"

#include <math.h>
#include <string.h>

/* The statistics' rounding leaves about 1e-15 in directions that no row touches. Beside a much
 * smaller noise than this, it would count as data. */
static const double LEAST_NOISE_BESIDE_NULL_SPACE = 1e-9;

typedef struct {
    size_t size;
    double *singular;
    double *target;
    double *intercept;
    double other_count;
    double least_noise; /* as a share of the target's scale */
    double other_squares;
    bf_scales *scales;
    /* At the latest value. */
    double intercept_precision; /* 1 + a^T D^-1 a */
    double intercept_mode;
} spectrum;

static double signal_variance(const spectrum *s, size_t i) {
    return pow(s->scales->signal * s->singular[i], 2);
}

static double variance_at(const spectrum *s, size_t i) {
    return pow(s->scales->noise, 2) + signal_variance(s, i);
}

static bf_status log_evidence(void *context, const double *theta, double *value, bf_error *error) {
    (void)error;
    spectrum *s = context;
    bf_scales *scales = s->scales;
    scales->noise = scales->learns_noise ? exp(*theta++) : scales->noise;
    scales->signal = scales->learns_signal ? exp(*theta) : scales->signal;
    double projection = 0;
    s->intercept_precision = 1;
    for (size_t i = 0; i < s->size; i++) {
        s->intercept_precision += pow(s->intercept[i], 2) / variance_at(s, i);
        projection += s->intercept[i] * s->target[i] / variance_at(s, i);
    }
    s->intercept_mode = projection / s->intercept_precision;
    /* Variances are relative to the target's, which keeps the sum small and free of units. */
    double unit = pow(scales->target_scale, 2);
    double noise_variance = pow(scales->noise, 2);
    double sum = s->other_count * log(noise_variance / unit) + s->other_squares / noise_variance +
                 log(s->intercept_precision) + pow(s->intercept_mode, 2);
    for (size_t i = 0; i < s->size; i++) {
        double residual = s->target[i] - s->intercept[i] * s->intercept_mode;
        sum += log(variance_at(s, i) / unit) + residual * residual / variance_at(s, i);
    }
    *value = -0.5 * sum;
    return BF_OK;
}

static bf_status derivatives(void *context, double *gradient, bf_matrix information,
                             bf_error *error) {
    (void)error;
    const spectrum *s = context;
    double noise_variance = pow(s->scales->noise, 2);
    double slope[2] = {s->other_squares / noise_variance - s->other_count, 0};
    double fisher[2][2] = {{2 * s->other_count, 0}, {0, 0}};
    for (size_t i = 0; i < s->size; i++) {
        double variance = variance_at(s, i);
        double residual = s->target[i] - s->intercept[i] * s->intercept_mode;
        double unexplained = 1 - pow(s->intercept[i], 2) / variance / s->intercept_precision;
        double shares[2] = {noise_variance / variance, signal_variance(s, i) / variance};
        for (size_t p = 0; p < 2; p++) {
            slope[p] += shares[p] * (residual * residual / variance - unexplained);
            for (size_t q = 0; q < 2; q++) {
                fisher[p][q] += 2 * shares[p] * shares[q] * unexplained * unexplained;
            }
        }
    }
    fisher[0][0] = fmax(fisher[0][0], 0);
    size_t first = s->scales->learns_noise ? 0 : 1;
    size_t count = information.rows;
    memcpy(gradient, slope + first, count * sizeof(double));
    bf_matrix_copy(bf_part(bf_matrix_of(fisher[0], 2, 2), first, first, count, count), information);
    return BF_OK;
}

static bf_status decompose(const bf_linear_system *system, const bf_weight_prior *prior,
                           bf_arena *scratch, spectrum *s, bf_error *error) {
    size_t size = prior->map.rows;
    size_t rank = bf_prior_rank(prior);
    bf_precise reduced;
    bf_matrix columns;
    bf_matrix left;
    bf_matrix rotated;
    BF_TRY(bf_linear_reduce(system, prior, scratch, &reduced, error));
    BF_TRY(bf_matrix_new(size, rank + 1, scratch, &columns, error));
    BF_TRY(bf_matrix_new(size, size, scratch, &left, error));
    BF_TRY(bf_matrix_new(size, 2, scratch, &rotated, error));
    BF_TRY(BF_NEW(scratch, s->singular, size, error));
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= rank; j++) {
            *bf_at(columns, i, j) = bf_precise_get(reduced, i, j).high;
        }
    }
    size_t first = prior->first_scaled;
    BF_TRY(bf_svd(bf_columns(columns, first, rank - first), s->singular, left, scratch, error));
    bf_multiply(1, left, BF_TRANSPOSED, bf_columns(columns, rank, 1), BF_PLAIN, 0,
                bf_columns(rotated, 0, 1));
    bf_multiply(1, left, BF_TRANSPOSED, bf_columns(columns, 0, first), BF_PLAIN, 0,
                bf_columns(rotated, 1, first));
    s->size = size;
    s->target = bf_at(rotated, 0, 0);
    s->intercept = bf_at(rotated, 0, 1);
    size_t last = bf_min(size, rank - first);
    bool is_deficient = last > 0 && s->singular[last - 1] < 1e-12 * s->singular[0];
    s->least_noise = is_deficient ? LEAST_NOISE_BESIDE_NULL_SPACE : BF_LEAST_LINEAR_NOISE;
    s->other_count = system->statistics->target.count - (double)size;
    s->other_squares = pow(bf_precise_get(reduced, size, rank).high, 2);
    return BF_OK;
}

static bf_hyperprior signal_prior(const bf_scales *scales, size_t scaled_count) {
    return bf_signal_prior(scales->target_scale / sqrt(fmax(1, (double)scaled_count)));
}

/* The evidence can have a mode that explains the data and one that calls them noise. */
static bf_status climb_from_starts(spectrum *s, size_t scaled_count, bf_error *error) {
    bf_scales *scales = s->scales;
    double residual_sd = sqrt(s->other_squares / fmax(1, s->other_count));
    bf_hyperprior priors[2] = {bf_noise_prior(scales->target_scale, s->least_noise),
                               signal_prior(scales, scaled_count)};
    double starts[][2] = {{priors[0].mean, priors[1].mean},
                          {log(residual_sd), priors[1].mean + 3},
                          {log(scales->target_scale), priors[1].mean - 2}};
    size_t first = scales->learns_noise ? 0 : 1;
    bf_objective objective = {.count = (size_t)scales->learns_noise + scales->learns_signal,
                              .priors = priors + first,
                              .ignores_priors = scales->ignores_priors,
                              .tolerance = 1e-13 * (100 + fabs(s->other_count)),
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
    return log_evidence(s, best.theta, &(double){0}, error);
}

bf_status bf_learn_scales(const bf_linear_system *system, const bf_weight_prior *prior,
                          bf_scales *scales, bf_error *error) {
    scales->signal = 1;
    scales->converged = true;
    if (!scales->learns_noise && !scales->learns_signal) {
        return BF_OK;
    }
    bf_arena scratch = {0};
    spectrum s = {.scales = scales};
    bf_status status = decompose(system, prior, &scratch, &s, error);
    if (status == BF_OK) {
        status = climb_from_starts(&s, bf_prior_rank(prior) - prior->first_scaled, error);
    }
    scales->effective_terms = 0;
    for (size_t i = 0; status == BF_OK && i < s.size; i++) {
        double noise_share = pow(scales->noise, 2) / variance_at(&s, i);
        scales->effective_terms += 1 - noise_share * noise_share;
    }
    bf_arena_free(&scratch);
    return status;
}

/* The posterior density of the log noise, up to a factor, by the rectangle rule in the signal. */
static double noise_density(spectrum *s, const bf_hyperprior *priors, double log_noise,
                            double signal_step, double log_peak) {
    enum {
        SIGNAL_STEPS = 24
    };
    int reach = s->scales->learns_signal ? SIGNAL_STEPS : 0;
    double density = 0;
    for (int k = -reach; k <= reach; k++) {
        double theta[2] = {log_noise, k * signal_step};
        double value = 0;
        log_evidence(s, theta, &value, NULL);
        density += exp(value - log_peak + bf_hyperprior_log_density(priors[0], theta[0]) +
                       bf_hyperprior_log_density(priors[1], theta[1]));
    }
    return density;
}

static bf_moments integrate_log_noise(spectrum *s, size_t scaled_count) {
    const bf_scales learnt = *s->scales;
    bf_hyperprior priors[2] = {bf_noise_prior(learnt.target_scale, s->least_noise),
                               signal_prior(&learnt, scaled_count)};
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
        double density = noise_density(s, priors, log_noise, signal_step, log_peak);
        moments = bf_moments_merge(moments, (bf_moments){density, log_noise - mode, 0});
    }
    return moments;
}

bf_status bf_noise_moments(const bf_linear_system *system, const bf_weight_prior *prior,
                           const bf_scales *scales, bf_moments *log_noise, bf_error *error) {
    bf_arena scratch = {0};
    bf_scales varied = *scales;
    spectrum s = {.scales = &varied};
    bf_status status = decompose(system, prior, &scratch, &s, error);
    if (status == BF_OK) {
        *log_noise = integrate_log_noise(&s, bf_prior_rank(prior) - prior->first_scaled);
    }
    bf_arena_free(&scratch);
    return status;
}
