/* A trust-region method within bounds. The curvature is the objective's information matrix plus
 * the priors', corrected by BFGS updates from the last few steps, which makes up for the terms
 * that an information matrix leaves out. A rejected step costs a value but no derivatives. */
#include "optimize/newton.h"

#include "base/student.h"
#include "linalg/cholesky.h"
#include "optimize/krylov.h"
#include "simd/simd.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 200,
    REMEMBERED_STEPS = 3,
    STEPS_BEFORE_GIVING_UP = 2, /* the first promises are too unsure */
    /* Below this, a factorisation is under a million operations, and not worth a callback, or
     * sparing. */
    LARGE_COUNT = 128
};

/* The radius limits the largest change in one hyperparameter. These are mostly logs, in which a
 * quadratic model seldom holds for more than a few units. */
static const double FIRST_RADIUS = 1.5;
static const double LARGEST_RADIUS = 3;
static const double SMALLEST_RADIUS = 1e-9;
/* A step that gains the first share of its promise lets the radius grow, and one that gains under
 * the second shrinks it. The factors apply to the step's length. */
static const double GOOD_AGREEMENT = 0.6;
static const double POOR_AGREEMENT = 0.2;
static const double FACTOR_AFTER_GOOD_STEP = 2;
static const double FACTOR_AFTER_POOR_STEP = 0.6;
static const double FACTOR_AFTER_REJECTED_STEP = 0.3;
/* A step of over this share of the radius is taken to be cut short by it. */
static const double LIMITED_SHARE_OF_RADIUS = 0.5;
/* Below this radius, a small promise says little about the distance to the optimum. */
static const double REGROWING_RADIUS = 0.1;
/* Convergence is judged at a radius of at least this, where a step must promise less than that. */
static const double JUDGING_RADIUS = 0.01;
static const double MOST_GAIN_LEFT = 1;
/* A last step this short is taken without evaluating it, since the model is then accurate. */
static const double LONGEST_UNCHECKED_STEP = 0.25;

/* A longer step spans too much to tell the curvature at its end. */
static const double LONGEST_SECANT = 1;
/* A curvature under this share of the modelled one belongs to a ridge, and would send the next step
 * far off. */
static const double LEAST_CURVATURE_SHARE = 0.2;

/* Damping grows until the step fits the radius: fast while it is too small to matter, and then
 * slowly, so that the step ends near the radius. */
static const double FIRST_DAMPING = 1e-9;
static const double SLIGHT_DAMPING = 1e-3;
static const double FAST_DAMPING_GROWTH = 4;
static const double SLOW_DAMPING_GROWTH = 1.5;
static const double LARGEST_DAMPING = 1e30;
/* Keeps an information matrix factorable where rounding has made it slightly indefinite. */
static const double DIAGONAL_JITTER = 1e-9;

/* A climb may still gain several times what one step promises. So it gives up on its goal only if
 * this many promises and this margin fall short of it. */
static const double PROMISES_STILL_POSSIBLE = 4;
static const double GOAL_MARGIN = 2;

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
    bf_krylov directions; /* in its place, for the steps of a large problem */
    bf_matrix past_steps; /* newest last */
    bf_matrix past_changes;
    size_t remembered;
} optimiser;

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
static double curvature_along(optimiser *s, double *step) {
    bf_multiply(1, s->curvature, BF_PLAIN, bf_matrix_of(step, s->count, 1), BF_PLAIN, 0,
                bf_matrix_of(s->work, s->count, 1));
    return bf_simd()->dot(s->count, step, s->work);
}

/* Makes a BFGS update of the curvature, from a step and the fall in gradient over it. */
static void correct_curvature(optimiser *s, double *step, const double *change) {
    double modelled = curvature_along(s, step);
    double observed = bf_simd()->dot(s->count, step, change);
    if (!(observed > LEAST_CURVATURE_SHARE * modelled && modelled > 0)) {
        return;
    }
    for (size_t j = 0; j < s->count; j++) {
        double *column = bf_at(s->curvature, 0, j);
        bf_simd()->add_scaled(s->count, change[j] / observed, change, column);
        bf_simd()->add_scaled(s->count, -s->work[j] / modelled, s->work, column);
    }
}

