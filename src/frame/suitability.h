/* Whether a column is fit to be an input, judged by a few thousand rows spread over a table, or
 * over a stream's preview. */
#ifndef BF_FRAME_SUITABILITY_H
#define BF_FRAME_SUITABILITY_H

#include "frame/table.h"

/* A few words, such as "mostly empty", or NULL if there is nothing against it. */
bf_status bf_column_objection(const bf_table *table, size_t column, bf_arena *scratch,
                              const char **objection, bf_error *error);

/* Whether nearly all of the column equals the target; or, with `in_any_units`, all of it lies on
 * a straight line with the target. */
bool bf_column_copies(const bf_table *table, size_t column, size_t target, bool in_any_units);

#endif
