/* The few directions in which a large Newton step lies, whatever its damping.
 *
 * For a symmetric A, Lanczos's recurrence makes an orthonormal basis Q of g, A g, A^2 g and so on,
 * in which A is tridiagonal. Solving (A + damping I) x = g there is what conjugate gradients do. */
#ifndef BF_OPTIMIZE_KRYLOV_H
#define BF_OPTIMIZE_KRYLOV_H

#include "linalg/matrix.h"

typedef struct {
    bf_matrix basis;
    size_t count; /* of its columns that are in use */
    double norm;  /* of g */
    double *diagonal;
    double *below;
    double *pivots;
    double *solution;
} bf_krylov;

bf_status bf_krylov_new(size_t size, bf_arena *arena, bf_krylov *space, bf_error *error);

/* Finds the basis for the rows and columns that are not held. */
void bf_krylov_span(bf_krylov *space, bf_matrix matrix, const double *g, const bool *is_held);

/* Sets x, and returns false if the damped matrix is not positive definite. */
bool bf_krylov_solve(bf_krylov *space, double damping, double *x);

#endif
