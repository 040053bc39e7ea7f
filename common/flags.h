/* Finds the flags, such as --prior-sd, by which a message names options. */
#ifndef BF_COMMON_FLAGS_H
#define BF_COMMON_FLAGS_H

#include <stddef.h>

/* Gives the length of the flag that `text` starts with, or 0. */
size_t bf_flag_length(const char *text);

/* Finds the flag that follows `previous`, or the first if that is NULL. Text between single quotes
 * or backticks is the user's, and is passed over. NULL if there is no more. */
const char *bf_next_flag(const char *message, const char *previous);

#endif
