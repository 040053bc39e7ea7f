/* BF_PAD small sets of points, whose covariances are factored together, one in each vector lane.
 * Small LAPACK calls would be slow, and take a lock. Entry (i, lane) is at i * BF_PAD + lane. */
#ifndef BF_GP_VECCHIA_SETS_H
#define BF_GP_VECCHIA_SETS_H

#include "gp/problem.h"

typedef struct {
    const bf_gp_problem *problem;
    bf_evaluator evaluator;
    size_t size; /* of each set in hand; a multiple of BF_LANE_BLOCK */
    bf_matrix points;
    bool *is_read; /* by input: the kernel reads it, so `points` needs it */
    /* The site of each entry. One that only fills a place has NO_SITE, and so much noise that it
     * says nothing; a noise-free point has LATENT. */
    uint32_t *sites;
    bf_matrix factor; /* a column for each of its rows */
    bf_matrix sides;  /* vectors to solve for, with the factor's stride */
    double *weights;  /* a vector more */
} bf_sets;

#define BF_NO_SITE UINT32_MAX
#define BF_LATENT (UINT32_MAX - 1)

static inline size_t bf_set_size_for(size_t points) {
    return bf_round_up(bf_max(1, points), BF_LANE_BLOCK);
}

double bf_sets_memory(size_t points);

bf_status bf_sets_new(const bf_gp_problem *problem, size_t points, size_t sides, bf_arena *arena,
                      bf_sets *sets, bf_error *error);

/* Starts sets of up to so many points. Each lane must then be filled. */
void bf_sets_begin(bf_sets *sets, size_t points);

/* Fills a lane with the sites, which end `after` places before its end. The sides from the first
 * get their rows of `targets`. */
void bf_sets_put_sites(bf_sets *sets, size_t lane, const uint32_t *sites, size_t count,
                       size_t after, bf_matrix targets);

void bf_sets_put_latent(bf_sets *sets, size_t lane, size_t place, bf_matrix points, size_t point);

/* The factor's diagonal holds the inverses of its pivots. In a lane that is singular, what follows
 * from it is not finite. */
void bf_sets_factor(bf_sets *sets, double jitter);

/* Multiplies so many sides by the factor's inverse, and zeroes more to make a multiple of
 * BF_LANE_BLOCK. */
void bf_sets_solve(bf_sets *sets, size_t first, size_t count);

/* Sets `weights` to the last row of the factor's inverse. */
void bf_sets_find_last_row(bf_sets *sets);

/* The tiles of the lower triangle have BF_LANE_BLOCK columns, and up to so many rows. */
enum {
    BF_SET_TILE_ROWS = BF_TILE_ROWS / BF_PAD
};

static inline bf_matrix bf_sets_part(const bf_sets *sets, size_t first, size_t count) {
    return bf_rows_of(sets->points, first * BF_PAD, count * BF_PAD);
}

#endif
