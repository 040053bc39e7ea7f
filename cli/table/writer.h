/* Writes CSV. Text is quoted where it must be, and never becomes a spreadsheet formula. A failure
 * to write shows in ferror. */
#ifndef BELLFIT_CLI_TABLE_WRITER_H
#define BELLFIT_CLI_TABLE_WRITER_H

#include "cli/table/reader.h"

void write_text(FILE *out, const char *text);

/* values[0], values[stride], ..., each after a delimiter unless it starts the line. */
void write_numbers(FILE *out, bool starts_line, const double *values, size_t count, size_t stride);

/* A row-major matrix, without a header. */
void write_matrix(FILE *out, const double *values, size_t rows, size_t columns);

/* The reader's column names and then the new ones, each after `prefix`. Fails if one is taken. */
bf_status write_header(FILE *out, const table_reader *reader, const char *prefix,
                       const char *const *names, size_t count, bf_error *error);

/* Each row of the reader's latest batch, followed by its `count` results. */
void write_rows(FILE *out, const table_reader *reader, const double *results, size_t count,
                size_t row_stride, size_t column_stride);

#endif
