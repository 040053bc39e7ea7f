/* The system's database of time zones, through cctz. */
#include "bellfit_io.h"

extern "C" {
#include "common/calendar.h"
#include "io/zone_database.h"
}

#include <cctz/time_zone.h>

#include <new>
#include <vector>

namespace {

/* Clocks are followed between these years, and stay as they are beyond them. */
constexpr int FIRST_YEAR = 1900;
constexpr int LAST_YEAR = 2100;

bf_status set_offsets(bf_options *options, const char *name, const cctz::time_zone &zone,
                      bf_error *error) {
    std::vector<double> starts;
    std::vector<double> offsets;
    auto instant = cctz::convert(cctz::civil_second(FIRST_YEAR), zone);
    cctz::time_zone::civil_transition change;
    for (bool has_more = true; has_more;) {
        starts.push_back(static_cast<double>(instant.time_since_epoch().count()) / BF_DAY_SECONDS);
        offsets.push_back(zone.lookup(instant).offset / BF_DAY_SECONDS);
        has_more = zone.next_transition(instant, &change) && change.to.year() <= LAST_YEAR;
        instant = has_more ? zone.lookup(change.to).trans : instant;
    }
    return bf_options_set_zone(options, name, starts.size(), starts.data(), offsets.data(), error);
}

} // namespace

zone_lookup look_up_zone(bf_options *options, const char *name, bf_status *status,
                         bf_error *error) {
    try {
        cctz::time_zone zone;
        if (!cctz::load_time_zone(name, &zone)) {
            return ZONE_UNKNOWN;
        }
        *status = set_offsets(options, name, zone, error);
        return ZONE_FOUND;
    } catch (const std::bad_alloc &) {
        return ZONE_WITHOUT_MEMORY;
    }
}
