/* What the tool knows of the terminal that it prints to. */
#ifndef BELLFIT_CLI_TERMINAL_H
#define BELLFIT_CLI_TERMINAL_H

#include "bellfit_io.h"

bool is_terminal(FILE *stream);

/* Sets the options of a text plot from the size of standard output and from the environment. */
bf_status describe_terminal(bf_io_options *options, bf_error *error);

#endif
