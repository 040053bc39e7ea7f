/* Makes the optimiser's starts. They differ in what the evidence has separate modes for: the
 * lengths, the periods, and how much is noise. */
#ifndef BF_SELECT_HYPERPARAMETERS_STARTS_H
#define BF_SELECT_HYPERPARAMETERS_STARTS_H

#include "select/hyperparameters/coordinates.h"

typedef enum {
    BF_STARTS_USUAL,
    /* For a fit that calls much of the target noise, and may have missed fine structure. */
    BF_STARTS_ONE_SHORT, /* each column in turn has a short length, and the others long ones */
    BF_STARTS_ALL_SHORT  /* every length is near the rows' spacing */
} bf_starts_kind;

typedef struct {
    bf_matrix thetas; /* a column each; there may be none */
    size_t variants;  /* runs of this many differ only in their noise and sds */
} bf_starts;

/* Makes starts for a subsample of that many sites. If the kernel's given values come from a fit,
 * `noise` is that fit's noise sd, and otherwise 0. */
bf_status bf_make_starts(bf_hyperparameters *h, bf_starts_kind kind, size_t sites, double noise,
                         bf_arena *arena, bf_starts *starts, bf_error *error);

#endif
