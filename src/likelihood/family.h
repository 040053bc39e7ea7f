/* What a family must do: say how an observation scatters, given the function's value on the scale
 * of its link. Each is one file in families/, and is listed in likelihood.c. */
#ifndef BF_LIKELIHOOD_FAMILY_H
#define BF_LIKELIHOOD_FAMILY_H

#include "base/special.h"
#include "base/student.h"
#include "likelihood/likelihood.h"
#include "likelihood/link.h"

/* One observation, with the family's parameters where it was made. */
typedef struct {
    double value; /* after any warp */
    double size;  /* the exposure or the trials; else 1 */
    double side;  /* -1 or 1 if the true value is only known to lie below or above; else 0 */
    /* The scatter on the link's scale that is not fixed by the mean: an sd, a scale or a
     * coefficient of variation. */
    double noise;
    double degrees;
    /* Set by the family's `prepare`. */
    double start;    /* the function's value that this observation alone points to; finite */
    double width;    /* around there, the density is smooth over this distance of the function */
    double constant; /* the part of the log density that the function does not change */
} bf_observation;

/* The mean and the variance of the inverse link of the function. */
typedef struct {
    double mean;
    double variance;
} bf_rate;

typedef struct bf_family {
    const char *name;
    const bf_link *link;
    bool is_discrete;
    bool has_heavy_tails; /* and degrees of freedom */
    bool is_log_concave;

    /* Both are NULL if it has no noise. Else they name the parameter that the field knows, and
     * compute it from the noise. */
    const char *parameter;
    double (*parameter_of)(double noise);

    /* Optional. Says what the value and the size should have been; NULL if they can be observed. */
    const char *(*fault)(const bf_observation *observation);

    void (*prepare)(bf_observation *observation);

    /* Returns the log density or mass of a prepared observation, and its derivatives by f. */
    bf_log_terms (*log_density)(const bf_observation *observation, double f);

    /* Returns the probability above the value if `side` is 1, and else the rest. For counts it
     * goes smoothly between whole values. NULL where the statistics have closed forms. */
    double (*tail)(const bf_observation *observation, double f, double side);

    /* Returns the mean, over the function's values, of an observation's variance around its own
     * mean. */
    double (*variance)(const bf_observation *observation, bf_rate rate);
} bf_family;

extern const bf_family BF_NORMAL_FAMILY;
extern const bf_family BF_STUDENT_FAMILY;
extern const bf_family BF_POISSON_FAMILY;
extern const bf_family BF_NEGBINOMIAL_FAMILY;
extern const bf_family BF_BINOMIAL_FAMILY;
extern const bf_family BF_PROBIT_FAMILY;
extern const bf_family BF_GAMMA_FAMILY;
extern const bf_family BF_BETA_FAMILY;

/* Finds a family by its name and its link's, which may be NULL for its usual one. NULL if there is
 * none. */
const bf_family *bf_family_named(const char *name, const char *link);

/* A width is at most this many of the observation's own sds on the link's scale. */
#define BF_WIDTH_IN_SDS 3.0

/* Returns the width of a density with that variance on the scale of the link. */
static inline double bf_width_for(const bf_link *link, double variance) {
    return fmin(link->width, BF_WIDTH_IN_SDS * sqrt(variance));
}

/* ---- observation.c ---- */

/* Makes an observation, not yet prepared, from a target after any warp, the cell of its detail
 * column, and its noise on the model's scale. */
bf_observation bf_observation_of(const bf_likelihood *likelihood, double value, double detail,
                                 double noise);

/* Makes the prepared observation of a block's row, to whose known noise `noise` is added. */
bf_observation bf_observation_at(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                 double noise);

/* Returns the value on the link's scale that one on the model's scale stands for. */
static inline double bf_on_link(const bf_likelihood *likelihood, double function) {
    return likelihood->shift + likelihood->slope * function;
}

static inline double bf_off_link(const bf_likelihood *likelihood, double value) {
    return (value - likelihood->shift) / likelihood->slope;
}

#endif
