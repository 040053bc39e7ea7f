/* Views of column-major matrices, and serial BLAS on them. */
#ifndef BF_LINALG_MATRIX_H
#define BF_LINALG_MATRIX_H

#include "common/arena.h"

typedef struct {
    double *data;
    size_t rows;
    size_t columns;
    size_t stride;
} bf_matrix;

typedef enum {
    BF_PLAIN,
    BF_TRANSPOSED
} bf_form;

static inline double *bf_at(bf_matrix matrix, size_t row, size_t column) {
    return matrix.data + row + column * matrix.stride;
}

static inline bf_matrix bf_matrix_of(double *data, size_t rows, size_t columns) {
    return (bf_matrix){data, rows, columns, rows};
}

static inline bf_matrix bf_part(bf_matrix matrix, size_t top, size_t left, size_t rows,
                                size_t columns) {
    return (bf_matrix){bf_at(matrix, top, left), rows, columns, matrix.stride};
}

static inline bf_matrix bf_columns(bf_matrix matrix, size_t left, size_t columns) {
    return bf_part(matrix, 0, left, matrix.rows, columns);
}

static inline bf_matrix bf_rows_of(bf_matrix matrix, size_t top, size_t rows) {
    return bf_part(matrix, top, 0, rows, matrix.columns);
}

/* Zeroed, with every column padded for vector loops. */
bf_status bf_matrix_new(size_t rows, size_t columns, bf_arena *arena, bf_matrix *matrix,
                        bf_error *error);

void bf_matrix_copy(bf_matrix source, bf_matrix destination);
void bf_matrix_zero(bf_matrix matrix);
void bf_matrix_fill(bf_matrix matrix, double value);

/* Copies the lower triangle to the upper. */
void bf_matrix_mirror(bf_matrix matrix);

/* c = scale a b + keep c */
void bf_multiply(double scale, bf_matrix a, bf_form a_form, bf_matrix b, bf_form b_form,
                 double keep, bf_matrix c);

/* The lower triangle of c += scale a a^T, or of c += scale a^T a. */
void bf_add_square(double scale, bf_matrix a, bf_form form, bf_matrix c);

/* b = L^-1 b, or L^-T b, for the lower triangle L. With L^-1, no column's rounding depends on the
 * others. */
void bf_solve_lower(bf_matrix lower, bf_form form, bf_matrix b);

/* b = scale b L^-1, or scale b L^-T. */
void bf_solve_right(double scale, bf_matrix lower, bf_form form, bf_matrix b);

/* scale b^T A b for the symmetric A given by its lower triangle; `work` has b's shape. Parallel. */
void bf_quadratic_form(double scale, bf_matrix symmetric, bf_matrix b, bf_matrix work,
                       bf_matrix result);

#endif
