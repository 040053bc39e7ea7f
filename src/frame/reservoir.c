#include "frame/reservoir.h"

bf_status bf_reservoir_new(size_t capacity, size_t inputs, uint64_t seed, bf_arena *arena,
                           bf_reservoir *reservoir, bf_error *error) {
    *reservoir = (bf_reservoir){.capacity = capacity,
                                .random = bf_random_start(seed, BF_STREAM_SUBSAMPLE, 2)};
    return bf_block_new(capacity, inputs, arena, &reservoir->rows, error);
}

static void offer(bf_reservoir *r, const bf_block *block, double weight) {
    for (size_t i = 0; i < block->inputs.rows; i++) {
        size_t place = r->rows.inputs.rows;
        r->seen += weight;
        if (place < r->capacity) {
            r->rows.inputs.rows++;
        } else {
            double draw = bf_random_uniform(&r->random) * r->seen / weight;
            place = draw < (double)r->capacity ? (size_t)draw : SIZE_MAX;
        }
        if (place != SIZE_MAX) {
            bf_block_copy_row(block, i, &r->rows, place);
        }
    }
    bf_pad_points(r->rows.inputs);
}

void bf_reservoir_add(bf_reservoir *reservoir, const bf_block *block, double seen) {
    offer(reservoir, block, block->inputs.rows > 0 ? seen / (double)block->inputs.rows : 1);
}

static bf_status visit(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)worker;
    (void)error;
    offer(context, block, 1);
    return BF_OK;
}

bf_status bf_reservoir_add_rows(bf_reservoir *reservoir, bf_rows *rows, bf_error *error) {
    return bf_rows_scan(rows, &(bf_pass){visit, reservoir, 1, BF_BLOCK_ROWS}, error);
}
