#ifndef BELLFIT_IO_ZONE_DATABASE_H
#define BELLFIT_IO_ZONE_DATABASE_H

#include "bellfit.h"

typedef enum {
    ZONE_FOUND,
    ZONE_UNKNOWN,
    ZONE_WITHOUT_MEMORY
} zone_lookup;

/* Gives the options the zone's offsets, if it is found, and then sets *status. */
zone_lookup look_up_zone(bf_options *options, const char *name, bf_status *status, bf_error *error);

#endif
