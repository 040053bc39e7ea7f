#include "optimize/krylov.h"

#include "simd/simd.h"

#include <math.h>

enum {
    MOST_DIRECTIONS = 128
};

/* The basis ends with a direction that adds under this share to the gain that the step promises. */
static const double NEGLIGIBLE_GAIN = 1e-4;

bf_status bf_krylov_new(size_t size, bf_arena *arena, bf_krylov *space, bf_error *error) {
    BF_TRY(bf_matrix_new(size, MOST_DIRECTIONS + 1, arena, &space->basis, error));
    BF_TRY(BF_NEW(arena, space->diagonal, MOST_DIRECTIONS, error));
    BF_TRY(BF_NEW(arena, space->below, MOST_DIRECTIONS, error));
    BF_TRY(BF_NEW(arena, space->pivots, MOST_DIRECTIONS, error));
    return BF_NEW(arena, space->solution, MOST_DIRECTIONS, error);
}

/* Makes column k a unit vector that is 0 where held, and orthogonal to those before it. Returns the
 * length that was left of it. */
static double normalise(const bf_krylov *space, size_t k, const bool *is_held) {
    const bf_simd_loops *simd = bf_simd();
    size_t size = space->basis.rows;
    double *own = bf_at(space->basis, 0, k);
    for (size_t i = 0; i < size; i++) {
        own[i] = is_held[i] ? 0 : own[i];
    }
    for (size_t j = k; j-- > 0;) {
        const double *other = bf_at(space->basis, 0, j);
        simd->add_scaled(size, -simd->dot(size, own, other), other, own);
    }
    double length = sqrt(simd->dot(size, own, own));
    for (size_t i = 0; length > 0 && i < size; i++) {
        own[i] /= length;
    }
    return length;
}

void bf_krylov_span(bf_krylov *space, bf_matrix matrix, const double *g, const bool *is_held) {
    size_t size = matrix.rows;
    for (size_t i = 0; i < size; i++) {
        *bf_at(space->basis, i, 0) = g[i];
    }
    space->norm = normalise(space, 0, is_held);
    double gain = 0;
    double side = space->norm; /* the latest entry of L^-1 Q^T g, with L D L^T the tridiagonal */
    double reduction = 0;
    for (space->count = 0; space->count < MOST_DIRECTIONS && side != 0;) {
        size_t k = space->count++;
        bf_matrix next = bf_columns(space->basis, k + 1, 1);
        bf_multiply(1, matrix, BF_PLAIN, bf_columns(space->basis, k, 1), BF_PLAIN, 0, next);
        space->diagonal[k] = bf_simd()->dot(size, next.data, bf_at(space->basis, 0, k));
        space->below[k] = normalise(space, k + 1, is_held);
        double pivot = space->diagonal[k] - reduction;
        gain += side * side / pivot;
        if (!(side * side / pivot > NEGLIGIBLE_GAIN * gain)) {
            break;
        }
        side *= -space->below[k] / pivot;
        reduction = space->below[k] * space->below[k] / pivot;
    }
}

bool bf_krylov_solve(bf_krylov *space, double damping, double *x) {
    double *y = space->solution;
    for (size_t k = 0; k < space->count; k++) {
        double ratio = k > 0 ? space->below[k - 1] / space->pivots[k - 1] : 0;
        space->pivots[k] = space->diagonal[k] + damping - (k > 0 ? ratio * space->below[k - 1] : 0);
        y[k] = k > 0 ? -ratio * y[k - 1] : space->norm;
        if (!(space->pivots[k] > 0)) {
            return false;
        }
    }
    bf_matrix_zero(bf_matrix_of(x, space->basis.rows, 1));
    for (size_t k = space->count; k-- > 0;) {
        y[k] = (y[k] - (k + 1 < space->count ? space->below[k] * y[k + 1] : 0)) / space->pivots[k];
        bf_simd()->add_scaled(space->basis.rows, y[k], bf_at(space->basis, 0, k), x);
    }
    return true;
}
