#include "frame/rows.h"

#include "frame/complete.h"
#include "frame/labels.h"
#include "frame/stream.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

/* What one thread of a pass owns. */
typedef struct {
    bf_block block;
    double *point;
    bf_range *ranges; /* by column of the block */
    bf_census census;
    bf_status status;
    bf_error error;
} worker_state;

typedef struct {
    bf_rows *rows;
    const bf_pass *pass;
    worker_state *workers;
    const bf_table *batch;
    double **translations; /* of the batch's levels */
    double reported;       /* when progress last was */
    atomic_bool is_cancelled;
} scan;

static const double SECONDS_BETWEEN_REPORTS = 0.05;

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

/* Returns what a row has in the k-th column of a block, if the table lacks that. */
static double absent_value(const bf_roles *roles, size_t k) {
    return k < roles->inputs.count ? bf_unseen_gap(&roles->inputs.items[k])
                                   : bf_neutral_value(roles, (bf_role)(k - roles->inputs.count));
}

static void copy_cells(const scan *s, size_t first, bf_matrix cells) {
    for (size_t k = 0; k < cells.columns; k++) {
        if (s->rows->sources[k] == SIZE_MAX) {
            bf_matrix_fill(bf_columns(cells, k, 1), absent_value(s->rows->roles, k));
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

static void translate_levels(const scan *s, bf_matrix inputs) {
    for (size_t d = 0; d < inputs.columns; d++) {
        double *values = bf_at(inputs, 0, d);
        bool is_optional = bf_is_group(&s->rows->roles->inputs, d) && s->rows->purpose != BF_TO_FIT;
        double gap = is_optional ? absent_value(s->rows->roles, d) : NAN;
        for (size_t i = 0; s->translations[d] != NULL && i < inputs.rows; i++) {
            values[i] = isnan(values[i]) ? gap : s->translations[d][(size_t)values[i]];
        }
    }
}

/* Finds each column's range, and makes the quick test that nearly every block passes. */
static bool measure_block(worker_state *worker) {
    bf_matrix cells = bf_block_cells(&worker->block);
    const bf_range *roles = worker->ranges + worker->block.inputs.columns;
    bool is_clean = true;
    for (size_t k = 0; cells.rows > 0 && k < cells.columns; k++) {
        bf_range range = bf_range_of(cells.rows, bf_at(cells, 0, k));
        is_clean &= range.low >= -BF_LARGEST_VALUE && range.high <= BF_LARGEST_VALUE;
        worker->ranges[k] = range;
    }
    return is_clean && roles[BF_NOISE].low >= 0 && roles[BF_COUNT].low > 0;
}

static void count_block(const scan *s, worker_state *worker) {
    const bf_block *block = &worker->block;
    bf_matrix cells = bf_block_cells(block);
    bf_census *census = &worker->census;
    bf_range sides = worker->ranges[block->inputs.columns + BF_DETAIL];
    census->kept += cells.rows;
    census->has_limits |=
        !bf_detail_is_size(s->rows->roles->detail) && (sides.low != 0 || sides.high != 0);
    census->last_place = block->places[cells.rows - 1];
    census->last_target = block->values[BF_TARGET][cells.rows - 1];
    census->place_word = block->place_word;
    for (size_t k = 0; s->rows->purpose != BF_TO_PREDICT && k < cells.columns; k++) {
        size_t source = s->rows->sources[k];
        if (source != SIZE_MAX) {
            bool is_derived =
                k >= bf_own_count(&s->rows->roles->inputs) && k < block->inputs.columns;
            bool is_number = s->batch->columns[source].type == BF_COLUMN_NUMBER && !is_derived;
            bf_screen_add(&census->screens[k], cells.rows, is_number ? bf_at(cells, 0, k) : NULL,
                          worker->ranges[k]);
        }
    }
}

/* Tells whether row i has all its roles, and counts the own inputs that it lacks. */
static bf_status check_row(const scan *s, worker_state *worker, size_t i, bool *is_complete,
                           size_t *gaps) {
    const bf_block *block = &worker->block;
    size_t own = bf_own_count(&s->rows->roles->inputs);
    size_t first_derived = bf_first_derived(&s->rows->roles->inputs);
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
        if (isnan(value) && (k < first_derived || k >= block->inputs.columns)) {
            worker->census.missing[k]++;
            *gaps += k < own;
            *is_complete &= k < own || (k == noise && s->rows->purpose == BF_TO_PREDICT);
        }
    }
    return BF_OK;
}

static bf_status fill_or_drop(const scan *s, worker_state *worker) {
    bf_block *block = &worker->block;
    size_t kept = 0;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bool is_complete = false;
        size_t gaps = 0;
        BF_TRY(check_row(s, worker, i, &is_complete, &gaps));
        is_complete &= bf_rows_take_gaps(s->rows, gaps);
        if (is_complete && block->values[BF_COUNT][i] > 0) {
            bf_fill_row(&s->rows->roles->inputs, block, i);
            worker->census.filled += gaps > 0;
            bf_block_copy_row(block, i, block, kept++);
        }
        worker->census.skipped += !is_complete;
    }
    block->inputs.rows = kept;
    return BF_OK;
}

static bf_status add_mean_function(const bf_rows *rows, worker_state *worker) {
    const bf_options *definition = rows->definition;
    bf_block *block = &worker->block;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        bf_get_point(block->inputs, i, worker->point);
        double mean = definition->mean(worker->point, bf_own_count(&rows->roles->inputs),
                                       definition->mean_context);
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
    translate_levels(s, block->inputs);
    const size_t *lines = s->batch->lines;
    block->place_word = lines != NULL && !s->batch->counts_rows ? "line" : "row";
    for (size_t i = 0; i < block->inputs.rows; i++) {
        block->rows[i] = s->rows->rows_passed + first + i;
        block->places[i] = lines != NULL ? lines[first + i] : block->rows[i] + 1;
    }
    BF_TRY(bf_read_labels(s->rows, s->batch, first, s->translations, block, &worker->error));
    if (!measure_block(worker)) {
        BF_TRY(fill_or_drop(s, worker));
        measure_block(worker);
    }
    if (s->rows->ranges != NULL &&
        bf_limit_points(&s->rows->roles->inputs, s->rows->ranges, block)) {
        measure_block(worker);
    }
    if (s->rows->roles->inputs.derived > 0) {
        BF_TRY(bf_derive_inputs(&s->rows->roles->inputs, block, &worker->error));
        measure_block(worker);
    }
    bf_pad_points(block->inputs);
    const bf_options *definition = s->rows->definition;
    return definition != NULL && definition->mean != NULL ? add_mean_function(s->rows, worker)
                                                          : BF_OK;
}

static bf_status observe(const bf_rows *rows, worker_state *worker) {
    bf_block *block = &worker->block;
    if (block->observed == NULL) {
        return BF_OK;
    }
    memcpy(block->observed, block->values[BF_TARGET], block->inputs.rows * sizeof(double));
    return rows->observer.observe(rows->observer.context, rows->roles->columns[BF_TARGET], block,
                                  &worker->error);
}

/* Worker 0 runs on the caller's thread. */
static bf_status watch_progress(scan *s, size_t index) {
    const char *stage = s->rows->purpose == BF_TO_FIT ? "reading rows" : "predicting";
    if (index == 0 && !s->is_cancelled && omp_get_wtime() > s->reported + SECONDS_BETWEEN_REPORTS) {
        s->is_cancelled = bf_options_report(s->rows->options, stage, NULL) != BF_OK;
        s->reported = omp_get_wtime();
    }
    return s->is_cancelled
               ? BF_FAIL(&s->workers[index].error, BF_CANCELLED, "cancelled while %s", stage)
               : BF_OK;
}

static bf_status visit_blocks(scan *s, size_t start, size_t end, size_t index) {
    worker_state *worker = &s->workers[index];
    for (size_t b = start; b < end; b++) {
        BF_TRY(watch_progress(s, index));
        BF_TRY(gather(s, b * s->pass->block_rows, worker));
        if (worker->block.inputs.rows == 0) {
            continue;
        }
        count_block(s, worker);
        BF_TRY(observe(s->rows, worker));
        if (s->rows->thinning != NULL) {
            bf_thinning_add(s->rows->thinning, &worker->block);
        }
        if (s->pass->visit != NULL) {
            BF_TRY(s->pass->visit(s->pass->context, &worker->block, index, &worker->error));
        }
    }
    return BF_OK;
}

/* Each worker takes a fixed stretch, so results repeat and the first fault is the one reported. */
static bf_status visit_batch(scan *s, bf_error *error) {
    size_t blocks = (s->batch->rows + s->pass->block_rows - 1) / s->pass->block_rows;
    size_t team = bf_max(1, bf_min(s->pass->workers, blocks));
#pragma omp parallel for schedule(static) num_threads((int)team)
    for (size_t w = 0; w < team; w++) {
        s->workers[w].status = visit_blocks(s, blocks * w / team, blocks * (w + 1) / team, w);
    }
    for (size_t w = 0; w < team; w++) {
        if (s->workers[w].status != BF_OK) {
            return BF_FAIL_FROM(error, s->workers[w].status, &s->workers[w].error);
        }
    }
    s->rows->rows_passed += s->batch->rows;
    return BF_OK;
}

static double missing_targets(const scan *s) {
    double count = 0;
    for (size_t w = 0; w < s->pass->workers; w++) {
        count += s->workers[w].census.missing[s->rows->roles->inputs.count + BF_TARGET];
    }
    return count;
}

static bf_status keep_unfinished(const scan *s, bf_error *error) {
    const bf_rows *rows = s->rows;
    const bf_inputs *inputs = &rows->roles->inputs;
    const bf_column *target = &s->batch->columns[rows->sources[inputs->count + BF_TARGET]];
    for (size_t i = 0; i < s->batch->rows; i++) {
        double *run = NULL;
        if (isnan(bf_cell(target, i))) {
            BF_TRY(
                bf_unfinished_next(rows->unfinished, inputs, rows->unfinished_arena, &run, error));
        }
        if (run == NULL) {
            continue;
        }
        for (size_t d = 0; d < bf_own_count(inputs); d++) {
            double value = bf_cell(&s->batch->columns[rows->sources[d]], i);
            bool is_level = s->translations[d] != NULL && !isnan(value);
            run[d] = is_level ? s->translations[d][(size_t)value] : value;
        }
        bf_unfinished_keep(rows->unfinished, inputs);
    }
    return BF_OK;
}

static bf_status translate_and_visit(scan *s, bf_arena *scratch, bf_error *error) {
    double missing = missing_targets(s);
    BF_TRY(bf_rows_translations(s->rows, s->batch, scratch, &s->translations, error));
    BF_TRY(visit_batch(s, error));
    bool has_more = s->rows->unfinished != NULL && missing_targets(s) > missing;
    return has_more ? keep_unfinished(s, error) : BF_OK;
}

static bf_status scan_batch(scan *s, bf_error *error) {
    bf_rows *rows = s->rows;
    bf_arena scratch = {0};
    bf_strings *new_levels = NULL;
    const bf_table *given = s->batch;
    bf_status status = bf_rows_label_groups(rows, &scratch, &s->batch, error);
    if (status == BF_OK && rows->pauses_at_new_levels) {
        status = bf_rows_new_levels(rows, s->batch, &scratch, &new_levels, error);
    }
    rows->paused_at = new_levels != NULL ? given : NULL;
    if (status == BF_OK && new_levels == NULL) {
        status = translate_and_visit(s, &scratch, error);
    }
    s->batch = given;
    bf_arena_free(&scratch);
    return status;
}

static size_t block_width(const bf_rows *rows) {
    return rows->roles->inputs.count + BF_ROLE_COUNT;
}

/* Leaves s->batch NULL if there are no rows. */
static bf_status find_first_batch(scan *s, bf_error *error) {
    bf_rows *rows = s->rows;
    s->batch = rows->paused_at != NULL ? rows->paused_at : rows->table;
    if (rows->paused_at != NULL) {
        return BF_OK;
    }
    bf_census *census = &rows->census;
    *census = (bf_census){.missing = census->missing, .screens = census->screens};
    memset(census->missing, 0, block_width(rows) * sizeof *census->missing);
    memset(census->screens, 0, block_width(rows) * sizeof *census->screens);
    rows->rows_passed = 0;
    if (rows->table->next == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_table_rewind(rows->table, error));
    return bf_table_next(rows->table, rows->wanted, &s->batch, error);
}

static bf_status scan_table(scan *s, bf_arena *scratch, bf_error *error) {
    bf_rows *rows = s->rows;
    size_t inputs = rows->roles->inputs.count;
    BF_TRY(BF_NEW(scratch, s->workers, s->pass->workers, error));
    for (worker_state *w = s->workers; w < s->workers + s->pass->workers; w++) {
        BF_TRY(bf_block_new(s->pass->block_rows, inputs, scratch, &w->block, error));
        BF_TRY(bf_census_new(rows->roles, scratch, &w->census, error));
        BF_TRY(BF_NEW(scratch, w->ranges, block_width(rows), error));
        BF_TRY(BF_NEW(scratch, w->point, inputs, error));
        if (rows->purpose != BF_TO_PREDICT && rows->observer.observe != NULL) {
            BF_TRY(BF_NEW(scratch, w->block.observed, s->pass->block_rows, error));
        }
    }
    BF_TRY(find_first_batch(s, error));
    while (s->batch != NULL) {
        BF_TRY(scan_batch(s, error));
        if (rows->paused_at != NULL || rows->table->next == NULL) {
            break;
        }
        BF_TRY(bf_options_report(rows->options, "reading rows", error));
        BF_TRY(bf_table_next(rows->table, rows->wanted, &s->batch, error));
    }
    return BF_OK;
}

static void add_census(bf_rows *rows, const bf_census *part) {
    bf_census *total = &rows->census;
    total->kept += part->kept;
    total->skipped += part->skipped;
    total->filled += part->filled;
    total->has_limits |= part->has_limits;
    for (size_t k = 0; k < block_width(rows); k++) {
        total->missing[k] += part->missing[k];
        bf_screen_merge(&total->screens[k], &part->screens[k]);
    }
    if (part->last_place > total->last_place) {
        total->last_place = part->last_place;
        total->last_target = part->last_target;
        total->place_word = part->place_word;
    }
}

static bf_status fail_without_rows(const bf_rows *rows, bf_error *error) {
    const double *missing = rows->census.missing;
    size_t emptiest = 0;
    for (size_t k = 0; k < block_width(rows); k++) {
        emptiest = missing[k] > missing[emptiest] ? k : emptiest;
    }
    if (rows->rows_passed == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "there are no rows");
    }
    if (missing[emptiest] == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "no row can be used: the counts are 0");
    }
    return BF_FAIL(error, BF_ERROR_DATA,
                   "no row can be used: each has a missing value, most often in column '%s'",
                   bf_roles_column(rows->roles, emptiest));
}

bf_status bf_rows_scan(bf_rows *rows, const bf_pass *pass, bf_error *error) {
    scan s = {.rows = rows, .pass = pass, .reported = omp_get_wtime()};
    bf_arena scratch = {0};
    bf_status status = scan_table(&s, &scratch, error);
    for (size_t w = 0; status == BF_OK && w < pass->workers; w++) {
        add_census(rows, &s.workers[w].census);
    }
    bf_arena_free(&scratch);
    BF_TRY(status);
    bool needs_rows = rows->purpose != BF_TO_PREDICT && rows->paused_at == NULL;
    return needs_rows && rows->census.kept == 0 ? fail_without_rows(rows, error) : BF_OK;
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

static bf_status extend(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)worker;
    (void)error;
    bf_extents_add(context, block);
    return BF_OK;
}

bf_status bf_rows_extents(bf_rows *rows, bf_arena *arena, bf_extent **extents, bf_error *error) {
    BF_TRY(BF_NEW(arena, *extents, rows->roles->inputs.count, error));
    bf_pass pass = {
        .visit = extend, .context = *extents, .workers = 1, .block_rows = BF_BLOCK_ROWS};
    return bf_rows_scan(rows, &pass, error);
}
