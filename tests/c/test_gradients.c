/* The evidence's gradient and information, for every kernel and solver, against finite differences.
 */
#include "gp/exact/exact.h"

#include "gp/solvers.h"

#include "gp/evidence.h"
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
    bf_evidence evidence;
    double *free[MOST_PARAMETERS]; /* the kernel's, then the noise */
    bf_parameter_kind kinds[MOST_PARAMETERS];
    size_t count;
} fixture;

static void make_sites(fixture *f, bool has_repeats) {
    bf_block block;
    bf_random random = {3};
    OK(bf_block_new(ROWS, 4, &f->arena, &block, &last_error));
    block.inputs.rows = ROWS;
    for (size_t i = 0; i < ROWS; i++) {
        bool repeats = has_repeats && i % 10 == 9;
        for (size_t d = 0; d < 2; d++) {
            *bf_at(block.inputs, i, d) =
                repeats ? *bf_at(block.inputs, i - 1, d) : 0.5 + 3 * bf_random_uniform(&random);
        }
        *bf_at(block.inputs, i, 2) = floor(*bf_at(block.inputs, i, 1));
        *bf_at(block.inputs, i, 3) = exp(*bf_at(block.inputs, i, 0));
        block.values[BF_TARGET][i] = bf_random_normal(&random);
        block.values[BF_NOISE][i] = i < 50 ? 0.2 : 0;
        block.values[BF_COUNT][i] = has_repeats && i % 7 == 0 ? 3 : 1;
    }
    bf_sites *sites = &f->problem.sites;
    OK(bf_sites_of(&block, 2, false, &f->arena, sites, &last_error));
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
    f->inputs.items[2].levels.count = 4;
    OK(bf_inputs_derive(&f->inputs, 0, bf_transform_named("exp"), NAN, &f->arena, &last_error));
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
}

/* The approximate solvers get few enough neighbours or inducing points to be far from exact. */
static void open_solver(fixture *f, const bf_solver *solver) {
    f->problem.solver = solver;
    f->problem.neighbors = f->problem.neighbors > 0 ? f->problem.neighbors : 21;
    f->problem.inducing = f->problem.inducing > 0 ? f->problem.inducing : 9;
    f->evidence = (bf_evidence){.problem = &f->problem};
    if (solver->plan != NULL) {
        OK(solver->plan(&f->problem, (bf_effort){0}, &f->arena, &f->problem.plan, &last_error));
    }
    OK(bf_evidence_open(f->evidence.problem, &f->arena, &f->evidence, &last_error));
}

static double evidence_at(fixture *f, size_t k, double step) {
    double before = *f->free[k];
    *f->free[k] = bf_is_position(f->kinds[k]) ? before + step : before * exp(step);
    if (f->kinds[k] == BF_PARAMETER_CORRELATION) {
        *f->free[k] /= *f->free[k] + 1 - before;
    }
    OK(bf_evidence_value(&f->evidence, &last_error));
    assert_true(isfinite(f->evidence.log_evidence));
    *f->free[k] = before;
    return f->evidence.log_evidence;
}

static void differentiate(fixture *f, double *gradient, bf_matrix *information) {
    OK(bf_matrix_new(f->count, f->count, &f->arena, information, &last_error));
    evidence_at(f, 0, 0);
    OK(bf_evidence_derivatives(&f->evidence, gradient, *information, &last_error));
}

static void check_solver(fixture *f, const bf_solver *solver, double tolerance) {
    const double step = 1e-4;
    double gradient[MOST_PARAMETERS];
    bf_matrix information;
    open_solver(f, solver);
    differentiate(f, gradient, &information);
    for (size_t k = 0; k < f->count; k++) {
        double near = evidence_at(f, k, step) - evidence_at(f, k, -step);
        double far = evidence_at(f, k, 2 * step) - evidence_at(f, k, -2 * step);
        double expected = (8 * near - far) / (12 * step);
        CHECK(fabs(gradient[k] - expected) <= tolerance * (1 + fabs(expected)),
              "%s, parameter %zu of %zu: %.12g is not %.12g", solver->name, k, f->count,
              gradient[k], expected);
    }
}

