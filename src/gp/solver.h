/* What a solver must do, stated by its results. With H the trend and r the residual at the sites,
 * and K the covariance of the kernel plus noise, the posterior of the trend's normals is
 * mode + X z for standard normal z. The remainders are Z = [-H X, r - H mode], and a prediction at
 * a point with the kernel values k adds k^T K^-1 Z to its loadings and mean. */
#ifndef BF_GP_SOLVER_H
#define BF_GP_SOLVER_H

#include "archive/archive.h"
#include "frame/rows.h"
#include "gp/problem.h"
#include "summary/summary.h"

typedef struct bf_gp bf_gp;
typedef struct bf_trend bf_trend;

/* The evidence as a function of the problem's values, noise and jitter. See evidence.h. */
typedef struct {
    const bf_gp_problem *problem;
    bf_arena *arena; /* in which it was opened */
    void *work;
    double log_evidence; /* -infinity where K is singular to working precision */
    double quadratic;    /* the residual's squared Mahalanobis norm */
    double count;        /* the sites that the evidence amounts to; fewer than all in a sample */
} bf_evidence;

/* What conditioning is given, besides the GP. */
typedef struct {
    const bf_trend *trend;
    const bf_gp *earlier;      /* whose sites come first and are the same; may be NULL */
    const bf_options *options; /* for progress */
    bf_arena *scratch;
} bf_conditioning;

/* What conditioning gives back. All its numbers start as NaN. */
typedef struct {
    double log_evidence; /* stays NaN if K is singular */
    bf_matrix update;    /* [X mode; 0 1] */
    double *residuals;   /* by site: its mean target less the fit, where the solver knows that */
} bf_conditioned;

/* Rows that have this value of an input get so much more noise, as an sd. */
typedef struct {
    double at;
    double sd;
} bf_doubt;

typedef struct {
    size_t input;
    bf_doubt *items; /* in rising order */
    size_t count;
} bf_doubts;

/* Where a GP's rows come from, in this order. Each may be absent. */
typedef struct {
    const bf_gp *const *parts; /* earlier GPs */
    size_t part_count;
    const bf_block *block;
    bf_rows *rows; /* after a pass over them */
    bf_doubts doubts;

    const bf_gp *like; /* whose hyperparameters are kept; NULL if they are new */
    uint64_t seed;
} bf_gp_source;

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

/* A posterior as plain matrices. With k the kernel between a point and the centers, a prediction
 * adds k^T dual to its loadings and mean. With a = root^-1 k, the rows explain the variance
 * |a|^2 - |doubt_root^-1 a|^2. Both roots are lower triangles. */
typedef struct {
    bf_matrix centers;
    bf_matrix dual;
    bf_matrix root;
    bf_matrix doubt_root; /* without rows if there is no such term */
} bf_dense_form;

/* A rough plan is for comparing kernels, and for the first steps towards an optimum. */
typedef struct {
    bool is_rough;
    uint64_t seed;
} bf_effort;

/* What only a solver can do that keeps sums over its rows in place of the rows. */
typedef struct {
    /* Makes the GP's sums in passes over the source, once its values are known. It adds to
     * `warnings`, unless that is NULL, if the sums represent some rows poorly. */
    bf_status (*absorb)(bf_gp *gp, const bf_gp_source *source, const bf_trend *trend,
                        bf_strings *warnings, bf_arena *arena, bf_error *error);
    /* Names what keeps the sums of two GPs with one kernel from adding up; NULL if nothing. */
    const char *(*difference)(const bf_gp *a, const bf_gp *b);
    /* Returns the part of the variance at point i of a query's latest run that the rows could
     * still reduce. Over a row's noise variance, that is the row's leverage. */
    double (*fitted_variance)(const bf_query *query, size_t i);
    /* Returns the mean variance that a plan cannot represent, over the noise's. */
    double (*missed_variance)(const void *plan);
} bf_streaming;

struct bf_solver {
    const char *name;
    const char *title;    /* for messages, with its article: "an exact GP" */
    const char *evidence; /* BF_EXACT_EVIDENCE, or what it is instead: "a lower bound" */
    const char *singular; /* why conditioning may fail at any jitter; NULL for the usual causes */

    /* ---- Traits. Callers ask these, and never which solver they have. ---- */

    bool is_exact;
    bool is_dense; /* it factors all of K, and can extend the factor of an earlier GP */
    bool is_local; /* it predicts from near sites only */
    const bf_streaming *streaming; /* NULL if it holds every row */
    /* Returns the doubles that conditioning needs. */
    double (*memory)(const bf_gp_problem *problem, size_t sites);
    /* Returns the rough cost of one predicted mean, in kernel values. */
    double (*prediction_cost)(const bf_gp *gp);
    /* Optional. Writes why it cannot take the kernel, whose values may be NULL, and returns true.
     */
    bool (*refuses)(const bf_kernel *kernel, const double *values, bf_text *reason);
    /* Only for a solver that runs along one input. They return that input, and the size of the
     * state that it carries, whose cube is the cost of a site. The values may be NULL. */
    size_t (*time_column)(const bf_kernel *kernel);
    double (*state_size)(const bf_kernel *kernel, const double *values);

    /* ---- The density of the sites' means. Callers go through evidence.h. ---- */

