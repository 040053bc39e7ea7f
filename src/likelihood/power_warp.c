/* A Box-Cox power as a warp: u = (y^p - 1) / p, which is the log at p = 0. See bf_box_cox for one
 * that a fit chose. */
#include "likelihood/grid.h"
#include "likelihood/statistics.h"
#include "likelihood/warp.h"

#include <string.h>

enum {
    /* Across each smooth piece of a normal's reach, so each is at most about an sd wide. */
    PANELS = 12
};

static bool is_chosen(const bf_box_cox *b) {
    return b->typical > 0;
}

static double box_cox(double exponent, double y) {
    return exponent != 0 ? expm1(exponent * log(y)) / exponent : log(y);
}

/* Values below the least that a positive target gives count as 0. */
static double inverse_box_cox(double exponent, double u) {
    return exp(exponent != 0 ? log1p(fmax(-1, exponent * u)) / exponent : u);
}

/* Returns dy/dz at a target, which beyond the range is that at its end. */
static double speed_at_target(const bf_box_cox *b, double y) {
    if (!is_chosen(b)) {
        return y > 0 ? pow(y, 1 - b->exponent) : 0;
    }
    return pow(fmax(b->range.low, fmin(b->range.high, y)) / b->typical, 1 - b->exponent);
}

static double to_scale(const bf_box_cox *b, double y) {
    if (!is_chosen(b)) {
        return y > 0 ? box_cox(b->exponent, y) : NAN;
    }
    double near = fmax(b->range.low, fmin(b->range.high, y));
    double z = b->typical * (1 + box_cox(b->exponent, near / b->typical));
    return y == near ? z : z + (y - near) / speed_at_target(b, y);
}

/* The warp with the values of z between which it is curved. */
typedef struct {
    const bf_box_cox *b;
    bf_range ends;
} curve;

static curve curve_of(const bf_box_cox *b) {
    return (curve){b, is_chosen(b)
                          ? (bf_range){to_scale(b, b->range.low), to_scale(b, b->range.high)}
                          : (bf_range){-1 / b->exponent, INFINITY}};
}

static double target_at(const curve *c, double z) {
    const bf_box_cox *b = c->b;
    if (!is_chosen(b)) {
        return inverse_box_cox(b->exponent, z);
    }
    if (z <= c->ends.low || z >= c->ends.high) {
        double end = z <= c->ends.low ? b->range.low : b->range.high;
        return end +
               (z - (z <= c->ends.low ? c->ends.low : c->ends.high)) * speed_at_target(b, end);
    }
    return b->typical * inverse_box_cox(b->exponent, z / b->typical - 1);
}

static double from_scale(const bf_box_cox *b, double z) {
    curve c = curve_of(b);
    return target_at(&c, z);
}

static double log_jacobian(const bf_box_cox *b, double z) {
    return log(speed_at_target(b, from_scale(b, z)));
}

typedef double integrand(const curve *c, double z, double t, const void *context);

/* Returns the moments of a value, for a standard normal t, where z = center + sd t. It integrates
 * each smooth piece apart, so that the result is smooth in the centre. */
static bf_moments moments_of(const bf_box_cox *b, double center, double sd, integrand *value,
                             const void *context) {
    curve c = curve_of(b);
    bf_moments moments = {0};
    if (!(center + sd > center)) {
        return (bf_moments){1, isnan(sd) ? NAN : value(&c, center, 0, context), 0};
    }
    double edges[] = {-INFINITY, (c.ends.low - center) / sd, (c.ends.high - center) / sd, INFINITY};
    for (size_t piece = 0; piece + 1 < BF_LENGTH(edges); piece++) {
        double low = fmax(edges[piece], -BF_GRID_REACH);
        double half = (fmin(edges[piece + 1], BF_GRID_REACH) - low) / (2 * PANELS);
        for (size_t k = 0; half > 0 && k < PANELS * BF_LENGTH(BF_GAUSS_PLACES); k++) {
            size_t j = k / PANELS;
            double t = low + half * (2 * (double)(k % PANELS) + 1 + BF_GAUSS_PLACES[j]);
            bf_moments one = {half * BF_GAUSS_WEIGHTS[j] * exp(-0.5 * t * t),
                              value(&c, center + sd * t, t, context), 0};
            moments = bf_moments_merge(moments, one);
        }
    }
    return moments;
}

static double target_given(const curve *c, double z, double t, const void *context) {
    (void)t;
    (void)context;
    return target_at(c, z);
}

static double mean_of(const bf_box_cox *b, double center, double sd) {
    return moments_of(b, center, sd, target_given, NULL).mean;
}

static double sd_of(const bf_box_cox *b, double center, double sd) {
    bf_moments moments = moments_of(b, center, sd, target_given, NULL);
    return sqrt(moments.squares / moments.count);
}

static double crps(const bf_box_cox *b, double center, double sd, double y) {
    static const double ONE = 1;
    bf_likelihood likelihood = bf_likelihood_with_power(*b);
    bf_distribution d = {.likelihood = &likelihood, .mixture = {1, &ONE, &center, &sd, INFINITY}};
    bf_outline outline = {
        &d, center, sd, {is_chosen(b) ? -INFINITY : 0, INFINITY}, BF_CLOSED_FORM.tail};
    return bf_outline_crps(&outline, y);
}

/* The function's slope is mean + per_sd t, and a part that is independent of t. */
typedef struct {
    double mean;
    double per_sd;
} slope_line;

static double slope_given(const curve *c, double z, double t, const void *context) {
    const slope_line *line = context;
    return speed_at_target(c->b, target_at(c, z)) * (line->mean + line->per_sd * t);
}

/* The sd leaves out the noise, which changes it by as little as it changes the mean. */
static void convert_slope(const bf_box_cox *b, const bf_slope_moments *m, double *mean,
                          double *sd) {
    double noisy = sqrt(fmax(0, m->variance) + m->noise_variance);
    double latent = sqrt(fmax(0, m->variance));
    slope_line with_noise = {m->slope_mean, noisy > 0 ? m->covariance / noisy : 0};
    slope_line line = {m->slope_mean, latent > 0 ? m->covariance / latent : 0};
    slope_line rest = {sqrt(fmax(0, m->slope_sd * m->slope_sd - line.per_sd * line.per_sd)), 0};
    bf_moments along = moments_of(b, m->mean, latent, slope_given, &line);
    bf_moments across = moments_of(b, m->mean, latent, slope_given, &rest);
    *mean = moments_of(b, m->mean, noisy, slope_given, &with_noise).mean;
    *sd = sqrt((along.squares + across.squares) / along.count + across.mean * across.mean);
}

/* The exponent and the typical target, and then the z, the target and dy/dz at each end. */
static size_t list_constants(const bf_box_cox *b, double *constants) {
    bf_range ends = curve_of(b).ends;
    bf_range range = is_chosen(b) ? b->range : (bf_range){0, 0};
    const double all[] = {b->exponent,
                          b->typical,
                          ends.low,
                          range.low,
                          speed_at_target(b, range.low),
                          ends.high,
                          range.high,
                          speed_at_target(b, range.high)};
    memcpy(constants, all, sizeof all);
    return BF_LENGTH(all);
}

const bf_warp BF_POWER_WARP = {.name = "power",
                               .noun = "Box-Cox power",
                               .units = "Box-Cox units",
                               .option = "warp",
                               .domain = "a positive target",
                               .to_scale = to_scale,
                               .from_scale = from_scale,
                               .log_jacobian = log_jacobian,
                               .mean = mean_of,
                               .sd = sd_of,
                               .crps = crps,
                               .list_constants = list_constants,
                               .convert_slope = convert_slope};
