/* How a model that has just been fitted predicts some of its own rows, each left out in turn. */
#ifndef BF_ASSESS_HELD_OUT_H
#define BF_ASSESS_HELD_OUT_H

#include "assess/outcomes.h"
#include "diagnose/departures.h"
#include "model/call.h"

/* Takes the rows of the sample, which are warped, and corrects each for its leverage. Without one,
 * it takes the kept rows of evenly spread sites. Either way, models of the same rows give the same
 * ones in the same order. They live in the call's scratch. */
bf_status bf_hold_out_rows(bf_call *call, const bf_model *model, const bf_block *sample,
                           bf_held_rows *held);

/* Leaves out whole levels of the model's first group instead, from the rows that it keeps. */
bf_status bf_hold_out_groups(bf_call *call, const bf_model *model, bf_held_rows *held);

/* Scores forecasts of a series' latest rows, from the rows before them. */
bf_status bf_hold_out_future(const bf_call *call, const bf_model *model, bf_held_out *scores);

/* Visits an outcome, and keeps it at its row in `context`, which is a bf_held_rows. A row that
 * could not be predicted has the count 0. */
void bf_keep_held_row(void *context, size_t worker, const bf_outcome *outcome);

/* Returns their number, error and coverage. Counts and limits are covered by their z-scores. */
bf_held_out bf_held_out_scores(const bf_held_rows *held);

#endif
