/* Settles what row statistics must know before they are made: a basis's centres and bandwidths, and
 * the common noise beside a noise column. Each trial value costs a pass over the rows. */
#ifndef BF_LINEAR_RESOLVE_H
#define BF_LINEAR_RESOLVE_H

#include "linear/posterior.h"

typedef struct {
    bf_basis basis;
    double common_noise;     /* NaN unless the request is weighted */
    double log_occam_factor; /* of the values that were learnt */
} bf_resolved;

bool bf_linear_resolve_reads_rows(const bf_linear_request *request, const bf_expr *basis);

/* Fails, saying what to specify, if that needs rows which cannot be read twice. */
bf_status bf_linear_resolve(const bf_linear_request *request, const bf_expr *basis, bf_rows *rows,
                            bf_arena *arena, bf_resolved *resolved, bf_error *error);

#endif
