#include "linear/posterior.h"

#include "base/student.h"
#include "linear/level_weights.h"
#include "linear/scales.h"

#include <math.h>

static const double FEW_DEGREES = 30;

/* How many sds above its mean the log noise is matched: where 95% intervals are decided. */
static const double UPPER_SIDE = 1.3;

typedef struct {
    const bf_linear_request *request;
    bf_linear_system system;
    bf_weight_prior prior;
    bf_linear_solution solution;
    bf_precise counted_levels; /* the levels' sums, with rows weighted by their counts alone */
    double rows;
    double target_scale;
    double noise;    /* in the statistics' weighting */
    double widening; /* of a Student-t's scale over that */
    bf_posterior *posterior;
    bf_arena *scratch;
    bf_error *error;
} fit;

bf_posterior bf_posterior_blank(void) {
    return (bf_posterior){.degrees = INFINITY,
                          .log_evidence = NAN,
                          .r_squared = NAN,
                          .converged = true,
                          .log_likelihood = NAN,
                          .residual_sd = NAN,
                          .ridge = NAN,
                          .map_noise = NAN,
                          .squares = NAN,
                          .square_count = NAN,
                          .score = NAN};
}

/* NaN if it is to be estimated. A noise of 0 becomes the least that the statistics resolve. */
static double known_noise(const fit *f) {
    if (f->request->is_weighted) {
        return 1;
    }
    return f->request->noise == 0 ? BF_LEAST_LINEAR_NOISE * f->target_scale : f->request->noise;
}

static double log_normal_density(const fit *f, double squares) {
    return -0.5 * (f->rows * BF_LOG_TWO_PI + squares / pow(f->noise, 2)) - f->rows * log(f->noise) -
           f->system.statistics->log_noise;
}

/* A common noise that was learnt beside known ones makes only its share of the variance uncertain,
 * which is worth more degrees of freedom (Satterthwaite, 1946). */
static double degrees_beside_known_noise(const fit *f, double spare) {
    double share = pow(f->request->noise / exp(f->system.statistics->log_noise / f->rows), 2);
    return f->request->was_learnt && share > 1e-4 ? spare / (share * share) : INFINITY;
}

/* Least squares, and the flat prior's classical t intervals. */
static bf_status fit_flat(fit *f) {
    bf_posterior *posterior = f->posterior;
    BF_TRY(bf_linear_solve(&f->system, &f->prior, 0, f->scratch, &f->solution, f->error));
    double spare = f->rows - (double)bf_normal_count(&f->system, &f->prior);
    double squares = fmax(f->solution.squares, pow(1e-30 * f->target_scale, 2));
    double residual_sd = spare > 0 ? sqrt(squares / spare) : NAN;
    bool is_mle = f->request->estimate == BF_ESTIMATE_MLE;
    posterior->map_noise = f->noise;
    posterior->residual_sd = is_mle ? residual_sd : NAN;
    if (f->request->is_weighted) {
        posterior->degrees = degrees_beside_known_noise(f, spare);
    } else if (isnan(f->noise)) {
        f->noise = is_mle ? sqrt(squares / f->rows) : residual_sd;
        posterior->map_noise = residual_sd;
        posterior->degrees = spare;
        posterior->squares = squares;
        posterior->square_count = is_mle ? f->rows : spare;
    }
    posterior->score =
        log_normal_density(f, squares) - (is_mle ? 0 : 0.5 * f->solution.log_determinant);
    return BF_OK;
}

/* Scales the prior, and sets the noise. */
static bf_status learn_hyperparameters(fit *f, bf_scales *scales) {
    bf_prior_kind kind = f->request->prior.kind;
    size_t rank = bf_prior_rank(&f->prior);
    *scales =
        (bf_scales){.target_scale = f->target_scale,
                    .learns_noise = isnan(f->noise),
                    .learns_signal = kind != BF_PRIOR_FIXED &&
                                     bf_normal_count(&f->system, &f->prior) > f->prior.first_scaled,
                    .ignores_priors = kind == BF_PRIOR_FIXED,
                    .noise = f->noise};
    BF_TRY(bf_learn_scales(&f->system, &f->prior, scales, f->error));
    for (size_t j = f->prior.first_scaled; scales->learns_signal && j < rank; j++) {
        bf_weight_prior_scale(&f->prior, j, scales->signal);
    }
    f->prior.level_sd *= scales->signal;
    if (kind == BF_PRIOR_ARD && scales->learns_signal) {
        BF_TRY(bf_learn_relevance(&f->system, &f->prior, scales, f->scratch, f->error));
    }
    f->noise = scales->noise;
    return BF_OK;
}

/* The mean and sd of log(sigma / scale) where sigma^2 is scaled inverse chi-squared, from the
 * series of the digamma and trigamma functions. */
