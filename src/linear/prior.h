/* Gaussians over a basis's weights, for a linear model or a GP's trend.
 *
 * Each is an affine map from standard normals: weights = B u + m. It is held as the matrix
 * [B m], with a row per term. The covariance B B^T may be singular, and is never inverted. */
#ifndef BF_LINEAR_PRIOR_H
#define BF_LINEAR_PRIOR_H

#include "linear/row_statistics.h"

typedef enum {
    BF_PRIOR_SCALED, /* the default: terms standardised, one scale learnt */
    BF_PRIOR_ARD,    /* the same, with a scale for each term */
    BF_PRIOR_FIXED,
    BF_PRIOR_FLAT
} bf_prior_kind;

/* What the options ask for. */
typedef struct {
    bf_prior_kind kind;
    bool has_intercept;
    double sd;           /* NaN unless given */
    double intercept_sd; /* NaN unless given */
    const bf_given_prior *given;
} bf_prior_request;

typedef struct {
    bf_precise map; /* for the centred terms */
    bool is_flat;   /* u has no prior */
    /* The columns from this one on stand for one standardised term each, with an sd of 1 that is
     * yet to be scaled. 0 under a fixed or flat prior. */
    size_t first_scaled;
    /* Of each level's effect, where levels are set apart and the map is for the other terms. The
     * first level has an effect only if it has a column under that kind of prior. */
    double level_sd;
    bool has_reference_effect;
} bf_weight_prior;

/* A map rounded to doubles. As column-major matrices these have a column per term, and a row per
 * normal followed by the row of means. */
typedef struct {
    bf_matrix centered;
    bf_matrix plain; /* in the user's units */
    /* Each of these terms also has a normal that no other term has, with this loading. Those
     * normals come after the matrices'. */
    bf_level_terms apart;
    double *own_sds;
} bf_weights;

/* Counts the normals. */
static inline size_t bf_weights_rank(const bf_weights *weights) {
    return weights->centered.rows - 1 + weights->apart.count;
}

/* Returns a term's loading on a normal of its own; 0 if it has none. */
static inline double bf_own_sd(const bf_weights *weights, size_t term) {
    return bf_is_among_levels(weights->apart, term) ? weights->own_sds[term - weights->apart.first]
                                                    : 0;
}

static inline size_t bf_prior_rank(const bf_weight_prior *prior) {
    return prior->map.columns - 1;
}

/* The target's scale, to which default priors are proportional. */
double bf_target_scale(const bf_row_statistics *statistics, bool has_intercept);

bf_status bf_weight_prior_new(const bf_prior_request *request, const bf_basis *basis,
                              const bf_row_statistics *statistics, bf_arena *arena,
                              bf_weight_prior *prior, bf_error *error);

void bf_weight_prior_scale(bf_weight_prior *prior, size_t column, double scale);

/* Rewrites a map for terms centred at `from` as one for terms centred at `to`. */
bf_status bf_convert_weights(const bf_basis *basis, const double *from, const double *to,
                             bf_arena *arena, bf_precise *map, bf_error *error);

/* Rounds a map for the centred terms, and converts it to the user's units. */
bf_status bf_weights_of(bf_precise map, const bf_basis *basis, const bf_row_statistics *statistics,
                        bf_arena *arena, bf_weights *weights, bf_error *error);

#endif
