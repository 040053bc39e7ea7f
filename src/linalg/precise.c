#include "linalg/precise.h"

#include "base/threads.h"

#include <string.h>

/* Operations in one double-double multiply and add. */
static const double COST = 25;

bf_status bf_precise_new(size_t rows, size_t columns, bf_arena *arena, bf_precise *zero,
                         bf_error *error) {
    *zero = (bf_precise){.rows = rows, .columns = columns};
    BF_TRY(BF_NEW(arena, zero->high, 2 * rows * columns, error));
    zero->low = zero->high + rows * columns;
    return BF_OK;
}

void bf_precise_zero(bf_precise matrix) {
    memset(matrix.high, 0, matrix.rows * matrix.columns * sizeof(double));
    memset(matrix.low, 0, matrix.rows * matrix.columns * sizeof(double));
}

static void copy_row(size_t count, bf_dd_row source, bf_dd_row destination) {
    memcpy(destination.high, source.high, count * sizeof(double));
    memcpy(destination.low, source.low, count * sizeof(double));
}

bf_status bf_precise_copy(bf_precise matrix, bf_arena *arena, bf_precise *copy, bf_error *error) {
    BF_TRY(bf_precise_new(matrix.rows, matrix.columns, arena, copy, error));
    copy_row(matrix.rows * matrix.columns, bf_precise_row(matrix, 0, 0),
             bf_precise_row(*copy, 0, 0));
    return BF_OK;
}

bf_status bf_precise_transpose(bf_precise matrix, bf_arena *arena, bf_precise *transposed,
                               bf_error *error) {
    BF_TRY(bf_precise_new(matrix.columns, matrix.rows, arena, transposed, error));
    for (size_t i = 0; i < matrix.rows; i++) {
        for (size_t j = 0; j < matrix.columns; j++) {
            bf_precise_set(*transposed, j, i, bf_precise_get(matrix, i, j));
        }
    }
    return BF_OK;
}

/* The stretch of a row from its first entry that is not zero to its last. */
typedef struct {
    size_t start;
    size_t length;
} extent;

static extent extent_of(bf_precise matrix, size_t row) {
    const double *high = bf_precise_row(matrix, row, 0).high;
    size_t start = 0;
    size_t end = matrix.columns;
    while (start < end && high[start] == 0) {
        start++;
    }
    while (end > start && high[end - 1] == 0) {
        end--;
    }
    return (extent){start, end - start};
}

bf_status bf_precise_multiply(bf_precise a, bf_precise b, bf_arena *arena, bf_precise *product,
                              bf_error *error) {
    extent *extents = NULL;
    BF_TRY(BF_NEW(arena, extents, b.rows, error));
    BF_TRY(bf_precise_new(a.rows, b.columns, arena, product, error));
    double entries = 0;
    for (size_t k = 0; k < b.rows; k++) {
        extents[k] = extent_of(b, k);
        entries += (double)extents[k].length;
    }
    const bf_simd_loops *simd = bf_simd();
#pragma omp parallel for schedule(dynamic, 8) num_threads(bf_threads_for(entries *(double)a.rows))
    for (size_t i = 0; i < a.rows; i++) {
        for (size_t k = 0; k < a.columns; k++) {
            bf_dd scale = bf_precise_get(a, i, k);
            if (scale.high != 0) {
                simd->dd_add_scaled(extents[k].length, scale,
                                    bf_precise_row(b, k, extents[k].start),
                                    bf_precise_row(*product, i, extents[k].start));
            }
        }
    }
    return BF_OK;
}

static void divide_row(bf_precise matrix, size_t row, size_t start, bf_dd divisor) {
    bf_dd inverse = bf_dd_divide(bf_dd_of(1), divisor);
    for (size_t j = start; j < matrix.columns; j++) {
        bf_precise_set(matrix, row, j, bf_dd_multiply(bf_precise_get(matrix, row, j), inverse));
    }
}

