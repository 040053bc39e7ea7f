/* A GP problem for the tests of model selection, and its evidence worked out independently. */
#ifndef BELLFIT_TESTS_SELECTION_H
#define BELLFIT_TESTS_SELECTION_H

#include "linalg/runtime.h"
#include "select/hyperparameters/objective.h"
#include "tests/c/check.h"

#include <stdio.h>

/* It points into itself, so it must not move. */
typedef struct {
    bf_arena arena;
    bf_random random;
    bf_inputs inputs;
    bf_block rows;
    double *x; /* the first input */
    double *y;
    bf_kernel kernel;
    bf_gp_problem problem;
    bf_options *options;
    bf_spec spec;
    bf_monitor monitor;
    bf_estimation estimation;
} selection;

/* Makes inputs x1, x2, ... that are uniform on (0, 10), and a target of normal noise. */
static inline void make_rows(selection *s, size_t rows, size_t inputs, double noise,
                             uint64_t seed) {
    *s = (selection){.random = {seed}};
    OK(bf_block_new(rows, inputs, &s->arena, &s->rows, &last_error));
    s->rows.inputs.rows = rows;
    s->x = s->rows.inputs.data;
    s->y = s->rows.values[BF_TARGET];
    for (size_t d = 0; d < inputs; d++) {
        char name[32];
        snprintf(name, sizeof name, "x%zu", d + 1);
        OK(bf_inputs_add(&s->inputs, name, BF_COLUMN_NUMBER, &s->arena, &last_error));
        for (size_t i = 0; i < rows; i++) {
            *bf_at(s->rows.inputs, i, d) = 10 * bf_random_uniform(&s->random);
        }
    }
    for (size_t i = 0; i < rows; i++) {
        s->y[i] = noise * bf_random_normal(&s->random);
        s->rows.values[BF_COUNT][i] = 1;
    }
}

/* Deals the rows out to so many levels of an input. */
static inline void make_category(selection *s, size_t column, size_t levels) {
    s->inputs.items[column].type = BF_COLUMN_CATEGORY;
    s->inputs.items[column].levels.count = levels;
    for (size_t i = 0; i < s->rows.inputs.rows; i++) {
        *bf_at(s->rows.inputs, i, column) = (double)(i % levels);
    }
}

static inline void add_wave(selection *s, double period, double amplitude) {
    for (size_t i = 0; i < s->rows.inputs.rows; i++) {
        s->y[i] += amplitude * sin(2 * M_PI * s->x[i] / period + 1);
    }
}

/* Poses the problem under the dense solver, with a target scale of 1 and an intercept of sd 1. It
 * takes over the options, which may be NULL. */
static inline void pose(selection *s, const char *kernel, bf_options *options) {
    bf_expr *expr = NULL;
    bf_extent *extents = NULL;
    s->options = options;
    s->spec = bf_spec_of(options);
    s->problem = (bf_gp_problem){.kernel = &s->kernel,
                                 .noise = s->spec.noise,
                                 .target_scale = 1,
                                 .solver = bf_dense_solver()};
    OK(BF_NEW(&s->arena, extents, s->inputs.count, &last_error));
    bf_extents_add(extents, &s->rows);
    OK(bf_sites_of(&s->rows, 1, false, &s->arena, &s->problem.sites, &last_error));
    bf_matrix_fill(s->problem.sites.trend, 1);
    OK(bf_expr_parse(kernel, "kernel", &s->arena, &expr, &last_error));
    OK(bf_kernel_build(expr, &s->inputs, (bf_kernel_hints){.extents = extents}, &s->arena,
                       &s->kernel, &last_error));
    OK(bf_kernel_given_values(&s->kernel, &s->arena, &s->problem.values, &last_error));
    bf_monitor_start(&s->monitor, options);
    s->estimation = (bf_estimation){.spec = &s->spec, .extents = extents, .monitor = &s->monitor};
}

static inline void tear_down(selection *s) {
    bf_options_free(s->options);
    bf_arena_free(&s->arena);
}

static inline void list_hyperparameters(selection *s, bf_hyperparameters *h) {
    OK(bf_hyperparameters_new(&s->problem, true, s->estimation.extents, &s->arena, h, &last_error));
}

/* Runs the tests with the threads shared as in a public call. */
#define RUN_TESTS(tests)                                                                           \
    bf_runtime before = bf_runtime_enter(NULL);                                                    \
    int failures = cmocka_run_group_tests(tests, NULL, NULL);                                      \
    bf_runtime_leave(before);                                                                      \
    return failures

/* ---- The posterior under this kernel on one input, by quadrature ---- */

#define GRID_KERNEL "se(sd=1)"

enum {
    MOST_GRID_ROWS = 30,
    GRID_STEPS = 90
};

enum {
    LOG_LENGTH,
    LOG_NOISE
};

/* Returns the log density of the target, by elimination on the covariance. */
static inline double reference_log_evidence(const selection *s, const double theta[2]) {
    size_t n = s->rows.inputs.rows;
    double a[MOST_GRID_ROWS][MOST_GRID_ROWS + 1];
    CHECK(n <= MOST_GRID_ROWS, "too many rows");
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i; j < n; j++) {
            double distance = (s->x[i] - s->x[j]) / exp(theta[LOG_LENGTH]);
            a[i][j] = 1 + exp(-distance * distance / 2);
        }
        a[i][i] += exp(2 * theta[LOG_NOISE]);
        a[i][n] = s->y[i];
    }
    double sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum -= (log(2 * M_PI * a[i][i]) + a[i][n] * a[i][n] / a[i][i]) / 2;
        for (size_t below = i + 1; below < n; below++) {
            for (size_t j = below; j <= n; j++) {
                a[below][j] -= a[i][below] / a[i][i] * a[i][j];
            }
        }
    }
    return sum;
}

static inline double reference_log_joint(const selection *s, const bf_hyperprior *priors,
                                         const double theta[2]) {
    double sum = reference_log_evidence(s, theta);
    for (size_t k = 0; k < 2; k++) {
        double z = (theta[k] - priors[k].mean) / priors[k].sd;
        sum -= z * z / 2 + log(sqrt(2 * M_PI) * priors[k].sd);
    }
    return sum;
}

typedef struct {
    double log_integral;
    double highest;                  /* log joint density */
    double marginals[2][GRID_STEPS]; /* each sums to 1 */
} grid_posterior;

static const double GRID_STEP = 0.06;

static inline double grid_point(size_t coordinate, size_t step) {
    return (coordinate == LOG_LENGTH ? -2.5 : -4.5) + GRID_STEP * (double)step;
}

static inline grid_posterior integrate_on_grid(const selection *s, const bf_hyperprior *priors) {
    grid_posterior grid = {.highest = -INFINITY};
    double total = 0;
    for (size_t i = 0; i < GRID_STEPS; i++) {
        for (size_t j = 0; j < GRID_STEPS; j++) {
            double theta[] = {grid_point(LOG_LENGTH, i), grid_point(LOG_NOISE, j)};
            double log_joint = reference_log_joint(s, priors, theta);
            grid.highest = fmax(grid.highest, log_joint);
            grid.marginals[LOG_LENGTH][i] += exp(log_joint);
            grid.marginals[LOG_NOISE][j] += exp(log_joint);
            total += exp(log_joint);
        }
    }
    for (size_t i = 0; i < GRID_STEPS; i++) {
        grid.marginals[LOG_LENGTH][i] /= total;
        grid.marginals[LOG_NOISE][i] /= total;
    }
    grid.log_integral = log(total * GRID_STEP * GRID_STEP);
    return grid;
}

#endif
