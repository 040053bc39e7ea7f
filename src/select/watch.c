#include "select/watch.h"

#include <math.h>
#include <omp.h>

void bf_watch_start(bf_watch *watch, const bf_options *options) {
    watch->options = options;
    watch->caller = pthread_self();
    watch->stage = "fitting hyperparameters";
    watch->started = omp_get_wtime();
    watch->time_limit = INFINITY;
    atomic_init(&watch->is_cancelled, false);
}

double bf_watch_seconds(const bf_watch *watch) {
    return omp_get_wtime() - watch->started;
}

bf_status bf_watch_check(bf_watch *watch, bf_error *error) {
    if (!watch->is_cancelled && pthread_equal(pthread_self(), watch->caller) &&
        bf_options_report(watch->options, watch->stage, NULL) != BF_OK) {
        watch->is_cancelled = true;
    }
    bool is_late = isfinite(watch->time_limit) && bf_watch_seconds(watch) > watch->time_limit;
    return watch->is_cancelled || is_late
               ? BF_FAIL(error, BF_CANCELLED, "cancelled while %s", watch->stage)
               : BF_OK;
}
