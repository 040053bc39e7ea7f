/* Kernels that compete on one sample of the rows. Each is written as an expression, fitted roughly,
 * and scored by its integrated evidence less a charge for each of its parts. */
#ifndef BF_SELECT_KERNELS_CANDIDATES_H
#define BF_SELECT_KERNELS_CANDIDATES_H

#include "select/hyperparameters/estimate.h"
#include "select/spectrum/periodogram.h"

typedef struct {
    bf_arena arena;
    bf_kernel kernel;
    uint64_t key; /* of its form, as proposed */
    double *values;
    double noise;
    double log_evidence; /* at its values */
    double score;        /* -infinity until it is fitted */
    int expansions;      /* how far its neighbours have been proposed */
} bf_trial;

typedef struct {
    const bf_gp_problem *whole;
    bf_gp_problem sample;
    bf_estimation estimation;
    bf_trial **trials;
    size_t count;
    size_t fitted;
    size_t most;
    /* The final contest of a large problem runs on its own solver, from an earlier winner. */
    bool is_final;
    bf_peaks *peaks; /* by input, of a large problem; a period of 0 until they are sought */
    bf_arena arena;
    bf_error *error;
} bf_contest;

/* Close it even if this fails. It is the final one if the estimation has starts. */
bf_status bf_contest_open(bf_contest *c, const bf_gp_problem *problem,
                          const bf_estimation *estimation, bf_peaks *peaks, bf_error *error);
void bf_contest_close(bf_contest *c);

/* Adds a kernel unless its form was tried before, and reached the log evidence `least`. `noise` is
 * a start, or 0. */
bf_status bf_contest_propose(bf_contest *c, const char *text, double noise, double least);

/* Fits those that are new, in parallel. Any that the time limit cuts short keep no score. */
bf_status bf_contest_run(bf_contest *c);

/* Makes the plan that all further trials share, at the first one's values, and fits that again. */
bf_status bf_contest_plan(bf_contest *c);

/* The best among those expanded less often than that; NULL if there is none. */
bf_trial *bf_contest_best(const bf_contest *c, int expansions);

/* Equal for kernels of the same parts in any order, whose periods are about equal. */
uint64_t bf_form_of(const bf_contest *c, const bf_kernel_node *node, const double *values);

/* K^-1 times the sample's residuals, in which what the kernel lacks stands out. */
bf_status bf_contest_whiten(bf_contest *c, const bf_trial *trial, bf_arena *scratch,
                            double **whitened);

#endif
