/* A time zone, as the offsets of its clock from UTC. All values are in days. */
#ifndef BF_FRAME_ZONE_H
#define BF_FRAME_ZONE_H

#include "base/options.h"

/* Returns the offset at an instant; 0 without a zone. */
double bf_zone_offset(const bf_zone *zone, double instant);

/* Returns what the clock shows at an instant, to the millisecond. */
double bf_zone_clock(const bf_zone *zone, double instant);

/* Returns the instant at which the clock shows that. A time that it skips is taken just after. */
double bf_zone_instant(const bf_zone *zone, double clock);

#endif
