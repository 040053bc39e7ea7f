#include "select/monitor.h"

#include "base/pace.h"

#include <math.h>
#include <time.h>

enum {
    NANOSECONDS_PER_SECOND = 1000000000,
    NANOSECONDS_BETWEEN_REPORTS = NANOSECONDS_PER_SECOND / 20 /* while it waits for other threads */
};

void bf_monitor_start(bf_monitor *monitor, const bf_options *options) {
    monitor->options = options;
    monitor->caller = pthread_self();
    monitor->stage = "fitting hyperparameters";
    monitor->started = bf_clock();
    monitor->time_limit = INFINITY;
    monitor->may_hurry = false;
    atomic_init(&monitor->is_cancelled, false);
}

double bf_monitor_seconds(const bf_monitor *monitor) {
    return bf_clock() - monitor->started;
}

bool bf_monitor_is_late(const bf_monitor *monitor) {
    return monitor->may_hurry && bf_is_late(monitor->options, BF_LATE_TO_CLIMB);
}

static bool is_caller(const bf_monitor *monitor) {
    return pthread_equal(pthread_self(), monitor->caller) != 0;
}

static void report(bf_monitor *monitor) {
    if (!monitor->is_cancelled && is_caller(monitor) &&
        bf_options_report(monitor->options, monitor->stage, NULL) != BF_OK) {
        monitor->is_cancelled = true;
    }
}

bf_status bf_monitor_check(bf_monitor *monitor, bf_error *error) {
    report(monitor);
    bool is_late =
        isfinite(monitor->time_limit) && bf_monitor_seconds(monitor) > monitor->time_limit;
    return monitor->is_cancelled || is_late
               ? BF_FAIL(error, BF_CANCELLED, "cancelled while %s", monitor->stage)
               : BF_OK;
}

/* What the threads of one bf_monitor_run share. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t task_ended;
    size_t unfinished;
    bf_status status;
    bf_error *error;
} batch;

static void end_task(batch *b, bf_status status, const bf_error *error) {
    pthread_mutex_lock(&b->lock);
    if (status != BF_OK && b->status == BF_OK) {
        b->status = BF_FAIL_FROM(b->error, status, error);
    }
    b->unfinished--;
    pthread_cond_signal(&b->task_ended);
    pthread_mutex_unlock(&b->lock);
}

/* Waits until every task has ended, or a report is due. Returns true in the first case. */
static bool wait_for_tasks(batch *b) {
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    due.tv_nsec += NANOSECONDS_BETWEEN_REPORTS;
    due.tv_sec += due.tv_nsec / NANOSECONDS_PER_SECOND;
    due.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_mutex_lock(&b->lock);
    for (int failure = 0; b->unfinished > 0 && failure == 0;) {
        failure = pthread_cond_timedwait(&b->task_ended, &b->lock, &due);
    }
    bool have_ended = b->unfinished == 0;
    pthread_mutex_unlock(&b->lock);
    return have_ended;
}

bf_status bf_monitor_run(bf_monitor *monitor, bf_monitored_task task, void *context, size_t count,
                         int threads, bf_error *error) {
    if (threads <= 1) {
        for (size_t i = 0; i < count; i++) {
            BF_TRY(task(context, i, error));
        }
        return BF_OK;
    }
    batch b = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, count, BF_OK, error};
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < count; i++) {
            bf_error own;
            end_task(&b, task(context, i, &own), &own);
        }
        while (is_caller(monitor) && !wait_for_tasks(&b)) {
            report(monitor);
        }
    }
    pthread_cond_destroy(&b.task_ended);
    pthread_mutex_destroy(&b.lock);
    return b.status == BF_OK && monitor->is_cancelled ? bf_monitor_check(monitor, error) : b.status;
}
