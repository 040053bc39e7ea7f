/* Records the command line, so that a report can say how to make its model again. The report's side
 * is io/pictures/page/commands.c. */
#ifndef BELLFIT_CLI_ORIGIN_H
#define BELLFIT_CLI_ORIGIN_H

#include "cli/session.h"

/* Sets the origin of the table of a fit or an update, which is the last operand, to this command.
 * What does not shape the model is left out, so that equal fits give equal files. */
bf_status record_origin(session *s, table_reader *reader);

/* Gives a report's own command line, with report.html as its output. */
bf_status command_as_typed(session *s, const char **command_line);

#endif
