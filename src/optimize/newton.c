/* A trust-region method within bounds. The curvature is the objective's information matrix plus
 * the priors', corrected by BFGS updates from the last few steps, which makes up for the terms
 * that an information matrix leaves out. A rejected step costs a value but no derivatives. */
#include "optimize/newton.h"

#include "base/student.h"
#include "linalg/cholesky.h"
#include "simd/simd.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 200,
    REMEMBERED_STEPS = 3,
    /* Below this, a factorisation is under a million operations, and not worth a callback. */
    FEWEST_COUNT_TO_CHECK_CANCEL = 128
};

/* Limits on the largest change in one hyperparameter. */
static const double FIRST_RADIUS = 1.5;
static const double LARGEST_RADIUS = 3;
static const double SMALLEST_RADIUS = 1e-9;
static const double LONGEST_SECANT = 1;
static const double LONGEST_UNCHECKED_STEP = 0.25;

typedef struct {
    const bf_objective *objective;
    size_t count;
    double *theta;
    double score;
    double radius;
    double *gradient; /* of the score */
    double *trial;
    double *step;
    double *work;
    bool *is_held; /* at a bound, and pushing against it */
    bf_matrix information;
    bf_matrix curvature;
    bf_matrix factor;
    bf_matrix past_steps; /* newest last */
    bf_matrix past_changes;
    size_t remembered;
} search;

double bf_hyperprior_log_density(bf_hyperprior prior, double theta) {
    return -0.5 * (BF_LOG_TWO_PI + pow((theta - prior.mean) / prior.sd, 2)) - log(prior.sd);
}

static double log_prior(const bf_objective *objective, const double *theta) {
    double sum = 0;
    for (size_t i = 0; i < objective->count; i++) {
        sum += bf_hyperprior_log_density(objective->priors[i], theta[i]);
    }
    return sum;
}

static double log_prior_slope(bf_hyperprior prior, double theta) {
    return (prior.mean - theta) / (prior.sd * prior.sd);
}

static double within(bf_hyperprior prior, double theta) {
    return fmin(fmax(theta, prior.low), prior.high);
}

bf_status bf_objective_score(const bf_objective *objective, double *theta, double *score,
                             bf_error *error) {
    for (size_t i = 0; i < objective->count; i++) {
        theta[i] = within(objective->priors[i], theta[i]);
    }
    BF_TRY(objective->value(objective->context, theta, score, error));
    if (!isfinite(*score)) {
        *score = -INFINITY;
    } else if (!objective->ignores_priors) {
        *score += log_prior(objective, theta);
    }
    return BF_OK;
}

static double largest_of(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(values[i]));
    }
    return largest;
}

/* Sets work = curvature step, and returns step^T curvature step. */
static double curvature_along(search *s, double *step) {
    bf_multiply(1, s->curvature, BF_PLAIN, bf_matrix_of(step, s->count, 1), BF_PLAIN, 0,
                bf_matrix_of(s->work, s->count, 1));
    return bf_simd()->dot(s->count, step, s->work);
}

static void correct_curvature(search *s, double *step, const double *change) {
    double modelled = curvature_along(s, step);
    double observed = bf_simd()->dot(s->count, step, change);
    /* A curvature that has nearly vanished belongs to a ridge, and would send the step far off. */
    if (!(observed > 0.2 * modelled && modelled > 0)) {
        return;
    }
    for (size_t j = 0; j < s->count; j++) {
        for (size_t i = 0; i < s->count; i++) {
            *bf_at(s->curvature, i, j) +=
                change[i] * change[j] / observed - s->work[i] * s->work[j] / modelled;
        }
    }
}

/* Keeps the step just taken, with the fall in gradient from `work` to `gradient`. */
static void remember_step(search *s) {
    if (largest_of(s->step, s->count) > LONGEST_SECANT) {
        s->remembered = 0;
        return;
    }
    size_t newest = REMEMBERED_STEPS - 1;
    bf_matrix_copy(bf_columns(s->past_steps, 1, newest), s->past_steps);
    bf_matrix_copy(bf_columns(s->past_changes, 1, newest), s->past_changes);
    for (size_t i = 0; i < s->count; i++) {
        *bf_at(s->past_steps, i, newest) = s->step[i];
        *bf_at(s->past_changes, i, newest) = s->work[i] - s->gradient[i];
    }
    s->remembered = bf_min(s->remembered + 1, REMEMBERED_STEPS);
}

