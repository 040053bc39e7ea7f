#include "io/tables/warnings.h"

#include "common/names.h"
#include "io/tables/cells/number_text.h"
#include "io/tables/layout/date_column.h"
#include "io/tables/rows/date_parts.h"

#include <math.h>
#include <stdio.h>

enum {
    WARNING_SIZE = 400,
    MANY_NUMERIC_LEVELS = 8,
    MOST_NAMED_COLUMNS = 5 /* in warnings of one kind */
};

bf_status reader_warn(table_reader *reader, bf_error *error, const char *format, ...) {
    char text[WARNING_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    bf_error one_line;
    bf_set_message(&one_line, "%s", text);
    for (size_t i = 0; i < reader->warnings.count; i++) {
        if (strcmp(reader->warnings.items[i], one_line.message) == 0) {
            return BF_OK;
        }
    }
    BF_TRY(list_add(&reader->warnings, span_of(one_line.message), &reader->arena, error));
    return bf_table_add_warning(reader->header, one_line.message, error);
}

static bf_status warn_of_layout(table_reader *reader, bf_error *error) {
    const table_layout *layout = &reader->layout;
    const read_settings *settings = &reader->settings;
    if (layout->has_odd_header && settings->header == DETECT && !settings->follows_model) {
        BF_TRY(reader_warn(
            reader, error,
            "line %zu has numbers, but was taken as the header; --header no reads it as data",
            layout->header_line));
    }
    if (layout->other_table_line > 0) {
        BF_TRY(reader_warn(reader, error,
                           "the table on line %zu was skipped for the longer one on line %zu",
                           layout->other_table_line, layout->header_line));
    }
    if (layout->units_line == 0 || settings->units != DETECT) {
        return BF_OK;
    }
    if (layout->last_units_line > layout->units_line) {
        return reader_warn(
            reader, error,
            "lines %zu to %zu were skipped as units or labels; --units no reads them as data",
            layout->units_line, layout->last_units_line);
    }
    return reader_warn(reader, error,
                       "line %zu was skipped as a row of %s; --units no reads it as data",
                       layout->units_line, layout->has_label_row ? "labels" : "units");
}

/* Whether the sampled rows of the column have nothing that --date would refuse as that part. */
static bool holds_part(const table_reader *reader, size_t column, size_t part) {
    const double *values = reader_preview_values(reader, column);
    bool is_number = reader->formats[column].type == BF_COLUMN_NUMBER;
    for (size_t row = 0; is_number && row < bf_table_row_count(reader->header); row++) {
        if (!isnan(values[row]) && !is_in_range_of_part(values[row], part)) {
            return false;
        }
    }
    return true;
}

/* Points to --date if parts of a date are in use, and no other date is. */
static bf_status suggest_date(table_reader *reader, bf_error *error) {
    const table_layout *layout = &reader->layout;
    size_t parts[MOST_DATE_PARTS];
    size_t count = find_date_parts(layout, reader->formats, parts);
    for (size_t k = 0; k < count; k++) {
        if (!holds_part(reader, parts[k], k)) {
            count = k <= MONTH_PART ? 0 : k;
        }
    }
    bool is_of_use = false;
    char list[WARNING_SIZE / 2] = "";
    for (size_t k = 0; k < count; k++) {
        const char *name = layout->names[parts[k]];
        const char *mark = strchr(name, ',') != NULL ? "`" : "";
        is_of_use |= reader->is_used[parts[k]];
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s%s%s", k > 0 ? "," : "",
                 mark, name, mark);
    }
    for (size_t j = 0; is_of_use && j < layout->column_count; j++) {
        bool is_other_date = reader->formats[j].type == BF_COLUMN_DATE &&
                             !reader->formats[j].is_clock && j != parts[0];
        bool has_the_name = j != parts[0] && bf_are_same_name(layout->names[j], JOINED_DATE_NAME);
        is_of_use = !(is_other_date && reader->is_used[j]) && !has_the_name;
    }
    if (!is_of_use || reader->settings.follows_model || reader->stream.date.count > 0) {
        return BF_OK;
    }
    return reader_warn(reader, error,
                       "some columns look like the parts of a date; --date '%s' makes them one",
                       list);
}

bf_status warn_at_start(table_reader *reader, bf_error *error) {
    BF_TRY(warn_of_layout(reader, error));
    return suggest_date(reader, error);
}

/* As "lines 3, 8 and 12 were each". */
static void name_lines(const line_list *lines, char *text, size_t size) {
    size_t named = bf_min(lines->count, NAMED_LINES);
    snprintf(text, size, "%s", lines->count > 1 ? "lines" : "line");
    for (size_t i = 0; i < named; i++) {
        const char *joint = i == 0 ? " " : i + 1 == lines->count ? " and " : ", ";
        snprintf(text + strlen(text), size - strlen(text), "%s%zu", joint, lines->first[i]);
    }
    if (named < lines->count) {
        snprintf(text + strlen(text), size - strlen(text), " and %zu more", lines->count - named);
    }
    snprintf(text + strlen(text), size - strlen(text), "%s",
             lines->count > 1 ? " were each" : " was");
}

