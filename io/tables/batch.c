#include "io/tables/batch.h"

#include "common/calendar.h"
#include "io/numbers.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/rows/typed_row.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS_PER_TASK = 128,
    SHOWN_LENGTH = 40
};

/* What to do with one column. */
typedef struct {
    double *values;   /* NULL if it is not wanted */
    size_t plain_run; /* how many columns from this one on are wanted, and usually plain numbers */
    bool has_limits;  /* in this batch */
    double *sides;    /* NULL if it has none */
    double *exact;    /* room for its values without the limits */
} column_plan;

typedef struct {
    table_reader *reader;
    column_plan *plans;
    size_t stride; /* between wanted columns */
    bool is_preview;
} batch_plan;

typedef struct {
    char text[32];
} place_name;

static place_name place_of(const table_reader *reader, size_t row) {
    place_name place = {""};
    if (!reader->settings.is_generated) {
        snprintf(place.text, sizeof place.text, "%s %zu, ", records_place_word(&reader->stream),
                 reader->stream.lines[row]);
    }
    return place;
}

/* Counts the words in columns of values, but not those that start as a mistyped number does. */
static size_t count_words_for_values(const record_stream *stream, const typed_row *cells) {
    size_t count = 0;
    for (size_t j = 0; j < TYPED_CELLS; j++) {
        if (has_bit(stream->pattern.valued & cells->words, j)) {
            text_span text = nth_text(&stream->syntax, cells->text, j);
            count += span_length(text) > 0 && !bf_is_digit(*text.start);
        }
    }
    return count;
}

/* Whether the row lies just under the header, and has as many such words as values. */
static bool may_be_heading(const table_reader *reader, size_t row) {
    const record_stream *stream = &reader->stream;
    const table_layout *layout = &reader->layout;
    typed_row cells = type_cells(&stream->syntax, stream->records[row], &reader->settings);
    take_limits_for_values(&cells, stream->pattern.valued);
    return layout->header_line > 0 &&
           stream->lines[row] == bf_max(layout->header_line, layout->last_units_line) + 1 &&
           !reader->settings.is_generated && !cells.is_malformed && stream->count > 1 &&
           count_words_for_values(stream, &cells) >= bf_max(1, count_bits(cells.values));
}

bf_status fail_cell(const table_reader *reader, size_t row, size_t column, csv_cell cell,
                    const char *fault, bf_error *error) {
    size_t length = span_length(cell.text);
    char advice[200] = "";
    skip_advice skip = records_advise_skip(&reader->stream, row);
    if (fault == UNSTATED_LIMIT_FAULT) {
        text_span code = span_trimmed(cell.text);
        const char *quote = is_word_letter(*code.start) && span_find(code, ' ') == NULL ? "" : "'";
        snprintf(advice, sizeof advice, " %s%.*s%s", quote, (int)span_length(code), code.start,
                 quote);
    } else if (*skip.text != '\0') {
        fault = "is unlike the cells below";
        snprintf(advice, sizeof advice, "; %s", skip.text);
    } else if (may_be_heading(reader, row)) {
        snprintf(advice, sizeof advice,
                 "; if this line is the header, give --skip %zu, and if it has units or labels, "
                 "--units yes",
                 reader->stream.lines[row] - 1);
    }
    return BF_FAIL(error, BF_ERROR_DATA, "%scolumn '%.80s': '%.*s%s' %s%s",
                   place_of(reader, row).text, reader->layout.names[column],
                   (int)bf_min(length, SHOWN_LENGTH), cell.text.start,
                   length > SHOWN_LENGTH ? "..." : "", fault, advice);
}

/* The index of a known level. Threads may not add one, so for a new level it is -1 minus the
 * cell's offset in its record. */
static double find_level(const table_reader *reader, size_t column, csv_cell cell, size_t offset) {
    text_span text = span_trimmed(cell.text);
    size_t index =
        bf_dictionary_find(&reader->formats[column].levels, text.start, span_length(text));
    bool is_escaped = cell.quote != 0 && memchr(text.start, cell.quote, span_length(text)) != NULL;
    return index != SIZE_MAX && !is_escaped ? (double)index : -1 - (double)offset;
}

