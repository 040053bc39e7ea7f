/* A model's predictive distribution at each of a block's points: a mixture over its members. */
#ifndef BF_PREDICT_MARGINALS_H
#define BF_PREDICT_MARGINALS_H

#include "likelihood/predictive.h"
#include "predict/member_marginals.h"

/* For one thread. */
typedef struct {
    const bf_model *model;
    bf_member_marginals *members;
    double *weights;        /* of the members in the latest run */
    bf_view view;           /* of the latest run */
    size_t count;           /* the members in that run */
    bf_distribution *parts; /* of the latest predictive distribution */
    double *remainders;     /* by point */
} bf_marginals;

/* Makes the predictors of all the members, and room for their results. */
bf_status bf_marginals_new(const bf_model *model, bf_predictor_request request, bf_arena *arena,
                           bf_marginals *marginals, bf_error *error);

/* Runs every member, or for a component only the lead. It allocates nothing. */
bf_status bf_marginals_run(bf_marginals *marginals, const bf_block *block, bf_view view,
                           bool is_repeatable, bf_error *error);

/* Returns the distribution at point i, as bf_member_marginal does. It lasts until the next call. */
static inline bf_predictive bf_marginal(bf_marginals *marginals, size_t i, bool is_latent) {
    for (size_t k = 0; k < marginals->count; k++) {
        marginals->parts[k] = bf_member_marginal(&marginals->members[k], i, is_latent);
    }
    return (bf_predictive){marginals->count, marginals->weights, marginals->parts};
}

/* Makes later runs find the spread or only the mean. They must have been made to want the spread.
 */
void bf_marginals_want_spread(bf_marginals *marginals, bool wants_spread);

/* Lists the weights of a model's members. */
bf_status bf_member_weights(const bf_model *model, bf_arena *arena, double **weights,
                            bf_error *error);

/* Sets the workers and the block size of a pass that predicts the rows, and the request's capacity.
 */
void bf_size_prediction_pass(const bf_model *model, const bf_rows *rows,
                             bf_predictor_request *request, bf_pass *pass);

/* Sizes such a pass, and makes marginals for each of its workers. */
bf_status bf_marginals_for_pass(bf_call *call, const bf_model *model, const bf_rows *rows,
                                bf_predictor_request request, bf_pass *pass,
                                bf_marginals **marginals);

#endif
