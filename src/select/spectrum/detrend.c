#include "select/spectrum/detrend.h"

#include "frame/statistics.h"
#include "select/tuning.h"

/* On [-1/2, 1/2], each orthogonal polynomial is about a quarter the size of the last. This factor
 * keeps them all of order 1, so one with a smaller squared norm than the next is rounding error. */
static const double POWER_GROWTH = 4;
static const double NEGLIGIBLE_NORM = 1e-20;

/* Removes the projection on `direction` from `values`. */
static void project_out(size_t count, const double *direction, double *values) {
    const bf_simd_loops *simd = bf_simd();
    double norm = simd->dot(count, direction, direction);
    if (norm > NEGLIGIBLE_NORM) {
        simd->add_scaled(count, -simd->dot(count, direction, values) / norm, direction, values);
    }
}

double bf_unit_positions(bf_matrix column, double *position) {
    bf_range range = bf_range_of(column.rows, column.data);
    double span = range.high - range.low;
    for (size_t i = 0; i < column.rows; i++) {
        position[i] = span > 0 ? (column.data[i] - range.low) / span - 0.5 : 0;
    }
    return span;
}

/* Removes the least-squares polynomial from `values`. `powers` has room for degree + 1 columns. */
static void remove_polynomial(const double *position, size_t degree, bf_matrix powers,
                              double *values) {
    size_t count = powers.rows;
    bf_matrix_fill(bf_columns(powers, 0, 1), 1);
    project_out(count, powers.data, values);
    for (size_t d = 1; d <= degree; d++) {
        double *power = bf_at(powers, 0, d);
        bf_simd()->multiply(count, POWER_GROWTH, position, bf_at(powers, 0, d - 1), power);
        for (size_t lower = 0; lower < d; lower++) {
            project_out(count, bf_at(powers, 0, lower), power);
        }
        project_out(count, power, values);
    }
}

bf_status bf_remove_trends(bf_matrix inputs, size_t column, double *values, bf_error *error) {
    size_t degree =
        bf_min(BF_OTHER_TREND_DEGREE, inputs.rows / BF_ROWS_PER_TREND_COEFFICIENT / inputs.columns);
    bf_arena scratch = {0};
    bf_matrix work; /* the positions, and then the powers */
    size_t highest = bf_max(degree, BF_OWN_TREND_DEGREE);
    bf_status status = bf_matrix_new(inputs.rows, highest + 2, &scratch, &work, error);
    if (status == BF_OK) {
        bf_matrix powers = bf_columns(work, 1, highest + 1);
        for (size_t d = 0; d < inputs.columns; d++) {
            if (d != column) {
                bf_unit_positions(bf_columns(inputs, d, 1), work.data);
                remove_polynomial(work.data, degree, powers, values);
            }
        }
        bf_unit_positions(bf_columns(inputs, column, 1), work.data);
        remove_polynomial(work.data, BF_OWN_TREND_DEGREE, powers, values);
    }
    bf_arena_free(&scratch);
    return status;
}