static bf_status differentiate(search *s, bf_error *error) {
    const bf_objective *objective = s->objective;
    memcpy(s->work, s->gradient, s->count * sizeof(double));
    BF_TRY(objective->derivatives(objective->context, s->gradient, s->information, error));
    bf_matrix_copy(s->information, s->curvature);
    for (size_t i = 0; i < s->count; i++) {
        bf_hyperprior prior = objective->priors[i];
        if (!objective->ignores_priors) {
            s->gradient[i] += log_prior_slope(prior, s->theta[i]);
            *bf_at(s->curvature, i, i) += 1 / (prior.sd * prior.sd);
        }
        s->is_held[i] = s->gradient[i] < 0 ? s->theta[i] <= prior.low : s->theta[i] >= prior.high;
    }
    remember_step(s);
    for (size_t k = REMEMBERED_STEPS - s->remembered; k < REMEMBERED_STEPS; k++) {
        correct_curvature(s, bf_at(s->past_steps, 0, k), bf_at(s->past_changes, 0, k));
    }
    return BF_OK;
}

/* Solves (curvature + damping I) step = gradient over the hyperparameters that are not held. */
static bool solve_step(search *s, double damping) {
    for (size_t j = 0; j < s->count; j++) {
        for (size_t i = j; i < s->count; i++) {
            bool is_free = !s->is_held[i] && !s->is_held[j];
            *bf_at(s->factor, i, j) = is_free ? *bf_at(s->curvature, i, j) : 0;
        }
        *bf_at(s->factor, j, j) += damping;
        s->step[j] = s->is_held[j] ? 0 : s->gradient[j];
    }
    if (!bf_cholesky(s->factor)) {
        return false;
    }
    bf_cholesky_solve(s->factor, bf_matrix_of(s->step, s->count, 1));
    return true;
}

static double promised_gain(search *s) {
    return bf_simd()->dot(s->count, s->gradient, s->step) - 0.5 * curvature_along(s, s->step);
}

bf_status bf_objective_check_cancel(const bf_objective *objective, bf_error *error) {
    if (objective->check_cancel == NULL || objective->count < FEWEST_COUNT_TO_CHECK_CANCEL) {
        return BF_OK;
    }
    return objective->check_cancel(objective->context, error);
}

/* Sets the least damped step within the radius, and the trial point that it reaches within the
 * bounds. Gives the gain promised before the bounds cut it short, or NaN if there is no step. */
static bf_status propose(search *s, double *gain, bf_error *error) {
    double damping = 1e-9;
    BF_TRY(bf_objective_check_cancel(s->objective, error));
    while (!solve_step(s, damping) || !(largest_of(s->step, s->count) <= s->radius)) {
        damping *= damping < 1e-3 ? 4 : 1.5;
        if (damping > 1e30) {
            *gain = NAN;
            return BF_OK;
        }
        BF_TRY(bf_objective_check_cancel(s->objective, error));
    }
    *gain = promised_gain(s);
    for (size_t i = 0; i < s->count; i++) {
        s->trial[i] = within(s->objective->priors[i], s->theta[i] + s->step[i]);
        s->step[i] = s->trial[i] - s->theta[i];
    }
    return BF_OK;
}

/* Evaluates the trial point, moves there if it is better, and adapts the radius. */
static bf_status try_step(search *s, bf_error *error) {
    double score = 0;
    BF_TRY(bf_objective_score(s->objective, s->trial, &score, error));
    double length = largest_of(s->step, s->count);
    if (!(score > s->score)) {
        s->radius = 0.3 * length;
        return BF_OK;
    }
    double agreement = (score - s->score) / promised_gain(s);
    if (agreement > 0.6) {
        s->radius = fmin(LARGEST_RADIUS, fmax(s->radius, 2 * length));
    } else if (agreement < 0.2) {
        s->radius = 0.6 * length;
    }
    s->score = score;
    memcpy(s->theta, s->trial, s->count * sizeof(double));
    return differentiate(s, error);
}

/* The integral of the prior times the evidence's quadratic model around theta, relative to the
 * evidence there. The gradient term vanishes at a posterior mode, but not at a maximum of the
 * evidence alone. */
static double log_occam_factor(search *s, bf_matrix root) {
    const bf_objective *objective = s->objective;
    bf_matrix_copy(s->information, s->factor);
    for (size_t i = 0; i < s->count; i++) {
        bf_hyperprior prior = objective->priors[i];
        *bf_at(s->factor, i, i) = (1 + 1e-9) * *bf_at(s->factor, i, i) + 1 / (prior.sd * prior.sd);
        s->work[i] = objective->ignores_priors ? log_prior_slope(prior, s->theta[i]) : 0;
    }
    double sum = log_prior(objective, s->theta);
    bool is_sound = bf_cholesky(s->factor);
    for (size_t j = 0; j < root.rows; j++) {
        for (size_t i = j; i < root.rows; i++) {
            *bf_at(root, i, j) =
                is_sound ? *bf_at(s->factor, i, j) : (i == j) / objective->priors[i].sd;
        }
    }
    if (is_sound) {
        bf_solve_lower(s->factor, BF_PLAIN, bf_matrix_of(s->work, s->count, 1));
        sum += 0.5 * ((double)s->count * BF_LOG_TWO_PI - bf_cholesky_log_determinant(s->factor) +
                      bf_simd()->dot(s->count, s->work, s->work));
    }
    return fmin(sum, 0); /* no average exceeds the maximum */
}

