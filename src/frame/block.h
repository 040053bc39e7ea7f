/* Complete, checked rows in the layout that the numerics use. */
#ifndef BF_FRAME_BLOCK_H
#define BF_FRAME_BLOCK_H

#include "frame/roles.h"
#include "linalg/matrix.h"

/* Sums of squares of such numbers, and of their inverses, stay well within range. */
#define BF_LARGEST_VALUE 1e120

typedef struct {
    /* A row per point and a column per input. Vector loops read on to a multiple of BF_PAD rows,
     * so the last row is repeated there. */
    bf_matrix inputs;
    /* By role, and filled with the neutral value where the table has no such column. The offset
     * includes the caller's mean function. */
    double *values[BF_ROLE_COUNT];
    /* In a pass with an observer: each target as the table has it, and the sum over the rows of the
     * log of its slope by the value that took its place. Else NULL and 0. */
    double *observed;
    double log_jacobian;
    size_t *rows;   /* each row's index in its table */
    size_t *places; /* for messages: its line in a file, or else its number from 1 */
    const char *place_word;
} bf_block;

/* Room for `capacity` rows, of which it has none yet. */
bf_status bf_block_new(size_t capacity, size_t inputs, bf_arena *arena, bf_block *block,
                       bf_error *error);

/* Returns the targets as the table has them. */
static inline const double *bf_observed_targets(const bf_block *block) {
    return block->observed != NULL ? block->observed : block->values[BF_TARGET];
}

static inline double bf_row_value(const bf_block *block, size_t row) {
    return block->values[BF_TARGET][row] - block->values[BF_OFFSET][row];
}

/* The inputs and then the roles, as one matrix. */
static inline bf_matrix bf_block_cells(const bf_block *block) {
    return bf_columns(block->inputs, 0, block->inputs.columns + BF_ROLE_COUNT);
}

/* Moves a result for two blocks from the top left of `whole` to the rows and columns of their
 * tables, and puts NaN where a row was skipped. */
void bf_spread_matrix(const bf_block *rows, const bf_block *columns, bf_matrix whole);

void bf_block_copy_row(const bf_block *source, size_t from, bf_block *destination, size_t to);

/* Copies all the rows in that order, and leaves the copy's count of rows as it is. */
void bf_block_gather(const bf_block *rows, const size_t *order, bf_block *sorted);

/* Returns a view of some rows. `first` is a multiple of BF_PAD. */
bf_block bf_block_part(const bf_block *block, size_t first, size_t count);

/* Repeats the last row up to a multiple of BF_PAD rows. */
void bf_pad_points(bf_matrix points);

/* Copies one row to contiguous memory. */
void bf_get_point(bf_matrix points, size_t row, double *point);

#endif
