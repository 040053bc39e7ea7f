#include "cli/table/writer.h"

#include "cli/numbers.h"

#include <math.h>
#include <string.h>

static bool is_one_of(char letter, const char *letters) {
    return letter != '\0' && strchr(letters, letter) != NULL;
}

/* A spreadsheet would run these, unless an apostrophe comes first. */
static bool looks_like_formula(text_span text) {
    const char *first = text.start;
    while (first < text.end && is_one_of(*first, " \t\r\n")) {
        first++;
    }
    double value = 0;
    return first + 1 < text.end && is_one_of(*first, "=+-@") &&
           !(span_is_number(text, &value) && isfinite(value));
}

static void write_cell(FILE *out, csv_cell cell) {
    text_span text = cell.text;
    bool needs_quotes = text.start < text.end && (*text.start == ' ' || text.end[-1] == ' ');
    for (const char *letter = text.start; letter < text.end; letter++) {
        /* Some spreadsheets also split at semicolons and tabs. */
        needs_quotes |=
            *letter < '<' && (*letter < '-' || *letter > '9') && is_one_of(*letter, ",\"\r\n;\t");
    }
    if (needs_quotes) {
        putc_unlocked('"', out);
    }
    if (looks_like_formula(text)) {
        putc_unlocked('\'', out);
    }
    for (const char *letter = text.start; letter < text.end; letter++) {
        if (*letter == '"' && !cell.is_quoted) {
            putc_unlocked('"', out);
        }
        putc_unlocked(*letter, out);
    }
    if (needs_quotes) {
        putc_unlocked('"', out);
    }
}

void write_text(FILE *out, const char *text) {
    write_cell(out, (csv_cell){.text = {text, text + strlen(text)}});
}

void write_numbers(FILE *out, bool starts_line, const double *values, size_t count, size_t stride) {
    for (size_t i = 0; i < count; i++) {
        char buffer[1 + NUMBER_SIZE] = {DELIMITER};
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

static bf_status check_name(const table_reader *reader, const char *prefix, const char *name,
                            bf_error *error) {
    for (size_t column = 0; column < reader->column_count; column++) {
        const char *own = reader->names[column];
        if (strncmp(own, prefix, strlen(prefix)) == 0 && strcmp(own + strlen(prefix), name) == 0) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "there is a column '%s' already; --prefix gives the results other names",
                           own);
        }
    }
    return BF_OK;
}

bf_status write_header(FILE *out, const table_reader *reader, const char *prefix,
                       const char *const *names, size_t count, bf_error *error) {
    char name[256];
    if (strlen(prefix) > sizeof name / 2) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--prefix is longer than %zu bytes", sizeof name / 2);
    }
    for (size_t k = 0; k < count; k++) {
        BF_TRY(check_name(reader, prefix, names[k], error));
    }
    for (size_t column = 0; column < reader->column_count; column++) {
        write_text(out, reader->names[column]);
        putc_unlocked(DELIMITER, out);
    }
    for (size_t k = 0; k < count; k++) {
        snprintf(name, sizeof name, "%s%s", prefix, names[k]);
        write_text(out, name);
        putc_unlocked(k + 1 < count ? DELIMITER : '\n', out);
    }
    return BF_OK;
}

void write_rows(FILE *out, const table_reader *reader, const double *results, size_t count,
                size_t row_stride, size_t column_stride) {
    for (size_t row = 0; row < reader->stream.count; row++) {
        text_span record = reader->stream.records[row];
        for (const char *start = record.start; start != NULL;) {
            csv_cell cell = cell_at(start, record.end);
            write_cell(out, cell);
            start = cell.next;
            if (start != NULL) {
                putc_unlocked(DELIMITER, out);
            }
        }
        write_numbers(out, false, results + row * row_stride, count, column_stride);
    }
}