static bool is_hopeless(const search *s, int steps, double gain) {
    const double *goal = s->objective->goal;
    return goal != NULL && steps >= 2 &&
           s->score - log_prior(s->objective, s->theta) + 4 * gain + 2 < *goal;
}

static bf_status climb(search *s, bf_optimum *optimum, bf_error *error) {
    BF_TRY(differentiate(s, error));
    double gain = 0;
    BF_TRY(propose(s, &gain, error));
    bool has_improved = false;
    int most_steps = s->objective->most_steps > 0 ? s->objective->most_steps : MOST_STEPS;
    for (int steps = 0; steps < most_steps && s->radius > SMALLEST_RADIUS; steps++) {
        /* A small radius promises little only because it is small, so let it grow back. */
        bool is_regrowing =
            has_improved && s->radius < 0.1 && largest_of(s->step, s->count) > 0.5 * s->radius;
        if (isnan(gain) || is_hopeless(s, steps, gain) ||
            (gain <= s->objective->tolerance && !is_regrowing)) {
            break;
        }
        double before = s->score;
        BF_TRY(try_step(s, error));
        has_improved = s->score > before;
        BF_TRY(propose(s, &gain, error));
    }
    /* A radius that rounding in the evidence has shrunk promises little wherever it is. */
    bool is_settled = gain <= s->objective->tolerance;
    bool is_unconstrained = largest_of(s->step, s->count) < 0.5 * s->radius;
    if (is_settled && is_unconstrained && largest_of(s->step, s->count) < LONGEST_UNCHECKED_STEP) {
        s->score += gain;
        memcpy(s->theta, s->trial, s->count * sizeof(double));
    }
    s->radius = fmax(s->radius, 0.01);
    if (is_settled && !is_unconstrained) {
        BF_TRY(propose(s, &gain, error));
    }
    optimum->converged = is_settled && (is_unconstrained || gain < 1);
    BF_TRY(bf_objective_check_cancel(s->objective, error));
    optimum->log_occam_factor = log_occam_factor(s, optimum->root);
    optimum->score = s->score;
    optimum->log_evidence =
        s->score - (s->objective->ignores_priors ? 0 : log_prior(s->objective, s->theta));
    return BF_OK;
}

static bf_status allocate(search *s, bf_arena *scratch, bf_error *error) {
    BF_TRY(BF_NEW(scratch, s->gradient, s->count, error));
    BF_TRY(BF_NEW(scratch, s->trial, s->count, error));
    BF_TRY(BF_NEW(scratch, s->step, s->count, error));
    BF_TRY(BF_NEW(scratch, s->work, s->count, error));
    BF_TRY(BF_NEW(scratch, s->is_held, s->count, error));
    BF_TRY(bf_matrix_new(s->count, s->count, scratch, &s->information, error));
    BF_TRY(bf_matrix_new(s->count, s->count, scratch, &s->curvature, error));
    BF_TRY(bf_matrix_new(s->count, s->count, scratch, &s->factor, error));
    BF_TRY(bf_matrix_new(s->count, REMEMBERED_STEPS, scratch, &s->past_steps, error));
    return bf_matrix_new(s->count, REMEMBERED_STEPS, scratch, &s->past_changes, error);
}

bf_status bf_maximise(const bf_objective *objective, bf_optimum *optimum, bf_error *error) {
    *optimum = (bf_optimum){
        .theta = optimum->theta, .root = optimum->root, .converged = objective->count == 0};
    BF_TRY(bf_objective_score(objective, optimum->theta, &optimum->score, error));
    if (objective->count == 0 || !isfinite(optimum->score)) {
        optimum->log_evidence = optimum->score;
        optimum->root.rows = 0;
        return BF_OK;
    }
    search s = {.objective = objective,
                .count = objective->count,
                .theta = optimum->theta,
                .score = optimum->score,
                .radius = FIRST_RADIUS};
    bf_arena scratch = {0};
    bf_status status = allocate(&s, &scratch, error);
    if (status == BF_OK) {
        status = climb(&s, optimum, error);
    }
    bf_arena_free(&scratch);
    return status;
}
