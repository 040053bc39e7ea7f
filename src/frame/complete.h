/* Completes a block's rows: fills their missing inputs, limits wild ones, and computes the derived
 * ones. */
#ifndef BF_FRAME_COMPLETE_H
#define BF_FRAME_COMPLETE_H

#include "common/dictionary.h"
#include "frame/statistics.h"

/* Returns the unseen level that a missing cell gets in a category that never had one, and that
 * of a point without its group. */
static inline double bf_unseen_gap(const bf_input *input) {
    return (double)(input->levels.count + BF_MOST_LEVELS);
}

/* Fills row i's missing own inputs. What that may cost is added to the row's known noise. */
void bf_fill_row(const bf_inputs *inputs, bf_block *block, size_t i);

/* Moves each own input that is beyond its margin back to that, and adds to the point's known noise.
 * `ranges` are those of the model's rows. Returns whether any was moved. */
bool bf_limit_points(const bf_inputs *inputs, const bf_range *ranges, bf_block *block);

/* Computes the derived inputs of all the rows. Fails, naming the row, outside a domain. */
bf_status bf_derive_inputs(const bf_inputs *inputs, bf_block *block, bf_error *error);

/* Returns the slope of an input by the own one that it comes from, at point i. */
double bf_slope_of_form(const bf_inputs *inputs, size_t form, bf_matrix points, size_t i);

#endif
