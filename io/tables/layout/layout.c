#include "io/tables/layout/layout.h"

#include "io/tables/layout/date_column.h"
#include "io/tables/layout/preamble.h"

#include <stdio.h>

enum {
    MOST_COLUMNS = 100000,
    NUMBERED_NAME_SIZE = 32
};

typedef struct {
    const text_sample *sample;
    const read_settings *settings;
    table_top top;
    table_layout *layout;
    row_pattern *pattern;
    bool has_row_names; /* a first column for which the header has no cell, as R writes */
    bf_arena *arena;
    bf_error *error;
} layout_search;

/* R quotes its names and the rows' names, which are often 1, 2, 3. */
static bool are_row_names(const layout_search *search) {
    const text_sample *sample = search->sample;
    bool are_quoted =
        cell_at(&sample->syntax, search->top.header.start, search->top.header.end).quote != 0;
    bool are_counted = sample->count >= search->top.first_row + 3;
    for (size_t i = search->top.first_row; i < sample->count; i++) {
        csv_cell cell = nth_cell(&sample->syntax, sample->rows[i].text, 0);
        char number[NUMBERED_NAME_SIZE];
        snprintf(number, sizeof number, "%zu", i + 1 - search->top.first_row);
        are_quoted &= cell.quote != 0;
        are_counted &= span_equals(cell.text, span_of(number));
    }
    return are_quoted || (are_counted && sample->syntax.delimiter == ' ');
}

/* Where the usual rows have cells that are filled. */
static record_shape shape_of_rows(const layout_search *search) {
    const text_sample *sample = search->sample;
    record_shape all = {.width = sample->width, .first = sample->width};
    for (size_t i = search->top.first_row; i < sample->count; i++) {
        record_shape shape = sample->rows[i].shape;
        if (shape.width == sample->width) {
            all.first = bf_min(all.first, shape.first);
            all.extent = bf_max(all.extent, shape.extent);
        }
    }
    return all;
}

/* A row with too many cells has been shifted by a stray delimiter. That shows in any row that
 * ends with a filled cell, and in the others only by its width. */
static size_t most_cells(const layout_search *search, size_t usual) {
    const text_sample *sample = search->sample;
    size_t last = search->layout->margin + search->layout->column_count;
    for (size_t i = search->top.first_row; i < sample->count; i++) {
        if (sample->rows[i].shape.extent < last) {
            return usual;
        }
    }
    return SIZE_MAX;
}

static bf_status fail_header(const layout_search *search, size_t names) {
    const text_sample *sample = search->sample;
    size_t row = search->top.first_row;
    while (row + 1 < sample->count && sample->rows[row].shape.width != sample->width) {
        row++;
    }
    return BF_FAIL(
        search->error, BF_ERROR_DATA,
        "line %zu has %zu cells, but the header on line %zu has %zu; %sname every column "
        "with --names A,B,..., or if that is a title, pass it with --skip %zu",
        sample->rows[row].line, sample->width, search->top.header_line, names,
        names > sample->width ? "if rows leave out their last cells, give --short-rows; else "
        : sample->syntax.delimiter == ',' ? "decimal commas would need quotes; if there are none, "
                                          : "",
        search->top.header_line);
}

static bf_status find_columns(layout_search *search) {
    const text_sample *sample = search->sample;
    table_layout *layout = search->layout;
    record_shape rows = shape_of_rows(search);
    record_shape header = rows;
    size_t given = search->settings->names.count;
    if (search->top.header_line > 0) {
        header = shape_of(&search->sample->syntax, search->top.header);
    }
    if (search->top.first_row == sample->count) {
        rows = header;
    }
    search->has_row_names =
        header.width + 1 == rows.width && header.width < rows.extent && are_row_names(search);
    bool fits = header.extent <= rows.width && rows.extent <= header.width &&
                (rows.extent <= header.extent || rows.width <= header.width);
    if (!fits && !search->has_row_names && given == 0) {
        return fail_header(search, header.width);
    }
    header = fits ? header : rows;
    size_t extent = bf_max(1, bf_max(rows.extent, header.extent));
    layout->margin = bf_min(extent - 1, bf_min(rows.first, header.first));
    layout->column_count = extent - layout->margin;
    if (given > layout->column_count && given <= rows.width) {
        layout->margin = given == rows.width ? 0 : bf_min(layout->margin, rows.width - given);
        layout->column_count = given;
    }
    if (given > 0 && given != layout->column_count) {
        return BF_FAIL(search->error, BF_ERROR_DATA,
                       "--names gives %zu %s, but the rows have %zu columns", given,
                       given == 1 ? "name" : "names", layout->column_count);
    }
    search->pattern->most_cells = most_cells(search, bf_max(rows.width, header.width));
    return layout->column_count <= MOST_COLUMNS
               ? BF_OK
               : BF_FAIL(search->error, BF_ERROR_DATA, "there are more than %d columns",
                         MOST_COLUMNS);
}

static bf_status name_column(const layout_search *search, size_t column, csv_cell cell) {
    char *name = NULL;
    if (cell.is_malformed) {
        return BF_FAIL(search->error, BF_ERROR_DATA,
                       "line %zu, column %zu: the name has text after its closing quote",
                       search->top.header_line, column + 1);
    }
    BF_TRY(BF_NEW(search->arena, name, span_length(cell.text) + NUMBERED_NAME_SIZE, search->error));
    if (span_length(span_trimmed(cell.text)) > 0) {
        cell_copy(cell, name);
    } else {
        snprintf(name, NUMBERED_NAME_SIZE, search->top.header_line > 0 ? "unnamed_%zu" : "c%zu",
                 column + 1);
    }
    search->layout->names[column] = name;
    return BF_OK;
}

