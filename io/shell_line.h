/* Builds command lines that a POSIX shell reads back word for word. */
#ifndef BELLFIT_IO_SHELL_LINE_H
#define BELLFIT_IO_SHELL_LINE_H

#include "common/arena.h"
#include "io/tables/source/buffer.h"

/* Starts as {.error = ...}. A failure to grow is remembered until shell_finish. */
typedef struct {
    bf_error *error;
    byte_buffer text;
    bf_status status;
} shell_line;

/* These add text as it is. */
void shell_add(shell_line *line, const char *text);
void shell_add_part(shell_line *line, const char *text, size_t length);

/* Adds a space and a path, quoted if need be, in a form that cannot pass for a flag. */
void shell_add_path(shell_line *line, const char *path);

/* Adds a space and an option's flag, and its value unless that is NULL. */
void shell_add_option(shell_line *line, const char *name, const char *value);

/* Copies the text into the arena, and releases the line. */
bf_status shell_finish(shell_line *line, bf_arena *arena, const char **text);

#endif
