/* Coordinates in which near points are those that a kernel makes alike. Each input is scaled so
 * that, at short range, the squared distance is the variance of the difference. */
#ifndef BF_GP_NEIGHBORS_METRIC_H
#define BF_GP_NEIGHBORS_METRIC_H

#include "gp/problem.h"

/* A metric has a column for each coordinate, which is scale (x - center), or with a period
 * scale sin(2 pi (x - center) / period). A squared difference counts up to the cap.
 *
 * A column whose cap is 0 is only part of the next coordinate. With a period it multiplies that,
 * which makes a sphere. Without one it is added, which rotates the axes. */
enum {
    BF_METRIC_INPUT,
    BF_METRIC_CENTER,
    BF_METRIC_SCALE,
    BF_METRIC_PERIOD, /* 0 for none */
    BF_METRIC_CAP,
    BF_METRIC_FIELDS
};

bf_status bf_metric_new(const bf_gp_problem *problem, bf_arena *arena, bf_matrix *metric,
                        bf_error *error);

/* Returns the number of coordinates, and writes their caps unless `caps` is NULL. */
size_t bf_metric_caps(bf_matrix metric, double *caps);

/* Writes the coordinates of point i. */
void bf_metric_place(bf_matrix metric, bf_matrix points, size_t i, double *coordinates);

#endif
