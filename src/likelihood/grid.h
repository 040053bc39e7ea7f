/* The one rule by which this folder integrates over the function's value: the trapezoid rule in u,
 * where x = feature + width sinh(u). Its error falls exponentially with the step. The points are
 * dense at the feature, such as an observation's peak or edge, and thin out away from it, so that a
 * few dozen serve however much wider the function's own spread is. */
#ifndef BF_LIKELIHOOD_GRID_H
#define BF_LIKELIHOOD_GRID_H

#include <math.h>
#include <stdbool.h>

/* The longest step in u, and in sds within three of the centre. Each leaves an error under 1e-8. */
#define BF_GRID_STEP 0.3
#define BF_GRID_STEP_IN_SDS 0.9

/* In sds. A normal has 1e-12 of its mass beyond the first, and no feature matters beyond the
 * second. A narrower feature than the last is a jump. */
#define BF_GRID_REACH 7.0
#define BF_GRID_FARTHEST_FEATURE 10.0
#define BF_GRID_NARROWEST_FEATURE 1e-7

/* Distances are measured from the centre. */
typedef struct {
    double feature;
    double width;
    double step;   /* in u */
    double growth; /* exp(step), or its inverse on the way down */
    double power;  /* exp(u) at the point in hand */
} bf_grid;

/* Makes a grid for a mass around 0 with that sd, and stands at 0. The feature counts up to
 * `farthest` away. */
static inline bf_grid bf_grid_new(double sd, double feature, double width, double farthest) {
    bf_grid grid = {.feature = fmax(-farthest, fmin(farthest, feature)),
                    .width = fmax(BF_GRID_NARROWEST_FEATURE * sd, fmin(width, 100 * sd))};
    double distance = fabs(grid.feature) + 3 * sd;
    grid.step = fmin(BF_GRID_STEP, BF_GRID_STEP_IN_SDS * sd /
                                       sqrt(grid.width * grid.width + distance * distance));
    grid.growth = exp(grid.step);
    double ratio = fabs(grid.feature) / grid.width;
    double power = ratio + sqrt(1 + ratio * ratio);
    grid.power = grid.feature < 0 ? power : 1 / power;
    return grid;
}

static inline double bf_grid_point(const bf_grid *grid) {
    return grid->feature + 0.5 * grid->width * (grid->power - 1 / grid->power);
}

static inline double bf_grid_weight(const bf_grid *grid) {
    return 0.5 * grid->step * grid->width * (grid->power + 1 / grid->power);
}

static inline void bf_grid_advance(bf_grid *grid) {
    grid->power *= grid->growth;
}

/* Returns a grid that goes the other way, one step from where this one stands. */
static inline bf_grid bf_grid_turned(bf_grid grid) {
    grid.growth = 1 / grid.growth;
    bf_grid_advance(&grid);
    return grid;
}

/* Returns the mean of a bounded function of a normal variable, which is smooth over `width` around
 * `feature`, and smoother further off. */
static inline double bf_normal_mean_of(double (*function)(const void *context, double x),
                                       const void *context, double center, double sd,
                                       double feature, double width) {
    if (!(center + sd > center)) {
        return isnan(sd) ? NAN : function(context, center);
    }
    bf_grid up = bf_grid_new(1, (feature - center) / sd, width / sd, BF_GRID_FARTHEST_FEATURE);
    bf_grid ways[] = {up, bf_grid_turned(up)};
    double sum = 0;
    double total = 0;
    for (bf_grid *grid = ways; grid < ways + 2; grid++) {
        for (; fabs(bf_grid_point(grid)) < BF_GRID_REACH; bf_grid_advance(grid)) {
            double z = bf_grid_point(grid);
            double weight = bf_grid_weight(grid) * exp(-0.5 * z * z);
            sum += weight * function(context, center + sd * z);
            total += weight;
        }
    }
    return sum / total;
}

#endif
