/* Factorisations, optimisers and distributions. */
#include "base/student.h"
#include "linalg/cholesky.h"
#include "linalg/runtime.h"
#include "optimize/krylov.h"
#include "optimize/newton.h"
#include "optimize/scalar.h"
#include "simd/simd.h"
#include "tests/c/check.h"

/* The covariance rho^|i - j| has a tridiagonal inverse and a known determinant. */
static bf_matrix invert_autoregression(size_t size, const char *threads, bf_arena *arena) {
    const double rho = 0.6;
    bf_matrix matrix;
    OK(bf_matrix_new(size, size, arena, &matrix, &last_error));
    for (size_t j = 0; j < size; j++) {
        for (size_t i = j; i < size; i++) {
            *bf_at(matrix, i, j) = pow(rho, (double)(i - j));
        }
    }
    bf_options *options = OPTIONS("threads", threads);
    bf_runtime before = bf_runtime_enter(options);
    assert_true(bf_cholesky(matrix));
    NEAR(bf_cholesky_log_determinant(matrix), (double)(size - 1) * log(1 - rho * rho), 1e-10);
    bf_cholesky_invert(matrix);
    bf_runtime_leave(before);
    bf_options_free(options);
    for (size_t j = 0; j < size; j++) {
        double diagonal = 1 + rho * rho * ((j > 0) + (j + 1 < size) - 1);
        for (size_t i = j; i < size; i++) {
            double beside = i == j + 1 ? -rho : 0;
            NEAR(*bf_at(matrix, i, j), (i == j ? diagonal : beside) / (1 - rho * rho), 1e-13);
        }
    }
    return matrix;
}

TEST(inverse_is_right_and_independent_of_threads) {
    static const size_t SIZES[] = {1, 2, 47, 48, 49, 145, 433};
    for (size_t k = 0; k < BF_LENGTH(SIZES); k++) {
        bf_arena arena = {0};
        bf_matrix serial = invert_autoregression(SIZES[k], "1", &arena);
        bf_matrix parallel = invert_autoregression(SIZES[k], "3", &arena);
        assert_memory_equal(serial.data, parallel.data, SIZES[k] * serial.stride * sizeof(double));
        bf_arena_free(&arena);
    }
}

TEST(cholesky_refuses_what_is_not_positive_definite) {
    assert_false(bf_cholesky(bf_matrix_of((double[]){1, 2, 2, 1}, 2, 2)));
    assert_false(bf_cholesky(bf_matrix_of((double[]){1, NAN, NAN, 1}, 2, 2)));
}

/* Closed forms for 1, 2 and infinite degrees, and otherwise the usual printed table. */
TEST(student_quantiles) {
    NEAR_RELATIVE(bf_student_half_width(0.95, 1), tan(M_PI * 0.475), 1e-13);
    NEAR_RELATIVE(bf_student_half_width(0.999, 2), 0.999 * sqrt(2 / (1 - 0.999 * 0.999)), 1e-12);
    NEAR_RELATIVE(bf_student_half_width(erf(M_SQRT1_2), INFINITY), 1, 1e-14);
    NEAR(bf_student_half_width(0.95, 5), 2.571, 5e-4);
    NEAR(bf_student_half_width(0.99, 30), 2.750, 5e-4);
    NEAR(bf_student_half_width(0.95, 5000), bf_student_half_width(0.95, 5000.000001), 1e-11);
    NEAR(bf_student_half_width(0.95, 1e12), 1.959963984540054, 1e-11);
    assert_true(isnan(bf_student_half_width(0.95, 0)) && isnan(bf_student_sd(2)));
}

TEST(crps_is_its_defining_integral) {
    static const double DEGREES[] = {2.5, 7, 300, INFINITY};
    const double outcome = 0.8;
    const double step = 0.002;
    for (size_t k = 0; k < BF_LENGTH(DEGREES); k++) {
        double integral = 0;
        for (int i = 0; i < 50000; i++) {
            double offset = (i + 0.5) * step;
            integral += step * (pow(bf_student_tail(outcome + offset, DEGREES[k]), 2) +
                                pow(bf_student_tail(offset - outcome, DEGREES[k]), 2));
        }
        NEAR(bf_student_crps(outcome, DEGREES[k]), integral, 1e-6);
    }
}

/* Minus Rosenbrock's valley, with its Gauss-Newton matrix. */
static bf_status valley(void *context, const double *theta, double *value, bf_error *error) {
    (void)error;
    memcpy(context, theta, 2 * sizeof(double));
    *value = -50 * pow(theta[1] - theta[0] * theta[0], 2) - 0.5 * pow(1 - theta[0], 2);
    return BF_OK;
}

