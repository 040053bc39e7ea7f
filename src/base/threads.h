/* How many threads the current call may use. */
#ifndef BF_BASE_THREADS_H
#define BF_BASE_THREADS_H

#include <stddef.h>

/* Sets the limit for the calling thread, and returns the one before. */
int bf_threads_set(int limit);

/* Threads worth starting for `work` floating-point operations: 1 for small jobs, and inside a
 * parallel region. */
int bf_threads_for(double work);

/* The same, for work on one square matrix of that size. */
int bf_threads_for_matrix(size_t size, double work);

/* The calling thread's number within its team. */
size_t bf_thread_index(void);

/* Guard a short update of what a team shares. A named OpenMP section would be exported, and an
 * unnamed one would clash with the caller's. They do not nest. */
void bf_lock(void);
void bf_unlock(void);

#endif
