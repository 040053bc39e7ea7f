#include "io/tables/rows/typed_row.h"

typed_row type_cells(const dialect *syntax, text_span record, const read_settings *settings) {
    typed_row row = {.text = record, .shape = shape_of(syntax, record)};
    const char *start = record.start;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(syntax, start, record.end);
        cell_kind kind = kind_of_cell(cell, settings);
        row.values |= (uint64_t)is_value(kind) << j;
        row.dates |= (uint64_t)(kind == CELL_DATE) << j;
        row.words |= (uint64_t)(kind == CELL_WORD || kind == CELL_LIMIT) << j;
        row.limits |= (uint64_t)(kind == CELL_LIMIT) << j;
        row.placeholders |= (uint64_t)(kind == CELL_PLACEHOLDER) << j;
        row.is_malformed |= cell.is_malformed;
        start = cell.next;
    }
    return row;
}

void take_limits_for_values(typed_row *row, uint64_t valued) {
    bool has_names = (row->values & valued) == 0 && (row->words & ~row->limits & valued) != 0;
    uint64_t taken = has_names ? 0 : row->limits & valued;
    row->values |= taken;
    row->words &= ~taken;
}

text_span label_of(const dialect *syntax, const typed_row *row) {
    return nth_text(syntax, row->text, row->shape.first);
}

bool has_distinct_cells(const dialect *syntax, const typed_row *row) {
    text_span cells[TYPED_CELLS];
    const char *start = row->text.start;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(syntax, start, row->text.end);
        cells[j] = cell.text;
        start = cell.next;
        for (size_t k = 0; k < j && span_length(cell.text) > 0; k++) {
            if (span_equals(cells[k], cell.text)) {
                return false;
            }
        }
    }
    return true;
}
