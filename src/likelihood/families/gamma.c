/* Positive amounts with the mean exp(f), whose sd is the noise times their mean. */
#include "likelihood/family.h"

static double shape_of(double noise) {
    return 1 / (noise * noise);
}

static const char *fault(const bf_observation *o) {
    return o->value > 0 ? NULL : "a positive target";
}

static void prepare(bf_observation *o) {
    o->start = log(o->value);
    o->width = bf_width_for(&BF_LOG_LINK, o->noise * o->noise);
    o->constant = bf_log_gamma_peak(shape_of(o->noise)) - o->start;
}

static bf_log_terms log_density(const bf_observation *o, double f) {
    double shape = shape_of(o->noise);
    double log_ratio = o->start - f; /* of the value to the mean */
    double ratio = bf_bounded_exp(log_ratio);
    double excess = fabs(log_ratio) < 0.1 ? expm1(log_ratio) : ratio - 1;
    return (bf_log_terms){o->constant + shape * (log_ratio - excess), shape * excess,
                          shape * ratio};
}

static double tail(const bf_observation *o, double f, double side) {
    double shape = shape_of(o->noise);
    return bf_gamma_tail(shape, shape * exp(o->start - f), side);
}

static double variance(const bf_observation *o, bf_rate rate) {
    return (rate.mean * rate.mean + rate.variance) / shape_of(o->noise);
}

const bf_family BF_GAMMA_FAMILY = {.name = "gamma",
                                   .link = &BF_LOG_LINK,
                                   .is_log_concave = true,
                                   .parameter = "shape",
                                   .parameter_of = shape_of,
                                   .fault = fault,
                                   .prepare = prepare,
                                   .log_density = log_density,
                                   .tail = tail,
                                   .variance = variance};
