#include "frame/rows.h"

#include "simd/simd.h"

#include <math.h>
#include <string.h>

/* What one thread of a pass owns. */
typedef struct {
    bf_block block;
    double *point;
    size_t kept;
    size_t skipped;
    size_t *missing; /* cells, by column of the block */
    bf_status status;
    bf_error error;
} worker_state;

typedef struct {
    bf_rows *rows;
    const bf_pass *pass;
    worker_state *workers;
    const bf_table *batch;
    size_t rows_before; /* in earlier batches */
} scan;

static bool is_role_read(const bf_rows *rows, bf_role role) {
    const char *name = rows->roles->columns[role];
    if (name == NULL ||
        (rows->purpose == BF_TO_PREDICT && (role == BF_TARGET || role == BF_COUNT))) {
        return false;
    }
    bool is_optional = rows->purpose != BF_TO_FIT && (role == BF_NOISE || role == BF_COUNT);
    return !is_optional || bf_strings_find(&rows->table->names, name) != SIZE_MAX;
}

bf_status bf_rows_bind(bf_rows *rows, bf_arena *arena, bf_error *error) {
    size_t inputs = rows->roles->inputs.count;
    BF_TRY(BF_NEW(arena, rows->sources, inputs + BF_ROLE_COUNT, error));
    BF_TRY(BF_NEW(arena, rows->wanted, rows->table->names.count, error));
    for (size_t k = 0; k < inputs + BF_ROLE_COUNT; k++) {
        rows->sources[k] = SIZE_MAX;
        if (k < inputs || is_role_read(rows, (bf_role)(k - inputs))) {
            const char *name =
                k < inputs ? rows->roles->inputs.items[k] : rows->roles->columns[k - inputs];
            BF_TRY(bf_table_find(rows->table, name, &rows->sources[k], error));
            rows->wanted[rows->sources[k]] = true;
        }
    }
    return BF_OK;
}

bf_status bf_rows_columns_used(bf_rows *rows, bool *used, bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = bf_rows_bind(rows, &scratch, error);
    if (status == BF_OK) {
        memcpy(used, rows->wanted, rows->table->names.count * sizeof *used);
    }
    bf_arena_free(&scratch);
    return status;
}

double bf_rows_expected(const bf_rows *rows) {
    return rows->table->next != NULL ? 1e9 : (double)rows->table->rows;
}

bool bf_rows_can_repeat(const bf_rows *rows) {
    return rows->table->next == NULL || rows->table->rewind != NULL;
}

/* A row-major table is read in strips of rows, so that each cache line is fetched once. */
enum {
    STRIP = 32,
    CACHE_LINE = 8 /* doubles */
};

/* The hardware does not foresee that pattern. The columns that share a cache line each ask for a
 * part of the next strip. */
static void prefetch_share(const double *next_strip, ptrdiff_t stride, size_t column) {
    size_t first = column % CACHE_LINE * (STRIP / CACHE_LINE);
    for (size_t i = first; i < first + STRIP / CACHE_LINE; i++) {
        __builtin_prefetch(next_strip + (ptrdiff_t)i * stride, 0, 2);
    }
}

static void copy_strip(bf_column column, size_t count, double *restrict to) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        to[i] = column.values[(ptrdiff_t)i * column.stride];
    }
}

static void copy_cells(const scan *s, size_t first, bf_matrix cells) {
    for (size_t k = 0; k < cells.columns; k++) {
        if (s->rows->sources[k] == SIZE_MAX) {
            bool is_count = k == cells.columns - BF_ROLE_COUNT + BF_COUNT;
            bf_matrix_fill(bf_columns(cells, k, 1), is_count ? 1 : 0);
        }
    }
    for (size_t top = 0; top < cells.rows; top += STRIP) {
        bool has_next = first + top + 2 * (size_t)STRIP <= s->batch->rows;
        for (size_t k = 0; k < cells.columns; k++) {
            if (s->rows->sources[k] == SIZE_MAX) {
                continue;
            }
            bf_column column = s->batch->columns[s->rows->sources[k]];
            column.values += (ptrdiff_t)(first + top) * column.stride;
            if (has_next) {
                prefetch_share(column.values + STRIP * column.stride, column.stride, k);
            }
            copy_strip(column, bf_min(STRIP, cells.rows - top), bf_at(cells, top, k));
        }
    }
}

