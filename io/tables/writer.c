#include "io/tables/writer.h"

#include "io/numbers.h"
#include "io/tables/cells/number_text.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS_PER_TASK = 256,
    CELL_EXTRA = 4 /* two quotes, an apostrophe and a comma */
};

/* Needs room for twice the text, and CELL_EXTRA. */
static char *put_cell(char *out, csv_cell cell) {
    text_span text = cell.text;
    bool needs_quotes = text.start < text.end && (*text.start == ' ' || text.end[-1] == ' ');
    for (const char *letter = text.start; letter < text.end; letter++) {
        /* Some spreadsheets also split at semicolons and tabs. */
        needs_quotes |=
            *letter < '<' && (*letter < '-' || *letter > '9') && is_one_of(*letter, ",\"\r\n;\t");
    }
    *out = '"';
    out += needs_quotes;
    *out = '\'';
    out += looks_like_formula(text);
    for (const char *letter = text.start; letter < text.end; letter++) {
        *out = '"';
        out += *letter == '"';
        *out++ = *letter;
        letter += *letter == cell.quote;
    }
    *out = '"';
    return out + needs_quotes;
}

bf_status write_text(FILE *out, const char *text, bf_error *error) {
    char *cell = NULL;
    BF_TRY(BF_ASSIGN(cell, malloc(2 * strlen(text) + CELL_EXTRA), error));
    fwrite(cell, 1, (size_t)(put_cell(cell, (csv_cell){.text = span_of(text)}) - cell), out);
    free(cell);
    return BF_OK;
}

void write_numbers(FILE *out, bool starts_line, const double *values, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++) {
        char buffer[1 + NUMBER_SIZE] = {','};
        char *start = buffer + (starts_line && i == 0);
        fwrite(start, 1, (size_t)(number_write(buffer + 1, values[i * stride]) - start), out);
    }
    putc_unlocked('\n', out);
}

void write_matrix(FILE *out, const double *values, size_t rows, size_t columns) {
    for (size_t i = 0; i < rows; i++) {
        write_numbers(out, true, values + i * columns, columns, 1);
    }
}

static bf_status check_name(const table_layout *old, const char *prefix, const char *name,
                            bf_error *error) {
    for (size_t column = 0; column < old->column_count; column++) {
        const char *own = old->names[column];
        if (strncmp(own, prefix, strlen(prefix)) == 0 && strcmp(own + strlen(prefix), name) == 0) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "there is a column '%s' already; --prefix gives the results other names",
                           own);
        }
    }
    return BF_OK;
}

bf_status write_header(FILE *out, const table_layout *old, const char *prefix,
                       const char *const *names, size_t count, bf_error *error) {
    for (size_t k = 0; k < count; k++) {
        BF_TRY(check_name(old, prefix, names[k], error));
    }
    for (size_t column = 0; column < old->column_count; column++) {
        BF_TRY(write_text(out, old->names[column], error));
        putc_unlocked(',', out);
    }
    for (size_t k = 0; k < count; k++) {
        size_t size = strlen(prefix) + strlen(names[k]) + 1;
        char *name = NULL;
        BF_TRY(BF_ASSIGN(name, malloc(size), error));
        snprintf(name, size, "%s%s", prefix, names[k]);
        bf_status status = write_text(out, name, error);
        free(name);
        BF_TRY(status);
        putc_unlocked(k + 1 < count ? ',' : '\n', out);
    }
    return BF_OK;
}

csv_cell cell_to_pass(const table_reader *reader, size_t column, csv_cell cell) {
    bool is_aligned = is_one_of(reader->stream.syntax.delimiter, " |");
    if (reader->formats[column].type == BF_COLUMN_CATEGORY && !is_aligned) {
        cell.text = cell.padded;
    }
    return cell;
}

/* A limit keeps its text, but loses a decimal comma as the numbers around it do. */
static char *put_limit(char *out, csv_cell cell, char decimal) {
    text_span text = span_trimmed(cell.text);
    text_span digits = text;
    written_number number;
    take_limit_sign(&digits);
    if (decimal != ',' || !read_written_number(digits, ',', &number) || !isfinite(number.value) ||
        span_length(number.unit) > 0) {
        return put_cell(out, cell);
    }
    size_t sign_length = (size_t)(digits.start - text.start);
    memcpy(out, text.start, sign_length);
    return number_write(out + sign_length, number.value);
}