static double log_noise_mean(double degrees) {
    return 1 / (2 * degrees) + 1 / (6 * degrees * degrees);
}

static double log_noise_sd(double degrees) {
    return sqrt((1 + (1 + 2 / (3 * degrees)) / degrees) / (2 * degrees));
}

/* The default prior is conjugate, so integrating the noise out makes predictions Student-t. Its
 * scales were learnt from these same rows, so they add no degrees of freedom, and each term that
 * the data determine takes one away. With strong signals that gives the classical N - P.
 *
 * With few to spare, the noise's posterior is far from its mode and may have a second one. It is
 * then integrated numerically, and the t is matched to its spread and to its upper side. */
static bf_status integrate_noise(fit *f, const bf_scales *scales) {
    bf_posterior *posterior = f->posterior;
    double spare = f->rows - (double)f->prior.first_scaled - scales->effective_terms;
    if (f->request->is_weighted) {
        posterior->degrees = fmax(BF_LEAST_DEGREES, degrees_beside_known_noise(f, spare));
        return BF_OK;
    }
    posterior->degrees = spare;
    if (spare >= FEW_DEGREES) {
        return BF_OK;
    }
    bf_moments log_noise;
    BF_TRY(bf_noise_moments(&f->system, &f->prior, scales, &log_noise, f->error));
    double sd = sqrt(log_noise.squares / log_noise.count);
    double degrees = FEW_DEGREES;
    for (int i = 0; i < 30; i++) {
        degrees = fmin(fmax(degrees * pow(log_noise_sd(degrees) / sd, 2), BF_LEAST_DEGREES),
                       2 * FEW_DEGREES);
    }
    posterior->degrees = degrees;
    f->widening =
        exp(log_noise.mean - log_noise_mean(degrees) + UPPER_SIDE * (sd - log_noise_sd(degrees)));
    return BF_OK;
}

static bf_status fit_with_prior(fit *f) {
    const bf_prior_request *request = &f->request->prior;
    bf_posterior *posterior = f->posterior;
    bf_scales scales;
    BF_TRY(learn_hyperparameters(f, &scales));
    BF_TRY(bf_linear_solve(&f->system, &f->prior, f->noise, f->scratch, &f->solution, f->error));
    posterior->converged = scales.converged;
    posterior->log_occam_factor = scales.log_occam_factor;
    posterior->log_evidence = log_normal_density(f, f->solution.squares) +
                              (double)bf_normal_count(&f->system, &f->prior) * log(f->noise) -
                              0.5 * f->solution.log_determinant;
    posterior->score = posterior->log_evidence + posterior->log_occam_factor;
    bool is_conjugate = request->kind != BF_PRIOR_FIXED && isnan(request->intercept_sd);
    if (is_conjugate && scales.learns_noise) {
        posterior->squares = f->solution.squares;
        posterior->square_count = f->rows - (double)f->prior.first_scaled;
    }
    if (is_conjugate && f->request->estimate == BF_ESTIMATE_BAYES &&
        (scales.learns_noise || f->request->was_learnt)) {
        BF_TRY(integrate_noise(f, &scales));
    }
    f->noise *= f->widening;
    posterior->map_noise = f->noise;
    if (f->request->estimate == BF_ESTIMATE_MAP && !f->request->is_weighted) {
        double sd = request->kind == BF_PRIOR_FIXED ? request->sd : NAN;
        posterior->ridge = pow(f->noise / (scales.learns_signal ? scales.signal : sd), 2);
    }
    return BF_OK;
}

/* A term's weight in the residual, with the target as the last term. */
static bf_dd residual_weight(const fit *f, bf_precise map, size_t term) {
    if (term == map.rows) {
        return bf_dd_of(-1);
    }
    double center = f->system.statistics->centers[f->system.basis->factor_count];
    return bf_dd_subtract(bf_precise_get(map, term, map.columns - 1),
                          bf_dd_of(term == 0 ? center : 0));
}

static bf_dd times_residual_weights(const fit *f, bf_precise map, bf_precise sums, size_t row) {
    bf_dd sum = {0};
    for (size_t j = 0; j < sums.columns; j++) {
        sum = bf_dd_add(sum,
                        bf_dd_multiply(bf_precise_get(sums, row, j), residual_weight(f, map, j)));
    }
    return sum;
}

