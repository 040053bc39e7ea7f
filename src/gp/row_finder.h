/* Finds a row among a GP's own, which are sorted only within each update. */
#ifndef BF_GP_ROW_FINDER_H
#define BF_GP_ROW_FINDER_H

#include "frame/block.h"

typedef struct {
    const bf_block *rows;
    bool has_noise;
    double *keys;  /* a hash of each row */
    size_t *order; /* of the rows, by their keys */
} bf_row_finder;

/* `has_noise` says that the known noise comes from a column, and not from filled inputs. */
bf_status bf_row_finder_new(const bf_block *rows, bool has_noise, bf_arena *arena,
                            bf_row_finder *finder, bf_error *error);

/* The row that equals row i of the block in all but its count; SIZE_MAX if there is none. */
size_t bf_find_row(const bf_row_finder *finder, const bf_block *block, size_t i);

#endif
