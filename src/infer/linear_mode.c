#include "infer/linear_mode.h"

#include "base/student.h"
#include "frame/labels.h"
#include "infer/propagation.h"
#include "linear/system.h"
#include "optimize/default_priors.h"

#include <string.h>

enum {
    MOST_PASSES = 200,
    MOST_HALVINGS = 30
};

/* A step is the last if its squared length in sds is below these times the rows, or their square.
 * What it leaves is about the square of that, over the rows. Maximum likelihood gets every digit,
 * since it is compared with other programs; a posterior needs a small share of an sd. */
static const double SETTLED_PER_ROW = 1e-17;
static const double SETTLED_PER_SQUARED_ROW = 4e-12;
static const double SETTLED_AT_LEAST = 1e-9;

/* A step is halved if the likelihood falls short of its quadratic form by this share of the gain.
 */
static const double MOST_SHORTFALL = 0.75;
static const double NEGLIGIBLE_SHORTFALL = 1e-3;

/* Weights run off to infinity if a step this short in sds still moves the function this far at the
 * rows, in squares on the link's scale. */
static const double VANISHING_STEP = 1e-8;
static const double RUNAWAY_SQUARES = 0.01;

/* The least noise, over the function's spread. Below it, the differences in linear_sums.c have no
 * digits left. */
static const double LEAST_NOISE = 1e-9;
static const double LEAST_NOISE_OF_COUNTS = 1e-4;

typedef struct {
    const bf_linear_job *job;
    bf_linear_problem problem;
    bf_linear_point point;
    double *theta; /* the point's coordinates */
    double *sums;
    double effective_terms;
    bf_linear_step step;
    bf_arena step_arena;
    bool has_settled;
    bf_error *error;
} search;

static size_t terms_of(const search *s) {
    return s->problem.basis->term_count;
}

/* Sets the point's parameters from its coordinates. */
static void update_point(search *s) {
    const double *own = s->theta + terms_of(s);
    s->point.noise = s->point.learns_noise ? exp(own[0]) : s->job->request.noise;
    if (s->point.learns_degrees) {
        s->point.likelihood.degrees = bf_degrees_at(own[1]);
    }
}

static bf_status make_pass(search *s, bf_sums_source source) {
    BF_TRY(bf_options_report(s->job->options, "fitting coefficients", s->error));
    memset(s->sums, 0, bf_linear_sum_count(s->problem.basis) * sizeof(double));
    return source.add(source.context, &s->point, s->sums, s->error);
}

static bf_status find_step(search *s, const bf_linear_problem *problem) {
    bf_arena_free(&s->step_arena);
    BF_TRY(bf_take_linear_step(problem, s->theta, s->sums, s->effective_terms, &s->step_arena,
                               &s->step, s->error));
    s->effective_terms = s->step.effective_terms;
    return BF_OK;
}

static void move(search *s, double share) {
    bf_simd()->add_scaled(bf_linear_coordinates(s->problem.basis), share, s->step.change, s->theta);
    update_point(s);
}

/* A start needs a mode whatever the rows are, and no pruning. */
static bf_linear_problem with_safe_prior(bf_linear_problem problem) {
    problem.request.estimate = BF_ESTIMATE_BAYES;
    if (problem.request.prior.kind != BF_PRIOR_FIXED) {
        problem.request.prior.kind = BF_PRIOR_SCALED;
    }
    return problem;
}

