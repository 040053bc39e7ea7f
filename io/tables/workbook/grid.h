/* Lays a sheet's cells out as lines of CSV, all of one width, and fills its merged ranges. */
#ifndef BELLFIT_IO_TABLES_WORKBOOK_GRID_H
#define BELLFIT_IO_TABLES_WORKBOOK_GRID_H

#include "io/tables/source/buffer.h"

enum {
    MOST_SHEET_ROWS = 1 << 20,
    MOST_SHEET_COLUMNS = 1 << 14
};

/* Rows and columns count from 1. */
typedef struct {
    size_t row;
    size_t column;
} grid_place;

typedef struct {
    grid_place first;
    grid_place last;
} merged_range;

typedef struct {
    bool has_cells;      /* of its own; a column without any only widens its neighbour */
    merged_range merged; /* the latest range over it */
    size_t merged_start; /* of that range's value, in the CSV */
    size_t merged_length;
} grid_column;

/* The width and the ranges are known only after the last cell, so a sheet may need two passes.
 * Starts as {.csv, .columns, .packed_size}; free `ranges.bytes`. */
typedef struct {
    byte_buffer *csv;
    grid_column *columns; /* MOST_SHEET_COLUMNS + 1 of them, zeroed */
    double packed_size;   /* of the workbook, which limits the CSV's */
    byte_buffer ranges;   /* of merged_range */
    size_t width;
    bool needs_second_pass;
    bool is_second_pass;
    size_t next_range;
    grid_place latest;
    size_t cells_in_row;
} sheet_grid;

/* Empties the CSV, to write the same cells again. */
void grid_start_second_pass(sheet_grid *grid);

bf_status grid_add_range(sheet_grid *grid, merged_range range, bf_error *error);

/* Whether the place is within a sheet, and after the latest cell. */
bool grid_can_put(const sheet_grid *grid, grid_place place);

/* Writes a cell, given as CSV. */
bf_status grid_put(sheet_grid *grid, grid_place place, const byte_buffer *cell, bf_error *error);

/* Writes the cells that the latest row lacks. Call it after the last cell. */
bf_status grid_end_row(sheet_grid *grid, bf_error *error);

#endif
