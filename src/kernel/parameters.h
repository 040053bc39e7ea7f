/* Reads a leaf's parameters from its call. */
#ifndef BF_KERNEL_PARAMETERS_H
#define BF_KERNEL_PARAMETERS_H

#include "kernel/types.h"

/* Appends the leaf's parameters to the kernel's, and sets its slots. `extents` may be NULL. */
bf_status bf_leaf_read_parameters(bf_kernel *kernel, bf_kernel_node *leaf, const bf_extent *extents,
                                  bf_arena *arena, bf_error *error);

#endif
