/* The largest distinct values of a column, which are enough to continue it. */
#ifndef BF_FRAME_TAIL_H
#define BF_FRAME_TAIL_H

#include "common/status.h"

enum {
    BF_TAIL_SIZE = 512
};

/* Starts as {0}. */
typedef struct {
    size_t count;
    double values[BF_TAIL_SIZE]; /* ascending */
} bf_tail;

void bf_tail_add(bf_tail *tail, size_t count, const double *values);

#endif
