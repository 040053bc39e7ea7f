/* Usage: bench_evidence ROWS INPUTS REPEATS [floor]
 * Prints the seconds of one evidence with gradient and information under a squared exponential.
 * With `floor`, each is followed by the BLAS's own threaded dpotrf + dpotri on the same matrix. */
#include "bench/problem.h"
#include "gp/exact/exact.h"
#include "gp/solvers.h"
#include "linalg/lapack.h"
#include "linalg/runtime.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

void dpotri_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);

typedef struct {
    bench_problem base;
    bf_exact exact;
    bf_matrix derivatives; /* the information, then the gradient */
} benchmark;

static bf_status prepare(benchmark *b, size_t rows, size_t inputs, bf_error *error) {
    bench_problem *base = &b->base;
    bf_random random = {1};
    BF_TRY(bench_make_rows(base, rows, inputs, error));
    for (size_t d = 0; d < inputs; d++) {
        bf_random_normals(&random, rows, bf_at(base->rows.inputs, 0, d));
    }
    bf_random_normals(&random, rows, base->rows.values[BF_TARGET]);
    BF_TRY(bench_make_problem(base, "se", &BF_EXACT_SOLVER, error));
    size_t count = base->kernel.parameter_count;
    BF_TRY(bf_matrix_new(count + 1, count + 2, &base->arena, &b->derivatives, error));
    return bf_exact_new(&base->problem, &base->arena, &b->exact, error);
}

static bf_status time_evidence(benchmark *b, bf_error *error) {
    size_t count = b->derivatives.rows;
    double start = omp_get_wtime();
    if (!bf_exact_factor(&b->exact)) {
        return BF_FAIL(error, BF_ERROR_NUMERIC, "the matrix is not positive definite");
    }
    bf_exact_condition(&b->exact);
    BF_TRY(bf_exact_derivatives(&b->exact, bf_at(b->derivatives, 0, count),
                                bf_columns(b->derivatives, 0, count), error));
    printf("%.6f", omp_get_wtime() - start);
    return BF_OK;
}

static bf_status time_floor(benchmark *b, bf_error *error) {
    bf_matrix matrix = b->exact.factor;
    bf_matrix inputs = b->base.problem.sites.inputs;
    bf_kernel_fill(&b->exact.evaluators[0], inputs, inputs, matrix);
    for (size_t i = 0; i < matrix.rows; i++) {
        *bf_at(matrix, i, i) += b->base.problem.noise * b->base.problem.noise;
    }
    int info = 0;
    double start = omp_get_wtime();
    dpotrf_("L", INT(matrix.rows), matrix.data, STRIDE(matrix), &info, 1);
    dpotri_("L", INT(matrix.rows), matrix.data, STRIDE(matrix), &info, 1);
    printf(" %.6f", omp_get_wtime() - start);
    return info == 0 ? BF_OK : BF_FAIL(error, BF_ERROR_NUMERIC, "LAPACK failed");
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: bench_evidence ROWS INPUTS REPEATS [floor]\n", stderr);
        return 2;
    }
    benchmark b = {0};
    bf_error error;
    bf_runtime before = bf_runtime_enter(NULL);
    bf_status status = prepare(&b, strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10), &error);
    bf_runtime_leave(before);
    for (long repeats = strtol(argv[3], NULL, 10); repeats > 0 && status == BF_OK; repeats--) {
        before = bf_runtime_enter(NULL);
        status = time_evidence(&b, &error);
        bf_runtime_leave(before);
        if (status == BF_OK && argc > 4) {
            status = time_floor(&b, &error);
        }
        putchar('\n');
    }
    bf_arena_free(&b.base.arena);
    if (status != BF_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    return status != BF_OK;
}
