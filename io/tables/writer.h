/* Writes CSV, always with commas and decimal points. Text is quoted where it must be, and never
 * becomes a spreadsheet formula. A failure to write shows in ferror. */
#ifndef BELLFIT_IO_TABLES_WRITER_H
#define BELLFIT_IO_TABLES_WRITER_H

#include "io/tables/reader.h"

bf_status write_text(FILE *out, const char *text, bf_error *error);

/* values[0], values[stride], ..., each after a delimiter unless it starts the line. */
void write_numbers(FILE *out, bool starts_line, const double *values, size_t count, size_t stride);

/* A row-major matrix, without a header. */
void write_matrix(FILE *out, const double *values, size_t rows, size_t columns);

/* The old columns' names and then the new ones, each after `prefix`. Fails if one is taken. */
bf_status write_header(FILE *out, const table_layout *old, const char *prefix,
                       const char *const *names, size_t count, bf_error *error);

/* Result k of row i is values[i * row_stride + k * column_stride]. */
typedef struct {
    const double *values;
    size_t count;
    size_t row_stride;
    size_t column_stride;
} row_results;

/* Each row of the reader's latest batch, followed by its results. */
bf_status write_rows(FILE *out, const table_reader *reader, row_results results, bf_error *error);

/* The cells of one such row, each with a comma after it. */
bf_status write_own_cells(FILE *out, const table_reader *reader, size_t row, bf_error *error);

/* The cell as it is passed through: with its padding, unless that only lines up the columns. */
csv_cell cell_to_pass(const table_reader *reader, size_t column, csv_cell cell);

#endif
