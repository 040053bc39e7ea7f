/* The evidence on one subsample of the sites, as an objective for the optimiser. */
#ifndef BF_SELECT_HYPERPARAMETERS_OBJECTIVE_H
#define BF_SELECT_HYPERPARAMETERS_OBJECTIVE_H

#include "gp/solver.h"
#include "infer/propagation.h"
#include "select/care.h"
#include "select/hyperparameters/coordinates.h"
#include "select/hyperparameters/estimate.h"

typedef struct {
    const bf_estimation *estimation;
    bf_hyperparameters *hyperparameters;
    size_t size;
    /* Where an approximate solver makes its plan, unless the problem has one. Without either, the
     * dense solver stands in. */
    const double *plan_theta;
    bool is_rough; /* the plan, and the optimum */
} bf_subsample_request;

typedef struct {
    const bf_estimation *estimation;
    bf_hyperparameters *hyperparameters;
    bool is_rough;
    bf_gp_problem problem;
    bf_evidence evidence;
    bf_propagation *rows; /* if set, values are of the rows that the sites stand in for */
    double *gradient;     /* with the noise's, even if that is fixed */
    bf_matrix information;
    bf_objective objective;
} bf_subsample;

static inline size_t bf_subsample_size(const bf_subsample *sample) {
    return sample->problem.sites.all.rows;
}

/* Returns a jitter under which the problem's matrix can be factored at any values. */
double bf_estimation_jitter(const bf_gp_problem *problem);

static inline bf_thin_margins bf_thin_margins_of(const bf_gp_problem *problem) {
    bool has_gaps = !problem->has_broad_part &&
                    bf_inputs_count_numbers(problem->kernel->inputs) <= BF_MOST_COLUMNS_WITH_GAPS;
    return has_gaps ? BF_THIN_MARGINS_WITH_GAPS : BF_THIN_MARGINS;
}

/* Returns `size`, or all the problem's sites if they are not many more. */
size_t bf_size_worth_sampling(const bf_gp_problem *problem, size_t size);

/* Copies the problem with `size` of its sites. A sequential solver's long series is sampled in
 * runs. */
bf_status bf_problem_sample(const bf_gp_problem *problem, size_t size, uint64_t seed,
                            bf_arena *arena, bf_gp_problem *sample, bf_error *error);

/* Draws the sites, and readies the objective, which points into `sample`: that must not move. */
bf_status bf_subsample_open(bf_subsample_request request, bf_arena *arena, bf_subsample *sample,
                            bf_error *error);

/* Runs `work` on a subsample that lasts only as long, with any plan made at the optimum. */
typedef bf_status (*bf_subsample_work)(bf_subsample *sample, bf_arena *scratch, bf_optimum *optimum,
                                       bf_error *error);
bf_status bf_with_subsample(const bf_estimation *estimation, bf_hyperparameters *h, size_t size,
                            bf_subsample_work work, bf_arena *scratch, bf_optimum *optimum,
                            bf_error *error);

/* Returns the gain in log evidence that is too small for the last climb to pursue. */
double bf_final_tolerance(const bf_subsample *sample);

/* Maximises the objective from the optimum's theta, and keeps the curvature that it ends on. */
bf_status bf_subsample_climb(bf_subsample *sample, bf_arena *arena, bf_optimum *optimum,
                             bf_error *error);

/* Scores a start. If the whole covariance can be rescaled, it also moves the start to its best
 * size, which needs no further evaluation. */
bf_status bf_subsample_screen(bf_subsample *sample, bf_optimum *start, bf_error *error);

#endif