/* Of the weights' means, with rows weighted by their counts alone. */
static double counted_residual_squares(const fit *f, const bf_split_weights *split) {
    bf_precise gram = bf_row_statistics_counted(f->system.statistics);
    bf_dd sum = {0};
    for (size_t i = 0; i < gram.rows; i++) {
        bf_dd row = times_residual_weights(f, split->map, gram, i);
        sum = bf_dd_add(sum, bf_dd_multiply(row, residual_weight(f, split->map, i)));
    }
    for (size_t level = 0; level < split->effects.rows; level++) {
        bf_dd effect = bf_precise_get(split->effects, level, split->effects.columns - 1);
        bf_dd row = times_residual_weights(f, split->map, f->counted_levels, level);
        bf_dd own = bf_dd_multiply(effect, bf_precise_get(f->counted_levels, level, 0));
        sum = bf_dd_add(sum, bf_dd_multiply(effect, bf_dd_add(bf_dd_add(row, row), own)));
    }
    return fmax(0, sum.high);
}

static bf_status publish_posterior(fit *f, bf_arena *arena) {
    const bf_linear_system *system = &f->system;
    bf_posterior *posterior = f->posterior;
    bf_weight_prior updated = {0};
    BF_TRY(
        bf_precise_multiply(f->prior.map, f->solution.update, f->scratch, &updated.map, f->error));
    for (size_t j = 0; j < bf_prior_rank(&updated); j++) {
        bf_weight_prior_scale(&updated, j, posterior->map_noise);
    }
    bf_split_weights split = {.map = updated.map};
    BF_TRY(bf_level_posterior(system, &f->prior, f->noise / f->widening, posterior->map_noise,
                              f->scratch, &split, f->error));
    posterior->r_squared =
        1 - counted_residual_squares(f, &split) /
                bf_row_statistics_moments(system->statistics, system->basis->term_count).squares;
    return bf_join_weights(system, &split, f->scratch, arena, &posterior->weights, f->error);
}

/* The scaled terms' prior follows the noise, and shares its t. The intercept's sd does not. */
static bf_status publish_prior(fit *f, bf_arena *arena) {
    f->prior.level_sd *= f->widening;
    for (size_t j = 0; j < bf_prior_rank(&f->prior); j++) {
        bool is_intercept = j < f->prior.first_scaled;
        bf_weight_prior_scale(
            &f->prior, j, is_intercept ? 1 / bf_student_sd(f->posterior->degrees) : f->widening);
    }
    bf_split_weights split;
    BF_TRY(bf_level_prior(&f->system, &f->prior, f->scratch, &split, f->error));
    return bf_join_weights(&f->system, &split, f->scratch, arena, &f->posterior->prior, f->error);
}

static bf_status fit_summary(fit *f, const bf_basis *basis, const bf_row_statistics *statistics,
                             bf_arena *arena) {
    const bf_linear_request *request = f->request;
    /* With levels set apart the evidence is too slow to integrate over, as few spare rows need, and
     * too coarse to climb without noise. */
    bool may_set_apart = bf_treats_levels_alike(&request->prior) &&
                         (request->noise != 0 || request->is_weighted) &&
                         f->rows >= (double)basis->term_count + FEW_DEGREES;
    may_set_apart |= request->prior.kind == BF_PRIOR_FLAT;
    BF_TRY(
        bf_linear_system_new(basis, statistics, may_set_apart, f->scratch, &f->system, f->error));
    BF_TRY(bf_weight_prior_new(&request->prior, f->system.basis, f->system.statistics, f->scratch,
                               &f->prior, f->error));
    f->noise = known_noise(f);
    BF_TRY(f->prior.is_flat ? fit_flat(f) : fit_with_prior(f));

    double residual_squares = f->solution.residual_squares;
    double misfit = sqrt(residual_squares / f->rows);
    if (request->noise == 0 && !request->is_weighted && misfit > 1e-8 * f->target_scale) {
        return BF_FAIL(f->error, BF_ERROR_DATA,
                       "--noise 0 asks to interpolate, but the basis cannot pass through the rows: "
                       "the residuals have an sd of %.3g",
                       misfit);
    }
    f->posterior->noise_sd = isnan(request->noise) ? f->noise : request->noise;
    f->posterior->log_likelihood = log_normal_density(f, residual_squares);
    BF_TRY(publish_posterior(f, arena));
    return f->prior.is_flat ? BF_OK : publish_prior(f, arena);
}

bf_status bf_linear_posterior(const bf_linear_request *request, const bf_basis *basis,
                              const bf_row_statistics *statistics, bf_arena *arena,
                              bf_posterior *posterior, bf_error *error) {
    bf_arena scratch = {0};
    *posterior = bf_posterior_blank();
    fit f = {.request = request,
             .counted_levels = bf_level_part(bf_row_statistics_counted(statistics)),
             .rows = statistics->target.count,
             .target_scale = bf_target_scale(statistics, request->prior.has_intercept),
             .widening = 1,
             .posterior = posterior,
             .scratch = &scratch,
             .error = error};
    bf_status status = fit_summary(&f, basis, statistics, arena);
    bf_arena_free(&scratch);
    return status;
}