static bool try_cholesky(bf_precise gram, double ridge, bf_precise upper) {
    const bf_simd_loops *simd = bf_simd();
    size_t size = gram.rows;
    for (size_t i = 0; i < size; i++) {
        copy_row(size - i, bf_precise_row(gram, i, i), bf_precise_row(upper, i, i));
        bf_precise_add(upper, i, i, bf_dd_of(ridge * bf_precise_get(gram, i, i).high));
    }
    for (size_t k = 0; k < size; k++) {
        if (bf_precise_get(gram, k, k).high < 1e-280) { /* a column of zeros, or as good as */
            divide_row(upper, k, k, bf_dd_of(1e300));
            continue;
        }
        bf_dd pivot = bf_precise_get(upper, k, k);
        if (!(pivot.high > 0)) {
            return false;
        }
        divide_row(upper, k, k, bf_dd_sqrt(pivot));
        double work = COST * pow((double)(size - k), 2) / 2;
#pragma omp parallel for schedule(static, 8) num_threads(bf_threads_for(work))
        for (size_t i = k + 1; i < size; i++) {
            simd->dd_add_scaled(size - i, bf_dd_negate(bf_precise_get(upper, k, i)),
                                bf_precise_row(upper, k, i), bf_precise_row(upper, i, i));
        }
    }
    return true;
}

bf_status bf_precise_cholesky(bf_precise gram, bf_arena *arena, bf_precise *upper,
                              bf_error *error) {
    BF_TRY(bf_precise_new(gram.rows, gram.rows, arena, upper, error));
    for (int attempt = 0; attempt < 10; attempt++) {
        if (try_cholesky(gram, 1e-31 * pow(100, attempt), *upper)) {
            return BF_OK;
        }
    }
    return BF_FAIL(error, BF_ERROR_NUMERIC, "the summary of the rows is not a Gram matrix");
}

/* Rotates `row` into the triangle, and leaves it zero. */
static void absorb_row(bf_precise upper, bf_precise row) {
    const bf_simd_loops *simd = bf_simd();
    size_t size = upper.columns;
    for (size_t k = 0; k < size; k++) {
        bf_dd kept = bf_precise_get(upper, k, k);
        bf_dd entering = bf_precise_get(row, 0, k);
        if (fabs(entering.high) > 1e-290) {
            /* A power of two keeps the squares in range, exactly. */
            int exponent = ilogb(fmax(fabs(kept.high), fabs(entering.high)));
            kept = bf_dd_multiply(kept, bf_dd_of(ldexp(1, -exponent)));
            entering = bf_dd_multiply(entering, bf_dd_of(ldexp(1, -exponent)));
            bf_dd length = bf_dd_sqrt(
                bf_dd_add(bf_dd_multiply(kept, kept), bf_dd_multiply(entering, entering)));
            simd->dd_rotate(size - k, bf_dd_divide(kept, length), bf_dd_divide(entering, length),
                            bf_precise_row(upper, k, k), bf_precise_row(row, 0, k));
        }
        bf_precise_set(row, 0, k, bf_dd_of(0));
    }
}

bf_status bf_precise_triangulate(bf_precise matrix, const double *extra, bf_arena *arena,
                                 bf_precise *upper, bf_error *error) {
    bf_precise row;
    BF_TRY(bf_precise_new(1, matrix.columns, arena, &row, error));
    BF_TRY(bf_precise_new(matrix.columns, matrix.columns, arena, upper, error));
    for (size_t i = 0; i < matrix.rows; i++) {
        copy_row(matrix.columns, bf_precise_row(matrix, i, 0), bf_precise_row(row, 0, 0));
        absorb_row(*upper, row);
    }
    for (size_t j = 0; j < matrix.columns; j++) {
        bf_precise_set(row, 0, j, bf_dd_of(extra[j]));
        absorb_row(*upper, row);
    }
    return BF_OK;
}

bf_status bf_precise_invert_upper(bf_precise upper, bf_arena *arena, bf_precise *inverse,
                                  bf_error *error) {
    const bf_simd_loops *simd = bf_simd();
    size_t size = upper.rows;
    BF_TRY(bf_precise_new(size, size, arena, inverse, error));
    /* Row i of the inverse solves x U = e_i. */
    double work = COST * pow((double)size, 3) / 6;
#pragma omp parallel for schedule(dynamic, 8) num_threads(bf_threads_for(work))
    for (size_t i = 0; i < size; i++) {
        bf_precise_set(*inverse, i, i, bf_dd_of(1));
        for (size_t k = i; k < size; k++) {
            bf_dd x = bf_dd_divide(bf_precise_get(*inverse, i, k), bf_precise_get(upper, k, k));
            bf_precise_set(*inverse, i, k, x);
            simd->dd_add_scaled(size - k - 1, bf_dd_negate(x), bf_precise_row(upper, k, k + 1),
                                bf_precise_row(*inverse, i, k + 1));
        }
    }
    return BF_OK;
}
