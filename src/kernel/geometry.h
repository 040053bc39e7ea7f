/* Reads and writes what in a leaf's call says how it measures distance: sphere(lon, lat) among its
 * columns, and rotate=true. */
#ifndef BF_KERNEL_GEOMETRY_H
#define BF_KERNEL_GEOMETRY_H

#include "kernel/types.h"

/* Copies a call, with the two columns of any sphere in its place. `longitude` gets the position of
 * the first among the positional arguments, or SIZE_MAX. */
bf_status bf_call_open_sphere(const bf_expr *call, bf_arena *arena, bf_expr *opened,
                              size_t *longitude, bf_error *error);

/* Sets the columns of a leaf that takes numbers or categories, and its geometry. */
bf_status bf_leaf_read_columns(const bf_inputs *inputs, bf_kernel_node *leaf, bf_arena *arena,
                               bf_error *error);

/* Writes "name(sphere(a, b), c" or "name(a, b, rotate=true", without the closing parenthesis. */
void bf_leaf_open_call(const bf_inputs *inputs, const bf_kernel_node *leaf, bf_text *text);

#endif
