/* Expectation propagation (Minka, 2001), on all sites at once. Each site becomes the normal
 * observation that moves and narrows its cavity as its rows do. When none changes any more, the
 * normal problem has the rows' evidence, and its gradient too, so every solver serves. */
#ifndef BF_INFER_PROPAGATION_H
#define BF_INFER_PROPAGATION_H

#include "gp/evidence.h"
#include "infer/observations.h"
#include "optimize/newton.h"

typedef struct {
    const bf_observations *observations;
    bf_evidence *evidence; /* open; its problem's sites are what changes */
    /* The arrays go by site. */
    bf_belief *cavities;
    bf_tilted *tilted;
    double *errors;
    double *variances;
    double *misses; /* of the latest match: how far each site had to move its mean, in sds */
    double share;   /* of the way that a match goes */
    double change;  /* of the cavities at the latest listening: the root mean square in sds */
} bf_propagation;

bf_status bf_propagation_new(const bf_observations *observations, bf_evidence *evidence,
                             bf_arena *arena, bf_propagation *propagation, bf_error *error);

/* Finds the cavities at the problem's present values. Fails if its matrix is singular. */
bf_status bf_propagation_listen(bf_propagation *propagation, bf_error *error);

/* Moves the sites towards their rows, given the cavities. With `follows_noise`, the evidence also
 * gets the right slope by the noise, at three times the cost. */
void bf_propagation_match(bf_propagation *propagation, bool follows_noise);

/* Gives the rows' log evidence at values far from those where the sites were matched. It leaves the
 * sites as they are, and has two figures for the rows' density over theirs: as they were matched,
 * and under the present cavities. The first is far too high where the noise has moved much. The
 * second is where the sites conflict, since each is then made up for in full. It takes the less. */
bf_status bf_propagation_evidence(bf_propagation *propagation, double *log_evidence,
                                  bf_error *error);

/* ---- parameters.c ---- */

/* The prior of log(degrees - 2), whose bounds are 2.5 and 200 degrees. Its median is 6, and it
 * leaves room for tails that are nearly normal. */
static const bf_hyperprior BF_DEGREES_PRIOR = {1.4, 1.5, -M_LN2, 5.3};

static inline double bf_degrees_at(double coordinate) {
    return 2 + exp(coordinate);
}

static inline double bf_degrees_coordinate(double degrees) {
    return log(degrees - 2);
}

/* A step of the family's own parameters: the noise, and the degrees of freedom. */
typedef struct {
    const bf_hyperprior *noise_prior; /* NULL to hold the noise */
    bool ignores_priors;
    int most_steps;
    /* Results. */
    double noise;
    double gain;             /* of the step in the degrees */
    double log_occam_factor; /* of the degrees */
} bf_parameter_step;

/* Raises the rows' density under their cavities. It sets the likelihood's degrees if those are
 * learnt, and leaves the problem's noise to the caller. */
bf_status bf_improve_parameters(const bf_propagation *propagation, bf_parameter_step *step,
                                bf_error *error);

/* It looks at no more sites than this. */
enum {
    BF_PARAMETER_SITES = 4096
};

#endif
