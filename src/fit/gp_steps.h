/* The steps of fitting the call's member as a GP. */
#ifndef BF_FIT_GP_STEPS_H
#define BF_FIT_GP_STEPS_H

#include "fit/fit.h"
#include "infer/observations.h"
#include "select/hyperparameters/estimate.h"

/* ---- gp_steps.c ---- */

/* Makes the trend, whose prior lives in the call's scratch, and sets the scale of the target. */
bf_status bf_fit_make_trend(bf_call *call, bf_trend *trend);

/* Makes the trend, and gives the GP those rows. */
bf_status bf_fit_set_rows(bf_call *call, const bf_block *rows, bf_trend *trend);

/* Gives a GP whose solver streams its sums over all the rows, and keeps only a sample of those. */
bf_status bf_fit_stream_rows(bf_call *call, const bf_gp_source *source, const bf_trend *trend);

/* Conditions the GP on its rows, and then makes and conditions its nodes. With `earlier`, whose
 * hyperparameters it kept, it updates the nodes' weights, and if it `extends` that member's rows,
 * it extends their factors. */
bf_status bf_fit_condition(bf_call *call, const bf_trend *trend, const bf_member *earlier,
                           bool extends);

/* ---- gp_learn.c ---- */

/* Give the GP a kernel, and no values yet: that one; the one that its options start from; or that
 * of a guide, whose values become its starts. */
bf_status bf_fit_take_kernel(bf_call *call, const bf_expr *kernel, const bf_extent *extents);
bf_status bf_fit_take_first_kernel(bf_call *call, const bf_extent *extents);
bf_status bf_fit_take_kernel_of(bf_call *call, const bf_member *guide, const bf_extent *extents);

/* Gives the GP its rows and its kernel, and no values yet. */
bf_status bf_fit_pose_gp(bf_call *call, const bf_gp_source *source, bf_extent **extents,
                         bf_trend *trend);

/* Chooses the solver and the threads for the rows that the GP has. */
bf_status bf_fit_take_solver(bf_call *call);

/* Chooses the GP's kernel, and gives the estimation that kernel's starts. */
bf_status bf_fit_choose_kernel(bf_call *call, bf_estimation *estimation);

/* Estimates the kernel's values. `score`, which may be NULL, gets their integrated log evidence. */
bf_status bf_fit_estimate(bf_call *call, bf_estimation estimation, double *score);

/* Fits the GP, choosing and estimating all that its options leave free. It starts from a guide that
 * has layers. That may be NULL, as may the member that it will be averaged with. */
bf_status bf_fit_learning_values(bf_call *call, const bf_gp_source *source, const bf_member *guide,
                                 const bf_member *sibling);

/* ---- gp_family.c ---- */

/* Does as bf_fit_learning_values for rows that are not normal. It takes the kernel and the solver
 * of a guide, or else its first guess from a sibling. Either may be NULL. */
bf_status bf_fit_learning_stand_ins(bf_call *call, const bf_gp_source *source,
                                    const bf_member *guide, const bf_member *sibling);

/* Gives such rows to a GP that has the values of the one that it is like, and matches its sites. */
bf_status bf_fit_keeping_stand_ins(bf_call *call, const bf_gp_source *source, bf_trend *trend);

/* ---- gp_match.c ---- */

/* Matches the GP's sites to their rows until the function has nearly settled, and writes its mean
 * at each site. */
bf_status bf_fit_match_roughly(bf_call *call, const bf_observations *observations,
                               double *functions);

/* Matches them for good, and records what that shows of the rows. The GP can then be conditioned.
 */
bf_status bf_fit_match(bf_call *call, const bf_observations *observations, const bf_trend *trend);

/* ---- gp_keep.c ---- */

/* Lets an exact GP that auto chose give way to another solver, once it has grown too large. */
bf_status bf_fit_review_solver(bf_call *call, const bf_gp *earlier);

/* Gives the member a copy of the kernels that another was chosen over. */
bf_status bf_fit_copy_runners_up(bf_call *call, const bf_runners_up *old);

/* Fits the GP with the kernel, the hyperparameters and if it can the solver of an earlier one. */
bf_status bf_fit_keeping_values(bf_call *call, const bf_member *earlier,
                                const bf_gp_source *source);

#endif
