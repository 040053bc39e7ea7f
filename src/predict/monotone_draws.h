/* Makes draws of the function monotone, wherever some of their points differ only in one monotone
 * input, within its range. Along each such line a draw becomes the nearest monotone sequence. */
#ifndef BF_PREDICT_MONOTONE_DRAWS_H
#define BF_PREDICT_MONOTONE_DRAWS_H

#include "model/model.h"

/* Each column of `draws` is the function at the points, on its member's scale, with the offset. */
bf_status bf_make_draws_monotone(const bf_model *model, const bf_block *points, bf_matrix draws,
                                 bf_arena *scratch, bf_error *error);

#endif