/* The quick test that nearly every block passes. */
static bool is_clean(const bf_block *block) {
    bf_matrix cells = bf_block_cells(block);
    bool clean = true;
    for (size_t k = 0; k < cells.columns; k++) {
        const double *column = bf_at(cells, 0, k);
        clean &= bf_simd()->dot(cells.rows, column, column) < BF_LARGEST_VALUE * BF_LARGEST_VALUE;
    }
    for (size_t i = 0; i < cells.rows; i++) {
        clean &= block->values[BF_NOISE][i] >= 0 && block->values[BF_COUNT][i] > 0;
    }
    return clean;
}

static bf_status check_row(const scan *s, worker_state *worker, size_t i, bool *is_complete) {
    const bf_block *block = &worker->block;
    bf_matrix cells = bf_block_cells(block);
    size_t noise = block->inputs.columns + BF_NOISE;
    size_t count = block->inputs.columns + BF_COUNT;
    *is_complete = true;
    for (size_t k = 0; k < cells.columns; k++) {
        double value = *bf_at(cells, i, k);
        const char *fault = NULL;
        if (fabs(value) > BF_LARGEST_VALUE) {
            fault = isinf(value) ? "is not a finite number" : "is too large (beyond 1e120)";
        } else if (value < 0 && (k == noise || k == count)) {
            fault = k == noise ? "is a negative sd" : "is a negative count";
        }
        if (fault != NULL) {
            return BF_FAIL(&worker->error, BF_ERROR_DATA, "%s %zu, column '%s': %g %s",
                           block->place_word, block->places[i],
                           s->batch->names.items[s->rows->sources[k]], value, fault);
        }
        worker->missing[k] += isnan(value) != 0;
        *is_complete &= !isnan(value) || (k == noise && s->rows->purpose == BF_TO_PREDICT);
    }
    return BF_OK;
}

static bf_status drop_incomplete(const scan *s, worker_state *worker) {
    bf_block *block = &worker->block;
    size_t kept = 0;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bool is_complete = false;
        BF_TRY(check_row(s, worker, i, &is_complete));
        if (is_complete && block->values[BF_COUNT][i] > 0) {
            bf_block_copy_row(block, i, block, kept++);
        }
        worker->skipped += !is_complete;
    }
    block->inputs.rows = kept;
    return BF_OK;
}

static bf_status add_mean_function(const bf_options *definition, worker_state *worker) {
    bf_block *block = &worker->block;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_get_point(block->inputs, i, worker->point);
        double mean =
            definition->mean(worker->point, block->inputs.columns, definition->mean_context);
        if (!(fabs(mean) <= BF_LARGEST_VALUE)) {
            return BF_FAIL(&worker->error, BF_ERROR_DATA, "%s %zu: the mean function gave %g",
                           block->place_word, block->places[i], mean);
        }
        block->values[BF_OFFSET][i] += mean;
    }
    return BF_OK;
}

/* Fills the worker's block from the batch, starting at row `first`. */
static bf_status gather(const scan *s, size_t first, worker_state *worker) {
    bf_block *block = &worker->block;
    block->inputs.rows = bf_min(s->pass->block_rows, s->batch->rows - first);
    copy_cells(s, first, bf_block_cells(block));
    const size_t *lines = s->batch->lines;
    block->place_word = lines != NULL ? "line" : "row";
    for (size_t i = 0; i < block->inputs.rows; i++) {
        block->rows[i] = s->rows_before + first + i;
        block->places[i] = lines != NULL ? lines[first + i] : block->rows[i] + 1;
    }
    if (!is_clean(block)) {
        BF_TRY(drop_incomplete(s, worker));
    }
    bf_pad_points(block->inputs);
    const bf_options *definition = s->rows->definition;
    return definition != NULL && definition->mean != NULL ? add_mean_function(definition, worker)
                                                          : BF_OK;
}

static bf_status visit_blocks(const scan *s, size_t start, size_t end, size_t index) {
    worker_state *worker = &s->workers[index];
    for (size_t b = start; b < end; b++) {
        BF_TRY(gather(s, b * s->pass->block_rows, worker));
        worker->kept += worker->block.inputs.rows;
        if (worker->block.inputs.rows > 0) {
            BF_TRY(s->pass->visit(s->pass->context, &worker->block, index, &worker->error));
        }
    }
    return BF_OK;
}

