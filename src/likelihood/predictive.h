/* The predictive distribution of one value in the target's units: a mixture over a model's members,
 * each with its own likelihood. Predicting and scoring ask it for statistics. */
#ifndef BF_LIKELIHOOD_PREDICTIVE_H
#define BF_LIKELIHOOD_PREDICTIVE_H

#include "likelihood/likelihood.h"

typedef struct {
    size_t count;
    const double *weights; /* which sum to 1; not read if the count is 1 */
    const bf_distribution *parts;
} bf_predictive;

double bf_predictive_mean(const bf_predictive *predictive);
double bf_predictive_sd(const bf_predictive *predictive);
double bf_predictive_quantile(const bf_predictive *predictive, bf_quantile quantile);
double bf_predictive_log_density(const bf_predictive *predictive, double value);

/* Returns the standard normal's value that has the same probability below it. */
double bf_predictive_z_score(const bf_predictive *predictive, double value);

/* Returns the continuous ranked probability score of an outcome. */
double bf_predictive_crps(const bf_predictive *predictive, double value);

#endif
