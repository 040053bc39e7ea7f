/* Student's t: the target is the function plus the noise times a standard t. Its pull on the
 * function fades with distance, so an outlier hardly moves the fit. */
#include "likelihood/family.h"

static double scale_of(double noise) {
    return noise;
}

static void prepare(bf_observation *o) {
    o->start = o->value;
    o->width = o->noise * fmin(BF_WIDTH_IN_SDS, sqrt(o->degrees));
    o->constant = bf_student_log_density(0, o->degrees) - log(o->noise);
}

static bf_log_terms log_density(const bf_observation *o, double f) {
    double error = o->value - f;
    double core = o->degrees * o->noise * o->noise;
    double total = core + error * error;
    double weight = (o->degrees + 1) / total;
    return (bf_log_terms){o->constant - 0.5 * (o->degrees + 1) * log1p(error * error / core),
                          weight * error, weight * (core - error * error) / total};
}

static double tail(const bf_observation *o, double f, double side) {
    return bf_student_tail(side * (o->value - f) / o->noise, o->degrees);
}

static double variance(const bf_observation *o, bf_rate rate) {
    (void)rate;
    return pow(o->noise * bf_student_sd(o->degrees), 2);
}

const bf_family BF_STUDENT_FAMILY = {.name = "student",
                                     .link = &BF_IDENTITY_LINK,
                                     .has_heavy_tails = true,
                                     .parameter = "scale",
                                     .parameter_of = scale_of,
                                     .prepare = prepare,
                                     .log_density = log_density,
                                     .tail = tail,
                                     .variance = variance};
