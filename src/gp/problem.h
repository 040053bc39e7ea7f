/* What a solver is given: residual = trend u + f + noise, with u standard normal and f a GP. */
#ifndef BF_GP_PROBLEM_H
#define BF_GP_PROBLEM_H

#include "gp/noise.h"
#include "gp/sites.h"
#include "kernel/kernel.h"

typedef struct bf_solver bf_solver;

/* A smaller pivot, relative to the variance that it comes from, is mostly rounding error. */
#define BF_LEAST_PIVOT 1e-14

/* Of the target's scale. */
#define BF_NEGLIGIBLE_NOISE 1e-3

typedef struct {
    const bf_kernel *kernel;
    double *values;
    double noise;
    bf_noise_shape noise_shape;
    bf_sites sites;
    bool is_flat;        /* u has no prior */
    bool has_broad_part; /* the trend has the long ranges, so that few sites tell the values */
    /* The fit is automatic, so an approximation may be coarser where that hardly shows in a score.
     */
    bool is_thrifty;
    double target_scale;
    /* Each site's variance is raised by this share of its prior variance plus target_scale^2. */
    double jitter;

    const bf_solver *solver;
    const void *plan; /* see solver.h */
    /* As the options give them; 0 leaves them to the solver. */
    size_t neighbors;
    size_t inducing;
} bf_gp_problem;

/* Returns the sd of the noise that is not known, at point i. */
static inline double bf_noise_at(const bf_gp_problem *problem, bf_matrix points, size_t i) {
    return problem->noise_shape.count > 0
               ? problem->noise * bf_noise_factor(&problem->noise_shape, points, i)
               : problem->noise;
}

/* Residuals under so little noise are mostly rounding and jitter. */
static inline bool bf_has_negligible_noise(const bf_gp_problem *problem) {
    return problem->noise < BF_NEGLIGIBLE_NOISE * problem->target_scale;
}

static inline double bf_jitter_at(const bf_gp_problem *problem, double variance) {
    return problem->jitter * (variance + problem->target_scale * problem->target_scale);
}

/* Returns the noise variance of a site's mean, given the kernel's variance there. */
static inline double bf_site_noise(const bf_gp_problem *problem, size_t site, double variance) {
    const bf_sites *sites = &problem->sites;
    double noise = bf_noise_at(problem, sites->inputs, site);
    return (noise * noise + sites->known_variance[site]) / sites->count[site] +
           bf_jitter_at(problem, variance);
}

/* Returns the jitter that keeps a matrix of that size factorable, at the cost of a floor on the
 * noise of about 1e-6 of the sd. */
double bf_safe_jitter(size_t size);

/* The noise's parameters are the log of its sd, and then its shape's weights. */
static inline size_t bf_noise_parameter_count(const bf_gp_problem *problem) {
    return 1 + problem->noise_shape.count;
}

/* Writes the derivatives by those of the log of a site's noise sd, times `scale`, `stride` apart.
 */
void bf_log_noise_slopes(const bf_gp_problem *problem, size_t site, double scale, double *terms,
                         size_t stride);

/* Writes the derivatives by those of a site's noise variance, `stride` apart. */
void bf_site_noise_slopes(const bf_gp_problem *problem, size_t site, double *slopes, size_t stride);

/* Counts, for each of the kernel's parameters, the free ones that come before it. */
bf_status bf_free_positions(const bf_kernel *kernel, bf_arena *arena, size_t **positions,
                            bf_error *error);

#endif
