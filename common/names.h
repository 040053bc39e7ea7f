/* How the name that a user gives finds its column. */
#ifndef BF_COMMON_NAMES_H
#define BF_COMMON_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Ignores spaces around them, and the case of Latin-1, Greek and Cyrillic letters. */
bool bf_are_same_name(const char *a, const char *b);

typedef struct {
    size_t index; /* SIZE_MAX if there is none */
    size_t rival; /* another that fits as well, or SIZE_MAX */
} bf_match;

/* Prefers the exact spelling. */
bf_match bf_match_name(const char *const *names, size_t count, const char *name);

/* The index that "3" or "c3" stands for, which is 2; SIZE_MAX for any other text. */
size_t bf_position_in(const char *name);

/* As bf_match_name, and failing that by position. */
bf_match bf_match_column(const char *const *names, size_t count, const char *name);

/* How many of the bytes, from the start, are whole characters of UTF-8. */
size_t bf_utf8_length(const char *text, size_t size);

#endif