/* Sets the moments that scale the priors, from the sums of least squares at a constant. */
static void set_scale(search *s) {
    const bf_linear_job *job = s->job;
    const bf_likelihood *likelihood = &s->point.likelihood;
    bf_moments all = job->statistics->target;
    double rows = s->sums[BF_SUM_ROWS];
    double shift = *bf_gradient_in(s->sums) / rows;
    bf_moments own = {rows, *s->theta + shift,
                      fmax(0, -2 * s->sums[BF_SUM_VALUE] - rows * shift * shift)};
    own = bf_function_moments(likelihood, own, all.mean);
    own.count = all.count - job->earlier_function.count;
    own.squares *= own.count / rows;
    s->problem.statistics.target =
        bf_traits_of(likelihood).has_link ? bf_moments_merge(job->earlier_function, own) : all;
    s->problem.priors[0] =
        bf_noise_prior(bf_moments_scale(s->problem.statistics.target, false),
                       bf_traits_of(likelihood).is_discrete ? LEAST_NOISE_OF_COUNTS : LEAST_NOISE);
}

/* Starts from least squares on the values that the rows point to, and the sd that it leaves. */
static bf_status start(search *s, bf_sums_source source) {
    const bf_linear_memory *earlier = s->job->earlier;
    double *own = s->theta + terms_of(s);
    *s->theta = bf_traits_of(&s->point.likelihood).has_link ? 0 : s->job->statistics->target.mean;
    s->point.noise = NAN;
    BF_TRY(make_pass(s, source));
    set_scale(s);
    double rows = s->sums[BF_SUM_ROWS];
    double variance = pow(bf_moments_scale(s->problem.statistics.target, false), 2);
    for (size_t k = BF_SUM_VALUE; k < bf_linear_sum_count(s->problem.basis); k++) {
        s->sums[k] /= variance;
    }
    bf_linear_problem problem = with_safe_prior(s->problem);
    problem.is_learnt[0] = problem.is_learnt[1] = false;
    BF_TRY(find_step(s, &problem));
    double left = -2 * (s->step.value + s->step.slope - 0.5 * s->step.curvature) / rows;
    own[0] = earlier != NULL ? earlier->modes[0] : 0.5 * log(variance * fmin(1, fmax(1e-4, left)));
    own[1] = s->point.learns_degrees ? bf_degrees_coordinate(s->point.likelihood.degrees) : 0;
    move(s, 1);
    return BF_OK;
}

/* Returns the step's squared length over the rows' values of the function, and the term that has
 * the most of that. */
static double squares_at_rows(const search *s, size_t *largest) {
    bf_precise gram = bf_row_statistics_counted(s->job->statistics);
    const double *change = s->step.change;
    double squares = 0;
    double most = 0;
    for (size_t i = 0; i < terms_of(s); i++) {
        double own = change[i] * change[i] * bf_precise_get(gram, i, i).high;
        *largest = i > 0 && own > most ? i : *largest;
        most = i > 0 ? fmax(most, own) : 0;
        for (size_t j = 0; j < terms_of(s); j++) {
            squares += change[i] * change[j] * bf_precise_get(gram, i, j).high;
        }
    }
    *largest = most > 1e-6 * squares ? *largest : 0;
    return squares;
}

static bf_status check_for_runaway(const search *s) {
    const bf_likelihood *likelihood = &s->point.likelihood;
    bf_likelihood_traits traits = bf_traits_of(likelihood);
    size_t term = 0;
    /* A censored row's pull fades as the normal's tail does, so its steps are shorter. */
    double unit = traits.has_link ? 1 / likelihood->slope : 0.1 * s->point.noise;
    if (!(traits.is_discrete || traits.adds_normal_noise) || s->step.curvature > VANISHING_STEP ||
        !(squares_at_rows(s, &term) > RUNAWAY_SQUARES * unit * unit)) {
        return BF_OK;
    }
    return BF_FAIL(
        s->error, BF_ERROR_DATA,
        "perfect separation: '%.100s' %s, so its coefficient has no finite estimate; use "
        "--estimate bayes with a prior",
        s->problem.basis->terms[term].name,
        traits.adds_normal_noise ? "sets apart rows that are all censored"
                                 : "sets apart rows whose outcomes are all at one end");
}