    /* Optional. Makes the choices that depend on the values, for the problem's `plan`. The
     * evidence is smooth while they stay. */
    bf_status (*plan)(const bf_gp_problem *problem, bf_effort effort, bf_arena *arena,
                      const void **plan, bf_error *error);
    bf_status (*open)(bf_evidence *evidence, bf_arena *arena, bf_error *error);
    bf_status (*value)(bf_evidence *evidence, bf_error *error);
    bf_status (*derivatives)(bf_evidence *evidence, double *gradient, bf_matrix information,
                             bf_error *error);
    /* Does as `leave_out` below for every site, at the latest value, which must be finite. After
     * it, derivatives need a new value. */
    bf_status (*leave_each_out)(bf_evidence *evidence, double *errors, double *variances,
                                bf_error *error);

    /* Only for a dense solver. Returns K^-1 (r - H mode) at the latest finite value. */
    double *(*solved_residuals)(const bf_evidence *evidence);
    /* Only for a solver that runs along one input. Returns the trend's mode at that value. */
    const double *(*trend_weights)(const bf_evidence *evidence);

    /* ---- The posterior ---- */

    /* Sets the GP's `dual` and its cache's state, in the cache's arena. The evidence is that of the
     * sites' means, or under streaming that of all the rows. */
    bf_status (*condition)(bf_gp *gp, const bf_conditioning *job, bf_conditioned *result,
                           bf_error *error);
    /* Optional. Improves how a conditioned GP predicts, by trials on its own sites. */
    bf_status (*tune)(bf_gp *gp, const bf_conditioning *job, bf_error *error);
    /* Builds the state that predictions need from what a model file holds. */
    bf_status (*restore)(const bf_gp *gp, bf_arena *arena, void **state, bf_error *error);

    /* Readies the query for its GP. It allocates only where the last GP needed less. */
    bf_status (*prepare)(bf_query *query, bf_arena *arena, bf_error *error);
    /* Runs the query at the points. */
    void (*predict)(bf_query *query, bf_matrix points);
    /* Writes the lower triangle of the covariance, given the trend, at the latest run's points. */
    bf_status (*covariance)(bf_query *query, bf_matrix points, bf_matrix covariance,
                            bf_error *error);
    /* Optional. Turns each column of standard normals into a draw with that covariance, in linear
     * time. No point has an unseen level, or lies before an origin. */
    bf_status (*draw)(bf_query *query, bf_matrix points, bf_matrix draws, bf_error *error);
    /* Writes, for each of the sites listed in rising order, its residual less what the other sites
     * predict, and the variance of that. The function's marginal at a site follows from these. */
    bf_status (*leave_out)(const bf_gp *gp, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_error *error);
    /* Optional. Gives the posterior with a center for each row of the GP's dual. */
    bf_status (*dense_form)(const bf_gp *gp, bf_arena *arena, bf_dense_form *form, bf_error *error);

    /* ---- Its own part of the model file and the summary. All are optional. ---- */

    /* Writes or reads the GP's `own`, given the columns of its dual. Returns the dual's rows, which
     * are otherwise the sites. */
    size_t (*transfer)(bf_archive *archive, bf_gp *gp, size_t dual_columns);
    /* Sets its fields of the summary. Every summary has them: where `gp` is NULL they are null. */
    void (*put_summary)(const bf_gp *gp, bf_summary *summary);
    /* Adds what follows its name in the summary's text. */
    void (*describe)(const bf_gp *gp, bf_text *text);
};

#define BF_EXACT_EVIDENCE "exact"

/* Lists the solvers, and gives NULL past the last. */
const bf_solver *bf_solver_at(size_t index);

/* Finds a solver by name; NULL if there is none. */
const bf_solver *bf_solver_named(const char *name);

/* Returns the solver that takes any kernel exactly, and needs no plan. */
const bf_solver *bf_dense_solver(void);

/* Returns the solver to turn to for rows that do not fit in memory. */
const bf_solver *bf_streaming_solver(void);

/* Returns the solver to advise for many rows of a rough function with little noise. */
const bf_solver *bf_local_solver(void);

/* Tells whether the evidence comes from so few of the sites that chance moves it by whole nats.
 * Stand-ins say too little each for that. */
static inline bool bf_has_thin_evidence(const bf_gp_problem *problem) {
    return problem->solver->is_local &&
           (problem->has_broad_part ||
            (problem->is_thrifty && !bf_sites_stand_in(&problem->sites)));
}

static inline bool bf_solver_is_sequential(const bf_solver *solver) {
    return solver->time_column != NULL;
}

/* Tells whether it predicts from its dense form as it is, to which a monotone fit adds centers. */
static inline bool bf_solver_can_be_monotone(const bf_solver *solver) {
    return solver->is_dense || solver->streaming != NULL;
}

/* Fails, naming the term and other solvers, if the problem's solver cannot take its kernel. */
bf_status bf_solver_check(const bf_gp_problem *problem, const double *values, bf_error *error);
bool bf_solver_takes(const bf_solver *solver, const bf_kernel *kernel, const double *values);

/* Fails, before they are allocated, if so many posteriors on so many sites do not fit in memory. */
bf_status bf_solver_require_memory(const bf_gp_problem *problem, size_t sites, size_t posteriors,
                                   bf_error *error);

/* ---- query.c: the steps that predictions share ---- */

/* Gives the query's vectors that many rows. They are one matrix unless they `differ`. */
bf_status bf_query_size_vectors(bf_query *query, size_t rows, bool differ, bf_arena *arena,
                                bf_error *error);

/* Adds K(points, centers) times the weights to the query's mean. If it wants the spread, `left`
 * gets the kernel. */
void bf_query_add_products(bf_query *query, bf_matrix points, bf_matrix centers,
                           const double *weights);

/* Adds K(points, centers) times the GP's dual to the query: the last column to the mean, and with
 * its spread the others to the loadings, while `left` gets the kernel. */
void bf_query_add_dual(bf_query *query, bf_matrix points, bf_matrix centers);

#endif
