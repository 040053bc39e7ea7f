#include "io/tables/description.h"

#include "common/visible.h"

const char *delimiter_name(const table_reader *reader) {
    static const char LETTERS[] = ",;\t| ";
    static const char *const NAMES[] = {"comma", "semicolon", "tab", "pipe", "space", "none"};
    const char *found = strchr(LETTERS, reader->stream.syntax.delimiter);
    return found != NULL ? NAMES[found - LETTERS] : "other";
}

const char *encoding_name(const table_reader *reader) {
    return reader->stream.source.encoding != NULL ? reader->stream.source.encoding : "UTF-8";
}

const char *sheet_name(const table_reader *reader) {
    const workbook_sheets *sheets = &reader->stream.source.bytes.sheets;
    return sheets->count > 0 ? sheets->names[sheets->chosen] : NULL;
}

void print_safely(FILE *out, const char *text) {
    bf_put_visible(out, text, SIZE_MAX, BF_ONE_LINE);
}

static void add_clause(bf_error *line, bool applies, const char *format, ...) BF_PRINTF(3);

static void add_clause(bf_error *line, bool applies, const char *format, ...) {
    char clause[160];
    va_list values;
    va_start(values, format);
    vsnprintf(clause, sizeof clause, format, values);
    va_end(values);
    if (applies) {
        bf_set_message(line, "%s%s%s", line->message, line->message[0] != '\0' ? "; " : "", clause);
    }
}

static void add_column_clauses(bf_error *line, const table_reader *reader) {
    bool has_comma = false;
    for (size_t j = 0; j < reader->layout.column_count; j++) {
        const column_format *format = &reader->formats[j];
        const char *name = reader->layout.names[j];
        if (!reader->is_used[j]) {
            continue;
        }
        add_clause(line, !has_comma && shows_decimal_comma(format), "decimal commas");
        add_clause(
            line, format->type == BF_COLUMN_NUMBER && *format->unit != '\0' && !format->is_fraction,
            "%.60s in %s", name, format->unit);
        add_clause(line, format->is_fraction, "%.60s with 5%% as 0.05", name);
        add_clause(line, shows_date_order(format), "%.60s with the %s first", name,
                   format->order == ORDER_DMY   ? "day"
                   : format->order == ORDER_MDY ? "month"
                                                : "year");
        has_comma |= shows_decimal_comma(format);
    }
}

void print_unusual_reading(FILE *out, const table_reader *reader) {
    const table_layout *layout = &reader->layout;
    const text_source *source = &reader->stream.source;
    bf_error line = {""};
    add_clause(&line, source->bytes.sheets.count > 1, "sheet '%.60s' of %zu",
               sheet_name(reader) != NULL ? sheet_name(reader) : "", source->bytes.sheets.count);
    add_clause(&line, source->is_converted, "%s text", encoding_name(reader));
    add_clause(&line, is_one_of(reader->stream.syntax.delimiter, ";\t| "), "%ss between cells",
               delimiter_name(reader));
    add_clause(&line, layout->titles > 0, "%zu title %s skipped", layout->titles,
               layout->titles == 1 ? "line" : "lines");
    add_clause(&line, layout->header_line == 0, "no header");
    add_clause(&line, layout->header_line > 1, "header on line %zu", layout->header_line);
    add_clause(&line, layout->units_line > 0 && layout->units_line == layout->last_units_line,
               "%s on line %zu skipped", layout->has_label_row ? "labels" : "units",
               layout->units_line);
    add_clause(&line, layout->units_line < layout->last_units_line,
               "units or labels on lines %zu to %zu skipped", layout->units_line,
               layout->last_units_line);
    add_column_clauses(&line, reader);
    if (line.message[0] != '\0') {
        fprintf(out, "Read with: %s\n", line.message);
    }
}
