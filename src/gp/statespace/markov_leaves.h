/* What measuring a Markov form and building it share. */
#ifndef BF_GP_STATESPACE_MARKOV_LEAVES_H
#define BF_GP_STATESPACE_MARKOV_LEAVES_H

#include "gp/statespace/markov.h"
#include "kernel/kernel.h"

/* The share of periodic's variance that its harmonics may leave out. */
#define BF_HARMONIC_TOLERANCE 1e-9

enum {
    BF_MOST_HARMONICS = 64
};

/* 0 for any other leaf. */
size_t bf_matern_orders(const bf_kernel_node *leaf);

/* periodic is q_0 + 2 sum q_j cos(j angle), with q_j = exp(-z) I_j(z) and z = 1 / length^2. Writes
 * q, and returns the harmonics needed; SIZE_MAX if they are too many. */
size_t bf_harmonic_shares(double length, double shares[BF_MOST_HARMONICS + 2]);

#endif
