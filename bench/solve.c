/* Usage: bench_solve ROWS POINTS
 * The floor under predictive sds: the seconds of the triangular solve alone, for so many points.
 * It prints them for the BLAS's own threads on large blocks, and for one thread to each block. */
#include "linalg/lapack.h"
#include "linalg/matrix.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* The matrix is nearly the identity, so that repeated solves keep the values in range. */
static bf_status time_blocks(size_t rows, size_t points, size_t width, int team, bf_arena *arena) {
    bf_matrix lower;
    bf_matrix blocks;
    BF_TRY(bf_matrix_new(rows, rows, arena, &lower, NULL));
    BF_TRY(bf_matrix_new(rows, width * (size_t)team, arena, &blocks, NULL));
    bf_matrix_fill(lower, 1e-9);
    bf_matrix_fill(blocks, 1);
    for (size_t i = 0; i < rows; i++) {
        *bf_at(lower, i, i) = 1;
    }
    double start = omp_get_wtime();
#pragma omp parallel for schedule(dynamic) num_threads(team)
    for (size_t first = 0; first < points; first += width) {
        size_t own = width * (size_t)omp_get_thread_num();
        dtrsm_("L", "L", "N", "N", INT(rows), INT(bf_min(width, points - first)), REAL(1),
               lower.data, STRIDE(lower), bf_at(blocks, 0, own), STRIDE(blocks), 1, 1, 1, 1);
    }
    printf("%.6f\n", omp_get_wtime() - start);
    return BF_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bench_solve ROWS POINTS\n", stderr);
        return 2;
    }
    size_t rows = strtoul(argv[1], NULL, 10);
    size_t points = strtoul(argv[2], NULL, 10);
    bf_arena arena = {0};
    bool failed = time_blocks(rows, points, 10000, 1, &arena) != BF_OK ||
                  time_blocks(rows, points, 1000, omp_get_max_threads(), &arena) != BF_OK;
    bf_arena_free(&arena);
    return failed;
}
