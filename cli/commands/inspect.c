/* inspect: reads a whole file, and says how it was read and what is wrong with it. */
#include "cli/session.h"

#include "cli/terminal.h"
#include "common/calendar.h"
#include "common/names.h"
#include "common/visible.h"
#include "io/tables/batch.h"
#include "io/tables/description.h"
#include "io/tables/writer.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum {
    SHOWN_LEVELS = 8,
    WIDEST_NAME = 32
};

typedef struct {
    size_t missing;
    size_t faulty;
    size_t limits; /* such as <0.5 */
    double least;
    double most;
    bf_dictionary levels;
    const char *problem; /* the first */
} column_facts;

typedef struct {
    session *s;
    table_reader *reader;
    column_facts *columns;
    size_t rows;
    size_t wanted_rows;
    text_list cells; /* of the first rows */
    byte_buffer copy;
} inspection;

static bf_status note_value(inspection *job, size_t row, size_t column, csv_cell cell,
                            cell_reading reading) {
    const table_reader *reader = job->reader;
    column_facts *facts = &job->columns[column];
    const char *fault = reading.fault;
    double value = reading.value;
    if (fault != NULL && facts->faulty++ == 0 && facts->problem == NULL) {
        bf_error message;
        fail_cell(reader, row, column, cell, fault, &message);
        return BF_COPY_TEXT(&job->s->arena, facts->problem, message.message, job->s->error);
    }
    if (fault == NULL) {
        facts->missing += isnan(value) != 0;
        facts->limits += reading.side != 0;
        facts->least = fmin(facts->least, value);
        facts->most = fmax(facts->most, value);
    }
    return BF_OK;
}

static bf_status note_cell(inspection *job, size_t row, size_t column, csv_cell cell) {
    session *s = job->s;
    column_facts *facts = &job->columns[column];
    BF_TRY(buffer_reserve(&job->copy, span_length(cell.padded) + 1, s->error));
    if (job->rows + row < job->wanted_rows) {
        cell_copy(cell_to_pass(job->reader, column, cell), job->copy.bytes);
        BF_TRY(list_add(&job->cells, span_of(job->copy.bytes), &s->arena, s->error));
    }
    const column_format *format = &job->reader->formats[column];
    cell_reading reading = read_cell(cell, format, &job->reader->settings);
    cell.text = span_trimmed(cell.text);
    if (reading.liberty != NO_LIBERTY) {
        reader_note_liberty(job->reader, row, column, cell.text, reading.liberty);
    }
    if (format->type != BF_COLUMN_CATEGORY || isnan(reading.value)) {
        return note_value(job, row, column, cell, reading);
    }
    return facts->levels.count > BF_MOST_LEVELS
               ? BF_OK
               : bf_dictionary_add(&facts->levels, job->copy.bytes,
                                   cell_copy(cell, job->copy.bytes), &s->arena, &(size_t){0},
                                   s->error);
}

static bf_status note_batch(inspection *job) {
    const table_reader *reader = job->reader;
    const table_layout *layout = &reader->layout;
    for (size_t row = 0; row < reader->stream.count; row++) {
        text_span record = reader->stream.records[row];
        const char *start = record.start;
        for (size_t j = 0; j < layout->margin + layout->column_count; j++) {
            csv_cell cell =
                cell_at(&reader->stream.syntax, start != NULL ? start : record.end, record.end);
            start = cell.next;
            if (j >= layout->margin) {
                BF_TRY(note_cell(job, row, j - layout->margin, cell));
            }
        }
    }
    job->rows += reader->stream.count;
    return BF_OK;
}

/* No column is asked of the reader, so a faulty cell does not stop it. */
static bf_status read_all(inspection *job) {
    session *s = job->s;
    size_t count = job->reader->layout.column_count;
    bool *none = NULL;
    BF_TRY(BF_NEW(&s->arena, none, count, s->error));
    BF_TRY(BF_NEW(&s->arena, job->columns, count, s->error));
    for (size_t j = 0; j < count; j++) {
        BF_TRY(reader_use_column(job->reader, j, s->error));
        job->columns[j] =
            (column_facts){.least = NAN, .most = NAN, .problem = job->reader->formats[j].problem};
    }
    for (const bf_table *batch = job->reader->header; batch != NULL;) {
        BF_TRY(reader_next(job->reader, none, &batch, s->error));
        BF_TRY(note_batch(job));
    }
    return BF_OK;
}

