/* Lists such as "x=1,z=2", in which options give values to columns. */
#ifndef BF_COMMON_ASSIGNMENTS_H
#define BF_COMMON_ASSIGNMENTS_H

#include <stdbool.h>
#include <stddef.h>

/* Two parts of the list's text, without the spaces around them. */
typedef struct {
    const char *name;
    size_t name_length;
    const char *value;
    size_t value_length;
} bf_assignment_text;

/* Reads one "name=value", and moves *list to the next, or to NULL after the last. Returns false if
 * there is no name. Backquotes protect a name that has '=' or ','. A value may hold commas, since
 * it runs up to the last one before the next name; it may also hold '=' before any comma. */
bool bf_next_assignment(const char **list, bf_assignment_text *found);

#endif
