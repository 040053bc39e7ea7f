/* The evidence's gradient and information, for every kernel, against finite differences. */
#include "gp/solvers/exact.h"
#include "linalg/cholesky.h"
#include "linalg/runtime.h"
#include "tests/c/check.h"

/* More than one tile in each direction, with ragged edges. */
enum {
    ROWS = 171,
    MOST_PARAMETERS = 40
};

typedef struct {
    bf_arena arena;
    bf_inputs inputs;
    bf_kernel kernel;
    bf_gp_problem problem;
    bf_exact exact;
    double *free[MOST_PARAMETERS]; /* the kernel's, then the noise */
    bf_parameter_kind kinds[MOST_PARAMETERS];
    size_t count;
} fixture;

static void make_sites(fixture *f, bool has_repeats) {
    bf_block block;
    bf_random random = {3};
    OK(bf_block_new(ROWS, 3, &f->arena, &block, &last_error));
    block.inputs.rows = ROWS;
    for (size_t i = 0; i < ROWS; i++) {
        bool repeats = has_repeats && i % 10 == 9;
        for (size_t d = 0; d < 2; d++) {
            *bf_at(block.inputs, i, d) =
                repeats ? *bf_at(block.inputs, i - 1, d) : 0.5 + 3 * bf_random_uniform(&random);
        }
        *bf_at(block.inputs, i, 2) = floor(*bf_at(block.inputs, i, 1));
        block.values[BF_TARGET][i] = bf_random_normal(&random);
        block.values[BF_NOISE][i] = i < 50 ? 0.2 : 0;
        block.values[BF_COUNT][i] = has_repeats && i % 7 == 0 ? 3 : 1;
    }
    bf_sites *sites = &f->problem.sites;
    OK(bf_sites_of(&block, 2, &f->arena, sites, &last_error));
    bf_matrix_fill(sites->trend, 3);
    bf_matrix_copy(bf_columns(sites->inputs, 0, 1), sites->trend);
}

static void set_up(fixture *f, const char *kernel, bool has_repeats) {
    bf_expr *expr = NULL;
    *f = (fixture){.problem = {.kernel = &f->kernel, .noise = 0.7, .target_scale = 1}};
    make_sites(f, has_repeats);
    OK(bf_inputs_add(&f->inputs, "a", BF_COLUMN_NUMBER, &f->arena, &last_error));
    OK(bf_inputs_add(&f->inputs, "b", BF_COLUMN_NUMBER, &f->arena, &last_error));
    OK(bf_inputs_add(&f->inputs, "c", BF_COLUMN_CATEGORY, &f->arena, &last_error));
    OK(bf_expr_parse(kernel, "kernel", &f->arena, &expr, &last_error));
    OK(bf_kernel_build(expr, &f->inputs, (bf_kernel_hints){0}, &f->arena, &f->kernel, &last_error));
    OK(BF_NEW(&f->arena, f->problem.values, f->kernel.parameter_count, &last_error));
    for (size_t p = 0; p < f->kernel.parameter_count; p++) {
        bf_parameter parameter = f->kernel.parameters[p];
        f->problem.values[p] =
            isnan(parameter.value) ? 0.8 + 0.17 * (double)(p % 7) : parameter.value;
        if (parameter.is_free) {
            f->kinds[f->count] = parameter.kind;
            f->free[f->count++] = &f->problem.values[p];
        }
    }
    f->free[f->count++] = &f->problem.noise;
    OK(bf_exact_new(&f->problem, &f->arena, &f->exact, &last_error));
}

static double evidence_at(fixture *f, size_t k, double step) {
    double before = *f->free[k];
    *f->free[k] = bf_is_position(f->kinds[k]) ? before + step : before * exp(step);
    if (f->kinds[k] == BF_PARAMETER_CORRELATION) {
        *f->free[k] /= *f->free[k] + 1 - before;
    }
    assert_true(bf_exact_factor(&f->exact));
    double value = bf_exact_condition(&f->exact);
    *f->free[k] = before;
    return value;
}

static void differentiate(fixture *f, double *gradient, bf_matrix *information) {
    OK(bf_matrix_new(f->count, f->count, &f->arena, information, &last_error));
    evidence_at(f, 0, 0);
    OK(bf_exact_derivatives(&f->exact, gradient, *information, &last_error));
}

