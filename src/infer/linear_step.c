#include "infer/linear_step.h"

#include "linalg/cholesky.h"

#include <float.h>

/* The family's parameters move with the weights only if the joint curvature stays positive when
 * theirs is cut to this share. Far from the mode it does not, and each then takes its own step. */
static const double SAFE_SHARE = 0.9;

/* The longest step of such a parameter, which is a log. */
static const double LONGEST_STEP = 1;

/* Raises a diagonal so that dependent terms leave it factorable. */
static const double JITTER = 1e-10;

/* A step in the making. `gradient` and `curvature` are those of the sums. */
typedef struct {
    const bf_linear_problem *problem;
    const double *theta;
    size_t terms;
    double *gradient;
    bf_matrix curvature;
    double forces[BF_FAMILY_COORDINATES]; /* on the family's coordinates, with their priors' */
    bf_matrix coupling; /* how those follow the weights, and in the last column their own step */
    bf_matrix work;
    bf_arena *arena;
    bf_error *error;
} stepping;

/* A term's weight in the residual of row statistics, with the target as the last term. */
static bf_dd residual_weight(const bf_linear_problem *problem, const double *theta, size_t term) {
    double center = problem->statistics.centers[problem->basis->factor_count];
    return term == problem->basis->term_count ? bf_dd_of(-1)
                                              : bf_dd_sum(theta[term], term == 0 ? -center : 0);
}

/* Returns a row of a Gram matrix times the residual's first `count` weights. */
static bf_dd row_times_weights(const bf_linear_problem *problem, bf_precise gram, size_t row,
                               size_t count, const double *theta) {
    bf_dd sum = {0};
    for (size_t j = 0; j < count; j++) {
        sum = bf_dd_add(
            sum, bf_dd_multiply(bf_precise_get(gram, row, j), residual_weight(problem, theta, j)));
    }
    return sum;
}

static double squares_at(const bf_linear_problem *problem, bf_precise gram, const double *theta) {
    bf_dd sum = {0};
    for (size_t i = 0; i < gram.rows; i++) {
        sum = bf_dd_add(sum, bf_dd_multiply(row_times_weights(problem, gram, i, gram.rows, theta),
                                            residual_weight(problem, theta, i)));
    }
    return sum.high;
}

double bf_earlier_log_likelihood(const bf_linear_problem *problem, const double *theta) {
    const bf_linear_memory *earlier = problem->earlier;
    return earlier != NULL ? earlier->constant - 0.5 * squares_at(problem, earlier->gram, theta)
                           : 0;
}

static void add_earlier_rows(const stepping *s) {
    bf_precise gram = s->problem->earlier->gram;
    for (size_t j = 0; j < s->terms; j++) {
        s->gradient[j] -= row_times_weights(s->problem, gram, j, gram.rows, s->theta).high;
        for (size_t i = j; i < s->terms; i++) {
            *bf_at(s->curvature, i, j) += bf_precise_get(gram, i, j).high;
        }
    }
}

/* Adds the prior of one of the family's coordinates, or what earlier rows made of that. The
 * weights' uncertainty pushes the noise up, as dividing by N - P does in least squares. */
static void add_prior(stepping *s, size_t k, double push) {
    const bf_linear_problem *problem = s->problem;
    bf_hyperprior prior = problem->priors[k];
    double *own = bf_at(s->curvature, s->terms + k, s->terms + k);
    double theta = s->theta[s->terms + k];
    s->forces[k] = s->gradient[s->terms + k];
    if (problem->earlier != NULL) {
        s->forces[k] += problem->earlier->precisions[k] * (problem->earlier->modes[k] - theta);
        *own += problem->earlier->precisions[k];
    } else if (problem->request.estimate != BF_ESTIMATE_MLE) {
        s->forces[k] += push + (prior.mean - theta) / (prior.sd * prior.sd);
        *own += 1 / (prior.sd * prior.sd);
    }
    *own = fmax(fmax(*own, fabs(s->forces[k]) / LONGEST_STEP), DBL_EPSILON);
}

static void uncouple(const stepping *s, size_t k) {
    size_t own = s->terms + k;
    for (size_t j = 0; j < s->curvature.rows; j++) {
        if (j != own) {
            *bf_at(s->curvature, bf_max(own, j), bf_min(own, j)) = 0;
        }
    }
}

static bool is_held(const stepping *s, size_t k) {
    bf_hyperprior prior = s->problem->priors[k];
    double theta = s->theta[s->terms + k];
    return !s->problem->is_learnt[k] ||
           (s->forces[k] < 0 ? theta <= prior.low : theta >= prior.high);
}

/* Factors the first coordinates' curvature into the work. */
static bool factor(stepping *s, size_t size) {
    s->work.rows = s->work.columns = size;
    bf_matrix_copy(bf_part(s->curvature, 0, 0, size, size), s->work);
    for (size_t j = 0; j < size; j++) {
        double *diagonal = bf_at(s->work, j, j);
        *diagonal = *diagonal > 0 ? *diagonal * (j < s->terms ? 1 + JITTER : SAFE_SHARE) : 1;
    }
    return bf_cholesky(s->work);
}

