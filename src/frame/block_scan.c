/* A pass over rows that are in one block already. */
#include "frame/rows.h"

typedef struct {
    bf_status status;
    bf_error error;
} outcome;

static bf_status visit_parts(const bf_block *block, const bf_pass *pass, size_t worker,
                             bf_error *error) {
    size_t total = block->inputs.rows;
    for (size_t first = worker * pass->block_rows; first < total;
         first += pass->workers * pass->block_rows) {
        bf_block part = bf_block_part(block, first, bf_min(pass->block_rows, total - first));
        BF_TRY(pass->visit(pass->context, &part, worker, error));
    }
    return BF_OK;
}

bf_status bf_block_scan(const bf_block *block, const bf_pass *pass, bf_error *error) {
    bf_arena scratch = {0};
    outcome *outcomes = NULL;
    BF_TRY(BF_NEW(&scratch, outcomes, pass->workers, error));
#pragma omp parallel for schedule(static) num_threads((int)pass->workers)
    for (size_t w = 0; w < pass->workers; w++) {
        outcomes[w].status = visit_parts(block, pass, w, &outcomes[w].error);
    }
    bf_status status = BF_OK;
    for (size_t w = 0; status == BF_OK && w < pass->workers; w++) {
        if (outcomes[w].status != BF_OK) {
            status = BF_FAIL_FROM(error, outcomes[w].status, &outcomes[w].error);
        }
    }
    bf_arena_free(&scratch);
    return status;
}
