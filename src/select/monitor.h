/* Lets a long fit report its progress and be stopped, from any of its threads. */
#ifndef BF_SELECT_MONITOR_H
#define BF_SELECT_MONITOR_H

#include "base/options.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    const bf_options *options;
    pthread_t caller; /* the only thread that reports */
    const char *stage;
    double started;
    double time_limit; /* in seconds from the start, at which its tasks are cancelled */
    bool may_hurry;    /* its climbs end where they are once the fit is late */
    atomic_bool is_cancelled;
} bf_monitor;

/* Starts the clock, with no time limit. The calling thread becomes the one that reports. */
void bf_monitor_start(bf_monitor *monitor, const bf_options *options);

/* Returns the seconds since the start. */
double bf_monitor_seconds(const bf_monitor *monitor);

bool bf_monitor_is_late(const bf_monitor *monitor);

/* Reports the stage. Fails with BF_CANCELLED once the caller has cancelled, or the time is up. */
bf_status bf_monitor_check(bf_monitor *monitor, bf_error *error);

/* Runs tasks 0 to count - 1 on that many threads, and gives the failure of any. The calling thread
 * goes on reporting while it waits for the others, so that their tasks can still be cancelled. A
 * single thread stays outside any parallel region, which leaves the threads to its tasks. */
typedef bf_status (*bf_monitored_task)(void *context, size_t index, bf_error *error);
bf_status bf_monitor_run(bf_monitor *monitor, bf_monitored_task task, void *context, size_t count,
                         int threads, bf_error *error);

#endif
