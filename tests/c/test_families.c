/* The families' special functions and derivatives, and the calibration of their intervals. Problems
 * are drawn from the prior, without the library's own samplers for these families. */
#include "tests/c/check.h"

#include "likelihood/family.h"

#include <stdio.h>

/* ---- Special functions, against mpmath at 60 digits ---- */

TEST(gamma_function) {
    /* a, the peak, digamma and trigamma */
    static const double CASES[][4] = {
        {1e-06, -13.81552479625999, -1000000.57721402, 1000000000001.645},
        {0.5, -1.418938533204673, -1.963510026021424, 4.934802200544679},
        {3, -0.3973103145556162, 0.9227843350984671, 0.3949340668482265},
        {9.9, 0.2189141914715091, 2.241180316606382, 0.1062830416287406},
        {16, 0.4621481719956083, 2.74101332832746, 0.06449378340323936},
        {250, 1.841458592570894, 5.519459584531046, 0.004008010666632534},
        {1000000000000, 12.89657202475952, 27.63102111592805, 1.0000000000005e-12},
    };
    for (size_t k = 0; k < BF_LENGTH(CASES); k++) {
        NEAR_RELATIVE(bf_log_gamma_peak(CASES[k][0]), CASES[k][1], 1e-11);
        NEAR_RELATIVE(bf_digamma(CASES[k][0]), CASES[k][2], 1e-11);
        NEAR_RELATIVE(bf_trigamma(CASES[k][0]), CASES[k][3], 1e-11);
    }
}

TEST(gamma_tails) {
    /* a, x, and the probabilities below and above */
    static const double CASES[][4] = {
        {0.01, 1e-08, 0.8365102546852333, 0.1634897453147666},
        {0.01, 3, 0.9998670286434298, 0.0001329713565701555},
        {1, 60, 1, 8.75651076269652e-27},
        {4, 3.5, 0.463367332099215, 0.536632667900785},
        {30, 2, 5.855318609378577e-25, 1},
        {900, 1000, 0.9993774022157249, 0.0006225977842750473},
        {20000, 19800, 0.07830049501217735, 0.9216995049878226},
        {1000000, 1003000, 0.9986382593537824, 0.001361740646217592},
        {100000000, 99990000, 0.1586552535281438, 0.8413447464718562},
    };
    for (size_t k = 0; k < BF_LENGTH(CASES); k++) {
        const double *c = CASES[k];
        bool is_approximate = c[0] > 1e4; /* where 1e-6 in probability is promised */
        NEAR(bf_gamma_tail(c[0], c[1], -1), c[2], is_approximate ? 1e-6 : 1e-10 * c[2]);
        NEAR(bf_gamma_tail(c[0], c[1], 1), c[3], is_approximate ? 1e-6 : 1e-10 * c[3]);
    }
}

TEST(beta_density_and_tails) {
    /* a, b, x, the term, and the probabilities below and above */
    static const double CASES[][6] = {
        {0.02, 0.5, 1e-09, -4.353574882330827, 0.6430377312870991, 0.3569622687129009},
        {2, 3, 0.4, -0.8801516852582819, 0.5248, 0.4752},
        {1, 80, 0.5, -51.76289499068169, 1, 8.271806125530277e-25},
        {40, 0.3, 0.9, -4.896959629937912, 0.001649860918584833, 0.9983501390814151},
        {3, 10000000, 4e-07, -0.5342645972005118, 0.7618968702765753, 0.2381031297234247},
        {500, 700, 0.35, -9.508533328398437, 8.924518076445037e-07, 0.9999991075481923},
        {1000000, 3000000, 0.2505, 3.180675181139642, 0.9895162319428776, 0.01048376805712242},
    };
    for (size_t k = 0; k < BF_LENGTH(CASES); k++) {
        const double *c = CASES[k];
        NEAR_RELATIVE(bf_log_beta_term(c[0], c[1], c[2], 1 - c[2]), c[3], 1e-10);
        NEAR_RELATIVE(bf_beta_tail(c[0], c[1], c[2], 1 - c[2], -1), c[4], 1e-7);
        NEAR_RELATIVE(bf_beta_tail(c[0], c[1], c[2], 1 - c[2], 1), c[5], 1e-7);
    }
}

