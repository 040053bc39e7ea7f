/* Turns the name of a time zone into the list of offsets that libbellfit takes. */
#include "bellfit_io.h"

#include "common/calendar.h"
#include "common/status.h"
#include "io/zone_database.h"

#include <ctype.h>
#include <string.h>

bf_status bf_io_set_zone(bf_options *options, const char *name, bf_error *error) {
    BF_TRY(BF_REQUIRE(options != NULL && name != NULL, error));
    const char *end = name + strlen(name);
    double seconds = 0;
    if (bf_scan_zone(name, end, &seconds) == end) {
        return bf_options_set_zone(options, name, 1, &(double){0},
                                   &(double){seconds / BF_DAY_SECONDS}, error);
    }
    /* The database would take a path too. */
    bool is_name = isalpha((unsigned char)*name) && strpbrk(name, ".:") == NULL;
    bf_status status = BF_OK;
    switch (is_name ? look_up_zone(options, name, &status, error) : ZONE_UNKNOWN) {
    case ZONE_UNKNOWN:
        return BF_FAIL(
            error, BF_ERROR_USAGE,
            "--zone takes a name in this system's time zone database (tzdata), such as "
            "Europe/Berlin or America/New_York, or an offset such as +05:30; not '%.60s'",
            name);
    case ZONE_WITHOUT_MEMORY:
        return BF_FAIL_MEMORY(error);
    default:
        return status;
    }
}
