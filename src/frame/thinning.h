/* An even sample of a pass's rows, which any of its threads may add to. Which rows it has depends
 * only on their numbers, so it repeats, and a table that fits is kept whole. */
#ifndef BF_FRAME_THINNING_H
#define BF_FRAME_THINNING_H

#include "frame/block.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    bf_block rows;
    size_t capacity;
    atomic_uint halvings; /* it has one row in 2 to this power */
    pthread_mutex_t lock;
} bf_thinning;

/* `known` is the number of rows to come, or 0. */
bf_status bf_thinning_new(size_t capacity, size_t known, size_t inputs, bf_arena *arena,
                          bf_thinning **thinning, bf_error *error);

void bf_thinning_add(bf_thinning *thinning, const bf_block *block);

/* Copies the rows in the order of their table, once the pass has ended. */
bf_status bf_thinning_rows(const bf_thinning *thinning, bf_arena *arena, bf_block *rows,
                           bf_error *error);

static inline bool bf_thinning_is_whole(const bf_thinning *thinning) {
    return thinning->halvings == 0;
}

#endif