static bf_status warn_of_lines(table_reader *reader, bf_error *error) {
    static const char *const REASONS[LINE_KIND_COUNT] = {
        [LINES_COMMENTED] = "skipped as a comment; --comment none reads such rows",
        [LINES_OF_HEADERS] = "skipped as a repeat of the header",
        [LINES_OF_TOTALS] = "skipped as a row of totals; --totals no reads such rows",
        [LINES_OF_NOTES] = "skipped as a note within the table",
        [LINES_UNDER_TABLE] = "skipped as a note under the table",
        [LINES_OF_OTHER_TABLE] = "skipped with all that follows, as the start of another table",
        [LINES_WITH_REMARKS] = "read without the remark at its end",
        [LINES_LIKE_TOTALS] = "kept, though labelled like a total; --totals yes skips such rows",
        [LINES_LIKE_SUMS] = "kept, though the sum of the rows above; --totals yes skips such rows",
        [LINES_JOINED] = "joined by a quote with later lines like rows; see --quote none"};
    for (line_kind kind = 0; kind < LINE_KIND_COUNT; kind++) {
        char lines[WARNING_SIZE];
        if (reader->stream.noted[kind].count > 0) {
            name_lines(&reader->stream.noted[kind], lines, sizeof lines);
            BF_TRY(reader_warn(reader, error, "%s %s", lines, REASONS[kind]));
        }
    }
    return BF_OK;
}

static bf_status warn_of_liberty(table_reader *reader, cell_liberty liberty, bf_error *error) {
    static const char *const READINGS[LIBERTY_COUNT] = {
        [PLACEHOLDER_AS_MISSING] = "read as missing",
        [FORMULA_ERROR_AS_MISSING] = "read as missing, being a formula's error",
        [NA_AS_MISSING] = "read as missing; if it is a level, give --not-missing 'NA'",
        [FLAG_IGNORED] = "read without the flag at the end"};
    size_t columns = 0;
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const liberty_record *taken = &reader->notes[j].liberties[liberty];
        char more[64] = " was";
        if (taken->count > 1) {
            snprintf(more, sizeof more, " and %zu more such %s were", taken->count - 1,
                     taken->count > 2 ? "cells" : "cell");
        }
        if (taken->count > 0 && columns++ < MOST_NAMED_COLUMNS) {
            BF_TRY(reader_warn(reader, error, "column '%.80s': '%s' in %s %zu%s %s",
                               reader->layout.names[j], taken->example,
                               records_place_word(&reader->stream), taken->line, more,
                               READINGS[liberty]));
        }
    }
    return columns > MOST_NAMED_COLUMNS
               ? reader_warn(reader, error, "in %zu more columns, such cells were %s",
                             columns - MOST_NAMED_COLUMNS, READINGS[liberty])
               : BF_OK;
}

/* Words may fill most of a column of measurements, or all of its first rows. */
static bf_status warn_of_numeric_levels(table_reader *reader, size_t column, bf_error *error) {
    const bf_dictionary *levels = &reader->formats[column].levels;
    size_t numbers = 0;
    for (size_t i = 0; i < levels->count; i++) {
        written_number number;
        if (read_any_number(span_of(levels->texts[i]), &number)) {
            numbers += number.value != floor(number.value) ? MANY_NUMERIC_LEVELS : 1;
        }
        if (numbers >= MANY_NUMERIC_LEVELS) {
            return reader_warn(
                reader, error,
                "column '%.80s' is read as a category, but has numbers such as %.40s; "
                "for a number, give --type, and name with --missing the words that mark no value",
                reader->layout.names[column], levels->texts[i]);
        }
    }
    return BF_OK;
}

bf_status warn_at_end(table_reader *reader, bf_error *error) {
    size_t rows = reader->stream.rows_given;
    BF_TRY(warn_of_lines(reader, error));
    for (cell_liberty liberty = NO_LIBERTY + 1; liberty < LIBERTY_COUNT; liberty++) {
        BF_TRY(warn_of_liberty(reader, liberty, error));
    }
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const column_notes *notes = &reader->notes[j];
        if (reader->is_used[j] && !reader->formats[j].is_demanded) {
            BF_TRY(warn_of_numeric_levels(reader, j, error));
        }
        if (notes->filled > 0 && 2 * notes->filled >= rows) {
            BF_TRY(reader_warn(
                reader, error,
                "column '%.80s' has values in %zu of the %zu rows, but was judged by the first "
                "ones, since a pipe is read only once; give a file, or name it with --inputs",
                reader->layout.names[j], notes->filled, rows));
        }
    }
    return BF_OK;
}
