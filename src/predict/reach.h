/* Finds the points of which the rows say little, whatever the model's interval there. */
#ifndef BF_PREDICT_REACH_H
#define BF_PREDICT_REACH_H

#include "model/call.h"

/* Tells whether an input takes just two values in the rows that the member keeps. */
bool bf_has_two_values(const bf_member *member, size_t input);

/* Gives the inputs of a model that has held-out scores their margins. */
void bf_set_margins(bf_model *model);

/* Each writes a mark for every row of a bound table: 0, or 1 plus the first input that lies far
 * outside the model's rows, or between the only two values that they have. */
void bf_mark_outside(const bf_model *model, const bf_rows *points, double *marks);
void bf_mark_between(const bf_model *model, const bf_rows *points, double *marks);

#endif
