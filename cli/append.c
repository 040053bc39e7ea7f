#include "cli/append.h"

#include "cli/result_table.h"
#include "common/names.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* In days: a date is written to the millisecond. */
static const double DATE_TOLERANCE = 2e-8;

typedef struct {
    session *s;
    const char *path;
    const table_reader *reader;
    size_t *sources; /* by column of the file: that of the runs, or SIZE_MAX */
    bool *wanted;
} appending;

static bf_status refuse(const appending *a, const char *reason) {
    bf_set_message(a->s->error,
                   ": --append cannot add to this file, as %s; copy the runs in by hand", reason);
    bf_prefix_message(a->s->error, "%s", a->path);
    return BF_ERROR_DATA;
}

static bf_status match_columns(appending *a, size_t inputs) {
    session *s = a->s;
    const table_layout *layout = &a->reader->layout;
    BF_TRY(BF_NEW(&s->arena, a->sources, layout->column_count, s->error));
    BF_TRY(BF_NEW(&s->arena, a->wanted, layout->column_count, s->error));
    memset(a->sources, 0xFF, layout->column_count * sizeof *a->sources);
    for (size_t k = 0; k < inputs; k++) {
        size_t column = 0;
        const char *name = bf_table_column_name(s->table, k);
        column = bf_match_name(layout->names, layout->column_count, name).index;
        if (column == SIZE_MAX) {
            bf_error reason;
            bf_set_message(&reason, "it has no column '%.80s'", name);
            return refuse(a, reason.message);
        }
        a->sources[column] = k;
        a->wanted[column] = true;
    }
    return BF_OK;
}

/* Copies the file, ends its last line, and gives the line ending that it uses. */
static bf_status copy_file(const appending *a, FILE *out, const char **ending) {
    FILE *in = fopen(a->path, "rb");
    if (in == NULL) {
        return BF_FAIL_ERRNO(a->s->error, errno, "cannot read %s", a->path);
    }
    int last = '\n';
    *ending = a->reader->stream.syntax.newline == '\r' ? "\r" : "\n";
    for (int byte = getc(in); byte != EOF; last = byte, byte = getc(in)) {
        *ending = last == '\r' && byte == '\n' ? "\r\n" : *ending;
        putc(byte, out);
    }
    int cause = ferror(in) ? errno : 0;
    fclose(in);
    fputs(last != '\n' && last != '\r' ? *ending : "", out);
    return cause == 0 ? BF_OK : BF_FAIL_ERRNO(a->s->error, cause, "cannot read %s", a->path);
}

static bf_status write_longer_file(const appending *a, FILE *out) {
    const table_layout *layout = &a->reader->layout;
    char delimiter = a->reader->stream.syntax.delimiter;
    const char *ending = NULL;
    BF_TRY(copy_file(a, out, &ending));
    for (size_t row = 0; row < bf_table_row_count(a->s->table); row++) {
        for (size_t cell = 0; cell < layout->margin + layout->column_count; cell++) {
            size_t j = cell - layout->margin;
            if (cell > 0) {
                putc(delimiter != '\0' ? delimiter : ',', out);
            }
            if (cell >= layout->margin && a->wanted[j]) {
                char decimal = delimiter != ',' ? a->reader->formats[j].decimal : '.';
                BF_TRY(write_result_cell(a->s, a->s->table, row, a->sources[j],
                                         decimal != '\0' ? decimal : '.', out));
            }
        }
        fputs(ending, out);
    }
    return BF_OK;
}

static bool are_same_cells(const bf_table *a, size_t a_row, size_t a_column, const bf_table *b,
                           size_t b_row, size_t b_column) {
    ptrdiff_t strides[2] = {0, 0};
    const double *a_values = bf_table_column_values(a, a_column, &strides[0]);
    const double *b_values = bf_table_column_values(b, b_column, &strides[1]);
    double first = a_values[(ptrdiff_t)a_row * strides[0]];
    double second = b_values[(ptrdiff_t)b_row * strides[1]];
    bf_column_type type = bf_table_column_type(a, a_column);
    if (type != bf_table_column_type(b, b_column) || isnan(first + second)) {
        return false;
    }
    return type == BF_COLUMN_CATEGORY
               ? strcmp(bf_table_column_level(a, a_column, (size_t)first),
                        bf_table_column_level(b, b_column, (size_t)second)) == 0
               : fabs(first - second) <= (type == BF_COLUMN_DATE ? DATE_TOLERANCE : 0);
}

/* Tells whether the longer file has its earlier rows, and then the runs. */
static bool reads_back(const appending *a, const bf_table *longer, size_t earlier_rows) {
    const bf_table *runs = a->s->table;
    size_t columns = a->reader->layout.column_count;
    bool is_same = bf_table_row_count(longer) == earlier_rows + bf_table_row_count(runs) &&
                   bf_table_column_count(longer) == columns;
    for (size_t cell = 0; is_same && cell < bf_table_row_count(runs) * columns; cell++) {
        size_t row = cell / columns;
        size_t j = cell % columns;
        is_same = !a->wanted[j] ||
                  are_same_cells(longer, earlier_rows + row, j, runs, row, a->sources[j]);
    }
    return is_same;
}

static bf_status check_longer_file(const appending *a, const bf_model *model, size_t size,
                                   size_t earlier_rows) {
    session *s = a->s;
    bf_io_reader *reader = NULL;
    const bf_table *longer = NULL;
    bf_status status = bf_io_reader_open_bytes(s->generated, size, a->path, model, s->io_options,
                                               &reader, s->error);
    if (status == BF_OK && reader->table.layout.column_count == a->reader->layout.column_count) {
        status = bf_io_reader_read_all(reader, a->wanted, &longer, s->error);
    }
    bool is_sound = status == BF_OK && longer != NULL && reads_back(a, longer, earlier_rows);
    bf_io_reader_free(reader);
    if (is_sound || status == BF_ERROR_MEMORY) {
        return status;
    }
    return refuse(a, "the new rows would not read back as they were written");
}

bf_status append_runs(session *s, const bf_model *model, size_t inputs) {
    appending a = {s, .path = session_value(s, "append")};
    table_reader *reader = NULL;
    const bf_table *earlier = NULL;
    FILE *out = NULL;
    size_t size = 0;
    if (is_standard_output(a.path)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--append needs a file");
    }
    BF_TRY(session_read(s, a.path, model, &reader));
    a.reader = reader;
    if (reader->stream.source.bytes.packing != PACKED_NOT) {
        return refuse(&a, "it is not plain text");
    }
    BF_TRY(match_columns(&a, inputs));
    BF_TRY(session_name_file(s, reader, reader_rest(reader, a.wanted, &earlier, s->error)));
    BF_TRY(BF_ASSIGN(out, open_memstream(&s->generated, &size), s->error));
    bf_status status = write_longer_file(&a, out);
    bool has_failed = (ferror(out) | (fclose(out) != 0)) != 0 || s->generated == NULL;
    BF_TRY(status == BF_OK && has_failed ? BF_FAIL_MEMORY(s->error) : status);
    BF_TRY(check_longer_file(&a, model, size, bf_table_row_count(earlier)));
    BF_TRY(session_write(s, "append", 0, &out));
    fwrite(s->generated, 1, size, out);
    return BF_OK;
}
