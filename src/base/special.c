#include "base/special.h"

#include "base/student.h"

#include <math.h>
#include <stdbool.h>

enum {
    MOST_TERMS = 2000
};

/* The relative change at which a series or a fraction has reached a double's precision. */
static const double CONVERGED = 4e-16;

/* From here on, the asymptotic series below are exact to about 1e-14. */
static const double ASYMPTOTIC = 10;

/* The series need about ten times the root of the shape in terms. Beyond this shape, the cube root
 * of a gamma variable is normal to 1e-6 in probability (Wilson and Hilferty, 1931). */
static const double LARGE_SHAPE = 1e4;

/* Below this z, erfc's ratio to the density has lost more digits than a short fraction does. */
static const double FAR_BELOW = -8;

double bf_log_gamma_peak(double a) {
    if (a < ASYMPTOTIC) {
        return a * log(a) - a - lgamma_r(a, &(int){0});
    }
    double u = 1 / (a * a);
    double remainder =
        (1.0 / 12 - u * (1.0 / 360 - u * (1.0 / 1260 - u * (1.0 / 1680 - u / 1188)))) / a;
    return 0.5 * (log(a) - BF_LOG_TWO_PI) - remainder;
}

double bf_log_beta_peak(double a, double b) {
    return bf_log_gamma_peak(a) + bf_log_gamma_peak(b) - bf_log_gamma_peak(a + b);
}

double bf_log_growth(double base, double change, double sum) {
    return change > -0.5 * base ? log1p(change / base) : log(sum / base);
}

double bf_log_beta_term(double a, double b, double x, double rest) {
    double excess = x * b - rest * a;
    return bf_log_beta_peak(a, b) + a * bf_log_growth(a, excess, x * (a + b)) +
           b * bf_log_growth(b, -excess, rest * (a + b));
}

double bf_digamma(double x) {
    double sum = 0;
    while (x < ASYMPTOTIC) {
        sum -= 1 / x;
        x += 1;
    }
    double u = 1 / (x * x);
    return sum + log(x) - 0.5 / x -
           u * (1.0 / 12 - u * (1.0 / 120 - u * (1.0 / 252 - u * (1.0 / 240 - u / 132))));
}

double bf_trigamma(double x) {
    double sum = 0;
    while (x < ASYMPTOTIC) {
        sum += 1 / (x * x);
        x += 1;
    }
    double u = 1 / (x * x);
    return sum + u / 2 +
           (1 + u * (1.0 / 6 - u * (1.0 / 30 - u * (1.0 / 42 - u * (1.0 / 30 - u * 5 / 66))))) / x;
}

/* By Lentz's method. */
double bf_beta_fraction(double a, double b, double x) {
    double value = 1;
    double numerator_ratio = 1;
    double denominator_ratio = 0;
    for (int step = 1; step < MOST_TERMS; step++) {
        double m = floor(step / 2.0);
        double term = step % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
        term *= x / ((a + step - 1) * (a + step));
        denominator_ratio = 1 / (1 + term * denominator_ratio);
        numerator_ratio = 1 + term / numerator_ratio;
        double change = numerator_ratio * denominator_ratio;
        value *= change;
        if (fabs(change - 1) < CONVERGED) {
            break;
        }
    }
    return 1 / value;
}

/* The probability below x, over x^a exp(-x) / Gamma(a). It converges fast for x < a + 1. */
static double gamma_series(double a, double x) {
    double term = 1 / a;
    double sum = term;
    for (int k = 1; k < MOST_TERMS && term > CONVERGED * sum; k++) {
        term *= x / (a + k);
        sum += term;
    }
    return sum;
}

/* The probability above a larger x, over the same factor: Legendre's fraction, by Lentz's method.
 */
static double gamma_fraction(double a, double x) {
    double value = x + 1 - a;
    double numerator_ratio = value;
    double denominator_ratio = 0;
    for (int k = 1; k < MOST_TERMS; k++) {
        double above = k * (a - k);
        double beside = x + 2 * k + 1 - a;
        denominator_ratio = 1 / (beside + above * denominator_ratio);
        numerator_ratio = beside + above / numerator_ratio;
        value *= numerator_ratio * denominator_ratio;
        if (fabs(numerator_ratio * denominator_ratio - 1) < CONVERGED) {
            break;
        }
    }
    return 1 / value;
}

double bf_gamma_tail(double a, double x, double side) {
    if (!(x > 0) || isinf(x)) {
        return (x > 0) == (side < 0);
    }
    if (a > LARGE_SHAPE) {
        double variance = 1 / (9 * a);
        return bf_student_tail(side * (cbrt(x / a) - 1 + variance) / sqrt(variance), INFINITY);
    }
    double factor = exp(bf_log_gamma_peak(a) + a * log(x / a) - (x - a));
    bool is_low = x < a + 1;
    double near = fmin(1, factor * (is_low ? gamma_series(a, x) : gamma_fraction(a, x)));
    return is_low == (side < 0) ? near : 1 - near;
}

double bf_beta_tail(double a, double b, double x, double rest, double side) {
    if (!(x > 0 && rest > 0)) {
        return (x > 0) == (side < 0);
    }
    if (fmin(a, b) > LARGE_SHAPE) {
        /* The odds are a ratio of two gamma variables (Paulson, 1942). */
        double ratio = cbrt(x * b / (rest * a));
        double z = (ratio * (1 - 1 / (9 * b)) - (1 - 1 / (9 * a))) /
                   sqrt(ratio * ratio / (9 * b) + 1 / (9 * a));
        return bf_student_tail(side * z, INFINITY);
    }
    double factor = exp(bf_log_beta_term(a, b, x, rest));
    bool is_low = x * (b + 1) < rest * (a + 1);
    double near = fmin(
        1, factor * (is_low ? bf_beta_fraction(a, b, x) / a : bf_beta_fraction(b, a, rest) / b));
    return is_low == (side < 0) ? near : 1 - near;
}

bf_log_terms bf_normal_log_below(double z) {
    double log_density = -0.5 * (z * z + BF_LOG_TWO_PI);
    if (z > FAR_BELOW) {
        double beyond = 0.5 * erfc(fabs(z) * M_SQRT1_2);
        double slope = exp(log_density) / (z < 0 ? beyond : 1 - beyond);
        return (bf_log_terms){z < 0 ? log(beyond) : log1p(-beyond), slope, slope * (slope + z)};
    }
    /* Laplace's fraction for the density over the probability, less -z. */
    double excess = 0;
    for (int k = 16; k > 0; k--) {
        excess = k / (excess - z);
    }
    return (bf_log_terms){log_density - log(excess - z), excess - z, excess * (excess - z)};
}
