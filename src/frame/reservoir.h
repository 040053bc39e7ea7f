/* An even sample of rows that come one after another (Vitter's algorithm R). */
#ifndef BF_FRAME_RESERVOIR_H
#define BF_FRAME_RESERVOIR_H

#include "base/random.h"
#include "frame/rows.h"

typedef struct {
    bf_block rows;
    size_t capacity;
    double seen;
    bf_random random;
} bf_reservoir;

bf_status bf_reservoir_new(size_t capacity, size_t inputs, uint64_t seed, bf_arena *arena,
                           bf_reservoir *reservoir, bf_error *error);

/* The block may itself be a sample, of `seen` rows. */
void bf_reservoir_add(bf_reservoir *reservoir, const bf_block *block, double seen);

bf_status bf_reservoir_add_rows(bf_reservoir *reservoir, bf_rows *rows, bf_error *error);

#endif
