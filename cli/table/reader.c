#include "cli/table/reader.h"

#include "cli/numbers.h"
#include "common/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BATCH_ROWS = 1 << 16,
    MOST_COLUMNS = 100000,
    BYTES_PER_THREAD = 1 << 16
};

/* Where a batch's numbers go: the k-th wanted column starts at values + k * stride. */
typedef struct {
    const table_reader *reader;
    const bool *wanted;
    size_t stride;
} batch_layout;

static bf_status fail_cell(const char *column, size_t line, csv_cell cell, const char *fault,
                           bf_error *error) {
    size_t length = (size_t)(cell.text.end - cell.text.start);
    return BF_FAIL(error, BF_ERROR_DATA, "line %zu, column '%s': '%.*s%s' %s", line, column,
                   (int)bf_min(length, 40), cell.text.start, length > 40 ? "..." : "", fault);
}

/* Any cell that is not a bare finite number. `value` is NULL if it is not wanted. */
static bf_status read_cell(csv_cell cell, const char *column, size_t line, double *value,
                           bf_error *error) {
    if (cell.is_malformed) {
        return fail_cell(column, line, cell, "has text after its closing quote", error);
    }
    if (value == NULL) {
        return BF_OK;
    }
    if (cell_is_missing(cell)) {
        *value = NAN;
        return BF_OK;
    }
    if (!span_is_number(cell.text, value)) {
        return fail_cell(column, line, cell, "is not a number", error);
    }
    return isfinite(*value) ? BF_OK
                            : fail_cell(column, line, cell, "is not a finite number", error);
}

static size_t count_cells(text_span record) {
    size_t count = 0;
    for (const char *start = record.start; start != NULL; start = cell_at(start, record.end).next) {
        count++;
    }
    return count;
}

static bf_status read_record(const batch_layout *layout, size_t row, bf_error *error) {
    const table_reader *reader = layout->reader;
    text_span record = reader->stream.records[row];
    size_t line = reader->stream.lines[row];
    const char *start = record.start;
    size_t place = row;
    size_t column = 0;
    bf_status status = BF_OK;
    for (; column < reader->column_count && start != NULL && status == BF_OK; column++) {
        double *value = layout->wanted[column] ? &reader->values[place] : NULL;
        place += value != NULL ? layout->stride : 0;
        const char *end = value != NULL ? number_read(start, record.end, value) : NULL;
        if (end != NULL && (end == record.end || *end == DELIMITER) && isfinite(*value)) {
            start = end == record.end ? NULL : end + 1;
            continue;
        }
        csv_cell cell = cell_at(start, record.end);
        status = read_cell(cell, reader->names[column], line, value, error);
        start = cell.next;
    }
    if (status == BF_OK && column == reader->column_count && start == NULL) {
        return BF_OK;
    }
    size_t count = count_cells(record);
    if (count == reader->column_count) {
        return status;
    }
    return BF_FAIL(error, BF_ERROR_DATA, "line %zu has %zu %s, but the %s has %zu", line, count,
                   count == 1 ? "cell" : "cells", reader->has_header ? "header" : "first row",
                   reader->column_count);
}

/* In parallel; the first faulty record is then read again for its message. */
static bf_status read_records(const batch_layout *layout, bf_error *error) {
    const record_stream *stream = &layout->reader->stream;
    if (stream->count == 0) {
        return BF_OK;
    }
    size_t bytes = (size_t)(stream->records[stream->count - 1].end - stream->records[0].start);
    size_t first_fault = SIZE_MAX;
#pragma omp parallel for schedule(static) reduction(min                                            \
                                                    : first_fault)                                 \
    num_threads((int)bf_min((size_t)layout->reader->threads, 1 + bytes / BYTES_PER_THREAD))
    for (size_t row = 0; row < stream->count; row++) {
        if (row < first_fault && read_record(layout, row, NULL) != BF_OK) {
            first_fault = row;
        }
    }
    return first_fault == SIZE_MAX ? BF_OK : read_record(layout, first_fault, error);
}

static bf_status make_table(const batch_layout *layout, size_t rows, bf_table **table,
                            bf_error *error) {
    static const double UNREAD = NAN;
    const table_reader *reader = layout->reader;
    bf_table_free(*table);
    *table = NULL;
    BF_TRY(bf_table_new(rows, table, error));
    for (size_t column = 0, place = 0; column < reader->column_count; column++) {
        bool is_read = rows > 0 && layout->wanted[column];
        BF_TRY(bf_table_add_numbers(*table, reader->names[column],
                                    is_read ? reader->values + place : &UNREAD, is_read, error));
        place += is_read ? layout->stride : 0;
    }
    bf_table_set_lines(*table, reader->is_generated ? NULL : reader->stream.lines);
    return BF_OK;
}

static bf_status read_batch(table_reader *reader, const bool *wanted, size_t most,
                            bf_error *error) {
    BF_TRY(records_next(&reader->stream, most, error));
    batch_layout layout = {reader, wanted, reader->stream.count | 8};
    size_t needed = 0;
    for (size_t column = 0; column < reader->column_count; column++) {
        needed += wanted[column] ? layout.stride : 0;
    }
    if (needed > reader->values_room) {
        BF_TRY(bf_require_memory((double)needed, error, "holding %zu rows", reader->stream.count));
        free(reader->values);
        reader->values_room = 0;
        BF_TRY(BF_ASSIGN(reader->values, malloc(needed * sizeof(double)), error));
        reader->values_room = needed;
    }
    BF_TRY(read_records(&layout, error));
    return make_table(&layout, reader->stream.count, &reader->batch, error);
}