/* Keeps the step just taken, with the fall in gradient from `work` to `gradient`. */
static void remember_step(optimiser *s) {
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

static bf_status differentiate(optimiser *s, bf_error *error) {
    const bf_objective *objective = s->objective;
    memcpy(s->work, s->gradient, s->count * sizeof(double));
    BF_TRY(objective->derivatives(objective->context, s->gradient, s->information, error));
    BF_TRY(bf_objective_check_cancel(objective, error));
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
    if (s->count >= LARGE_COUNT) {
        bf_krylov_span(&s->directions, s->curvature, s->gradient, s->is_held);
    }
    return BF_OK;
}

/* Solves (curvature + damping I) step = gradient over the hyperparameters that are not held. */
static bool solve_step(optimiser *s, double damping) {
    if (s->count >= LARGE_COUNT) {
        return bf_krylov_solve(&s->directions, damping, s->step);
    }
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

static double promised_gain(optimiser *s) {
    return bf_simd()->dot(s->count, s->gradient, s->step) - 0.5 * curvature_along(s, s->step);
}

bf_status bf_objective_check_cancel(const bf_objective *objective, bf_error *error) {
    if (objective->check_cancel == NULL || objective->count < LARGE_COUNT) {
        return BF_OK;
    }
    return objective->check_cancel(objective->context, error);
}

/* Sets the least damped step within the radius, and tells whether there is one. */
static bool find_step(optimiser *s) {
    double damping = FIRST_DAMPING;
    while (!solve_step(s, damping) || largest_of(s->step, s->count) > s->radius) {
        damping *= damping < SLIGHT_DAMPING ? FAST_DAMPING_GROWTH : SLOW_DAMPING_GROWTH;
        if (damping > LARGEST_DAMPING) {
            return false;
        }
    }
    return true;
}

/* Sets the step, and the trial point that it reaches within the bounds. Gives the gain promised
 * before the bounds cut it short, or NaN if there is no step. */
static bf_status choose_step(optimiser *s, double *gain, bf_error *error) {
    BF_TRY(bf_objective_check_cancel(s->objective, error));
    if (!find_step(s)) {
        *gain = NAN;
        return BF_OK;
    }
    *gain = promised_gain(s);
    for (size_t i = 0; i < s->count; i++) {
        s->trial[i] = within(s->objective->priors[i], s->theta[i] + s->step[i]);
        s->step[i] = s->trial[i] - s->theta[i];
    }
    return BF_OK;
}

/* Evaluates the trial point, moves there if it is better, and adapts the radius. */
static bf_status try_step(optimiser *s, bf_error *error) {
    double score = 0;
    BF_TRY(bf_objective_score(s->objective, s->trial, &score, error));
    double length = largest_of(s->step, s->count);
    if (!(score > s->score)) {
        s->radius = FACTOR_AFTER_REJECTED_STEP * length;
        return BF_OK;
    }
    double agreement = (score - s->score) / promised_gain(s);
    if (agreement > GOOD_AGREEMENT) {
        s->radius = fmin(LARGEST_RADIUS, fmax(s->radius, FACTOR_AFTER_GOOD_STEP * length));
    } else if (agreement < POOR_AGREEMENT) {
        s->radius = FACTOR_AFTER_POOR_STEP * length;
    }
    bool is_last = score - s->score < s->objective->last_gain;
    s->score = score;
    memcpy(s->theta, s->trial, s->count * sizeof(double));
    if (is_last) {
        memset(s->gradient, 0, s->count * sizeof(double));
        s->directions.count = 0;
        return BF_OK;
    }
    return differentiate(s, error);
}

/* Returns the log integral of the prior times the evidence's quadratic model around theta, relative
 * to the evidence there. The gradient term vanishes at a posterior mode, but not at a maximum of
 * the evidence alone. */
static double log_occam_factor(optimiser *s, bf_matrix root) {
    const bf_objective *objective = s->objective;
    bf_matrix_copy(s->information, s->factor);
    for (size_t i = 0; i < s->count; i++) {
        bf_hyperprior prior = objective->priors[i];
        *bf_at(s->factor, i, i) =
            (1 + DIAGONAL_JITTER) * *bf_at(s->factor, i, i) + 1 / (prior.sd * prior.sd);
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

static bool is_hopeless(const optimiser *s, int steps, double gain) {
    const double *goal = s->objective->goal;
    return goal != NULL && steps >= STEPS_BEFORE_GIVING_UP &&
           s->score - log_prior(s->objective, s->theta) + PROMISES_STILL_POSSIBLE * gain +
                   GOAL_MARGIN <
               *goal;
}

static bf_status climb(optimiser *s, bf_optimum *optimum, bf_error *error) {
    BF_TRY(differentiate(s, error));
    double gain = 0;
    BF_TRY(choose_step(s, &gain, error));
    bool has_improved = false;
    int most_steps = s->objective->most_steps > 0 ? s->objective->most_steps : MOST_STEPS;
    double first_score = s->score;
    for (int steps = 0;
         (steps < most_steps || s->score == first_score) && s->radius > SMALLEST_RADIUS; steps++) {
        /* A small radius promises little only because it is small, so let it grow back. */
        bool is_regrowing = has_improved && s->radius < REGROWING_RADIUS &&
                            largest_of(s->step, s->count) > LIMITED_SHARE_OF_RADIUS * s->radius;
        if (isnan(gain) || is_hopeless(s, steps, gain) ||
            (gain <= s->objective->tolerance && !is_regrowing) ||
            (s->objective->is_late != NULL && s->objective->is_late(s->objective->context))) {
            break;
        }
        double before = s->score;
        BF_TRY(try_step(s, error));
        has_improved = s->score > before;
        BF_TRY(choose_step(s, &gain, error));
    }
    /* A radius that rounding in the evidence has shrunk promises little wherever it is. */
    bool is_settled = gain <= s->objective->tolerance;
    bool is_unconstrained = largest_of(s->step, s->count) < LIMITED_SHARE_OF_RADIUS * s->radius;
    if (is_settled && is_unconstrained && largest_of(s->step, s->count) < LONGEST_UNCHECKED_STEP) {
        s->score += gain;
        memcpy(s->theta, s->trial, s->count * sizeof(double));
    }
    s->radius = fmax(s->radius, JUDGING_RADIUS);
    if (is_settled && !is_unconstrained) {
        BF_TRY(choose_step(s, &gain, error));
    }
    optimum->converged =
        is_settled && (is_unconstrained || gain < fmax(MOST_GAIN_LEFT, s->objective->tolerance));
    BF_TRY(bf_objective_check_cancel(s->objective, error));
    optimum->log_occam_factor = log_occam_factor(s, optimum->root);
    optimum->score = s->score;
    optimum->log_evidence =
        s->score - (s->objective->ignores_priors ? 0 : log_prior(s->objective, s->theta));
    return BF_OK;
}

static bf_status allocate(optimiser *s, bf_arena *scratch, bf_error *error) {
    BF_TRY(BF_NEW(scratch, s->gradient, s->count, error));
    BF_TRY(BF_NEW(scratch, s->trial, s->count, error));
    BF_TRY(BF_NEW(scratch, s->step, s->count, error));
    BF_TRY(BF_NEW(scratch, s->work, s->count, error));
    BF_TRY(BF_NEW(scratch, s->is_held, s->count, error));
    BF_TRY(bf_matrix_new(s->count, s->count, scratch, &s->information, error));
    BF_TRY(bf_matrix_new(s->count, s->count, scratch, &s->curvature, error));
    BF_TRY(bf_matrix_new(s->count, s->count, scratch, &s->factor, error));
    if (s->count >= LARGE_COUNT) {
        BF_TRY(bf_krylov_new(s->count, scratch, &s->directions, error));
    }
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
    optimiser s = {.objective = objective,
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
