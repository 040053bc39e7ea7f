/* Successes among trials, each with the probability that the link gives. Yes or no is one trial. */
#include "likelihood/family.h"

static const char *fault(const bf_observation *o) {
    if (o->size != floor(o->size)) {
        return "a whole number of trials";
    }
    if (o->value < 0 || o->value != floor(o->value)) {
        return "0 or 1, or a count of successes with --trials";
    }
    return o->value > o->size ? "no more successes than trials, which are 1 without --trials"
                              : NULL;
}

static void prepare_for(const bf_link *link, bf_observation *o) {
    double failures = o->size - o->value;
    o->start = link->to_scale((o->value + 0.5) / (o->size + 1));
    o->width = link->width;
    o->constant = 0;
    if (o->size > 1) {
        double information = (o->value + 0.5) * (failures + 0.5) / (o->size + 1);
        o->width = fmin(link->width, link->width / sqrt(information));
    }
    if (o->value > 0 && failures > 0) {
        o->constant = bf_log_beta_peak(o->value, failures) + log(o->size / (o->value * failures)) -
                      o->value * log(o->value / o->size) - failures * log(failures / o->size);
    }
}

static void prepare_logit(bf_observation *o) {
    prepare_for(&BF_LOGIT_LINK, o);
}

static void prepare_probit(bf_observation *o) {
    prepare_for(&BF_PROBIT_LINK, o);
}

static bf_log_terms logit_log_density(const bf_observation *o, double f) {
    double odds = exp(-fabs(f)); /* of the less likely outcome */
    double likelier = 1 / (1 + odds);
    double surprises = f > 0 ? o->size - o->value : o->value;
    return (bf_log_terms){o->constant - surprises * fabs(f) - o->size * log1p(odds),
                          (f > 0 ? 1 : -1) * (o->size * odds * likelier - surprises),
                          o->size * odds * likelier * likelier};
}

static bf_log_terms probit_log_density(const bf_observation *o, double f) {
    double failures = o->size - o->value;
    bf_log_terms yes = o->value > 0 ? bf_normal_log_below(f) : (bf_log_terms){0};
    bf_log_terms no = failures > 0 ? bf_normal_log_below(-f) : (bf_log_terms){0};
    return (bf_log_terms){o->constant + o->value * yes.value + failures * no.value,
                          o->value * yes.slope - failures * no.slope,
                          o->value * yes.curvature + failures * no.curvature};
}

static double tail_for(const bf_link *link, const bf_observation *o, double f, double side) {
    if (o->size == 1 && o->value == 0) {
        return link->from_scale(side * f);
    }
    return bf_beta_tail(o->value + 1, o->size - o->value, link->from_scale(f), link->from_scale(-f),
                        -side);
}

static double logit_tail(const bf_observation *o, double f, double side) {
    return tail_for(&BF_LOGIT_LINK, o, f, side);
}

static double probit_tail(const bf_observation *o, double f, double side) {
    return tail_for(&BF_PROBIT_LINK, o, f, side);
}

static double variance(const bf_observation *o, bf_rate rate) {
    return o->size * fmax(0, rate.mean * (1 - rate.mean) - rate.variance);
}

const bf_family BF_BINOMIAL_FAMILY = {.name = "binomial",
                                      .link = &BF_LOGIT_LINK,
                                      .is_discrete = true,
                                      .is_log_concave = true,
                                      .fault = fault,
                                      .prepare = prepare_logit,
                                      .log_density = logit_log_density,
                                      .tail = logit_tail,
                                      .variance = variance};

const bf_family BF_PROBIT_FAMILY = {.name = "binomial",
                                    .link = &BF_PROBIT_LINK,
                                    .is_discrete = true,
                                    .is_log_concave = true,
                                    .fault = fault,
                                    .prepare = prepare_probit,
                                    .log_density = probit_log_density,
                                    .tail = probit_tail,
                                    .variance = variance};