TEST(normal_tail) {
    /* z, and the terms */
    static const double CASES[][4] = {
        {-1000000, -500000000014.7344, 1000000.000001, 0.999999999999},
        {-300, -45006.62273211866, 300.0033332592634, 0.999988889629561},
        {-37, -689.0305855768906, 37.02698768612699, 0.9992727219011225},
        {-12, -75.4106730015688, 12.08221417525428, 0.9933292736641541},
        {-4, -10.36010148652729, 4.225607144489471, 0.9533271616025774},
        {0, -0.6931471805599453, 0.7978845608028654, 0.6366197723675814},
        {2, -0.02301290932896349, 0.05524786267898996, 0.1135480516885764},
        {9, -1.128588405953841e-19, 1.027977357166891e-18, 9.251796214502023e-18},
    };
    for (size_t k = 0; k < BF_LENGTH(CASES); k++) {
        bf_log_terms terms = bf_normal_log_below(CASES[k][0]);
        NEAR_RELATIVE(terms.value, CASES[k][1], 1e-10);
        NEAR_RELATIVE(terms.slope, CASES[k][2], 1e-10);
        NEAR_RELATIVE(terms.curvature, CASES[k][3], 1e-9);
    }
}

/* ---- Derivatives ---- */

static void check_derivatives(const bf_family *family, bf_observation observation) {
    static const double DISTANCES[] = {-9, -2.5, -0.3, 0.1, 1.7, 8};
    const double step = 1e-5;
    family->prepare(&observation);
    for (size_t k = 0; k < BF_LENGTH(DISTANCES); k++) {
        double f = observation.start + DISTANCES[k];
        bf_log_terms own = family->log_density(&observation, f);
        bf_log_terms above = family->log_density(&observation, f + step);
        bf_log_terms below = family->log_density(&observation, f - step);
        double tolerance = 1e-7 * (1e-9 + fabs(own.value) + fabs(own.slope) + fabs(own.curvature));
        NEAR(own.slope, (above.value - below.value) / (2 * step), tolerance);
        NEAR(own.curvature, (below.slope - above.slope) / (2 * step), tolerance);
    }
}

TEST(slopes_and_curvatures_equal_differences) {
    static const double COUNTS[] = {0, 1, 7, 3e6};
    for (size_t k = 0; k < BF_LENGTH(COUNTS); k++) {
        bf_observation count = {
            .value = COUNTS[k], .size = fmax(7, 2 * COUNTS[k] - 7), .noise = 0.6};
        bf_observation share = {.value = 1 / (1.01 + COUNTS[k]), .size = 1, .noise = 0.3};
        check_derivatives(&BF_POISSON_FAMILY, count);
        check_derivatives(&BF_NEGBINOMIAL_FAMILY, count);
        check_derivatives(&BF_BINOMIAL_FAMILY, count);
        check_derivatives(&BF_PROBIT_FAMILY, count);
        check_derivatives(&BF_GAMMA_FAMILY, share);
        check_derivatives(&BF_BETA_FAMILY, share);
    }
    for (int side = -1; side <= 1; side++) {
        check_derivatives(&BF_NORMAL_FAMILY,
                          (bf_observation){.value = 2, .size = 1, .side = side, .noise = 0.3});
    }
    check_derivatives(&BF_STUDENT_FAMILY,
                      (bf_observation){.value = 2, .size = 1, .noise = 0.5, .degrees = 3});
}

/* ---- Calibration ---- */

enum {
    ROWS = 24,
    POINTS = 8 /* of each problem, at which the function is checked */
};

static const double FLOOR = -0.5;

static double draw_gamma(bf_random *random, double shape) {
    return bf_random_chi_squared(random, 2 * shape) / 2;
}

/* Counts the arrivals of a process with exponential gaps. */
static double draw_poisson(bf_random *random, double f) {
    double left = exp(f) + log(bf_random_uniform(random));
    int count = 0;
    for (; left > 0; count++) {
        left += log(bf_random_uniform(random));
    }
    return count;
}

static double draw_negbinomial(bf_random *random, double f) {
    return draw_poisson(random, f + log(draw_gamma(random, 3) / 3));
}

static double draw_logistic(bf_random *random, double f) {
    return bf_random_uniform(random) < 1 / (1 + exp(-f));
}

static double draw_probit(bf_random *random, double f) {
    return bf_random_normal(random) < f;
}

static double draw_amount(bf_random *random, double f) {
    return exp(f) * draw_gamma(random, 4) / 4;
}

static double draw_share(bf_random *random, double f) {
    double mean = 1 / (1 + exp(-f));
    double part = draw_gamma(random, 20 * mean);
    return fmax(1e-300, fmin(1 - 1e-15, part / (part + draw_gamma(random, 20 * (1 - mean)))));
}

static double draw_student(bf_random *random, double f) {
    double scale = 0.5 / sqrt(bf_random_chi_squared(random, 4) / 4);
    return f + scale * bf_random_normal(random);
}

static double draw_floored(bf_random *random, double f) {
    return fmax(FLOOR, f + 0.5 * bf_random_normal(random));
}

typedef struct {
    const char *name;
    double (*draw)(bf_random *random, double f);
    const char *options[7]; /* names and values, up to a NULL */
} target_kind;

