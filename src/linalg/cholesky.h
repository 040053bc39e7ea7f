/* The Cholesky factor and the inverse, in place on the lower triangle. Parallel, with results
 * that do not depend on the number of threads. */
#ifndef BF_LINALG_CHOLESKY_H
#define BF_LINALG_CHOLESKY_H

#include "linalg/matrix.h"

/* A becomes L, with A = L L^T. False if A is not positive definite. */
bool bf_cholesky(bf_matrix matrix);

/* L becomes L^-1. */
void bf_invert_lower(bf_matrix lower);

/* L becomes (L L^T)^-1. */
void bf_cholesky_invert(bf_matrix lower);

/* b = (L L^T)^-1 b */
void bf_cholesky_solve(bf_matrix lower, bf_matrix b);

/* log det(L L^T) */
double bf_cholesky_log_determinant(bf_matrix lower);

#endif
