/* The ways of computing a distribution's statistics. predictive.h describes each statistic. */
#ifndef BF_LIKELIHOOD_STATISTICS_H
#define BF_LIKELIHOOD_STATISTICS_H

#include "likelihood/family.h"

/* Values are in the target's units. */
typedef struct {
    double (*mean)(const bf_distribution *distribution);
    double (*sd)(const bf_distribution *distribution);
    double (*quantile)(const bf_distribution *distribution, bf_quantile quantile);
    /* Returns the probability strictly above the value if `side` is 1, and below it if that is -1.
     */
    double (*tail)(const bf_distribution *distribution, double value, double side);
    double (*log_density)(const bf_distribution *distribution, double value);
    double (*crps)(const bf_distribution *distribution, double value); /* not of the function */
} bf_statistics;

/* Of a normal or a t through any warp; the same between a floor and a ceiling; of the function
 * through its link; and of any other family's observation. */
extern const bf_statistics BF_CLOSED_FORM;
extern const bf_statistics BF_BOUNDED;
extern const bf_statistics BF_LINKED;
extern const bf_statistics BF_COMPOUND;

static inline const bf_statistics *bf_statistics_of(const bf_distribution *d) {
    const bf_likelihood *likelihood = d->likelihood;
    if (d->is_latent) {
        return likelihood->family->link == &BF_IDENTITY_LINK ? &BF_CLOSED_FORM : &BF_LINKED;
    }
    if (likelihood->family != &BF_NORMAL_FAMILY) {
        return &BF_COMPOUND;
    }
    bool is_free = isinf(likelihood->bounds.low) && isinf(likelihood->bounds.high);
    return is_free ? &BF_CLOSED_FORM : &BF_BOUNDED;
}

/* Returns the exposure or the trials of an observation; else 1. */
static inline double bf_size_of(const bf_distribution *d) {
    return d->likelihood->has_sizes && !d->is_latent ? d->detail : 1;
}

/* Tells whether moments are those of the one normal that has the mixture's mean and sd. They are
 * under a log, where they would otherwise follow the mixture's widest part. */
static inline bool bf_pools_parts(const bf_likelihood *likelihood, bool is_latent) {
    bool is_clipped = !is_latent && bf_traits_of(likelihood).has_bounds;
    return !is_clipped && likelihood->family->link->highest == INFINITY;
}

/* Returns -1 or 1 if a target is at or beyond the floor or the ceiling; else 0. A row that a model
 * kept may have lost a last digit to the warp. */
static inline double bf_side_of_bound(const bf_likelihood *likelihood, double target) {
    double slack = likelihood->warp != NULL ? 1e-13 * fabs(target) : 0;
    return target - slack <= likelihood->bounds.low    ? -1
           : target + slack >= likelihood->bounds.high ? 1
                                                       : 0;
}

/* The four-point Gauss-Legendre rule, from -1 to 1. */
static const double BF_GAUSS_PLACES[] = {-0.8611363115940526, -0.3399810435848563,
                                         0.3399810435848563, 0.8611363115940526};
static const double BF_GAUSS_WEIGHTS[] = {0.3478548451374538, 0.6521451548625461,
                                          0.6521451548625461, 0.3478548451374538};

/* ---- linked.c ---- */

/* Returns the moments of the inverse link of a normal on the model's scale. */
bf_rate bf_rate_of(const bf_likelihood *likelihood, double center, double sd);

/* ---- tilt.c ---- */

/* Returns the log density of a prepared observation, where the function is that normal. */
double bf_log_mass_of(const bf_likelihood *likelihood, const bf_observation *observation,
                      double center, double sd);

/* ---- crps.c ---- */

/* A distribution of observations, and a coordinate in which it is roughly normal. */
typedef struct {
    const bf_distribution *distribution;
    double center; /* on the model's scale */
    double spread;
    bf_range support;
    /* Returns the probability above a value inside the support if `side` is 1, and else the rest.
     */
    double (*tail)(const bf_distribution *distribution, double value, double side);
} bf_outline;

/* Returns the observation, not yet rounded, at a place on the outline's coordinate. */
double bf_outline_value(const bf_outline *outline, double place);

/* Returns the continuous ranked probability score, by integrating the tails. */
double bf_outline_crps(const bf_outline *outline, double value);

#endif