static bf_date_text date_text(double days) {
    return bf_is_in_calendar(days) ? bf_format_date(days, bf_date_detail_of(days))
                                   : (bf_date_text){""};
}

/* Messages may have been cut within a character. */
static json_t *json_text(const char *text) {
    return text != NULL ? json_stringn(text, bf_utf8_length(text, strlen(text))) : json_null();
}

static json_t *json_texts(const char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; array != NULL && i < count; i++) {
        if (json_array_append_new(array, json_text(texts[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *json_bound(bf_column_type type, double value) {
    if (isnan(value)) {
        return json_null();
    }
    return type == BF_COLUMN_DATE ? json_string(date_text(value).text) : json_real(value);
}

static json_t *json_column(const inspection *job, size_t j) {
    const column_format *format = &job->reader->formats[j];
    const column_facts *facts = &job->columns[j];
    bool is_number = format->type == BF_COLUMN_NUMBER;
    return json_pack(
        "{so ss sI sI sI so so ss? ss? ss? sI so so}", "name",
        json_text(job->reader->layout.names[j]), "type", column_type_name(format->type), "missing",
        (json_int_t)facts->missing, "faulty", (json_int_t)facts->faulty, "limits",
        (json_int_t)facts->limits, "min", json_bound(format->type, facts->least), "max",
        json_bound(format->type, facts->most), "decimal",
        is_number ? (format->decimal == ',' ? "comma" : "point") : NULL, "unit",
        is_number && *format->unit != '\0' ? format->unit : NULL, "date_order",
        format->type == BF_COLUMN_DATE && format->has_order ? date_order_name(format->order) : NULL,
        "level_count", (json_int_t)facts->levels.count, "levels",
        json_texts(facts->levels.texts, bf_min(facts->levels.count, 100)), "problem",
        json_text(facts->problem));
}

static json_t *json_line(size_t line) {
    return line > 0 ? json_integer((json_int_t)line) : json_null();
}

static bf_status print_json(const inspection *job) {
    const table_reader *reader = job->reader;
    const table_layout *layout = &reader->layout;
    const workbook_sheets *sheets = &reader->stream.source.bytes.sheets;
    json_t *all = json_pack(
        "{ss so so so ss so so sI sI s[] s[] so}", "format",
        (const char *[]){"text", "gzip", "xlsx"}[reader->stream.source.bytes.packing], "sheet",
        json_text(sheet_name(reader)), "sheets", json_texts(sheets->names, sheets->count),
        "encoding", json_text(encoding_name(reader)), "delimiter", delimiter_name(reader),
        "header_line", json_line(layout->header_line), "units_line", json_line(layout->units_line),
        "titles", (json_int_t)layout->titles, "rows", (json_int_t)job->rows, "columns", "cells",
        "warnings", json_texts(reader->warnings.items, reader->warnings.count));
    bool has_failed = all == NULL;
    for (size_t j = 0; !has_failed && j < layout->column_count; j++) {
        has_failed =
            json_array_append_new(json_object_get(all, "columns"), json_column(job, j)) != 0;
    }
    for (size_t i = 0; !has_failed && i < job->cells.count; i += layout->column_count) {
        has_failed =
            json_array_append_new(json_object_get(all, "cells"),
                                  json_texts(job->cells.items + i, layout->column_count)) != 0;
    }
    char *text = has_failed ? NULL : json_dumps(all, JSON_INDENT(2));
    json_decref(all);
    if (text == NULL) {
        return BF_FAIL_MEMORY(job->s->error);
    }
    print_json_text(text);
    free(text);
    return BF_OK;
}

static void print_values(bf_column_type type, const column_facts *facts) {
    const bf_dictionary *levels = &facts->levels;
    if (type == BF_COLUMN_CATEGORY) {
        size_t shown = 0;
        printf("%s%zu %s", levels->count > BF_MOST_LEVELS ? "over " : "",
               bf_min(levels->count, BF_MOST_LEVELS), levels->count == 1 ? "level" : "levels");
        for (size_t width = 0; shown < bf_min(levels->count, SHOWN_LEVELS) &&
                               (width += strlen(levels->texts[shown]) + 2) <= 56;
             shown++) {
            fputs(shown == 0 ? ": " : ", ", stdout);
            print_safely(stdout, levels->texts[shown]);
        }
        fputs(shown > 0 && shown < levels->count ? ", ..." : "", stdout);
    } else if (isnan(facts->least)) {
        fputs("none", stdout);
    } else if (type == BF_COLUMN_DATE) {
        printf("%s to %s", date_text(facts->least).text, date_text(facts->most).text);
    } else {
        printf("%.8g to %.8g", facts->least, facts->most);
    }
    if (facts->limits > 0) {
        printf(", with %zu %s", facts->limits, facts->limits == 1 ? "limit" : "limits");
    }
    putchar('\n');
}

static void print_columns(const inspection *job) {
    const table_layout *layout = &job->reader->layout;
    size_t width = strlen("column");
    for (size_t j = 0; j < layout->column_count; j++) {
        width = bf_max(width, bf_min(WIDEST_NAME, bf_visible_width(layout->names[j])));
    }
    printf("\n     %-*s  type      missing  values\n", (int)width, "column");
    for (size_t j = 0; j < layout->column_count; j++) {
        bf_column_type type = job->reader->formats[j].type;
        printf("%3zu  ", j + 1);
        print_safely(stdout, layout->names[j]);
        printf("%*s  %-8s %8zu  ", (int)(width - bf_min(width, bf_visible_width(layout->names[j]))),
               "", column_type_name(type), job->columns[j].missing);
        print_values(type, &job->columns[j]);
    }
}

static void print_text(const inspection *job) {
    const table_layout *layout = &job->reader->layout;
    size_t count = layout->column_count;
    printf("%zu %s and %zu %s, ", job->rows, job->rows == 1 ? "row" : "rows", count,
           count == 1 ? "column" : "columns");
    if (sheet_name(job->reader) != NULL) {
        fputs("in a workbook\n", stdout);
    } else {
        printf("in %s text with the delimiter %s\n", encoding_name(job->reader),
               delimiter_name(job->reader));
    }
    print_unusual_reading(stdout, job->reader);
    print_columns(job);
    for (size_t i = 0; i < job->cells.count; i++) {
        fputs(i == 0 ? "\n" : "", stdout);
        print_safely(stdout, job->cells.items[i]);
        fputs((i + 1) % count == 0 ? "\n" : " | ", stdout);
    }
}

static void warn_of_problems(const inspection *job) {
    session_warn_of_reading(job->s, job->reader);
    for (size_t j = 0; j < job->reader->layout.column_count; j++) {
        const column_facts *facts = &job->columns[j];
        bf_error line;
        if (job->reader->formats[j].problem != NULL) {
            bf_set_message(&line, "column '%.80s': %s", job->reader->layout.names[j],
                           facts->problem);
            session_warn(job->s, "%s", line.message);
        } else if (facts->problem != NULL) {
            session_warn(job->s, "%s (%zu such %s in the column)", facts->problem, facts->faulty,
                         facts->faulty == 1 ? "cell" : "cells");
        }
    }
}

bf_status run_inspect(session *s) {
    inspection job = {.s = s};
    BF_TRY(arguments_count(&s->arguments, "rows", 0, &job.wanted_rows, s->error));
    BF_TRY(session_read_points(s, s->arguments.operands[0], NULL, &job.reader));
    bf_status status = session_name_file(s, job.reader, read_all(&job));
    free(job.copy.bytes);
    BF_TRY(status);
    if (session_value(s, "json") != NULL) {
        BF_TRY(print_json(&job));
    } else {
        print_text(&job);
    }
    warn_of_problems(&job);
    return BF_OK;
}
