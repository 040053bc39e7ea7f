#include "gp/regression.h"

#include "base/student.h"
#include "linalg/cholesky.h"
#include "linalg/orthogonal.h"

#include <math.h>

enum {
    WAITING_ROWS = 1024
};

bf_status bf_regression_new(const bf_gp_problem *problem, bf_arena *arena, bf_regression *r,
                            bf_error *error) {
    size_t columns = problem->sites.trend.columns + 1;
    size_t waiting = bf_min(WAITING_ROWS, problem->sites.all.rows) + columns;
    *r = (bf_regression){.filled = columns};
    BF_TRY(bf_matrix_new(columns + waiting, columns, arena, &r->stack, error));
    BF_TRY(bf_matrix_new(columns, columns, arena, &r->update, error));
    return BF_NEW(arena, r->work, BF_QR_WORK * columns, error);
}

void bf_regression_reset(bf_regression *r) {
    r->filled = r->stack.columns;
    r->log_determinant = 0;
    bf_matrix_zero(bf_rows_of(r->stack, 0, r->filled));
}

void bf_regression_fold(bf_regression *r) {
    bf_qr(bf_rows_of(r->stack, 0, r->filled), r->work);
    r->filled = r->stack.columns;
    for (size_t j = 0; j < r->filled; j++) {
        bf_matrix_zero(bf_part(r->stack, j + 1, j, r->filled - j - 1, 1));
    }
}

void bf_regression_merge(bf_regression *part, bf_regression *whole) {
    for (size_t i = 0; i < part->filled; i++) {
        bf_regression_add(whole, bf_at(part->stack, i, 0), part->stack.stride, 1);
    }
    whole->log_determinant += part->log_determinant;
}

/* From the triangle [U q; 0 rho], since [U -q; 0 1]^-1 = [X mode; 0 1]. */
static void invert_triangle(bf_matrix triangle, bf_matrix update) {
    size_t rank = update.rows - 1;
    for (size_t j = 0; j <= rank; j++) {
        for (size_t i = 0; i <= j; i++) {
            *bf_at(update, j, i) = j < rank ? *bf_at(triangle, i, j) : -*bf_at(triangle, i, j);
        }
    }
    *bf_at(update, rank, rank) = 1;
    bf_invert_lower(update);
    for (size_t j = 0; j <= rank; j++) {
        for (size_t i = 0; i < j; i++) {
            *bf_at(update, i, j) = *bf_at(update, j, i);
            *bf_at(update, j, i) = 0;
        }
    }
}

double bf_regression_finish(bf_regression *r, bool is_flat, double count) {
    size_t rank = r->stack.columns - 1;
    bf_matrix_zero(r->update);
    for (size_t j = 0; !is_flat && j < rank; j++) {
        *bf_at(r->update, j, j) = 1;
        bf_regression_add(r, bf_at(r->update, 0, j), 1, 1);
    }
    bf_regression_fold(r);
    r->quadratic = pow(*bf_at(r->stack, rank, rank), 2);
    invert_triangle(r->stack, r->update);
    return -0.5 * (count * BF_LOG_TWO_PI + r->log_determinant +
                   bf_cholesky_log_determinant(bf_rows_of(r->stack, 0, rank)) + r->quadratic);
}

void bf_remainders(bf_matrix update, bf_matrix trend_and_residual, bf_matrix remainders) {
    size_t rank = update.rows - 1;
    bf_multiply(-1, bf_columns(trend_and_residual, 0, rank), BF_PLAIN, bf_rows_of(update, 0, rank),
                BF_PLAIN, 0, remainders);
    bf_simd()->add_scaled(remainders.rows, 1, bf_at(trend_and_residual, 0, rank),
                          bf_at(remainders, 0, rank));
}

void bf_leave_site_out(double precision, const double *dual, size_t stride, size_t columns,
                       double *error, double *variance) {
    double least = BF_LEAST_PIVOT * precision;
    for (size_t k = 0; k + 1 < columns; k++) {
        precision -= dual[k * stride] * dual[k * stride];
    }
    *variance = 1 / fmax(precision, least);
    *error = dual[(columns - 1) * stride] * *variance;
}