static void check_gradient(fixture *f) {
    const double step = 1e-4;
    double gradient[MOST_PARAMETERS];
    bf_matrix information;
    differentiate(f, gradient, &information);
    for (size_t k = 0; k < f->count; k++) {
        double near = evidence_at(f, k, step) - evidence_at(f, k, -step);
        double far = evidence_at(f, k, 2 * step) - evidence_at(f, k, -2 * step);
        double expected = (8 * near - far) / (12 * step);
        NEAR(gradient[k], expected, 1e-7 * (1 + fabs(expected)));
    }
    bf_arena_free(&f->arena);
}

TEST(every_kernel) {
    static const char *const KERNELS[] = {
        "se",
        "matern12",
        "matern32",
        "matern52",
        "rq",
        "periodic",
        "cosine",
        "constant",
        "linear(center~1.5, length~2)",
        "features(poly(a, degree=2) + log(b))",
        "category(correlation~0.6)",
        "se(a) * category(c, b, correlation~[0.3, 0.9]) + category(correlation=0)",
        "change(a, se(b), periodic(a) + constant, at~2, width~0.3) * matern32(b)",
        "change(b, change(a, constant, rq, sd~2), linear(a, center~1, length=2)) + cosine",
        "se(isotropic=true)",
        "periodic(isotropic=true)",
        "cosine(b)",
        "rq(b, length=1.5)",
        "se(a) + matern32(b) * periodic(a, period=1.1)",
        "(se(a) + rq(b)) * cosine(a) * linear(b, center~1, length~2) + constant",
        "matern12(a, sd~1) * (se(b, sd~1) * (periodic(a) + constant(sd~0.5)) + matern52)",
    };
    for (size_t i = 0; i < BF_LENGTH(KERNELS); i++) {
        fixture f;
        set_up(&f, KERNELS[i], true);
        check_gradient(&f);
    }
}

TEST(noise_that_varies) {
    fixture f;
    bf_extent extents[3] = {{.range = {1, 3}}, {.range = {0.5, 3.5}}, {.range = {0, 3}}};
    set_up(&f, "matern32", true);
    f.inputs.items[2].levels.count = 4;
    OK(bf_noise_shape_new(&f.inputs, extents, 3, &f.arena, &f.problem.noise_shape, &last_error));
    assert_int_equal(f.problem.noise_shape.count, 12);
    for (size_t j = 0; j < f.problem.noise_shape.count; j++) {
        f.problem.noise_shape.weights[j] = 0.3 * sin((double)j);
        f.kinds[f.count] = BF_PARAMETER_PLACE;
        f.free[f.count++] = &f.problem.noise_shape.weights[j];
    }
    check_gradient(&f);
}

TEST(flat_trend_and_jitter) {
    fixture f;
    set_up(&f, "matern32", true);
    f.problem.is_flat = true;
    f.problem.jitter = 0.01;
    check_gradient(&f);
}

/* With alpha = P r and V = (dK/dtheta) alpha, d alpha = -P V. So the information V^T P V / 2 is
 * (d alpha)^T P^-1 (d alpha) / 2, where P^-1 = L L^T + H H^T. */
TEST(information_is_the_average_information) {
    fixture f;
    double gradient[MOST_PARAMETERS];
    bf_matrix information;
    bf_matrix slopes;
    set_up(&f, "rq + se(a) * periodic(b)", false);
    differentiate(&f, gradient, &information);
    OK(bf_matrix_new(ROWS, f.count, &f.arena, &slopes, &last_error));
    for (size_t k = 0; k < f.count; k++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            evidence_at(&f, k, sign * 1e-5);
            bf_simd()->add_scaled(ROWS, sign / 2e-5, bf_at(f.exact.dual, 0, 2),
                                  bf_at(slopes, 0, k));
        }
    }
    evidence_at(&f, 0, 0);
    for (size_t k = 0; k < f.count; k++) {
        double expected = 0;
        for (size_t j = 0; j < ROWS + 2; j++) {
            size_t top = j < ROWS ? j : 0;
            const double *column =
                j < ROWS ? bf_at(f.exact.factor, j, j) : bf_at(f.problem.sites.trend, 0, j - ROWS);
            expected += 0.5 * pow(bf_simd()->dot(ROWS - top, column, bf_at(slopes, top, k)), 2);
        }
        NEAR_RELATIVE(*bf_at(information, k, k), expected, 1e-6);
    }
    bf_arena_free(&f.arena);
}

int main(void) {
    if (bf_simd_check(NULL) != BF_OK) {
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel),
        cmocka_unit_test(noise_that_varies),
        cmocka_unit_test(flat_trend_and_jitter),
        cmocka_unit_test(information_is_the_average_information),
    };
    bf_runtime before = bf_runtime_enter(NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    bf_runtime_leave(before);
    return failures;
}
