/* Counts of independent events, whose mean is the exposure times exp(f). */
#include "likelihood/family.h"

static const char *fault(const bf_observation *o) {
    if (o->value < 0 || o->value != floor(o->value)) {
        return "a count, which is a whole number and not negative";
    }
    return o->size == 0 && o->value > 0 ? "a count of 0 where the exposure is 0" : NULL;
}

static void prepare(bf_observation *o) {
    o->start = o->size > 0 ? log((o->value + 0.5) / o->size) : 0;
    o->width = bf_width_for(&BF_LOG_LINK, 1 / (o->value + 0.5));
    o->constant = o->value > 0 ? bf_log_gamma_peak(o->value) - log(o->value) : 0;
}

static bf_log_terms log_density(const bf_observation *o, double f) {
    double mean = o->size * bf_bounded_exp(f);
    double excess = mean - o->value;
    double value = o->value > 0 ? o->value * bf_log_growth(o->value, excess, mean) : 0;
    return (bf_log_terms){o->constant + (value - excess), -excess, mean};
}

static double tail(const bf_observation *o, double f, double side) {
    return bf_gamma_tail(o->value + 1, o->size * bf_bounded_exp(f), -side);
}

static double variance(const bf_observation *o, bf_rate rate) {
    return o->size * rate.mean;
}

const bf_family BF_POISSON_FAMILY = {.name = "poisson",
                                     .link = &BF_LOG_LINK,
                                     .is_discrete = true,
                                     .is_log_concave = true,
                                     .fault = fault,
                                     .prepare = prepare,
                                     .log_density = log_density,
                                     .tail = tail,
                                     .variance = variance};
