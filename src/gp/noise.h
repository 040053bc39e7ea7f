/* Noise that varies with the inputs. The log of its sd is a constant plus weighted terms: for each
 * number or date a line and some half cosines over its range, and for each category its levels. */
#ifndef BF_GP_NOISE_H
#define BF_GP_NOISE_H

#include "frame/statistics.h"

enum {
    BF_MOST_NOISE_TERMS = 64 /* of one input */
};

/* Starts as {0}, which is constant noise. */
typedef struct {
    const bf_inputs *inputs;
    bf_matrix axes; /* a column per input: its number of terms, and its least and greatest value */
    size_t count;
    double *weights;
} bf_noise_shape;

static inline size_t bf_noise_term_count(const bf_noise_shape *shape, size_t input) {
    return (size_t)*bf_at(shape->axes, 0, input);
}

/* With zero weights, and `waves` cosines for each number or date. */
bf_status bf_noise_shape_new(const bf_inputs *inputs, const bf_extent *extents, size_t waves,
                             bf_arena *arena, bf_noise_shape *shape, bf_error *error);

/* The same function of `inputs`, which may have more levels. A new level has the weight 0. */
bf_status bf_noise_shape_widen(const bf_noise_shape *narrow, const bf_inputs *inputs,
                               bf_arena *arena, bf_noise_shape *shape, bf_error *error);

/* Writes one input's terms at the value x. */
void bf_noise_terms(const bf_noise_shape *shape, size_t input, double x, double *terms);

/* The noise sd at point i, over that where every term is 0. */
double bf_noise_factor(const bf_noise_shape *shape, bf_matrix points, size_t i);

#endif
