#include "frame/table.h"

#include "common/names.h"
#include "common/spelling.h"

#include <math.h>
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

bf_status bf_table_add(bf_table *table, const char *name, bf_column column, bf_error *error) {
    if (table == NULL || name == NULL || (column.values == NULL && table->rows > 0)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a column's table, name or values are NULL");
    }
    size_t count = table->names.count;
    if (!bf_is_utf8(name)) {
        return BF_FAIL(error, BF_ERROR_DATA, "the name of column %zu is not UTF-8 text", count + 1);
    }
    bf_column *columns = table->columns;
    BF_TRY(BF_MAKE_ROOM(&table->arena, columns, count, error));
    table->columns = columns;
    table->columns[count] = column;
    return bf_strings_add(&table->names, &table->arena, error, "%s", name);
}

bf_status bf_table_add_numbers(bf_table *table, const char *name, const double *values,
                               ptrdiff_t stride, bf_error *error) {
    return bf_table_add(table, name, (bf_column){.values = values, .stride = stride}, error);
}

bf_status bf_table_add_dates(bf_table *table, const char *name, const double *days,
                             ptrdiff_t stride, bf_error *error) {
    bf_column column = {.values = days, .stride = stride, .type = BF_COLUMN_DATE};
    return bf_table_add(table, name, column, error);
}

bf_status bf_table_add_categories(bf_table *table, const char *name, const double *indices,
                                  ptrdiff_t stride, const char *const *levels, size_t level_count,
                                  bf_error *error) {
    BF_TRY(BF_REQUIRE(name != NULL && (levels != NULL || level_count == 0), error));
    for (size_t i = 0; i < level_count; i++) {
        BF_TRY(BF_REQUIRE(levels[i] != NULL, error));
        if (!bf_is_utf8(levels[i])) {
            return BF_FAIL(error, BF_ERROR_DATA, "level %zu of column '%.100s' is not UTF-8 text",
                           i + 1, name);
        }
    }
    bf_column column = {indices, stride, BF_COLUMN_CATEGORY, levels, level_count, NULL};
    return bf_table_add(table, name, column, error);
}

bf_status bf_table_check_levels(const bf_table *table, size_t column, bf_error *error) {
    const bf_column *cells = &table->columns[column];
    for (size_t i = 0; cells->type == BF_COLUMN_CATEGORY && i < table->rows; i++) {
        if (!isnan(bf_cell(cells, i)) && !bf_is_level(cells->level_count, bf_cell(cells, i))) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "row %zu, column '%.100s': %g is not the index of one of its %zu levels",
                           i + 1, table->names.items[column], bf_cell(cells, i),
                           cells->level_count);
        }
    }
    return BF_OK;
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

bf_status bf_table_set_censoring(bf_table *table, size_t column, const double *sides,
                                 bf_error *error) {
    BF_TRY(BF_REQUIRE(table != NULL, error));
    if (column >= table->names.count || table->columns[column].type != BF_COLUMN_NUMBER) {
        return BF_FAIL(error, BF_ERROR_USAGE, "only a column of numbers can be censored");
    }
    table->columns[column].censoring = sides;
    return BF_OK;
}

bf_status bf_table_add_warning(bf_table *table, const char *text, bf_error *error) {
    BF_TRY(BF_REQUIRE(table != NULL && text != NULL, error));
    if (!bf_is_utf8(text)) {
        return BF_FAIL(error, BF_ERROR_DATA, "a table's warning is not UTF-8 text");
    }
    if (bf_strings_find(&table->warnings, text) != SIZE_MAX) {
        return BF_OK;
    }
    return bf_strings_add(&table->warnings, &table->arena, error, "%s", text);
}

static bf_status keep_note(bf_table *table, const char *text, const char **note, bf_error *error) {
    if (!bf_is_utf8(text)) {
        return BF_FAIL(error, BF_ERROR_DATA, "a note on a table is not UTF-8 text");
    }
    const char *copy = NULL;
    BF_TRY(BF_COPY_TEXT(&table->arena, copy, text, error));
    *note = copy;
    return BF_OK;
}

bf_status bf_table_set_reading(bf_table *table, const char *text, bf_error *error) {
    BF_TRY(BF_REQUIRE(table != NULL && text != NULL, error));
    return keep_note(table, text, &table->reading, error);
}

bf_status bf_table_set_origin(bf_table *table, const char *text, bf_error *error) {
    BF_TRY(BF_REQUIRE(table != NULL && text != NULL, error));
    return keep_note(table, text, &table->origin, error);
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
    bf_match match = bf_match_name(table->names.items, table->names.count, name);
    *index = match.index;
    if (match.index == SIZE_MAX) {
        return fail_unknown(table, name, error);
    }
    if (match.rival != SIZE_MAX) {
        const char *const *names = table->names.items;
        return BF_FAIL(error, BF_ERROR_DATA, "columns %zu and %zu are both called '%.100s'%s",
                       match.index + 1, match.rival + 1, name,
                       strcmp(names[match.index], names[match.rival]) == 0
                           ? "; --names gives them other names"
                           : " but for case or spaces; spell it exactly");
    }
    return BF_OK;
}

bf_status bf_table_choose(const bf_table *table, const char *name, size_t *index, bf_error *error) {
    if (!bf_table_has(table, name) && bf_position_in(name) < table->names.count) {
        *index = bf_position_in(name);
        return BF_OK;
    }
    return bf_table_find(table, name, index, error);
}

bool bf_table_has(const bf_table *table, const char *name) {
    return bf_match_name(table->names.items, table->names.count, name).index != SIZE_MAX;
}
