/* A Student-t, or a mixture of normals: what a member predicts on its own scale. */
#ifndef BF_LIKELIHOOD_MIXTURE_H
#define BF_LIKELIHOOD_MIXTURE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t count;
    const double *weights; /* which sum to 1 */
    const double *centers;
    const double *scales;
    double degrees; /* infinite unless the count is 1 */
} bf_mixture;

/* Names a quantile, as one end of a central interval. Finding Student's t is slow, so it is kept
 * for the degrees of freedom that most distributions in hand will have. */
typedef struct {
    double probability; /* within the interval; 0 for the median */
    double side;        /* -1 for the lower end, and 1 for the upper */
    double degrees;
    double half_width; /* of that interval of the standard t */
} bf_quantile;

#define BF_MEDIAN ((bf_quantile){.side = 1})

typedef struct {
    bf_quantile lower;
    bf_quantile upper;
} bf_interval;

/* Names the ends of the central interval that holds that probability. */
bf_interval bf_central_interval(double probability, double degrees);

/* Returns log(exp(a) + exp(b)) without overflow. */
double bf_log_add(double a, double b);

/* Turns logs of weights into weights that sum to 1. One that is not finite becomes 0. Returns false
 * if all do. */
bool bf_weights_from_logs(size_t count, double *weights, size_t stride);

double bf_mixture_mean(const bf_mixture *mixture);
double bf_mixture_sd(const bf_mixture *mixture);
double bf_mixture_quantile(const bf_mixture *mixture, bf_quantile quantile);
double bf_mixture_log_density(const bf_mixture *mixture, double value);

/* Returns the probability strictly above the value if `side` is 1, and below it if that is -1. */
double bf_mixture_tail(const bf_mixture *mixture, double value, double side);

/* Returns the standard normal's value that has the same probability below it. */
double bf_mixture_z_score(const bf_mixture *mixture, double value);

/* Returns the continuous ranked probability score of an outcome. */
double bf_mixture_crps(const bf_mixture *mixture, double value);

/* Returns the z-score of a value that has the probability `tail` beyond it on that side. Where that
 * underflows, it returns `far`. */
double bf_z_score_of_tail(double tail, double side, double far);

#endif
