/* Fits candidate kernels roughly, and scores each by its integrated evidence less a penalty for
 * each of its parts. */
#ifndef BF_SELECT_KERNELS_SCORES_H
#define BF_SELECT_KERNELS_SCORES_H

#include "select/kernels/candidates.h"

/* Fits and scores the candidates that are waiting, in parallel. Any that the time limit cuts short
 * keep no score. */
bf_status bf_candidates_fit(bf_candidates *set);

/* Makes an approximate solver's plan at the first candidate's values, for all of them to share, and
 * fits that candidate again under it. */
bf_status bf_candidates_share_plan(bf_candidates *set);

/* Computes K^-1 times the subsample's residuals, in which what the kernel lacks stands out. */
bf_status bf_candidate_whiten(const bf_candidates *set, const bf_candidate *candidate,
                              bf_arena *scratch, double **whitened);

#endif
