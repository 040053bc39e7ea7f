/* Leaves a row out of a regression by its leverage. These are the engines' leave_out_row. */
#ifndef BF_ASSESS_LEVERAGE_H
#define BF_ASSESS_LEVERAGE_H

#include "model/engine.h"
#include "predict/predictor.h"

/* Corrects a linear member's residual, and any noise that was estimated with the row. */
bf_status bf_leave_out_of_linear(const bf_predictor *p, const bf_block *block, size_t i,
                                 bf_residual *residual, bf_error *error);

/* Corrects the residual of a GP that keeps sums in place of its rows. */
bf_status bf_leave_out_of_streamed_gp(const bf_predictor *p, const bf_block *block, size_t i,
                                      bf_residual *residual, bf_error *error);

#endif
