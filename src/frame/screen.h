/* Watches a column for a code that stands for a missing value, such as -99.99. */
#ifndef BF_FRAME_SCREEN_H
#define BF_FRAME_SCREEN_H

#include "frame/statistics.h"

typedef struct {
    double value;
    double count;
} bf_code;

/* Starts as {0}. */
typedef struct {
    bf_code codes[2]; /* a negative and a positive one, each the most extreme so far */
    bf_range rest;
    double rest_count;
} bf_screen;

/* `range` is that of the values, which are NULL in a column that can have no codes. */
void bf_screen_add(bf_screen *screen, size_t count, const double *values, bf_range range);
void bf_screen_merge(bf_screen *screen, const bf_screen *other);

/* Of all the values; from infinity to its negative if there were none. */
bf_range bf_screen_range(const bf_screen *screen);

/* A code that stands apart from the other values; NULL if there is none. */
const bf_code *bf_screen_suspect(const bf_screen *screen);

#endif
