/* The exact solver: one Cholesky factor, O(N^3) time, one N x N buffer. */
#ifndef BF_GP_EXACT_EXACT_H
#define BF_GP_EXACT_EXACT_H

#include "gp/regression.h"
#include "gp/solver.h"

/* It reads the problem's values, noise and jitter afresh in every bf_exact_factor. */
typedef struct {
    const bf_gp_problem *problem;
    size_t workers;
    bf_evaluator *evaluators;
    double *noises;   /* each site's variance besides the kernel's */
    bf_matrix factor; /* L, with L L^T = K */

    /* Results of bf_exact_condition. */
    bf_regression regression;
    bf_matrix dual; /* K^-1 Z, whose last column is alpha */

    bf_matrix work;
} bf_exact;

bf_status bf_exact_new(const bf_gp_problem *problem, bf_arena *arena, bf_exact *exact,
                       bf_error *error);

/* False if K is not positive definite to working precision. */
bool bf_exact_factor(bf_exact *exact);

/* The same, in O(N^2) per further site, given the factor of the first sites. */
bool bf_exact_extend(bf_exact *exact, bf_matrix earlier);

/* After bf_exact_factor: returns the log density of the sites' means, with the trend's weights
 * integrated out. */
double bf_exact_condition(bf_exact *exact);

/* After bf_exact_condition: the gradient of the log evidence and the average information matrix.
 * Uses up the factor. */
bf_status bf_exact_derivatives(bf_exact *exact, double *gradient, bf_matrix information,
                               bf_error *error);

#endif
