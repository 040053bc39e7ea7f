/* What holds one node's function monotone. fit/monotone/ makes it.
 *
 * A step is a pair of virtual points that differ in one monotone input, and its rise is the
 * function at the second less that at the first. The mean at a point is the free posterior's, plus
 * for each step a lift times the posterior covariance of that point with the step's rise. The
 * covariance stays as it is, and so does all that the member holds of the free posterior. */
#ifndef BF_MODEL_MONOTONE_H
#define BF_MODEL_MONOTONE_H

#include "linear/prior.h"

enum {
    BF_TILT_SLOPE,
    BF_TILT_PLACE,
    BF_TILT_COLUMNS
};

typedef struct {
    /* A member and its nodes share these. */
    const double *signs; /* by own input: 1 if it is increasing, -1 if decreasing, and else 0 */
    bf_matrix ends;      /* points; rows 2j and 2j + 1 are those of step j */
    bf_matrix centers;   /* points; none without a kernel or without steps */
    /* A last resort, and mostly all 0. For each own input, a row of a slope and a place: the mean
     * gains that slope times the distance from there. It counts as part of the intercept's
     * component. */
    bf_matrix tilts;

    bf_matrix lifts; /* one column, with a row for each step; 0 where the node needs none */

    /* What the lifts come to. A prediction takes these weights, whose means have moved, in place of
     * the free ones. To its mean it adds k^T dual, for the kernel k between it and the centers. */
    bf_weights weights;
    bf_matrix dual; /* one column */
} bf_monotone;

/* Returns what the tilts add to the mean at point i. */
double bf_tilts_at(const bf_monotone *held, bf_matrix points, size_t i);

/* The columns of a matrix of the weights' means, which has a row for each term. */
enum {
    BF_CENTERED_MEANS,
    BF_PLAIN_MEANS,
    BF_MEANS_COLUMNS
};

bf_status bf_weights_means(const bf_weights *weights, bf_arena *arena, bf_matrix *means,
                           bf_error *error);

/* Makes a copy of the weights that has other means. */
bf_status bf_weights_with_means(const bf_weights *weights, bf_matrix means, bf_arena *arena,
                                bf_weights *copy, bf_error *error);

#endif
