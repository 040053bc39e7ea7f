#include "io/tables/layout/sample.h"

#include "common/names.h"

enum {
    MOST_BYTES = 1 << 18,
    FEWEST_ROWS = 8,
    LONGEST_NAME = 255
};

sample_row study_row(const dialect *syntax, text_span record, const read_settings *settings) {
    sample_row row = {.text = record, .shape = shape_of(syntax, record)};
    const char *start = record.start;
    for (size_t j = 0; j < SAMPLE_COLUMNS && start != NULL; j++) {
        csv_cell cell = cell_at(syntax, start, record.end);
        cell_kind kind = cell.is_malformed ? CELL_WORD : kind_of_cell(cell.text, settings);
        row.values |= (uint64_t)(kind == CELL_NUMBER || kind == CELL_DATE) << j;
        row.words |= (uint64_t)(kind == CELL_WORD) << j;
        row.is_malformed |= cell.is_malformed;
        start = cell.next;
    }
    return row;
}

/* Rows with values count for more than titles, and of equals the later wins. */
static size_t commonest_width(const text_sample *sample) {
    size_t best = 1;
    size_t best_weight = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->rows[i].shape.width;
        size_t weight = 0;
        for (size_t k = 0; width > 1 && width != best && k < sample->count; k++) {
            const sample_row *row = &sample->rows[k];
            weight += row->shape.width == width
                          ? 1 + count_bits(row->values) * 4 / bf_min(width, SAMPLE_COLUMNS)
                          : 0;
        }
        if (weight > 0 && weight >= best_weight) {
            best = width;
            best_weight = weight;
        }
    }
    return best;
}

void take_sample(record_cursor cursor, dialect syntax, const read_settings *settings,
                 text_sample *sample) {
    text_span record;
    text_span comment = {0};
    text_span earlier_comment = {0};
    size_t comment_line = 0;
    size_t bytes = 0;
    sample->syntax = syntax;
    sample->count = 0;
    for (size_t line = cursor.lines_passed + 1;
         sample->count < SAMPLE_ROWS && (bytes < MOST_BYTES || sample->count < FEWEST_ROWS) &&
         cursor_next(&cursor, &syntax, &record);
         line = cursor.lines_passed + 1) {
        if (is_comment(&syntax, record)) {
            earlier_comment = comment_line + 1 == line ? comment : (text_span){0};
            comment = record;
            comment_line = line;
        } else if (!is_decoration(record)) {
            sample_row *row = &sample->rows[sample->count];
            *row = study_row(&syntax, record, settings);
            row->line = line;
            row->last_line = cursor.lines_passed;
            row->comment = comment;
            row->earlier_comment = earlier_comment;
            row->comment_line = comment_line;
            sample->count += row->shape.filled > 0;
            comment = (text_span){0};
            bytes += span_length(record);
        }
    }
    sample->width = commonest_width(sample);
    for (size_t i = 0; settings->has_short_rows && i < sample->count; i++) {
        sample->width = bf_max(sample->width, sample->rows[i].shape.width);
    }
    for (size_t i = 0; settings->has_short_rows && i < sample->count; i++) {
        record_shape *shape = &sample->rows[i].shape;
        shape->width = shape->width > 1 ? sample->width : shape->width;
    }
}

bool has_expected_name(const dialect *syntax, text_span record, const read_settings *settings) {
    const text_list *expected = &settings->expected_names;
    const char *start = record.start;
    for (size_t j = 0; j < SAMPLE_COLUMNS && start != NULL; j++) {
        csv_cell cell = cell_at(syntax, start, record.end);
        char name[LONGEST_NAME + 1];
        start = cell.next;
        /* A number may be a position, and a row of data. */
        if (span_length(cell.text) <= LONGEST_NAME && cell_copy(cell, name) > 0 &&
            bf_match_name(expected->items, expected->count, name).index != SIZE_MAX &&
            kind_of_cell(cell.text, settings) != CELL_NUMBER) {
            return true;
        }
    }
    return false;
}
