#include "linalg/orthogonal.h"

#include "linalg/lapack.h"
#include "simd/simd.h"

/* Jacobi's method finds even the smallest values of a badly scaled matrix, such as one of raw
 * powers, but it is several times slower. */
enum {
    MOST_JACOBI_COLUMNS = 128
};

void bf_qr(bf_matrix tall, double *work) {
    if (tall.columns > 0) {
        dgeqrf_(INT(tall.rows), INT(tall.columns), tall.data, STRIDE(tall), work,
                work + tall.columns, INT((BF_QR_WORK - 1) * tall.columns), &(int){0});
    }
}

static bf_status tall_svd(bf_matrix tall, double *values, bf_matrix left, bf_arena *scratch,
                          bf_error *error) {
    size_t rows = tall.rows;
    size_t columns = tall.columns;
    bf_matrix_zero(left);
    for (size_t i = 0; i < rows; i++) {
        *bf_at(left, i, i) = 1;
    }
    if (columns == 0) {
        return BF_OK;
    }
    size_t work_size = 4 * columns * columns + 70 * (rows + columns);
    double *work = NULL;
    int *indices = NULL;
    bf_matrix right;
    BF_TRY(BF_NEW(scratch, work, work_size, error));
    BF_TRY(BF_NEW(scratch, indices, 8 * rows, error));
    BF_TRY(bf_matrix_new(columns, columns, scratch, &right, error));
    int info = 0;
    if (columns > MOST_JACOBI_COLUMNS) {
        dgesdd_("A", INT(rows), INT(columns), tall.data, STRIDE(tall), values, left.data,
                STRIDE(left), right.data, STRIDE(right), work, INT(work_size), indices, &info, 1);
    } else {
        dgejsv_("F", "F", "N", "R", "N", "N", INT(rows), INT(columns), tall.data, STRIDE(tall),
                values, left.data, STRIDE(left), right.data, STRIDE(right), work, INT(work_size),
                indices, &info, 1, 1, 1, 1, 1, 1);
        for (size_t j = 0; j < columns; j++) {
            values[j] *= work[0] / work[1]; /* it may have scaled them against overflow */
        }
    }
    return info == 0 ? BF_OK
                     : BF_FAIL(error, BF_ERROR_NUMERIC, "a singular value decomposition failed");
}

/* A wide matrix has the values and left vectors of R^T, where its transpose is Q R. */
bf_status bf_svd(bf_matrix matrix, double *values, bf_matrix left, bf_arena *scratch,
                 bf_error *error) {
    size_t rows = matrix.rows;
    for (size_t j = 0; rows > 0 && j < matrix.columns; j++) {
        bf_range range = bf_simd()->range(rows, bf_at(matrix, 0, j));
        if (!(range.low > -1e280 && range.high < 1e280)) { /* LAPACK would print */
            return BF_FAIL(error, BF_ERROR_NUMERIC, "the sums of the rows overflow");
        }
    }
    if (rows < matrix.columns) {
        bf_matrix transposed;
        double *work = NULL;
        BF_TRY(bf_matrix_new(matrix.columns, rows, scratch, &transposed, error));
        BF_TRY(BF_NEW(scratch, work, BF_QR_WORK * rows, error));
        for (size_t j = 0; j < matrix.columns; j++) {
            for (size_t i = 0; i < rows; i++) {
                *bf_at(transposed, j, i) = *bf_at(matrix, i, j);
            }
        }
        bf_qr(transposed, work);
        matrix = bf_columns(matrix, 0, rows);
        for (size_t j = 0; j < rows; j++) {
            for (size_t i = 0; i < rows; i++) {
                *bf_at(matrix, i, j) = i >= j ? *bf_at(transposed, j, i) : 0;
            }
        }
    }
    return tall_svd(matrix, values, left, scratch, error);
}
