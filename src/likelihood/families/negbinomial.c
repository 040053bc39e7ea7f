/* The negative binomial: Poisson counts whose rate varies from row to row, as a gamma variable with
 * the noise as its coefficient of variation. The variance is mean + (noise mean)^2. */
#include "likelihood/family.h"

/* Where the rate adds less than this share to the variance, the tails are Poisson's. The beta
 * function would lose more digits than that. */
static const double NEGLIGIBLE_EXCESS = 1e-7;

static double dispersion_of(double noise) {
    return noise * noise;
}

static double shape_of(const bf_observation *o) {
    return 1 / dispersion_of(o->noise);
}

static const char *fault(const bf_observation *o) {
    return BF_POISSON_FAMILY.fault(o);
}

static void prepare(bf_observation *o) {
    o->start = o->size > 0 ? log((o->value + 0.5) / o->size) : 0;
    o->width = bf_width_for(&BF_LOG_LINK, 1 / (o->value + 0.5) + dispersion_of(o->noise));
    o->constant = o->value > 0 ? bf_log_beta_peak(o->value, shape_of(o)) - log(o->value) : 0;
}

static bf_log_terms log_density(const bf_observation *o, double f) {
    double shape = shape_of(o);
    double mean = o->size * bf_bounded_exp(f);
    double share = shape / (shape + mean);
    double excess = mean - o->value;
    double total = shape + o->value;
    double value = shape * bf_log_growth(shape + mean, -excess, total);
    if (o->value > 0) {
        value += o->value * bf_log_growth(o->value, share * excess, mean * total / (shape + mean));
    }
    return (bf_log_terms){o->constant + value, -share * excess,
                          share * mean * total / (shape + mean)};
}

static double tail(const bf_observation *o, double f, double side) {
    double shape = shape_of(o);
    double mean = o->size * bf_bounded_exp(f);
    if (1 + o->value < NEGLIGIBLE_EXCESS * shape) {
        return BF_POISSON_FAMILY.tail(o, f, side);
    }
    return bf_beta_tail(o->value + 1, shape, mean / (shape + mean), shape / (shape + mean), -side);
}

static double variance(const bf_observation *o, bf_rate rate) {
    return o->size * rate.mean +
           dispersion_of(o->noise * o->size) * (rate.mean * rate.mean + rate.variance);
}

const bf_family BF_NEGBINOMIAL_FAMILY = {.name = "negbinomial",
                                         .link = &BF_LOG_LINK,
                                         .is_discrete = true,
                                         .is_log_concave = true,
                                         .parameter = "dispersion",
                                         .parameter_of = dispersion_of,
                                         .fault = fault,
                                         .prepare = prepare,
                                         .log_density = log_density,
                                         .tail = tail,
                                         .variance = variance};
