/* The neighbours of a fitted kernel, which start from its values. */
#ifndef BF_SELECT_KERNELS_MOVES_H
#define BF_SELECT_KERNELS_MOVES_H

#include "select/kernels/candidates.h"

/* In the order in which they are tried. `auto` stops before the last. */
typedef enum {
    BF_MOVES_CYCLES, /* those that the periodogram shows clearly */
    BF_MOVES_USUAL,  /* smoothness, a trend, a second scale, and dropping a part */
    BF_MOVES_WIDE,   /* any sum, product or change point */
    BF_MOVES_COUNT
} bf_moves;

bf_status bf_propose_moves(bf_contest *c, const bf_trial *parent, bf_moves moves);

#endif
