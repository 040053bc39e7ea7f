/* Finds the known name that a misspelt one most likely means. */
#ifndef BF_COMMON_SPELLING_H
#define BF_COMMON_SPELLING_H

#include <stddef.h>

typedef struct {
    const char *word;
    const char *nearest; /* NULL while no candidate is near enough */
    size_t distance;
    char hint[160];
} bf_spelling;

bf_spelling bf_spelling_start(const char *word);

/* The candidate must outlive `spelling`. */
void bf_spelling_consider(bf_spelling *spelling, const char *candidate);

/* " (did you mean 'nearest'?)", or "". */
const char *bf_spelling_hint(bf_spelling *spelling);

/* An option's name as a flag: "--prior-sd" for prior_sd. */
typedef struct {
    char text[64];
} bf_flag;

bf_flag bf_flag_of(const char *name);

#endif
