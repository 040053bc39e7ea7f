/* The options that say how to read a file. settings_apply gives them their effect. */
#ifndef BELLFIT_IO_TABLES_READING_OPTIONS_H
#define BELLFIT_IO_TABLES_READING_OPTIONS_H

#include <stddef.h>

/* One option, as the tool's help and bf_io_option_describe show it. */
typedef struct {
    const char *name;     /* with underscores */
    const char *value;    /* a placeholder such as "N", the choices as "a|b", or "" for a flag */
    const char *fallback; /* the default, or "" where it is detected */
    const char *help;
} reading_option;

/* Returns the option at `index`, or NULL past the last. */
const reading_option *reading_option_at(size_t index);

#endif
