/* The cells that are more than a number: a target's words and limits, and a censoring column. */
#ifndef BF_FRAME_LABELS_H
#define BF_FRAME_LABELS_H

#include "frame/rows.h"

/* Counts the levels that a category's cells have, up to 3. */
size_t bf_count_classes(const bf_table *table, size_t column);

/* Sets the roles' classes from a target of words. The event is the one that the option names, or
 * else the last in sorted order. */
bf_status bf_find_classes(const bf_table *table, size_t column, const bf_options *options,
                          bf_arena *arena, bf_roles *roles, bf_error *error);

/* Returns the number that a level of a role's column stands for; infinity if there is none. */
double bf_label_value(const bf_roles *roles, bf_role role, const char *level);

/* Finishes a block that was copied from the batch at row `first`. It turns the roles' levels into
 * numbers, by the translations, and gives the detail role the sides of the target's limits. It
 * fails on a cell that cannot be either. */
bf_status bf_read_labels(const bf_rows *rows, const bf_table *batch, size_t first,
                         double *const *translations, bf_block *block, bf_error *error);

/* Tells whether a category's words are all such as <1, other than two classes like <30 and >=30. */
bool bf_holds_only_limits(const bf_column *column);

/* Fails, saying that rows which are all censored cannot be fitted. */
bf_status bf_fail_as_all_censored(bf_error *error);

#endif
