/* The statistics of a normal observation that piles up at a floor or a ceiling. */
#include "likelihood/grid.h"
#include "likelihood/statistics.h"
#include "likelihood/warp.h"

enum {
    /* Across the normal's reach, so each is under an sd wide, where the rule below errs by 1e-9. */
    PANELS = 16
};

static double clipped(const bf_distribution *d, double value) {
    return fmax(d->likelihood->bounds.low, fmin(d->likelihood->bounds.high, value));
}

/* Returns a bound in sds from a part's centre. */
static double place_of(const bf_distribution *d, size_t k, double bound) {
    double warped = isinf(bound) ? bound : bf_likelihood_warp(d->likelihood, bound);
    return (warped - d->mixture.centers[k]) / d->mixture.scales[k];
}

static void add_value(bf_moments *moments, double weight, double value) {
    if (weight > 0) {
        *moments = bf_moments_merge(*moments, (bf_moments){weight, value, 0});
    }
}

/* Adds the piles of one part, and what lies between them. A log moves its mass up by two sds. */
static void add_part(const bf_distribution *d, size_t k, bf_moments *moments) {
    bf_range bounds = d->likelihood->bounds;
    double weight = d->mixture.weights[k];
    double center = d->mixture.centers[k];
    double sd = d->mixture.scales[k];
    if (!(sd > 0)) {
        add_value(moments, weight, clipped(d, bf_likelihood_unwarp(d->likelihood, center)));
        return;
    }
    double low = place_of(d, k, bounds.low);
    double high = place_of(d, k, bounds.high);
    add_value(moments, weight * bf_student_tail(-low, INFINITY), bounds.low);
    add_value(moments, weight * bf_student_tail(high, INFINITY), bounds.high);
    high = fmin(high, fmax(low, d->likelihood->warp == &BF_LOG_WARP ? 2 * sd : 0) + BF_GRID_REACH);
    low = fmax(low, fmin(high, 0) - BF_GRID_REACH);
    double half = (high - low) / (2 * PANELS);
    for (int panel = 0; panel < PANELS; panel++) {
        for (size_t j = 0; j < BF_LENGTH(BF_GAUSS_PLACES); j++) {
            double z = low + half * (2 * panel + 1 + BF_GAUSS_PLACES[j]);
            add_value(moments,
                      weight * half * BF_GAUSS_WEIGHTS[j] * exp(-0.5 * (z * z + BF_LOG_TWO_PI)),
                      bf_likelihood_unwarp(d->likelihood, center + sd * z));
        }
    }
}

static bf_moments moments_of(const bf_distribution *d) {
    bf_moments moments = {0};
    for (size_t k = 0; k < d->mixture.count; k++) {
        add_part(d, k, &moments);
    }
    return moments;
}

static double mean(const bf_distribution *d) {
    return moments_of(d).mean;
}

static double sd(const bf_distribution *d) {
    bf_moments moments = moments_of(d);
    return sqrt(moments.squares / moments.count);
}

static double quantile(const bf_distribution *d, bf_quantile wanted) {
    return clipped(d, BF_CLOSED_FORM.quantile(d, wanted));
}

static double tail(const bf_distribution *d, double value, double side) {
    bf_range bounds = d->likelihood->bounds;
    if (side > 0 ? value >= bounds.high : value <= bounds.low) {
        return 0;
    }
    return value == clipped(d, value) ? BF_CLOSED_FORM.tail(d, value, side) : 1;
}

/* A value beyond a bound counts as at it. */
static double log_density(const bf_distribution *d, double value) {
    double side = bf_side_of_bound(d->likelihood, value);
    if (side == 0) {
        return BF_CLOSED_FORM.log_density(d, value);
    }
    double bound = side < 0 ? d->likelihood->bounds.low : d->likelihood->bounds.high;
    double total = -INFINITY;
    for (size_t k = 0; k < d->mixture.count; k++) {
        total = bf_log_add(total, log(d->mixture.weights[k]) +
                                      bf_normal_log_below(-side * place_of(d, k, bound)).value);
    }
    return total;
}

static double crps(const bf_distribution *d, double value) {
    bf_outline outline = {d, bf_mixture_mean(&d->mixture), bf_mixture_sd(&d->mixture),
                          d->likelihood->bounds, BF_CLOSED_FORM.tail};
    return bf_outline_crps(&outline, value);
}

const bf_statistics BF_BOUNDED = {mean, sd, quantile, tail, log_density, crps};
