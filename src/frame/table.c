#include "frame/table.h"

#include "common/memory.h"
#include "common/spelling.h"

#include <stdio.h>
#include <string.h>

bf_status bf_table_new(size_t rows, bf_table **table, bf_error *error) {
    BF_TRY(BF_REQUIRE(table != NULL, error));
    bf_arena arena = {0};
    bf_table *fresh = NULL;
    BF_TRY(BF_NEW(&arena, fresh, 1, error));
    *fresh = (bf_table){.arena = arena, .rows = rows};
    *table = fresh;
    return BF_OK;
}

void bf_table_free(bf_table *table) {
    if (table != NULL) {
        bf_arena_free(&table->arena);
    }
}

bf_status bf_table_add_numbers(bf_table *table, const char *name, const double *values,
                               ptrdiff_t stride, bf_error *error) {
    BF_TRY(
        BF_REQUIRE(table != NULL && name != NULL && (values != NULL || table->rows == 0), error));
    size_t count = table->names.count;
    if (!bf_is_utf8(name)) {
        return BF_FAIL(error, BF_ERROR_DATA, "the name of column %zu is not UTF-8 text", count + 1);
    }
    bf_column *columns = table->columns;
    BF_TRY(BF_MAKE_ROOM(&table->arena, columns, count, error));
    table->columns = columns;
    table->columns[count] = (bf_column){values, stride};
    return bf_strings_add(&table->names, &table->arena, error, "%s", name);
}

bf_status bf_table_add_matrix(bf_table *table, size_t columns, const double *values,
                              ptrdiff_t row_stride, ptrdiff_t column_stride, bf_error *error) {
    BF_TRY(BF_REQUIRE(table != NULL, error));
    size_t count_before = table->names.count;
    for (size_t j = 0; j < columns; j++) {
        char name[32];
        snprintf(name, sizeof name, "x%zu", j + 1);
        const double *first = values == NULL ? NULL : values + (ptrdiff_t)j * column_stride;
        bf_status status = bf_table_add_numbers(table, name, first, row_stride, error);
        if (status != BF_OK) {
            table->names.count = count_before;
            return status;
        }
    }
    return BF_OK;
}

void bf_table_set_lines(bf_table *table, const size_t *lines) {
    if (table != NULL) {
        table->lines = lines;
    }
}

void bf_table_set_stream(bf_table *table, bf_next_function next, bf_rewind_function rewind,
                         void *context) {
    if (table != NULL) {
        table->next = next;
        table->rewind = rewind;
        table->context = context;
    }
}

static bf_status fail_unknown(const bf_table *table, const char *name, bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t j = 0; j < table->names.count; j++) {
        bf_spelling_consider(&spelling, table->names.items[j]);
    }
    bf_arena scratch = {0};
    bf_text list = {.arena = &scratch};
    bf_text_add_names(&list, table->names.items, table->names.count, 20);
    bf_set_message(error, "there is no column '%.100s'%s; the columns are: %s", name,
                   bf_spelling_hint(&spelling), bf_text_peek(&list));
    bf_arena_free(&scratch);
    return BF_ERROR_DATA;
}

bf_status bf_table_find(const bf_table *table, const char *name, size_t *index, bf_error *error) {
    *index = bf_strings_find(&table->names, name);
    if (*index == SIZE_MAX) {
        return fail_unknown(table, name, error);
    }
    for (size_t j = *index + 1; j < table->names.count; j++) {
        if (strcmp(table->names.items[j], name) == 0) {
            return BF_FAIL(error, BF_ERROR_DATA, "columns %zu and %zu are both called '%.100s'",
                           *index + 1, j + 1, name);
        }
    }
    return BF_OK;
}

bf_status bf_table_rewind(const bf_table *stream, bf_error *error) {
    bf_error cause = {"the stream of rows cannot be read again"};
    bf_status status = stream->rewind != NULL ? stream->rewind(stream->context, &cause) : BF_OK;
    return status == BF_OK ? BF_OK : BF_FAIL(error, status, "%s", cause.message);
}

bf_status bf_table_next(const bf_table *stream, const bool *wanted, const bf_table **batch,
                        bf_error *error) {
    bf_error cause = {"the stream of rows failed"};
    *batch = NULL;
    bf_status status = stream->next(wanted, batch, stream->context, &cause);
    if (status != BF_OK) {
        return BF_FAIL(error, status, "%s", cause.message);
    }
    if (*batch != NULL && (*batch)->names.count != stream->names.count) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a batch has %zu columns, but its stream has %zu",
                       (*batch)->names.count, stream->names.count);
    }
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
        BF_TRY(BF_NEW(&table->arena, values, wanted[j] ? capacity : 0, error));
        if (wanted[j] && table->rows > 0) {
            memcpy(values, table->columns[j].values, table->rows * sizeof *values);
        }
        table->columns[j] = (bf_column){values, 1};
    }
    size_t *lines = NULL;
    BF_TRY(BF_NEW(&table->arena, lines, capacity, error));
    if (table->lines != NULL) {
        memcpy(lines, table->lines, table->rows * sizeof *lines);
    }
    table->lines = lines;
    return BF_OK;
}

static void append(bf_table *table, const bool *wanted, const bf_table *batch) {
    for (size_t j = 0; j < table->names.count; j++) {
        bf_column source = batch->columns[j];
        for (size_t i = 0; wanted[j] && i < batch->rows; i++) {
            ((double *)table->columns[j].values)[table->rows + i] =
                source.values[(ptrdiff_t)i * source.stride];
        }
    }
    for (size_t i = 0; batch->lines != NULL && i < batch->rows; i++) {
        ((size_t *)table->lines)[table->rows + i] = batch->lines[i];
    }
    table->rows += batch->rows;
}

bf_status bf_table_collect(const bf_table *stream, const bool *wanted, bf_table **table,
                           bf_error *error) {
    BF_TRY(bf_table_new(0, table, error));
    for (size_t j = 0; j < stream->names.count; j++) {
        BF_TRY(bf_table_add_numbers(*table, stream->names.items[j], NULL, 1, error));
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
        append(*table, wanted, batch);
        has_lines &= batch->lines != NULL;
        BF_TRY(bf_table_next(stream, wanted, &batch, error));
    }
    (*table)->lines = has_lines ? (*table)->lines : NULL;
    return BF_OK;
}
