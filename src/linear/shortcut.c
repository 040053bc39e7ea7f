#include "linear/shortcut.h"

#include "linalg/cholesky.h"

#include <math.h>

/* On the trace of the scaled inverse, which exceeds the inverse of the least eigenvalue. */
static const double WORST_CONDITION = 3e4;
static const double GROWTH = 4;

/* Small inputs take no time anyway, and so always get every digit. */
enum {
    LEAST_ROWS = 8192,
    LEAST_ROWS_PER_COLUMN = 8
};

bf_status bf_shortcut_new(size_t width, bf_arena *arena, bf_shortcut *shortcut, bf_error *error) {
    BF_TRY(bf_matrix_new(width, width, arena, &shortcut->work, error));
    bf_shortcut_reset(shortcut);
    return BF_NEW(arena, shortcut->ceilings, width, error);
}

void bf_shortcut_reset(bf_shortcut *shortcut) {
    shortcut->is_open = false;
    shortcut->rows = 0;
    shortcut->next_check = bf_max(LEAST_ROWS, LEAST_ROWS_PER_COLUMN * shortcut->work.rows);
}

static double diagonal_of(bf_precise gram, size_t j) {
    return bf_precise_get(gram, j, j).high;
}

static bool is_well_conditioned(bf_precise gram, bf_matrix work) {
    for (size_t j = 0; j < gram.rows; j++) {
        for (size_t i = j; i < gram.rows; i++) {
            *bf_at(work, i, j) = bf_precise_get(gram, j, i).high / sqrt(diagonal_of(gram, i)) /
                                 sqrt(diagonal_of(gram, j));
        }
    }
    if (!bf_cholesky(work)) {
        return false;
    }
    bf_invert_lower(work);
    double trace = 0;
    for (size_t j = 0; j < gram.rows; j++) {
        trace += bf_simd()->dot(gram.rows - j, bf_at(work, j, j), bf_at(work, j, j));
    }
    return trace < WORST_CONDITION;
}

bool bf_shortcut_allows(bf_shortcut *shortcut, bf_precise gram, size_t rows, const double *norms) {
    if (shortcut->rows >= shortcut->next_check) {
        shortcut->is_open = is_well_conditioned(gram, shortcut->work);
        shortcut->next_check = 2 * shortcut->rows;
        for (size_t j = 0; j < gram.rows; j++) {
            shortcut->ceilings[j] = GROWTH * diagonal_of(gram, j);
        }
    }
    shortcut->rows += rows;
    for (size_t j = 0; shortcut->is_open && j < gram.rows; j++) {
        shortcut->is_open = diagonal_of(gram, j) + norms[j] * norms[j] <= shortcut->ceilings[j];
    }
    return shortcut->is_open;
}
