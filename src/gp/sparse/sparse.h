/* The sparse solver: the collapsed variational bound of Titsias (2009). With L L^T the kernel at M
 * inducing points, a row has the features a = L^-1 k. The bound is the evidence of a ridge
 * regression on those, less half the variance that they miss, over the noise's. So all that it
 * needs of the rows is a few sums, which merge by addition. */
#ifndef BF_GP_SPARSE_SPARSE_H
#define BF_GP_SPARSE_SPARSE_H

#include "gp/regression.h"
#include "gp/solver.h"

/* ---- inducing.c ---- */

typedef struct {
    bf_matrix points;
    double missed; /* the mean variance that they leave at the sites, over the noise's */
} bf_inducing;

/* The plan is a bf_inducing. */
bf_status bf_sparse_plan(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                         const void **plan, bf_error *error);

/* Adds to `inducing` those of the candidates that are worth it, while there is room. */
bf_status bf_sparse_extend(const bf_gp_problem *problem, bf_matrix candidates, size_t most,
                           bf_arena *arena, bf_matrix *inducing, bf_error *error);

size_t bf_sparse_most_inducing(const bf_gp_problem *problem);

/* The share by which the diagonal of their kernel matrix is raised. */
double bf_inducing_jitter(size_t count);

/* ---- sums.c ---- */

enum {
    BF_SPARSE_ROWS = 256 /* at a time */
};

/* Over rows, each weighted by its count over its noise variance. */
typedef struct {
    bf_matrix gram; /* the lower triangle, of a and then some columns more */
    double missed;  /* k(x, x) - a^T a */
    /* Weighted by the counts alone. */
    double count;
    double log_noise; /* of the variance */
} bf_sparse_sums;

/* Rows that the inducing points miss far more than others, such as those of a rare level or an
 * outlying cluster, which no sample of candidates had. */
typedef struct {
    double threshold; /* over the noise's variance */
    size_t count;
    bf_matrix points; /* an even sample of them */
} bf_missed_rows;

/* `usual` is the mean variance missed at other rows, over the noise's. */
bf_status bf_missed_rows_new(size_t inputs, double usual, bf_arena *arena,
                             bf_missed_rows *missed_rows, bf_error *error);
void bf_missed_rows_add(bf_missed_rows *missed_rows, bf_matrix points, size_t i);

/* One thread's share. */
typedef struct {
    bf_evaluator evaluator;
    bf_sparse_sums sums;
    /* Of the rows in hand. */
    bf_matrix features; /* a, and then the other columns */
    double *priors;
    double *missed;
    double *noises;
    double *counts;
    char padding[64];
} bf_projector;

typedef struct {
    const bf_gp_problem *problem;
    bf_matrix inducing;
    bf_matrix root; /* L */
    bf_projector *workers;
    size_t worker_count;
} bf_projection;

bf_status bf_projection_new(const bf_gp_problem *problem, bf_matrix inducing, size_t columns,
                            double rows, bf_arena *arena, bf_projection *projection,
                            bf_error *error);

/* Reads the problem's values afresh, and empties the sums. False if the kernel is singular. */
bool bf_projection_start(bf_projection *projection);

/* Writes the lower triangle of L. */
bool bf_inducing_root(bf_evaluator *evaluator, bf_matrix inducing, bf_matrix root);

/* Sets a, the prior variances and what a misses of them. `kernel`, if it has columns, gets k. */
void bf_projector_load(const bf_projection *projection, bf_projector *p, bf_matrix points,
                       bf_matrix kernel);

/* Once the noises are set too. */
void bf_projector_find_missed_rows(const bf_projector *p, bf_matrix points,
                                   bf_missed_rows *missed_rows);

/* Once the other columns, the noises and the counts are set too. It uses up the features. */
void bf_projector_add(bf_projector *p);

void bf_sparse_sums_add(const bf_sparse_sums *part, bf_sparse_sums *total);

typedef struct {
    bf_matrix root;  /* of B = I + sum a a^T / noise */
    bf_matrix means; /* of the features' weights, for each column of the remainders */
    bf_matrix dual;  /* L^-T times those */
    bf_matrix update;
    double quadratic;
    double bound; /* NaN if B cannot be factored */
} bf_sparse_solution;

/* The other columns times `map` are [H r]. */
bf_status bf_sparse_solve(const bf_gp_problem *problem, const bf_sparse_sums *sums,
                          bf_matrix inducing_root, bf_matrix map, bf_arena *arena,
                          bf_sparse_solution *solution, bf_error *error);

/* Writes the lower triangle of B's root. */
bool bf_sparse_weights_root(const bf_sparse_sums *sums, bf_matrix root);

/* ---- evidence.c ---- */

bf_status bf_sparse_open(bf_evidence *evidence, bf_arena *arena, bf_error *error);
bf_status bf_sparse_value(bf_evidence *evidence, bf_error *error);

typedef struct {
    bf_projection projection;
    bf_matrix identity;
} bf_sparse_work;

/* From the sums of the latest value. */
bf_status bf_sparse_solve_sites(const bf_evidence *evidence, bf_arena *arena,
                                bf_sparse_solution *solution, bf_error *error);

bf_status bf_sparse_leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                   bf_error *error);

/* ---- gradient.c ---- */

bf_status bf_sparse_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                bf_error *error);

#endif
