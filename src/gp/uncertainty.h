/* How uncertain a GP's hyperparameters are. */
#ifndef BF_GP_UNCERTAINTY_H
#define BF_GP_UNCERTAINTY_H

#include "gp/problem.h"

/* The rows of a spread: a normal whose two sides have their own sds. It is over the log of a
 * value, the logit of a correlation, or a position itself. */
enum {
    BF_SPREAD_CENTER,
    BF_SPREAD_BELOW,
    BF_SPREAD_ABOVE,
    BF_SPREAD_FIELDS
};

/* The rows of a node, after which come the kernel's values and then the noise's weights. */
enum {
    BF_NODE_WEIGHT,
    BF_NODE_NOISE,
    BF_NODE_JITTER,
    BF_NODE_LOG_EVIDENCE,
    BF_NODE_FIELDS
};

typedef struct {
    /* A column for each of the kernel's parameters, and one for the noise; NaN if it is fixed. */
    bf_matrix spreads;
    /* A column for each set of values that predictions average over. There may be none. */
    bf_matrix nodes;
} bf_uncertainty;

static inline size_t bf_node_size(const bf_gp_problem *problem) {
    return BF_NODE_FIELDS + problem->kernel->parameter_count + problem->noise_shape.count;
}

/* Makes the problem read its values from the node. */
static inline void bf_problem_use_node(bf_gp_problem *problem, double *node) {
    problem->noise = node[BF_NODE_NOISE];
    problem->jitter = node[BF_NODE_JITTER];
    problem->values = node + BF_NODE_FIELDS;
    problem->noise_shape.weights = problem->values + problem->kernel->parameter_count;
}

#endif
