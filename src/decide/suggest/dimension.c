#include "decide/suggest/space.h"

double bf_place_of(const bf_dimension *d, double value) {
    bf_range range = d->range;
    if (!(range.high > range.low)) {
        return value == range.low ? 0 : copysign(1, value - range.low);
    }
    return bf_place_in(range, d->origin, value);
}

double bf_value_at(const bf_dimension *d, double place) {
    return bf_value_in(d->range, d->origin, fmax(0, fmin(place, 1)));
}

double bf_value_for_share(const bf_dimension *d, double share) {
    double count = bf_value_count(d);
    if (isinf(count) || !isnan(d->origin)) {
        double value = bf_value_at(d, share);
        return d->is_integer ? round(value) : value;
    }
    double index = fmin(floor(share * count), count - 1);
    return d->choices != NULL ? d->choices[(size_t)index] : d->range.low + index;
}

static double nearest_choice(const bf_dimension *d, double value, double side) {
    size_t below = 0; /* the choices before this one are less than the value */
    for (size_t end = d->choice_count; below < end;) {
        size_t middle = below + (end - below) / 2;
        if (d->choices[middle] < value) {
            below = middle + 1;
        } else {
            end = middle;
        }
    }
    if (below < d->choice_count && (side > 0 || d->choices[below] == value)) {
        return d->choices[below];
    }
    return side < 0 && below > 0 ? d->choices[below - 1] : NAN;
}

/* Dividing by a power of ten gives the double nearest to a short decimal; multiplying by its
 * inverse does not. */
static double round_number(const bf_dimension *d, double value, double side) {
    bf_range range = d->range;
    double width = isnan(d->origin) ? range.high - range.low
                                    : (value - d->origin) *
                                          log((range.high - d->origin) / (range.low - d->origin));
    double exponent = floor(log10(BF_ROUNDING_SHARE * width));
    double unit = pow(10, fabs(exponent));
    double units = exponent < 0 ? value * unit : value / unit;
    units = side < 0 ? floor(units) : ceil(units);
    double rounded = (exponent < 0 ? units / unit : units * unit) + 0.0;
    bool is_end = value == range.low || value == range.high;
    return is_end ? value : fmax(range.low, fmin(rounded, range.high));
}

double bf_allowed_value(const bf_dimension *d, double value, double side) {
    if (d->choices != NULL) {
        return nearest_choice(d, value, side);
    }
    if (!d->is_integer) {
        return round_number(d, value, side);
    }
    double whole = (side < 0 ? floor(value) : ceil(value)) + 0.0;
    return whole >= d->range.low && whole <= d->range.high ? whole : NAN;
}
