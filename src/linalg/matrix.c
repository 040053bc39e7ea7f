#include "linalg/matrix.h"

#include "base/threads.h"
#include "linalg/lapack.h"
#include "simd/simd.h"

#include <string.h>

bf_status bf_matrix_new(size_t rows, size_t columns, bf_arena *arena, bf_matrix *matrix,
                        bf_error *error) {
    /* An odd number of cache lines per column keeps columns out of each other's cache sets. */
    size_t stride = bf_round_up(rows, BF_PAD) | BF_PAD;
    *matrix = (bf_matrix){.rows = rows, .columns = columns, .stride = stride};
    return BF_ASSIGN(matrix->data, bf_arena_take(arena, columns, stride * sizeof(double)), error);
}

void bf_matrix_copy(bf_matrix source, bf_matrix destination) {
    for (size_t j = 0; source.rows > 0 && j < source.columns; j++) {
        memcpy(bf_at(destination, 0, j), bf_at(source, 0, j), source.rows * sizeof(double));
    }
}

void bf_matrix_fill(bf_matrix matrix, double value) {
    for (size_t j = 0; j < matrix.columns; j++) {
        for (size_t i = 0; i < matrix.rows; i++) {
            *bf_at(matrix, i, j) = value;
        }
    }
}

void bf_matrix_zero(bf_matrix matrix) {
    bf_matrix_fill(matrix, 0);
}

void bf_matrix_mirror(bf_matrix matrix) {
    for (size_t j = 0; j < matrix.columns; j++) {
        for (size_t i = j + 1; i < matrix.rows; i++) {
            *bf_at(matrix, j, i) = *bf_at(matrix, i, j);
        }
    }
}

void bf_multiply(double scale, bf_matrix a, bf_form a_form, bf_matrix b, bf_form b_form,
                 double keep, bf_matrix c) {
    size_t inner = a_form == BF_PLAIN ? a.columns : a.rows;
    if (c.columns == 1 && inner > 0) { /* some builds of dgemm allocate */
        dgemv_(FORM(a_form), INT(a.rows), INT(a.columns), &scale, a.data, STRIDE(a), b.data,
               b_form == BF_PLAIN ? INT(1) : STRIDE(b), &keep, c.data, INT(1), 1);
        return;
    }
    dgemm_(FORM(a_form), FORM(b_form), INT(c.rows), INT(c.columns), INT(inner), &scale, a.data,
           STRIDE(a), b.data, STRIDE(b), &keep, c.data, STRIDE(c), 1, 1);
}

void bf_add_square(double scale, bf_matrix a, bf_form form, bf_matrix c) {
    size_t inner = form == BF_PLAIN ? a.columns : a.rows;
    dsyrk_("L", FORM(form), INT(c.rows), INT(inner), &scale, a.data, STRIDE(a), REAL(1), c.data,
           STRIDE(c), 1, 1);
}

void bf_quadratic_form(double scale, bf_matrix symmetric, bf_matrix b, bf_matrix work,
                       bf_matrix result) {
    enum {
        STRIP = 64
    };
    /* work = T^T b, where T + T^T = A and T is block lower triangular. */
    size_t size = symmetric.rows;
    int threads = bf_threads_for_matrix(size, 8 * (double)(size * size));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t left = 0; left < size; left += STRIP) {
        size_t width = bf_min(STRIP, size - left);
        size_t below = size - left - width;
        bf_matrix out = bf_rows_of(work, left, width);
        dsymm_("L", "L", INT(width), INT(b.columns), REAL(0.5), bf_at(symmetric, left, left),
               STRIDE(symmetric), bf_at(b, left, 0), STRIDE(b), REAL(0), out.data, STRIDE(out), 1,
               1);
        bf_multiply(1, bf_part(symmetric, left + width, left, below, width), BF_TRANSPOSED,
                    bf_rows_of(b, left + width, below), BF_PLAIN, 1, out);
    }
    bf_multiply(scale, b, BF_TRANSPOSED, work, BF_PLAIN, 0, result);
    for (size_t j = 0; j < result.columns; j++) {
        for (size_t i = j; i < result.rows; i++) {
            *bf_at(result, i, j) += *bf_at(result, j, i);
            *bf_at(result, j, i) = *bf_at(result, i, j);
        }
    }
}
