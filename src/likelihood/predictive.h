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

/* Returns the probability strictly above the value if `side` is 1, and below it if that is -1. */
double bf_predictive_tail(const bf_predictive *predictive, double value, double side);

/* Returns the log probability of a censored row: that of its limit, or of a value on that side. */
double bf_predictive_log_beyond(const bf_predictive *predictive, double limit, double side);

/* Returns the standard normal's value that has the same probability below it. A count, a value at a
 * bound, or a limit with a `side` that is not 0 spans a range of probabilities. `uniform` then says
 * where in that range to go (Dunn and Smyth, 1996). */
double bf_predictive_z_score(const bf_predictive *predictive, double value, double side,
                             double uniform);

/* Returns the continuous ranked probability score of an outcome. */
double bf_predictive_crps(const bf_predictive *predictive, double value);

/* Draws an observation from a distribution whose mixture is one known value of the function. It
 * reads the noise even if that is normal. */
double bf_distribution_draw(const bf_distribution *distribution, bf_random *random);

#endif
