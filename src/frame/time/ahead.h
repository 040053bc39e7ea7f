/* Continues a column of times at its own pace, by the calendar where it keeps to that. */
#ifndef BF_FRAME_AHEAD_H
#define BF_FRAME_AHEAD_H

#include "frame/time/tail.h"
#include "frame/time/zone.h"

/* Gives the values that follow at least one, by `step` as the user wrote it, or if that is NULL by
 * the tail's own. `zone` is NULL unless they are dates. */
bf_status bf_continue_times(const bf_tail *tail, const bf_zone *zone, const char *step,
                            size_t count, double *values, bf_error *error);

#endif
