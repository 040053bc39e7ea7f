/* Proportions strictly between 0 and 1, with the mean m = logistic(f) and the variance
 * m (1 - m) / (1 + precision). The noise is about the sd of their logit where m is a half. */
#include "likelihood/family.h"

static double precision_of(double noise) {
    return 4 / (noise * noise);
}

static const char *fault(const bf_observation *o) {
    return o->value > 0 && o->value < 1
               ? NULL
               : "a proportion strictly between 0 and 1 (for one that reaches them, see --trials, "
                 "or --floor and --ceiling)";
}

static void prepare(bf_observation *o) {
    double product = o->value * (1 - o->value);
    o->start = BF_LOGIT_LINK.to_scale(o->value);
    /* Its density falls as fast as exp(-exp(f)) does, so it is only as smooth as under a log. */
    o->width = bf_width_for(&BF_LOG_LINK, 1 / (precision_of(o->noise) * product));
    o->constant = -log(product);
}

static bf_log_terms log_density(const bf_observation *o, double f) {
    double precision = precision_of(o->noise);
    double mean = bf_logistic(f);
    double rest = bf_logistic(-f);
    double a = precision * mean;
    double b = precision * rest;
    double speed = a * rest; /* of a, by f */
    double slope = speed * (o->start - bf_digamma(a) + bf_digamma(b));
    return (bf_log_terms){o->constant + bf_log_beta_term(a, b, o->value, 1 - o->value), slope,
                          speed * speed * (bf_trigamma(a) + bf_trigamma(b)) -
                              slope * (rest - mean)};
}

static double tail(const bf_observation *o, double f, double side) {
    double precision = precision_of(o->noise);
    return bf_beta_tail(precision * bf_logistic(f), precision * bf_logistic(-f), o->value,
                        1 - o->value, side);
}

static double variance(const bf_observation *o, bf_rate rate) {
    return fmax(0, rate.mean * (1 - rate.mean) - rate.variance) / (1 + precision_of(o->noise));
}

const bf_family BF_BETA_FAMILY = {.name = "beta",
                                  .link = &BF_LOGIT_LINK,
                                  .parameter = "precision",
                                  .parameter_of = precision_of,
                                  .fault = fault,
                                  .prepare = prepare,
                                  .log_density = log_density,
                                  .tail = tail,
                                  .variance = variance};
