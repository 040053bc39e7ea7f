/* The recursions of a kernel that is Markov along one input. Between times s <= t it is
 * h(t)^T A(t - s) b(s). A has a Jordan block exp(-rate gap) exp(gap shift) for each of some
 * features; h holds their values at the first order, and b their values times weights. Those are
 * fixed, but for a factor by which a wandering feature's grow with time.
 *
 * A filter's state is [G m]. G is the covariance that the earlier sites explain, which needs
 * neither a stationary covariance nor a process noise, and m has a mean for each target column:
 *     G = A G A^T, m = A m, c = b - G h, S = h^T c + noise, v = y - m^T h,
 *     g = c / S, G += g c^T, m += g v^T.
 * The smoother's state [N r] runs backwards (Durbin and Koopman, 2012, chapter 4). */
#ifndef BF_SIMD_CHAIN_H
#define BF_SIMD_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

enum {
    BF_MOST_ORDERS = 7
};

/* A vector holds the features' first order, then the second order of those that have one, and so
 * on. Each order is padded with zeros. A state has `size` such vectors and then `targets` more. */
typedef struct {
    size_t orders;
    size_t widths[BF_MOST_ORDERS]; /* the features that have each order; they come first */
    size_t size;                   /* the sum of the widths */
    size_t height;                 /* the sum of the padded widths */
    size_t targets;
    const double *rates;   /* by feature */
    const double *weights; /* a vector */
} bf_chain;

/* A run of sites. The arrays go site by site. */
typedef struct {
    size_t count;
    const double *gaps;     /* since the site before */
    const double *features; /* padded */
    size_t feature_stride;  /* 0 if they are constant */
    const double *growths;  /* a vector each, which multiplies the weights; NULL for ones */
    const double *noises;
    double jitter; /* the share of h^T b that adds to the noise */
    const double *targets;

    /* Results of the filter. */
    double *gains;       /* g */
    double *variances;   /* S; 0 where that is only rounding error */
    double *innovations; /* v */
} bf_chain_steps;

/* The derivatives of all those by one parameter. */
typedef struct {
    const double *rates;
    const double *weights;
    const double *features; /* NULL for zeros */
    const double *noises;   /* likewise */
    double *state;
    double *variances;
    double *innovations;
} bf_chain_tangent;

/* The vectors of scratch that a loop needs. */
enum {
    BF_CHAIN_WORK = 4
};

#endif
