/* A model as one flat list of nodes. Under each, the function at any points is jointly normal, or
 * Student-t, on that node's scale. */
#ifndef BF_DECIDE_NODES_H
#define BF_DECIDE_NODES_H

#include "predict/predictor.h"

/* For one thread. */
typedef struct {
    size_t count;
    double *weights;          /* which sum to 1 */
    bf_predictor *predictors; /* each has its node */
} bf_nodes;

/* Makes predictors for `capacity` points at a time: of all the nodes, or if there are more than
 * `most`, of a sample that is spread evenly by their weights. `weights` are those of the members.
 */
bf_status bf_nodes_new(const bf_model *model, const double *weights, size_t most, size_t capacity,
                       bf_arena *arena, bf_nodes *nodes, bf_error *error);

/* Fails unless there is one model, with a posterior that has a spread. `what` names the work. */
bf_status bf_require_posterior(const bf_model *model, const char *what, bf_error *error);

/* Runs the predictor at the block's points, and writes the whole covariance of the GP's own part g
 * there. The loadings give the rest. */
bf_status bf_run_jointly(bf_predictor *predictor, const bf_block *points, bf_matrix covariance,
                         bf_error *error);

/* Runs the predictor, and fills each column with the function's departures from its mean in one
 * draw, as if its degrees of freedom were infinite. Every second draw mirrors the one before. */
bf_status bf_draw_departures(bf_predictor *predictor, const bf_block *points, bf_random *random,
                             bf_matrix departures, bf_error *error);

/* Returns the mean of an observation at point i of the latest run, per unit of exposure or per
 * trial, if the function had that value on the node's scale. */
double bf_expected_target(const bf_predictor *predictor, const bf_block *points, size_t i,
                          double value);

/* Returns the value of a standard normal or t that has that probability below it. */
double bf_standard_quantile(double probability, double degrees);

/* Returns the quantile of values that are in rising order, and stand for equal shares. */
double bf_sorted_quantile(const double *values, size_t count, double probability);

#endif
