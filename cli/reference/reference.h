/* The man page and the bash completion, from the tables of commands and options. The build runs
 * this program, which is not installed. */
#ifndef BELLFIT_CLI_REFERENCE_REFERENCE_H
#define BELLFIT_CLI_REFERENCE_REFERENCE_H

#include "cli/command.h"

/* These write to standard output. */
void print_man_page(void);
void print_completion(void);

#endif