static const target_kind KINDS[] = {
    {"poisson", draw_poisson, {"family", "poisson"}},
    {"negbinomial", draw_negbinomial, {"family", "negbinomial"}},
    {"logistic", draw_logistic, {"family", "binomial"}},
    {"probit", draw_probit, {"link", "probit"}},
    {"gamma", draw_amount, {"family", "gamma"}},
    {"beta", draw_share, {"family", "beta"}},
    {"student", draw_student, {"degrees", "4", "noise", "0.5"}},
    {"floor", draw_floored, {"floor", "-0.5", "noise", "0.5"}},
};

/* The first rows are fitted, and the others are the points. */
typedef struct {
    double x[ROWS + POINTS];
    double f[ROWS + POINTS];
} function;

typedef struct {
    void (*draw)(bf_random *random, function *drawn);
    uint64_t problems;
    const char *options[7]; /* of the model with that prior */
} prior;

/* A quadratic with N(0, 0.6^2) weights. */
static void draw_polynomial(bf_random *random, function *drawn) {
    double w[3];
    bf_random_normals(random, 3, w);
    for (size_t i = 0; i < ROWS + POINTS; i++) {
        double x = drawn->x[i] = 3 * bf_random_uniform(random) - 1.5;
        drawn->f[i] = 0.6 * (w[0] + w[1] * x + w[2] * x * x);
    }
}

/* An Ornstein-Uhlenbeck process, drawn step by step. The points lie among the rows. */
static void draw_process(bf_random *random, function *drawn) {
    double x = 0;
    double f = bf_random_normal(random);
    for (size_t k = 0; k < ROWS + POINTS; k++) {
        size_t i = k * 7 % (ROWS + POINTS);
        double gap = 0.6 * bf_random_uniform(random);
        drawn->x[i] = x += gap;
        drawn->f[i] = f = exp(-gap / 2) * f + sqrt(-expm1(-gap)) * bf_random_normal(random);
    }
}

static int count_covered(const function *drawn, const double *y, const bf_options *options) {
    static const char *const NAMES[] = {"latent_lower", "latent_upper"};
    double lower[POINTS];
    double upper[POINTS];
    int covered = 0;
    bf_model *model = NULL;
    bf_table *points = NULL;
    OK(bf_fit_arrays(ROWS, 1, drawn->x, 1, 1, y, options, &model, &last_error));
    OK(bf_table_new(POINTS, &points, &last_error));
    OK(bf_table_add_numbers(points, "x1", drawn->x + ROWS, 1, &last_error));
    OK(bf_predict(model, points, NULL, 2, NAMES, (double *[]){lower, upper}, &last_error));
    for (size_t i = 0; i < POINTS; i++) {
        double truth = bf_model_from_scale(model, drawn->f[ROWS + i]);
        covered += lower[i] <= truth && truth <= upper[i];
    }
    bf_table_free(points);
    bf_model_free(model);
    return covered;
}

static double coverage_of(const target_kind *kind, const prior *model) {
    bf_options *options = options_from(model->options);
    for (const char *const *pair = kind->options; *pair != NULL; pair += 2) {
        OK(bf_options_set(options, pair[0], pair[1], &last_error));
    }
    int covered = 0;
    for (uint64_t seed = 0; seed < model->problems; seed++) {
        bf_random random = {bf_mix_bits(seed)};
        function drawn;
        double y[ROWS];
        double highest = FLOOR;
        while (highest == FLOOR) { /* every row at the floor would be an error */
            model->draw(&random, &drawn);
            for (size_t i = 0; i < ROWS; i++) {
                y[i] = kind->draw(&random, drawn.f[i]);
                highest = fmax(highest, y[i]);
            }
        }
        covered += count_covered(&drawn, y, options);
    }
    bf_options_free(options);
    return (double)covered / (double)(model->problems * POINTS);
}

static void check_coverage(const prior *model) {
    double worst = 0;
    for (size_t k = 0; k < BF_LENGTH(KINDS); k++) {
        double coverage = coverage_of(&KINDS[k], model);
        printf("%s covers %.4f\n", KINDS[k].name, coverage);
        worst = fmax(worst, fabs(coverage - 0.95));
    }
    NEAR(worst, 0, 0.02);
}

/* A polynomial's points miss together, so it needs more problems. */
TEST(linear_models_are_calibrated) {
    check_coverage(&(prior){draw_polynomial,
                            1000,
                            {"model", "linear", "basis", "poly(x1, degree=2)", "prior_sd", "0.6"}});
}

TEST(gps_are_calibrated) {
    check_coverage(&(prior){
        draw_process, 250, {"kernel", "matern12(sd=1, length=2)", "no_intercept", "true"}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gamma_function),
        cmocka_unit_test(gamma_tails),
        cmocka_unit_test(beta_density_and_tails),
        cmocka_unit_test(normal_tail),
        cmocka_unit_test(slopes_and_curvatures_equal_differences),
        cmocka_unit_test(linear_models_are_calibrated),
        cmocka_unit_test(gps_are_calibrated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
