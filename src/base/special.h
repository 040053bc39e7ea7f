/* The gamma and beta functions, in forms that keep their digits for large arguments. */
#ifndef BF_BASE_SPECIAL_H
#define BF_BASE_SPECIAL_H

/* Returns log(a^a exp(-a) / Gamma(a)): the log of x times the gamma density, at its peak x = a. */
double bf_log_gamma_peak(double a);

/* Returns log(x^a (1 - x)^b / B(a, b)) at its peak x = a / (a + b). */
double bf_log_beta_peak(double a, double b);

/* Returns log(1 + change / base), given also their sum, which may be far smaller than either. */
double bf_log_growth(double base, double change, double sum);

/* Returns log(x^a (1 - x)^b / B(a, b)), where `rest` is 1 - x. */
double bf_log_beta_term(double a, double b, double x, double rest);

/* The first and the second derivative of log Gamma, for x > 0. */
double bf_digamma(double x);
double bf_trigamma(double x);

/* Returns the continued fraction F in I_x(a, b) = x^a (1 - x)^b F / (a B(a, b)). */
double bf_beta_fraction(double a, double b, double x);

/* Return the probability that a gamma variable of shape a and rate 1, or a beta variable, lies
 * above x if `side` is 1, and below it if that is -1. `rest` is 1 - x. */
double bf_gamma_tail(double a, double x, double side);
double bf_beta_tail(double a, double b, double x, double rest, double side);

/* A log density or probability, with its slope and minus its second derivative. */
typedef struct {
    double value;
    double slope;
    double curvature;
} bf_log_terms;

/* Returns the log of the standard normal's probability below z, however far out that is. */
bf_log_terms bf_normal_log_below(double z);

#endif
