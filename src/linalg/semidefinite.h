/* Covariance matrices that may be singular. */
#ifndef BF_LINALG_SEMIDEFINITE_H
#define BF_LINALG_SEMIDEFINITE_H

#include "linalg/matrix.h"

/* covariance(order[i], order[j]) = (F F^T)(i, j), where F is lower triangular with as many
 * columns as the rank. */
typedef struct {
    bf_matrix factor;
    size_t *order;
} bf_root;

/* Pivoted Cholesky of the lower triangle. A variance counts as 0 once it is rounding error
 * relative to magnitudes[i], the variance that it was computed from; NULL means the diagonal. */
bf_status bf_semidefinite_root(bf_matrix covariance, const double *magnitudes, bf_arena *arena,
                               bf_root *root, bf_error *error);

/* Adds F z to values[i * stride], in the covariance's order. `work` holds a value per row. */
void bf_root_add(const bf_root *root, const double *z, double *work, double *values, size_t stride);

/* Fails with "WHAT is not symmetric", or the like, unless it is a covariance. */
bf_status bf_check_covariance(bf_matrix covariance, const char *what, bf_arena *scratch,
                              bf_error *error);

#endif
