/* The ways in which a stationary leaf measures r^2, the squared distance in lengths: along its
 * columns, through the Earth, or along rotated axes. Each works on the evaluator's current tile. */
#ifndef BF_KERNEL_DISTANCES_H
#define BF_KERNEL_DISTANCES_H

#include "kernel/types.h"

/* The slot of every stationary type's lengths. */
enum {
    BF_LENGTH_SLOT = 1
};

typedef struct {
    /* Writes r^2. */
    void (*squares)(const bf_evaluator *e, const bf_kernel_node *leaf, double *out);
    /* Emits `weight` times the derivative of -r^2 / 2 by each free length and tilt. */
    void (*differentiate)(const bf_evaluator *e, const bf_kernel_node *leaf, const double *weight,
                          double *work);
    /* Multiplies the tile by the derivative of -r^2 / 2 by the leaf's d-th column of the second
     * point, or on a diagonal of both points. */
    void (*slope)(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d, double *tile);
} bf_distance;

extern const bf_distance BF_PLAIN_DISTANCE, BF_SPHERE_DISTANCE, BF_ROTATED_DISTANCE;

/* ---- One column's share of those three, where it has a length of its own. ---- */

void bf_column_add_squares(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d,
                           double *out);
void bf_column_differentiate(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d,
                             const double *weight, double *work);
void bf_column_slope(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d, double *tile);

/* Fails where a row's latitude is beyond a pole. */
bf_status bf_sphere_check_domain(const bf_kernel *kernel, const bf_kernel_node *leaf,
                                 const bf_block *block, bf_error *error);

static inline double bf_leaf_length(const bf_evaluator *e, const bf_kernel_node *leaf, size_t d) {
    return bf_leaf_value(e, leaf, BF_LENGTH_SLOT, bf_leaf_axis(leaf, d));
}

#endif
