/* Shares the cores between Bellfit and the BLAS.
 *
 * All parallelism is Bellfit's own OpenMP, over serial BLAS calls. Two pools of threads would
 * fight over the cores, and the pthread build of OpenBLAS can hang when its pool is entered from
 * a parallel region. So every public call that computes holds the BLAS to one thread. */
#ifndef BF_LINALG_RUNTIME_H
#define BF_LINALG_RUNTIME_H

#include "base/options.h"

typedef struct {
    int own_threads;
    int openmp_threads;
} bf_runtime;

/* Applies the option `threads`, and returns what bf_runtime_leave restores. */
bf_runtime bf_runtime_enter(const bf_options *options);
void bf_runtime_leave(bf_runtime before);

#endif
