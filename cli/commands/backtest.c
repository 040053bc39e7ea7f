/* backtest: forecasts from earlier origins, beside what then happened. */
#include "cli/session.h"

#include "common/calendar.h"
#include "io/numbers.h"
#include "io/tables/writer.h"

/* All of a column's dates show the same detail. */
static bf_date_detail detail_of(const bf_table *table, size_t column) {
    ptrdiff_t stride = 0;
    const double *values = bf_table_column_values(table, column, &stride);
    bf_date_detail detail = BF_SHOW_DAY;
    for (size_t i = 0;
         bf_table_column_type(table, column) == BF_COLUMN_DATE && i < bf_table_row_count(table);
         i++) {
        bf_date_detail needed = bf_date_detail_of(values[(ptrdiff_t)i * stride]);
        detail = needed > detail ? needed : detail;
    }
    return detail;
}

/* Beside a zone, a time says that it is in UTC. */
static bf_status write_cell(const session *s, const bf_table *table, size_t row, size_t column,
                            bf_date_detail detail, FILE *out) {
    ptrdiff_t stride = 0;
    const double *values = bf_table_column_values(table, column, &stride);
    double value = values[(ptrdiff_t)row * stride];
    char number[NUMBER_SIZE];
    switch (bf_table_column_type(table, column)) {
    case BF_COLUMN_CATEGORY:
        return write_text(out, bf_table_column_level(table, column, (size_t)value), s->error);
    case BF_COLUMN_DATE:
        fputs(bf_format_date(value, detail).text, out);
        fputs(detail != BF_SHOW_DAY && session_value(s, "zone") != NULL ? "Z" : "", out);
        return BF_OK;
    default:
        fwrite(number, 1, (size_t)(number_write(number, value) - number), out);
        return BF_OK;
    }
}

static bf_status write_table(session *s, const bf_table *table, FILE *out) {
    size_t columns = bf_table_column_count(table);
    bf_date_detail *details = NULL;
    BF_TRY(BF_NEW(&s->arena, details, columns, s->error));
    for (size_t j = 0; j < columns; j++) {
        details[j] = detail_of(table, j);
        BF_TRY(write_text(out, bf_table_column_name(table, j), s->error));
        putc(j + 1 < columns ? ',' : '\n', out);
    }
    for (size_t cell = 0; cell < bf_table_row_count(table) * columns; cell++) {
        size_t j = cell % columns;
        BF_TRY(write_cell(s, table, cell / columns, j, details[j], out));
        putc(j + 1 < columns ? ',' : '\n', out);
    }
    return BF_OK;
}

/* The files are opened before the work, so that a bad path does not waste it. */
static bf_status open_output(session *s, const char *name, FILE **out) {
    const char *path = session_value(s, name);
    if (path != NULL && is_standard_output(path)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "--%s needs a file, since the scores go to standard output", name);
    }
    return path != NULL ? session_write(s, name, 0, out) : BF_OK;
}

bf_status run_backtest(session *s) {
    table_reader *reader = NULL;
    FILE *forecasts = NULL;
    FILE *picture = NULL;
    BF_TRY(session_read(s, s->arguments.operands[0], NULL, &reader));
    BF_TRY(open_output(s, "output", &forecasts));
    BF_TRY(open_output(s, "picture", &picture));
    session_show_progress(s);
    BF_TRY(session_name_file(
        s, reader, bf_backtest(reader->header, s->options, &s->summary, &s->table, s->error)));
    progress_clear(&s->progress);
    session_warn_of_zone(s, reader);
    if (forecasts != NULL) {
        BF_TRY(write_table(s, s->table, forecasts));
    }
    if (picture != NULL) {
        BF_TRY(bf_io_plot_backtest(s->summary, s->io_options, &s->picture, s->error));
        fputs(s->picture, picture);
    }
    BF_TRY(session_commit(s));
    return session_print_summary(s, true);
}
