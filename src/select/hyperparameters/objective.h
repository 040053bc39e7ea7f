/* The evidence on one sample of the rows, as an objective for the optimiser. */
#ifndef BF_SELECT_HYPERPARAMETERS_OBJECTIVE_H
#define BF_SELECT_HYPERPARAMETERS_OBJECTIVE_H

#include "gp/solver.h"
#include "select/hyperparameters/coordinates.h"
#include "select/hyperparameters/estimate.h"

enum {
    /* A sample this small is cheap enough for the exact solver, which needs no plan. */
    BF_SMALL_SAMPLE = 1000
};

typedef struct {
    const bf_estimation *estimation;
    bf_hyperparameters *hyperparameters;
    /* Where an approximate solver makes its plan, unless the problem has one; and how. */
    const double *theta;
    bool is_rough;

    bf_gp_problem problem;
    bf_evidence evidence;
    double *gradient; /* with the noise's, even if that is fixed */
    bf_matrix information;
    bf_objective objective;
} bf_level;

static inline size_t bf_level_size(const bf_level *l) {
    return l->problem.sites.all.rows;
}

/* Keeps every trial factorable. */
double bf_search_jitter(const bf_gp_problem *problem);

/* The problem on `size` of its sites. Those of a state-space problem are a sample along time. */
bf_status bf_problem_sample(const bf_gp_problem *problem, size_t size, const bf_options *definition,
                            bf_arena *arena, bf_gp_problem *sample, bf_error *error);

/* Completes a level whose first members are set, with a sample of `size` sites. Without a theta or
 * a plan, an approximate solver gives way to the exact one. */
bf_status bf_level_open(bf_level *l, size_t size, bf_arena *arena, bf_error *error);

/* Opens a level for the length of one piece of work, with any plan made at the optimum. */
typedef bf_status (*bf_level_work)(bf_level *l, bf_arena *scratch, bf_optimum *optimum,
                                   bf_error *error);
bf_status bf_with_level(const bf_estimation *estimation, bf_hyperparameters *h, size_t size,
                        bf_level_work work, bf_arena *scratch, bf_optimum *optimum,
                        bf_error *error);

/* The gain in log evidence that is too small to pursue at the end. */
double bf_level_tolerance(const bf_level *l);

/* Maximises, and keeps the curvature at the optimum. */
bf_status bf_level_climb(bf_level *l, bf_arena *arena, bf_optimum *optimum, bf_error *error);

/* Scores a start. Where its overall size is free, the best size follows from the same factor. */
bf_status bf_level_screen(bf_level *l, bf_optimum *candidate, bf_error *error);

#endif
