#include "base/threads.h"

#include <omp.h>
#include <pthread.h>

/* Waking a thread costs about as much as this many operations. */
static const double WORK_PER_THREAD = 3e5;

/* A smaller matrix stays in one core's cache, and moving it between cores costs more than a second
 * core gains. */
static const size_t LEAST_SHARED_MATRIX = 360;

static _Thread_local int thread_limit = 1;

/* A forked child would wait for ever on OpenMP threads that it does not have. */
static void stop_threads_before_fork(void) {
    omp_pause_resource_all(omp_pause_soft);
}

static void watch_forks(void) {
    pthread_atfork(stop_threads_before_fork, NULL, NULL);
}

int bf_threads_set(int limit) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    int previous = thread_limit;
    thread_limit = limit;
    return previous;
}

int bf_threads_for(double work) {
    double useful = work / WORK_PER_THREAD;
    /* Within even a region of one thread, libgomp would start new threads for every team. */
    if (useful < 2 || omp_get_level() > 0) {
        return 1;
    }
    return useful < thread_limit ? (int)useful : thread_limit;
}

int bf_threads_for_matrix(size_t size, double work) {
    return size < LEAST_SHARED_MATRIX ? 1 : bf_threads_for(work);
}

size_t bf_thread_index(void) {
    return (size_t)omp_get_thread_num();
}

static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;

void bf_lock(void) {
    pthread_mutex_lock(&shared_lock);
}

void bf_unlock(void) {
    pthread_mutex_unlock(&shared_lock);
}
