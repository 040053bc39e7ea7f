/* Usage: bench_series ROWS REPEATS
 * Prints the seconds of one state-space evidence under a Matern-3/2, and that log evidence. The
 * rows are those of peers/celerite.py. */
#include "bench/problem.h"

#include "gp/solvers.h"

#include "gp/evidence.h"
#include "gp/solver.h"
#include "linalg/runtime.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

static bf_status prepare(bench_problem *b, size_t rows, bf_error *error) {
    BF_TRY(bench_make_rows(b, rows, 1, error));
    for (size_t i = 0; i < rows; i++) {
        double step = (double)i;
        *bf_at(b->rows.inputs, i, 0) = 0.2 * step + 0.08 * sin(step);
        b->rows.values[BF_TARGET][i] = sin(step / 15) + 0.4 * cos(step * step);
    }
    return bench_make_problem(b, "matern32", &BF_STATESPACE_SOLVER, error);
}

static bf_status time_evidence(bench_problem *b, bf_error *error) {
    bf_evidence evidence = {.problem = &b->problem};
    double start = omp_get_wtime();
    BF_TRY(bf_evidence_open(evidence.problem, &b->arena, &evidence, error));
    BF_TRY(bf_evidence_value(&evidence, error));
    printf("%.6f %.6f\n", omp_get_wtime() - start, evidence.log_evidence);
    return BF_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bench_series ROWS REPEATS\n", stderr);
        return 2;
    }
    bench_problem b = {0};
    bf_error error;
    bf_runtime before = bf_runtime_enter(NULL);
    bf_status status = prepare(&b, strtoul(argv[1], NULL, 10), &error);
    for (long repeats = strtol(argv[2], NULL, 10); repeats > 0 && status == BF_OK; repeats--) {
        status = time_evidence(&b, &error);
    }
    bf_runtime_leave(before);
    bf_arena_free(&b.arena);
    if (status != BF_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    return status != BF_OK;
}
