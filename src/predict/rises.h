/* The joint distribution of the function's rises over some steps, before it is held monotone.
 * model/monotone.h says what a step is. */
#ifndef BF_PREDICT_RISES_H
#define BF_PREDICT_RISES_H

#include "model/member.h"

/* Under one node's posterior. As at a point, rises = means + loadings^T u + g. */
typedef struct {
    double *means;
    bf_matrix loadings;
    bf_matrix covariance;
    double *roundings; /* by step: what its variance includes to cover rounding errors */

    /* Only with a kernel. The covariance of g with that at a point is k^T cross, where k is the
     * kernel between the point and the centers: the solver's, and then the steps' ends. */
    bf_matrix centers;
    bf_matrix cross;
    bf_matrix dual; /* the solver's */
} bf_rises;

/* There must be a step. */
bf_status bf_find_rises(const bf_member *node, bf_matrix ends, bf_arena *arena, bf_rises *rises,
                        bf_error *error);

#endif
