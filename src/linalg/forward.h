/* Forward selection of groups of columns in least squares. */
#ifndef BF_LINALG_FORWARD_H
#define BF_LINALG_FORWARD_H

#include "linalg/matrix.h"

/* A run of a Gram matrix's columns, which are taken or left together. */
typedef struct {
    size_t first;
    size_t count;
    double fee;  /* beside the price of its columns, in the same units */
    size_t turn; /* in which it was taken, from 1; 0 if it was left */
} bf_column_group;

typedef struct {
    bf_matrix gram; /* whole, with the target as its last column; it is overwritten */
    double rows;
    double price; /* of a column, in units of the variance that is left */
    size_t most;  /* columns in all */
    bf_column_group *groups;
    size_t group_count;
} bf_forward_selection;

/* Takes the first group, and then again and again the one that takes most from the sum of squares
 * beyond the price of its columns. */
bf_status bf_select_forward(const bf_forward_selection *selection, bf_arena *scratch,
                            bf_error *error);

#endif
