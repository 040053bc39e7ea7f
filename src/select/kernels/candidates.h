/* The kernels that are compared on one subsample of the sites, each proposed as an expression. */
#ifndef BF_SELECT_KERNELS_CANDIDATES_H
#define BF_SELECT_KERNELS_CANDIDATES_H

#include "select/hyperparameters/estimate.h"
#include "select/spectrum/periodogram.h"

/* The kinds of change that lead from a kernel to others, in the order in which they are tried. The
 * first two are the short list, to which `auto` keeps. */
typedef enum {
    BF_MOVES_CYCLES, /* adding a cycle that the periodogram shows clearly */
    BF_MOVES_USUAL,  /* another smoothness, a trend, another stationary term, or one part less */
    BF_MOVES_WIDE,   /* any sum, product or change point */
    BF_MOVES_NONE
} bf_moves;

typedef struct {
    bf_arena arena;
    bf_kernel kernel;
    uint64_t structure; /* see bf_candidate_structure */
    double *values;
    double noise;
    double log_evidence; /* at its values */
    double score;        /* -infinity until it is fitted, and if it is ruled out */
    bf_moves next_moves; /* that have yet to be proposed from it */
    bool is_listed;      /* its structure is the winner's, or a runner-up's */
} bf_candidate;

typedef struct {
    const bf_gp_problem *whole;
    bf_gp_problem sample;
    bf_estimation estimation;
    bf_candidate **items;
    size_t count;
    size_t fitted; /* the first so many */
    size_t most;
    /* A large problem's second round starts from the first one's winner, under its own solver. */
    bool is_second_round;
    bf_peaks *peaks; /* of the target, by input; a period of 0 until they are sought */
    bf_arena arena;
    bf_error *error;
} bf_candidates;

/* Starts an empty set, and draws its subsample. It is a second round if the estimation has starts.
 * Close the set even if this fails. */
bf_status bf_candidates_open(bf_candidates *set, const bf_gp_problem *problem,
                             const bf_estimation *estimation, bf_peaks *peaks, bf_error *error);

/* Frees the set and its candidates. */
void bf_candidates_close(bf_candidates *set);

/* Adds a kernel, whose noise sd starts at `noise` unless that is 0. Fails if the text is not a
 * valid kernel. It passes over a valid one that cannot be of use:
 * - the set is full;
 * - its structure is in the set, and is either waiting or reached the log evidence `least`;
 * - it has two lines along the same inputs, or the problem's solver cannot take it;
 * - a start is too large or too small for an expression to hold. */
bf_status bf_candidates_add(bf_candidates *set, const char *text, double noise, double least);

/* Returns the fitted candidate with the best finite score, or NULL. With a test, it considers only
 * those that pass. */
bf_candidate *bf_candidates_best(const bf_candidates *set, bool (*test)(const bf_candidate *));

/* Returns a hash that is equal for kernels of the same parts in any order, with about the same
 * periods. */
uint64_t bf_candidate_structure(const bf_candidates *set, const bf_candidate *candidate);

#endif
