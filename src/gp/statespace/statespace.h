/* The state-space solver: a Kalman filter and smoother along one input, in O(N) time. */
#ifndef BF_GP_STATESPACE_STATESPACE_H
#define BF_GP_STATESPACE_STATESPACE_H

#include "gp/solver.h"
#include "gp/statespace/markov.h"

/* The sites in order of time, with a matrix of targets. */
typedef struct {
    const bf_gp_problem *problem;
    const size_t *order; /* NULL if they are in order already */
    bf_markov form;
    bf_matrix targets;
} bf_timeline;

static inline size_t bf_timeline_site(const bf_timeline *line, size_t step) {
    return line->order != NULL ? line->order[step] : step;
}

static inline double bf_timeline_time(const bf_timeline *line, size_t step) {
    return *bf_at(line->problem->sites.inputs, bf_timeline_site(line, step), line->form.time);
}

/* A run of its steps, laid out for the filter. */
typedef struct {
    bf_chain_steps steps;
    bf_matrix points;
    double *gaps;
    double *features;
    double *feature_slopes;
    double *growths; /* NULL unless some feature wanders */
    double *noises;
    double *targets;
    double *work;
} bf_run;

/* ---- evidence.c ---- */

bf_status bf_timeline_order(const bf_gp_problem *problem, bf_arena *arena, const size_t **order,
                            bf_error *error);

bf_status bf_run_new(const bf_timeline *line, size_t capacity, bf_arena *arena, bf_run *run,
                     bf_error *error);

/* The features' slopes are by `parameter`, if that is one. */
void bf_run_load(bf_run *run, const bf_timeline *line, size_t first, size_t count,
                 size_t parameter);

bf_status bf_statespace_open(bf_evidence *evidence, bf_arena *arena, bf_error *error);
bf_status bf_statespace_value(bf_evidence *evidence, bf_error *error);
bf_status bf_statespace_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                    bf_error *error);

/* After a value. */
bf_matrix bf_statespace_update(const bf_evidence *evidence);

/* ---- smoother.c ---- */

/* The filter's and the smoother's states at the ends of each segment of steps. */
typedef struct {
    bf_timeline line;
    size_t segment_steps;
    size_t segments;
    double *before; /* the filter's, after the step before the segment */
    double *beyond; /* the smoother's, with the first step after the segment taken in */
} bf_smoother;

/* One segment in full. For the place before each step, and at the end of all: the filter's state
 * after the step before, and the smoother's with that step taken in. */
typedef struct {
    const bf_smoother *smoother;
    size_t index; /* SIZE_MAX before the first */
    bf_run run;
    double *filtered;
    double *smoothed;
    double *precisions; /* the diagonal of K^-1 */
    double *duals;      /* K^-1 Z, step by step */
} bf_segment;

double bf_smoother_memory(double states, size_t targets, size_t sites);

/* What making a smoother can tell of each site: its residual, and its error and variance when it is
 * left out. The first may be NULL, and so may the other two together. */
typedef struct {
    double *residuals;
    double *errors;
    double *variances;
} bf_smoothed_sites;

/* *smoother is NULL if K is singular. */
bf_status bf_smoother_new(const bf_gp_problem *problem, bf_matrix remainders, bf_arena *arena,
                          bf_smoother **smoother, bf_smoothed_sites results, bf_error *error);

bf_status bf_segment_new(const bf_smoother *smoother, bf_arena *arena, bf_segment *segment,
                         bf_error *error);

/* Makes it the segment of a step, and returns the step's place in it. */
size_t bf_segment_seek(bf_segment *segment, size_t step);

bf_status bf_statespace_leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                       bf_error *error);
bf_status bf_statespace_leave_out(const bf_gp *gp, const size_t *sites, size_t count,
                                  double *errors, double *variances, bf_error *error);

/* ---- predict.c ---- */

/* What a query knows of one point. Each vector is padded as a chain's are. */
typedef struct {
    bf_segment segment;
    double *features; /* of up to BF_TILE_ROWS points */
    double *feature_slopes;
    size_t next; /* the first step after the point */
    double *h;
    double *b;
    double *growths;   /* and then their slopes */
    double *cross;     /* c = b - G h */
    double *corrected; /* h - N c */
    /* h and c carried to the steps on either side, and then those times G and N. */
    double *vectors;
} bf_probe;

/* Takes up to BF_TILE_ROWS points, for the whole kernel or the part or slope that `view` has. */
void bf_probe_features(bf_probe *probe, const bf_evaluator *view, bf_matrix points);

/* Turns to the i-th of those, and returns the variance that the rows explain there. */
double bf_probe_point(bf_probe *probe, const bf_evaluator *view, size_t i, double time);

/* After that, sets `corrected`. */
void bf_probe_correct(bf_probe *probe, double time);

bf_status bf_statespace_prepare(bf_query *query, bf_arena *arena, bf_error *error);
void bf_statespace_predict(bf_query *query, bf_matrix points);
bf_probe *bf_statespace_probe(const bf_query *query);

/* ---- joint.c ---- */

bf_status bf_statespace_covariance(bf_query *query, bf_matrix points, bf_matrix covariance,
                                   bf_error *error);
bf_status bf_statespace_draw(bf_query *query, bf_matrix points, bf_matrix draws, bf_error *error);

#endif