bf_status reader_next(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error) {
    size_t most = bf_min(BATCH_ROWS, 1 + 16 * (size_t)BATCH_ROWS / reader->column_count);
    BF_TRY(read_batch(reader, wanted, most, error));
    *batch = reader->stream.count > 0 ? reader->batch : NULL;
    return BF_OK;
}

bf_status reader_rest(table_reader *reader, const bool *wanted, const bf_table **batch,
                      bf_error *error) {
    BF_TRY(read_batch(reader, wanted, SIZE_MAX, error));
    *batch = reader->batch;
    return BF_OK;
}

/* A first row of nothing but numbers and missing values is data. */
static bool is_header(text_span record) {
    bool has_text = false;
    bool has_number = false;
    for (const char *start = record.start; start != NULL;) {
        csv_cell cell = cell_at(start, record.end);
        bool is_number = span_is_number(cell.text, &(double){0});
        has_text |= !is_number && !cell_is_missing(cell);
        has_number |= is_number;
        start = cell.next;
    }
    return has_text || !has_number;
}

static bf_status read_names(table_reader *reader, text_span record, bf_error *error) {
    BF_TRY(BF_NEW(&reader->arena, reader->names, reader->column_count, error));
    const char *start = record.start;
    for (size_t column = 0; column < reader->column_count; column++) {
        csv_cell cell = cell_at(start, record.end);
        size_t length = (size_t)(cell.text.end - cell.text.start);
        char *name = NULL;
        BF_TRY(BF_NEW(&reader->arena, name, length + NUMBER_SIZE, error));
        snprintf(name, NUMBER_SIZE, "c%zu", column + 1);
        BF_TRY(read_cell(cell, name, reader->stream.lines[0], NULL, error));
        if (reader->has_header && length > 0) {
            cell_copy(cell, name);
        }
        reader->names[column] = name;
        start = cell.next;
    }
    return BF_OK;
}

/* Refuses another delimiter, which decimal commas could make look like a valid table. */
static bf_status check_delimiter(const table_reader *reader, text_span record, bf_error *error) {
    for (const char *start = record.start; start != NULL;) {
        csv_cell cell = cell_at(start, record.end);
        size_t length = (size_t)(cell.text.end - cell.text.start);
        bool is_suspect = reader->column_count == 1 || !cell.is_quoted;
        for (const char *other = ";\t|"; is_suspect && *other != '\0'; other++) {
            if (memchr(cell.is_malformed ? record.start : cell.text.start, *other,
                       cell.is_malformed ? (size_t)(record.end - record.start) : length) != NULL) {
                return BF_FAIL(error, BF_ERROR_DATA,
                               "line %zu: the columns seem to be separated by %s, but only commas "
                               "are read; if it is part of a name, put the name in quotes",
                               reader->stream.lines[0],
                               *other == ';'   ? "semicolons"
                               : *other == '|' ? "pipes"
                                               : "tabs");
            }
        }
        start = cell.next;
    }
    return BF_OK;
}

/* After the first record is read. In a file of one column, a blank line is a missing value. */
static void start_rows(table_reader *reader) {
    if (!reader->has_header && reader->stream.count > 0) {
        records_put_back(&reader->stream);
    }
    reader->stream.keeps_blank_lines = reader->column_count == 1;
}

bf_status reader_open(table_reader *reader, FILE *file, const char *label, int threads,
                      bf_error *error) {
    struct stat kind;
    bool is_regular = fstat(fileno(file), &kind) == 0 && S_ISREG(kind.st_mode);
    *reader = (table_reader){.label = label,
                             .stream = {.file = file},
                             .origin = is_regular ? ftello(file) : -1,
                             .threads = threads};
    BF_TRY(records_next(&reader->stream, 1, error));
    if (reader->stream.count == 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "the file is empty");
    }
    text_span first = reader->stream.records[0];
    reader->has_header = is_header(first);
    reader->column_count = count_cells(first);
    if (reader->column_count > MOST_COLUMNS) {
        return BF_FAIL(error, BF_ERROR_DATA, "there are more than %d columns", MOST_COLUMNS);
    }
    BF_TRY(check_delimiter(reader, first, error));
    BF_TRY(read_names(reader, first, error));
    start_rows(reader);
    return make_table(&(batch_layout){.reader = reader}, 0, &reader->header, error);
}

void reader_close(table_reader *reader) {
    if (reader->stream.file != NULL) {
        fclose(reader->stream.file);
    }
    records_free(&reader->stream);
    bf_table_free(reader->header);
    bf_table_free(reader->batch);
    free(reader->values);
    bf_arena_free(&reader->arena);
}

static bf_status next_batch(const bool *wanted, const bf_table **batch, void *context,
                            bf_error *error) {
    return reader_next(context, wanted, batch, error);
}

static bf_status rewind_file(void *context, bf_error *error) {
    table_reader *reader = context;
    if (fseeko(reader->stream.file, reader->origin, SEEK_SET) != 0) {
        return BF_FAIL(error, BF_ERROR_FILE, "cannot be read again: %s", strerror(errno));
    }
    records_restart(&reader->stream);
    BF_TRY(records_next(&reader->stream, 1, error));
    start_rows(reader);
    return BF_OK;
}

const bf_table *reader_as_stream(table_reader *reader) {
    bf_table_set_stream(reader->header, next_batch, reader->origin >= 0 ? rewind_file : NULL,
                        reader);
    return reader->header;
}
