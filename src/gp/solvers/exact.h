/* The exact solver: one Cholesky factor, O(N^3) time, one N x N buffer. */
#ifndef BF_GP_SOLVERS_EXACT_H
#define BF_GP_SOLVERS_EXACT_H

#include "gp/problem.h"

/* It reads the problem's values, noise and jitter afresh in every bf_exact_factor. */
typedef struct {
    const bf_gp_problem *problem;
    size_t workers;
    bf_evaluator *evaluators;
    double *noises;   /* each site's variance besides the kernel's */
    bf_matrix factor; /* L, with L L^T = K, the kernel plus noise */

    /* Results of bf_exact_condition, with H the trend and r the residual. The posterior of u is
     * mode + X z for standard normal z. */
    bf_matrix update; /* [X mode; 0 1] */
    bf_matrix dual;   /* K^-1 [-H X, r - H mode], whose last column is alpha */
    double quadratic; /* the residual's squared Mahalanobis norm */

    bf_matrix stacked;
    double *qr_work;
} bf_exact;

/* Fails, before allocating, if so many factors do not fit in memory. */
bf_status bf_exact_require_memory(size_t sites, size_t factors, bf_error *error);

bf_status bf_exact_new(const bf_gp_problem *problem, bf_arena *arena, bf_exact *exact,
                       bf_error *error);

/* False if K is not positive definite to working precision. */
bool bf_exact_factor(bf_exact *exact);

/* The same, in O(N^2) per further site, given the factor of the first sites. */
bool bf_exact_extend(bf_exact *exact, bf_matrix earlier);

/* After bf_exact_factor: returns the log evidence, with the trend's weights integrated out. */
double bf_exact_condition(bf_exact *exact);

/* After bf_exact_condition: the gradient of the log evidence and the average information matrix,
 * by the kernel's free parameters in order then by the log of the noise sd, and then by its shape's
 * weights. Uses up the factor. */
bf_status bf_exact_derivatives(bf_exact *exact, double *gradient, bf_matrix information,
                               bf_error *error);

/* The diagonal of the precision of the residuals, with the trend integrated out. */
bf_status bf_exact_precisions(bf_matrix factor, bf_matrix dual, double *precisions,
                              bf_error *error);

#endif
