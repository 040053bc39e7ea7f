#include "linalg/runtime.h"

#include "base/threads.h"
#include "common/system.h"
#include "simd/simd.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

/* NULL with any other BLAS. */
int openblas_get_parallel(void) __attribute__((weak));
int openblas_get_num_threads(void) __attribute__((weak));
void openblas_set_num_threads(int threads) __attribute__((weak));
char *openblas_get_config(void) __attribute__((weak));
char *openblas_get_corename(void) __attribute__((weak));

enum {
    OPENBLAS_SERIAL = 0,
    OPENBLAS_PTHREADS = 1,
    /* OpenBLAS has buffers for only so many callers at once, and usual builds for this many. */
    MOST_THREADS = 64
};

/* The pthread build's count is global, so the first caller in lowers it and the last one out
 * restores it. The OpenMP build follows each calling thread's own setting. */
static struct {
    pthread_mutex_t lock;
    size_t callers;
    int threads_before;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_openblas_build(int build) {
    return openblas_get_parallel != NULL && openblas_get_parallel() == build;
}

bf_runtime bf_runtime_enter(const bf_options *options) {
    int openmp_threads = omp_get_max_threads();
    size_t asked = bf_option_whole(options, "threads");
    int limit = (int)bf_min(asked > 0 ? asked : (size_t)bf_default_threads(), MOST_THREADS);
    /* The serial build has no locks, so two threads must not call it at once. */
    bf_runtime before = {bf_threads_set(is_openblas_build(OPENBLAS_SERIAL) ? 1 : limit),
                         openmp_threads};
    omp_set_num_threads(1);
    if (is_openblas_build(OPENBLAS_PTHREADS)) {
        pthread_mutex_lock(&pool.lock);
        if (pool.callers++ == 0) {
            pool.threads_before = openblas_get_num_threads();
            openblas_set_num_threads(1);
        }
        pthread_mutex_unlock(&pool.lock);
    }
    return before;
}

void bf_runtime_leave(bf_runtime before) {
    if (is_openblas_build(OPENBLAS_PTHREADS)) {
        pthread_mutex_lock(&pool.lock);
        if (--pool.callers == 0) {
            openblas_set_num_threads(pool.threads_before);
        }
        pthread_mutex_unlock(&pool.lock);
    }
    omp_set_num_threads(before.openmp_threads);
    bf_threads_set(before.own_threads);
}

const char *bf_version(void) {
    return BF_VERSION;
}

/* OpenBLAS rebuilds this text in a shared buffer on every call, so ask only once. */
static const char *blas_name = "a BLAS other than OpenBLAS";

static void find_blas_name(void) {
    if (openblas_get_config != NULL) {
        blas_name = openblas_get_config();
    }
}

const char *bf_build_info(const char *key) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (key == NULL) {
        return NULL;
    }
    if (strcmp(key, "blas") == 0) {
        pthread_once(&once, find_blas_name);
        return blas_name;
    }
    if (strcmp(key, "blas_core") == 0) {
        return openblas_get_corename != NULL ? openblas_get_corename() : "unknown";
    }
    if (strcmp(key, "vector_path") == 0) {
        return bf_simd()->name;
    }
    return strcmp(key, "vector_paths") == 0 ? bf_simd_path_names() : NULL;
}
