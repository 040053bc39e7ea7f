/* Fits a mixture of normals to z-scores, by expectation and maximisation. */
#include "gp/calibration/calibration.h"

#include <math.h>

enum {
    STEPS = 60
};

/* The z-scores have a typical size of 1. The parts start as a peak, two flanks and the tails. */
static const double START[BF_SHAPE_PARTS][BF_SHAPE_COLUMNS] = {
    {0.2, 0, 0.5}, {0.38, -0.3, 1}, {0.38, 0.3, 1}, {0.04, 0, 3}};

/* Each part also has one row of this variance, so that none vanishes or shrinks onto equal errors.
 */
static const double PRIOR_VARIANCE = 1;

/* Adds a z-score to the moments of each part, by the probability that it comes from that one. */
static void share_out(double z, bf_matrix shape, const double *log_heights, bf_moments *parts) {
    double shares[BF_SHAPE_PARTS];
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        double distance = (z - *bf_at(shape, k, BF_PART_CENTER)) / *bf_at(shape, k, BF_PART_SCALE);
        shares[k] = log_heights[k] - distance * distance / 2;
    }
    bf_weights_from_logs(BF_SHAPE_PARTS, shares, 1);
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        parts[k] = bf_moments_merge(parts[k], (bf_moments){shares[k], z, 0});
    }
}

static void improve(const double *z, size_t count, bf_matrix shape) {
    bf_moments parts[BF_SHAPE_PARTS];
    double log_heights[BF_SHAPE_PARTS];
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        parts[k] = (bf_moments){1, 0, PRIOR_VARIANCE};
        log_heights[k] = log(*bf_at(shape, k, BF_PART_WEIGHT) / *bf_at(shape, k, BF_PART_SCALE));
    }
    for (size_t i = 0; i < count; i++) {
        share_out(z[i], shape, log_heights, parts);
    }
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        *bf_at(shape, k, BF_PART_WEIGHT) = parts[k].count / (double)(count + BF_SHAPE_PARTS);
        *bf_at(shape, k, BF_PART_CENTER) = parts[k].mean;
        *bf_at(shape, k, BF_PART_SCALE) = sqrt(parts[k].squares / parts[k].count);
    }
}

double bf_learn_shape(const double *z, size_t count, bf_matrix shape) {
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        for (size_t j = 0; j < BF_SHAPE_COLUMNS; j++) {
            *bf_at(shape, k, j) = START[k][j];
        }
    }
    for (int step = 0; step < STEPS; step++) {
        improve(z, count, shape);
    }
    double *centers = bf_at(shape, 0, BF_PART_CENTER);
    double *scales = bf_at(shape, 0, BF_PART_SCALE);
    bf_mixture mixture = {BF_SHAPE_PARTS, bf_at(shape, 0, BF_PART_WEIGHT), centers, scales,
                          INFINITY};
    size_t widest = 0;
    for (size_t k = 1; k < BF_SHAPE_PARTS; k++) {
        widest = scales[k] > scales[widest] ? k : widest;
    }
    /* The tails are the least known, so they move to make the mean 0, and the bulk stays put. */
    centers[widest] -= bf_mixture_mean(&mixture) / mixture.weights[widest];
    double sd = bf_mixture_sd(&mixture);
    for (size_t k = 0; k < BF_SHAPE_PARTS; k++) {
        centers[k] /= sd;
        scales[k] /= sd;
    }
    return sd;
}