/* Any cell but a plain number. Moves *start past it. */
static bf_status read_any_cell(const batch_plan *plan, size_t row, size_t column,
                               const char **start, bf_error *error) {
    const table_reader *reader = plan->reader;
    const column_format *format = &reader->formats[column];
    text_span record = reader->stream.records[row];
    csv_cell cell = cell_at(&reader->stream.syntax, *start, record.end);
    double *values = plan->plans[column].values;
    const char *fault = cell.is_malformed
                            ? "has text after its closing quote; --quote none reads quotes as text"
                            : NULL;
    if (values != NULL) {
        cell_reading reading = read_cell(cell, format, &reader->settings);
        fault = fault != NULL ? fault : reading.fault;
        if (format->type == BF_COLUMN_CATEGORY) {
            values[row] = isnan(reading.value) && fault == NULL
                              ? NAN
                              : find_level(reader, column, cell, (size_t)(*start - record.start));
        } else {
            /* A preview must not show a faulty column as empty. */
            values[row] = fault != NULL ? (double)row + 0.5 : reading.value;
        }
        if (reading.side != 0) {
#pragma omp atomic write
            plan->plans[column].has_limits = true;
        }
        if (reading.liberty != NO_LIBERTY && !plan->is_preview) {
            reader_note_liberty(plan->reader, row, column, span_trimmed(cell.text),
                                reading.liberty);
        }
    }
    *start = cell.next;
    return fault == NULL || plan->is_preview ? BF_OK
                                             : fail_cell(reader, row, column, cell, fault, error);
}

static bf_status read_record(const batch_plan *plan, size_t row, bf_error *error) {
    const table_reader *reader = plan->reader;
    const dialect *syntax = &reader->stream.syntax;
    text_span record = reader->stream.records[row];
    const char *start = reader->layout.margin > 0
                            ? nth_cell(syntax, record, reader->layout.margin - 1).next
                            : record.start;
    size_t column = 0;
    bf_status status = BF_OK;
    while (column < reader->layout.column_count && start != NULL && status == BF_OK) {
        const column_plan *next = &plan->plans[column];
        size_t read = 0;
        if (next->plain_run > 0) {
            number_run run = {next->values + row, plan->stride, next->plain_run, syntax->delimiter,
                              reader->formats[column].decimal};
            read = number_read_run(&run, &start, record.end);
        }
        column += read;
        if (read < next->plain_run ? start != NULL : read == 0) {
            status = read_any_cell(plan, row, column++, &start, error);
        }
    }
    bool is_checked = reader->stream.date.count > 0; /* before it was rewritten */
    if (!is_checked && (status != BF_OK || column < reader->layout.column_count || start != NULL ||
                        reader->layout.margin > 0)) {
        BF_TRY(records_check_width(&reader->stream, row, error));
    }
    for (; column < reader->layout.column_count; column++) {
        if (plan->plans[column].values != NULL) {
            plan->plans[column].values[row] = NAN;
        }
    }
    return status;
}

/* The first faulty record is read again for its message. */
static bf_status read_records(const batch_plan *plan, bf_error *error) {
    size_t count = plan->reader->stream.count;
    size_t first_fault = SIZE_MAX;
    int threads = plan->is_preview ? 1 : records_threads(&plan->reader->stream);
#pragma omp parallel for schedule(dynamic, ROWS_PER_TASK) reduction(min                            \
                                                                    : first_fault)                 \
    num_threads(threads)
    for (size_t row = 0; row < count; row++) {
        if (row < first_fault && read_record(plan, row, NULL) != BF_OK && !plan->is_preview) {
            first_fault = row;
        }
    }
    return first_fault == SIZE_MAX ? BF_OK : read_record(plan, first_fault, error);
}

/* Of the columns before `end`. */
static void read_sides_of_record(const batch_plan *plan, size_t row, size_t end) {
    const table_reader *reader = plan->reader;
    const dialect *syntax = &reader->stream.syntax;
    text_span record = reader->stream.records[row];
    csv_cell cell = nth_cell(syntax, record, reader->layout.margin);
    for (size_t j = 0; j < end; j++) {
        const column_plan *column = &plan->plans[j];
        if (column->sides != NULL) {
            text_span text = span_trimmed(cell.text);
            bool is_read = !isnan(column->values[row]) && (!plan->is_preview || is_limit(text));
            column->sides[row] = is_read ? take_limit_sign(&text) : 0;
        }
        cell = cell_at(syntax, cell.next != NULL ? cell.next : record.end, record.end);
    }
}

/* Any batch may bring a column's first limit. So the sides get a pass of their own, and rows
 * without limits cost neither time nor memory. */
