/* Normal noise. The engines model it themselves, and closed_form.c has its statistics, so this
 * density serves only where some rows are censored. */
#include "likelihood/family.h"

static double sd_of(double noise) {
    return noise;
}

static void prepare(bf_observation *o) {
    o->start = o->value;
    o->width = BF_WIDTH_IN_SDS * o->noise;
    o->constant = -0.5 * BF_LOG_TWO_PI - log(o->noise);
}

static bf_log_terms log_density(const bf_observation *o, double f) {
    double z = (f - o->value) / o->noise;
    double precision = 1 / (o->noise * o->noise);
    if (o->side == 0) {
        return (bf_log_terms){o->constant - 0.5 * z * z, -z / o->noise, precision};
    }
    bf_log_terms beyond = bf_normal_log_below(o->side * z);
    return (bf_log_terms){beyond.value, o->side * beyond.slope / o->noise,
                          beyond.curvature * precision};
}

static double variance(const bf_observation *o, bf_rate rate) {
    (void)rate;
    return o->noise * o->noise;
}

const bf_family BF_NORMAL_FAMILY = {.name = "normal",
                                    .link = &BF_IDENTITY_LINK,
                                    .is_log_concave = true,
                                    .parameter = "sd",
                                    .parameter_of = sd_of,
                                    .prepare = prepare,
                                    .log_density = log_density,
                                    .variance = variance};
