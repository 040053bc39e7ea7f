#include "frame/time/zone.h"

#include "common/calendar.h"

#include <math.h>

static const double MILLISECONDS = 1000 * BF_DAY_SECONDS;

/* Rounding must not leave a midnight just within the day before. */
static double shifted(double days, double offset) {
    return offset == 0 ? days : round((days + offset) * MILLISECONDS) / MILLISECONDS;
}

double bf_zone_offset(const bf_zone *zone, double instant) {
    size_t low = 0;
    for (size_t high = zone->count; low + 1 < high;) {
        size_t middle = low + (high - low) / 2;
        if (zone->changes[middle].start <= instant + 0.5 / MILLISECONDS) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return zone->count > 0 ? zone->changes[low].offset : 0;
}

double bf_zone_clock(const bf_zone *zone, double instant) {
    return shifted(instant, bf_zone_offset(zone, instant));
}

double bf_zone_instant(const bf_zone *zone, double clock) {
    double before = bf_zone_offset(zone, clock - 1);
    double after = bf_zone_offset(zone, clock + 1);
    bool is_after = bf_zone_offset(zone, clock - before) != before &&
                    bf_zone_offset(zone, clock - after) == after;
    return shifted(clock, is_after ? -after : -before);
}
