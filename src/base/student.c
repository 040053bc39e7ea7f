#include "base/student.h"

#include "base/special.h"

#include <math.h>

/* log(Gamma(a + 1/2) / (Gamma(a) sqrt(a))), which tends to 0. Subtracting two log gammas would
 * cancel for large a, so climb by the recurrence to where the asymptotic series is exact. */
static double log_gamma_ratio(double a) {
    double above = 1;
    double below = 1;
    while (a < 30) {
        above *= a * (a + 1);
        below *= (a + 0.5) * (a + 0.5);
        a += 1;
    }
    double correction = 0.5 * log(above / below);
    double u = 1 / (a * a);
    return correction + (-1.0 / 8 + u * (1.0 / 192 + u * (-1.0 / 640 + u * 17.0 / 14336))) / a;
}

double bf_student_log_density(double t, double degrees) {
    if (isinf(degrees)) {
        return -0.5 * (BF_LOG_TWO_PI + t * t);
    }
    if (!(degrees > 0)) {
        return NAN;
    }
    return log_gamma_ratio(degrees / 2) - 0.5 * BF_LOG_TWO_PI -
           (degrees + 1) / 2 * log1p(t * t / degrees);
}

double bf_student_tail(double t, double degrees) {
    if (t < 0) {
        return 1 - bf_student_tail(-t, degrees);
    }
    if (isinf(degrees)) {
        return 0.5 * erfc(t * M_SQRT1_2);
    }
    if (degrees > 5000) {
        /* Hill's transformation to a normal deviate (1970), with an error of order degrees^-4. */
        double shifted = degrees - 0.5;
        double square = shifted * log1p(t * t / degrees);
        return bf_student_tail(sqrt(square) * (1 + (square + 3) / (48 * shifted * shifted)),
                               INFINITY);
    }
    double front = t * exp(bf_student_log_density(t, degrees));
    double total = degrees + t * t;
    if (t * t * (degrees + 2) > 3 * degrees) {
        return front / degrees * bf_beta_fraction(degrees / 2, 0.5, degrees / total);
    }
    return 0.5 - front * bf_beta_fraction(0.5, degrees / 2, t * t / total);
}

double bf_student_half_width(double level, double degrees) {
    if (!(degrees > 0)) {
        return NAN;
    }
    /* The tail is convex for t > 0, so Newton's steps from 0 rise to the root and never pass it. */
    double wanted = (1 - level) / 2;
    double t = 0;
    for (int iteration = 0; iteration < 2000; iteration++) {
        double excess = bf_student_tail(t, degrees) - wanted;
        double step = excess / exp(bf_student_log_density(t, degrees));
        if (!(step > 2e-16 * t) || isinf(step)) {
            break;
        }
        t += step;
    }
    return t;
}

double bf_student_sd(double degrees) {
    return degrees > 2 ? sqrt(1 / (1 - 2 / degrees)) : NAN;
}

/* E|T - t| - E|T - T'| / 2, both in closed form. */
double bf_student_crps(double t, double degrees) {
    if (!(degrees > 1)) {
        return NAN;
    }
    double distance = fabs(t) * (1 - 2 * bf_student_tail(fabs(t), degrees));
    double density = exp(bf_student_log_density(t, degrees));
    if (isinf(degrees)) {
        return distance + 2 * density - 1 / sqrt(M_PI);
    }
    double spread = exp(2 * log_gamma_ratio(degrees / 2) - log_gamma_ratio(degrees - 0.5)) *
                    degrees / (degrees - 1) * sqrt(degrees / (degrees - 0.5) / M_PI);
    return distance + 2 * density * (degrees + t * t) / (degrees - 1) - spread;
}
