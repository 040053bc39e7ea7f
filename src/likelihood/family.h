/* What a family must do. Each is one file, and is listed in likelihood.c. */
#ifndef BF_LIKELIHOOD_FAMILY_H
#define BF_LIKELIHOOD_FAMILY_H

#include "likelihood/likelihood.h"

/* Values are in the target's units. predictive.h describes each statistic. */
typedef struct bf_family {
    const char *name;
    double (*mean)(const bf_distribution *distribution);
    double (*sd)(const bf_distribution *distribution);
    double (*quantile)(const bf_distribution *distribution, bf_quantile quantile);
    /* Returns the probability above the value if `side` is 1, and below it if that is -1. */
    double (*tail)(const bf_distribution *distribution, double value, double side);
    double (*log_density)(const bf_distribution *distribution, double value);
    double (*z_score)(const bf_distribution *distribution, double value);
    double (*crps)(const bf_distribution *distribution, double value);
    /* As bf_likelihood_draw. */
    double (*draw)(bf_likelihood likelihood, double function, double noise_sd, bf_random *random);
} bf_family;

extern const bf_family BF_NORMAL_FAMILY;

#endif
