/* Writes a table that the library has made, as CSV. */
#ifndef BELLFIT_CLI_RESULT_TABLE_H
#define BELLFIT_CLI_RESULT_TABLE_H

#include "cli/session.h"

/* The rows of a file from which a table's rows come. Their own cells are written first. */
typedef struct {
    const table_reader *reader; /* NULL if there is no such file */
    const size_t *rows;         /* of its latest batch; NULL if they are in the table's order */
    size_t shared; /* the table's first so many columns are left out if the file has them */
} source_rows;

bf_status write_result_table(session *s, const bf_table *table, source_rows source, FILE *out);

/* Writes one cell, which is empty for NaN. */
bf_status write_result_cell(const session *s, const bf_table *table, size_t row, size_t column,
                            char decimal, FILE *out);

/* Opens the file that an option names, beside results that go to standard output. *out stays NULL
 * if it is not given. */
bf_status open_side_output(session *s, const char *option_name, FILE **out);

/* Draws s->summary into `out`, unless that is NULL. */
bf_status write_summary_picture(session *s, FILE *out);

#endif
