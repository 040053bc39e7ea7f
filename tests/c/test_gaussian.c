/* The public multivariate Gaussian, against values worked out by hand. */
#include "tests/c/check.h"

static const double MEAN[] = {1, 2, 3};
static const double COVARIANCE[] = {4, 2, 1, 2, 3, -1, 1, -1, 2};

/* The third variable is the sum of the first two, which are independent. */
static const double SINGULAR[] = {1, 0, 1, 0, 4, 4, 1, 4, 5};

static bf_gaussian *make(const double *covariance) {
    bf_gaussian *gaussian = NULL;
    OK(bf_gaussian_new(3, MEAN, covariance, &gaussian, &last_error));
    return gaussian;
}

/* Frees the Gaussian. */
static void expect(bf_gaussian *gaussian, size_t dimension, const double *mean,
                   const double *covariance) {
    assert_int_equal(bf_gaussian_dimension(gaussian), dimension);
    for (size_t i = 0; i < dimension * dimension; i++) {
        NEAR(bf_gaussian_mean(gaussian)[i % dimension], mean[i % dimension], 1e-14);
        NEAR(bf_gaussian_covariance(gaussian)[i], covariance[i], 1e-14);
    }
    bf_gaussian_free(gaussian);
}

static double log_density(const bf_gaussian *gaussian, const double *x) {
    double value = 0;
    OK(bf_gaussian_log_density(gaussian, x, &value, &last_error));
    return value;
}

TEST(marginal_and_conditional_either_way_round) {
    bf_gaussian *joint = make(COVARIANCE);
    bf_gaussian *part = NULL;
    OK(bf_gaussian_marginal(joint, 2, (size_t[]){2, 0}, &part, &last_error));
    expect(part, 2, (double[]){3, 1}, (double[]){2, 1, 1, 4});
    OK(bf_gaussian_conditional(joint, 1, (size_t[]){0}, (double[]){3}, &part, &last_error));
    expect(part, 2, (double[]){3, 3.5}, (double[]){2, -1.5, -1.5, 1.75});
    OK(bf_gaussian_conditional(joint, 2, (size_t[]){2, 1}, (double[]){4, 4}, &part, &last_error));
    expect(part, 1, (double[]){4}, (double[]){1});
    bf_gaussian_free(joint);
}

TEST(density_is_marginal_times_conditional) {
    const double x[] = {0.3, 2.5, 1.9};
    bf_gaussian *joint = make(COVARIANCE);
    bf_gaussian *marginal = NULL;
    bf_gaussian *conditional = NULL;
    NEAR(log_density(joint, MEAN), -0.5 * (3 * log(2 * M_PI) + log(5)), 1e-14);
    OK(bf_gaussian_marginal(joint, 1, (size_t[]){0}, &marginal, &last_error));
    OK(bf_gaussian_conditional(joint, 1, (size_t[]){0}, x, &conditional, &last_error));
    NEAR(log_density(marginal, x), -0.5 * (log(8 * M_PI) + 0.49 / 4), 1e-14);
    NEAR(log_density(joint, x), log_density(marginal, x) + log_density(conditional, x + 1), 1e-13);
    bf_gaussian_free(joint);
    bf_gaussian_free(marginal);
    bf_gaussian_free(conditional);
}

TEST(singular_covariance) {
    bf_gaussian *joint = make(SINGULAR);
    bf_gaussian *part = NULL;
    /* The product of the eigenvalues that are not 0 is 12. */
    NEAR(log_density(joint, (double[]){2, 4, 6}), -0.5 * (2 * log(2 * M_PI) + log(12) + 2), 1e-13);
    assert_true(log_density(joint, (double[]){2, 4, 7}) == -INFINITY);
    OK(bf_gaussian_conditional(joint, 1, (size_t[]){2}, (double[]){8}, &part, &last_error));
    expect(part, 2, (double[]){2, 6}, (double[]){0.8, -0.8, -0.8, 0.8});
    OK(bf_gaussian_conditional(joint, 2, (size_t[]){0, 2}, (double[]){2, 9}, &part, &last_error));
    double draws[2];
    OK(bf_gaussian_sample(part, 1, 2, draws, &last_error));
    assert_true(draws[0] == draws[1]);
    expect(part, 1, (double[]){7}, (double[]){0});
    bf_gaussian_free(joint);

    joint = make((double[]){1, 1, 0.5, 1, 1, 0.5, 0.5, 0.5, 1}); /* the first two are twins */
    OK(bf_gaussian_conditional(joint, 2, (size_t[]){0, 1}, (double[]){3, 4}, &part, &last_error));
    expect(part, 1, (double[]){4}, (double[]){0.75});
    FAILS(bf_gaussian_conditional(joint, 2, (size_t[]){0, 1}, (double[]){3, 5}, &part, &last_error),
          BF_ERROR_DATA, "impossible");
    bf_gaussian_free(joint);
}