static bool is_last_step(const search *s, const bf_linear_problem *problem) {
    double rows = problem->statistics.target.count;
    double settled =
        problem->request.estimate == BF_ESTIMATE_MLE
            ? SETTLED_PER_ROW * (rows + 1000)
            : fmax(SETTLED_AT_LEAST, SETTLED_PER_SQUARED_ROW * fmin(1e12, rows * rows));
    return s->step.curvature < settled;
}

/* Goes as much of the step as the likelihood bears out, and makes the pass there. Gives false if no
 * part of it does. */
static bf_status advance(search *s, bf_sums_source source, bool *has_moved) {
    const bf_linear_step *step = &s->step;
    double share = 1;
    move(s, share);
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        BF_TRY(make_pass(s, source));
        double value = s->sums[BF_SUM_VALUE] + bf_earlier_log_likelihood(&s->problem, s->theta);
        double expected = step->value + share * (step->slope - 0.5 * share * step->curvature);
        double gain = share * (1 - 0.5 * share) * step->curvature;
        *has_moved = expected - value <
                     MOST_SHORTFALL * gain + NEGLIGIBLE_SHORTFALL + 1e-12 * fabs(step->value);
        if (*has_moved) {
            return BF_OK;
        }
        share /= 2;
        move(s, -share);
    }
    return BF_OK;
}

/* Ends with a step that is not yet taken. */
static bf_status climb(search *s, const bf_linear_problem *problem, bf_sums_source source) {
    bool has_moved = true;
    BF_TRY(make_pass(s, source));
    if (!isfinite(s->sums[BF_SUM_VALUE])) {
        return BF_FAIL(s->error, BF_ERROR_NUMERIC,
                       "the likelihood overflows: check the prior and the offset against the scale "
                       "of the link");
    }
    for (int passes = 1; has_moved; passes++) {
        BF_TRY(find_step(s, problem));
        if (problem->request.prior.kind == BF_PRIOR_FLAT) {
            BF_TRY(check_for_runaway(s));
        }
        s->has_settled = is_last_step(s, problem);
        if (s->has_settled || passes == MOST_PASSES) {
            break;
        }
        BF_TRY(advance(s, source, &has_moved));
    }
    return BF_OK;
}

/* A learnt noise is uncertain. Rather than mix over it, the weights' sds and the noise are widened
 * until 95% intervals are those of the Student-t that such mixing gives. */
static double widening_of(const search *s) {
    double share = s->step.noise_share;
    if (!s->point.learns_noise || s->problem.request.estimate != BF_ESTIMATE_BAYES || share == 0) {
        return 1;
    }
    double degrees = fmax(BF_LEAST_DEGREES, s->step.memory.precisions[0] / (2 * share * share));
    return bf_student_half_width(0.95, fmin(degrees, 1e12)) / bf_student_half_width(0.95, INFINITY);
}

static bf_status copy_map(bf_matrix map, double widening, bf_arena *arena, bf_matrix *copy,
                          bf_error *error) {
    *copy = map;
    if (map.columns == 0) {
        return BF_OK;
    }
    BF_TRY(BF_COPY(arena, copy->data, map.data, map.stride * map.columns, error));
    for (size_t j = 0; j < map.columns; j++) {
        for (size_t i = 0; i + 1 < map.rows; i++) {
            *bf_at(*copy, i, j) *= widening;
        }
    }
    return BF_OK;
}

static bf_status copy_weights(bf_weights *weights, double widening, bf_arena *arena,
                              bf_error *error) {
    BF_TRY(copy_map(weights->centered, widening, arena, &weights->centered, error));
    return copy_map(weights->plain, widening, arena, &weights->plain, error);
}

static double log_occam_factor(const search *s) {
    double sum = 0;
    for (size_t k = 0; k < BF_FAMILY_COORDINATES; k++) {
        double own = bf_hyperprior_log_density(s->problem.priors[k], s->step.memory.modes[k]) +
                     0.5 * (BF_LOG_TWO_PI - log(s->step.memory.precisions[k]));
        sum += s->problem.is_learnt[k] ? fmin(0, own) : 0;
    }
    return sum;
}

