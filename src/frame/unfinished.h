/* The rows that have every input and no target. In a table of experiments they are runs that failed
 * or are under way, so a model remembers them, and they are not suggested again. */
#ifndef BF_FRAME_UNFINISHED_H
#define BF_FRAME_UNFINISHED_H

#include "frame/inputs.h"
#include "linalg/matrix.h"

/* Starts as {0}. */
typedef struct {
    bf_matrix runs; /* a column for each distinct one, and a row for each own input */
    size_t capacity;
} bf_unfinished;

/* Gives room for one more run, or NULL if no more are kept. */
bf_status bf_unfinished_next(bf_unfinished *list, const bf_inputs *inputs, bf_arena *arena,
                             double **run, bf_error *error);

/* Keeps the run that was written there, unless it is a repeat, or is not sound. */
void bf_unfinished_keep(bf_unfinished *list, const bf_inputs *inputs);

/* Tells whether a run has a finite number, or a known level, for each own input. */
bool bf_is_sound_run(const bf_inputs *inputs, const double *run);

/* Adds the runs of a model whose inputs may be in another order, and have other levels. */
bf_status bf_unfinished_add_all(bf_unfinished *list, const bf_inputs *inputs,
                                const bf_unfinished *more, const bf_inputs *their_inputs,
                                bf_arena *arena, bf_error *error);

#endif