static void check_gradient(fixture *f) {
    check_solver(f, &BF_EXACT_SOLVER, 1e-7);
    check_solver(f, &BF_VECCHIA_SOLVER, 1e-7);
    check_solver(f, &BF_SPARSE_SOLVER, 1e-7);
    if (bf_solver_takes(&BF_STATESPACE_SOLVER, &f->kernel, f->problem.values)) {
        check_solver(f, &BF_STATESPACE_SOLVER, 1e-7);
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
        "brownian(a, origin=0, length=1) * se(b) + brownian(b, order=2, origin=1.5, length=2)",
        "rq(b, length=1.5)",
        "matern32(sphere(a, b), length~150)",
        "rq(sphere(b, a), length~90) * matern12(a) + matern12(sphere(a, b), length~200)",
        "se(exp(a), sphere(b, a), length~[9, 80])",
        "matern52(sphere(a, b), exp(a), length~100, isotropic=true)",
        "matern12(rotate=true, tilt~-0.7)",
        "rq(b, a, rotate=true) * category(correlation~0.6) + se(length=2, rotate=true)",
        "matern52(a, exp(a), b, length~[1, 9, 2], tilt~[0.4, -0.8, 1.1])",
        "matern32(a, b, exp(a), length~3, isotropic=true, tilt=0.5)",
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

TEST(state_space_kernels_have_the_exact_evidence_and_gradient) {
    static const char *const KERNELS[] = {
        "matern12(a)",
        "matern32(b)",
        "matern52(a)",
        "matern52(a) + matern12(a) + linear(center~1.5, length~2) + constant",
        "brownian(a, origin=0, length=1) + brownian(a, order=2, origin=-1, length=2) + matern12(a)",
        "brownian(b, origin=0, length=3) * cosine(a) + matern32(b)",
        "matern32(b) * matern52(b) * cosine(a)",
        "matern32(a) * periodic(a) + matern52(a) * category(correlation~0.6)",
        "(matern12(a) + constant) * (cosine(a) + linear(b, center~1, length~2)) + periodic(b)",
    };
    for (size_t i = 0; i < BF_LENGTH(KERNELS); i++) {
        fixture f;
        double gradients[2][MOST_PARAMETERS];
        double values[2];
        bf_matrix information;
        set_up(&f, KERNELS[i], true);
        for (size_t k = 0; k < 2; k++) {
            open_solver(&f, k == 0 ? &BF_EXACT_SOLVER : &BF_STATESPACE_SOLVER);
            differentiate(&f, gradients[k], &information);
            values[k] = f.evidence.log_evidence;
        }
        NEAR_RELATIVE(values[1], values[0], 1e-8);
        for (size_t k = 0; k < f.count; k++) {
            bool has_harmonics = strstr(KERNELS[i], "periodic") != NULL;
            NEAR(gradients[1][k], gradients[0][k],
                 (has_harmonics ? 1e-5 : 1e-8) * (1 + fabs(gradients[0][k])));
        }
        check_solver(&f, &BF_STATESPACE_SOLVER, 1e-7);
        bf_arena_free(&f.arena);
    }
}

/* The trace of P D P D / 2, by finite differences of K, without a trend. */
static double fisher_information(fixture *f, size_t k) {
    bf_matrix matrices[3];
    for (int side = 0; side < 3; side++) {
        OK(bf_matrix_new(ROWS, ROWS, &f->arena, &matrices[side], &last_error));
        evidence_at(f, k, 1e-5 * (side - 1));
        bf_matrix factor = ((bf_exact *)f->evidence.work)->factor;
        for (size_t j = 0; j < ROWS; j++) {
            bf_matrix_copy(bf_part(factor, j, j, ROWS - j, 1),
                           bf_part(matrices[side], j, j, ROWS - j, 1));
        }
    }
    bf_matrix change;
    OK(bf_matrix_new(ROWS, ROWS, &f->arena, &change, &last_error));
    for (int side = 0; side < 3; side += 2) {
        bf_solve_lower(matrices[1], BF_PLAIN, matrices[side]);
        bf_multiply((side - 1) / 2e-5, matrices[side], BF_PLAIN, matrices[side], BF_TRANSPOSED, 1,
                    change);
    }
    return 0.5 * bf_simd()->dot(change.stride * ROWS, change.data, change.data);
}

TEST(with_all_neighbours_vecchia_has_the_fisher_information) {
    fixture f;
    double gradient[MOST_PARAMETERS];
    bf_matrix information;
    set_up(&f, "matern32", false);
    f.problem.neighbors = ROWS;
    open_solver(&f, &BF_VECCHIA_SOLVER);
    differentiate(&f, gradient, &information);
    open_solver(&f, &BF_EXACT_SOLVER);
    for (size_t k = 0; k < f.count; k++) {
        NEAR_RELATIVE(*bf_at(information, k, k), fisher_information(&f, k), 1e-6);
    }
    bf_arena_free(&f.arena);
}

TEST(noise_that_varies) {
    fixture f;
    bf_extent extents[4] = {
        {.range = {1, 3}}, {.range = {0.5, 3.5}}, {.range = {0, 3}}, {.range = {3, 20}}};
    set_up(&f, "matern32(a)", true);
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
    set_up(&f, "matern32(b) * cosine(a)", true);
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
    open_solver(&f, &BF_EXACT_SOLVER);
    const bf_exact *exact = f.evidence.work;
    CHECK(exact != NULL, "the solver has no work");
    differentiate(&f, gradient, &information);
    OK(bf_matrix_new(ROWS, f.count, &f.arena, &slopes, &last_error));
    for (size_t k = 0; k < f.count; k++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            evidence_at(&f, k, sign * 1e-5);
            bf_simd()->add_scaled(ROWS, sign / 2e-5, bf_at(exact->dual, 0, 2), bf_at(slopes, 0, k));
        }
    }
    evidence_at(&f, 0, 0);
    for (size_t k = 0; k < f.count; k++) {
        double expected = 0;
        for (size_t j = 0; j < ROWS + 2; j++) {
            size_t top = j < ROWS ? j : 0;
            const double *column =
                j < ROWS ? bf_at(exact->factor, j, j) : bf_at(f.problem.sites.trend, 0, j - ROWS);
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
        cmocka_unit_test(state_space_kernels_have_the_exact_evidence_and_gradient),
        cmocka_unit_test(with_all_neighbours_vecchia_has_the_fisher_information),
        cmocka_unit_test(noise_that_varies),
        cmocka_unit_test(flat_trend_and_jitter),
        cmocka_unit_test(information_is_the_average_information),
    };
    bf_runtime before = bf_runtime_enter(NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    bf_runtime_leave(before);
    return failures;
}
