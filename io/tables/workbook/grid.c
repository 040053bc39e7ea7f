#include "io/tables/workbook/grid.h"

#include "common/arena.h"

#include <stdlib.h>
#include <string.h>

static bool is_before(grid_place a, grid_place b) {
    return a.row != b.row ? a.row < b.row : a.column < b.column;
}

static int compare_ranges(const void *a, const void *b) {
    grid_place first = ((const merged_range *)a)->first;
    grid_place second = ((const merged_range *)b)->first;
    return is_before(second, first) - is_before(first, second);
}

static size_t count_ranges(const sheet_grid *grid) {
    return grid->ranges.size / sizeof(merged_range);
}

void grid_start_second_pass(sheet_grid *grid) {
    if (count_ranges(grid) > 0) {
        qsort(grid->ranges.bytes, count_ranges(grid), sizeof(merged_range), compare_ranges);
    }
    grid->csv->size = 0;
    grid->latest = (grid_place){0};
    grid->is_second_pass = true;
}

bf_status grid_add_range(sheet_grid *grid, merged_range range, bf_error *error) {
    grid->needs_second_pass = true;
    return grid->is_second_pass ? BF_OK : buffer_append(&grid->ranges, &range, sizeof range, error);
}

bool grid_can_put(const sheet_grid *grid, grid_place place) {
    return place.row > 0 && place.row <= MOST_SHEET_ROWS && place.column > 0 &&
           place.column <= MOST_SHEET_COLUMNS && is_before(grid->latest, place);
}

static bf_status repeat(byte_buffer *csv, char letter, size_t count, bf_error *error) {
    BF_TRY(buffer_reserve(csv, count, error));
    memset(csv->bytes + csv->size, letter, count);
    csv->size += count;
    return BF_OK;
}

/* Writes the cells of the latest row, which the sheet leaves out, up to and with `last`. */
static bf_status pass_cells(sheet_grid *grid, size_t last, bool fills, bf_error *error) {
    byte_buffer *csv = grid->csv;
    size_t first = grid->latest.column + 1;
    if (count_ranges(grid) == 0 || !fills) {
        return repeat(csv, ',', last - bf_min(last, bf_max(first - 1, 1)), error);
    }
    for (size_t j = first; j <= last; j++) {
        const grid_column *column = &grid->columns[j];
        bool is_merged = column->has_cells && grid->latest.row <= column->merged.last.row;
        BF_TRY(repeat(csv, ',', j > 1, error));
        if (is_merged) {
            BF_TRY(buffer_reserve(csv, column->merged_length, error));
            memcpy(csv->bytes + csv->size, csv->bytes + column->merged_start,
                   column->merged_length);
            csv->size += column->merged_length;
            BF_TRY(check_unpacked_size((double)csv->size, grid->packed_size, error));
        }
    }
    return BF_OK;
}

bf_status grid_end_row(sheet_grid *grid, bf_error *error) {
    /* A range that is alone in its row is a title or a note, and stays one cell. */
    merged_range latest = grid->columns[grid->latest.column].merged;
    bool is_title = grid->cells_in_row == 1 && latest.first.row == grid->latest.row;
    return grid->latest.row > 0 ? pass_cells(grid, grid->width, !is_title, error) : BF_OK;
}

/* If a range starts at the latest cell, lets its columns know where that cell's text is. */
static void start_range(sheet_grid *grid, size_t length) {
    const merged_range *ranges = (const merged_range *)grid->ranges.bytes;
    grid_place place = grid->latest;
    while (grid->next_range < count_ranges(grid) &&
           is_before(ranges[grid->next_range].first, place)) {
        grid->next_range++;
    }
    if (grid->next_range == count_ranges(grid) ||
        is_before(place, ranges[grid->next_range].first)) {
        return;
    }
    merged_range range = ranges[grid->next_range];
    for (size_t j = place.column; j <= bf_min(range.last.column, grid->width) &&
                                  grid->columns[j].merged.last.row < place.row;
         j++) {
        grid->columns[j].merged = range;
        grid->columns[j].merged_start = grid->csv->size - length;
        grid->columns[j].merged_length = length;
    }
}

bf_status grid_put(sheet_grid *grid, grid_place place, const byte_buffer *cell, bf_error *error) {
    if (place.row > grid->latest.row) {
        BF_TRY(grid_end_row(grid, error));
        BF_TRY(repeat(grid->csv, '\n', place.row - bf_max(grid->latest.row, 1), error));
        grid->latest = (grid_place){place.row, 0};
        grid->cells_in_row = 0;
    }
    BF_TRY(pass_cells(grid, place.column - 1, true, error));
    BF_TRY(repeat(grid->csv, ',', place.column > 1, error));
    BF_TRY(buffer_append(grid->csv, cell->bytes, cell->size, error));
    grid->needs_second_pass |= place.column > grid->width && place.row > 1;
    grid->width = bf_max(grid->width, place.column);
    grid->columns[place.column].has_cells = true;
    grid->latest = place;
    grid->cells_in_row++;
    if (grid->is_second_pass) {
        start_range(grid, cell->size);
    }
    return check_unpacked_size((double)grid->csv->size, grid->packed_size, error);
}
