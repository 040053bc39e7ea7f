/* A link maps the mean of an observation, per unit of its size, to the whole line. */
#ifndef BF_LIKELIHOOD_LINK_H
#define BF_LIKELIHOOD_LINK_H

#include <math.h>

typedef struct {
    const char *name;
    const char *units; /* values on its scale, in words; "" for the target's own */
    double lowest;     /* of the means */
    double highest;
    double width; /* the distance on its scale over which its inverse is smooth */
    double (*to_scale)(double mean);
    double (*from_scale)(double value);
    double (*slope)(double value); /* of from_scale */
} bf_link;

extern const bf_link BF_IDENTITY_LINK;
extern const bf_link BF_LOG_LINK;
extern const bf_link BF_LOGIT_LINK;
extern const bf_link BF_PROBIT_LINK;

/* Returns exp(value), but stops at 1e+-100, so that squares and quotients of it stay finite. */
static inline double bf_bounded_exp(double value) {
    return exp(value > 230 ? 230 : value < -230 ? -230 : value);
}

static inline double bf_logistic(double value) {
    return 1 / (1 + bf_bounded_exp(-value));
}

#endif
