/* suggest --append: adds runs to the end of a data file, in its own columns and dialect. */
#ifndef BELLFIT_CLI_APPEND_H
#define BELLFIT_CLI_APPEND_H

#include "cli/session.h"

/* Appends the first `inputs` columns of s->table, and leaves the file's other cells empty. The file
 * is replaced when the session commits, and only if it then reads back with those rows at its end.
 * `model` may be NULL. */
bf_status append_runs(session *s, const bf_model *model, size_t inputs);

#endif
