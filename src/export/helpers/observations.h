/* Helpers of exported code: warps, bounds, links and families. See ../helpers.h. Each integral has
 * the rule that likelihood/ uses for it, so that both make the same small error. */

/* The four-point Gauss-Legendre rule, from -1 to 1. */
static const double gauss_places[4] = {-0.8611363115940526, -0.3399810435848563, 0.3399810435848563,
                                       0.8611363115940526};

static const double gauss_weights[4] = {0.3478548451374538, 0.6521451548625461, 0.6521451548625461,
                                        0.3478548451374538};

/* In sds. A normal has 1e-12 of its mass further out. */
static const double reach = 7;

static double normal_below(double z) {
    return 0.5 * erfc(-z * sqrt(0.5));
}

/* Takes a value on the model's scale to the target's units, given the warp's constants. */
typedef double unwarping(const double *warp, double z);

/* Adds the targets that a normal gives between two places, in sds from its mean. */
static void integrate(mixture *all, unwarping *unwarp, const double *warp, moments f, double low,
                      double high, int panels) {
    double half = (high - low) / (2 * panels);
    for (int i = 0; half > 0 && i < 4 * panels; i++) {
        double z = low + half * (2 * (i / 4) + 1 + gauss_places[i % 4]);
        mix(all, half * gauss_weights[i % 4] * exp(-0.5 * z * z) / sqrt(2 * pi),
            unwarp(warp, f.mean + sqrt(f.variance) * z), 0);
    }
}

static double identity_unwarp(const double *warp, double z) {
    (void)warp;
    return z;
}

static double log_unwarp(const double *warp, double z) {
    (void)warp;
    return exp(z);
}

/* Returns the moments of a target whose log is normal. */
static moments log_moments(const double *warp, moments f) {
    double mean = log_unwarp(warp, f.mean + f.variance / 2);
    moments target = {mean, mean * mean * expm1(f.variance)};
    return target;
}

static double inverse_box_cox(double exponent, double u) {
    return exp(exponent != 0 ? log1p(fmax(-1, exponent * u)) / exponent : u);
}

/* The constants are the exponent, a typical target, and for the lower and then the upper end of the
 * curve its z, target and slope. Without a typical target, the curve is plain and has no lines. */
static double power_unwarp(const double *warp, double z) {
    const double *end = z <= warp[2] ? warp + 2 : warp + 5;
    if (warp[1] == 0) {
        return inverse_box_cox(warp[0], z);
    }
    if (z <= warp[2] || z >= warp[5]) {
        return end[1] + (z - end[0]) * end[2];
    }
    return warp[1] * inverse_box_cox(warp[0], z / warp[1] - 1);
}

/* Returns the moments of a target whose Box-Cox power is normal, a smooth piece at a time. */
static moments power_moments(const double *warp, moments f) {
    double sd = sqrt(f.variance);
    double edges[4] = {-reach, (warp[2] - f.mean) / sd, (warp[5] - f.mean) / sd, reach};
    mixture all = {0, {0, 0}};
    if (!(f.mean + sd > f.mean)) {
        moments certain = {power_unwarp(warp, f.mean), 0};
        return isnan(sd) ? no_prediction : certain;
    }
    for (int i = 0; i < 3; i++) {
        integrate(&all, power_unwarp, warp, f, fmax(edges[i], -reach), fmin(edges[i + 1], reach),
                  12);
    }
    return all.whole;
}

/* Returns the moments of a target that piles up at a floor and a ceiling. `bounds` has those two in
 * its units, and then on the model's scale. The warp moves the mass up by `skew` variances. */
static moments bounded_moments(unwarping *unwarp, const double *warp, const double *bounds,
                               double skew, moments f) {
    double sd = sqrt(f.variance);
    if (!(sd > 0)) {
        moments certain = {clamp(unwarp(warp, f.mean), bounds[0], bounds[1]), 0};
        return certain;
    }
    double low = (bounds[2] - f.mean) / sd;
    double high = (bounds[3] - f.mean) / sd;
    mixture all = {0, {0, 0}};
    mix(&all, normal_below(low), bounds[0], 0);
    mix(&all, normal_below(-high), bounds[1], 0);
    high = fmin(high, fmax(low, skew * sd) + reach);
    integrate(&all, unwarp, warp, f, fmax(low, fmin(high, 0) - reach), high, 16);
    return all.whole;
}

/* Stops at 1e+-100, so that squares stay finite. */
static double bounded_exp(double x) {
    return exp(clamp(x, -230, 230));
}

static double logistic(double x) {
    return 1 / (1 + bounded_exp(-x));
}

/* Returns the moments of an S-shaped curve of a normal, by the trapezoid rule in u, where the
 * normal's z is middle + spread sinh(u). The curve is smooth over `width` around 0. */
static moments sigmoid_moments(double (*curve)(double), double width, moments f) {
    double sd = sqrt(f.variance);
    if (!(f.mean + sd > f.mean)) {
        moments certain = {curve(f.mean), 0};
        return certain;
    }
    double middle = clamp(-f.mean / sd, -10, 10);
    double spread = clamp(width / sd, 1e-7, 100);
    double step = fmin(0.3, 0.9 / hypot(spread, fabs(middle) + 3));
    double start = asinh(-middle / spread);
    mixture all = {0, {0, 0}};
    for (int way = -1; way <= 1; way += 2) {
        for (double u = way > 0 ? start : start - step; fabs(middle + spread * sinh(u)) < reach;
             u += way * step) {
            double z = middle + spread * sinh(u);
            mix(&all, cosh(u) * exp(-0.5 * z * z), curve(f.mean + sd * z), 0);
        }
    }
    return all.whole;
}

/* A rate is the inverse link of the function, which is normal on the link's scale. */
static moments identity_rate(moments f) {
    return f;
}

static moments log_rate(moments f) {
    double mean = bounded_exp(f.mean + f.variance / 2);
    moments rate = {mean, mean * mean * fmin(expm1(f.variance), bounded_exp(HUGE_VAL))};
    return rate;
}

static moments logit_rate(moments f) {
    return sigmoid_moments(logistic, 3, f);
}

static moments probit_rate(moments f) {
    return sigmoid_moments(normal_below, 2, f);
}

/* Returns the moments of the function on the link's scale. */
static moments on_link(double shift, double slope, moments f) {
    moments linked = {shift + slope * f.mean, slope * slope * f.variance};
    return linked;
}

/* Adds the family's scatter to a rate. `noise` is a variance on the link's scale. */
static moments student_observation(moments rate, double noise) {
    rate.variance += noise;
    return rate;
}

/* Adds the family's scatter to a rate. */
static moments poisson_observation(moments rate) {
    rate.variance += rate.mean;
    return rate;
}

/* Adds the family's scatter to a rate. `noise` is the dispersion. */
static moments negbinomial_observation(moments rate, double noise) {
    rate.variance += rate.mean + noise * (square(rate.mean) + rate.variance);
    return rate;
}

/* Adds the family's scatter to a rate. `noise` is 1 over the shape. */
static moments gamma_observation(moments rate, double noise) {
    rate.variance += noise * (square(rate.mean) + rate.variance);
    return rate;
}

/* Adds the scatter of one trial to a probability. */
static moments binomial_observation(moments rate) {
    rate.variance = fmax(rate.variance, rate.mean * (1 - rate.mean));
    return rate;
}

/* Adds the family's scatter to a proportion. `noise` is 4 over the precision. */
static moments beta_observation(moments rate, double noise) {
    rate.variance += fmax(0, rate.mean * (1 - rate.mean) - rate.variance) / (1 + 4 / noise);
    return rate;
}
