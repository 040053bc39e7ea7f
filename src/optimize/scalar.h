/* Maximises a function of one variable without derivatives. */
#ifndef BF_OPTIMIZE_SCALAR_H
#define BF_OPTIMIZE_SCALAR_H

#include "common/status.h"

typedef struct {
    bf_status (*value)(void *context, double x, double *value, bf_error *error);
    void *context;
    double low;
    double high;
    size_t grid; /* points of the first scan, at least 3 */
    double tolerance;
} bf_scalar_problem;

/* Scans the grid, then closes in on its best point by parabolas and golden sections. */
bf_status bf_maximise_scalar(const bf_scalar_problem *problem, double *best_x, double *best_value,
                             bf_error *error);

#endif
