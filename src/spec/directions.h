/* The inputs in which a fit is to be monotone. */
#ifndef BF_SPEC_DIRECTIONS_H
#define BF_SPEC_DIRECTIONS_H

#include "spec/spec.h"

/* Names the option that asks for a direction: "increasing" for 1, and "decreasing" for -1. */
static inline const char *bf_direction_name(double sign) {
    return sign > 0 ? "increasing" : "decreasing";
}

/* Gives each own input 1 if it is increasing, -1 if it is decreasing, and else 0. Fails on a column
 * that cannot be either. */
bf_status bf_spec_directions(const bf_spec *spec, const bf_roles *roles, bf_arena *arena,
                             const double **signs, bf_error *error);

/* Tells whether either option names an own input. */
bf_status bf_spec_is_monotone_in(const bf_spec *spec, const bf_inputs *inputs, size_t input,
                                 bf_arena *scratch, bool *is, bf_error *error);

#endif
