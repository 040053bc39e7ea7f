/* Leaves a row out of a regression by its leverage. These are the engines' leave_out_row. */
#ifndef BF_ASSESS_LEVERAGE_H
#define BF_ASSESS_LEVERAGE_H

#include "model/engine.h"
#include "predict/predictor.h"

bf_status bf_leave_out_of_linear(const bf_predictor *p, const bf_block *block, size_t i,
                                 bf_residual *residual, bf_error *error);
bf_status bf_leave_out_of_streamed_gp(const bf_predictor *p, const bf_block *block, size_t i,
                                      bf_residual *residual, bf_error *error);

#endif
