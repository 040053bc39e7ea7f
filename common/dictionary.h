/* Numbers distinct texts in the order in which they first come. */
#ifndef BF_COMMON_DICTIONARY_H
#define BF_COMMON_DICTIONARY_H

#include "common/arena.h"

/* The most levels that a category may have. */
enum {
    BF_MOST_LEVELS = 100000
};

/* Starts as {0}, and lives in the arena that every call is given. */
typedef struct {
    const char **texts;
    size_t count;
    uint32_t *slots; /* an index plus 1, or 0 */
    size_t slot_count;
} bf_dictionary;

/* The text need not end with a terminator, and must not hold one. SIZE_MAX if it is absent. */
size_t bf_dictionary_find(const bf_dictionary *dictionary, const char *text, size_t length);

/* Finds the text, or adds a copy. */
bf_status bf_dictionary_add(bf_dictionary *dictionary, const char *text, size_t length,
                            bf_arena *arena, size_t *index, bf_error *error);

#endif