/* The normal problem differs from the rows by a constant, which the likelihood at the mode gives.
 */
static bf_status publish(search *s, bf_arena *arena, bf_linear_fit *fit) {
    const bf_linear_step *step = &s->step;
    bf_posterior *posterior = &fit->posterior;
    double log_likelihood = step->value + step->slope - 0.5 * step->curvature;
    move(s, 1);
    *fit = (bf_linear_fit){step->posterior, step->memory, s->problem.statistics.target,
                           s->sums[BF_SUM_CENSORED]};
    posterior->log_evidence += log_likelihood - posterior->log_likelihood;
    posterior->log_likelihood = log_likelihood;
    posterior->log_occam_factor += log_occam_factor(s);
    posterior->noise_sd = s->point.noise;
    posterior->map_noise = widening_of(s);
    posterior->residual_sd = NAN;
    posterior->converged &= s->has_settled;
    if (!bf_traits_of(&s->point.likelihood).has_degrees) {
        posterior->r_squared = NAN;
    }
    BF_TRY(copy_weights(&posterior->weights, posterior->map_noise, arena, s->error));
    BF_TRY(copy_weights(&posterior->prior, 1, arena, s->error));
    return bf_precise_copy(step->memory.gram, arena, &fit->memory.gram, s->error);
}

static bf_status find_mode(search *s, bf_arena *scratch) {
    const bf_linear_job *job = s->job;
    bool has_sample = job->sample.add != NULL;
    if (job->request.prior.kind == BF_PRIOR_FLAT) {
        BF_TRY(bf_check_independent_terms(&job->request.prior, job->basis, job->statistics, scratch,
                                          s->error));
    }
    BF_TRY(BF_NEW(scratch, s->theta, bf_linear_coordinates(job->basis), s->error));
    BF_TRY(BF_NEW(scratch, s->sums, bf_linear_sum_count(job->basis), s->error));
    s->point.weights = s->theta;
    BF_TRY(start(s, has_sample ? job->sample : job->rows));
    if (has_sample) {
        bf_linear_problem problem = with_safe_prior(s->problem);
        BF_TRY(climb(s, &problem, job->sample));
        move(s, 1);
    } else if (s->sums[BF_SUM_CENSORED] == s->sums[BF_SUM_ROWS] && job->earlier == NULL) {
        return bf_fail_as_all_censored(s->error);
    }
    BF_TRY(climb(s, &s->problem, job->rows));
    bool has_exact_row = s->sums[BF_SUM_CENSORED] < s->sums[BF_SUM_ROWS] || job->earlier != NULL;
    return has_exact_row ? BF_OK : bf_fail_as_all_censored(s->error);
}

bf_status bf_fit_linear_mode(const bf_linear_job *job, bf_likelihood *likelihood, bf_arena *arena,
                             bf_linear_fit *fit, bf_error *error) {
    bool learns_noise = isnan(job->request.noise);
    search s = {.job = job,
                .problem = {.basis = job->basis,
                            .statistics = *job->statistics,
                            .request = job->request,
                            .is_learnt = {learns_noise, job->learns_degrees},
                            .priors = {[1] = BF_DEGREES_PRIOR},
                            .earlier = job->earlier},
                .point = {.basis = job->basis,
                          .centers = job->statistics->centers,
                          .likelihood = *likelihood,
                          .learns_noise = learns_noise,
                          .learns_degrees = job->learns_degrees},
                .error = error};
    bf_arena scratch = {0};
    bf_status status = find_mode(&s, &scratch);
    if (status == BF_OK) {
        status = publish(&s, arena, fit);
        likelihood->degrees = s.point.likelihood.degrees;
    }
    bf_arena_free(&s.step_arena);
    bf_arena_free(&scratch);
    return status;
}