static void subtract_excess(const stepping *s, bf_matrix excess, double share) {
    for (size_t j = 0; j < s->terms; j++) {
        for (size_t i = j; i < s->terms; i++) {
            *bf_at(s->curvature, i, j) -= share * *bf_at(excess, j, i);
        }
    }
}

/* Near a mode the rows' own curvature is safely positive, and then replaces the raised one. */
static void prefer_own_curvature(stepping *s, bf_matrix excess) {
    subtract_excess(s, excess, 1 / SAFE_SHARE);
    bool is_safe = true;
    for (size_t j = 0; j < s->terms; j++) {
        is_safe &= *bf_at(s->curvature, j, j) >= 0;
    }
    is_safe = is_safe && factor(s, s->terms);
    subtract_excess(s, excess, (is_safe ? 1 : 0) - 1 / SAFE_SHARE);
}

static void prepare_parameters(stepping *s, double push) {
    for (size_t k = 0; k < BF_FAMILY_COORDINATES; k++) {
        add_prior(s, k, k == 0 ? push : 0);
        if (is_held(s, k)) {
            s->forces[k] = 0;
            uncouple(s, k);
        }
    }
    if (!factor(s, s->curvature.rows)) {
        for (size_t k = 0; k < BF_FAMILY_COORDINATES; k++) {
            uncouple(s, k);
        }
    }
}

/* Takes the family's coordinates out of the weights' gradient and curvature, as if each always took
 * its best value. So the weights' posterior includes their uncertainty. */
static void eliminate_parameters(stepping *s) {
    size_t count = BF_FAMILY_COORDINATES;
    double corner[BF_FAMILY_COORDINATES * BF_FAMILY_COORDINATES];
    bf_matrix root = bf_matrix_of(corner, count, count);
    bf_matrix cross = bf_part(s->curvature, s->terms, 0, count, s->terms);
    bf_matrix followers = bf_columns(s->coupling, 0, s->terms);
    bf_matrix_copy(bf_part(s->curvature, s->terms, s->terms, count, count), root);
    bf_matrix_copy(cross, followers);
    bf_matrix_copy(bf_matrix_of(s->forces, count, 1), bf_columns(s->coupling, s->terms, 1));
    bf_cholesky(root);
    bf_cholesky_solve(root, s->coupling);
    bf_multiply(-1, cross, BF_TRANSPOSED, followers, BF_PLAIN, 1,
                bf_part(s->curvature, 0, 0, s->terms, s->terms));
    bf_multiply(-1, cross, BF_TRANSPOSED, bf_columns(s->coupling, s->terms, 1), BF_PLAIN, 1,
                bf_matrix_of(s->gradient, s->terms, 1));
}

/* The normal problem's squares at theta. Any value above what the step gains would do. */
static bf_status ample_squares(stepping *s, double *squares) {
    double *solved = NULL;
    BF_TRY(BF_COPY(s->arena, solved, s->gradient, s->terms, s->error));
    if (!factor(s, s->terms)) {
        return BF_FAIL(s->error, BF_ERROR_NUMERIC, "the likelihood's curvature overflows");
    }
    bf_solve_lower(s->work, BF_PLAIN, bf_matrix_of(solved, s->terms, 1));
    *squares = s->problem->statistics.target.count + 2 * bf_simd()->dot(s->terms, solved, solved);
    return BF_OK;
}

/* Makes the Gram matrix whose squares have that gradient and curvature at theta. Its diagonal is
 * raised by its rounding error, which only damps the step. */
static bf_status make_gram(stepping *s, bf_precise *gram) {
    size_t terms = s->terms;
    bf_dd corner = {0};
    BF_TRY(ample_squares(s, &corner.high));
    BF_TRY(bf_precise_new(terms + 1, terms + 1, s->arena, gram, s->error));
    for (size_t j = 0; j < terms; j++) {
        for (size_t i = j; i < terms; i++) {
            double raise = i == j ? 1 + 4 * (double)terms * DBL_EPSILON : 1;
            bf_precise_set(*gram, i, j, bf_dd_of(raise * *bf_at(s->curvature, i, j)));
            bf_precise_set(*gram, j, i, bf_precise_get(*gram, i, j));
        }
    }
    for (size_t j = 0; j < terms; j++) {
        bf_dd slope = bf_dd_of(s->gradient[j]);
        bf_dd product = bf_dd_add(row_times_weights(s->problem, *gram, j, terms, s->theta), slope);
        bf_precise_set(*gram, j, terms, product);
        bf_precise_set(*gram, terms, j, product);
        corner = bf_dd_add(corner, bf_dd_multiply(residual_weight(s->problem, s->theta, j),
                                                  bf_dd_add(product, slope)));
    }
    bf_precise_set(*gram, terms, terms, corner);
    return BF_OK;
}

