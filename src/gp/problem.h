/* What a solver is given: residual = trend u + f + noise, with u standard normal and f a GP. */
#ifndef BF_GP_PROBLEM_H
#define BF_GP_PROBLEM_H

#include "gp/noise.h"
#include "gp/sites.h"
#include "kernel/kernel.h"

typedef struct {
    const bf_kernel *kernel;
    double *values;
    double noise;
    bf_noise_shape noise_shape;
    bf_sites sites;
    bool is_flat; /* u has no prior */
    double target_scale;
    /* Each site's variance is raised by this share of its prior variance plus target_scale^2. */
    double jitter;
} bf_gp_problem;

/* The sd of the noise that is not known, at point i. */
static inline double bf_noise_at(const bf_gp_problem *problem, bf_matrix points, size_t i) {
    return problem->noise * bf_noise_factor(&problem->noise_shape, points, i);
}

/* The noise variance of a site's mean, given the kernel's variance there. */
static inline double bf_site_noise(const bf_gp_problem *problem, size_t site, double variance) {
    const bf_sites *sites = &problem->sites;
    double noise = bf_noise_at(problem, sites->inputs, site);
    return (noise * noise + sites->known_variance[site]) / sites->count[site] +
           problem->jitter * (variance + problem->target_scale * problem->target_scale);
}

/* Over all the sites. */
bf_scatter_terms bf_problem_scatter_terms(const bf_gp_problem *problem);

#endif