static bf_status valley_slope(void *context, double *gradient, bf_matrix information,
                              bf_error *error) {
    (void)error;
    const double *at = context;
    double height = at[1] - at[0] * at[0];
    gradient[0] = 200 * height * at[0] + 1 - at[0];
    gradient[1] = -100 * height;
    double matrix[] = {400 * at[0] * at[0] + 1, -200 * at[0], -200 * at[0], 100};
    bf_matrix_copy(bf_matrix_of(matrix, 2, 2), information);
    return BF_OK;
}

TEST(newton_follows_a_valley_and_respects_bounds) {
    bf_hyperprior priors[] = {{0, 1, -5, 5}, {0, 1, -5, 5}};
    bf_objective objective = {.count = 2,
                              .priors = priors,
                              .ignores_priors = true,
                              .tolerance = 1e-14,
                              .value = valley,
                              .derivatives = valley_slope,
                              .context = (double[2]){0}};
    bf_optimum optimum = {.theta = (double[]){-1.2, 1}};
    OK(bf_maximise(&objective, &optimum, &last_error));
    assert_true(optimum.converged);
    NEAR(optimum.theta[0], 1, 1e-6);
    NEAR(optimum.theta[1], 1, 1e-6);

    priors[0].high = 0.5;
    optimum.theta = (double[]){-1.2, 1};
    OK(bf_maximise(&objective, &optimum, &last_error));
    assert_true(optimum.converged);
    NEAR(optimum.theta[0], 0.5, 0);
    NEAR(optimum.theta[1], 0.25, 1e-6);
}

static bf_status two_humps(void *context, double x, double *value, bf_error *error) {
    (void)context;
    (void)error;
    *value = exp(-pow(x + 4, 2)) + 2 * exp(-pow(x - 3.3, 2));
    return BF_OK;
}

TEST(scalar_search_finds_the_higher_hump_or_the_edge) {
    double x = 0;
    double value = 0;
    OK(bf_maximise_scalar(&(bf_scalar_problem){two_humps, NULL, -6, 6, 13, 1e-6}, &x, &value,
                          &last_error));
    NEAR(x, 3.3, 3e-6);
    OK(bf_maximise_scalar(&(bf_scalar_problem){two_humps, NULL, 0, 2, 5, 1e-6}, &x, &value,
                          &last_error));
    NEAR(x, 2, 0);
}

/* I + 50 u u^T has two eigenvalues, so two directions solve it at every damping. */
TEST(krylov_steps_solve_the_damped_system_but_for_what_is_held) {
    enum {
        SIZE = 200,
        HELD = 7
    };
    bf_arena arena = {0};
    bf_matrix matrix;
    bf_krylov space;
    double g[SIZE];
    double x[SIZE];
    bool is_held[SIZE] = {[HELD] = true};
    OK(bf_matrix_new(SIZE, SIZE, &arena, &matrix, &last_error));
    OK(bf_krylov_new(SIZE, &arena, &space, &last_error));
    for (size_t j = 0; j < SIZE; j++) {
        g[j] = cos((double)(j * j));
        for (size_t i = 0; i < SIZE; i++) {
            *bf_at(matrix, i, j) = (i == j) + 50 * sin((double)i) * sin((double)j);
        }
    }
    bf_krylov_span(&space, matrix, g, is_held);
    assert_true(space.count <= 3);
    for (int k = 0; k < 3; k++) {
        double damping = 10.0 * k;
        assert_true(bf_krylov_solve(&space, damping, x));
        for (size_t i = 0; i < SIZE; i++) {
            double product = bf_simd()->dot(SIZE, bf_at(matrix, 0, i), x) + damping * x[i];
            NEAR(i == HELD ? x[i] : product - g[i], 0, 1e-9);
        }
    }
    assert_false(bf_krylov_solve(&space, -2, x));
    bf_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inverse_is_right_and_independent_of_threads),
        cmocka_unit_test(cholesky_refuses_what_is_not_positive_definite),
        cmocka_unit_test(student_quantiles),
        cmocka_unit_test(crps_is_its_defining_integral),
        cmocka_unit_test(newton_follows_a_valley_and_respects_bounds),
        cmocka_unit_test(krylov_steps_solve_the_damped_system_but_for_what_is_held),
        cmocka_unit_test(scalar_search_finds_the_higher_hump_or_the_edge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