static void find_change(const stepping *s, bf_linear_step *step) {
    bf_matrix map = step->posterior.weights.centered;
    for (size_t t = 0; t < s->terms; t++) {
        step->change[t] = *bf_at(map, map.rows - 1, t) - s->theta[t];
    }
    for (size_t k = 0; k < BF_FAMILY_COORDINATES; k++) {
        bf_hyperprior prior = s->problem->priors[k];
        double theta = s->theta[s->terms + k];
        double change = *bf_at(s->coupling, k, s->terms);
        for (size_t t = 0; t < s->terms; t++) {
            change -= *bf_at(s->coupling, k, t) * step->change[t];
        }
        change = fmax(-2 * LONGEST_STEP, fmin(2 * LONGEST_STEP, change));
        step->memory.modes[k] =
            s->problem->is_learnt[k] ? fmax(prior.low, fmin(prior.high, theta + change)) : theta;
        step->memory.precisions[k] = *bf_at(s->curvature, s->terms + k, s->terms + k);
        step->change[s->terms + k] = step->memory.modes[k] - theta;
    }
}

/* Returns x^T A x for the lower triangle of A. */
static double quadratic_form(bf_matrix lower, const double *x) {
    double sum = 0;
    for (size_t j = 0; j < lower.rows; j++) {
        const double *column = bf_at(lower, j, j);
        sum += x[j] * (2 * bf_simd()->dot(lower.rows - j, column, x + j) - *column * x[j]);
    }
    return sum;
}

/* Counts the terms that the rows determine: the trace of the curvature times the covariance. */
static bf_status count_effective_terms(const stepping *s, bf_linear_step *step) {
    bf_matrix map = step->posterior.weights.centered;
    bf_matrix covariance;
    BF_TRY(bf_matrix_new(s->terms, s->terms, s->arena, &covariance, s->error));
    bf_add_square(1, bf_rows_of(map, 0, map.rows - 1), BF_TRANSPOSED, covariance);
    for (size_t j = 0; j < s->terms; j++) {
        const double *own = bf_at(covariance, j, j);
        const double *curvature = bf_at(s->curvature, j, j);
        step->effective_terms +=
            2 * bf_simd()->dot(s->terms - j, own, curvature) - *own * *curvature;
    }
    return BF_OK;
}

static bf_status solve(stepping *s, bf_linear_step *step) {
    const bf_linear_problem *problem = s->problem;
    bf_linear_request request = problem->request;
    request.is_weighted = true;
    request.noise = 1;
    BF_TRY(make_gram(s, &step->memory.gram));
    bf_row_statistics working = bf_working_statistics(&problem->statistics, step->memory.gram);
    BF_TRY(bf_linear_posterior(&request, problem->basis, &working, s->arena, &step->posterior,
                               s->error));
    find_change(s, step);
    return count_effective_terms(s, step);
}

bf_status bf_take_linear_step(const bf_linear_problem *problem, const double *theta, double *sums,
                              double effective_terms, bf_arena *arena, bf_linear_step *step,
                              bf_error *error) {
    size_t size = bf_linear_coordinates(problem->basis);
    stepping s = {.problem = problem,
                  .theta = theta,
                  .terms = problem->basis->term_count,
                  .gradient = bf_gradient_in(sums),
                  .curvature = bf_curvature_in(problem->basis, sums),
                  .arena = arena,
                  .error = error};
    double share = -0.5 * sums[BF_SUM_PRECISION_SLOPE] / sums[BF_SUM_PRECISION];
    *step =
        (bf_linear_step){.value = sums[BF_SUM_VALUE] + bf_earlier_log_likelihood(problem, theta),
                         .noise_share = share > 0 ? fmin(share, 1) : 0};
    double *gradient = NULL;
    bf_matrix curvature;
    BF_TRY(BF_NEW(arena, step->change, size, error));
    BF_TRY(bf_matrix_new(size, size, arena, &s.work, error));
    BF_TRY(bf_matrix_new(size, size, arena, &curvature, error));
    BF_TRY(bf_matrix_new(BF_FAMILY_COORDINATES, s.terms + 1, arena, &s.coupling, error));
    if (problem->earlier != NULL) {
        add_earlier_rows(&s);
    }
    if (*bf_excess_curvature_in(problem->basis, sums).data > 0) {
        prefer_own_curvature(&s, bf_excess_curvature_in(problem->basis, sums));
    }
    prepare_parameters(&s, step->noise_share * effective_terms);
    BF_TRY(BF_COPY(arena, gradient, s.gradient, size, error));
    bf_matrix_copy(s.curvature, curvature);
    eliminate_parameters(&s);
    BF_TRY(solve(&s, step));
    step->slope = bf_simd()->dot(size, gradient, step->change);
    step->curvature = quadratic_form(curvature, step->change);
    step->memory.constant = step->value + 0.5 * squares_at(problem, step->memory.gram, theta);
    return BF_OK;
}