/* Each worker takes a fixed stretch, so results repeat and the first fault is the one reported. */
static bf_status scan_batch(scan *s, bf_error *error) {
    size_t blocks = (s->batch->rows + s->pass->block_rows - 1) / s->pass->block_rows;
    size_t team = bf_max(1, bf_min(s->pass->workers, blocks));
#pragma omp parallel for schedule(static) num_threads((int)team)
    for (size_t w = 0; w < team; w++) {
        s->workers[w].status = visit_blocks(s, blocks * w / team, blocks * (w + 1) / team, w);
    }
    for (size_t w = 0; w < team; w++) {
        if (s->workers[w].status != BF_OK) {
            return BF_FAIL(error, s->workers[w].status, "%s", s->workers[w].error.message);
        }
    }
    s->rows_before += s->batch->rows;
    return BF_OK;
}

static bf_status scan_table(scan *s, bf_arena *scratch, bf_error *error) {
    bf_rows *rows = s->rows;
    size_t inputs = rows->roles->inputs.count;
    BF_TRY(BF_NEW(scratch, s->workers, s->pass->workers, error));
    for (size_t w = 0; w < s->pass->workers; w++) {
        BF_TRY(bf_block_new(s->pass->block_rows, inputs, scratch, &s->workers[w].block, error));
        BF_TRY(BF_NEW(scratch, s->workers[w].missing, inputs + BF_ROLE_COUNT, error));
        BF_TRY(BF_NEW(scratch, s->workers[w].point, inputs, error));
    }
    if (rows->table->next == NULL) {
        s->batch = rows->table;
        return scan_batch(s, error);
    }
    BF_TRY(bf_table_rewind(rows->table, error));
    BF_TRY(bf_table_next(rows->table, rows->wanted, &s->batch, error));
    while (s->batch != NULL) {
        BF_TRY(scan_batch(s, error));
        BF_TRY(bf_options_report(rows->options, "reading rows", error));
        BF_TRY(bf_table_next(rows->table, rows->wanted, &s->batch, error));
    }
    return BF_OK;
}

static const char *emptiest_column(const scan *s) {
    const bf_rows *rows = s->rows;
    const size_t *missing = s->workers[0].missing;
    size_t emptiest = 0;
    for (size_t k = 0; k < rows->roles->inputs.count + BF_ROLE_COUNT; k++) {
        emptiest = missing[k] > missing[emptiest] ? k : emptiest;
    }
    return missing[emptiest] > 0 ? rows->table->names.items[rows->sources[emptiest]] : NULL;
}

static bf_status count_rows(const scan *s, bf_error *error) {
    size_t kept = 0;
    s->rows->skipped = 0;
    for (size_t w = 0; w < s->pass->workers; w++) {
        kept += s->workers[w].kept;
        s->rows->skipped += s->workers[w].skipped;
    }
    if (kept > 0 || s->rows->purpose == BF_TO_PREDICT) {
        return BF_OK;
    }
    if (s->rows_before == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "there are no rows");
    }
    if (emptiest_column(s) == NULL) {
        return BF_FAIL(error, BF_ERROR_DATA, "no row can be used: the counts are 0");
    }
    return BF_FAIL(error, BF_ERROR_DATA,
                   "no row can be used: each has a missing value, most often in column '%s'",
                   emptiest_column(s));
}

bf_status bf_rows_scan(bf_rows *rows, const bf_pass *pass, bf_error *error) {
    scan s = {.rows = rows, .pass = pass};
    bf_arena scratch = {0};
    bf_status status = scan_table(&s, &scratch, error);
    if (status == BF_OK) {
        status = count_rows(&s, error);
    }
    bf_arena_free(&scratch);
    return status;
}

static bf_status append_block(void *context, const bf_block *block, size_t worker,
                              bf_error *error) {
    (void)worker;
    (void)error;
    bf_block *all = context;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_block_copy_row(block, i, all, all->inputs.rows++);
    }
    return BF_OK;
}

bf_status bf_rows_append(bf_rows *rows, bf_block *block, bf_error *error) {
    bf_pass pass = {
        .visit = append_block, .context = block, .workers = 1, .block_rows = BF_BLOCK_ROWS};
    BF_TRY(bf_rows_scan(rows, &pass, error));
    bf_pad_points(block->inputs);
    return BF_OK;
}