TEST(draws_have_the_moments_and_repeat_by_seed) {
    enum {
        DRAWS = 40000
    };
    static double values[3][DRAWS];
    double first[3];
    bf_gaussian *joint = make(SINGULAR);
    OK(bf_gaussian_sample(joint, 7, DRAWS, values[0], &last_error));
    for (size_t at = 0; at < 9; at++) {
        double sum = 0;
        for (size_t k = 0; k < DRAWS; k++) {
            sum += (values[at / 3][k] - MEAN[at / 3]) * (values[at % 3][k] - MEAN[at % 3]);
            NEAR(values[2][k], values[0][k] + values[1][k], 1e-13);
        }
        NEAR(sum / DRAWS, SINGULAR[at], 4 * 5 * sqrt(2.0 / DRAWS));
    }
    OK(bf_gaussian_sample(joint, 7, 1, first, &last_error));
    assert_true(first[0] == values[0][0] && first[1] == values[1][0]);
    OK(bf_gaussian_sample(joint, 8, 1, first, &last_error));
    assert_true(first[0] != values[0][0]);
    bf_gaussian_free(joint);
}

TEST(a_nearly_singular_conditional_is_a_covariance) {
    enum {
        SIZE = 60
    };
    static double covariance[SIZE][SIZE];
    static double zeros[SIZE];
    size_t every_other[SIZE / 2];
    for (size_t i = 0; i < SIZE; i++) {
        every_other[i / 2] = i;
        for (size_t j = 0; j < SIZE; j++) {
            covariance[i][j] = exp(-pow(((double)i - (double)j) / 8, 2));
        }
    }
    bf_gaussian *made[3] = {0};
    OK(bf_gaussian_new(SIZE, zeros, covariance[0], &made[0], &last_error));
    OK(bf_gaussian_conditional(made[0], SIZE / 2, every_other, zeros, &made[1], &last_error));
    OK(bf_gaussian_new(SIZE / 2, zeros, bf_gaussian_covariance(made[1]), &made[2], &last_error));
    NEAR(bf_gaussian_covariance(made[2])[0], 0, 1e-5);
    for (size_t k = 0; k < BF_LENGTH(made); k++) {
        bf_gaussian_free(made[k]);
    }
}

TEST(bad_input) {
    bf_gaussian *g = NULL;
    FAILS(bf_gaussian_new(2, MEAN, (double[]){1, 0.5, 0.4, 1}, &g, &last_error), BF_ERROR_DATA,
          "not symmetric");
    FAILS(bf_gaussian_new(2, MEAN, (double[]){1, 0, 0, -1}, &g, &last_error), BF_ERROR_DATA,
          "negative variance");
    FAILS(bf_gaussian_new(3, MEAN, (double[]){1, 0.9, 0.9, 0.9, 1, -0.9, 0.9, -0.9, 1}, &g,
                          &last_error),
          BF_ERROR_DATA, "negative eigenvalue");
    FAILS(bf_gaussian_new(1, (double[]){NAN}, COVARIANCE, &g, &last_error), BF_ERROR_DATA,
          "not finite");
    bf_gaussian *joint = make(COVARIANCE);
    FAILS(bf_gaussian_marginal(joint, 1, (size_t[]){3}, &g, &last_error), BF_ERROR_USAGE, "beyond");
    FAILS(bf_gaussian_marginal(joint, 2, (size_t[]){1, 1}, &g, &last_error), BF_ERROR_USAGE,
          "twice");
    assert_null(g);
    bf_gaussian_free(joint);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marginal_and_conditional_either_way_round),
        cmocka_unit_test(density_is_marginal_times_conditional),
        cmocka_unit_test(singular_covariance),
        cmocka_unit_test(draws_have_the_moments_and_repeat_by_seed),
        cmocka_unit_test(a_nearly_singular_conditional_is_a_covariance),
        cmocka_unit_test(bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
