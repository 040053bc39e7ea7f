/* Differences and averages of the function over points, in the target's units.
 *
 * Where every member is plain, such a sum is normal or Student-t under each node, and its
 * statistics are exact. Otherwise its mean is exact, and its spread comes from draws. */
#ifndef BF_DECIDE_CONTRAST_CONTRAST_H
#define BF_DECIDE_CONTRAST_CONTRAST_H

#include "decide/nodes.h"
#include "decide/points.h"
#include "predict/marginals.h"

enum {
    BF_CONTRAST_DRAWS = 2048, /* which puts 51 beyond each end of a 95% interval */
    BF_CONTRAST_ROWS = 32     /* at a time: their covariance costs little beside their variances */
};

typedef struct {
    double mean;
    double sd;
    double lower;
    double upper;
    double above_zero; /* the probability */
} bf_estimate_of_sum;

typedef struct {
    const bf_model *model;
    const double *changes; /* the point of `versus`; NULL to take the rows alone */
    bool is_plain;
    double degrees;
    bf_interval interval;
    /* By draw, unless the model is plain: the standardised sum, and a value for what is left. */
    double *sum_scores;
    double *other_scores;
} bf_contrast_plan;

/* One thread's means of predicting BF_CONTRAST_ROWS rows. */
typedef struct {
    const bf_contrast_plan *plan;
    bf_batch batch;
    bf_nodes nodes;
    bf_marginals marginals;
    double *point;
    double *centers; /* these two are by node, for the sum in hand */
    double *scales;
    bf_distribution *parts;
    double *draws;
} bf_contrast_worker;

/* ---- sums.c ---- */

bf_status bf_contrast_plan_new(bf_call *call, const bf_model *model, bf_contrast_plan *plan);
bf_status bf_contrast_worker_new(const bf_contrast_plan *plan, bf_arena *arena,
                                 bf_contrast_worker *worker, bf_error *error);

/* Counts the points that a row becomes: itself, and with `versus` its changed twin after it. */
static inline size_t bf_points_per_row(const bf_contrast_plan *plan) {
    return plan->changes != NULL ? 2 : 1;
}

/* Returns 1 for a row's own point, and -1 for its twin. */
static inline double bf_sign_of_point(const bf_contrast_plan *plan, size_t point) {
    return point % bf_points_per_row(plan) == 0 ? 1 : -1;
}

/* Adds a row's points to a batch. `point` is room for one. */
void bf_add_contrast_row(const bf_contrast_plan *plan, const bf_block *rows, size_t row,
                         double *point, bf_batch *batch);

/* Loads the rows into the worker's batch, and runs its marginals there. */
bf_status bf_load_contrast_rows(bf_contrast_worker *worker, const bf_block *rows, bf_error *error);

/* After that, returns the mean of a row's value less that of any twin. */
double bf_mean_of_row(bf_contrast_worker *worker, size_t row);

/* Returns the first draw that belongs to a node, or to none for the node past the last. */
size_t bf_first_draw_of(const bf_nodes *nodes, size_t node);

/* These give the statistics of a sum: from the worker's centers and scales, and from its draws. */
bf_estimate_of_sum bf_estimate_from_nodes(bf_contrast_worker *worker);
bf_estimate_of_sum bf_estimate_from_draws(bf_contrast_worker *worker, double mean);

/* ---- differences.c ---- */

/* Estimates each row's difference from its twin. */
bf_status bf_estimate_differences(bf_call *call, const bf_contrast_plan *plan, const bf_block *rows,
                                  bf_estimate_of_sum *estimates);

/* ---- averages.c ---- */

/* Estimates the average over the rows of the function, less that of any twins; and the same
 * average of one new observation at each row. */
bf_status bf_estimate_average(bf_call *call, const bf_contrast_plan *plan, const bf_block *rows,
                              bf_estimate_of_sum *function, bf_estimate_of_sum *observed);

#endif
