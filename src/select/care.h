/* How finely a fit estimates its hyperparameters. The words are those of tuning.h. */
#ifndef BF_SELECT_CARE_H
#define BF_SELECT_CARE_H

#include "select/tuning.h"
#include "spec/spec.h"

/* Gains too small to pursue: usually, and below BF_CHEAP_STEP_SITES. */
typedef struct {
    double usual, cheap;
} bf_small_gains;

typedef struct {
    bf_small_gains of_steps;
    bf_small_gains of_rounds;   /* under a family that is not normal */
    double noise_shape_gain;    /* under each prior of a varying noise, whose evidences are close */
    size_t most_averaged_sites; /* beyond BF_ALWAYS_AVERAGED_SITES, where few inform each value */
    size_t fully_averaged_sites;
    bf_averaging_effort full_averaging, reduced_averaging;
} bf_care;

static inline bf_care bf_care_of(const bf_spec *spec) {
    static const bf_averaging_effort FULL = {48, 112, 240, 40};
    static const bf_averaging_effort REDUCED = {0, 48, 80, 16};
    static const bf_averaging_effort SLIGHT = {0, 32, 48, 10};
    /* A series has several members, and --by may fit thousands of series, so each averages only a
     * few nodes. Full averaging would take three times as long, for 0.5% of CRPS. */
    if (spec->is_series) {
        return (bf_care){{0.02, 0.02}, {0.02, 1e-5}, 0.02, 0, 0, SLIGHT, SLIGHT};
    }
    /* An automatic fit makes several models and averages some, so it estimates each less finely. In
     * a single comparison on the small real tables, a manual fit's care was slower and gained
     * almost nothing in CRPS. That comparison had other settings, so the saving under these is not
     * known. */
    if (spec->is_automatic) {
        return (bf_care){{0.2, 1e-6}, {0.2, 0.05}, 0.2, 100, 50, FULL, REDUCED};
    }
    return (bf_care){{0.005, 1e-6}, {0.02, 1e-5}, 0.02, 100, 200, FULL, REDUCED};
}

static inline double bf_small_gain(bf_small_gains gains, size_t sites) {
    return sites < BF_CHEAP_STEP_SITES ? gains.cheap : gains.usual;
}

#endif
