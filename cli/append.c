#include "cli/append.h"

#include "common/names.h"
#include "io/tables/writer.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* In days: a date is written to the millisecond. */
static const double DATE_TOLERANCE = 2e-8;

typedef struct {
    session *s;
    const char *path;
    const table_reader *reader;
    source_rows candidates;
    size_t target;   /* among the file's columns, or SIZE_MAX */
    size_t *sources; /* by column of the file: that of the runs, or SIZE_MAX */
    bool *wanted;
} appending;

static bf_status refuse(const appending *a, const char *reason) {
    bf_set_message(a->s->error,
                   ": --append cannot add to this file, as %s; copy the runs in by hand", reason);
    bf_prefix_message(a->s->error, "%s", a->path);
    return BF_ERROR_DATA;
}

static bf_status match_columns(appending *a) {
    size_t inputs = a->candidates.shared - 1;
    session *s = a->s;
    const table_layout *layout = &a->reader->layout;
    BF_TRY(BF_NEW(&s->arena, a->sources, layout->column_count, s->error));
    BF_TRY(BF_NEW(&s->arena, a->wanted, layout->column_count, s->error));
    memset(a->sources, 0xFF, layout->column_count * sizeof *a->sources);
    for (size_t k = 0; k < inputs; k++) {
        const char *name = bf_table_column_name(s->table, k);
        size_t column = bf_match_name(layout->names, layout->column_count, name).index;
        if (column == SIZE_MAX) {
            bf_error reason;
            bf_set_message(&reason, "it has no column '%.80s'", name);
            return refuse(a, reason.message);
        }
        a->sources[column] = k;
        a->wanted[column] = true;
    }
    a->target =
        bf_match_name(layout->names, layout->column_count, bf_table_column_name(s->table, inputs))
            .index;
    if (a->target != SIZE_MAX) {
        a->wanted[a->target] = true;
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

/* Writes a cell that is no input: the level of --only, or what the candidate has in that column. */
static bf_status write_other_cell(const appending *a, size_t row, const char *name, FILE *out) {
    session *s = a->s;
    const table_reader *from = a->candidates.reader;
    if (s->level_column != NULL && bf_are_same_name(name, s->level_column)) {
        return write_text(out, s->level, s->error);
    }
    size_t column = from != NULL
                        ? bf_match_name(from->layout.names, from->layout.column_count, name).index
                        : SIZE_MAX;
    if (column == SIZE_MAX) {
        return BF_OK;
    }
    csv_cell cell = nth_cell(&from->stream.syntax, from->stream.records[a->candidates.rows[row]],
                             from->layout.margin + column);
    char *text = NULL;
    BF_TRY(BF_NEW(&s->arena, text, span_length(cell.text) + 1, s->error));
    cell_copy(cell, text);
    return write_text(out, text, s->error);
}

static bf_status write_cell(const appending *a, size_t row, size_t column, FILE *out) {
    if (a->sources[column] == SIZE_MAX) {
        return column != a->target ? write_other_cell(a, row, a->reader->layout.names[column], out)
                                   : BF_OK;
    }
    bool has_comma =
        a->reader->formats[column].decimal == ',' && a->reader->stream.syntax.delimiter != ',';
    return write_result_cell(a->s, a->s->table, row, a->sources[column], has_comma ? ',' : '.',
                             out);
}

static bf_status write_longer_file(const appending *a, FILE *out) {
    const table_layout *layout = &a->reader->layout;
    char delimiter = a->reader->stream.syntax.delimiter;
    const char *ending = NULL;
    BF_TRY(copy_file(a, out, &ending));
    for (size_t row = 0; row < bf_table_row_count(a->s->table); row++) {
        for (size_t cell = 0; cell < layout->margin + layout->column_count; cell++) {
            if (cell > 0) {
                putc(delimiter != '\0' ? delimiter : ',', out);
            }
            if (cell >= layout->margin) {
                BF_TRY(write_cell(a, row, cell - layout->margin, out));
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

static bool is_run(const appending *a, const bf_table *file, size_t row, size_t run) {
    bool is_same = true;
    for (size_t j = 0; is_same && j < bf_table_column_count(file); j++) {
        is_same = a->sources[j] == SIZE_MAX ||
                  are_same_cells(file, row, j, a->s->table, run, a->sources[j]);
    }
    return is_same;
}

/* The same command gives the same runs, until the model is fitted to the longer file. */
static bf_status check_not_listed(const appending *a, const bf_table *earlier) {
    ptrdiff_t stride = 0;
    const double *targets = bf_table_column_values(earlier, a->target, &stride);
    for (size_t row = 0; targets != NULL && row < bf_table_row_count(earlier); row++) {
        if (isnan(targets[(ptrdiff_t)row * stride]) && is_run(a, earlier, row, 0)) {
            bf_set_message(
                a->s->error,
                ": it has the first of these runs already, without a result; fit it again, so that "
                "the model knows which runs are under way");
            bf_prefix_message(a->s->error, "%s", a->path);
            return BF_ERROR_DATA;
        }
    }
    return BF_OK;
}

/* Tells whether the longer file has its earlier rows, and then the runs. */
static bool reads_back(const appending *a, const bf_table *longer, size_t earlier_rows) {
    size_t runs = bf_table_row_count(a->s->table);
    bool is_same = bf_table_row_count(longer) == earlier_rows + runs;
    for (size_t run = 0; is_same && run < runs; run++) {
        is_same = is_run(a, longer, earlier_rows + run, run);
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
    return refuse(a, a->reader->stream.syntax.delimiter == ' '
                         ? "spaces cannot set off an empty cell"
                     : a->reader->stream.source.is_converted
                         ? "it is not in UTF-8"
                         : "the new rows would not read back as they were written");
}

bf_status append_runs(session *s, const bf_model *model, source_rows source) {
    appending a = {s, .path = session_value(s, "append"), .candidates = source};
    table_reader *reader = NULL;
    const bf_table *earlier = NULL;
    FILE *out = NULL;
    size_t size = 0;
    if (is_standard_output(a.path)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--append needs a file");
    }
    BF_TRY(bf_io_reader_open(a.path, model, s->io_options, &s->readers[s->reader_count], s->error));
    reader = &s->readers[s->reader_count++]->table; /* with the rows of every level of --by */
    a.reader = reader;
    if (reader->stream.source.bytes.packing != PACKED_NOT) {
        return refuse(&a, "it is not plain text");
    }
    BF_TRY(match_columns(&a));
    BF_TRY(session_name_file(s, reader, reader_rest(reader, a.wanted, &earlier, s->error)));
    if (s->level_column == NULL) {
        BF_TRY(check_not_listed(&a, earlier));
    }
    BF_TRY(BF_ASSIGN(out, open_memstream(&s->generated, &size), s->error));
    bf_status status = write_longer_file(&a, out);
    bool has_failed = (ferror(out) | (fclose(out) != 0)) != 0 || s->generated == NULL;
    BF_TRY(status == BF_OK && has_failed ? BF_FAIL_MEMORY(s->error) : status);
    BF_TRY(check_longer_file(&a, model, size, bf_table_row_count(earlier)));
    BF_TRY(session_write(s, "append", 0, &out));
    fwrite(s->generated, 1, size, out);
    return BF_OK;
}

/* A file that has the target's column but cannot be read counts as having results. */
static bf_status find_results(bf_io_reader *reader, const char *target, bool *has_results,
                              bf_error *error) {
    const table_layout *layout = &reader->table.layout;
    size_t column = bf_match_name(layout->names, layout->column_count, target).index;
    const bf_table *table = NULL;
    ptrdiff_t stride = 0;
    *has_results = column != SIZE_MAX;
    if (column == SIZE_MAX) {
        return BF_OK;
    }
    BF_TRY(bf_io_reader_read_all(reader, NULL, &table, error));
    const double *values = bf_table_column_values(table, column, &stride);
    *has_results = false;
    for (size_t row = 0; values != NULL && row < bf_table_row_count(table); row++) {
        *has_results |= !isnan(values[(ptrdiff_t)row * stride]);
    }
    return BF_OK;
}

bf_status protect_results(session *s, source_rows source) {
    const char *path = session_value(s, "output");
    const char *target = bf_table_column_name(s->table, source.shared - 1);
    bf_io_reader *reader = NULL;
    bool has_results = false;
    struct stat file;
    if (path == NULL || is_standard_output(path) || stat(path, &file) != 0 ||
        !S_ISREG(file.st_mode)) {
        return BF_OK;
    }
    bf_status status = bf_io_reader_open(path, NULL, s->io_options, &reader, s->error);
    status = status == BF_OK ? find_results(reader, target, &has_results, s->error) : status;
    bf_io_reader_free(reader);
    if (status == BF_ERROR_MEMORY) {
        return status; /* any other fault only shows that the file is no table */
    }
    return has_results ? BF_FAIL(s->error, BF_ERROR_USAGE,
                                 "%s has results in '%.80s', which --output would erase; add the "
                                 "runs to it with --append, or name another file",
                                 path, target)
                       : BF_OK;
}
