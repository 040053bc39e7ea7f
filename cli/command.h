/* The commands, and their command lines. */
#ifndef BELLFIT_CLI_COMMAND_H
#define BELLFIT_CLI_COMMAND_H

#include "io/options.h"

#include <stdio.h>

typedef struct session session;

typedef struct {
    const char *name;
    const char *operands;
    size_t least_operands;
    size_t most_operands;
    /* The groups of options that it takes: its own name, the library calls that it makes, and
     * what it shares with other commands. */
    const char *groups;
    const char *purpose;
    const char *details;
    bf_status (*run)(session *s);
} command;

/* Returns the command at `index`, or NULL past the last. */
const command *command_at(size_t index);

/* An option of the tool itself, of libbellfit-io or of libbellfit. Names have underscores. */
typedef struct {
    const char *name;
    const char *value;    /* "" for a flag */
    const char *fallback; /* the default, or "" */
    const char *groups;   /* a command takes it if they share one */
    const char *help;
    bool is_library; /* bf_options_set takes it */
} option;

/* Sets *found to the option at `index`. Returns false past the last. */
bool option_at(size_t index, option *found);

/* Returns whether the command accepts the option. */
bool command_takes(const command *chosen, const option *candidate);

typedef struct {
    option which;
    const char *value;
} given_option;

typedef struct {
    const command *command;
    const char **operands;
    size_t operand_count;
    given_option *options;
    size_t option_count;
} arguments;

/* Reads what follows the command's name. */
bf_status arguments_parse(const command *chosen, int count, char **words, bf_arena *arena,
                          arguments *parsed, bf_error *error);

/* Returns the last value given to an option, or NULL. A flag's is "true". */
const char *arguments_value(const arguments *parsed, const char *name);

/* Reads an option as a whole number from 1 up, or gives `fallback` if it was not given. */
bf_status arguments_count(const arguments *parsed, const char *name, size_t fallback, size_t *count,
                          bf_error *error);

/* These print the list of commands, a command's help, and the version. */
void print_overview(FILE *out);
void print_help(const command *chosen);
void print_version(void);

#endif
