#include "frame/thinning.h"

#include "base/sort.h"

/* 2^64 over the golden ratio. Its multiples spread evenly, and share no period with any table. */
static const uint64_t GOLDEN_STEP = 0x9E3779B97F4A7C15U;

bf_status bf_thinning_new(size_t capacity, size_t known, size_t inputs, bf_arena *arena,
                          bf_thinning **thinning, bf_error *error) {
    unsigned halvings = 0;
    while (known >> halvings > capacity) {
        halvings++;
    }
    capacity = known > 0 ? bf_min(known, capacity) : capacity;
    BF_TRY(BF_NEW(arena, *thinning, 1, error));
    (*thinning)->capacity = capacity;
    (*thinning)->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_init(&(*thinning)->halvings, halvings);
    return bf_block_new(capacity + 1, inputs, arena, &(*thinning)->rows, error);
}

static bool is_kept(size_t row, unsigned halvings) {
    return (uint64_t)row * GOLDEN_STEP <= UINT64_MAX >> halvings;
}

static void halve(bf_thinning *thinning) {
    bf_block *rows = &thinning->rows;
    unsigned halvings = ++thinning->halvings;
    size_t kept = 0;
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        if (is_kept(rows->rows[i], halvings)) {
            bf_block_copy_row(rows, i, rows, kept++);
        }
    }
    rows->inputs.rows = kept;
}

static void add_from(bf_thinning *thinning, const bf_block *block, size_t first) {
    bf_block *rows = &thinning->rows;
    for (size_t i = first; i < block->inputs.rows; i++) {
        if (is_kept(block->rows[i],
                    atomic_load_explicit(&thinning->halvings, memory_order_relaxed))) {
            bf_block_copy_row(block, i, rows, rows->inputs.rows++);
        }
        while (rows->inputs.rows > thinning->capacity) {
            halve(thinning);
        }
    }
}

void bf_thinning_add(bf_thinning *thinning, const bf_block *block) {
    unsigned halvings = thinning->halvings;
    size_t first = 0;
    while (first < block->inputs.rows && !is_kept(block->rows[first], halvings)) {
        first++;
    }
    if (first < block->inputs.rows) {
        pthread_mutex_lock(&thinning->lock);
        add_from(thinning, block, first);
        pthread_mutex_unlock(&thinning->lock);
    }
}

bf_status bf_thinning_rows(const bf_thinning *thinning, bf_arena *arena, bf_block *rows,
                           bf_error *error) {
    size_t count = thinning->rows.inputs.rows;
    double *numbers = NULL;
    size_t *order = NULL;
    BF_TRY(BF_NEW(arena, numbers, count, error));
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (double)thinning->rows.rows[i];
    }
    BF_TRY(bf_sort_order(numbers, count, arena, &order, error));
    BF_TRY(bf_block_new(count, thinning->rows.inputs.columns, arena, rows, error));
    bf_block_gather(&thinning->rows, order, rows);
    rows->inputs.rows = count;
    bf_pad_points(rows->inputs);
    return BF_OK;
}
