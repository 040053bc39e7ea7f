/* What the tool knows of the terminal that it prints to, and how it keeps users' text from
 * commanding one. The library's messages, summaries and text plots are already safe to print. */
#ifndef BELLFIT_CLI_TERMINAL_H
#define BELLFIT_CLI_TERMINAL_H

#include "bellfit_io.h"

/* Returns whether the stream leads to a terminal. */
bool is_terminal(FILE *stream);

/* Sets the options of a text plot from the size of standard output and from the environment. */
bf_status describe_terminal(bf_io_options *options, bf_error *error);

/* Opens a stream that passes all on to `target`, with control characters shown as text. Closing it
 * leaves `target` open. Returns NULL if memory is lacking. */
FILE *open_visible_stream(FILE *target);

/* Prints JSON, and a line feed. The escapes for control characters leave its values the same. */
void print_json_text(const char *json);

#endif
