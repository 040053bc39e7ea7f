#include "frame/stream.h"

#include "common/dictionary.h"
#include "common/memory.h"
#include "frame/inputs.h"

#include <math.h>
#include <string.h>

bf_status bf_table_rewind(const bf_table *stream, bf_error *error) {
    bf_error cause = {"the stream of rows cannot be read again"};
    bf_status status = stream->rewind != NULL ? stream->rewind(stream->context, &cause) : BF_OK;
    return status == BF_OK ? BF_OK : BF_FAIL_FROM(error, status, &cause);
}

bf_status bf_table_next(const bf_table *stream, const bool *wanted, const bf_table **batch,
                        bf_error *error) {
    bf_error cause = {"the stream of rows failed"};
    *batch = NULL;
    bf_status status = stream->next(wanted, batch, stream->context, &cause);
    if (status != BF_OK) {
        return BF_FAIL_FROM(error, status, &cause);
    }
    if (*batch != NULL && (*batch)->names.count != stream->names.count) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a batch has %zu columns, but its stream has %zu",
                       (*batch)->names.count, stream->names.count);
    }
    for (size_t j = 0; *batch != NULL && j < stream->names.count; j++) {
        if (wanted[j] && (*batch)->columns[j].type != stream->columns[j].type) {
            return BF_FAIL(error, BF_ERROR_USAGE,
                           "column '%.100s' has another type in a batch than in its stream",
                           stream->names.items[j]);
        }
    }
    return BF_OK;
}

static bf_status grow_censoring(bf_table *table, size_t j, size_t capacity, bf_error *error) {
    double *sides = NULL;
    BF_TRY(BF_NEW(&table->arena, sides, capacity, error));
    if (table->columns[j].censoring != NULL) {
        memcpy(sides, table->columns[j].censoring, table->rows * sizeof *sides);
    }
    table->columns[j].censoring = sides;
    return BF_OK;
}

/* Moves the wanted columns to arrays of a new capacity. The old ones stay in the arena, which at
 * most doubles the memory. */
static bf_status grow(bf_table *table, const bool *wanted, size_t capacity, bf_error *error) {
    double cells = (double)capacity;
    for (size_t j = 0; j < table->names.count; j++) {
        cells += wanted[j] ? (double)capacity : 0;
    }
    BF_TRY(bf_require_memory(cells, error, "holding more than %zu rows", table->rows));
    for (size_t j = 0; j < table->names.count; j++) {
        double *values = NULL;
        if (!wanted[j]) {
            continue;
        }
        BF_TRY(BF_NEW(&table->arena, values, capacity, error));
        if (table->rows > 0) {
            memcpy(values, table->columns[j].values, table->rows * sizeof *values);
        }
        table->columns[j].values = values;
        if (table->columns[j].censoring != NULL) {
            BF_TRY(grow_censoring(table, j, capacity, error));
        }
    }
    size_t *lines = NULL;
    BF_TRY(BF_NEW(&table->arena, lines, capacity, error));
    if (table->lines != NULL) {
        memcpy(lines, table->lines, table->rows * sizeof *lines);
    }
    table->lines = lines;
    return BF_OK;
}

/* A batch numbers its levels in its own way. */
static bf_status append_column(bf_table *table, size_t j, const bf_table *batch,
                               bf_dictionary *levels, bf_error *error) {
    const bf_column *source = &batch->columns[j];
    bf_column *column = &table->columns[j];
    BF_TRY(bf_table_check_levels(batch, j, error));
    for (size_t i = 0; i < batch->rows; i++) {
        double value = bf_cell(source, i);
        if (source->type == BF_COLUMN_CATEGORY && !isnan(value)) {
            const char *level = source->levels[(size_t)value];
            size_t index = 0;
            BF_TRY(bf_dictionary_add(levels, level, strlen(level), &table->arena, &index, error));
            value = (double)index;
        }
        ((double *)column->values)[table->rows + i] = value;
    }
    column->levels = levels->texts;
    column->level_count = levels->count;
    return levels->count <= BF_MOST_LEVELS ? BF_OK : bf_fail_levels(table->names.items[j], error);
}

static bf_status append_censoring(bf_table *table, size_t j, size_t capacity, const bf_table *batch,
                                  bf_error *error) {
    if (batch->columns[j].censoring == NULL) {
        return BF_OK;
    }
    if (table->columns[j].censoring == NULL) {
        BF_TRY(grow_censoring(table, j, capacity, error));
    }
    memcpy((double *)table->columns[j].censoring + table->rows, batch->columns[j].censoring,
           batch->rows * sizeof(double));
    return BF_OK;
}

static bf_status append(bf_table *table, size_t capacity, const bool *wanted, const bf_table *batch,
                        bf_dictionary *levels, bf_error *error) {
    for (size_t j = 0; j < table->names.count; j++) {
        if (wanted[j]) {
            BF_TRY(append_column(table, j, batch, &levels[j], error));
            BF_TRY(append_censoring(table, j, capacity, batch, error));
        }
    }
    for (size_t i = 0; batch->lines != NULL && i < batch->rows; i++) {
        ((size_t *)table->lines)[table->rows + i] = batch->lines[i];
    }
    table->rows += batch->rows;
    return BF_OK;
}

bf_status bf_table_collect(const bf_table *stream, const bool *wanted, bf_table **table,
                           bf_error *error) {
    static const double UNREAD = NAN;
    bf_dictionary *levels = NULL;
    BF_TRY(bf_table_new(0, table, error));
    BF_TRY(BF_NEW(&(*table)->arena, levels, stream->names.count, error));
    for (size_t j = 0; j < stream->names.count; j++) {
        bf_column empty = {.values = &UNREAD, .stride = wanted[j], .type = stream->columns[j].type};
        BF_TRY(bf_table_add(*table, stream->names.items[j], empty, error));
    }
    size_t capacity = 0;
    bool has_lines = true;
    const bf_table *batch = NULL;
    BF_TRY(bf_table_rewind(stream, error));
    BF_TRY(bf_table_next(stream, wanted, &batch, error));
    while (batch != NULL) {
        if ((*table)->rows + batch->rows > capacity) {
            capacity = bf_max(2 * capacity, (*table)->rows + batch->rows);
            BF_TRY(grow(*table, wanted, capacity, error));
        }
        BF_TRY(append(*table, capacity, wanted, batch, levels, error));
        has_lines &= batch->lines != NULL;
        BF_TRY(bf_table_next(stream, wanted, &batch, error));
    }
    (*table)->lines = has_lines ? (*table)->lines : NULL;
    return BF_OK;
}
