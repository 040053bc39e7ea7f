/* A GP problem for the benchmarks that time a solver alone. */
#ifndef BF_BENCH_PROBLEM_H
#define BF_BENCH_PROBLEM_H

#include "gp/problem.h"

#include <stdio.h>

typedef struct {
    bf_arena arena;
    bf_inputs inputs;
    bf_block rows;
    bf_kernel kernel;
    bf_gp_problem problem;
} bench_problem;

/* The caller then fills in the inputs and the target. */
static inline bf_status bench_make_rows(bench_problem *b, size_t rows, size_t inputs,
                                        bf_error *error) {
    BF_TRY(bf_block_new(rows, inputs, &b->arena, &b->rows, error));
    b->rows.inputs.rows = rows;
    for (size_t d = 0; d < inputs; d++) {
        char name[32];
        snprintf(name, sizeof name, "x%zu", d + 1);
        BF_TRY(bf_inputs_add(&b->inputs, name, BF_COLUMN_NUMBER, &b->arena, error));
    }
    bf_matrix_fill(bf_matrix_of(b->rows.values[BF_COUNT], rows, 1), 1);
    return BF_OK;
}

/* It has an intercept of sd 10 and a noise sd of 0.3, and all the kernel's values are 2. */
static inline bf_status bench_make_problem(bench_problem *b, const char *kernel,
                                           const bf_solver *solver, bf_error *error) {
    bf_expr *expr = NULL;
    b->problem = (bf_gp_problem){.kernel = &b->kernel, .noise = 0.3, .solver = solver};
    BF_TRY(bf_sites_of(&b->rows, 1, false, &b->arena, &b->problem.sites, error));
    bf_matrix_fill(b->problem.sites.trend, 10);
    BF_TRY(bf_expr_parse(kernel, "kernel", &b->arena, &expr, error));
    BF_TRY(bf_kernel_build(expr, &b->inputs, (bf_kernel_hints){0}, &b->arena, &b->kernel, error));
    size_t count = b->kernel.parameter_count;
    BF_TRY(BF_NEW(&b->arena, b->problem.values, count, error));
    bf_matrix_fill(bf_matrix_of(b->problem.values, count, 1), 2);
    return BF_OK;
}

#endif
