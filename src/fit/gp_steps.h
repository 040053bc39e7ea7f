/* The steps of fitting the call's member as a GP. */
#ifndef BF_FIT_GP_STEPS_H
#define BF_FIT_GP_STEPS_H

#include "fit/fit.h"

/* ---- gp_steps.c ---- */

/* Makes the trend, whose prior lives in the call's scratch, and sets the scale of the target. */
bf_status bf_fit_make_trend(bf_call *call, bf_trend *trend);

/* Gives a GP whose solver streams its sums over all the rows, and keeps only a sample of those. */
bf_status bf_fit_stream_rows(bf_call *call, const bf_gp_source *source, const bf_trend *trend);

/* Conditions the GP on its rows, and then makes and conditions its nodes. With `earlier`, whose
 * hyperparameters it kept, it updates the nodes' weights, and if it `extends` that member's rows,
 * it extends their factors. */
bf_status bf_fit_condition(bf_call *call, const bf_trend *trend, const bf_member *earlier,
                           bool extends);

/* ---- gp_learn.c ---- */

/* Gives the GP its rows and its kernel, and no values yet. */
bf_status bf_fit_pose_gp(bf_call *call, const bf_gp_source *source, bf_extent **extents,
                         bf_trend *trend);

/* Fits the GP, choosing and estimating all that its options leave free. */
bf_status bf_fit_learning_values(bf_call *call, const bf_gp_source *source);

/* ---- gp_keep.c ---- */

/* Fits the GP with the kernel, the hyperparameters and if it can the solver of an earlier one. */
bf_status bf_fit_keeping_values(bf_call *call, const bf_member *earlier,
                                const bf_gp_source *source);

#endif
