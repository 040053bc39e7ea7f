/* The statistics of the function itself, through the inverse of its link. */
#include "likelihood/grid.h"
#include "likelihood/statistics.h"

/* A link's inverse, less a value near its mean, so that a small variance keeps its digits. */
typedef struct {
    const bf_link *link;
    double origin;
} departure;

static double departure_at(const void *context, double f) {
    const departure *from = context;
    return from->link->from_scale(f) - from->origin;
}

static double squared_departure_at(const void *context, double f) {
    return pow(departure_at(context, f), 2);
}

bf_rate bf_rate_of(const bf_likelihood *likelihood, double center, double sd) {
    const bf_link *link = likelihood->family->link;
    center = bf_on_link(likelihood, center);
    sd *= likelihood->slope;
    if (link == &BF_IDENTITY_LINK) {
        return (bf_rate){center, sd * sd};
    }
    if (link == &BF_LOG_LINK) {
        double mean = bf_bounded_exp(center + sd * sd / 2);
        return (bf_rate){mean, mean * mean * fmin(expm1(sd * sd), bf_bounded_exp(INFINITY))};
    }
    departure from = {link, 0};
    from.origin = bf_normal_mean_of(departure_at, &from, center, sd, 0, link->width);
    return (bf_rate){from.origin,
                     bf_normal_mean_of(squared_departure_at, &from, center, sd, 0, link->width)};
}

static bf_rate rate_of(const bf_distribution *d) {
    const bf_mixture *m = &d->mixture;
    if (bf_pools_parts(d->likelihood, true)) {
        return bf_rate_of(d->likelihood, bf_mixture_mean(m), bf_mixture_sd(m));
    }
    bf_moments all = {0};
    for (size_t k = 0; k < m->count; k++) {
        bf_rate own = bf_rate_of(d->likelihood, m->centers[k], m->scales[k]);
        all = bf_moments_merge(all,
                               (bf_moments){m->weights[k], own.mean, m->weights[k] * own.variance});
    }
    return (bf_rate){all.mean, all.squares / all.count};
}

static double mean(const bf_distribution *d) {
    return rate_of(d).mean;
}

static double sd(const bf_distribution *d) {
    return sqrt(rate_of(d).variance);
}

static double quantile(const bf_distribution *d, bf_quantile wanted) {
    return bf_likelihood_from_scale(d->likelihood, bf_mixture_quantile(&d->mixture, wanted));
}

static double tail(const bf_distribution *d, double value, double side) {
    const bf_link *link = d->likelihood->family->link;
    if (value <= link->lowest || value >= link->highest) {
        return (value <= link->lowest) == (side > 0);
    }
    return bf_mixture_tail(&d->mixture, bf_likelihood_to_scale(d->likelihood, value), side);
}

static double log_density(const bf_distribution *d, double value) {
    const bf_link *link = d->likelihood->family->link;
    if (value <= link->lowest || value >= link->highest) {
        return -INFINITY;
    }
    return bf_mixture_log_density(&d->mixture, bf_likelihood_to_scale(d->likelihood, value)) -
           log(d->likelihood->slope * link->slope(link->to_scale(value)));
}

const bf_statistics BF_LINKED = {mean, sd, quantile, tail, log_density, NULL};
