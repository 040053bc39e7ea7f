/* The commands that make a model again. Each table's origin is the command that read it, less what
 * does not shape the model, so that equal fits give equal files. */
#ifndef BELLFIT_CLI_RECIPE_H
#define BELLFIT_CLI_RECIPE_H

#include "cli/session.h"

/* For the table of a fit or an update, which is the last operand. */
bf_status note_origin(session *s, table_reader *reader);

/* Lines for a shell, which end with the model at `path`. */
bf_status recipe_of(session *s, const bf_model *model, const char *path, const char **commands);

bf_status command_as_typed(session *s, const char **command_line);

#endif
