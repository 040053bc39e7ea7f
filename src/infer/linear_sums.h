/* One pass over a linear model's rows under a likelihood that is not normal. It gives the log
 * likelihood and its first two derivatives, as an array that adds up over parts of the rows. */
#ifndef BF_INFER_LINEAR_SUMS_H
#define BF_INFER_LINEAR_SUMS_H

#include "likelihood/likelihood.h"
#include "linear/row_statistics.h"

/* Where the derivatives are taken. Their coordinates are the weights of the centred terms, the log
 * of the noise, and the coordinate of the degrees of freedom. */
typedef struct {
    const bf_basis *basis;
    const double *centers; /* as row statistics have them */
    bf_likelihood likelihood;
    const double *weights;
    /* If this is NaN, the sums are instead those of least squares on the values that the rows point
     * to, which start a fit. */
    double noise;
    bool learns_noise;
    bool learns_degrees;
} bf_linear_point;

enum {
    BF_FAMILY_COORDINATES = 2
};

/* The array begins with these. The gradient follows, and then minus the Hessian's lower triangle.
 */
enum {
    BF_SUM_ROWS,
    BF_SUM_CENSORED,
    BF_SUM_VALUE,
    BF_SUM_PRECISION,       /* of the rows' stand-ins */
    BF_SUM_PRECISION_SLOPE, /* by the log of the noise */
    BF_SUM_FIELDS
};

static inline size_t bf_linear_coordinates(const bf_basis *basis) {
    return basis->term_count + BF_FAMILY_COORDINATES;
}

static inline size_t bf_linear_sum_count(const bf_basis *basis) {
    return BF_SUM_FIELDS + bf_linear_coordinates(basis) * (bf_linear_coordinates(basis) + 1);
}

static inline double *bf_gradient_in(double *sums) {
    return sums + BF_SUM_FIELDS;
}

static inline bf_matrix bf_curvature_in(const bf_basis *basis, double *sums) {
    size_t size = bf_linear_coordinates(basis);
    return bf_matrix_of(bf_gradient_in(sums) + size, size, size);
}

/* Rows in heavy tails count with more curvature than they have, so that the sum is positive. This
 * upper triangle has the excess. It lies in the half of the Hessian that is otherwise unused. */
static inline bf_matrix bf_excess_curvature_in(const bf_basis *basis, double *sums) {
    return bf_part(bf_curvature_in(basis, sums), 0, 1, basis->term_count, basis->term_count);
}

/* Adds the rows of the block, or if that is NULL those of a pass. */
bf_status bf_add_linear_sums(const bf_linear_point *point, const bf_block *block, bf_rows *rows,
                             double *sums, bf_error *error);

#endif
