#include "cli/result_table.h"

#include "common/calendar.h"
#include "common/names.h"
#include "io/numbers.h"
#include "io/tables/writer.h"

#include <math.h>
#include <string.h>

static double value_of(const bf_table *table, size_t row, size_t column) {
    ptrdiff_t stride = 0;
    const double *values = bf_table_column_values(table, column, &stride);
    return values[(ptrdiff_t)row * stride];
}

/* All of a column's dates show the same detail. */
static bf_date_detail detail_of(const bf_table *table, size_t column) {
    bf_date_detail detail = BF_SHOW_DAY;
    for (size_t i = 0;
         bf_table_column_type(table, column) == BF_COLUMN_DATE && i < bf_table_row_count(table);
         i++) {
        double days = value_of(table, i, column);
        bf_date_detail needed = bf_is_in_calendar(days) ? bf_date_detail_of(days) : BF_SHOW_DAY;
        detail = needed > detail ? needed : detail;
    }
    return detail;
}

/* Beside a zone, a time says that it is in UTC. */
static void write_date(const session *s, double days, bf_date_detail detail, FILE *out) {
    bool has_zone = session_value(s, "zone") != NULL ||
                    (s->model_count > 0 && bf_model_option(s->models[0], "zone") != NULL);
    fputs(bf_format_date(days, detail).text, out);
    fputs(detail != BF_SHOW_DAY && has_zone ? "Z" : "", out);
}

static bf_status write_cell(const session *s, const bf_table *table, size_t row, size_t column,
                            bf_date_detail detail, char decimal, FILE *out) {
    double value = value_of(table, row, column);
    bf_column_type type = bf_table_column_type(table, column);
    char number[NUMBER_SIZE + 1];
    if (isnan(value)) {
        return BF_OK;
    }
    if (type == BF_COLUMN_CATEGORY) {
        return write_text(out, bf_table_column_level(table, column, (size_t)value), s->error);
    }
    if (type == BF_COLUMN_DATE) {
        write_date(s, value, detail, out);
        return BF_OK;
    }
    *number_write(number, value) = '\0';
    char *point = strchr(number, '.');
    if (point != NULL) {
        *point = decimal;
    }
    fputs(number, out);
    return BF_OK;
}

bf_status write_result_cell(const session *s, const bf_table *table, size_t row, size_t column,
                            char decimal, FILE *out) {
    return write_cell(s, table, row, column, detail_of(table, column), decimal, out);
}

/* Lists the columns to write, and their names. Those that are not shared get any --prefix. */
static bf_status list_columns(session *s, const bf_table *table, source_rows source,
                              size_t *columns, text_list *names) {
    const char *prefix = session_value(s, "prefix");
    for (size_t j = 0; j < bf_table_column_count(table); j++) {
        const char *name = bf_table_column_name(table, j);
        const char *start = j >= source.shared && prefix != NULL ? prefix : "";
        const table_layout *layout = source.reader != NULL ? &source.reader->layout : NULL;
        if (j < source.shared && layout != NULL &&
            bf_match_name(layout->names, layout->column_count, name).index != SIZE_MAX) {
            continue;
        }
        size_t size = strlen(start) + strlen(name) + 1;
        char *whole = NULL;
        BF_TRY(BF_NEW(&s->arena, whole, size, s->error));
        snprintf(whole, size, "%s%s", start, name);
        columns[names->count] = j;
        BF_TRY(list_add(names, span_of(whole), &s->arena, s->error));
    }
    return BF_OK;
}

bf_status write_result_table(session *s, const bf_table *table, source_rows source, FILE *out) {
    size_t *columns = NULL;
    bf_date_detail *details = NULL;
    text_list names = {0};
    BF_TRY(BF_NEW(&s->arena, columns, bf_table_column_count(table), s->error));
    BF_TRY(BF_NEW(&s->arena, details, bf_table_column_count(table), s->error));
    BF_TRY(list_columns(s, table, source, columns, &names));
    BF_TRY(write_header(out, source.reader != NULL ? &source.reader->layout : &(table_layout){0},
                        "", names.items, names.count, s->error));
    for (size_t k = 0; k < names.count; k++) {
        details[k] = detail_of(table, columns[k]);
    }
    for (size_t row = 0; row < bf_table_row_count(table); row++) {
        if (source.reader != NULL) {
            BF_TRY(write_own_cells(out, source.reader, source.rows != NULL ? source.rows[row] : row,
                                   s->error));
        }
        for (size_t k = 0; k < names.count; k++) {
            BF_TRY(write_cell(s, table, row, columns[k], details[k], '.', out));
            putc(k + 1 < names.count ? ',' : '\n', out);
        }
    }
    return BF_OK;
}

bf_status open_side_output(session *s, const char *option_name, FILE **out) {
    const char *path = session_value(s, option_name);
    if (path != NULL && is_standard_output(path)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "--%s needs a file, since the results go to standard output", option_name);
    }
    return path != NULL ? session_write(s, option_name, 0, out) : BF_OK;
}

bf_status write_summary_picture(session *s, FILE *out) {
    if (out != NULL) {
        BF_TRY(bf_io_plot_summary(s->summary, s->io_options, &s->picture, s->error));
        fputs(s->picture, out);
    }
    return BF_OK;
}
