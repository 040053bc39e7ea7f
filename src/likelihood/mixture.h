/* The distribution of one prediction: a Student-t or a mixture of normals, or the exponential of
 * either. */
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
    /* The exponential of a t has no moments, and those of a mixture's follow its widest part. So
     * both take theirs from the normal with the same mean and sd. */
    bool is_log;
} bf_mixture;

/* Turns logs of weights into weights that sum to 1. One that is not finite becomes 0. False if all
 * do. */
bool bf_weights_from_logs(size_t count, double *weights, size_t stride);

double bf_mixture_mean(const bf_mixture *mixture);
double bf_mixture_sd(const bf_mixture *mixture);

/* The quantile at the probability that a standard t with the same degrees has below `t`. */
double bf_mixture_quantile(const bf_mixture *mixture, double t);

double bf_mixture_log_density(const bf_mixture *mixture, double outcome);

/* The standard normal's value that has the same probability below it as the outcome. */
double bf_mixture_z_score(const bf_mixture *mixture, double outcome);

/* The continuous ranked probability score. */
double bf_mixture_crps(const bf_mixture *mixture, double outcome);

#endif
