/* Row-major matrices in double-double precision, which no BLAS offers. The routines skip zeros,
 * so triangular and sparse operands cost what they should. */
#ifndef BF_LINALG_PRECISE_H
#define BF_LINALG_PRECISE_H

#include "common/arena.h"
#include "simd/simd.h"

typedef struct {
    double *high;
    double *low;
    size_t rows;
    size_t columns;
} bf_precise;

static inline bf_dd bf_precise_get(bf_precise matrix, size_t row, size_t column) {
    size_t at = row * matrix.columns + column;
    return (bf_dd){matrix.high[at], matrix.low[at]};
}

static inline void bf_precise_set(bf_precise matrix, size_t row, size_t column, bf_dd value) {
    size_t at = row * matrix.columns + column;
    matrix.high[at] = value.high;
    matrix.low[at] = value.low;
}

static inline void bf_precise_add(bf_precise matrix, size_t row, size_t column, bf_dd value) {
    bf_precise_set(matrix, row, column, bf_dd_add(bf_precise_get(matrix, row, column), value));
}

/* The row from `column` on. */
static inline bf_dd_row bf_precise_row(bf_precise matrix, size_t row, size_t column) {
    size_t at = row * matrix.columns + column;
    return (bf_dd_row){matrix.high + at, matrix.low + at};
}

void bf_precise_zero(bf_precise matrix);

/* Each of these allocates its result in the arena. */
bf_status bf_precise_new(size_t rows, size_t columns, bf_arena *arena, bf_precise *zero,
                         bf_error *error);
bf_status bf_precise_copy(bf_precise matrix, bf_arena *arena, bf_precise *copy, bf_error *error);
bf_status bf_precise_transpose(bf_precise matrix, bf_arena *arena, bf_precise *transposed,
                               bf_error *error);
bf_status bf_precise_multiply(bf_precise a, bf_precise b, bf_arena *arena, bf_precise *product,
                              bf_error *error);

/* The upper triangle R with R^T R = gram, which may be singular: its diagonal is first raised by
 * 1e-31 of itself, or as much more as the rounding error that it carries needs. */
bf_status bf_precise_cholesky(bf_precise gram, bf_arena *arena, bf_precise *upper, bf_error *error);

/* The R of the QR decomposition of `matrix` stacked on diag(extra), by Givens rotations. */
bf_status bf_precise_triangulate(bf_precise matrix, const double *extra, bf_arena *arena,
                                 bf_precise *upper, bf_error *error);

bf_status bf_precise_invert_upper(bf_precise upper, bf_arena *arena, bf_precise *inverse,
                                  bf_error *error);

#endif