static bf_status read_sides(const batch_plan *plan, byte_buffer *buffer, bf_error *error) {
    const record_stream *stream = &plan->reader->stream;
    size_t cells = 0;
    size_t end = 0;
    for (size_t j = 0; j < plan->reader->layout.column_count; j++) {
        cells += plan->plans[j].has_limits ? 2 * plan->stride : 0;
        end = plan->plans[j].has_limits ? j + 1 : end;
    }
    if (cells == 0) {
        return BF_OK;
    }
    BF_TRY(buffer_reserve(buffer, cells * sizeof(double), error));
    double *sides = (double *)buffer->bytes;
    for (size_t j = 0; j < end; j++) {
        if (plan->plans[j].has_limits) {
            plan->plans[j].sides = sides;
            plan->plans[j].exact = sides + plan->stride;
            sides += 2 * plan->stride;
        }
    }
#pragma omp parallel for schedule(static) num_threads(records_threads(stream))
    for (size_t row = 0; row < stream->count; row++) {
        read_sides_of_record(plan, row, end);
    }
    return BF_OK;
}

/* The values of a wanted column of numbers, or else NULL. */
static double *numbers_of(const batch_plan *plan, size_t column) {
    bool is_number = plan->reader->formats[column].type == BF_COLUMN_NUMBER;
    return is_number ? plan->plans[column].values : NULL;
}

static void clear_missing_codes(const batch_plan *plan) {
    const table_reader *reader = plan->reader;
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        double *values = reader->settings.missing_number_count > 0 ? numbers_of(plan, j) : NULL;
        const double *sides = plan->plans[j].sides;
        for (size_t row = 0; values != NULL && row < reader->stream.count; row++) {
            bool is_exempt = (sides != NULL && sides[row] != 0) ||
                             (reader->formats[j].holds_sides && is_side_code(values[row]));
            values[row] =
                !is_exempt && is_missing_code(values[row], &reader->settings) ? NAN : values[row];
        }
    }
}

/* `values` may be NULL. */
static void close_gaps_in(double *values, const record_stream *stream, size_t first) {
    for (size_t row = first, kept = first; values != NULL && row < stream->count; row++) {
        values[kept] = values[row];
        kept += stream->fates[row] != ROW_DROPPED;
    }
}

/* Removes the values and the records that are marked as dropped, none of them above `first`. */
static void close_gaps(const batch_plan *plan, size_t first) {
    record_stream *stream = &plan->reader->stream;
    for (size_t j = 0; j < plan->reader->layout.column_count; j++) {
        close_gaps_in(plan->plans[j].values, stream, first);
        close_gaps_in(plan->plans[j].sides, stream, first);
    }
    stream->rows_given -= stream->count;
    records_close_gaps(stream, first);
    stream->rows_given += stream->count;
}

/* With NaN for a limit, which is no total, and which a spreadsheet leaves out of its sums. */
static const double *values_to_sum(const column_plan *column, size_t rows) {
    if (column->sides == NULL) {
        return column->values;
    }
    for (size_t row = 0; row < rows; row++) {
        column->exact[row] = column->sides[row] == 0 ? column->values[row] : NAN;
    }
    return column->exact;
}

/* The last columns are summed, since the first ones are more often keys. */
static void drop_summed_rows(const batch_plan *plan) {
    table_reader *reader = plan->reader;
    const read_settings *settings = &reader->settings;
    if (plan->is_preview || settings->totals == NO || settings->is_generated ||
        reads_points(settings)) {
        return;
    }
    summed_columns columns = {0};
    for (size_t j = reader->layout.column_count; j-- > 0 && columns.count < SUMMED_COLUMNS;) {
        if (numbers_of(plan, j) != NULL) {
            columns.values[columns.count++] = values_to_sum(&plan->plans[j], reader->stream.count);
        }
    }
    close_gaps(plan, mark_summed_rows(&reader->sums, &columns, &reader->stream));
}

