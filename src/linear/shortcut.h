/* Decides when a block's Gram matrix may be summed in plain doubles, in a quarter of the work.
 *
 * Rounding then moves the results by about 1e-16 times the condition number of the whole Gram
 * matrix, target included, scaled to a unit diagonal. More rows can only raise its least
 * eigenvalue. So once the rows so far are well conditioned, further ones are safe until some
 * diagonal entry has grown several times over, and then the question is asked again. */
#ifndef BF_LINEAR_SHORTCUT_H
#define BF_LINEAR_SHORTCUT_H

#include "linalg/matrix.h"
#include "linalg/precise.h"

typedef struct {
    bf_matrix work;
    double *ceilings; /* on the diagonal */
    bool is_open;
    size_t rows;
    size_t next_check; /* in rows */
} bf_shortcut;

bf_status bf_shortcut_new(size_t width, bf_arena *arena, bf_shortcut *shortcut, bf_error *error);

/* For a Gram matrix that starts again from zero. */
void bf_shortcut_reset(bf_shortcut *shortcut);

/* Whether to add to the upper triangle of `gram`, in doubles, a block with these column norms. */
bool bf_shortcut_allows(bf_shortcut *shortcut, bf_precise gram, size_t rows, const double *norms);

#endif
