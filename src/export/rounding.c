/* Estimates how far rounding moves a mean. That is a sum of weights times terms and kernel values,
 * each of which is off by about its last digit, in the library as in exported code. It shows only
 * where huge weights cancel, as with hardly any noise or with nearly collinear terms. */
#include "export/export.h"

#include <float.h>
#include <math.h>

enum {
    POINTS = 16 /* a multiple of BF_PAD */
};

/* Writes the terms along the diagonal of the rows' ranges. */
static bf_status sample_terms(const bf_model *model, const bf_member *member, bf_arena *arena,
                              bf_matrix *terms, bf_error *error) {
    const bf_basis *basis = &member->resolved.basis;
    bf_matrix points;
    BF_TRY(bf_matrix_new(POINTS, member->inputs->count, arena, &points, error));
    BF_TRY(bf_matrix_new(POINTS, basis->term_count, arena, terms, error));
    for (size_t d = 0; model->ranges != NULL && d < points.columns; d++) {
        bf_range range = model->ranges[d];
        for (size_t i = 0; i < POINTS; i++) {
            double value = range.low + (range.high - range.low) * (double)i / (POINTS - 1);
            bool is_level = member->inputs->items[d].type == BF_COLUMN_CATEGORY;
            *bf_at(points, i, d) = is_level ? round(value) : value;
        }
    }
    bf_basis_values(basis, member->statistics.centers, points, *terms);
    return BF_OK;
}

/* The intercept is left out, since it cancels with nothing. */
static double size_of_terms(bf_matrix terms, const double *weights) {
    double largest = 0;
    for (size_t i = 0; i < terms.rows; i++) {
        double size = 0;
        for (size_t t = 1; t < terms.columns; t++) {
            size = hypot(size, weights[t] * *bf_at(terms, i, t));
        }
        largest = fmax(largest, size);
    }
    return largest;
}

static double norm_of_column(bf_matrix matrix, size_t column) {
    double norm = 0;
    for (size_t i = 0; i < matrix.rows; i++) {
        norm = hypot(norm, *bf_at(matrix, i, column));
    }
    return norm;
}

/* No kernel value is above the largest variance, which is the squared norm of a row of the root. */
static double size_of_kernel_part(const bf_posterior_tables *tables, size_t node) {
    const double *row = bf_at(tables->root, 0, node);

    double variance = 0;
    for (size_t i = 0; i < tables->sites; row += ++i) {
        variance = fmax(variance, bf_simd()->dot(i + 1, row, row));
    }
    return variance *
           hypot(norm_of_column(tables->dual, node), norm_of_column(tables->lift_dual, node));
}

bf_status bf_estimate_rounding(const bf_model *model, const bf_member *member,
                               const bf_posterior_tables *tables, bf_arena *arena, double *rounding,
                               bf_error *error) {
    bf_matrix terms;
    double size = 0;
    BF_TRY(sample_terms(model, member, arena, &terms, error));
    for (size_t k = 0; k < bf_node_count(member); k++) {
        double of_kernel = tables->sites > 0 ? size_of_kernel_part(tables, k) : 0;
        size += bf_node_weight(member, k) *
                hypot(size_of_terms(terms, bf_at(tables->weights, 0, k)), of_kernel);
    }
    *rounding = DBL_EPSILON * size / bf_member_target_scale(member);
    return BF_OK;
}
