/* What a solver must do, stated by its results. With H the trend and r the residual at the sites,
 * and K the covariance of the kernel plus noise, the posterior of the trend's normals is
 * mode + X z for standard normal z. The remainders are Z = [-H X, r - H mode], and a prediction at
 * a point with the kernel values k adds k^T K^-1 Z to its loadings and mean. */
#ifndef BF_GP_SOLVER_H
#define BF_GP_SOLVER_H

#include "gp/problem.h"

typedef struct bf_gp bf_gp;
typedef struct bf_trend bf_trend;

/* The evidence as a function of the problem's values, noise and jitter. */
typedef struct {
    const bf_gp_problem *problem;
    void *work;
    double log_evidence; /* -infinity where K is singular to working precision */
    double quadratic;    /* the residual's squared Mahalanobis norm */
    double count;        /* the sites that the evidence amounts to; fewer than all in a sample */
} bf_evidence;

typedef struct {
    const bf_trend *trend;
    const bf_gp *earlier;      /* whose sites come first and are the same; may be NULL */
    const bf_options *options; /* for progress */
    bf_arena *scratch;

    /* Results. */
    double log_evidence; /* NaN if K is singular */
    bf_matrix update;    /* [X mode; 0 1] */
    double *misses;      /* the residual less the fit, by site; NaN where it is not known */
} bf_conditioning;

/* One thread's means of predicting. */
typedef struct {
    const bf_gp *gp;
    bf_evaluator *evaluator; /* set to a component or a slope, if one is wanted */
    size_t capacity;         /* points at a time; padded */
    bool wants_spread;
    bool keeps_vectors; /* else `left` and `right` may have no rows */
    const void *state;
    void *work;

    /* A run adds to these. */
    double *mean;
    bf_matrix loadings;
    /* It sets these, if it wants the spread. Between two runs at one point, the covariance that the
     * rows explain is the dot product of one's `left` column and the other's `right`. */
    double *explained;
    bf_matrix left;
    bf_matrix right;
} bf_query;

/* A rough plan is for comparing kernels, and for the first steps towards an optimum. */
typedef struct {
    bool is_rough;
    uint64_t seed;
} bf_effort;

struct bf_solver {
    const char *name;
    const char *evidence; /* "exact", "an approximation" or "a lower bound" */

    /* Optional. Writes why it cannot take the kernel, whose values may be NULL, and returns true.
     */
    bool (*refuses)(const bf_kernel *kernel, const double *values, bf_text *reason);
    /* The doubles that conditioning needs. */
    double (*memory)(const bf_gp_problem *problem, size_t sites);

    /* Optional. Makes the choices that depend on the values, for the problem's `plan`. The
     * evidence is smooth while they stay. */
    bf_status (*plan)(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                      const void **plan, bf_error *error);
    bf_status (*open)(bf_evidence *evidence, bf_arena *arena, bf_error *error);
    bf_status (*value)(bf_evidence *evidence, bf_error *error);
    /* After a finite value: the gradient and an information matrix, by the kernel's free
     * parameters, the log of the noise sd, and its shape's weights. */
    bf_status (*derivatives)(bf_evidence *evidence, double *gradient, bf_matrix information,
                             bf_error *error);

    /* Sets the GP's `dual` and its cache's state. What the GP keeps goes in the cache's arena. */
    bf_status (*condition)(bf_gp *gp, bf_conditioning *job, bf_error *error);
    /* Builds the state that predictions need from what a model file holds. */
    bf_status (*restore)(const bf_gp *gp, bf_arena *arena, void **state, bf_error *error);

    /* Readies the query for its GP. It allocates only where the last GP needed less. */
    bf_status (*prepare)(bf_query *query, bf_arena *arena, bf_error *error);
    void (*predict)(bf_query *query, bf_matrix points);
    /* After a run at the points: writes the lower triangle of their covariance, given the trend. */
    bf_status (*covariance)(bf_query *query, bf_matrix points, bf_matrix covariance,
                            bf_error *error);
    /* Optional. Turns each column of standard normals into a draw with that covariance, in linear
     * time. No point has an unseen level. */
    bf_status (*draw)(bf_query *query, bf_matrix points, bf_matrix draws, bf_error *error);

    /* For each of the sites listed, in rising order: its residual less what the other sites
     * predict, and the variance of that. */
    bf_status (*leave_out)(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_error *error);
};

extern const bf_solver BF_EXACT_SOLVER;
extern const bf_solver BF_STATESPACE_SOLVER;
extern const bf_solver BF_VECCHIA_SOLVER;
extern const bf_solver BF_SPARSE_SOLVER;

/* NULL if there is none. */
const bf_solver *bf_solver_named(const char *name);

static inline bool bf_solver_is_exact(const bf_solver *solver) {
    return solver->plan == NULL;
}

/* Fails, naming the term and other solvers, if the problem's solver cannot take its kernel. */
bf_status bf_solver_check(const bf_gp_problem *problem, const double *values, bf_error *error);
bool bf_solver_takes(const bf_solver *solver, const bf_kernel *kernel, const double *values);

/* Fails, before they are allocated, if so many posteriors on so many sites do not fit in memory. */
bf_status bf_solver_require_memory(const bf_gp_problem *problem, size_t sites, size_t posteriors,
                                   bf_error *error);

/* Gives the query's vectors that many rows. They are one matrix unless they `differ`. */
bf_status bf_query_size_vectors(bf_query *query, size_t rows, bool differ, bf_arena *arena,
                                bf_error *error);

/* Adds K(points, centers) times the GP's dual to the query: the last column to the mean, and with
 * its spread the others to the loadings, while `left` gets the kernel. */
void bf_query_add_dual(bf_query *query, bf_matrix points, bf_matrix centers);

#endif
