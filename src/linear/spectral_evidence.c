/* In the left singular vectors of A's scaled columns, t has the covariance D + a a^T, where
 * D = diag(noise^2 + signal^2 s^2) and a is the intercept's column, whose scale is fixed. The
 * other N - P directions hold only noise. */
#include "linear/scale_evidence.h"

#include "linalg/orthogonal.h"

#include <math.h>

typedef struct {
    size_t size;
    double *singular;
    double *target;
    double *intercept;
    double other_count;
    double other_squares;
    double target_scale;
    /* At the latest value. */
    double noise;
    double signal;
    double intercept_precision; /* 1 + a^T D^-1 a */
    double intercept_mode;
} spectrum;

static double signal_variance(const spectrum *s, size_t i) {
    return pow(s->signal * s->singular[i], 2);
}

static double variance_at(const spectrum *s, size_t i) {
    return pow(s->noise, 2) + signal_variance(s, i);
}

static double log_evidence(void *state, double noise, double signal) {
    spectrum *s = state;
    s->noise = noise;
    s->signal = signal;
    double projection = 0;
    s->intercept_precision = 1;
    for (size_t i = 0; i < s->size; i++) {
        s->intercept_precision += pow(s->intercept[i], 2) / variance_at(s, i);
        projection += s->intercept[i] * s->target[i] / variance_at(s, i);
    }
    s->intercept_mode = projection / s->intercept_precision;
    double unit = pow(s->target_scale, 2);
    double noise_variance = pow(noise, 2);
    double sum = s->other_count * log(noise_variance / unit) + s->other_squares / noise_variance +
                 log(s->intercept_precision) + pow(s->intercept_mode, 2);
    for (size_t i = 0; i < s->size; i++) {
        double residual = s->target[i] - s->intercept[i] * s->intercept_mode;
        sum += log(variance_at(s, i) / unit) + residual * residual / variance_at(s, i);
    }
    return -0.5 * sum;
}

static bf_scale_derivatives derivatives(void *state) {
    const spectrum *s = state;
    double noise_variance = pow(s->noise, 2);
    bf_scale_derivatives d = {.gradient = {s->other_squares / noise_variance - s->other_count},
                              .information = {{2 * s->other_count}}};
    for (size_t i = 0; i < s->size; i++) {
        double variance = variance_at(s, i);
        double residual = s->target[i] - s->intercept[i] * s->intercept_mode;
        double unexplained = 1 - pow(s->intercept[i], 2) / variance / s->intercept_precision;
        double shares[2] = {noise_variance / variance, signal_variance(s, i) / variance};
        for (size_t p = 0; p < 2; p++) {
            d.gradient[p] += shares[p] * (residual * residual / variance - unexplained);
            for (size_t q = 0; q < 2; q++) {
                d.information[p][q] += 2 * shares[p] * shares[q] * unexplained * unexplained;
            }
        }
        d.effective_terms += 1 - shares[0] * shares[0];
    }
    return d;
}

bf_status bf_spectral_evidence(const bf_linear_system *system, const bf_weight_prior *prior,
                               double target_scale, bf_arena *arena, bf_scale_evidence *evidence,
                               bf_error *error) {
    size_t size = prior->map.rows;
    size_t rank = bf_prior_rank(prior);
    spectrum *s = NULL;
    bf_matrix reduced;
    bf_matrix left;
    bf_matrix rotated;
    BF_TRY(BF_NEW(arena, s, 1, error));
    BF_TRY(bf_linear_reduce_to_doubles(system, prior, arena, &reduced, error));
    BF_TRY(bf_matrix_new(size, size, arena, &left, error));
    BF_TRY(bf_matrix_new(size, 2, arena, &rotated, error));
    BF_TRY(BF_NEW(arena, s->singular, size, error));
    bf_matrix columns = bf_rows_of(reduced, 0, size);
    size_t first = prior->first_scaled;
    BF_TRY(bf_svd(bf_columns(columns, first, rank - first), s->singular, left, arena, error));
    bf_multiply(1, left, BF_TRANSPOSED, bf_columns(columns, rank, 1), BF_PLAIN, 0,
                bf_columns(rotated, 0, 1));
    bf_multiply(1, left, BF_TRANSPOSED, bf_columns(columns, 0, first), BF_PLAIN, 0,
                bf_columns(rotated, 1, first));
    s->size = size;
    s->target = bf_at(rotated, 0, 0);
    s->intercept = bf_at(rotated, 0, 1);
    s->other_count = system->statistics->target.count - (double)size;
    s->other_squares = pow(*bf_at(reduced, size, rank), 2);
    s->target_scale = target_scale;
    size_t last = bf_min(size, rank - first);
    bool has_null_space = last > 0 && s->singular[last - 1] < 1e-12 * s->singular[0];
    *evidence =
        (bf_scale_evidence){log_evidence, derivatives, s, has_null_space, s->other_squares, 1e-13};
    return BF_OK;
}
