/* suggest --append: adds runs to the end of a data file, in its own columns and dialect. */
#ifndef BELLFIT_CLI_APPEND_H
#define BELLFIT_CLI_APPEND_H

#include "cli/result_table.h"

/* Appends the runs of s->table, whose shared columns end with the target. The file's other cells
 * come from any candidates, or stay empty. The file is replaced when the session commits, and only
 * if it then reads back with those rows at its end. `model` may be NULL. */
bf_status append_runs(session *s, const bf_model *model, source_rows source);

/* Refuses to write the runs over a file that has results in the target's column. */
bf_status protect_results(session *s, source_rows source);

#endif
