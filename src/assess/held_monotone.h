/* Carries a left-out prediction of the free posterior over to the one that is held monotone.
 *
 * Without one row, much the same steps would need a lift. So their rises are taken as known
 * exactly, and what they say of the function at the row is added to what the other rows say. */
#ifndef BF_ASSESS_HELD_MONOTONE_H
#define BF_ASSESS_HELD_MONOTONE_H

#include "likelihood/tilt.h"
#include "predict/predictor.h"
#include "predict/rises.h"

/* Makes a copy of a member, and of its nodes, that is not held monotone. */
bf_status bf_free_posterior(const bf_member *member, bf_arena *arena, const bf_member **copy,
                            bf_error *error);

/* What one node's lifted steps say of the function at a block of rows. */
typedef struct {
    bf_matrix lifts; /* those that are not 0; without any, nothing else is set */
    bf_rises rises;
    bf_matrix root; /* of their covariance; without rows if that fails */
    bf_matrix kernel;
    bf_matrix covariances; /* between the steps and the rows */
    double *shifts;        /* by row: how far the lifts move its mean */
} bf_step_evidence;

bf_status bf_step_evidence_new(const bf_member *node, size_t capacity, bf_arena *arena,
                               bf_step_evidence *evidence, bf_error *error);

/* Takes the rows at which a predictor of the node's free posterior has just run. */
void bf_step_evidence_run(bf_step_evidence *evidence, bf_predictor *p, bf_matrix rows);

/* Returns how far holding moves the function's mean at row i, given the free belief without it. */
double bf_left_out_shift(const bf_step_evidence *evidence, const bf_predictor *p, size_t i,
                         bf_belief without);

#endif
