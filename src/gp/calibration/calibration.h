/* What a large table's left-out rows show of a GP's errors. The model takes them to be normal, with
 * the sd that it predicts. A calibration multiplies that sd by a width, which depends on the point,
 * and replaces the normal by a shape with the same mean and variance. */
#ifndef BF_GP_CALIBRATION_CALIBRATION_H
#define BF_GP_CALIBRATION_CALIBRATION_H

#include "gp/noise.h"
#include "likelihood/mixture.h"

enum {
    BF_WIDTH_KNOTS = 7,
    BF_SHAPE_PARTS = 4
};

/* The columns of `curves`. Each curve is a broken line, which is level beyond its knots. */
enum {
    BF_MEAN_KNOTS,
    BF_MEAN_HEIGHTS,
    BF_SD_KNOTS,
    BF_SD_HEIGHTS,
    BF_CURVE_COLUMNS
};

/* The columns of `shape`. */
enum {
    BF_PART_WEIGHT,
    BF_PART_CENTER,
    BF_PART_SCALE,
    BF_SHAPE_COLUMNS
};

/* Starts as {0}, which changes nothing. The log of the width is the sum of a curve of the predicted
 * mean, one of the predicted sd, and one of each input. */
typedef struct {
    bf_matrix curves;
    bf_noise_shape by_inputs;
    bf_matrix shape; /* a mixture of normals, with a row for each */
} bf_calibration;

static inline bool bf_is_calibrated(const bf_calibration *c) {
    return c->shape.rows > 0;
}

/* What the model alone predicts for a new observation, leaving aside any known noise. */
typedef struct {
    double mean;
    double sd;
} bf_plain_prediction;

/* Writes the share that each knot has in a broken line's height at x. */
void bf_knot_shares(const double *knots, double x, double *shares);

/* Returns the width at point i. */
double bf_calibrated_width(const bf_calibration *c, bf_plain_prediction plain, bf_matrix points,
                           size_t i);

/* Returns the shape, moved to that mean and sd. It lives in `room`, for 2 BF_SHAPE_PARTS numbers.
 */
bf_mixture bf_calibrated_mixture(const bf_calibration *c, double mean, double sd, double *room);

/* ---- learn_width.c ---- */

/* Rows that were each left out of a fit. */
typedef struct {
    bf_matrix points;
    double *means; /* these two are as in bf_plain_prediction */
    double *sds;
    double *z; /* the error, over its predicted sd */
} bf_calibration_rows;

/* Sets the curves and the weights of `by_inputs`, whose terms are chosen already, and divides each
 * z by its width. */
bf_status bf_learn_width(bf_calibration *c, bf_calibration_rows rows, bf_arena *scratch,
                         bf_error *error);

/* ---- learn_shape.c ---- */

/* Fits the shape to the z-scores, and returns the sd that it had before it was scaled to 1. */
double bf_learn_shape(const double *z, size_t count, bf_matrix shape);

#endif
