/* The log as a warp. Where the log is normal, the target is log-normal. */
#include "likelihood/warp.h"

#include <math.h>

static double to_scale(const bf_box_cox *b, double y) {
    (void)b;
    return log(y);
}

static double from_scale(const bf_box_cox *b, double z) {
    (void)b;
    return exp(z);
}

static double log_jacobian(const bf_box_cox *b, double z) {
    (void)b;
    return z;
}

static double mean_of(double center, double sd) {
    return exp(center + sd * sd / 2);
}

static double mean(const bf_box_cox *b, double center, double sd) {
    (void)b;
    return mean_of(center, sd);
}

static double sd_of(const bf_box_cox *b, double center, double sd) {
    return mean(b, center, sd) * sqrt(expm1(sd * sd));
}

/* The mean distance between the exponentials of two independent normals. */
static double mean_distance(double a, double a_sd, double b, double b_sd) {
    double sd = hypot(a_sd, b_sd);
    if (sd == 0) {
        return fabs(exp(a) - exp(b));
    }
    return mean_of(a, a_sd) * erf((a - b + a_sd * a_sd) / sd * M_SQRT1_2) +
           mean_of(b, b_sd) * erf((b - a + b_sd * b_sd) / sd * M_SQRT1_2);
}

static double crps(const bf_box_cox *b, double center, double sd, double y) {
    double from_y = y > 0 ? mean_distance(center, sd, log(y), 0) : mean(b, center, sd) - y;
    return from_y - mean_distance(center, sd, center, sd) / 2;
}

static void name_net_target(const char *target, const char *offset, bf_text *text) {
    bf_text_add(text, "%s / exp(%s)", target, offset);
}

static void convert_moments(double *means, bf_matrix covariance) {
    for (size_t i = 0; i < covariance.rows; i++) {
        means[i] = exp(means[i] + *bf_at(covariance, i, i) / 2);
    }
    for (size_t column = 0; column < covariance.rows; column++) {
        for (size_t row = column; row < covariance.rows; row++) {
            *bf_at(covariance, row, column) =
                means[row] * means[column] * expm1(*bf_at(covariance, row, column));
        }
    }
}

/* With the function f and its slope g jointly normal, the slope of the mean of y is that of exp(f),
 * g exp(f), times the factor that the noise adds to the mean. */
static void convert_slope(const bf_box_cox *b, const bf_slope_moments *m, double *slope,
                          double *sd) {
    (void)b;
    double size = exp(m->mean + (m->variance + m->noise_variance) / 2);
    double first = m->slope_mean + m->covariance;
    double second = m->slope_sd * m->slope_sd + m->covariance * (2 * first + m->covariance);
    *slope = size * first;
    *sd = size * sqrt(fmax(0, exp(m->variance) * second + expm1(m->variance) * first * first));
}

const bf_warp BF_LOG_WARP = {.name = "log",
                             .noun = "log",
                             .units = "logs",
                             .option = "log_target",
                             .domain = "a positive target",
                             .to_scale = to_scale,
                             .from_scale = from_scale,
                             .log_jacobian = log_jacobian,
                             .mean = mean,
                             .sd = sd_of,
                             .crps = crps,
                             .name_net_target = name_net_target,
                             .convert_moments = convert_moments,
                             .convert_slope = convert_slope};