static bf_status find_names(const layout_search *search) {
    table_layout *layout = search->layout;
    text_span header = search->top.header;
    if (search->settings->names.count > 0) {
        layout->names = search->settings->names.items;
        return BF_OK;
    }
    BF_TRY(BF_NEW(search->arena, layout->names, layout->column_count, search->error));
    const char *start = header.start;
    for (size_t j = 0; j < layout->margin + layout->column_count; j++) {
        csv_cell cell = {0};
        if (start != NULL && (j > 0 || !search->has_row_names)) {
            cell = cell_at(&search->sample->syntax, start, header.end);
            start = cell.next;
        }
        if (j == 0 && span_length(search->top.first_name) > 0) {
            cell = nth_cell(&search->sample->syntax, search->top.first_name, 0);
        }
        if (j >= layout->margin) {
            BF_TRY(name_column(search, j - layout->margin, cell));
        }
    }
    return BF_OK;
}

static bf_status keep_head_row(const layout_search *search, size_t index, text_span text) {
    return BF_ASSIGN(search->pattern->head[index],
                     bf_arena_text(search->arena, text.start, span_length(text)), search->error);
}

static bf_status describe_rows(const layout_search *search) {
    const table_top *top = &search->top;
    const text_sample *sample = search->sample;
    row_pattern *pattern = search->pattern;
    pattern->margin = search->layout->margin;
    pattern->extent = pattern->margin + search->layout->column_count;
    pattern->width = top->first_row < sample->count ? sample->width : pattern->extent;
    pattern->valued = sample->valued;
    pattern->lines_before_run = count_lines_before_run(sample, top);
    pattern->lines_above =
        top->header_line > 0 ? top->header_line - 1 : search->layout->lines_before_rows;
    for (size_t i = top->first_row; i < sample->count; i++) {
        pattern->worded |= sample->rows[i].shape.width == sample->width
                               ? sample->rows[i].words & ~sample->valued
                               : 0;
    }
    if (top->first_row < sample->count && has_bit(sample->valued, pattern->margin)) {
        text_span first = label_of(&sample->syntax, &sample->rows[top->first_row]);
        pattern->starts_with_digits = span_length(first) > 0 && !is_word_letter(*first.start);
    }
    if (top->header_line == 0) {
        return BF_OK;
    }
    for (size_t k = 0; k < top->head_rows; k++) {
        BF_TRY(
            keep_head_row(search, k + 1, sample->rows[top->first_row - top->head_rows + k].text));
    }
    return keep_head_row(search, 0, top->header);
}

static bf_status settle(layout_search *search, record_stream *stream, size_t lines_passed) {
    const table_top *top = &search->top;
    const text_sample *sample = search->sample;
    table_layout *layout = search->layout;
    BF_TRY(find_columns(search));
    BF_TRY(find_names(search));
    layout->titles = top->titles;
    layout->header_line = top->header_line;
    layout->other_table_line =
        top->other_table_line > 0 ? top->other_table_line : find_table_in_titles(sample, top);
    layout->units_line = top->units_line;
    layout->last_units_line = top->head_rows > 0 ? sample->rows[top->first_row - 1].line : 0;
    layout->has_label_row = top->has_label_row;
    layout->has_odd_header = top->is_odd;
    layout->lines_before_rows =
        top->first_row > 0 ? sample->rows[top->first_row - 1].last_line : lines_passed;
    if (top->header_line > 0) {
        layout->lines_before_rows = bf_max(layout->lines_before_rows, top->header_line);
    } else if ((top->titles > 0 || sample->width > 1) && top->first_row < sample->count) {
        layout->lines_before_rows = sample->rows[top->first_row].line - 1;
    }
    BF_TRY(describe_rows(search));
    BF_TRY(add_date_column(stream, search->arena, layout, search->error));
    return records_skip_to(stream, layout->lines_before_rows, search->error);
}

/* No row was found to sample. */
static bf_status fail_empty(record_stream *stream, bf_error *error) {
    BF_TRY(records_next(stream, 1, error));
    if (stream->count > 0) {
        return BF_FAIL(error, BF_ERROR_DATA, "there is no table in the first %zu lines; see --skip",
                       stream->lines[0] - 1);
    }
    return BF_FAIL(error, BF_ERROR_DATA, "the file is empty%s",
                   stream->settings->skip > 0 ? " after the lines of --skip"
                   : stream->lines_passed > 0 ? ", but for blank lines or comments"
                                              : "");
}

bf_status find_layout(record_stream *stream, bf_arena *arena, table_layout *layout,
                      bf_error *error) {
    read_settings settings = *stream->settings;
    if (stream->source.bytes.packing == PACKED_WORKBOOK) {
        settings.delimiter = ',';
        settings.quote = NULL;
    }
    text_sample sample;
    record_cursor cursor = records_cursor(stream);
    dialect known = {.newline = stream->syntax.newline,
                     .is_typed = stream->source.bytes.packing == PACKED_WORKBOOK};
    detect_dialect(&cursor, known, &settings, &sample);
    table_top top = find_top(&sample, &settings);
    pass_preamble(&cursor, &settings, &sample, &top);
    stream->syntax = sample.syntax;
    bool is_all_given = settings.names.count == 1 && settings.header == NO;
    if (sample.count == 0 && !is_all_given) {
        return fail_empty(stream, error);
    }
    layout_search search = {&sample, &settings, top, layout, &stream->pattern, false, arena, error};
    return settle(&search, stream, cursor.lines_passed);
}
