/* The distribution of one node's function at a block of points, on its member's scale.
 *
 * At each point, function = mean + loadings^T u + g. The standard normals u are those of the
 * weights, and g is the part of the GP that the weights do not account for. Under Student-t
 * predictions, u, g and the noise all share one random scale. */
#ifndef BF_PREDICT_PREDICTOR_H
#define BF_PREDICT_PREDICTOR_H

#include "model/call.h"

/* The whole function or one of its components, or the slope of either by one input. */
typedef struct {
    size_t component;
    size_t slope_column;
    uint64_t addends; /* a bit for each other component that is added to that one */
} bf_view;

#define BF_WHOLE_VIEW ((bf_view){SIZE_MAX, SIZE_MAX, 0})
#define BF_MOST_ADDENDS 64

static inline bool bf_is_same_view(bf_view a, bf_view b) {
    return a.component == b.component && a.slope_column == b.slope_column && a.addends == b.addends;
}

static inline bool bf_is_whole_view(bf_view view) {
    return bf_is_same_view(view, BF_WHOLE_VIEW);
}

static inline bool bf_is_in_view(bf_view view, size_t component) {
    return component == view.component ||
           (component < BF_MOST_ADDENDS && (view.addends >> component & 1) != 0);
}

typedef struct bf_predictor {
    const bf_member *member; /* a node, or a member at its most probable hyperparameters */
    const bf_weights *weights;
    bf_matrix map; /* of those, for the centred terms */
    size_t rank;   /* how many loadings count: 0 where weights are plugged in */
    double degrees;
    double noise;
    bool from_prior;
    bool wants_spread;
    bool uses_rows; /* a GP's posterior */
    bf_query query;
    bf_arena *arena;
    bf_evaluator evaluator;
    bf_kernel_node *partial_sum; /* room for a sum of some of the kernel's terms */
    bf_matrix terms;
    bf_matrix effects; /* scratch for unseen levels */

    /* Results, a column or a value per point. */
    double *mean;
    double *variance;  /* of the function; under Student-t, its squared scale */
    double *unseen_sd; /* the sd that unseen levels in the basis add to g */
    double *widths;    /* by which a calibration has scaled g, the loadings and the noise */
    bf_matrix loadings;
    double *work; /* by point */
} bf_predictor;

typedef struct {
    size_t capacity; /* points at a time */
    bool from_prior;
    bool wants_spread; /* false for the mean alone */
    bool wants_slopes;
} bf_predictor_request;

/* Returns the weights that a node predicts with. */
static inline const bf_weights *bf_weights_in_use(const bf_member *node, bool from_prior) {
    return from_prior ? &node->posterior.prior : bf_final_weights(node);
}

/* Makes a predictor, which is for one thread. */
bf_status bf_predictor_new(const bf_member *member, bf_predictor_request request, bf_arena *arena,
                           bf_predictor *predictor, bf_error *error);

/* Turns to another node of the same member. Only the first turn to each may allocate. */
bf_status bf_predictor_use(bf_predictor *p, const bf_member *node, bf_error *error);

/* Sets the results at the block's points, and allocates nothing. BLAS rounds a ragged edge
 * differently, so if `is_repeatable` it works on the padded block, and a point's result does not
 * depend on the others. */
bf_status bf_predictor_run(bf_predictor *p, const bf_block *block, bf_view view, bool is_repeatable,
                           bf_error *error);

/* Returns the calibration of the predictor's whole view; NULL if it has none. */
const bf_calibration *bf_predictor_calibration(const bf_predictor *p);

/* Returns the first input whose level at point i is new to the model; SIZE_MAX if none. */
size_t bf_first_unseen(const bf_inputs *inputs, bf_matrix points, size_t i);

/* Sets unseen_sd, and adds its square to the variance. For a run that has made the terms. */
void bf_add_unseen_variance(bf_predictor *p, bf_matrix points, size_t count);

/* Adds the covariance that points get from the same unseen levels to the lower triangle. */
void bf_add_unseen_covariance(const bf_predictor *p, bf_matrix points, bf_matrix covariance);

/* Adds the covariance of g at the latest run's points to the lower triangle of a zero matrix. */
bf_status bf_predictor_process_covariance(bf_predictor *predictor, bf_matrix points,
                                          bf_matrix covariance, bf_error *error);

/* Writes the covariance of the slope and the function at each point, after runs of both there. */
void bf_predictor_cross_variance(bf_predictor *slope, const bf_predictor *function,
                                 bf_matrix points, double *covariances);

/* Return the scales of the noise and of a new observation, at point i of the latest run. */
double bf_predictor_noise(const bf_predictor *predictor, const bf_block *points, size_t i);
double bf_predictor_noisy_scale(const bf_predictor *predictor, const bf_block *points, size_t i);

/* Returns the sd that a point's filled inputs add to the function. Without a noise column that is
 * its known noise, which a new observation's noise has already, if the family has any. */
double bf_predictor_gap_sd(const bf_predictor *predictor, const bf_block *points, size_t i,
                           bool is_noisy);

#endif