/* A number that was used, or has a decimal comma, is written as programs write numbers. */
static char *put_passed_cell(char *out, const table_reader *reader, size_t column, csv_cell cell) {
    const column_format *format = &reader->formats[column];
    if (format->type != BF_COLUMN_NUMBER || format->problem != NULL) {
        return put_cell(out, cell_to_pass(reader, column, cell));
    }
    written_number number;
    bool is_plain =
        number_read(cell.text.start, cell.text.end, &number.value) == cell.text.end &&
        isfinite(number.value) &&
        (format->decimal == '.' || cell.type != STORED_TEXT || span_find(cell.text, '.') == NULL);
    if (is_plain && !(cell.type == STORED_PERCENT && reader->is_used[column])) {
        memcpy(out, cell.text.start, span_length(cell.text));
        return out + span_length(cell.text);
    }
    if (is_limit(span_trimmed(cell.text))) {
        return put_limit(out, cell, format->decimal);
    }
    double used = reader->is_used[column] ? read_cell(cell, format, &reader->settings).value : NAN;
    if (isfinite(used)) {
        return number_write(out, used);
    }
    if (format->decimal == ',' && read_written_number(span_trimmed(cell.text), ',', &number) &&
        isfinite(number.value) && span_length(number.unit) == 0) {
        return number_write(out, number.value);
    }
    return put_cell(out, cell_to_pass(reader, column, cell));
}

/* Whether the record is only numbers and commas, as it would be written anyway. */
static bool is_ready(text_span record, size_t columns) {
    unsigned commas = 0;
    unsigned others = 0;
    for (const char *letter = record.start; letter < record.end; letter++) {
        commas += *letter == ',';
        others |= (unsigned)(*letter < ',' || *letter > '9' || *letter == '/');
    }
    for (const char *letter = record.start + 1; letter < record.end; letter++) {
        others |= (unsigned)(*letter == '-') & (unsigned)(letter[-1] != ',');
    }
    return others == 0 && commas + 1 == columns;
}

static bool has_output_dialect(const table_reader *reader) {
    bool is_same = reader->stream.syntax.delimiter == ',';
    for (size_t j = 0; is_same && j < reader->layout.column_count; j++) {
        is_same = reader->formats[j].decimal == '.';
    }
    return is_same;
}

static char *put_passed_cells(char *out, const table_reader *reader, text_span record,
                              bool may_copy) {
    const table_layout *layout = &reader->layout;
    if (may_copy && is_ready(record, layout->column_count)) {
        memcpy(out, record.start, span_length(record));
        out[span_length(record)] = ',';
        return out + span_length(record) + 1;
    }
    const char *start = record.start;
    for (size_t j = 0; j < layout->margin + layout->column_count; j++) {
        csv_cell cell =
            cell_at(&reader->stream.syntax, start != NULL ? start : record.end, record.end);
        start = cell.next;
        if (j >= layout->margin) {
            out = put_passed_cell(out, reader, j - layout->margin, cell);
            *out++ = ',';
        }
    }
    return out;
}

static bf_status put_row(byte_buffer *text, const table_reader *reader, size_t row,
                         row_results results, bool may_copy) {
    const table_layout *layout = &reader->layout;
    text_span record = reader->stream.records[row];
    size_t most = 2 * span_length(record) +
                  (NUMBER_SIZE + CELL_EXTRA) * (layout->column_count + results.count);
    BF_TRY(buffer_reserve(text, most, NULL));
    char *out = put_passed_cells(text->bytes + text->size, reader, record, may_copy);
    for (size_t k = 0; k < results.count; k++) {
        out =
            number_write(out, results.values[row * results.row_stride + k * results.column_stride]);
        *out++ = k + 1 < results.count ? ',' : '\n';
    }
    text->size = (size_t)(out - text->bytes);
    return BF_OK;
}

bf_status write_own_cells(FILE *out, const table_reader *reader, size_t row, bf_error *error) {
    byte_buffer text = {0};
    if (put_row(&text, reader, row, (row_results){0}, false) != BF_OK) {
        return BF_FAIL_MEMORY(error);
    }
    fwrite(text.bytes, 1, text.size, out);
    free(text.bytes);
    return BF_OK;
}

/* Threads make the text of runs of rows, and write them in turn. */
bf_status write_rows(FILE *out, const table_reader *reader, row_results results, bf_error *error) {
    size_t count = reader->stream.count;
    bool may_copy = has_output_dialect(reader);
    bool has_failed = false;
#pragma omp parallel num_threads(records_threads(&reader->stream))
    {
        byte_buffer text = {0};
#pragma omp for ordered schedule(static, 1)
        for (size_t first = 0; first < count; first += ROWS_PER_TASK) {
            bf_status status = BF_OK;
            text.size = 0;
            for (size_t row = first; row < bf_min(count, first + ROWS_PER_TASK) && status == BF_OK;
                 row++) {
                status = put_row(&text, reader, row, results, may_copy);
            }
#pragma omp ordered
            {
                has_failed |= status != BF_OK;
                if (!has_failed) {
                    fwrite(text.bytes, 1, text.size, out);
                }
            }
        }
        free(text.bytes);
    }
    return has_failed ? BF_FAIL_MEMORY(error) : BF_OK;
}
