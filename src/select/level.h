/* The evidence on one sample of the rows, as an objective for the optimiser. */
#ifndef BF_SELECT_LEVEL_H
#define BF_SELECT_LEVEL_H

#include "gp/solvers/exact.h"
#include "select/estimate.h"
#include "select/hyperparameters.h"

typedef struct {
    const bf_estimation *estimation;
    bf_hyperparameters *hyperparameters;
    bf_gp_problem problem;
    bf_exact exact;
    double *gradient; /* with the noise's, even if that is fixed */
    bf_matrix information;
    bf_objective objective;
} bf_level;

/* Keeps every trial factorable, at the cost of a floor on the noise of about 1e-6 of the sd. */
double bf_search_jitter(size_t sites);

/* Completes a level whose first two members are set, with a sample of `size` sites. */
bf_status bf_level_open(bf_level *l, size_t size, bf_arena *arena, bf_error *error);

/* Opens a level for the length of one piece of work. */
typedef bf_status (*bf_level_work)(bf_level *l, bf_arena *scratch, bf_optimum *optimum,
                                   bf_error *error);
bf_status bf_with_level(const bf_estimation *estimation, bf_hyperparameters *h, size_t size,
                        bf_level_work work, bf_arena *scratch, bf_optimum *optimum,
                        bf_error *error);

/* Maximises, and keeps the curvature at the optimum. */
bf_status bf_level_climb(bf_level *l, bf_arena *arena, bf_optimum *optimum, bf_error *error);

/* Scores a start. Where its overall size is free, the best size follows from the same factor. */
bf_status bf_level_screen(bf_level *l, bf_optimum *candidate, bf_error *error);

#endif
