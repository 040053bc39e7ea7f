/* The observations as a solver sees them: inputs, trend, targets and variances. Repeated rows
 * become one row with a count, and rows with the same inputs and known noise become one site. A
 * solver models only each site's mean; evidence.h accounts for the scatter around it. */
#ifndef BF_GP_SITES_H
#define BF_GP_SITES_H

#include "base/random.h"
#include "frame/block.h"

#include "simd/simd.h"
#include <math.h>

/* A row per site. All members are views of the columns of `all`. */
typedef struct {
    bf_matrix all;
    bf_matrix inputs;
    bf_matrix trend;  /* the trend's prior at each site: loadings on standard normals */
    double *residual; /* the mean target, less the offset and the trend's prior mean */
    double *count;
    double *known_variance;
    double *scatter; /* the sum of squares around the site's mean */

    /* Only where the sites stand in for rows that are not normal, as infer/ makes them. Else NULL.
     */
    double *first_row; /* among the distinct rows */
    double *base;      /* the trend's prior mean */
    /* Once it is matched to its rows, a site has their density over its own: see bf_matched_terms.
     * Until then `anchor` is NaN, and the site is a normal one. */
    double *anchor; /* the noise sd at which it was matched */
    double *log_ratio;
    double *pull;
} bf_sites;

static inline bool bf_sites_stand_in(const bf_sites *sites) {
    return sites->first_row != NULL;
}

static inline bool bf_sites_are_matched(const bf_sites *sites) {
    return bf_sites_stand_in(sites) && !isnan(*sites->anchor);
}

/* Sorts the rows, so that results do not depend on their order, and merges repeats. */
bf_status bf_distinct_rows(const bf_block *rows, bf_arena *arena, bf_block *distinct,
                           bf_error *error);

/* Returns the distinct row after the last one of the site that starts at row `first`. */
size_t bf_site_end(const bf_block *distinct, size_t first);

/* Reduces distinct rows to sites. It leaves the trend zero, and the residual equal to the mean
 * target less the offset, or 0 if they are to `stand_in`. */
bf_status bf_sites_of(const bf_block *distinct, size_t trend_rank, bool stand_in, bf_arena *arena,
                      bf_sites *sites, bf_error *error);

/* Copies `count` sites chosen at random, in their order. For one seed, a larger sample
 * contains a smaller one. */
bf_status bf_sites_sample(const bf_sites *sites, size_t count, uint64_t seed, bf_arena *arena,
                          bf_sites *sample, bf_error *error);

/* Does the same for a long series, whose short scales an even sample would hide. It has about as
 * many sites at every scale of the column, unless that is SIZE_MAX. */
bf_status bf_sites_sample_along(const bf_sites *sites, size_t column, size_t count, uint64_t seed,
                                bf_arena *arena, bf_sites *sample, bf_error *error);

/* Does the same in runs of a few sites that share a level of the column. An even sample of many
 * small groups would have no two sites of one. */
bf_status bf_sites_sample_by(const bf_sites *sites, size_t column, size_t levels, size_t count,
                             uint64_t seed, bf_arena *arena, bf_sites *sample, bf_error *error);

/* Does the same with each site's chance in inverse proportion to its handicap, up to certainty. */
bf_status bf_sites_sample_unevenly(const bf_sites *sites, const double *handicaps, size_t count,
                                   uint64_t seed, bf_arena *arena, bf_sites *sample,
                                   bf_error *error);

/* Copies normal sites without their trend, which is taken from the residuals at those weights. */
bf_status bf_sites_without_trend(const bf_sites *sites, const double *weights, bf_arena *arena,
                                 bf_sites *rest, bf_error *error);

/* Counts the rows that are extra copies at sites where every row is the same. That is 0 where
 * enough other sites have scatter, since ties then come from rounding. */
double bf_sites_copies(const bf_sites *sites);

/* Counts each such site once. Identical copies would otherwise prove that there is no noise. */
void bf_sites_discount_copies(bf_sites *sites);

#endif