static bf_status add_levels(table_reader *reader, size_t column, double *values, byte_buffer *copy,
                            bf_error *error) {
    bf_dictionary *levels = &reader->formats[column].levels;
    for (size_t row = 0; row < reader->stream.count; row++) {
        if (!(values[row] < 0)) {
            continue;
        }
        text_span record = reader->stream.records[row];
        csv_cell cell =
            cell_at(&reader->stream.syntax, record.start + (size_t)(-1 - values[row]), record.end);
        size_t index = 0;
        cell.text = span_trimmed(cell.text);
        BF_TRY(buffer_reserve(copy, span_length(cell.text) + 1, error));
        BF_TRY(bf_dictionary_add(levels, copy->bytes, cell_copy(cell, copy->bytes), &reader->arena,
                                 &index, error));
        if (index >= BF_MOST_LEVELS) {
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%scolumn '%.80s': there are more than %d different texts, too many for "
                           "a category; leave it out with --ignore",
                           place_of(reader, row).text, reader->layout.names[column],
                           BF_MOST_LEVELS);
        }
        values[row] = (double)index;
    }
    return BF_OK;
}

static bf_status add_column(table_reader *reader, size_t column, const column_plan *plan,
                            bf_table *table, bf_error *error) {
    static const double UNREAD = NAN;
    double *values = plan->values;
    const column_format *format = &reader->formats[column];
    const char *name = reader->layout.names[column];
    const double *first = values != NULL ? values : &UNREAD;
    if (format->type == BF_COLUMN_CATEGORY) {
        byte_buffer copy = {0};
        bf_status status =
            values != NULL ? add_levels(reader, column, values, &copy, error) : BF_OK;
        free(copy.bytes);
        BF_TRY(status);
        return bf_table_add_categories(table, name, first, values != NULL, format->levels.texts,
                                       format->levels.count, error);
    }
    if (format->type == BF_COLUMN_DATE) {
        return bf_table_add_dates(table, name, first, values != NULL, error);
    }
    BF_TRY(bf_table_add_numbers(table, name, first, values != NULL, error));
    return plan->sides != NULL ? bf_table_set_censoring(table, column, plan->sides, error) : BF_OK;
}

/* The plans come first in the buffer, and then the wanted columns. */
static bf_status make_plan(batch_plan *plan, const bool *wanted, byte_buffer *buffer,
                           bf_error *error) {
    const table_reader *reader = plan->reader;
    size_t count = reader->layout.column_count;
    size_t cells = 0;
    for (size_t j = 0; j < count; j++) {
        cells += wanted == NULL || wanted[j] ? plan->stride : 0;
    }
    BF_TRY(buffer_reserve(buffer, count * sizeof(column_plan) + cells * sizeof(double), error));
    plan->plans = (column_plan *)buffer->bytes;
    double *values = (double *)(plan->plans + count);
    for (size_t i = 0; plan->is_preview && i < cells; i++) {
        values[i] = NAN;
    }
    for (size_t j = count; j-- > 0;) {
        const column_format *format = &reader->formats[j];
        bool is_wanted = wanted == NULL || wanted[j];
        bool is_plain = is_wanted && format->type == BF_COLUMN_NUMBER && *format->unit == '\0' &&
                        format->decimal != reader->stream.syntax.delimiter;
        bool joins_next = j + 1 < count && format[1].decimal == format->decimal;
        cells -= is_wanted ? plan->stride : 0;
        plan->plans[j] = (column_plan){.values = is_wanted ? values + cells : NULL};
        plan->plans[j].plain_run =
            is_plain ? 1 + (joins_next ? plan->plans[j + 1].plain_run : 0) : 0;
    }
    return BF_OK;
}

const double *reader_values(const table_reader *reader, size_t column) {
    return ((const column_plan *)reader->latest.values.bytes)[column].values;
}

const double *reader_preview_values(const table_reader *reader, size_t column) {
    return ((const column_plan *)reader->preview.values.bytes)[column].values;
}

bf_status read_batch(table_reader *reader, const bool *wanted, batch_memory *memory,
                     bf_table **table, bf_error *error) {
    /* An odd number of cache lines keeps the columns from evicting each other. */
    batch_plan plan = {reader, NULL, bf_round_up(reader->stream.count, 8) | 8, wanted == NULL};
    BF_TRY(make_plan(&plan, wanted, &memory->values, error));
    BF_TRY(read_records(&plan, error));
    BF_TRY(read_sides(&plan, &memory->sides, error));
    clear_missing_codes(&plan);
    drop_summed_rows(&plan);
    bf_table_free(*table);
    *table = NULL;
    BF_TRY(bf_table_new(reader->stream.count, table, error));
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        BF_TRY(add_column(reader, j, &plan.plans[j], *table, error));
    }
    bf_table_set_lines(
        *table, reader->settings.is_generated || plan.is_preview ? NULL : reader->stream.lines);
    return BF_OK;
}
