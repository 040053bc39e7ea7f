/* One member's distribution at each of a block's points: a mixture over its nodes. */
#ifndef BF_PREDICT_MEMBER_MARGINALS_H
#define BF_PREDICT_MEMBER_MARGINALS_H

#include "predict/predictor.h"

typedef struct {
    const bf_member *member;
    bf_predictor predictor;
    double *weights; /* of the nodes */

    /* Only to convert a slope to the target's units. */
    bf_predictor function;
    bf_matrix sums;
    double *covariances; /* of the function and its slope, by point */

    /* Of the latest run, with a row per node and a column per point. */
    bf_matrix centers;
    bf_matrix latent_scales;
    bf_matrix noisy_scales; /* with the noise, if that is normal */
    bf_matrix noises;       /* if it is not */
    const double *details;  /* by point */
    bf_distribution shape;  /* all that the run's distributions share */

    /* Only if the latest run has a calibration, which no member with nodes has. */
    const bf_calibration *calibration;
    bf_matrix shaped; /* room for each point's mixture */
} bf_member_marginals;

/* Makes the member's predictor, and room for the results of each node. */
bf_status bf_member_marginals_new(const bf_member *member, bf_predictor_request request,
                                  bf_arena *arena, bf_member_marginals *marginals, bf_error *error);

/* Runs the predictor for each node, and allocates nothing. */
bf_status bf_member_marginals_run(bf_member_marginals *marginals, const bf_block *block,
                                  bf_view view, bool is_repeatable, bf_error *error);

/* Returns the distribution at point i of a new observation, or if it `is_latent` of the view
 * itself. A component stays on the member's scale; all else is in the target's units. */
static inline bf_distribution bf_member_marginal(const bf_member_marginals *marginals, size_t i,
                                                 bool is_latent) {
    bf_distribution distribution = marginals->shape;
    distribution.mixture.centers = bf_at(marginals->centers, 0, i);
    distribution.mixture.scales =
        bf_at(is_latent ? marginals->latent_scales : marginals->noisy_scales, 0, i);
    distribution.noises = bf_at(marginals->noises, 0, i);
    distribution.detail = marginals->details[i];
    distribution.is_latent = is_latent;
    if (!is_latent && marginals->calibration != NULL) {
        distribution.mixture =
            bf_calibrated_mixture(marginals->calibration, *distribution.mixture.centers,
                                  *distribution.mixture.scales, bf_at(marginals->shaped, 0, i));
    }
    return distribution;
}

#endif
