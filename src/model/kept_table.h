/* Rows that are in a model's layout, as a table that can be fitted or scored. */
#ifndef BF_MODEL_KEPT_TABLE_H
#define BF_MODEL_KEPT_TABLE_H

#include "model/call.h"

/* Replaces the call's table by one with the block's memory, and the roles' names and levels. The
 * block's targets are in their own units. */
bf_status bf_make_table_of_block(bf_call *call, const bf_roles *roles, const bf_block *rows);

/* Does that for the rows that a model keeps. `reader` becomes a view of the model that also reads
 * their counts and known noise, which the model itself may have no columns for. */
bf_status bf_make_table_of_kept_rows(bf_call *call, const bf_model *model, bf_model *reader);

#endif
