#include "linalg/orthogonal.h"

#include "linalg/lapack.h"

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

bf_status bf_svd(bf_matrix tall, double *values, bf_matrix left, bf_arena *scratch,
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
