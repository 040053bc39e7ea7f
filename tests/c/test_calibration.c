/* Calibration by simulation: 95% intervals must cover 94 to 96% over 10,000 small problems. The
 * problems are drawn here, without the library's samplers. */
#include "tests/c/check.h"

#include <stdio.h>

enum {
    PROBLEMS = 10000,
    MOST_ROWS = 16
};

/* The last row is held out. */
typedef struct {
    size_t rows;
    double x[MOST_ROWS];
    double y[MOST_ROWS];
    double latent;
    double slope;
} problem;

typedef struct {
    double observation;
    double latent;
    double slope;
} coverage;

static void draw_inputs(bf_random *random, size_t least, problem *p) {
    p->rows = least + 1 + (size_t)((double)(MOST_ROWS - least - 1) * bf_random_uniform(random));
    bf_random_normals(random, p->rows, p->x);
}

/* A quadratic with N(0, 1.5^2) weights and a noise sd of 0.5. */
static void draw_polynomial(bf_random *random, size_t least, problem *p) {
    double w[3];
    draw_inputs(random, least, p);
    bf_random_normals(random, 3, w);
    p->slope = 1.5 * w[1];
    for (size_t i = 0; i < p->rows; i++) {
        p->latent = 1.5 * (w[0] + w[1] * p->x[i] + w[2] * p->x[i] * p->x[i]);
        p->y[i] = p->latent + 0.5 * bf_random_normal(random);
    }
}

/* The Ornstein-Uhlenbeck process is matern12, and can be drawn step by step. */
static void draw_process(bf_random *random, size_t least, problem *p) {
    draw_inputs(random, least, p);
    double intercept = 2 * bf_random_normal(random);
    double value = bf_random_normal(random);
    for (size_t i = 0; i < p->rows; i++) {
        double gap = fabs(p->x[i]);
        p->x[i] = (i > 0 ? p->x[i - 1] : 0) + gap;
        value = exp(-gap / 2) * value + sqrt(-expm1(-gap)) * bf_random_normal(random);
        p->latent = intercept + value;
        p->y[i] = p->latent + 0.5 * bf_random_normal(random);
    }
}

static void add_coverage(const problem *p, const bf_options *options, coverage *total) {
    static const char *const NAMES[] = {"lower", "upper", "latent_lower", "latent_upper"};
    size_t last = p->rows - 1;
    double ends[4];
    bf_model *model = NULL;
    bf_table *point = NULL;
    bf_summary *summary = NULL;
    OK(bf_fit_arrays(last, 1, p->x, 1, 1, p->y, options, &model, &last_error));
    OK(bf_table_new(1, &point, &last_error));
    OK(bf_table_add_numbers(point, "x1", &p->x[last], 1, &last_error));
    OK(bf_predict(model, point, NULL, 4, NAMES, (double *[]){ends, ends + 1, ends + 2, ends + 3},
                  &last_error));
    OK(bf_model_summary(model, NULL, &summary, &last_error));
    total->observation += (ends[0] <= p->y[last] && p->y[last] <= ends[1]) / (double)PROBLEMS;
    total->latent += (ends[2] <= p->latent && p->latent <= ends[3]) / (double)PROBLEMS;
    total->slope += (bf_summary_number(summary, "coefficients.1.lower") <= p->slope &&
                     p->slope <= bf_summary_number(summary, "coefficients.1.upper")) /
                    (double)PROBLEMS;
    bf_summary_free(summary);
    bf_table_free(point);
    bf_model_free(model);
}

static void check_coverage(void (*draw)(bf_random *, size_t, problem *), size_t least_rows,
                           bf_options *options) {
    coverage total = {0};
    for (uint64_t seed = 0; seed < PROBLEMS; seed++) {
        problem p = {0};
        bf_random random = {bf_mix_bits(seed)};
        draw(&random, least_rows, &p);
        add_coverage(&p, options, &total);
    }
    bf_options_free(options);
    printf("covered: observations %.4f, function %.4f, slope %.4f\n", total.observation,
           total.latent, total.slope);
    NEAR(total.observation, 0.95, 0.01);
    NEAR(total.latent, 0.95, 0.01);
    if (draw == draw_polynomial) {
        NEAR(total.slope, 0.95, 0.01);
    }
}

#define QUADRATIC "model", "linear", "basis", "poly(x1, degree=2)"

TEST(linear_model_with_its_own_prior) {
    check_coverage(draw_polynomial, 1, OPTIONS(QUADRATIC, "prior_sd", "1.5", "noise", "0.5"));
}

TEST(gp_with_its_own_prior) {
    check_coverage(
        draw_process, 1,
        OPTIONS("kernel", "matern12(sd=1, length=2)", "intercept_sd", "2", "noise", "0.5"));
}

TEST(flat_prior_with_unknown_noise) {
    check_coverage(draw_polynomial, 4, OPTIONS(QUADRATIC, "prior", "flat"));
}

TEST(default_prior_with_unknown_noise) {
    check_coverage(draw_polynomial, 5, OPTIONS(QUADRATIC));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_model_with_its_own_prior),
        cmocka_unit_test(gp_with_its_own_prior),
        cmocka_unit_test(flat_prior_with_unknown_noise),
        cmocka_unit_test(default_prior_with_unknown_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
